// Package robots reads robots.txt files as RFC 9309 defines them.
//
// [Parse] turns a file into the [Rules] for one crawler. It does no I/O and
// never fails. A [Gate] adds the rest of the protocol: it fetches the file of
// each origin through a function that you give it, follows redirects, reads
// the status code, and caches the answer. [Gate.Transport] makes an
// [net/http.Client] that you already have obey it on every hop.
//
// An owner may let a crawler in and still refuse a use, by a Content-Signal or
// Content-Usage line. [Rules.Preference] reads those, and a Gate with a Use obeys them.
//
// Where the RFC leaves room, the package sides with the site's owner. It reads
// common misspellings, and allows nothing when it cannot learn the rules.
package robots
