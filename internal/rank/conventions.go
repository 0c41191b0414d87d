package rank

import (
	"net/url"
	"regexp"
	"strings"
)

// A convention is a kind of URL that sites and their software spell alike. Each
// list is separated by white space, and in lower case.
type convention struct {
	points int
	excuse excuse

	folders  string // a segment of the path, with more after it
	names    string // the last segment, without its extension
	topNames string // the same, but only for a page that is in no folder
	subNames string // the same, but only for a page that is in one
	prefixes string // the start of a wiki page's name, up to a colon
	params   string // a parameter's name, or its name=value
	numbers  string // a parameter, or a folder, that is followed by just a number
	hosts    string // the first label of a subdomain
	pattern  string // a regular expression for the path without its extension; see mayFitPattern
}

// An excuse is what shows that a URL only looks like its convention.
type excuse uint8

const (
	never       excuse = iota
	inMenu             // a place in the site's menu: /print is then a printer's service
	namedInText        // a link text that is no number: ?page=7 is then a page's id
)

// What nobody searches for comes last. Lists at least lead to pages, so they go before views.
const (
	lastLists = -300
	lastViews = -400
)

// conventions is the one table of them. Where several fit a URL, the first counts.
var conventions = []convention{
	{ // edit, history, print and source views, feeds and machine interfaces
		points:   lastViews,
		folders:  "_sources _modules wp-json wp-includes exe _media _detail _export",
		topNames: "xmlrpc api.php rest.php feed.php opensearch_desc 404",
		subNames: "feed rss amp embed trackback printview",
		prefixes: `special spezial spécial špeciálne speciální especial speciale specjalna talk diskussion discussion diskusia diskuse
			user user_talk benutzer utilisateur redaktor uživatel file datei fichier súbor soubor template vorlage modèle mediawiki playground`,
		params: `oldid diff rev printable print redlink veaction mobileaction idx feed share amp ical outlook-ical
			action=edit action=history action=info action=raw action=print action=printpage action=diff action=source action=purge action=watch
			do=admin do=edit do=revisions do=diff do=backlink do=index do=recent do=media do=export_raw do=export_code do=export_pdf do=export_xhtml
			view=print tmpl=component tmpl=print layout=print format=print format=pdf format=feed format=rss output=print task=print`,
	},
	{
		points: lastViews, excuse: inMenu,
		folders:  "print printpdf printmail",
		topNames: "feed rss",
		subNames: "print drucken tlac tisk imprimer edit revisions",
	},
	{ // search
		points:   lastViews,
		topNames: "search searchresults search-results suche recherche hladat hladanie vyhladavanie hledat hledani vyhledavani szukaj buscar cerca zoeken",
		params:   "s search query searchword keyword keywords search_id do=search action=search option=com_search option=com_finder",
	},
	{points: lastViews, excuse: inMenu, params: "q"}, // also a path, in old Drupal
	{ // accounts, and hosts that are not for the public
		points: lastViews,
		names: `my-account myaccount lost-password lostpassword forgot-password password-reset memberlist ucp posting
			moj-ucet muj-ucet mein-konto mon-compte zabudnute-heslo zapomenute-heslo passwort-vergessen`,
		params: "returnto redirect_to return_url returnurl do=register action=register action=profile option=com_users option=com_mailto",
		hosts:  "webmail mail intranet cpanel admin login sso vpn",
	},
	{points: lastViews, excuse: inMenu, names: "register signup sign-up registrace registracia registrieren", topNames: "account profile compare"},
	{ // the same list sorted or filtered
		points: lastLists - 50,
		params: `sort sortby sort_by order orderby order_by dir limit per_page perpage filter filter_by min_price max_price currency
			product_list_order product_list_mode product_list_limit c=n;o=a c=n;o=d c=m;o=a c=m;o=d c=s;o=a c=s;o=d c=d;o=a c=d;o=d`,
	},
	{ // calendars, and archives by month or day
		points:  lastLists - 50,
		params:  "month week day date monat datum mesiac mesic mois tribe-bar-date eventdisplay",
		pattern: `(.*/)?(19|20)\d\d[/_-][01]?\d([/_-][0-3]?\d)?(_archive)?|(.*/)?(calendar|kalendar|kalender|calendrier|agenda|day|week|month)(/[a-z]+)?/[\d/-]+`,
	},
	{points: lastLists - 50, excuse: inMenu, params: "year jahr rok annee", numbers: "m", pattern: `(.*/)?(19|20)\d\d`},
	{ // archives by tag or author
		points: lastLists,
		folders: `tag tags tagged label product-tag author authors autor auteur stitok stitek stitky schlagwort schlagworte
			etiquette mot-cle etiqueta`,
		names:  "tags author",
		params: "tag tags author",
	},
	{ // alphabetical indexes
		points: lastLists,
		names: `genindex modindex py-modindex bookindex theindex keyword_index keyword-index concept-index index-all allclasses a-z az-index
			sitemap site-map mapa-stranok mapa-stranky mapa-stranek mapa-webu plan-du-site`,
		params:  "letter",
		pattern: `(.*/)?(genindex-\w+|ix\d\d|(a-z|letter)/\w)`,
	},
	{ // page 2 of a list
		points: lastLists + 50, excuse: namedInText,
		numbers: "page paged pg start offset limitstart seite strana stranka pagina strona",
		pattern: `(.*/)?(page|seite|strana|pagina|comment-page)[-_]?\d+`,
	},
	{ // small print
		points: -25,
		names: `privacy privacy-policy privacy_policy cookies cookie-policy terms terms-of-use terms-of-service terms-and-conditions legalnotice
			disclaimer license licence copyright accessibility gdpr datenschutz datenschutzerklaerung datenschutzerklarung agb widerruf barrierefreiheit
			ochrana-osobnych-udajov ochrana-osobnich-udaju obchodne-podmienky obchodni-podminky vyhlasenie-o-pristupnosti prohlaseni-o-pristupnosti
			politique-de-confidentialite cgv cgu polityka-prywatnosci`,
	},
	{points: -10, folders: "category categories kategoria kategorie categorie rubrika"}, // a list says less than what it lists
	{ // what visitors come for
		points: +25,
		names: `about about-us contact contact-us contacts services products pricing prices opening-hours faq
			getting-started getting_started get-started quickstart quick-start tutorial install installation configuration configuring
			kontakt kontakty o-nas onas sluzby produkty cennik cenik uradne-hodiny uredni-hodiny
			ueber-uns uber-uns leistungen produkte preise oeffnungszeiten
			a-propos qui-sommes-nous nous-contacter produits tarifs horaires`,
	},
}

// An index maps each word of the table to its row, counted from 1.
type index map[string]int

func indexOf(list func(*convention) string) index {
	rows := index{}
	for i := len(conventions) - 1; i >= 0; i-- {
		for word := range strings.FieldsSeq(list(&conventions[i])) {
			rows[word] = i + 1
		}
	}
	return rows
}

var (
	byFolder  = indexOf(func(c *convention) string { return c.folders })
	byTopName = indexOf(func(c *convention) string { return c.names + " " + c.topNames })
	bySubName = indexOf(func(c *convention) string { return c.names + " " + c.subNames })
	byPrefix  = indexOf(func(c *convention) string { return c.prefixes })
	byParam   = indexOf(func(c *convention) string { return c.params })
	byNumber  = indexOf(func(c *convention) string { return c.numbers })
	byHost    = indexOf(func(c *convention) string { return c.hosts })

	patterns = func() map[int]*regexp.Regexp {
		compiled := map[int]*regexp.Regexp{}
		for i, c := range conventions {
			if c.pattern != "" {
				compiled[i+1] = regexp.MustCompile(`^(?:` + c.pattern + `)$`)
			}
		}
		return compiled
	}()
)

// firstRow keeps the first of the rows that it is shown. 0 is none.
type firstRow int

func (first *firstRow) consider(row int) {
	if row != 0 && (*first == 0 || row < int(*first)) {
		*first = firstRow(row)
	}
}

// conventionOf returns the convention that an address follows, or nil. Its path
// must start at the site's home folder, and its host be empty unless it is a subdomain.
func conventionOf(a address) *convention {
	var first firstRow
	if label, _, found := strings.Cut(a.host, "."); found {
		first.consider(byHost[label])
	}
	first.considerPath(a.path)
	for rest := a.query; rest != ""; {
		var pair string
		pair, rest, _ = strings.Cut(rest, "&")
		name, value, _ := strings.Cut(pair, "=")
		first.consider(byParam[name])
		first.consider(byParam[pair])
		first.considerWikiName(value)
		if isNumber(value) {
			first.consider(byNumber[name])
		}
	}
	if first == 0 {
		return nil
	}
	return &conventions[first-1]
}

func (first *firstRow) considerPath(path string) {
	folder, name := split(path)
	parent := ""
	for rest := folder; rest != ""; {
		parent, rest, _ = strings.Cut(rest, "/")
		first.consider(byFolder[parent])
		first.considerWikiName(parent)
	}
	first.considerWikiName(name)
	if folder == "" {
		first.consider(byTopName[name])
		first.consider(byTopName[path])
	} else {
		first.consider(bySubName[name])
	}
	if isNumber(name) && len(parent) > 1 {
		first.consider(byNumber[parent])
	}
	if mayFitPattern(name) {
		whole := strings.TrimPrefix(folder+"/"+name, "/")
		for row, pattern := range patterns {
			if pattern.MatchString(whole) {
				first.consider(row)
			}
		}
	}
}

// mayFitPattern spares nearly all pages the regular expressions.
func mayFitPattern(name string) bool {
	return len(name) == 1 || len(name) <= len("comment-page-99") && name != "" && isDigit(name[len(name)-1]) ||
		strings.HasPrefix(name, "genindex") || strings.HasSuffix(name, "_archive")
}

func (first *firstRow) considerWikiName(name string) {
	if strings.Contains(name, "%") {
		if decoded, err := url.PathUnescape(name); err == nil {
			name = strings.ToLower(decoded)
		}
	}
	if prefix, _, found := strings.Cut(name, ":"); found {
		first.consider(byPrefix[prefix])
	}
}
