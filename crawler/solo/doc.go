// Package solo keeps a lasting crawl list in one SQLite file, with nothing to
// install. Package list describes the list and has its methods.
//
// Package fleet opens the same list for many machines, so a service that outgrows
// one changes only its call of Open.
package solo
