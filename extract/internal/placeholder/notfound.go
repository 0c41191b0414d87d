package placeholder

import (
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/internal/keywords"
)

// isNotFound reports whether a page says "not found". Such a page keeps the site's menus and
// footer, so only its own prose tells it from an article with that title. The more prose it has,
// the more plainly it must say so.
func isNotFound(p Page, w wording) bool {
	var leadSays, titleSays bool
	if w.leadsWith(missingKeywords) {
		leadSays = slices.ContainsFunc(w.leads, onlySaysMissing)
		// In the title "Error 404 – Shop" the second part is the site's name. If the
		// heading repeats the whole title, as in "Error 404 – what it means", it is not.
		titleSays = slices.ContainsFunc(w.titles(), onlySaysMissing) && (leadSays || !slices.Contains(w.leads, w.title))
	}
	if !leadSays && !titleSays {
		return onlyApologizes(p, w)
	}
	switch prose := proseBesideBanner(p, w); {
	case prose > littleProse:
		// So much prose is an article, or a footer that is not marked as one. An article does not open with an apology.
		return apology.anyClause(regretsIn(opening(w))...)
	case leadSays && pageMissing.anyClause(w.leads...), titleSays && pageMissing.anyClause(w.titles()...):
		return true
	default: // a bare "404" may also be a room or a song
		return prose <= 0 && leadSays || regrets.In(w.text())
	}
}

const littleProse = 400 // bytes

// onlyApologizes judges a page that has its site's own title, and perhaps its name as a heading.
func onlyApologizes(p Page, w wording) bool {
	const mostHeadings = 3
	if len(p.Headings) > mostHeadings || p.Prose > shortText || proseBesideBanner(p, w) > littleProse/2 {
		return false
	}
	lines := regretsIn(w.text())
	if len(lines) == 0 {
		return false
	}
	otherHeadings, headingSays := 0, false
	for _, h := range p.Headings {
		switch s := lower(h.Text); {
		case !h.IsLink && onlySaysMissing(s):
			headingSays = headingSays || pageMissing.anyClause(s)
		case !strings.Contains(s, "cookie") && !interjection.anyClause(s):
			otherHeadings++
		}
	}
	if otherHeadings == 0 && (pageMissing.anyClause(lines...) || onlySaysMissing(w.text())) {
		return true
	}
	return otherHeadings <= 1 && (headingSays || apology.anyClause(lines...))
}

var cookieWord = keywords.New("cookie")

// proseBesideBanner returns the bytes of the page's prose, less a cookie banner.
func proseBesideBanner(p Page, w wording) int {
	if p.HasMain {
		return p.Prose
	}
	return p.Prose - len(strings.Join(linesWith(w.text(), cookieWord), ""))
}

// relativeClause is "that you are looking for", in the languages that set it off with commas.
var relativeClause = lazily(`, (\S+ )?(ktor|kter|die sie|die du|der sie|der du)[^,.]{0,30},`)

// regretsIn returns the lines of a text that may say that the page is missing,
// with "sought" for a relativeClause, whose commas would cut the sentence in three.
func regretsIn(text string) []string {
	if !missingKeywords.In(text) {
		return nil
	}
	lines := linesWith(text, missingKeywords)
	for i, line := range lines {
		lines[i] = relativeClause().ReplaceAllString(line, " sought")
	}
	return lines
}

// opening returns the two lines that follow the page's lead.
func opening(w wording) string {
	text := w.text()
	if i := slices.IndexFunc(w.leads, onlySaysMissing); i >= 0 {
		_, text, _ = strings.Cut(text, w.leads[i])
	}
	lines := strings.SplitAfterN(strings.TrimSpace(text), "\n", 3)
	return strings.Join(lines[:min(len(lines), 2)], "")
}

// onlySaysMissing is true of "Oops! 404: page not found", and not of "404: what it means".
func onlySaysMissing(s string) bool {
	says := false
	for _, clause := range clauses(s) {
		if missingKeywords.In(clause) && (pageMissing.matches(clause) || apology.matches(clause) || bareMissing.matches(clause)) {
			says = true
		} else if !interjection.matches(clause) {
			return false
		}
	}
	return says
}

// Every phrase below holds one of the missingKeywords, so a page without any is not searched.
var missingKeywords = keywords.Fields(`404 found find exist available gefunden finden gibt verfügbar vorhanden trouv nenájd nájsť nenaš nenalez nalez najít
	encontra trovata gevonden znalezion található найдена`)

const (
	error404 = `((http )?(error|fehler|erreur|chyba) ?)?404( ?(error|fehler))?`
	notFound = `(not found|nicht gefunden|nenájdené|nenalezeno|introuvable|non trouvée?)`
	sorry    = `((oops|sorry|whoops|hoppla|oups|ups|ale|aber|mais|but|leider|bohužel|bohužiaľ|žiaľ|it (looks|seems) (like|that)) ){0,2}`
	thePage  = `((the|this|that) )?(requested )?(web ?)?(page|url|file|document|content|article|post|product|resource)`
	youWant  = `( (that )?you('re| are| were|'ve| have)? (looking for|requested|asked for|tried to \S+|trying to \S+)| /\S*)`
	isGone   = ` ((was |is )?not found|(could ?n[o']t|can ?n?[o']t) be found|(does ?n[o']t|no longer) exists?|is no longer available)( (on|or|any ?more|here|at)( .*)?)?`

	dieSeite = `(seite|webseite|url|datei|inhalt|artikel|beitrag|dokument|objekt)`
	istWeg   = ` ((wurde |konnte |kann )?(leider )?nicht (mehr )?gefunden( werden)?|(existiert|gibt es) (leider )?nicht( mehr)?|(ist )?(leider )?nicht (mehr )?vorhanden)( (oder|auf) .*)?`

	stranka = `(stránk[auy]|stran[au]|článok|článek|súbor|soubor|dokument|obsah)`
	nieJe   = ` ((bohužel|bohužiaľ|žiaľ|už|již|tu|zde) )*(nenájden\S+|nenalezen\S*|(sa |se |sme |jsme )?(\S+ )?nenaš\S+|neb[oy]l\S* (nájden|nalezen)\S*|neexistuje|` +
		`(sa |se )?(nám )?(nepoda[rř]ilo|nedá|nelze|nemožno) (nájsť|najít|nalézt))( (alebo|nebo|na) .*)?`

	estAbsente = ` ((est )?introuvable|non trouvée?|n'existe (pas|plus)|(n'a pas|ne peut pas|ne peut) (été|pu être|être) trouvée?|n'est plus disponible)( (ou|sur) .*)?`
)

var (
	// pageMissing is a label such as "Page not found", which an article may have as its title too.
	pageMissing = whole(
		`(`+error404+` (- )?)?`+sorry+`(`+thePage+isGone+`|((die|diese) )?`+dieSeite+istWeg+`|((táto|tato|túto|tuto) )?`+stranka+nieJe+
			`|((la|cette) )?(page|fichier|article|contenu)`+estAbsente+`)( \(?`+error404+`)?`,
		error404+` (- )?`+notFound, notFound+` \(?404`, `nothing found for .*`,
		`página n(o|ão) encontrada`, `pagina (non trovata|niet gevonden)`, `nie znaleziono strony`, `az oldal nem található`, `страница не найдена`,
	)

	// apology speaks to the visitor of the page that they asked for, as an article does not.
	apology = whole(
		sorry+`(`+thePage+youWant+`|(this|that|the requested) (page|url)( /\S*)?)`+isGone,
		sorry+`we (could ?n[o']t|can ?n?[o']t|were unable to) (seem to )?find (what you|(the|this|that) (requested )?page).*`,
		sorry+`nothing was found at this (location|address)`,
		sorry+`(die (von ihnen )?(gesuchte|angeforderte|gewünschte|aufgerufene|angefragte)|diese) `+dieSeite+istWeg,
		sorry+`(konnte|wurde|existiert|gibt es) (die \S+|diese) seite (leider )?nicht( mehr| gefunden( werden)?)?`,
		sorry+`(wir konnten|konnten wir) (die|diese) ~seite ~nicht finden`,
		sorry+`(vami |vámi )?((po[žz]adovan|h[lľ]e?a?dan|zadan)\S+|táto|tato|túto|tuto|taká(to)?|taková) `+stranka+nieJe,
		sorry+`((die )?`+dieSeite+` sought`+istWeg+`|`+stranka+` sought`+nieJe+`)`, // see relativeClause
		sorry+`(la page (demandée|recherchée|que vous ~\S+)|cette page)`+estAbsente,
		sorry+`nous (ne trouvons pas|n'avons pas (pu )?trouv(é|er)|ne pouvons pas trouver) (la|cette) page.*`,
	)

	bareMissing  = whole(error404, `404 chyba`, notFound)
	interjection = whole(`(wh)?o+u?p+s+|ups|hoppla|uh.oh|oh no|(we're |we are )?sorry|error|fehler|erreur|chyba|désolée?|entschuldigung|(es )?tut uns leid|` +
		`ľutujeme|prepáčte|omlouváme se|promiňte|jejda|ojoj|ospravedlňujeme sa`)
)

// regrets are what a page that is titled "404" goes on to say, in whatever sentence.
var regrets = keywords.New("not found", "find", "exist", "lost", "sorry", "oops", "nothing", "missing", "wrong", "moved", "removed", "broken", "back to", "go back", "go home",
	"nicht gefunden", "leider", "gibt es nicht", "verirrt", "zurück", "trouv", "perdu", "désolé", "retour", "nenaš", "nenájd", "nenalez", "nájsť", "najít", "späť", "zpět")
