package opensearch

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index/internal/hosts"
	"github.com/lohisoft/lohibot/crawler/index/internal/rank"
	"github.com/lohisoft/lohibot/crawler/index/internal/show"
	"github.com/lohisoft/lohibot/crawler/index/internal/words"
)

// A page is the document of a record. Its id is the hash of its URL, and a site's pages share a shard.
type page struct {
	crawler.Record
	Key      string        `json:"key"`
	Site     string        `json:"site"`
	Filters  []string      `json:"filters"` // the domains and folders that it is under
	Prior    float64       `json:"prior"`   // what it is worth whatever the query
	Repeated show.Repeated `json:"repeated"`
	Links    []link        `json:"links"`

	// Words are its texts by field, cut up as queries are. The engine does the stemming.
	Words map[string][]string `json:"words"`

	// Only a home page has these, all written without spaces.
	IsHome bool     `json:"home,omitzero"`
	Domain string   `json:"domain,omitzero"` // without its public suffix
	Names  []string `json:"names,omitzero"`
}

// A link is kept in the page that it is from, and so comes and goes with it.
// It meets its target only in a search, so it does not matter which is stored first.
type link struct {
	Key     string   `json:"key"`     // of the target
	Domains []string `json:"domains"` // that the target is under
	Text    string   `json:"text"`
	Words   []string `json:"words"`
}

// hash makes an id of a text of any length.
func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:18])
}

// pagesOf makes the documents of a result, and chooses the site's home page. Others are the site's
// stored pages that stay. If no page is at the root, the page whose id is start is the home page.
func pagesOf(r *crawler.Result, others []crawler.Record, start string) (pages []page) {
	all := slices.Concat(r.Records, others)
	home := all[max(0, slices.IndexFunc(all, func(p crawler.Record) bool { return hash(p.URL) == start }))]
	if i := slices.IndexFunc(all, func(p crawler.Record) bool { return crawler.PageKey(p.URL) == r.Site }); i >= 0 {
		home = all[i]
	}
	repeated, trust := show.Repeats(all), rank.TrustLevel(cmp.Or(r.Trust, 1))
	for _, record := range r.Records {
		p := page{
			Record: record, Key: crawler.PageKey(record.URL), Site: r.Site, Filters: hosts.Filters(record.URL),
			Prior: 1 + trustBonus*float64(trust), Repeated: repeated, Links: []link{}, Words: wordsOf(record),
		}
		if p.IsHome = record.URL == home.URL; p.IsHome {
			read := rank.Read(r.Site, record, nil)
			p.Domain, p.Names = rank.DomainName(r.Site), rank.NewProfile(r.Site, p.URL, []rank.Page{read}).Entry(read, trust).Names
			p.Prior *= homeBonus
		}
		for _, l := range r.Links {
			if l.From == p.URL {
				p.Links = append(p.Links, link{crawler.PageKey(l.To), slices.Collect(hosts.Domains(hosts.Of(l.To))), l.Text, spelled(l.Text)})
			}
		}
		pages = append(pages, p)
	}
	return pages
}

const (
	homeBonus  = 1.25
	trustBonus = 0.06 // for each level
)

func wordsOf(r crawler.Record) map[string][]string {
	var headings []string
	for _, h := range r.Headings {
		headings = append(headings, h.Text)
	}
	host := strings.TrimPrefix(hosts.Of(r.URL), "www.")
	suffix, _ := publicsuffix.PublicSuffix(host)
	name, _ := idna.ToUnicode(strings.TrimSuffix(host, "."+suffix)) // what cannot be decoded stays as it is
	address := []string{name, words.Unglue(name)}
	if u, err := url.Parse(r.URL); err == nil {
		address = append(address, u.Path)
	}
	return map[string][]string{
		"title": spelled(r.Title), "description": spelled(r.Description), "headings": spelled(headings...),
		"anchors": spelled(r.Anchors...), "address": append(spelled(slices.Compact(address)...), crawler.SiteOf(host)),
	}
}

// spelled returns each spelling of each text as a value of its own, so that no phrase spans two.
func spelled(texts ...string) (values []string) {
	for _, text := range texts {
		for _, run := range words.Spellings(text) {
			values = append(values, strings.Join(run, " "))
		}
	}
	return values
}
