package placeholder

import (
	"regexp"
	"strings"
	"sync"

	"github.com/lohisoft/lohibot/internal/keywords"
)

// A pattern is compiled when it is first used, which for most is rare.
type pattern func() *regexp.Regexp

func (p pattern) matches(s string) bool { return p().MatchString(s) }

func lazily(expr string) pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// whole returns a pattern that matches any of the phrases as a whole sentence.
// In a phrase, @ is the site's name, and ~ stands for up to three words.
func whole(phrases ...string) pattern {
	return lazily(`^(?:` + strings.ReplaceAll(strings.Join(phrases, "|"), "~", `(?:\S+ ){0,3}`) + `)$`)
}

// defaultTitle matches the titles of web servers' and hosting panels' default pages.
var defaultTitle = whole(
	`welcome to (nginx|openresty|tengine|centos|xampp|caddy)( on [\w ]+)?!?`,
	`apache2? \w+ default page(: it works)?`, `it works!?( apache httpd)?`, `caddy works!`,
	`(apache )?http server test page( powered by:? [\w ]+)?`, `test page for the (apache |nginx )?http server( on [\w ]+)?`,
	`test page for apache installation`, `apache tomcat(/[\d.]+)?`,
	`iis windows( server)?`, `iis\d(\.\d)?`, `microsoft internet information services \d+`, `microsoft azure app service - welcome`,
	`(web server's|domain|parallels plesk|plesk) default page`, `default (web site|parallels plesk( panel)?|plesk) page`,
	`default (page|site)`, `openlitespeed`, `firebase hosting setup complete`, `welcome to firebase hosting`,
	`the install worked successfully! congratulations!`, `future home of something quite cool`,
)

// Every defaultTitle holds one of the defaultKeywords, which spare other titles the pattern.
var defaultKeywords = keywords.Fields(`welcome default work test tomcat iis microsoft openlitespeed firebase future`)

// defaultText matches what the longer of those pages say, and a short article of the same title does not.
var defaultText = lazily(`(?i)replace this file|used to test the proper operation|you've successfully installed tomcat|` +
	`you see this page because there is no|if you are the owner of this website, please contact your hosting|` +
	`your web server is working|you have successfully installed xampp|point your domain's a/aaaa`)

// parkingMarkup is found in the blank pages that parking services fill by script.
var parkingMarkup = []string{"data-adblockkey=", "window.park =", "/parking-lander/", `location.href="/lander`, "sedoparking.com/", "parkingcrew.net/"}

// noticeKeywords spare most pages the patterns: every phrase below holds one of them.
var noticeKeywords = keywords.Fields(`domain domén domen dominio domein koop venta vendita sprzedaż expir registr reserv rezerv gekauft erworben vente purchase sale verkauf vendre predaj prodej park placeholder owner hosting hébergement
	mainten wartung údržb odstávk manuten mantenimiento onderhoud techniczn karbantart обслуживан техническ メンテナンス 维护
	back later down unavailable offline suspended patience inconvenience database error unable updating
	zurück später erreichbar verfügbar wieder retour tard indisponible nedostup neskôr později späť zpět
	construction soon aufbau entsteht výstavb pripravuj připravuj rekon construcción costruzione budowie`)

// A notice is the sentences of one kind of placeholder. A strong one says it
// outright. A weak one is also found on ordinary pages, and needs another beside it.
type notice struct {
	kind         Kind
	strong, weak pattern
}

const (
	thisDomain = `(@|(this|the) (premium )?(domain( name)?|web ?site|web ?page)( @)?|domain( name)?( @)?)`
	thisSite   = `(@|(this|our|the) (\S+ )?(web ?site|site|page|shop|store|service|server|system|forum|portal)|web ?site|site)`
	dieseSeite = `(@|(diese[rs]?|unsere?|die|der) (\S*(seite|site|shop|präsenz|auftritt|portal)))`
	tatoStrana = `(@|((táto|tato|tento|tieto|tyto|naša|naše|náš) )?((webov|internetov)\S+ )?(stránk[ay]|web|e-?shop|obchod|portál))`
	ceSite     = `(@|(ce|le|notre) site( web| internet)?|site|(la|notre) boutique)`
	upkeep     = `~maintenance( mode| work| break)?( (and|at|right|for|until|to|we) .*)?`
)

var notices = []notice{
	{
		kind: Parked,
		strong: whole(
			thisDomain+` (is |may be |might be )?(now )?(available )?for (sale|purchase)( .*)?`,
			thisDomain+` (is|has been) (currently )?parked( .*)?`, `(parked domain( name)?( on .*)?|domain (parked|expired))`,
			`(@|(this|the|your) domain( name)?( @)?) (has expired|is expired|(has been|was|is) (just |recently )?(registered|reserved)( .*)?)`,
			`((diese|die) domain( @)?|@) (steht zum verkauf|ist zu verkaufen|kann ~(erworben|gekauft) werden|(ist|wurde) ~(geparkt|registriert|reserviert))`,
			`domain (zu verkaufen|geparkt|reserviert)`,
			`((ce|le) (nom de )?domaine( @)?|@) (est (peut-être )?(à vendre|en vente|parqué)|(a été|est) ~(enregistré|réservé)( .*)?|a expiré)`,
			`nom de domaine à vendre`,
			`((táto |tato )?doména( @)?|@) (je |bola |byla )?(na predaj|na prodej|k prodeji|~(zaparkovan|(za)?registrov[aá]n|rezervov[aá]n|expirovan)[aá]( .*)?|e?xpirovala)`,
			`((este|el|questo|il) dominio( @)?|@) (está|è) (en venta|a la venta|in vendita)`,
			`((ta )?domena( @)?|@) (jest )?na sprzedaż`, `((deze|dit) domein(naam)?|@) (is|staat) (te koop|gereserveerd|geregistreerd)( .*)?`,
		),
		weak: whole(`(buy|get|purchase|inquire about) this domain( .*)?`, `(diese )?domain (kaufen|erwerben)`, `acheter ce (nom de )?domaine`,
			`(kúpiť|koupit) (túto |tuto )?doménu`, `domain parking`),
	},
	{
		kind: DefaultPage,
		strong: whole(
			`(this is )?(the )?default (index |web |welcome )?page (for|of) ~(domain|server|hosting)( .*)?`,
			`~(web)?hosting (bol|byl|je) ~(zriadený|zřízen|vytvorený|vytvořen|aktivovaný|aktivován)( .*)?`,
			`(this|the|your) domain( @)? (is not|isn't|has not been) ~(configured|connected|linked|set up)( .*)?`,
			`placeholder page`, `the owner of this web ?site has not put up any web pages yet`,
			`your hosting ~(is|has been) (ready|set up|activated)`,
			`(votre|cet) hébergement ~(a été|est) ~(créé|activé|prêt)`,
		),
		weak: whole(`(web)?hosting`),
	},
	{
		kind: Maintenance,
		strong: whole(
			`(`+thisSite+`( is|'s)? |we('re| are) )?((currently|temporarily|briefly|now) )?((down|offline|unavailable) (for|due to)|undergoing|under) `+upkeep,
			thisSite+` is ~(in|closed for) `+upkeep, `we('re| are) (currently |just )?(performing|doing|carrying out) (some|scheduled|planned) `+upkeep,
			`maintenance mode( is (on|active|enabled))?`, `maintenance in progress`, `we('ll| will) be (right back|back (soon|shortly|online ~\S+))`,
			thisSite+` (is )?(temporarily|currently) (unavailable|offline|down)( .*)?`, `(this )?account (has been )?suspended`,
			`error establishing a database connection`, `there has been a critical error on (this|your) website`,
			`the server is temporarily unable to service your request( .*)?`, `(az oldal|a weboldal) ~karbantartás alatt( áll)?`,
			`wartungsmodus( ist aktiv\S*)?`, dieseSeite+` (ist|befindet sich|wird) ~(im wartungsmodus|in wartung|wegen wartungsarbeiten .*|(vorübergehend|derzeit|zurzeit) nicht (erreichbar|verfügbar))`,
			`(wegen|aufgrund( von)?) ~wartungsarbeiten ~~(nicht (erreichbar|verfügbar)|offline)`, `wir führen (derzeit|gerade|zurzeit|momentan|aktuell) ~wartungsarbeiten ~durch`,
			`wir sind (bald|gleich|in kürze) (zurück|wieder ~(da|erreichbar|online))`,
			ceSite+` (est )?~(en (cours de )?maintenance|(temporairement|momentanément) indisponible)( .*)?`, `maintenance en cours`, `mode maintenance`,
			`nous (serons|sommes) (bientôt de retour|de retour ~\S+)`,
			tatoStrana+` (je |sú |jsou )?~(v údržb[eě]|v režim[eu] údržby|nedostupn\S+)( .*)?`, `režim údržby`,
			`(na ~\S+ )?(práve |právě |momentálne |momentálně )?(prebieha|probíhá) ~(údržba|odstávka)( (webu|stránky|stránok|stránek|systému|serveru?a?|e-?shopu))?`,
			`údržba (webu|stránky|stránok|stránek) (prebieha|probíhá)`,
			`~(sitio|web|página|estamos) ~en mantenimiento`, `~sito ~in manutenzione`, `~site ~em manutenção`, `~(web)?site ~(in onderhoud|wegens onderhoud .*)`,
			`~сайт ~на техническом обслуживании`, `ведутся технические работы`, `(ただいま|現在)?メンテナンス中(です)?。?`, `(网站|系统)维护中`,
		),
		weak: whole(`((site|website|scheduled|planned) )?maintenance`, `wartung(sarbeiten)?`, `(plánovaná )?(údržba|odstávka)( (webu|stránky|stránok|stránek))?`,
			`(be )?(right )?back (soon|shortly)`, `(please )?(check back|come back|try again) ~(soon|later|shortly|minutes?)`,
			`(sorry|we apologi[sz]e) for ~inconvenience( .*)?`, `thank you for your patience`, `(503 )?service unavailable`, `(service )?temporarily unavailable`,
			`we('re| are) (currently )?updating (our|the|this) (web ?)?site`, `wordpress › error`,
			`bitte ~~später ~\S+`, `~(réessayer|revenir|revenez) plus tard`, `(skúste|zkuste) ~(neskôr|později)`, `~(sme späť|jsme zpět)`),
	},
}

// closedSign matches a title that is a notice only on a page that stands alone.
// Within a site it is an unfinished page, or news of a swimming pool.
var closedSign = whole(
	`(we('re| are) )?(currently |temporarily )?closed for `+upkeep, `wegen wartungsarbeiten geschlossen`, `technická odstávka`, `przerwa techniczna`,
	`(`+thisSite+` (is )?(currently |still )?)?under construction`, `((new|our|our new) )?(web ?)?site (is )?coming soon`,
	`hier entsteht ~\S*(seite|site|präsenz|auftritt|shop)( .*)?`, `(`+dieseSeite+` (ist|befindet sich) ~|\S*seite )im aufbau`,
	ceSite+` (est )?~en (cours de )?construction`,
	tatoStrana+` (je |sú |jsou |sa |se )?(vo výstavbe|ve výstavbě|v rekon[sš]trukcii?|pripravuje(me)?|připravuje(me)?)`,
	`~(sitio|web|página) en construcción`, `~sito in costruzione`, `strona w budowie`,
)
