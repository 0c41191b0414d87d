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
	if !isWordy(s) && utf8.RuneCountInString(s) < 2 { // a longer one may name an operator
		return ""
	}
	return s
}

// cleanLinkText returns what a link's text says of its target: nothing for
// "Next »", and "Install" for "Next: Install".
func cleanLinkText(s string) string {
	s = withoutDecoration(s)
	if i := strings.IndexByte(s, ':'); i > 0 && isDirection(s[:i]) {
		s = withoutDecoration(s[i+1:])
	} else if i := strings.IndexByte(s, '-'); i > 0 && s[i-1] == ' ' && isDirection(s[:i]) {
		s = withoutDecoration(s[i+1:])
	}
	if s == "" || !isLetter(s[0]) && !isWordy(s) || isDirection(s) {
		return ""
	}
	return s
}

// isDirection reports whether a text says only which way a link goes.
func isDirection(s string) bool {
	var buf nameBuffer
	if len(s) > len(buf) {
		return false
	}
	if s != "" && (!isLetter(s[0]) || !isLetter(s[len(s)-1])) {
		s = strings.Trim(s, ".…+-<>[]() ")
	}
	if s != "" && s[0] >= utf8.RuneSelf {
		return directions[strings.ToLower(s)]
	}
	return directions[string(buf.lower([]byte(s)))]
}

var directions = func() map[string]bool {
	set := map[string]bool{}
	for phrase := range strings.SplitSeq(
		"next,previous,prev,up,back,forward,top,back to top,first page,last page,next page,previous page,next post,previous post,next article,previous article,"+
			"next chapter,previous chapter,next topic,previous topic,older,newer,older posts,newer posts,older entries,newer entries,"+
			"more,read more,continue reading,learn more,more info,view more,see more,here,click here,"+
			"weiter,zurück,vor,nächste,nächster,vorherige,vorheriger,nächste seite,vorherige seite,nächster beitrag,vorheriger beitrag,"+
			"ältere beiträge,neuere beiträge,ältere einträge,neuere einträge,nach oben,weiterlesen,mehr,mehr erfahren,mehr lesen,mehr infos,hier,"+
			"suivant,suivante,précédent,précédente,page suivante,page précédente,article suivant,article précédent,retour,"+
			"articles plus anciens,articles plus récents,lire la suite,en savoir plus,ici,"+
			"ďalej,ďalší,ďalšia,ďalšie,nasledujúci,nasledujúca,predchádzajúci,predchádzajúca,predošlý,predošlá,späť,čítať ďalej,čítať viac,viac,"+
			"další,následující,předchozí,zpět,číst dál,číst více,více,starší příspěvky,novější příspěvky,staršie články,novšie články,"+
			"siguiente,anterior,leer más,successivo,precedente,avanti,indietro,próximo,volgende,vorige,następna,poprzednia,"+
			"далее,назад,次へ,前へ,下一页,上一页,下一篇,上一篇,阅读更多,阅读全文,続きを読む", ",") {
		set[phrase] = true
	}
	return set
}()
