package robots

import (
	"iter"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Rules are what one robots.txt says to one crawler. They are safe for
// concurrent use. The zero value allows everything, as an empty file does.
type Rules struct {
	rules      ruleList
	statements [statementKinds][]statement
	onUse      [statementKinds]ruleList // the statements on a Gate's Use, as rules
	crawlDelay time.Duration
	sitemaps   []string
	status     int
}

// In a ruleList, the first rule that matches decides.
type ruleList []rule

type rule struct {
	pattern pattern
	allow   bool
	line    int
	text    string
}

func (r rule) rank() int {
	if r.allow {
		return 2*len(r.pattern) + 1
	}
	return 2 * len(r.pattern)
}

// A Verdict says whether a URL may be fetched or used, and why.
type Verdict struct {
	Allowed bool
	Line    int    // the deciding line, from 1; 0 if no rule applies
	Text    string // that line, without its comment
}

// Allowed reports whether the crawler may fetch u. Only the path and the query count.
func (r *Rules) Allowed(u *url.URL) bool { return r.Verdict(u).Allowed }

// Verdict is like [Rules.Allowed], but also tells which line decided.
func (r *Rules) Verdict(u *url.URL) Verdict {
	path := normalPath(u)
	if path == "/robots.txt" { // section 2.2.2: always allowed
		return Verdict{Allowed: true}
	}
	verdict := r.rules.verdict(path)
	for _, rules := range r.onUse {
		if v := rules.verdict(path); verdict.Allowed && !v.Allowed {
			return v
		}
	}
	return verdict
}

func (l ruleList) verdict(path string) Verdict {
	for _, rule := range l {
		if rule.pattern == "" || rule.pattern.matches(path) {
			return Verdict{rule.allow, rule.line, rule.text}
		}
	}
	return Verdict{Allowed: true}
}

func (r *Rules) check(u *url.URL) error {
	if v := r.Verdict(u); !v.Allowed {
		return &ForbiddenError{v.Line, v.Text}
	}
	return nil
}

// ForbidsAll reports whether the rules shut the crawler out of every page.
func (r *Rules) ForbidsAll() bool {
	return r.rules.forbidsAll() || slices.ContainsFunc(r.onUse[:], ruleList.forbidsAll)
}

func (l ruleList) forbidsAll() bool {
	for _, rule := range l {
		if rule.allow {
			return false
		}
		if everything := strings.TrimRight(string(rule.pattern), "*"); everything == "" || everything == "/" {
			return true
		}
	}
	return false
}

// Lines yields the number and the text of each line that [Rules.Verdict] may
// name, in no particular order.
func (r *Rules) Lines() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for _, rules := range append([]ruleList{r.rules}, r.onUse[:]...) {
			for _, rule := range rules {
				if !yield(rule.line, rule.text) {
					return
				}
			}
		}
	}
}

// Status returns the HTTP status that a [Gate] got for the file, after any
// redirects, or 0 for rules from [Parse]. With a 4xx, even a 403, all is allowed.
func (r *Rules) Status() int { return r.status }

// CrawlDelay returns the pause that the file asks of the crawler, or 0. If several
// Crawl-delay lines apply, it returns the longest.
func (r *Rules) CrawlDelay() time.Duration { return r.crawlDelay }

// Sitemaps returns the URLs of the Sitemap lines, as they are written.
func (r *Rules) Sitemaps() []string { return slices.Clone(r.sitemaps) }
