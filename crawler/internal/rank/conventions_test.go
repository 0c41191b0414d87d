package rank

import (
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/internal/weburl"
)

func TestConventions(t *testing.T) {
	for urls, wantLast := range map[string]bool{
		// WordPress, Drupal, Joomla and Blogger.
		`/tag/flour/ /author/ann/ /2024/05/ /blog/2024/05/03/ /blog/page/2/ /post/feed/ /post/amp/ /?s=bread /?m=202405 /shop/?orderby=price
		/post/comment-page-2/ /node?page=3 /node/7/edit /print/7 /index.php?tmpl=component&id=3 /news?start=20 /search/label/x /2012_05_01_archive.html`: true,
		// Wikis, manuals and forums.
		`/wiki/Special:Random /wiki/%C5%A0peci%C3%A1lne:X /w/index.php?title=A&oldid=3 /index.php?title=Talk:A /doku.php?id=a&do=export_code
		/lib/exe/detail.php /genindex-A.html /py-modindex.html /_modules/a.html /search.html /memberlist.php?u=2 /?C=N;O=D`: true,
		`/RecentChanges /pmwiki.php/Main/AllRecentChanges /Concept-Index.html /Functions-Index.html /overview-tree.html /a/b/class-use/C.html
		/util_8h_source.html /classTree-members.html /functions_func_b.html /docs/README.md /src/main.cpp /index.php?action=profile;u=3
		/showthread.php?tid=4&action=lastpost /threads/kilns.12/post-99 /viewonline.php`: true,
		// Shops, and links that a script left unfinished.
		`/shop/?filter_colour=red /collections/all?filter.v.price.gte=1 /products/mug?variant=7 /catalogsearch/advanced /{{post.url}} /a/undefined /a/https://b.test/`: true,
		// Calendars and accounts.
		`/events/2025-03/ /kalendar/2025/3/14 /termine?monat=3 /events/day/17 /moj-ucet/ /aktuality/strana/2 //webmail.a.test/`: true,

		`/history /calendar /print /events/ /archive/ /docs/search /tagore /price-tag /authors/ /2024/05/03/a-post/ /?p=123 /?page=contact /node/7
		/wiki/Category:Moons /doku.php?id=tools:lathe /index.php?option=com_content&id=3 /viewtopic.php?t=5 /product/2024-kit /feedback
		/body-mass-index /team-members /class-members /open_source /functions_list /notes.md.html /cgi-bin/page.py /news/latest /threads/kilns.12/
		/blog/post-12 /?sorte=3 /articles/12345 /news/2031-a-story //shop.a.test/`: false,
	} {
		for ref := range strings.FieldsSeq(urls) {
			u, _ := weburl.URL("https://a.test/").Follow(ref)
			c := New(Options{Site: "a.test"}).visited(u).convention
			if isLast := c != nil && c.points <= lastTranslations; isLast != wantLast {
				t.Errorf("%s comes last: %t", ref, isLast)
			}
		}
	}
}

func TestMarks(t *testing.T) {
	for ref, want := range map[string]mark{
		"/de/": {"de", true, true}, "/pt_BR/index.html": {"pt-br", true, true}, "/it/help": {"it", false, false},
		"/?lang=sk": {"sk", true, true}, "/a?id=1&hl=fr": {"fr", true, false}, "//fr.a.test/": {"fr", true, true},
		"/index.de.html": {"de", false, true}, "/faq.html.ru": {"ru", true, false}, "/docs/en/a": {"en", false, false},
		"/": {}, "/tv/": {}, "/go/x": {}, "/de-luxe": {}, "/en-route": {}, "/de-10": {},
	} {
		u, _ := weburl.URL("https://a.test/").Follow(ref)
		if got, _ := markOf(addressOf(u.TwinKey())); got != want {
			t.Errorf("%s: got %+v, want %+v", ref, got, want)
		}
	}
}
