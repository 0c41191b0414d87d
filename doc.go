// Package lohibot is the overview of a library for building web crawlers that
// keep their word. The code is in the packages below.
//
// A crawler built on it obeys robots.txt, asks a site for 20 pages at most, one
// paced request at a time, backs off when the site struggles, stops at logins,
// paywalls and bot challenges, honours opt-outs at once, and keeps of each page
// only what a search result needs. No setting turns the manners off.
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
//   - [github.com/lohisoft/lohibot/verify] tells a bot from those who borrow its name.
//
// [github.com/lohisoft/lohibot/crawler/crawlertest] is a fake web for your
// tests, and [github.com/lohisoft/lohibot/crawler/fleet] shares one crawl
// between machines through PostgreSQL.
//
// LohiSoft s.r.o. runs LohiSoftBot on this library to build its search index.
package lohibot
