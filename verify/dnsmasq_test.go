package verify

import (
	"bufio"
	"io"
	"net"
	"os/exec"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/internal/dnstest"
)

func TestP11AgainstDnsmasq(t *testing.T) {
	records := []string{
		"--local=/lohisoft.com/2.0.192.in-addr.arpa/", // the rest is REFUSED
		"--host-record=" + crawler1 + ",79.139.58.98,2001:db8::98",
		"--host-record=mail.lohisoft.com,192.0.2.1",
		"--ptr-record=2.2.0.192.in-addr.arpa," + crawler1,
		"--host-record=" + hostA + ",192.0.2.4",
		"--ptr-record=4.2.0.192.in-addr.arpa," + hostA,
	}
	// More than a datagram holds, so that the answer comes over TCP.
	for _, name := range numbered("customer%d.a-rather-long-name.test", 60) {
		records = append(records, "--ptr-record=4.2.0.192.in-addr.arpa,"+name)
	}
	v, err := New(Config{Bot: LohiSoftBot(), Resolver: dnstest.Resolver(startDnsmasq(t, records))})
	if err != nil {
		t.Fatal(err)
	}
	for addr, want := range map[string]Status{
		"79.139.58.98": Genuine,
		"2001:db8::98": Genuine,
		"192.0.2.1":    Impostor,
		"192.0.2.2":    Impostor,
		"192.0.2.3":    Impostor,
		"192.0.2.4":    Genuine,
		"203.0.113.1":  Unknown,
	} {
		if got := v.Verify(t.Context(), ip(addr)); got.Status != want {
			t.Errorf("%s: got %v, want %v\n%s", addr, got, want, got.Trace)
		}
	}
}

// startDnsmasq returns the address of a dnsmasq that has no upstream server.
func startDnsmasq(t *testing.T, records []string) string {
	path, err := exec.LookPath("dnsmasq")
	if err != nil {
		t.Skip("this test needs dnsmasq on PATH (Debian: dnsmasq-base, in /usr/sbin)")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	addr := free.Addr().String()
	free.Close()

	args := []string{
		"--no-daemon", "--conf-file=/dev/null", "--no-resolv", "--no-hosts",
		"--bind-interfaces", "--listen-address=127.0.0.1", "--port=" + strings.TrimPrefix(addr, "127.0.0.1:"),
	}
	cmd := exec.CommandContext(t.Context(), path, append(args, records...)...)
	cmd.Env = []string{"LC_ALL=C"}
	stderr, err := cmd.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // it ends by being killed

	log := bufio.NewReader(stderr)
	if first, _ := log.ReadString('\n'); !strings.Contains(first, "started") {
		rest, _ := log.ReadString('\n')
		t.Fatalf("dnsmasq did not start: %s%s", first, rest)
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return addr
}
