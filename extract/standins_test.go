package extract

import (
	"strings"
	"testing"
)

// The parts of a real site's every page.
var (
	siteMenu   = "<header><a href=/>Old Oak</a><nav>" + strings.Repeat("<a href=/wines>Our wines and spirits</a>", 40) + "</nav></header>"
	siteFooter = "<footer><h3>About us</h3>" + prose + "<a href=/privacy>Privacy</a></footer>"
	siteAside  = "<aside><h3>News</h3>" + prose + "</aside>"
	banner     = "<div class=notice><h2>We use cookies</h2><p>We and our partners use cookies to measure visits. By continuing, you accept them.</p><button>Accept and continue</button></div>"
	ageOverlay = "<div class=overlay><h2>Are you 18 or older?</h2><a href=/confirm>Yes</a> <a href=//b.test>No</a></div>"
)

func titled(title, body string) string { return "<title>" + title + "</title>" + body }
func headed(title, body string) string { return titled(title, "<h1>"+title+"</h1>"+body) }

func checkPlaceholders(t *testing.T, want Placeholder, pages ...string) {
	t.Helper()
	short := strings.NewReplacer(siteMenu, "MENU", siteFooter, "FOOTER", siteAside, "SIDEBAR", banner, "BANNER", prose, "PROSE")
	for _, markup := range pages {
		if got := parse(t, markup, nil).Placeholder; got != want {
			t.Errorf("%.300s: got %q, want %q", short.Replace(markup), got, want)
		}
	}
}

func TestNotFound(t *testing.T) {
	for _, c := range []struct{ title, body string }{
		{"Page not found | Old Oak", "<h1>Well, this is awkward</h1><p>Try the search."},
		{"Old Oak", "<h1>Oops! That page can&rsquo;t be found.</h1>"},
		{"Old Oak", "<h1>404</h1><p>Looks like you are lost."},
		{"Old Oak", "<h1>Old Oak</h1><p>Sorry, the page you are looking for does not exist."},
		{"Old Oak", "<h2>Error 404 - Page Not Found</h2><h3>Try these</h3>"},
		{"404 Not Found", "<h1>Not Found</h1><p>The requested URL /a was not found on this server."},
		{"Stránka nenájdená – Old Oak", "<h1>Ľutujeme</h1>"},
		{"Old Oak", "<h1>Chyba 404</h1><p>Požadovaná stránka sa nenašla."},
		{"Old Oak", "<h1>Stránka sa nenašla</h1>"},
		{"Old Oak", "<p>Hľadaná stránka neexistuje alebo bola presunutá."},
		{"Old Oak", "<h1>Stránka nebyla nalezena (404)</h1>"},
		{"Old Oak", "<h1>Omlouváme se, ale tato stránka neexistuje.</h1>"},
		{"Old Oak", "<p>Ospravedlňujeme sa, ale stránka, ktorú hľadáte, sa nenašla."},
		{"Old Oak", "<p>Die Seite, die Sie suchen, existiert nicht."},
		{"Stránka nenalezena :(", ""},
		{"Old Oak", "<h1>Nenalezeno (404)</h1>"},
		{"Seite nicht gefunden - Old Oak", ""},
		{"Old Oak", "<h1>Hoppla! Diese Seite gibt es leider nicht.</h1>"},
		{"Old Oak", "<h1>Fehler</h1><p>Die angeforderte Seite konnte nicht gefunden werden."},
		{"Old Oak", "<h1>Erreur 404 : page introuvable</h1>"},
		{"Page non trouvée | Old Oak", ""},
		{"Old Oak", "<h1>Old Oak</h1><h2>Chyba 404 – stránka nenalezena</h2>"},
		{"Old Oak", "<h2>Oups !</h2><p>La page que vous recherchez n’existe pas."},
	} {
		checkPlaceholders(t, NotFound, titled(c.title, c.body), titled(c.title, siteMenu+c.body+siteFooter), titled(c.title, siteMenu+"<main>"+c.body+"</main>"+siteFooter+banner))
	}
	undeclaredMenu := "<div>" + strings.Repeat("<a href=/wines>Our wines and spirits</a>", 400) + "</div>"
	checkPlaceholders(t, NotFound,
		"Not Found",
		titled("Old Oak", siteMenu+"<h1>Page not found</h1>"+siteAside+siteFooter+banner),
		titled("Old Oak", undeclaredMenu+"<h1>Page not found</h1>"),
		titled("Old Oak", siteMenu+"<h1>404</h1><p>The page you requested could not be found.</p><div>"+prose+"</div>"),
	)
	checkPlaceholders(t, "",
		headed("404 Not Found", prose),
		headed("Page not found", "<p>This error means that the server has no such page."+prose+"<p>The page you requested could not be found."),
		titled("404 Not Found - HTTP", siteMenu+"<main><h1>404 Not Found</h1>"+prose+"</main>"),
		headed("How to fix a page not found error", "<p>Check the link."),
		headed("Error 404: what it means", "<p>The page was not found."),
		headed("Error 404 – what it means", "<p>A link is dead."),
		headed("Fehler 404 beheben", "<p>Prüfen Sie den Link."),
		headed("Page not found: what it means", "<p>A link is dead."),
		headed("Rooms", "<h2>404</h2><p>A double room."),
		headed("Room 404", "<p>You will find it upstairs."),
		headed("404", "<p>A double room with a view."),
		headed("Lost and found", "<p>Nothing found this week."),
		headed("Events", "<p>No events found."),
		headed("Blog", "<h2><a href=/post>404 Not Found</a></h2>"),
		titled("Blog", "<h2><a href=/post>Page not found</a></h2><p>On dead links."),
		headed("Status codes", "<h2>200 OK</h2><h2>404 Not Found</h2>"),
		headed("Contact", "<p>Call us.<div hidden><h1>Page not found</h1></div>"),
	)
}

func TestGates(t *testing.T) {
	for _, c := range []struct{ title, body string }{
		{"Age verification", "<h1>Are you 18 or older?</h1><a href=/ok>Yes, enter</a><a href=//b.test>No</a>"},
		{"Old Oak", "<h1>Are you of legal drinking age?</h1><button><span>Yes</span></button><button>No</button><p>Please drink responsibly."},
		{"Age check | Old Oak", "<p>Please enter your date of birth to continue.<form><input name=y><input type=submit value=Submit></form>"},
		{"Overenie veku", "<h1>Máte viac ako 18 rokov?</h1><a href=/ok>Áno</a> <a href=//b.test>Nie</a>"},
		{"Old Oak", "<h1>Je vám více než 18 let?</h1><button>Ano, vstoupit</button>"},
		{"Old Oak", "<h1>Sind Sie mindestens 18 Jahre alt?</h1><a href=/ok>Ja</a> <a href=//b.test>Nein</a>"},
		{"Old Oak", "<h1>Avez-vous plus de 18 ans&nbsp;?</h1><a href=/ok>Oui</a> <a href=//b.test>Non</a>"},
		{"Cookies on a.test", "<h1>We use cookies</h1><p>To read on, please accept cookies.</p><button>Accept</button>"},
		{"Old Oak", "<h1>Before you continue</h1><p>We and our partners use cookies.</p><button>Reject all</button><button>Accept all</button>"},
		{"Old Oak", "<h1>Používame cookies</h1><p>Pre pokračovanie musíte prijať cookies.</p><button>Súhlasím</button>"},
		{"Souhlas s cookies", "<p>Pro pokračování je nutný souhlas s cookies.</p><a href=/ok>Souhlasím</a>"},
		{"Old Oak", "<h1>Wir verwenden Cookies</h1><p>Um fortzufahren, akzeptieren Sie bitte unsere Cookies.</p><button>Alle akzeptieren</button>"},
		{"Old Oak", "<h1>Ce site utilise des cookies</h1><p>Pour continuer, veuillez accepter les cookies.</p><button>Tout accepter</button>"},
	} {
		checkPlaceholders(t, Gate, titled(c.title, c.body), titled(c.title, siteMenu+c.body+"<footer><a href=/terms>Terms</a></footer>"))
		checkPlaceholders(t, "", headed("Our wines", c.body+prose), titled("Our wines", siteMenu+c.body+"<h1>Our wines</h1><p>Red, white and pink."+siteFooter))
	}
	checkPlaceholders(t, Gate,
		headed("Old Oak", "<p>You must be 21 or older to enter this site.</p><a href=/home>Enter</a>"),
		titled("Old Oak", "<div role=dialog><h2>Are you over 18?</h2><a href=/ok>Yes</a></div>"),
		titled("Age verification", "<h1>Are you 18 or older?</h1><p>This site has adult content."),
		headed("Before you continue", strings.Repeat("<p>We use cookies and data to deliver and measure our services.", 20)+"<button>Accept all</button>"),
		headed("Cookie consent", "<p>We use cookies.</p><form><button>Accept</button></form>"),
		titled("Age verification", "<h1>Are you 18?</h1><a href=/ok>Yes</a>"+siteFooter),
		headed("Old Oak", "<p>To enter this website you must be of legal drinking age.</p><a href=/ok>Enter</a>"),
		titled("Old Oak", "<p>Tieto stránky sú len pre osoby staršie ako 18 rokov.</p><a href=/ok>Vstúpiť</a>"),
		titled("Old Oak", "<p>Diese Website ist nur für Personen ab 18 Jahren.</p><a href=/ok>Eintreten</a>"),
		titled("Old Oak", "<p>Ce site est réservé aux personnes majeures.</p><a href=/ok>Entrer</a>"),
		titled("Old Oak", "<h1>Schon 18?</h1><a href=/ok>Ja</a>"),
		titled("Old Oak", "<h1>Altersprüfung</h1><p>Bitte gib dein Geburtsdatum ein.<input><button>Weiter</button>"),
		titled("Old Oak", "<h2>Are you 21+?</h2><button>Yep</button><button>Nope</button>"),
		titled("Old Oak", "<h2>Už ti bylo osmnáct?</h2><a href=/ok>Jasně</a>"),
		titled("Old Oak", "<h2>When were you born?</h2><select>"+strings.Repeat("<option>United Kingdom", 200)+"</select><input type=submit value=Enter>"),
		titled("Old Oak", "<p>Pro vstup zadejte rok narození</p><input name=y><button>Vstoupit</button>"),
		titled("Old Oak", "<p>Pour visiter notre site, vous devez être en âge de consommer de l’alcool.</p><a href=/ok>Entrer</a>"),
		titled("Deník", "<h1>Než budete pokračovat</h1><p>Používáme cookies k cílení reklamy.</p><a href=/ok>Souhlasím</a>"),
		titled("Journal", "<h1>Accédez au site en acceptant les cookies</h1><a href=/ok>Accepter et continuer</a> <a href=/abo>Refuser et s'abonner</a>"),
		titled("Zeitung", "<h1>Wie möchten Sie lesen?</h1><h2>Mit Werbung</h2>"+strings.Repeat("<p>Wir und unsere Partner verwenden Cookies, um Daten zu verarbeiten.", 20)+
			"<p><a href=/ok>Zustimmen</a><h2>Werbefrei</h2><a href=/pur>Jetzt abonnieren</a>"),
	)
	policy := strings.Repeat("<p>We use cookies to count visits. You must accept cookies to use the cart.", 20)
	checkPlaceholders(t, "",
		headed("Old Oak", banner), titled("Old Oak", "<div id=app></div>"+banner), titled("Gallery", siteMenu+"<img src=a>"+banner),
		headed("Old Oak", ageOverlay+prose), headed("Old Oak", siteMenu+ageOverlay), headed("Contact", ageOverlay+"<p>Main Street 4, open daily from nine to five."),
		titled("Old Oak", "<h1>Are you 18?</h1><a href=/ok>Yes</a><div hidden><h1>Our wines</h1>"+prose+"</div>"),
		headed("Cookie policy", policy+banner), headed("Cookies on a.test", siteMenu+policy+banner), headed("Cookies", "<p>We use cookies to count visits."+banner),
		headed("We use cookies", siteMenu+"<p>They count visits."+banner), headed("Zásady cookies", siteMenu+"<p>Používame cookies.<button>Súhlasím</button>"),
		headed("Old Oak Radio", "<p>Ad-free music all day.<a href=/plans>Subscribe</a>"+banner),
		headed("Old Oak Radio", "<p>Listen with ads, or subscribe."+prose+banner),
		headed("Old Oak Radio", siteMenu+"<p>Listen with ads, or subscribe."+banner),
		headed("Join the choir", "<form><p>Name<input><p>Date of birth<input><button>Submit</button></form>"),
		headed("Old Oak", "<p>Over 21 years of experience.</p><a href=/home>Enter</a>"),
		headed("Old Oak", "<p>Už 18 rokov pre vás.</p><a href=/home>Vstúpiť</a>"),
		headed("Age calculator", "<form>Enter your date of birth<input><button>Calculate</button></form>"),
		headed("Chocolate cookies", "<p>Allow the cookies to cool."+banner),
		headed("Age verification", prose+banner), headed("Are you 18?", prose+"<a href=/vote>Yes</a>"),
		headed("Age verification", siteMenu+"<p>The courier checks that you are 18."+banner),
		headed("Age verification: the new law", "<p>Shops must ask for a document."),
		headed("Youth club", "<p>Are you under 18? Then come on Friday.<a href=/join>Join us</a>"),
	)
}

func TestAnswersAreNotFollowed(t *testing.T) {
	for markup, want := range map[string]bool{
		ageOverlay: true,
		"<div role=dialog><p>Bist du schon 18?<a href=a>Ja, ich bin 18</a></div>": true,
		"<a href=a>I am over 21</a>":                            true,
		"<p>Máte 18 rokov?<a href=a>ÁNO</a>":                    true,
		"<p>We use cookies.<a href=a>Accept all</a>":            true,
		"<p>Používáme cookies.<a href=a>Přijmout</a>":           true,
		"<p>Nous utilisons des cookies.<a href=a>J’accepte</a>": true,
		"<p>We use cookies.<a href=a>OK</a>":                    true,
		"<p>We use cookies.<a href=a>Enter</a>":                 false,
		"<p>We use cookies.<a href=a>Accessories</a>":           false,
		"<p>Headers: Cookie, <a href=a>Accept</a>":              false,
		"<p>Our bands:<a href=a>Yes</a>":                        false,
		"<p>Are you 18?<a href=a>Entertainment</a>":             false,
	} {
		if got := parse(t, prose+markup, nil).Links[0].NoFollow; got != want {
			t.Errorf("%s: NoFollow is %t", markup, got)
		}
	}
}

func TestParkedOnANumberedHost(t *testing.T) {
	u := *pageURL
	u.Host = "ww7.a.test"
	for _, name := range []string{"a.test", "ww7.a.test", "www.a.test"} {
		if p, err := Parse(strings.NewReader("<h1>"+name+" is for sale</h1>"), Options{URL: &u}); err != nil || p.Placeholder != Parked {
			t.Errorf("%s: got %+v, %v", name, p, err)
		}
	}
}

func TestUnfilledTemplates(t *testing.T) {
	for markup, want := range map[string]string{
		titled("{{page.title}}", "<h1>Ferries</h1><h2>{{ route.name | upper }}</h2><a href=a>{{x}}</a><a href=/p/{{id}}>P</a>"): "|h1:Ferries;a:;",
		titled("{{ title }} | Shop", "<h1>Hello, {{user}}</h1><a href=a>Cart ({{n}})</a>"+prose):                                "Shop|h1:Hello;a:Cart;",
		titled("%%title%% - Shop", "<h1>${name}</h1><h2>{% block a %}</h2><h3>&lt;%= a %></h3>"):                                "Shop|",
		titled("Website templates", "<h2>{{item.name}}</h2>"):                                                                   "Website templates|",

		headed("Using {{page.title}} in Jekyll", prose):                                   "Using {{page.title}} in Jekyll|h1:Using {{page.title}} in Jekyll;",
		titled("Helpers", "<h2>{{#each}}</h2><pre><code><span>{{#each a}}</span></code>"): "Helpers|h2:{{#each}};",
		titled("Shell", "<h2><code>${a:-b}</code></h2>"):                                  "Shell|h2:${a:-b};",
		titled("50% off {today}", "<h1>$5 or 10%</h1>"):                                   "50% off {today}|h1:$5 or 10%;",
	} {
		if got := texts(parse(t, markup, nil)); got != want {
			t.Errorf("%.100s: got %q, want %q", markup, got, want)
		}
	}
	if got := parse(t, `<meta name=description content="{{page.summary}}">`, nil).Description; got != "" {
		t.Errorf("the description is %q", got)
	}
}
