package extract

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// isWordy reports whether s has a letter or a digit, and so is more than a sign.
func isWordy(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// isDecoration reports whether r is an arrow, a bullet or a permalink's sign.
func isDecoration(r rune) bool {
	if r < utf8.RuneSelf {
		return r == ' ' || r == '|'
	}
	return '←' <= r && r <= '⇿' || '■' <= r && r <= '◿' || '➔' <= r && r <= '➾' || '⟵' <= r && r <= '⟿' || strings.ContainsRune("¶•·❮❯🔗", r)
}

func isAngle(r rune) bool {
	return r == '<' || r == '>' || r == '«' || r == '»' || r == '‹' || r == '›'
}

// withoutDecoration trims the signs around a text. Angle marks go only if they
// are arrows, and not the two halves of «a quotation» or of a <tag>.
func withoutDecoration(s string) string {
	if s == "" || isLetter(s[0]) && isLetter(s[len(s)-1]) {
		return s
	}
	s = strings.TrimFunc(s, isDecoration)
	first, _ := utf8.DecodeRuneInString(s)
	last, _ := utf8.DecodeLastRuneInString(s)
	if (isAngle(first) || isAngle(last)) && strings.ContainsAny(s, "«‹<") != strings.ContainsAny(s, "»›>") {
		s = strings.Trim(s, "«‹<»›> ")
	}
	return s
}

func cleanHeading(s string) string {
	s = strings.TrimRight(s, " ¶🔗")
	if !isWordy(s) && utf8.RuneCountInString(s) < 2 { // a longer run of signs, such as "&&", may name an operator
		return ""
	}
	return s
}

// cleanLinkText returns what a link's text says of its target: nothing for
// "Next »", and "Install" for "Next: Install". It also reports whether the text is
// such a direction, as in a pager.
func cleanLinkText(s string) (_ string, turnsPage bool) {
	s = withoutDecoration(s)
	if label, rest := cutLabel(s); rest != "" && fillerOf(label) != noFiller {
		s, turnsPage = withoutDecoration(rest), fillerOf(label) == direction
	}
	if filler := fillerOf(s); filler != noFiller || s == "" || !isLetter(s[0]) && !isWordy(s) {
		return "", turnsPage || filler == direction
	}
	return s, turnsPage
}

// cutLabel cuts "Next: Install" and "Next - Install". For other texts, rest is empty.
func cutLabel(s string) (label, rest string) {
	if i := strings.IndexByte(s, ':'); i > 0 {
		return s[:i], s[i+1:]
	}
	if i := strings.IndexByte(s, '-'); i > 0 && s[i-1] == ' ' {
		return s[:i], s[i+1:]
	}
	return s, ""
}

// A filler is a link text that says nothing of the link's target.
type filler uint8

const (
	noFiller   filler = iota
	direction         // such as "Next"
	invitation        // such as "Read more"
)

func fillerOf(s string) filler {
	var buf nameBuffer
	if s == "" || len(s) > len(buf) {
		return noFiller
	}
	if !isLetter(s[0]) || !isLetter(s[len(s)-1]) {
		s = strings.Trim(s, ".…:+-<>[]() ")
	}
	if s != "" && s[0] >= utf8.RuneSelf {
		return fillers[strings.ToLower(s)]
	}
	return fillers[string(buf.lower([]byte(s)))]
}

const (
	directions = "next,previous,prev,up,back,forward,top,back to top,next up,first page,last page,next page,previous page," +
		"next post,previous post,next article,previous article,next chapter,previous chapter,next topic,previous topic," +
		"older,newer,older posts,newer posts,older entries,newer entries," +
		"weiter,zurück,vor,nächste,nächster,vorherige,vorheriger,nächste seite,vorherige seite,nächster beitrag,vorheriger beitrag," +
		"ältere beiträge,neuere beiträge,ältere einträge,neuere einträge,nach oben," +
		"suivant,suivante,précédent,précédente,page suivante,page précédente,article suivant,article précédent,retour," +
		"articles plus anciens,articles plus récents," +
		"ďalej,ďalší,ďalšia,ďalšie,nasledujúci,nasledujúca,predchádzajúci,predchádzajúca,predošlý,predošlá,späť,staršie články,novšie články," +
		"další,následující,předchozí,zpět,starší příspěvky,novější příspěvky," +
		"siguiente,anterior,successivo,precedente,avanti,indietro,próximo,volgende,vorige,następna,poprzednia," +
		"далее,назад,次へ,前へ,下一页,上一页,下一篇,上一篇"

	invitations = "more,read more,continue reading,learn more,more info,view more,see more,here,click here," +
		"weiterlesen,mehr,mehr erfahren,mehr lesen,mehr infos,hier,lire la suite,en savoir plus,ici," +
		"čítať ďalej,čítať viac,viac,číst dál,číst více,více,leer más,阅读更多,阅读全文,続きを読む"
)

var fillers = func() map[string]filler {
	all := map[string]filler{}
	for kind, phrases := range map[filler]string{direction: directions, invitation: invitations} {
		for phrase := range strings.SplitSeq(phrases, ",") {
			all[phrase] = kind
		}
	}
	return all
}()
