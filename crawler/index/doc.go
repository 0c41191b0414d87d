// Package index is a search index in one SQLite file. It is a [crawler.Sink], so
// a crawl fills it and keeps it current, and it may share its file with the
// crawl list of package solo. Package web serves a search page over it.
//
// A search forgives typing errors, missing accents and other forms of a word,
// in Slovak, Czech, German, French and English. The index holds only what a
// [crawler.Record] does, and the links between sites.
//
// An open index looks after its file by itself. Opted-out pages leave the
// results at once, and their text leaves the file within two hours at a million
// pages, and much sooner from a small one. The manual is docs/search.md in the repository.
package index
