package coverage

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/internal/weburl"
)

const root = "https://a.test/"

var ordinary = Visit{Seed: root, ChoseAll: true, Budget: 20, Stored: []weburl.URL{root}}

func home(f fate.Fate) Step  { return Step{URL: root, Fate: f, Home: true, Seed: true} }
func inner(f fate.Fate) Step { return Step{URL: root + "a", Fate: f} }

func past(urls ...weburl.URL) (p Past) {
	for _, u := range urls {
		p.Remembered = append(p.Remembered, Dated{URL: u, Age: 1})
	}
	return p
}

func tally(steps ...Step) *Tally {
	t := new(Tally)
	for _, s := range steps {
		t.Note(s)
	}
	return t
}

func summary(v Verdict) string {
	s := string(v.Outcome)
	if v.Replace {
		s += " replace"
	}
	for _, u := range slices.Compact(slices.Sorted(slices.Values(v.Gone))) {
		s += " gone:/" + strings.TrimPrefix(string(u), root)
	}
	return s
}

// TestEveryFate has a row for each row of the table of effects.
func TestEveryFate(t *testing.T) {
	const harmless = "completed replace"
	rows := map[fate.Fate]struct{ atHome, atFourPages string }{
		fate.Stored:      {harmless, harmless},
		fate.Unchanged:   {harmless, harmless},
		fate.SitemapRead: {"completed", harmless},
		fate.NoIndex:     {"completed replace gone:/", "completed replace gone:/a"},
		fate.Duplicate:   {harmless, harmless},
		fate.Placeholder: {"unavailable", harmless},
		fate.Maintenance: {"unavailable", "completed"},
		fate.NotHTML:     {"completed", harmless},

		fate.MovedForGood: {"completed gone:/", "completed replace gone:/a"},
		fate.MovedForNow:  {"completed", harmless},
		fate.LeftSite:     {"moved replace", harmless},
		fate.BadRedirect:  {"completed", harmless},
		fate.Known:        {"completed", harmless},
		fate.Missing:      {"completed gone:/", "completed replace gone:/a"},
		fate.TryLater:     {"completed", "completed"},
		fate.OtherStatus:  {"completed", harmless},
		fate.Wall:         {"walled gone:/", "walled gone:/a"},
		fate.Challenge:    {"challenged gone:/", "challenged gone:/a"},

		fate.Failed:       {"unavailable", "unavailable"},
		fate.NotConnected: {"unreachable", "unavailable"},

		fate.Disallowed:    {"forbidden gone:/", "completed replace gone:/a"},
		fate.AllDisallowed: {"forbidden replace gone:/", "completed replace gone:/a"},
		fate.RobotsFailed:  {"unavailable", "completed"}, // one origin fails once
		fate.HostDown:      {"unreachable", "completed"},
		fate.NoSuchHost:    {"unreachable", harmless},

		fate.HostOptedOut:    {"opted-out", harmless},
		fate.SkippedByCaller: {"vetoed", "completed"},
		fate.NoFollow:        {"completed", harmless},
		fate.File:            {"completed", harmless},
		fate.Action:          {"completed", harmless},
		fate.OverLimit:       {"completed", harmless},
		fate.OffSite:         {"completed", harmless},
		fate.NotReached:      {"completed", harmless},

		fate.SiteOptedOut: {"opted-out", "opted-out"},
		fate.Vetoed:       {"vetoed", "vetoed"},
		fate.Deferred:     {"deferred", "deferred"},
		fate.TimedOut:     {"timed-out", "timed-out"},
		fate.Canceled:     {"canceled", "canceled"},
		fate.Panicked:     {"panicked", "panicked"},
	}
	for f := range fate.Count {
		page := inner(f)
		got := rows[f]
		got.atHome = summary(tally(home(f)).Verdict(Visit{Seed: root, ChoseAll: true, Budget: 20}))
		got.atFourPages = summary(tally(home(fate.Stored), page, page, page, page).Verdict(ordinary))
		if got != rows[f] {
			t.Errorf("fate %d: got %q, want %q", f, got, rows[f])
		}
	}
}

func TestWhichVisitsReplaceTheSite(t *testing.T) {
	with := func(change func(*Visit)) Visit {
		v := ordinary
		change(&v)
		return v
	}
	detour := func(f fate.Fate, to weburl.URL) Step {
		return Step{URL: to, Fate: f, Home: true, Seed: true, Temporary: true}
	}
	twoPages := func(v *Visit) { v.Stored = []weburl.URL{root, root + "b"} }
	inFolder := func(seed weburl.URL, outOfBudget bool) func(*Visit) {
		return func(v *Visit) {
			v.Seed, v.OutOfBudget, v.Stored = seed, outOfBudget, []weburl.URL{root, root + "~ann/", root + "~ann/cv"}
		}
	}
	eightTimes := func(f fate.Fate) *Tally {
		return tally(append([]Step{home(fate.Stored)}, slices.Repeat([]Step{inner(f)}, 8)...)...)
	}
	afterStandIn := func(noDNS bool) *Tally {
		t := tally(home(fate.Stored))
		t.NoteStandIn(StandIn{Step{URL: "https://gone.a.test/", Fate: fate.HostDown}, noDNS})
		return t
	}
	read := home(fate.Stored)
	for i, c := range []struct {
		tally   *Tally
		visit   Visit
		why     string
		replace bool
	}{
		{tally(home(fate.LeftSite)), with(func(v *Visit) { v.Stored = nil }), "moved for good", true},
		{tally(detour(fate.LeftSite, "https://b.test/")), ordinary, "ended early", false},
		{tally(home(fate.AllDisallowed)), ordinary, "robots.txt forbids all", true},
		{tally(detour(fate.AllDisallowed, "https://www.a.test/")), ordinary, "robots.txt forbids all", true},
		{tally(detour(fate.AllDisallowed, "https://repairs.a.test/")), ordinary, "ended early", false},
		{tally(home(fate.LeftSite), Step{Fate: fate.Panicked}), ordinary, "ended early", false},
		{tally(home(fate.Missing), inner(fate.Stored)), ordinary, "home page not read", false},
		{eightTimes(fate.Duplicate), ordinary, "hardly a page behind the links", false},
		{eightTimes(fate.Duplicate), with(func(v *Visit) { v.Past = past(root) }), "whole visit", true},
		{eightTimes(fate.Missing), ordinary, "whole visit", true},
		{eightTimes(fate.NoIndex), ordinary, "whole visit", true},
		{tally(read, inner(fate.Failed), inner(fate.Stored)), ordinary, "a page may be missing", false},
		{tally(read), with(func(v *Visit) { v.ChoseAll = false }), "only a part of the choice", false},
		{tally(read), with(func(v *Visit) { v.BareHome = true }), "suddenly far smaller", false},
		{tally(read), with(func(v *Visit) { v.BareHome, v.WasDoubted = true, true }), "whole visit", true},
		{tally(read), with(func(v *Visit) { v.Past = past(root, root+"a", root+"b", root+"c") }), "suddenly far smaller", false},
		{tally(read), with(func(v *Visit) { v.Past = past(root, root+"a", root+"b") }), "whole visit", true},
		{tally(home(fate.Missing)), Visit{Past: past(root), Budget: 20}, "suddenly far smaller", false},
		{tally(detour(fate.Stored, "https://status.a.test/")), ordinary, "home page on another host for now", false},
		{tally(detour(fate.Stored, "https://www.a.test/")), ordinary, "whole visit", true},
		{tally(read), with(inFolder(root+"~ann", true)), "budget spent in the seed's folder", false},
		{tally(read), with(inFolder(root+"~ann/", false)), "whole visit", true},
		{tally(read), with(inFolder(root+"index.html", true)), "whole visit", true},
		{tally(read), with(inFolder(root, true)), "whole visit", true},
		{tally(read, inner(fate.Maintenance), inner(fate.Known)), with(twoPages), "under maintenance", false},
		{tally(read, inner(fate.Maintenance)), ordinary, "under maintenance", false},
		{tally(read, inner(fate.Maintenance), inner(fate.Maintenance)), with(twoPages), "under maintenance", false},
		{tally(read, inner(fate.Maintenance)), with(twoPages), "whole visit", true},
		{tally(read, inner(fate.Maintenance)), with(func(v *Visit) { twoPages(v); v.Past = past(root + "a") }), "a stored page is under maintenance", false},
		{tally(read, inner(fate.Failed)), with(func(v *Visit) { v.Unaccounted = 2 }), "second visit after a lost memory", false},
		{tally(read, inner(fate.Failed)), with(func(v *Visit) { v.Unaccounted = 3 }), "third visit after it", true},
		{tally(home(fate.Failed)), Visit{Seed: root, Budget: 20, Past: Past{Unaccounted: 3}}, "but not in an outage", false},
		{tally(read), with(func(v *Visit) { v.Remembered = []Dated{{URL: root + "a", Chosen: true, Brief: true}} }), "a page that stays has no record", false},
		{afterStandIn(false), ordinary, "another origin stood in", false},
		{afterStandIn(false), with(twoPages), "whole visit", true},
		{afterStandIn(true), with(twoPages), "another origin stood in", false},
		{afterStandIn(true), with(func(v *Visit) { v.Past = past(root, "https://gone.a.test/") }), "another origin stood in", false},
		{afterStandIn(true), with(func(v *Visit) { v.Past = past(root) }), "whole visit", true},
		{tally(read), ordinary, "whole visit", true},
	} {
		if got := c.tally.Verdict(c.visit).Replace; got != c.replace {
			t.Errorf("row %d, %s: Replace is %t", i, c.why, got)
		}
	}
}

func TestRememberedPagesThatAMergeDrops(t *testing.T) {
	aged := func(age int) func(*Visit) { return func(v *Visit) { v.Remembered[1].Age = age } }
	for name, c := range map[string]struct {
		fateOfA fate.Fate
		change  func(*Visit)
		want    string
	}{
		"a subdomain's visit, on its own host": {fate.NotReached, func(v *Visit) { v.Seed, v.ChoseAll = "https://shop.a.test/", true }, "gone:/https://shop.a.test/"},
		"a sample, if the page is none now":    {fate.NotHTML, aged(1), "gone:/a"},
		"a sample, if it leads elsewhere":      {fate.BadRedirect, aged(1), "gone:/a"},
		"not if it fails":                      {fate.Failed, aged(MaxAge - 1), ""},
		"unless it is too old":                 {fate.Failed, aged(MaxAge), "gone:/a"},
		"not if it says to try later":          {fate.TryLater, aged(1), ""},
		"not in what may be an outage":         {fate.Duplicate, func(v *Visit) { v.BareHome, v.Remembered[2].Age = true, MaxAge }, ""},
		"but a barred one even then":           {fate.NoIndex, func(v *Visit) { v.BareHome = true }, "gone:/a"},
		"the last beyond twice the budget":     {fate.Failed, func(v *Visit) { v.Budget = 1 }, "gone:/b gone:/https://shop.a.test/"},
		"beyond one budget if the flaw lasts":  {fate.Failed, func(v *Visit) { v.Budget, v.ChoseAll, v.WasFlawed = 3, true, true }, "gone:/https://shop.a.test/"},
		"not if it is new":                     {fate.Failed, func(v *Visit) { v.Budget, v.ChoseAll = 3, true }, ""},
	} {
		v := Visit{Seed: root, Budget: 20, Stored: []weburl.URL{root}, Past: past(root, root+"a", root+"b", "https://shop.a.test/")}
		c.change(&v)
		if got := summary(tally(home(fate.Stored), inner(c.fateOfA)).Verdict(v)); got != strings.TrimSpace("completed "+c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestStreaks(t *testing.T) {
	for want, fates := range map[string][]fate.Fate{
		"an answer ends failures: false":      {fate.Failed, fate.Failed, fate.Failed, fate.Missing, fate.Failed},
		"a redirect ends failures: false":     {fate.Failed, fate.Failed, fate.Failed, fate.MovedForNow, fate.Failed},
		"a skip ends nothing: true":           {fate.Failed, fate.Failed, fate.Failed, fate.Disallowed, fate.Failed},
		"a page ends walls: false":            {fate.Wall, fate.Wall, fate.Stored, fate.Wall},
		"a redirect does not end walls: true": {fate.Wall, fate.Wall, fate.MovedForNow, fate.Wall},
	} {
		tl := new(Tally)
		for _, f := range fates {
			tl.Note(inner(f))
		}
		if !strings.HasSuffix(want, fmt.Sprint(tl.HasEnded())) {
			t.Errorf("%s, but got %t", want, tl.HasEnded())
		}
	}
}
