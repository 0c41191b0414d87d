package extract

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestPlaces(t *testing.T) {
	const a = "<a href=a>Alpha</a>"
	names := map[Place]string{InText: "text", InHeading: "heading", InSidebar: "side", InMenu: "menu", InFooter: "footer"}
	for markup, want := range map[string]string{
		"<nav>A</nav>A<aside>A</aside><footer>A</footer>":                                                    "menu0 text0 side0 footer0",
		"<nav><a href=b><img alt=Next></a><a href=c>Up: Clay</a><a href=d><img></a><a href=e>More</a></nav>": "side0 side0 menu0 menu0",
		"<h2>A</h2><a href=b><h3>Card</h3></a>":                                                              "heading0 heading0",
		"<ul id=topNav><li>A<ul><li>A</ul><li>A</ul>A":                                                       "menu1 menu2 menu1 text0",
		"<nav>A<div class=dropdown-menu>A</div></nav>":                                                       "menu0 menu1",
		"<table><tr><td class=leftmenu>A</td><td>A</td></table>":                                             "menu0 text0",
		"<header>A</header><article><header>A</header><footer>A</footer></article>":                          "menu0 text0 side0",
		"<footer><nav>A</nav></footer><aside><nav>A</nav></aside>":                                           "footer0 menu0",
		"<nav><ol class=breadcrumb><li>A</ol></nav><nav class=pagination>A</nav>":                            "side1 side0",
		"<p>text<div class=site-footer>A</div><div class=card-footer>A</div>":                                "footer0 text0",
		"<div class=nav-open>A" + prose + "</div><div class=unavailable>A</div>":                             "text0 text0",
		"<div><nav>A</div>A" + prose:                                                                         "menu0 text0",
		strings.Repeat("<div>", 1000) + strings.Repeat("</div>", 1000) + "<nav>A</nav>A":                     "menu0 text0",
	} {
		var got []string
		for _, l := range parse(t, strings.ReplaceAll(markup, "A", a), nil).Links {
			got = append(got, fmt.Sprint(names[l.Place], l.Level))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%.100s: got %s, want %s", markup, got, want)
		}
	}
}

func TestRelatedURLs(t *testing.T) {
	p := parse(t, `<html lang=pt_BR><link rel=canonical href=/own><link rel=canonical href=/second>
		<link rel=alternate hreflang=X-Default href=/x><link rel=alternate hreflang="no such" href=/y><link rel=stylesheet hreflang=de href=/z>
		<link rel=alternate type=application/atom+xml href=/feed><iframe src=inner></iframe><iframe src=about:blank></iframe><a hreflang=de-AT href=/at>`, nil)
	got := fmt.Sprint(p.Lang, " ", p.Canonical, " ", len(p.Alternates), " ", p.Alternates[0].Lang, p.Feeds, p.Frames, len(p.Links), " ", p.Links[0].Lang)
	if want := "pt-br https://a.test/own 1 x-default[https://a.test/feed] [https://a.test/dir/inner] 1 de-at"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if got := parse(t, "<html>", http.Header{"Content-Language": {"SK"}}).Lang; got != "sk" {
		t.Errorf("the header's language is read as %q", got)
	}
}

func TestNoscript(t *testing.T) {
	p := parse(t, `<h1>A<noscript><meta name=robots content=noindex><p>PROSE<a href=a>Plain<p>PROSE</noscript>B</h1>
		<noframes><h2>PROSE</h2><a href=b>Old</a></noframes><a href=c>C<noscript>PROSE</noscript></a>`, nil)
	if got, want := texts(p), "|h1:AB;a:Plain;a:Old;a:C;"; got != want || !p.NoIndex {
		t.Errorf("got %q and noindex %t, want %q", got, p.NoIndex, want)
	}
}

func TestDelayedRefresh(t *testing.T) {
	const withoutScripts = `<noscript><meta http-equiv=refresh content="0;url=/b"></noscript>`
	for markup, want := range map[string]string{
		`<meta http-equiv=refresh content="5; url=/b">`:   "https://a.test/b",
		`<meta http-equiv=refresh content="900; url=/b">`: "",
		withoutScripts:                     "https://a.test/b",
		withoutScripts + prose:             "",
		withoutScripts + "<a href=c>C</a>": "",
	} {
		if p := parse(t, markup, nil); p.DelayedRefresh != want || p.Refresh != "" {
			t.Errorf("%.100s: got %q, and %q at once; want %q", markup, p.DelayedRefresh, p.Refresh, want)
		}
	}
}

func TestDigest(t *testing.T) {
	for changing, wantSame := range map[string]bool{
		`<input type=hidden value=X><script>t="X"</script><a href="?t=X" data-t=X>A</a><!-- X -->`: true,
		`<span hidden>X</span><div style="display:none">X</div><noscript>X</noscript>`:             true,
		`<nav class=breadcrumb><a href=a>X</a></nav><footer>Made in X seconds</footer>`:            true,
		`<p>X</p>`: false, `<title>X</title>`: false, `<meta name=description content=X>`: false, `<a href=a>X</a>`: false,
		`<div class=menu>Soup X</div>`: false, `<div hidden>X` + prose + `</div>`: false, `<frame src=X>`: false, prose + "X": false,
	} {
		digest := func(x string) uint64 {
			return parse(t, "<h1>Same</h1>"+strings.ReplaceAll(changing, "X", x), nil).Digest
		}
		if same := digest("1") == digest("2"); same != wantSame {
			t.Errorf("%.100s: the same digest: %t", changing, same)
		}
	}
}

func TestPlaceholders(t *testing.T) {
	const menu = "<nav><a href=/a>A</a><a href=/b>B</a><a href=/c>C</a><a href=/d>D</a></nav>"
	page := func(title, body string) string { return "<title>" + title + "</title>" + body }
	for markup, want := range map[string]Placeholder{
		page("WordPress › Error", "<p>There has been a critical error on this website.</p>"):                                     Maintenance,
		page("503 Service Unavailable", "<p>The server is temporarily unable to service your request due to capacity problems."): Maintenance,
		page("We are updating our website", "<p>Please check back soon."):                                                        Maintenance,
		page("Karbantartás", "<p>Az oldal karbantartás alatt áll."):                                                              Maintenance,
		page("Joe's bikes", "<p>We are updating our website. Meanwhile, call us or visit the shop at Main Street 4."):            "",
		page("a.test is for sale!", "<a href=//broker.test>Make an offer</a>"):                                                   Parked,
		page("a.test", "<p>The domain <b>www.a.test</b> may be for sale."):                                                       Parked,
		page("Diese Domain steht zum Verkauf", "<p>Domain kaufen</p>"+prose):                                                     Parked,
		page("Doména je zaregistrovaná", ""):                                                                                     Parked,
		page("Registrar", "<h1>Tato doména je na prodej</h1>"):                                                                   Parked,
		page("", "<h2>Ce nom de domaine est à vendre</h2>"):                                                                      Parked,
		page("Your domain has expired", ""):                                                                                      Parked,
		`<script>window.onload=function(){window.location.href="/lander"}</script>`:                                              Parked,
		page("Welcome to nginx!", "<h1>Welcome to nginx!</h1><p>Further configuration is required."):                             DefaultPage,
		page("Apache2 Debian Default Page: It works", prose+"You should <b>replace this file</b>."):                              DefaultPage,
		page("Apache Tomcat/9.0.1", menu+prose+"You've successfully installed Tomcat."):                                          DefaultPage,
		page("Welcome page", "<h1>Placeholder page</h1><p>The owner of this web site has not put up any web pages yet."+prose):   DefaultPage,
		page("IIS Windows Server", "<img>"):                                                                                      DefaultPage,
		"<h1>It works!</h1>":                                                                                                     DefaultPage,
		page("Index of /", `<a href="?C=N">Name</a><a href="cgi-bin/">cgi-bin/</a>`):                                             DefaultPage,
		page("Down for maintenance", "<h1>Back soon</h1>"):                                                                       Maintenance,
		page("Site Maintenance", "<h1>We&rsquo;ll be back soon!</h1>"):                                                           Maintenance,
		page("Maintenance", "Briefly unavailable for scheduled maintenance. Check back in a minute."):                            Maintenance,
		page("Maintenance", "<p>Please try again later."):                                                                        Maintenance,
		page("Tea shop", "<p>Sorry, our website is currently undergoing scheduled maintenance."):                                 Maintenance,
		page("Tea shop", menu+"<h1>We are down for maintenance</h1>"):                                                            Maintenance,
		page("Wartungsarbeiten", "<p>Wir führen derzeit Wartungsarbeiten durch."):                                                Maintenance,
		page("Teeladen – Wartungsmodus", ""):                                                                                     Maintenance,
		page("Site en maintenance", ""):                                                                                          Maintenance,
		page("Obec", "<h1>Na stránke práve prebieha údržba</h1>"):                                                                Maintenance,
		page("Obec", "<h1>Stránky jsou dočasně nedostupné</h1>"):                                                                 Maintenance,
		page("Closed for maintenance", ""):                                                                                       Maintenance,
		page("Account Suspended", ""):                                                                                            Maintenance,
		page("Under construction", ""):                                                                                           Maintenance,
		page("Hier entsteht eine neue Internetpräsenz", ""):                                                                      Maintenance,

		// Ordinary pages that look like those.
		page("This domain is for sale", "<h1>This domain is for sale</h1>"+prose):                "",
		page("What to do when a domain is for sale", "<p>Ask the owner."):                        "",
		page("Placeholder page", "<h1>Placeholder page</h1><p>How to design one."+prose):         "",
		page("House for sale", "<h1>This house is for sale</h1>"):                                "",
		page("Registrar", menu+"<p>Buy this domain"):                                             "",
		page("Welcome to nginx!", "<h1>Welcome to nginx!</h1>"+prose):                            "",
		page("How to get rid of Welcome to nginx!", "<p>Edit the file."):                         "",
		page("It works!", menu+"<p>My robot walks."):                                             "",
		page("Index of /", `<a href="?C=N">Name</a><a href="book/">book/</a>`):                   "",
		page("Maintenance", "<h1>Maintenance</h1><p>We service lifts."):                          "",
		page("Wartung | Heizung Huber", "<h1>Wartung</h1><p>Wir führen Wartungsarbeiten durch."): "",
		page("Údržba záhrad", "<h1>Údržba</h1><p>Kosíme."):                                       "",
		page("Website maintenance", menu+"<h1>Website maintenance</h1><p>From 20 € a month."):    "",
		page("Down for maintenance: how to say it", prose):                                       "",
		page("Pool", menu+"<h1>Pool</h1><p>We are closed for maintenance until May."):            "",
		page("Pool", menu+"<h1>Closed for maintenance</h1>"):                                     "",
		page("Under construction", menu):                                                         "",
		page("Shop", `<div id=app></div>`):                                                       "",
	} {
		if got := parse(t, markup, nil).Placeholder; got != want {
			t.Errorf("%.150s: got %q, want %q", markup, got, want)
		}
	}
}
