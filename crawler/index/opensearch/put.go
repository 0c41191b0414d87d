package opensearch

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index/internal/hosts"
)

// Put applies a result by the steps that [crawler.Sink] lists. When it returns nil the
// result is on the cluster's disks; its purges and removals show at once, and its pages
// within a second. It purges no registry's suffix, such as co.uk. The result's Trust counts in the ranking.
//
// While the cluster is down or too busy, Put tries again until ctx ends. The engine has no
// transactions, so after an error a part of the result may be stored: put it again.
func (x *Index) Put(ctx context.Context, r *crawler.Result) error {
	if domains := hosts.Purgeable(r.Purge); len(domains) > 0 {
		defer x.leaving.hide(domains)()
		var marks lines
		for _, domain := range domains {
			// The version is the time, so the engine keeps the latest purge.
			marks = append(marks, object{"index": target{ID: purgeID(domain), Version: max(1, r.Started.UnixMicro()), VersionType: "external"}}, object{})
		}
		err := x.persist(ctx, func() error {
			if err := x.bulk(ctx, marks); err != nil {
				return err
			}
			return x.purge(ctx, domains)
		})
		if err != nil {
			return err
		}
	}
	if r.Outcome == crawler.OptedOut && len(r.Records) == 0 {
		return nil
	}
	return x.persist(ctx, func() error { return x.store(ctx, r) })
}

// A ledger is the document that lists a site's pages. Put reads it by id, which shows earlier
// writes at once, whereas a search for the pages would lag by a second.
type ledger struct {
	Started time.Time `json:"started"` // of the newest result
	Home    string    `json:"home"`    // the id of the home page
	Pages   []string  `json:"pages"`   // the ids of all the pages that the site may have
}

func ledgerID(site string) string  { return "site:" + site }
func purgeID(domain string) string { return "purge:" + domain }

// store does steps 2 to 4 of [crawler.Sink]. It may stop anywhere and be run again, also beside
// another writer. Each write of the ledger gets a new version, its turn, which also versions the
// pages. So the engine lets no earlier turn overwrite a later turn's page, or bring back one that
// was dropped.
func (x *Index) store(ctx context.Context, whole *crawler.Result) error {
	old, banned, err := x.look(ctx, whole)
	if err != nil || old.Source.Started.After(whole.Started) {
		return err
	}
	r := without(whole, banned)

	var stay, dropped []string
	fresh, named := idsOf(r.Records), idsOf(whole.Records)
	for _, gone := range r.Gone {
		named = append(named, hash(gone))
	}
	for _, id := range old.Source.Pages {
		switch {
		case slices.Contains(fresh, id):
		case r.Replace || slices.Contains(named, id):
			dropped = append(dropped, id)
		default:
			stay = append(stay, id)
		}
	}
	next := ledger{r.Started, old.Source.Home, slices.Concat(fresh, stay, dropped)}
	pages, err := x.compose(ctx, r, stay, &next)
	if err != nil {
		return err
	}
	turn, err := x.replace(ctx, old, next)
	if err != nil {
		return err
	}

	var writes lines
	at := func(id string) target { // a purge adds 1 to the version of a page that it edits, so turns are far apart
		return target{ID: id, Routing: r.Site, Version: turn.Version << 24, VersionType: "external"}
	}
	for _, id := range dropped {
		writes = append(writes, object{"delete": at(id)})
	}
	for _, p := range pages {
		writes = append(writes, object{"index": at(hash(p.URL))}, p)
	}
	if err := x.bulk(ctx, writes); err != nil {
		return err
	}
	if len(dropped) > 0 {
		next.Pages = slices.Concat(fresh, stay)
		if _, err := x.replace(ctx, turn, next); err != nil && !hasStatus(err, http.StatusConflict) {
			return err
		}
		if len(pages) == 0 { // a removal must not wait for the engine's next refresh
			return x.refresh(ctx)
		}
	}

	// A purge that ran meanwhile may not have seen these pages.
	if _, banned, err = x.look(ctx, r); err != nil {
		return err
	}
	return x.purge(ctx, banned)
}

func idsOf(records []crawler.Record) (ids []string) {
	for _, r := range records {
		ids = append(ids, hash(r.URL))
	}
	return ids
}

// compose makes the pages of a result in the light of those that stay, and notes the home page in the ledger.
func (x *Index) compose(ctx context.Context, r *crawler.Result, stay []string, next *ledger) ([]page, error) {
	if len(r.Records) == 0 {
		return nil, nil
	}
	stored, err := get[crawler.Record](ctx, x, fromPrimary+"&routing="+url.QueryEscape(r.Site), stay)
	var others []crawler.Record
	for _, doc := range stored {
		if doc.Found {
			others = append(others, doc.Source)
		}
	}
	if r.Replace {
		next.Home = ""
	}
	pages := pagesOf(r, others, next.Home)
	if i := slices.IndexFunc(pages, func(p page) bool { return p.IsHome }); i >= 0 {
		next.Home = hash(pages[i].URL)
	}
	return pages, err
}

// look returns the ledger of a result's site, and the sorted domains in the result
// that are on the opt-out list, or were purged by a result that started later.
func (x *Index) look(ctx context.Context, r *crawler.Result) (site document[ledger], banned []string, err error) {
	met := map[string]bool{}
	meet := func(url string) {
		for domain := range hosts.Domains(hosts.Of(url)) {
			met[domain] = true
		}
	}
	for _, p := range r.Records {
		meet(p.URL)
	}
	for _, l := range r.Links {
		meet(l.To)
	}
	domains, ids := slices.Sorted(maps.Keys(met)), []string{ledgerID(r.Site)}
	for _, domain := range domains {
		ids = append(ids, purgeID(domain))
	}
	docs, err := get[ledger](ctx, x, fromPrimary, ids)
	if err != nil {
		return site, nil, err
	}
	for i, purge := range docs[1:] {
		_, isListed := slices.BinarySearch(*x.listed.Load(), domains[i])
		if isListed || purge.Found && purge.Version > r.Started.UnixMicro() {
			banned = append(banned, domains[i])
		}
	}
	return docs[0], banned, nil
}

// without returns a copy of a result that has nothing of some sorted domains.
func without(whole *crawler.Result, domains []string) *crawler.Result {
	r, isBanned := *whole, func(url string) bool { return hosts.Covers(domains, hosts.Of(url)) }
	r.Links = slices.DeleteFunc(slices.Clone(r.Links), func(l crawler.Link) bool { return isBanned(l.To) })
	r.Records = slices.DeleteFunc(slices.Clone(r.Records), func(p crawler.Record) bool { return isBanned(p.URL) })
	if len(r.Records) < len(whole.Records) {
		for i := range r.Records {
			r.Records[i].Anchors = nil // they may be from the banned pages
		}
	}
	return &r
}

// replace writes a ledger, or fails with a conflict if another has been written since old was read.
func (x *Index) replace(ctx context.Context, old document[ledger], next ledger) (written document[ledger], err error) {
	condition := "op_type=create"
	if old.Version > 0 {
		condition = fmt.Sprintf("if_seq_no=%d&if_primary_term=%d", old.SeqNo, old.PrimaryTerm)
	}
	err = x.call(ctx, http.MethodPut, x.name+"/_doc/"+url.PathEscape(old.ID)+"?require_alias=true&"+condition, next, &written)
	return written, err
}
