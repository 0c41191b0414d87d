package main

import (
	"fmt"
	"net"
	"net/netip"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/lohisoft/lohibot/verify"
)

var (
	demoForger = netip.MustParseAddr("203.0.113.66") // its reverse DNS gives the crawler's name
	demoOutage = netip.MustParseAddr("198.51.100.7") // its reverse DNS is down
)

// startDemoDNS answers DNS questions on loopback until the socket is closed.
func startDemoDNS() (net.PacketConn, error) {
	socket, err := net.ListenPacket("udp4", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	records := demoRecords()
	go func() {
		query := make([]byte, 1500)
		for {
			n, client, err := socket.ReadFrom(query)
			if err != nil {
				return
			}
			if reply, err := demoReply(records, query[:n]); err == nil {
				_, _ = socket.WriteTo(reply, client) // the resolver asks again if this is lost
			}
		}
	}()
	return socket, nil
}

// A demoKey is what a DNS question asks for.
type demoKey struct {
	name string
	kind dnsmessage.Type
}

func demoRecords() map[demoKey]dnsmessage.ResourceBody {
	records := map[demoKey]dnsmessage.ResourceBody{}
	sources := verify.LohiSoftBot().Sources
	for _, source := range sources {
		records[demoKey{source.Host + ".", dnsmessage.TypeA}] = &dnsmessage.AResource{A: source.Addr.As4()}
		records[reverseOf(source.Addr)] = &dnsmessage.PTRResource{PTR: dnsmessage.MustNewName(source.Host + ".")}
	}
	records[reverseOf(demoForger)] = records[reverseOf(sources[0].Addr)]
	return records
}

func reverseOf(addr netip.Addr) demoKey {
	b := addr.As4()
	return demoKey{fmt.Sprintf("%d.%d.%d.%d.in-addr.arpa.", b[3], b[2], b[1], b[0]), dnsmessage.TypePTR}
}

func demoReply(records map[demoKey]dnsmessage.ResourceBody, query []byte) ([]byte, error) {
	var parser dnsmessage.Parser
	header, err := parser.Start(query)
	if err != nil {
		return nil, err
	}
	q, err := parser.Question()
	if err != nil {
		return nil, err
	}
	header.Response, header.Authoritative = true, true
	reply := dnsmessage.Message{Header: header, Questions: []dnsmessage.Question{q}}
	switch key := (demoKey{q.Name.String(), q.Type}); {
	case records[key] != nil:
		reply.Answers = []dnsmessage.Resource{{Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}, Body: records[key]}}
	case key == reverseOf(demoOutage):
		reply.RCode = dnsmessage.RCodeServerFailure
	default:
		reply.RCode = dnsmessage.RCodeNameError
	}
	return reply.Pack()
}
