// Package crawler visits sites politely and hands their metadata to a sink.
//
//	err := crawler.Run(ctx,
//		crawler.Config{UserAgent: "MyBot/1.0 (+https://example.com/bot)"},
//		crawler.Seeds("example.com", "example.org"),
//		crawler.JSONLines(os.Stdout))
//
// Whatever the [Config] says, the crawler obeys robots.txt, sends one request
// to a site at a time with a pause after each, slows down when the site
// struggles, verifies certificates, and stops at logins, paywalls and bot
// challenges. Of a page it keeps a [Record], which has no room for the page's text.
//
// # Sites and visits
//
// A site is a registrable domain, so www.example.com and shop.example.com are one
// site. A visit starts at the home page and chooses as a visitor would: the menu's
// sections, then real content, in one language. Every request spends the visit's
// budget, including redirects, retries and errors; only robots.txt is free. A visit
// never follows a link or a redirect to another site.
//
// A site that fails is a [Result], not an error. The result says why the visit
// ended, and what a [Sink] must do to bring its copy of the site up to date.
// Pass its [Memory] to the site's next visit, which then need not download unchanged
// pages again.
//
// [Run] works through a list of seeds once. Package solo keeps a list current
// for years in one SQLite file, and package fleet does that on many machines.
// A service with a queue of its own calls [New] once and [Crawler.Visit] for
// each site. Package crawlertest is a fake web to test any of them against.
package crawler
