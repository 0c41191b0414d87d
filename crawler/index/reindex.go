package index

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/lohisoft/lohibot/crawler/index/internal/rank"
	"github.com/lohisoft/lohibot/crawler/index/internal/show"
)

// reindex brings all that is derived from the pages and links up to date.
func (t *txn) reindex() { t.reindexSites(column[string](t, `SELECT DISTINCT site FROM stale_sites`)) }

// reindexSites renews the profiles of some stale sites, and the entries of their pages and of the stale pages.
func (t *txn) reindexSites(sites []string) {
	var entries []entry
	for _, site := range sites {
		pages := t.pages(`site = ?`, site)
		texts := each(pages, page.read)
		profile, trust := t.renewProfile(site, texts, show.Repeats(each(pages, page.own)))
		for i, p := range pages {
			entries = append(entries, newEntry(p, texts[i], profile, trust))
		}
	}
	names := array(t, sites)
	t.exec(`DELETE FROM stale_sites WHERE site IN (SELECT value FROM json_each(?))`, names)

	// Of these, only the texts of other sites' links have changed.
	for _, p := range t.pages(`id IN stale AND site NOT IN (SELECT value FROM json_each(?))`, names) {
		profile, trust := t.profile(p.site)
		entries = append(entries, newEntry(p, p.read(), profile, trust))
	}
	dropped := column[int64](t, `SELECT DISTINCT page FROM stale WHERE NOT EXISTS (SELECT 1 FROM pages WHERE id = page)`)
	t.exec(`DELETE FROM stale`)
	t.writeEntries(entries, dropped)
}

func (t *txn) renewProfile(site string, pages []rank.Page, repeated show.Repeated) (rank.Profile, rank.Trust) {
	if len(pages) == 0 {
		t.exec(`DELETE FROM sites WHERE site = ?`, site)
		return rank.Profile{}, 0
	}
	// The URL of a page that has gone must not stay behind.
	t.exec(`UPDATE sites SET start = '' WHERE site = ? AND start != '' AND NOT EXISTS (SELECT 1 FROM pages WHERE url = start)`, site)
	profile := rank.NewProfile(site, value[string](t, `SELECT start FROM sites WHERE site = ?`, site), pages)
	return profile, value[rank.Trust](t, `
		INSERT INTO sites (site, weights, profile, repeated) VALUES (?1, ?2, ?3, ?4)
		ON CONFLICT DO UPDATE SET weights = ?2, profile = ?3, repeated = ?4 RETURNING trust`, site, profile.Inherited, t.json(profile), []byte(repeated))
}

func (t *txn) profile(site string) (profile rank.Profile, trust rank.Trust) {
	for row := range t.rows(`SELECT profile, weights, trust FROM sites WHERE site = ?`, site) {
		var text []byte
		if t.check(row.Scan(&text, &profile.Inherited, &trust)) {
			t.check(json.Unmarshal(text, &profile))
		}
	}
	return profile, trust
}

// writeEntries stores the entries that have changed, and removes those of the dropped pages.
func (t *txn) writeEntries(entries []entry, dropped []int64) {
	stored := column[int64](t, `SELECT digest FROM entries WHERE page IN (SELECT value FROM json_each(?))`, array(t, each(entries, entry.page)))
	entries = slices.DeleteFunc(entries, func(e entry) bool { return slices.Contains(stored, e.digest) })
	outdated := slices.Concat(dropped, each(entries, entry.page))
	if len(outdated) == 0 {
		return
	}
	var oldPlaces []place
	counts := wordCounts{}
	for row := range t.rows(`DELETE FROM entries WHERE page IN (SELECT value FROM json_each(?)) RETURNING place, weights, names`, array(t, outdated)) {
		var old entry
		t.check(row.Scan(&old.place, &old.weights, &old.names))
		oldPlaces = append(oldPlaces, old.place)
		counts.add(old, -1)
	}
	for _, e := range entries {
		t.exec(`INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			e.page(), e.place, e.digest, e.site, e.prior, e.isContact, e.identity, e.copyOf, e.names, e.weights)
		counts.add(e, +1)
	}
	t.updateVocabulary(counts, len(outdated))

	// FTS5 starts a new segment whenever a rowid is lower than the one before.
	slices.Sort(oldPlaces)
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.place, b.place) })
	for _, old := range oldPlaces {
		t.exec(`DELETE FROM terms WHERE rowid = ?`, old)
	}
	for _, e := range entries {
		t.exec(`INSERT INTO terms (rowid, best, own, host, inherited) VALUES (?, ?, ?, ?, ?)`, e.place, e.best, e.own, e.host, e.inherited)
	}
}
