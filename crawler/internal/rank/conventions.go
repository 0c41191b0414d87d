package rank

// A convention is a pattern of URLs that means the same on many sites, such as
// /tag/news or ?sort=price, with the points that it adds to a score. Each list is
// separated by white space, and in lower case.
type convention struct {
	points int
	excuse excuse

	folders  string // a segment of the path, with more after it
	names    string // the last segment, without its extension
	topNames string // the same, but only for a page that is in no folder
	subNames string // the same, but only for a page that is in one
	prefixes string // the start of a wiki page's name, up to a colon
	types    string // the last segment's extension
	stems    string // the start of a parameter's name, up to punctuation, as in filter_colour
	params   string // a parameter's name, or its name=value
	numbers  string // a parameter whose value is a number
	hosts    string // the first label of a subdomain
	pattern  string // a regular expression for the path without its extension; see patternEnds
	clues    string // every path that fits the pattern contains one of these, which is far quicker to check
}

// An excuse is evidence from a link that a URL matches its convention by accident,
// and so should not come last.
type excuse uint8

const (
	never       excuse = iota
	inMenu             // a place in the site's menu: /print is then a printer's service
	namedInText        // a link text that is no number: ?page=7 is then a page's id
)

// What nobody searches for comes last. Lists, such as a tag's archive, at least lead
// to new pages, so they go before print, edit and other views of a page.
const (
	lastPages = -250 // page 2 and later of a list
	lastLists = -300
	lastViews = -400
)

// patternEnds has the words in which the patterns can end, but for numbers and
// single letters. A path that ends otherwise is spared the regular expressions.
const patternEnds = "page seite strana stranka pagina strona ix archive index source members post latest unread"

// Where several conventions fit a URL, the first counts.
var conventions = []convention{
	{ // edit, history, print and source views, feeds and machine interfaces
		points:   lastViews,
		folders:  "_sources _modules src-html xref xref-test feeds wp-json wp-includes exe _media _detail _export rdiff changeset",
		names:    "recentchanges recent-changes allrecentchanges webchanges findpage wikisandbox ikiwiki.cgi",
		types:    "md rst adoc tex ps ipynb c h cpp java rs diff patch yaml yml toml sql asc sig",
		topNames: "rss xmlrpc api.php rest.php feed.php opensearch_desc 404",
		subNames: "feed rss amp embed trackback printview",
		prefixes: `special spezial spécial špeciálne speciální especial speciale specjalna talk diskussion discussion diskusia diskuse
			user user_talk benutzer utilisateur redaktor uživatel file datei fichier súbor soubor template vorlage modèle mediawiki playground
			speciaal speciális служебная 特別 特殊 category_talk template_talk file_talk`,
		pattern: `.*_8\w{1,3}_source|(.*/)?(class|struct)\w+-members`, clues: "_source -members",
		params: `oldid diff rev printable print redlink veaction mobileaction idx feed share amp ical outlook-ical
			action=edit action=history action=info action=raw action=print action=printpage action=diff action=source action=purge action=watch
			action=attachfile action=recall action=backlinks action=fullsearch action=upload format=txt
			do=admin do=edit do=revisions do=diff do=backlink do=index do=recent do=media do=export_raw do=export_code do=export_pdf do=export_xhtml
			view=print view=mobile tmpl=component tmpl=print layout=print format=print format=pdf format=feed format=rss output=print task=print`,
	},
	{
		points: lastViews, excuse: inMenu,
		folders:  "print printpdf printmail",
		topNames: "feed",
		subNames: "print drucken tlac tisk imprimer edit revisions",
	},
	{ // links that a script or a template left broken, as /{{post.url}} and /a/https://b.example
		points:  lastViews,
		folders: "http: https:",
		names:   "undefined",
		pattern: `.*%7b%7b.*`, clues: "%7b%7b",
	},
	{ // search
		points:   lastViews,
		folders:  "catalogsearch",
		topNames: "search @@search searchresults search-results suche recherche hladat hladanie vyhladavanie hledat hledani vyhledavani szukaj buscar cerca zoeken",
		params:   "s search query searchword keyword keywords search_id do=search action=search option=com_search option=com_finder route=product/search",
	},
	{ // a forum's members and statistics, and its ways to one post of a topic
		points: lastViews,
		names:  "memberlist userlist viewonline showteam",
		params: `action=profile action=recent action=stats action=mlist action=who action=unread action=lastpost action=newpost
			view=unread view=next view=previous goto=newpost goto=lastpost mode=viewprofile`,
		pattern: `(.*/)?threads/[^/]+/(post-\d+|latest|unread)`, clues: "threads/",
	},
	{points: lastViews, excuse: inMenu, params: "q"}, // ?q= is a search, but old Drupal puts each page's path there
	{ // accounts, and hosts that are not for the public
		points:  lastViews,
		folders: "my-account moj-ucet muj-ucet mein-konto mon-compte",
		names: `my-account myaccount lost-password lostpassword forgot-password password-reset ucp posting
			moj-ucet muj-ucet mein-konto mon-compte zabudnute-heslo zapomenute-heslo passwort-vergessen`,
		params: "returnto redirect_to return_url returnurl do=register action=register option=com_users option=com_mailto",
		hosts:  "webmail mail intranet cpanel admin login sso vpn",
	},
	{points: lastViews, excuse: inMenu, names: "register signup sign-up registrace registracia registrieren", topNames: "account profile compare"},
	{ // the same list sorted or filtered
		points: lastLists - 50,
		stems:  "sort filter",
		params: `sortby order orderby order_by dir limit per_page perpage min_price max_price rating_filter currency variant
			product_list_order product_list_mode product_list_limit c=n;o=a c=n;o=d c=m;o=a c=m;o=d c=s;o=a c=s;o=d c=d;o=a c=d;o=d`,
	},
	{ // calendars, and archives by month or day
		points:  lastLists - 50,
		params:  "month week day date monat datum mesiac mesic mois tribe-bar-date eventdisplay",
		pattern: `(.*/)?(19|20)\d\d[/_-][01]?\d([/_-][0-3]?\d)?(_archive)?|(.*/)?(calendar|kalendar|kalender|calendrier|agenda|day|week|month)(/[a-z]+)?/[\d/-]+`,
		clues:   "19 20 alend agenda/ day/ week/ month/",
	},
	{points: lastLists - 50, excuse: inMenu, params: "year jahr rok annee", numbers: "m", pattern: `(.*/)?(19|20)\d\d`, clues: "19 20"},
	{ // archives by tag or author
		points: lastLists,
		folders: `tag tags tagged label product-tag author authors autor auteur stitok stitek stitky schlagwort schlagworte
			etiquette mot-cle etiqueta`,
		names:  "tags author",
		params: "tag tags author",
	},
	{ // alphabetical indexes, and the lists that tools make of a program's parts
		points:  lastLists,
		folders: "class-use index-files",
		names: `genindex modindex py-modindex bookindex theindex genindex-all genindex-symbols titleindex wordindex a-z az-index
			index-all allclasses allclasses-index allclasses-frame allclasses-noframe allpackages-index
			overview-tree package-tree package-use deprecated-list constant-values serialized-form help-doc
			sitemap site-map mapa-stranok mapa-stranky mapa-stranek mapa-webu plan-du-site`,
		params: "letter",
		pattern: `(.*/)?(genindex-\w|ix\d\d|(a-z|letter)/\w|(functions|globals|namespacemembers)(_\w+)?_\w|api-index-[\d-]+)|` +
			`(.*[/_-])?(concept|function|variable|command|option|operator|key|keyword|symbol|name|subject|library|general|alphabetical|help)s?[_-]index`,
		clues: "index ix a-z/ letter/ functions_ globals_ namespacemembers_",
	},
	{ // page 2 of a list
		points: lastPages, excuse: namedInText,
		numbers: "page paged pg start offset limitstart seite strana stranka pagina strona",
		pattern: `(.*/)?(page|seite|strana|stranka|pagina|strona|comment-page)[/_-]?\d+`, clues: "pag seite str",
	},
	{ // small print
		points: -25,
		names: `privacy privacy-policy privacy_policy cookies cookie-policy terms terms-of-use terms-of-service terms-and-conditions legal legalnotice biblio bibliography
			disclaimer license licence licenses copying copyright refund-policy shipping-policy accessibility gdpr datenschutz datenschutzerklaerung datenschutzerklarung agb widerruf barrierefreiheit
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
