package main

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

func TestKeySignsEveryRequestAndIsWrittenNowhere(t *testing.T) {
	web := newWeb(t)
	web.Handle("a.test/*", crawlertest.Page("/a", "/broken"))
	web.Handle("a.test/broken", crawlertest.Reply(http.StatusInternalServerError, ""))
	web.Handle("b.test/robots.txt", http.RedirectHandler("https://c.test/rules", http.StatusFound)) // keeps the ledger
	web.Handle("c.test/rules", crawlertest.Reply(http.StatusOK, ""))
	seed := []byte("0123456789abcdefghijklmnopqrstuv")
	der, err := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(seed))
	if err != nil {
		t.Fatal(err)
	}
	encoded := base64.StdEncoding.EncodeToString(der)
	write(t, "key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})))

	const agent = " -signature-agent https://bot.test "
	var written strings.Builder
	for args, code := range map[string]int{
		resume + "-key key" + agent + "a.test b.test dead.test": 0,
		"-key " + encoded + agent:                               1,
		"-key key -signature-agent http://bot.test":             2,
		"-seeds key":   1,
		"-exclude key": 1,
	} {
		stdout, stderr := crawlWith(t, web, code, args)
		written.WriteString(stdout + stderr)
	}
	written.WriteString(read(t, "o") + read(t, "r") + read(t, "r"+ledgerSuffix))
	for _, r := range web.Requests() {
		if r.Header.Get("Signature") == "" || r.Header.Get("Signature-Agent") != `"https://bot.test"` {
			t.Errorf("%s is not signed", r.URL)
		}
		fmt.Fprint(&written, r.Header)
	}
	wantText(t, written.String(), "https://a.test/a")
	for _, form := range []string{string(seed), encoded[24:], hex.EncodeToString(seed), base64.RawURLEncoding.EncodeToString(seed), strings.Trim(fmt.Sprintf("%d", seed), "[]")} {
		if strings.Contains(written.String(), form) {
			t.Errorf("the key is written as %s", form)
		}
	}
}
