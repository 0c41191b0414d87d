package robots

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/internal/usage"
)

// Preference returns what the file's Content-Signal and Content-Usage lines say
// about one use of the page at u, such as "search", "ai-input" or "ai-train" (which
// is also called "train-ai"). If they do not mention the use, it is Allowed and Line
// is 0. Whether u may be fetched at all is for [Rules.Allowed] to say.
//
// A line may start with a path. Of the lines that name the use, the one with the
// longest matching path decides. A refusal wins a tie, and wins where Content-Signal
// and Content-Usage disagree.
func (r *Rules) Preference(u *url.URL, use string) Verdict {
	path, verdict := normalPath(u), Verdict{Allowed: true}
	for _, rules := range r.rulesOn(use) {
		if v := rules.verdict(path); v.Line > 0 && verdict.Allowed {
			verdict = v
		}
	}
	return verdict
}

// A statement is a Content-Signal or Content-Usage line.
type statement struct {
	rule
	preferences string
}

// The two kinds of statement. A longer path overrules only lines of its own kind.
const (
	contentSignal = iota
	contentUsage
	statementKinds
)

func (p *parser) statement(kind int, r rule, value string) {
	g := p.openGroup()
	if g == nil {
		return
	}
	if end := strings.IndexAny(value, " \t"); end > 0 && value[0] == '/' {
		r.pattern, value = newPattern(value[:end]), value[end:]
	}
	g.statements[kind] = append(g.statements[kind], statement{r, value})
}

// rulesOn turns the statements that name a use into rules, in a list for each kind.
func (r *Rules) rulesOn(use string) (lists [statementKinds]ruleList) {
	for kind, statements := range r.statements {
		for _, s := range statements {
			if allowed, stated := usage.Allows(s.preferences, use); stated {
				s.allow = allowed
				lists[kind] = append(lists[kind], s.rule)
			}
		}
		// The longest path comes first, and of two that are as long, the refusal.
		slices.SortStableFunc(lists[kind], func(a, b rule) int {
			return cmp.Or(len(b.pattern)-len(a.pattern), a.rank()-b.rank())
		})
	}
	return lists
}
