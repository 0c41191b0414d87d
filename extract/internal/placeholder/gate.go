package placeholder

import (
	"bytes"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/internal/keywords"
)

// A gate is a question that a site puts to each visitor before it lets them in.
type gate struct {
	keywords *keywords.Set // a page without any of them is not searched, which is quicker
	name     pattern       // a whole clause that titles such a page
	demand   pattern       // words that say that going on depends on the answer
	topic    pattern       // any line that belongs to the question
	answer   pattern       // a whole text of a link or a button that lets the visitor in
}

// isGate reports whether a page is nothing but a question of age or of cookies.
// A banner says the same words, so what counts is that the page shows little else.
func isGate(p Page, w wording) bool {
	const mostHeadings = 4
	if len(p.Headings) > mostHeadings || p.HasMenu && p.Prose > shortText {
		return false
	}
	return age.isAllOf(p, w) || cookies.isAllOf(p, w) || isConsentOrPay(p, w)
}

// How many bytes a gate may have on other things than its question.
const aFewSentences, aFewWords = 300, 30

// isAllOf reports whether the page is this gate and little else. The more
// plainly its title or heading names the gate, the more else it may have.
func (g gate) isAllOf(p Page, w wording) bool {
	var isTitled, isHeaded bool
	if w.leadsWith(g.keywords) {
		isTitled, isHeaded = g.isNamedIn(w.titles()), g.isNamedIn(w.leads)
	}
	if !isTitled && !isHeaded && (p.HasMenu || p.Prose > shortText) {
		return false
	}
	text := w.title + ".\n" + w.text() + plain(p.Hidden)
	if !g.keywords.In(text) {
		return false
	}

	otherHeadings := g.otherHeadings(p)
	isHeadedAlone := isHeaded && otherHeadings == 0 && !p.HasMenu
	otherText := aFewWords
	if isTitled || isHeadedAlone {
		otherText = aFewSentences
	}
	isBrief := p.Prose <= aFewSentences // unlike the text, this leaves out a long footer
	if otherHeadings > 1 || (!isTitled || !isBrief) && g.saysMoreThan(otherText, w) {
		return false
	}

	switch {
	case !g.demand.matches(strings.Join(strings.Fields(text), " ")):
		// A short cookie policy demands nothing either, but it has its site's menu.
		return isTitled && otherHeadings == 0 && !p.HasMenu && isBrief && g.offersAnswer(p.Markup)
	case isHeadedAlone: // however its buttons are worded, or however long its list of partners is
		return isBrief || g.offersAnswer(p.Markup)
	default:
		return p.Prose <= shortText && (isTitled || !p.HasMenu || isHeaded && otherHeadings == 0) && g.offersAnswer(p.Markup)
	}
}

// isConsentOrPay knows the wall of a newspaper, which has no set title or
// wording. It gives a choice: accept cookies, or subscribe to be rid of them.
func isConsentOrPay(p Page, w wording) bool {
	if p.HasMenu || !bytes.Contains(p.Text, []byte("ookie")) {
		return false
	}
	text := w.text()
	return subscriptions.In(text) && waysRoundAds.In(text) &&
		cookies.otherHeadings(p) <= 1 && !cookies.saysMoreThan(aFewSentences/2, w) && cookies.offersAnswer(p.Markup)
}

var (
	subscriptions = keywords.New("subscri", "abonn", "pur-abo", "predplat", "předplat")
	waysRoundAds  = keywords.New("with ads", "with advertising", "and subscribe", "or subscribe", "mit werbung", "avec publicité", "et s'abonner", "ou s'abonner", "s reklam", "bez reklam")
)

// otherHeadings counts the headings that are no part of the question, but for a
// logo that links home. A gate may have one, which is the site's name.
func (g gate) otherHeadings(p Page) (n int) {
	for _, h := range p.Headings {
		if isLogo := h.IsLink && h.IsH1; !isLogo && g.isOffTopic(lower(h.Text)) {
			n++
		}
	}
	return n
}

func (g gate) isOffTopic(line string) bool {
	return !g.topic.matches(line) && !smallPrint.matches(line) && !g.answer.anyClause(line)
}

// saysMoreThan reports whether the page has more than so many bytes on other things, besides headings.
func (g gate) saysMoreThan(limit int, w wording) bool {
	for line := range strings.Lines(w.text()) {
		if line = strings.TrimSpace(line); !slices.Contains(w.headings, line) && g.isOffTopic(line) {
			limit -= len(line)
		}
		if limit < 0 {
			return true
		}
	}
	return false
}

// isNamedIn reports whether one of the texts only names the gate. That is true
// of "Are you 18?", and not of "Age verification: the new law".
func (g gate) isNamedIn(texts []string) bool {
	return slices.ContainsFunc(texts, func(s string) bool {
		all := clauses(s)
		return count(all, g.name) > 0 && count(all, g.name)+count(all, greeting) >= len(all)
	})
}

// control finds the label of a link, a button or an input.
var control = lazily(`(?is)<(?:a|button|label)\b[^>]*>(?:\s*<[^/>][^>]*>)*([^<]{1,80})|<(?:input|img)\b[^>]*\b(?:value|alt)=["']?([^"'>]{1,80})`)

func (g gate) offersAnswer(markup []byte) bool {
	const maxControls = 500
	return slices.ContainsFunc(control().FindAllSubmatch(markup, maxControls), func(m [][]byte) bool {
		label := plain(slices.Concat(m[1], m[2]))
		return g.answer.anyClause(label) || goOn.anyClause(label)
	})
}

// Answers finds the links of one page that answer a question of age or of cookies.
type Answers struct {
	searches int // bounded, so that a page of nothing but "Yes" costs little
}

// Include reports whether a link answers a question at the end of the page's text so far.
func (a *Answers) Include(link string, text []byte) bool {
	const longest, nearby, maxSearches = 40, 500, 100
	if len(link) > longest || a.searches >= maxSearches {
		return false
	}
	end := 0
	for end < len(link) && link[end] >= 'A' { // so up to a space or a punctuation mark
		end++
	}
	if !answerStarts[link[:end]] {
		return false
	}
	link = strings.ReplaceAll(strings.TrimRight(lower(link), ".! "), ",", "")
	answersAge, answersCookies := age.answer.matches(link), cookies.answer.matches(link)
	if !answersAge && !answersCookies {
		return false
	}
	a.searches++
	before := strings.Join(strings.Fields(plain(text[max(len(text)-nearby, 0):])), " ")
	// An answer must match its question: "Enter" below a cookie notice is just a splash page's link.
	return answersAge && age.keywords.In(before) && age.demand.matches(before) ||
		answersCookies && strings.Contains(before, "cookie") && cookieNotice.matches(before)
}

// answerStarts has the first word of each answer, in the usual letter cases.
// Looking a link up here is far quicker than lowering it and matching patterns.
var answerStarts = func() map[string]bool {
	starts := map[string]bool{}
	for word := range strings.FieldsSeq(`Yes I I’m Enter Ok Accept Agree Allow Ja Ich Eintreten Alle Cookies Akzeptieren Zustimmen Einverstanden
		Oui J J’ai J’accepte Je Entrer Tout Accepter Áno Ano Mám Som Jsem Vstúpiť Vstoupit Súhlasím Souhlasím Prijať Prijímam Přijmout Přijímám Povoliť Povolit`) {
		starts[word], starts[strings.ToLower(word)], starts[strings.ToUpper(word)] = true, true, true
	}
	return starts
}()

const (
	adult     = `(1[689]|2[01]|eighteen|achtzehn|osmnáct|dix-huit)`
	birthDate = `((date|year) of birth|birth ?(date|year)|geburts(datum|jahr)|(d[aá]tum|rok) (narodenia|narození)|(date|année) de naissance)`
	beforeYou = `(before you continue|bevor (sie|du) (\S+ )?(fortfahren|fortfährst|weitergehen|weiterlesen)|avant de continuer|(skôr )?(než|ako) budete pokračova[ťt])`
)

var age = gate{
	keywords: keywords.New(" 18", " 21", " 16 ", " 16?", " 19 ", " 19?", "age ver", "age check", "age gate", "age conf", "age restr", "your age", "of legal", "of age", "adults", "how old", "old enough",
		"birth", " born", "geburts", "naroden", "narozen", "naissance", "eighteen", "achtzehn", "osmnáct", "dix-huit",
		"alters", "dein alter", "ihr alter", "jährig", "âge", "majeur", " vek", " věk", "plnolet", "zletil"),
	name: whole(
		`age (verification|check|gate|confirmation|restriction)( required)?`, `(please )?(verify|confirm) your age`, `adults only`, `how old are you`, `when were you born`,
		`are you ~(`+adult+`\+?|of (legal )?(\S+ )?age|old enough)( .*)?`, `you must be ~(`+adult+`\+?|of legal) .*`,
		`alters(prüfung|überprüfung|verifikation|verifizierung|abfrage|nachweis|bestätigung|check|kontrolle)`, `(bist du|sind sie) ~(`+adult+`|volljährig)( .*)?`,
		`(overenie|potvrdenie) veku`, `(ověření|potvrzení) věku`, `(už )?(máte|máš|je vám|bylo vám|je ti|ti bylo|bylo ti|ste|jste) ~~(`+adult+`|plnolet\S+|zletil\S+)( .*)?`,
		`(vérification|contrôle|confirmation) (de l'|d'|de votre )âge`, `(avez-vous|êtes-vous|as-tu) ~(`+adult+`|majeur\S*|l'âge légal|en âge)( .*)?`,
	),
	// Any limit of age will do, but not "over 20 years of experience".
	demand: lazily(`\b` + adult + `\b(\+|[^.!?]{0,40}\?| (years? )?(old|of age|or o|and o)| jahre alt| ans (ou|révolus))` +
		`|\b(be|i am|i'm|you are|you're|ich bin|j'ai|avoir|avez|mám|máte|je mi|je vám|som|jsem|starš\S+) (\S+ ){0,3}` + adult + `\b` +
		`|\b(ab|od) ` + adult + ` (jahre|rokov|let)|legal (\S+ )?age|of age\b|old enough|when were you born|adults only|volljährig|plnolet|zletil|majeur|âge légal|en âge` +
		`|(verify|confirm|enter|bestätige|potvr[dďz])[^.]{0,30}(\bage\b|\balter\b|\bv[eě]k\b|âge)` +
		// A date of birth is on many a form, so it counts only as the way in.
		`|` + birthDate + `.{0,80}\b(enter|to (continue|view|access)|eintreten|entrer|vstúpiť|vstoupit)|(\bage\b|\balters|\bv[eě]ku\b|âge).{0,60}` + birthDate),
	topic: lazily(`\b` + adult + `\b|\bage\b|adult|birth|\bborn\b|how old|old enough|responsib|minors|\balter|jährig|geburt|verantwortung|âge|majeur|mineur|naissance|modération|` +
		`\bv[eě]ku?\b|plnolet|zletil|naroz|naroden|dospel|dospěl|alcohol|alkohol|alcool|^[\d ]+$`),
	answer: whole(`(yes|ja|oui|áno|ano)( .*)?`, `enter( (the )?(web)?site)?`, `(i am|i'm|i confirm|ich bin|j'ai|je suis|mám|je mi|som|jsem) .*`,
		`eintreten`, `entrer( sur le site)?`, `vstúpiť( .*)?`, `vstoupit( .*)?`),
}

var cookies = gate{
	keywords: keywords.New("cookie", "consent", "zustimm", "súhlas", "souhlas", "your privacy", "privatsphäre", "before you", "bevor ", "avant de", "budete pokr"),
	name: whole(
		`(we|this (web)?site|our (web)?site) uses? cookies`, `cookies( (on|auf|sur|na) \S+| required| erforderlich| requis)`, `cookie[ -]?(consent|wall|notice|zustimmung|hinweis|einwilligung)`,
		`(please )?accept ~cookies( .*)?`, beforeYou+`( .*)?`, `we (value|respect|care about) your privacy`, `your privacy( choices)?`, `consent( required)?`,
		`(wir|diese (web)?(seite|site)) (verwende[nt]|nutz(en|t)|benutz(en|t)) cookies`, `ihre (zustimmung|privatsphäre)`,
		`(nous utilisons|ce site utilise) des cookies`, `consentement( aux cookies)?`,
		`~(používame|používáme|používa|používá) (súbory |soubory )?cookies?`, `(súhlas|souhlas)( so?e? ~cookies?)?`,
	),
	// "By continuing, you accept" is what a banner says, and demands nothing.
	demand: lazily(`(to (continue|proceed|read on|keep reading|access|enter|view|use (this|our))|before you (can )?(continue|proceed|enter))[^.]{0,80}(accept|agree|consent|allow)` +
		`|(accept|agree|consent|allow)[^.]{0,60} (to (continue|proceed|read on|keep reading|access|enter|view)|or subscribe)|` + beforeYou + `|(must|need to|have to) (accept|allow|agree|consent)` +
		`|\bum [^.]{0,50}(fortzufahren|weiterzulesen|zu (können|nutzen|lesen))[^.]{0,60}(akzeptier|zustimm|stimmen sie)` +
		`|(akzeptier|zustimm|stimmen sie)[^.]{0,60} um [^.]{0,50}(fortzufahren|weiterzulesen|zu (können|nutzen|lesen))|(müssen|musst)[^.]{0,50}(akzeptieren|zustimmen)|mit werbung (weiter)?lesen` +
		`|pour (continuer|poursuivre|accéder|lire)[^.]{0,80}(accept|consent)|accepte[rz][^.]{0,60} (pour (continuer|poursuivre|accéder|lire)|ou (vous |s')?abonne)|devez accepter` +
		`|(pre|pro|na|k|chcete|mohli) (pokračova|pokračová|vstup|čítať|číst|zobraz)[^.]{0,80}(prijm|prija|přijm|súhlas|souhlas|povo[lľ])` +
		`|(prijm|přijm|súhlas|souhlas|povo[lľ])[^.]{0,60} (pre|pro|na|chcete|mohli) (pokračova|pokračová|vstup|čítať|číst)|musíte[^.]{0,30}(prijať|přijmout|súhlasiť|souhlasit|povoli)`),
	topic: lazily(`cookie|consent|partner|partenaire|track|advert|\bads\b|personali|personnali|\bdata\b|subscri|abonn|\babo\b|zustimm|einwillig|werbung|daten|données|publicité|` +
		`súhlas|souhlas|p[rř]edplat|reklam|údaj|werbe|traceur|continue|fortfahren|pokračov`),
	answer: whole(`ok`, `(i )?(accept|agree|allow)( .*)?`, `(alle |cookies |ich )?(akzeptieren?|zustimmen|stimme zu|einverstanden|erlauben)( .*)?`, `(tout |j')?accepter?( .*)?`,
		`(súhlasím|souhlasím|prijať|prijímam|přijmout|přijímám|povoliť|povolit)( .*)?`),
}

var (
	greeting = whole(`(welcome|willkommen|bienvenue|vitajte|vítejte)( .*)?`, `hello|hi|stop|wait|sorry`)
	goOn     = whole(`ok|continue|confirm|submit|verify( age)?|weiter|bestätigen|continuer|valider|confirmer|pokračova[ťt]|potvrdi[ťt]|potvrd?zuj(em|i)`)

	cookieNotice = lazily(`\b(uses?|using|accept|allow|verwend|nutz|benutz|akzept|utilis|použív|využív|súhlas|souhlas)[^.]{0,40}cookie|cookies[^.]{0,30}(akzept|verwend|zulassen)`)

	// smallPrint is on a gate of either kind: the other answer, and the legal notices.
	smallPrint = lazily(`^(no|nein|non|nie|ne|leave|exit)\b|reject|decline|settings|ablehnen|einstellungen|refuser|odmiet|odmít|nastaven|` +
		`cookie|privacy|terms|imprint|impressum|datenschutz|mentions légales|confidentialité|conditions|podmienk|podmínk|©`)
)
