// Package lohibot is the overview of a library for building web crawlers that
// keep their word. The code is in the packages below.
//
// A crawler built on it obeys robots.txt, asks a site for 20 pages at most, one
// paced request at a time, backs off when the site struggles, stops at logins,
// paywalls and bot challenges, honours opt-outs at once, and keeps of each page
// only what a search result needs. No setting turns off robots.txt, the wall rules
// or TLS verification, and the pause towards a public address is never under
// 250 ms. A bot of your own chooses its own budget.
//
//	err := crawler.Run(ctx,
//		crawler.Config{UserAgent: "MyBot/1.0 (+https://example.com/bot)"},
//		crawler.Seeds("example.com", "example.org"),
//		crawler.JSONLines(os.Stdout))
//
// # Packages
//
// Start with [github.com/lohisoft/lohibot/crawler]. It joins four packages that
// import none of each other and are each useful alone:
//
//   - [github.com/lohisoft/lohibot/robots] reads, fetches and caches robots.txt, by RFC 9309.
//   - [github.com/lohisoft/lohibot/politeness] paces requests and keeps the opt-out list.
//   - [github.com/lohisoft/lohibot/extract] turns HTML into metadata.
//   - [github.com/lohisoft/lohibot/verify] signs a bot's requests, and tells it from those who borrow its name.
//
// To keep an index current, give the sites to a lasting
// [github.com/lohisoft/lohibot/crawler/list], which revisits them cheaply and can
// find more. Open it with [github.com/lohisoft/lohibot/crawler/solo] on one
// machine, or with [github.com/lohisoft/lohibot/crawler/fleet] on many.
//
// Three sinks are ready: the search index [github.com/lohisoft/lohibot/crawler/index],
// its twin [github.com/lohisoft/lohibot/crawler/index/opensearch], and
// [github.com/lohisoft/lohibot/crawler/pgstore] for a fleet.
// [github.com/lohisoft/lohibot/crawler/index/web] serves a search page over either index.
//
// [github.com/lohisoft/lohibot/crawler/crawlertest] is a fake web for your tests.
//
// The library implements the rules that LohiSoft s.r.o. has published for LohiSoftBot.
package lohibot
