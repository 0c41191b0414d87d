package extract

import (
	"strings"
	"testing"
)

var prose = "<p>" + strings.Repeat("PROSE ", 200) + "</p>"

func TestCleanHeadings(t *testing.T) {
	const links = "<a href=a>Alpha</a><a href=b>Beta</a>"
	for markup, want := range map[string]string{
		`<h1>A<a class=headerlink href="#a">¶</a></h1><h2><a href="#b">#</a> B</h2><h2>C<a href="#c">&#xf0c1;</a></h2>`:        "A|B|C",
		`<h2>A<a href="#a">&#8203;</a></h2><h2>B <a href="/p#b">Permalink</a></h2><h2>C ¶</h2><h2>D <a href="#d">§</a> E</h2>`: "A|B|C|D E",
		`<h2>A<span class="mw-editsection"><span>[</span><a href=e>upraviť</a><span>]</span></span></h2>`:                      "A",
		`<h2><i class="material-icons">home</i> A<span aria-hidden=true>x<span>y</span>z</span>B</h2>`:                         "AB",
		`<h1><ruby>図<rp>(<rt>と<rp>)</ruby><ruby>書<rt>しょ</rt></ruby>館</h1>`:                                                     "図書館",
		`<h2>A<span hidden>x</span><b style="color:red; DISPLAY : none">x</b><span class="a sr-only">x</span></h2>`:            "A",
		`<h2 hidden>x</h2><h2 class=screen-reader-text>x</h2><h1 style="display:none">x</h1><h2>A</h2>`:                        "A",
		`<h1>A</h1><nav><h3>x</h3></nav><div role=navigation><h3>x</h3></div><footer><h2>x</h2>` + prose + `</footer>`:         "A",
		`<h1>A</h1><p>text<div id=footer><h3>x</h3>Street 1</div><div class=sidebar><h2>x</h2>` + links + `</div>`:             "A",
		`<h1>A</h1><div class=modal aria-hidden=true><h1>x</h1></div><dialog><h2>x</h2></dialog>`:                              "A",
		`<nav><h1>x</h1></nav><noscript><h1>x</h1></noscript><h1>A</h1>`:                                                       "A",
		`<h2>A<span class=hidden>x</span></h2><h2 class=d-none>x</h2><h2>B<a href="#b">Permalink to this heading</a></h2>`:     "A|B",
		`<h1>A</h1><p>text<div class="elementor elementor-location-footer"><h2>x</h2>Street 1</div>`:                           "A",

		// Ordinary headings that look like those.
		`<h1 class=hidden>A</h1><h2 class="hidden md:block">B</h2><h2><a href=p>Permalink to this day</a></h2>`:                             "A|B|Permalink to this day",
		`<h2>C#</h2><h2><a href="#f">Firing</a></h2><h2><a href="#op">&amp;&amp;=</a></h2><h2>How to <a href=e>edit files</a></h2>`:         "C#|Firing|&&=|How to edit files",
		`<h1 class=sr-only>A</h1><h2 style="display:block">B</h2><h2 aria-hidden=false>C</h2>`:                                              "A|B|C",
		`<h1><span class=sr-only>Hi</span><span aria-hidden=true>H</span><span aria-hidden=true>i</span></h1>`:                              "Hi",
		`<h1><span aria-hidden=true>H</span><span aria-hidden=true>i</span></h1>`:                                                           "Hi",
		`<div class=menu><h2>Soups</h2><div class=menu-item><h3>Leek</h3><p>With cream, 4 €</p><a href=o>Order</a></div></div>`:             "Soups|Leek",
		`<div class="page has-sidebar nav-open sticky-footer"><h2>A</h2>` + prose + links + `</div>`:                                        "A",
		`<div style="display:none"><h1>A</h1><h2>B</h2></div>`:                                                                              "A|B",
		`<h1>A</h1><div hidden id="S:0"><h2>B</h2></div><div role=tabpanel hidden><h2>C</h2></div><div hidden=until-found><h2>D</h2></div>`: "A|B|C|D",
		`<div><nav>` + links + `<h2>A</h2>` + prose + `</div><nav><h2>B</h2>` + prose:                                                       "A|B",
		`<p>text<div class=card-footer><h3>A</h3></div><aside><h2>B</h2>` + prose + `</aside><header><h2>C</h2>` + links + `</header>`:      "A|B|C",
		`<p hidden>x<h2>A</h2><p>y</p>`: "A",
	} {
		var got []string
		for _, h := range parse(t, markup, nil).Headings {
			got = append(got, h.Text)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%.200s: got %q, want %q", markup, got, want)
		}
	}
}

func TestCleanLinkTexts(t *testing.T) {
	for inside, want := range map[string]string{
		"Next": "", "« PREVIOUS": "", "Ďalej &rarr;": "", "Read more…": "", "»": "", "[+]": "", "&#xf015;": "",
		"[Next]": "", "(previous)": "", "-> Next": "", "More...": "", "Previous - Glazes": "Glazes", "More tea": "More tea", "Tea - green": "Tea - green",
		"Next: Install": "Install", "← Older bread": "Older bread", "Prices &gt;&gt;": "Prices", "Suivant : Tarifs": "Tarifs",
		"<div>Next</div><div>Install »</div><p>PROSE</p>": "Install",
		"<div>Read more</div><p>PROSE</p>":                "",
		`<i class="material-icons">mail</i> Contact`:      "Contact",
		`<svg></svg><span class=sr-only>Our films</span>`: "Our films",
		`<span aria-hidden=true>Shop</span>`:              "Shop",
		`<noscript><img alt=Team></noscript>`:             "Team",
		"Next steps":                                      "Next steps", "Next.js": "Next.js", "C++": "C++", "«Faust»": "«Faust»", "&lt;div&gt;": "<div>", "Note: this": "Note: this", "2024": "2024",
	} {
		if got := parse(t, "<a href=a>"+inside+"</a>", nil).Links[0].Text; got != want {
			t.Errorf("%s: got %q, want %q", inside, got, want)
		}
	}
}
