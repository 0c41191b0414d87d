// Package extract reads what a search index needs from an HTML page: title,
// description, headings and links, and what the page says to robots.
//
// It never returns the page's text. A [Page] has no field for it, and broken
// markup cannot smuggle it into one: a heading or link that is never closed
// keeps only its first line, and a link that wraps a whole teaser, with heading and
// summary, keeps only the heading.
//
// What it keeps is clean. Headings come without permalink signs, icons, ruby
// readings and hidden text, and those of menus, footers and dialogs are left out.
// Link texts come without arrows and words like "Next". For choosing what to
// read next, each [Link] says where on the page it stands.
//
// The package uses no network and applies no policy. It reports that a page
// says noindex, or looks like a bot challenge, an age check, a "not found" or a
// parked domain; the caller acts on that.
//
// # Limits
//
// Parse reads the first 2 MiB of a page, and keeps 200 headings and 5,000 links,
// with 1 MiB of URLs between them, and 200 each of alternates, frames and feeds.
// A title or heading is cut at 300 characters, a description at 500, and link
// text at 200. A URL of more than 2,048 bytes is dropped.
package extract
