package crawlertest

import "github.com/lohisoft/lohibot/crawler"

func pg(at, title string, anchors ...string) page { return page{at, title, anchors} }

func whole(site string, started int, pages ...page) result {
	return result{site: site, started: started, replace: true, pages: pages}
}

func part(site string, started int, pages ...page) result {
	return result{site: site, started: started, outcome: crawler.Deferred, pages: pages}
}

func optOut(domain string, started int) result {
	return result{site: domain, started: started, outcome: crawler.OptedOut, purge: []string{domain}}
}

func (r result) linking(from, to, text string) result {
	r.links = append(r.links, crawler.Link{From: from, To: to, Text: text})
	return r
}

func (r result) without(gone ...string) result {
	r.gone = gone
	return r
}

const awkward = `Žltý <b>"kôň"</b> 100% o'clock \ _ * ; -- 日本`

var sinkCases = []sinkCase{
	{
		"text is stored as it is",
		[]result{whole("a", 1, pg("a/?q=%27&x", awkward, awkward, "b"), pg("a/empty", ""))},
		[]page{pg("a/?q=%27&x", awkward, awkward, "b"), pg("a/empty", "")},
	},
	{
		"Replace drops the site's other pages, on all its hosts, and no other site's",
		[]result{whole("a", 1, pg("a/1", "old", "x"), pg("www.a/2", "old")), whole("aa", 2, pg("aa/", "other")), whole("a", 3, pg("a/1", "new", "y"))},
		[]page{pg("a/1", "new", "y"), pg("aa/", "other")},
	},
	{
		"Replace without records empties the site",
		[]result{whole("a", 1, pg("a/", "old")), {site: "a", started: 2, outcome: crawler.Forbidden, replace: true}},
		nil,
	},
	{
		"a merge updates its pages and keeps the rest",
		[]result{whole("a", 1, pg("a/1", "old", "x"), pg("a/2", "old")), part("a", 2, pg("a/1", "new", "y"), pg("a/3", "new"))},
		[]page{pg("a/1", "new", "y"), pg("a/2", "old"), pg("a/3", "new")},
	},
	{
		"an outage erases nothing",
		[]result{whole("a", 1, pg("a/", "old")), {site: "a", started: 2, outcome: crawler.Unreachable}},
		[]page{pg("a/", "old")},
	},
	{
		"a merge drops the pages that are gone",
		[]result{whole("a", 1, pg("a/1", "old"), pg("a/12", "old")), part("a", 2).without("a/1", "a/unknown")},
		[]page{pg("a/12", "old")},
	},
	{
		"a result delivered twice is stored once",
		[]result{
			part("c", 1, pg("c/", "c", "x")).linking("c/", "b/", "to b"), part("c", 1, pg("c/", "c", "x")).linking("c/", "b/", "to b"),
			whole("b", 2, pg("b/", "b")), whole("b", 2, pg("b/", "b")),
		},
		[]page{pg("c/", "c", "x"), pg("b/", "b", "to b")},
	},
	{
		"a stale result is ignored",
		[]result{
			whole("b", 1, pg("b/", "b")), whole("a", 5, pg("a/1", "new")),
			whole("a", 4, pg("a/2", "old")).linking("a/2", "b/", "old"), part("a", 3, pg("a/3", "old")).without("a/1"),
		},
		[]page{pg("a/1", "new"), pg("b/", "b")},
	},
	{
		"a stale result does not bring back an emptied site",
		[]result{whole("a", 2), whole("a", 1, pg("a/", "old"))},
		nil,
	},
	{
		"link text reaches its target, whichever site comes first, and outlives the target's next visit",
		[]result{
			whole("a", 1, pg("a/", "a", "own")).linking("a/", "b/", "to b").linking("a/", "b/never-stored", "lost"),
			whole("b", 2, pg("b/", "b")).linking("b/", "a/", "to a"), whole("b", 3, pg("b/", "b")).linking("b/", "a/", "to a"),
		},
		[]page{pg("a/", "a", "own", "to a"), pg("b/", "b", "to b")},
	},
	{
		"link text goes with the page that it is from",
		[]result{
			whole("b", 1, pg("b/", "b")),
			whole("a", 2, pg("a/1", "1"), pg("a/2", "2"), pg("a/3", "3")).linking("a/1", "b/", "changed").linking("a/2", "b/", "gone").linking("a/3", "b/", "kept"),
			part("a", 3, pg("a/1", "1")).linking("a/1", "b/", "new").without("a/2"),
			whole("c", 4, pg("c/", "c")).linking("c/", "b/", "replaced"), whole("c", 5),
		},
		[]page{pg("a/1", "1"), pg("a/3", "3"), pg("b/", "b", "kept", "new")},
	},
	{
		"Purge drops a domain with its subdomains and its link text, and no domain that only ends like it",
		[]result{
			whole("a", 1, pg("a/", "a"), pg("www.a:8443/", "www")).linking("a/", "ba/", "from a"),
			whole("ba", 2, pg("ba/", "ba", "own")), optOut("a", 3),
		},
		[]page{pg("ba/", "ba", "own")},
	},
	{
		"Purge drops the links to a domain, though it may come back later",
		[]result{whole("b", 1, pg("b/", "b")).linking("b/", "www.a/", "to a"), optOut("a", 2), whole("a", 3, pg("www.a/", "back"))},
		[]page{pg("b/", "b"), pg("www.a/", "back")},
	},
	{
		"Purge of a subdomain keeps the site's other pages, without their anchors",
		[]result{whole("a", 1, pg("a/", "a", "from the shop"), pg("shop.a/", "shop"), pg("m.shop.a/", "m"), pg("myshop.a/", "my")), optOut("shop.a", 2)},
		[]page{pg("a/", "a"), pg("myshop.a/", "my")},
	},
	{
		"a result may both purge and store",
		[]result{
			whole("a", 1, pg("a/", "old"), pg("shop.a/", "shop")),
			{site: "a", started: 2, pages: []page{pg("a/", "new", "x")}, purge: []string{"shop.a"}},
		},
		[]page{pg("a/", "new", "x")},
	},
	{
		"a result from before a purge brings back nothing of that domain, and all the rest",
		[]result{
			optOut("shop.a", 5), whole("a", 1, pg("a/", "a", "from the shop"), pg("m.shop.a/", "m")).linking("m.shop.a/", "b/", "from the shop"),
			whole("b", 2, pg("b/", "b")).linking("b/", "shop.a/", "to the shop"), part("a", 6, pg("shop.a/", "back")),
		},
		[]page{pg("a/", "a"), pg("b/", "b"), pg("shop.a/", "back")},
	},
	{
		"even a stale result purges",
		[]result{whole("a", 2, pg("a/", "a")), optOut("a", 1)},
		nil,
	},
}
