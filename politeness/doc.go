// Package politeness decides when a site may be asked, and whether at all.
//
// A [Limiter] lets one request to a site run at a time, pauses after each
// response, backs off when the site struggles, and honours Retry-After. Use it
// directly, or let [Limiter.TransportWithTimeout] pace an [net/http.Client]
// that you already have.
//
// An [OptOut] is the list of domains whose owners asked not to be crawled.
//
// A site is a registrable domain: www.example.com and shop.example.com share
// one pause, while alice.github.io and bob.github.io do not.
package politeness
