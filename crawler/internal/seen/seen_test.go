package seen

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// Package crawler tests the notes by real visits.

func TestStoredNotesKeepTheirMeaning(t *testing.T) {
	var log Log
	log.Note("https://a.test/x", fate.NoIndex)
	log.Note("https://a.test/k%C3%A1va", fate.NotReached)
	got, err := json.Marshal(log.AddTo(Notes{}, Visit{}))
	if want := `{"by_host":{"a.test":"+XWRzXD4VKY="}}`; err != nil || string(got) != want {
		t.Errorf("got %s and %v, want %s", got, err, want)
	}
	if Count > fateBits+1 || slices.Contains(names[:], "") {
		t.Error("a fate has no room in a note, or no name")
	}
}

func TestEveryFateOfAVisitIsNotedOrNeedsNoNote(t *testing.T) {
	needNone := []fate.Fate{
		fate.Stored, fate.Unchanged, fate.Known, // the memory has the page, or another note tells
		fate.File, fate.Action, // the URL tells
		fate.SitemapRead, fate.OffSite, fate.HostOptedOut, fate.SiteOptedOut, fate.Canceled, fate.Panicked,
	}
	for f := range fate.Count {
		if (noteFor[f] == Unknown) != slices.Contains(needNone, f) {
			t.Errorf("fate %d leaves the note %v", f, noteFor[f])
		}
	}
}

func TestWithTooManyHostsNothingIsCalledNeverSeen(t *testing.T) {
	for hosts, want := range map[int]Fate{maxHosts: NeverSeen, maxHosts + 1: Unknown} {
		var log Log
		for i := range hosts {
			log.Note(weburl.URL(fmt.Sprintf("https://%d.a.test/", i)), fate.NotReached)
		}
		notes := log.AddTo(Notes{}, Visit{Whole: time.Now()})
		if got := notes.Answer("https://0.a.test/x").Fate; got != want || len(notes.ByHost) != maxHosts {
			t.Errorf("with %d hosts it is %v, and %d are kept", hosts, got, len(notes.ByHost))
		}
	}
}

func BenchmarkNotesOf300Links(b *testing.B) {
	var urls []weburl.URL
	for i := range 300 {
		urls = append(urls, weburl.URL(fmt.Sprintf("https://www.a.test/news/an-article-about-tea-%d/", i)))
	}
	for b.Loop() {
		var log Log
		for _, u := range urls {
			log.Note(u, fate.NotReached)
		}
		log.AddTo(Notes{}, Visit{})
	}
}
