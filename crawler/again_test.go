package crawler_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/revisit"
)

func (o *owner) lookAgain(robots http.Handler) *crawler.Result {
	o.Helper()
	time.Sleep(time.Hour)
	o.Handle("a.test/robots.txt", robots)
	r, err := o.crawler.LookAgain(o.Context(), crawler.Seed{URL: "a.test", Memory: o.memory})
	if err != nil {
		o.Fatal(err)
	}
	o.memory = r.Memory
	return r
}

func TestLookAgainTellsWhatTheFileSaysNow(t *testing.T) {
	asOwner(t, routes{"/": page("/x", "/y"), "/x": page(), "/y": page()}, func(o *owner) {
		o.visitAndAsk(map[string]string{"/x": "stored /x"})
		r := o.lookAgain(rules("Crawl-delay: 40\nDisallow: /x"))
		o.want("forbidden", fmt.Sprintln(r.Outcome, r.Gone, time.Until(r.NotBefore), told(o.memory, "/x")), "completed [https://a.test/x] 40s robots 3 Disallow: /x\n")
		o.lookAgain(rules(""))
		o.want("allowed again", told(o.memory, "/x"), "not-chosen")

		r = o.lookAgain(moved("/rules"))
		o.want("a redirect that would spend budget", fmt.Sprint(r.Outcome, r.Gone, o.notes().Robots[0].Failed), "unavailable[] false")
		r = o.lookAgain(reply(503, ""))
		o.want("a failure", fmt.Sprintln(r.Outcome, r.Gone, r.Replace, o.notes().Robots[0].Status, told(o.memory, "/y")), "unavailable [] false 503 stored /y\n")
	})
}

func TestLookAgainLeavesNoOldLineOfTheBareDomain(t *testing.T) {
	asOwner(t, routes{"/robots.txt": moved("https://www.a.test/robots.txt"), "/": moved("https://www.a.test/")}, func(o *owner) {
		o.Handle("www.a.test/*", page("/x"))
		o.Handle("www.a.test/robots.txt", rules("Disallow: /x"))
		o.visitAndAsk(map[string]string{"/x": "robots 2 Disallow: /x"})
		o.Handle("www.a.test/robots.txt", rules("Disallow: /y"))
		o.lookAgain(moved("https://www.a.test/robots.txt"))
		o.want("answers", told(o.memory, "/x")+", "+told(o.memory, "/y"), "not-chosen, robots 2 Disallow: /y")
	})
}

func TestWhatRobotsAllowsAgainComesWithTheVisitAfterItIsRead(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"Disallow: /x", "", "stored /x"},
		{"Disallow: /x", "Disallow: /x\n  allow: /x$", "stored /x"},
		{"Disallow: /x", "\nDisallow: /y\nDisallow: /x", "robots 4 Disallow: /x"},
	} {
		for _, isByLook := range []bool{true, false} {
			asOwner(t, routes{"/robots.txt": rules(c.before), "/*": page("/a", "/b", "/x")}, func(o *owner) {
				o.visitAndAsk(nil)
				whole := o.notes().Since
				if o.Handle("a.test/robots.txt", rules(c.after)); isByLook {
					o.lookAgain(rules(c.after))
				} else {
					o.visitAndAsk(nil)
				}
				o.visitAndAsk(map[string]string{"/x": c.want})
				o.want("a whole visit", fmt.Sprint(o.notes().Since.After(whole)), fmt.Sprint(c.want == "stored /x"))
				whole = o.notes().Since
				o.visitAndAsk(nil)
				o.want("the one after it is a sample", o.notes().Since.String(), whole.String())
			})
		}
	}
}

func TestLookAgainWithoutAMemoryCanOnlyDropAll(t *testing.T) {
	asOwner(t, routes{}, func(o *owner) {
		o.want("Replace", fmt.Sprint(o.lookAgain(rules("Disallow: /$")).Replace, o.lookAgain(rules("Disallow: /")).Replace), "false true")
	})
}

func TestMemoryGivesBackTheRecordsOfItsVisit(t *testing.T) {
	inWorld(t, routes{
		"/":      html(`<title>Home</title><a href="/old">old name</a> <a href="/quiet">quiet</a> <a href="https://b.test/">b</a>`),
		"/old":   moved("/new"),
		"/new":   html(`<title>New</title><link rel="canonical" href="https://c.test/"><h1>Tea</h1><a href="/">home</a> <a href="https://b.test/">b</a> <a href="https://b.test/">bee</a>`),
		"/quiet": html(`<meta name="robots" content="noindex"><a href="/new">from a noindex page</a> <a href="/">home</a>`),
	}, func(w *world) {
		r := w.run("a.test")[0]
		again := &crawler.Result{Originals: map[string]string{}}
		for _, p := range revisit.Records(string(r.Memory), "a.test") {
			again.Records = append(again.Records, crawler.Record{URL: string(p.URL), Title: p.Title, Headings: p.Headings, Anchors: p.Anchors})
			for _, link := range p.Outbound {
				again.Links = append(again.Links, crawler.Link{From: string(p.URL), To: string(link.To), Text: link.Text})
			}
			if p.Original != "" {
				again.Originals[string(p.URL)] = string(p.Original)
			}
		}
		w.want("from the memory", fmt.Sprint(again.Records, again.Links, again.Originals), fmt.Sprint(r.Records, r.Links, r.Originals))
		w.want("how many", fmt.Sprint(len(r.Records), len(r.Links), len(r.Originals)), "2 2 1")
	})
}
