// Package schedule decides when a site may be visited next, and with what
// budget. It does no I/O and reads no clock. Packages solo and fleet run on it,
// and so can a crawl that keeps a list of its own.
//
// Store a [Standing] for each site, and pass it through a [Policy]:
//
//   - [Policy.Next] says when the next visit may start.
//   - [Policy.Spend] counts a request. Store its answer before the request is
//     sent, so that a crash gives no budget back.
//   - [Policy.After] updates the standing with a visit's result.
//
// A site's budget is renewed one [Policy.Interval] after the last request that was counted.
// So in any period of that length, the site gets no more requests than the budget.
package schedule
