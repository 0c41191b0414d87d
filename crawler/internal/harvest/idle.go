package harvest

import (
	"regexp"
	"strings"

	"github.com/lohisoft/lohibot/internal/keywords"
)

const (
	comments = `(comments?|repl(y|ies)|responses?|kommentare?|antworten|commentaires?|réponses?|koment(ár|ář)\pL*)`
	month    = `(jan(uary?|uár\pL*|vier|v)?|jän(ner)?|feb(ruary?|ruár\pL*)?|f[ée]v(rier|r)?|mar(ch|s|ec|ca)?|märz?|apr(il|íla?)?|avr(il)?|ma[iy]|mája?|` +
		`jun[ei]?|júna?|juin|jul[iy]?|júla?|juil(let)?|aug(usta?)?|août|sep(t|temb(er|re|ra))?|o[ck]t([oó]b(er|re|ra))?|nov(emb(er|re|ra))?|d[eé][cz](emb(er|re|ra))?|` +
		`led(en|na)|února?|břez(en|na)|dub(en|na)|květ(en|na)|červ(en|na|enec|ence)|srp(en|na)|září|říj(en|na)|listopadu?|prosin(ec|ce))\.?`
	weekday = `(\pL+(day|tag|di)|mon|tue|wed|thu|fri|sat|sun|mittwoch|dimanche|pond[eě]l\pL+|utorok|úterý|st[rř]eda|štvrtok|čtvrtek|piatok|pátek|sobota|ned[eě][lľ][ae])`
	day     = `\d\d?(st|nd|rd|th|er|\.)?`
	date    = `\d{4}[-/.]\d\d[-/.]\d\d|\d\d?[./-] ?\d\d?[./-] ?(19|20)\d\d|\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d|` +
		day + ` ?(of )?` + month + `(,? \d{4})?|` + month + ` ` + day + `(,? \d{4})?|` + month + `,? (19|20)\d\d`
	clock = `(,? (at |um |à |o |v |- |– )?\d\d?[:.h]\d\d(:\d\d)? ?(am|pm|uhr)?)?`
	ago   = `\d+ (minute|hour|day|week|month|year)s? ago|(vor|pred|před|il y a) \d+ (min|stund|tag|woch|monat|jahr|hod|dň|dn|týž|týd|mes|měs|rok|let|heur|jour|sem|mois|an)\pL*`
)

var (
	countOfComments = regexp.MustCompile(`^\(?(` + comments + `:? ?[(\[]?\d+[)\]]?|(\d+|no|one|keine|ein|aucun|un|pas de|bez|žiadne|žádné) ` + comments + `( yet)?|` +
		`(leave|add|post|write) a ` + comments + `|(schreibe|hinterlasse) einen kommentar|kommentar (schreiben|hinterlassen)|laisser un commentaire|(pridať|přidat|napsat|napísať) ` + comments + `)\)?$`)
	bareDate = regexp.MustCompile(`^((posted|published) (on )?|am |le )?(` + weekday + `,? )?(` + date + `|` + ago + `)` + clock + `$`)
)

// Every countOfComments holds one of the commentWords, whose first letters are left out as they may be capitals.
// Every bareDate has four digits, or one of the dateWords.
var (
	commentWords = keywords.Fields(`omment oment epl espons ntwort épons`)
	dateWords    = keywords.New(append(strings.Fields(`jan jän feb fev fév mar mär apr avr mai may máj jun jún jui jul júl aug aoû sep oct okt nov dec dez déc déz
		led úno bře dub kvě čer srp zář říj lis pro ago vor pred před`), "il y a")...)
)

// saysNothing reports whether a link's text only counts a post's comments or
// gives its date. Such a text tells the frontier something, but no searcher.
func saysNothing(text string) bool {
	const longest = 50
	if len(text) > longest {
		return false
	}
	digits := 0
	for _, c := range []byte(text) {
		if '0' <= c && c <= '9' {
			digits++
		}
	}
	if digits == 0 && !commentWords.In(text) { // spares most texts the lowering
		return false
	}
	text = strings.ToLower(text)
	return commentWords.In(text) && countOfComments.MatchString(text) || (digits >= 4 || digits > 0 && dateWords.In(text)) && bareDate.MatchString(text)
}
