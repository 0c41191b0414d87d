package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

func TestThePagesAreThoseOfTheFlags(t *testing.T) {
	t.Parallel()
	web, db := emptyWeb(t), filepath.Join(t.TempDir(), "db")
	web.Handle("a.test/", crawlertest.Page())
	first := start(t, web.Network(), "-db", db, "-user-agent", "MyBot/1.0 (+https://bot.test/)", "a.test")
	first.await(t, crawled)
	first.stop()

	body := start(t, web.Network(), "-db", db, "-title", "Our search", "-contact", "us@bot.test").get("/site/?domain=a.test").body
	for _, text := range []string{">Our search<", "1 page of a.test", "completed", "mailto:us@bot.test", "User-agent: MyBot\n"} {
		if !strings.Contains(body, text) {
			t.Errorf("no %q in\n%s", text, body)
		}
	}
}

func TestAnOwnerSeesAVisitOfTheReleasedVersion(t *testing.T) {
	t.Parallel()
	db := filepath.Join(t.TempDir(), "db")
	releasedIndex(t, db, "")
	p := start(t, emptyWeb(t).Network(), "-db", db)
	const want = `"last_visit":{"started":"2020-01-01T00:00:01Z","requests":3,"outcome":"unrecorded"},"removal":{"robots_token":"LohiSoftBot","email":"message@lohisoft.com"`
	if body := p.get("/api/site?domain=b.test").body; !strings.Contains(body, want) {
		t.Errorf("got %s", body)
	}
}
