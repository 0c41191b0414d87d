package rank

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
	numbers  string // a parameter whose value is a number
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
		folders:  "_sources _modules feeds wp-json wp-includes exe _media _detail _export",
		topNames: "rss xmlrpc api.php rest.php feed.php opensearch_desc 404",
		subNames: "feed rss amp embed trackback printview",
		prefixes: `special spezial spécial špeciálne speciální especial speciale specjalna talk diskussion discussion diskusia diskuse
			user user_talk benutzer utilisateur redaktor uživatel file datei fichier súbor soubor template vorlage modèle mediawiki playground`,
		params: `oldid diff rev printable print redlink veaction mobileaction idx feed share amp ical outlook-ical
			action=edit action=history action=info action=raw action=print action=printpage action=diff action=source action=purge action=watch
			do=admin do=edit do=revisions do=diff do=backlink do=index do=recent do=media do=export_raw do=export_code do=export_pdf do=export_xhtml
			view=print view=mobile tmpl=component tmpl=print layout=print format=print format=pdf format=feed format=rss output=print task=print`,
	},
	{
		points: lastViews, excuse: inMenu,
		folders:  "print printpdf printmail",
		topNames: "feed",
		subNames: "print drucken tlac tisk imprimer edit revisions",
	},
	{ // search
		points:   lastViews,
		topNames: "search @@search searchresults search-results suche recherche hladat hladanie vyhladavanie hledat hledani vyhledavani szukaj buscar cerca zoeken",
		params:   "s search query searchword keyword keywords search_id do=search action=search option=com_search option=com_finder",
	},
	{points: lastViews, excuse: inMenu, params: "q"}, // also a path, in old Drupal
	{ // accounts, and hosts that are not for the public
		points:  lastViews,
		folders: "my-account moj-ucet muj-ucet mein-konto mon-compte",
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
		pattern: `(.*/)?(page|seite|strana|stranka|pagina|strona|comment-page)[/_-]?\d+`,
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
