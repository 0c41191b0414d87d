package robots

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lohisoft/lohibot/internal/retryafter"
)

// maxFileSize is the least that RFC 9309 section 2.5 lets a crawler read.
const maxFileSize = 500 << 10

// Parse returns the rules that file sets for the crawler named token, such as
// "LohiSoftBot". It reads the first 500 KiB and skips the lines it does not
// understand.
func Parse(file []byte, token string) *Rules {
	token, _, _ = strings.Cut(token, "/") // in case it is a whole User-Agent
	p := parser{token: token}
	number := 0
	for line := range strings.Lines(readable(file)) {
		number++
		line, _, _ = strings.Cut(line, "#")
		p.read(number, strings.Trim(line, blank))
	}
	chosen := p.everyone
	if p.own.exists {
		chosen = p.own
	}
	// Section 2.2.2: the longest pattern decides, and Allow wins a tie.
	slices.SortFunc(chosen.rules, func(a, b rule) int {
		return cmp.Or(b.rank()-a.rank(), a.line-b.line)
	})
	return &Rules{rules: chosen.rules, crawlDelay: chosen.crawlDelay, sitemaps: p.sitemaps}
}

const blank = " \t\v\f\n"

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// readable returns the part of file that counts, with LF for every line end.
func readable(file []byte) string {
	if len(file) > maxFileSize {
		// Half a line could allow more than the whole line does.
		file = file[:bytes.LastIndexAny(file[:maxFileSize+1], "\r\n")+1]
	}
	for _, b := range []byte("\ufeff") { // even a part of a byte order mark
		if len(file) == 0 || file[0] != b {
			break
		}
		file = file[1:]
	}
	file, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), file) // UTF-16, as Windows saves it
	return lineEnds.Replace(string(file))
}

// A group gathers all that the file says to one name.
type group struct {
	exists       bool
	open         bool // the rules being read apply to it
	openForDelay bool
	rules        []rule
	crawlDelay   time.Duration
}

type parser struct {
	token         string
	own, everyone group
	afterRule     bool // so the next User-agent line starts a new group
	afterDelay    bool // so the delays after the next User-agent line are for another robot
	sitemaps      []string
}

func (p *parser) read(number int, line string) {
	key, value, found := strings.Cut(line, ":")
	if !found {
		words := strings.Fields(line)
		if len(words) != 2 {
			return
		}
		key, value = words[0], words[1]
	}
	value = strings.Trim(value, blank)
	switch strings.ToLower(strings.Trim(key, blank)) {
	case "user-agent", "useragent", "user agent":
		p.agent(value)
	case "allow":
		p.rule(rule{allow: true, line: number, text: line}, value)
	case "disallow", "dissallow", "dissalow", "disalow", "diasllow", "disallaw":
		p.rule(rule{line: number, text: line}, value)
	case "crawl-delay", "crawldelay", "crawl delay":
		p.afterDelay = true
		delay := retryafter.Seconds(strings.Replace(value, ",", ".", 1))
		for _, g := range []*group{&p.own, &p.everyone} {
			if g.openForDelay {
				g.crawlDelay = max(g.crawlDelay, delay)
			}
		}
	case "sitemap", "site-map":
		if value != "" {
			p.sitemaps = append(p.sitemaps, value)
		}
	}
}

func (p *parser) agent(value string) {
	if p.afterRule || p.afterDelay {
		p.own.openForDelay, p.everyone.openForDelay, p.afterDelay = false, false, false
	}
	if p.afterRule {
		p.own.open, p.everyone.open, p.afterRule = false, false, false
	}
	// Section 2.2.1: the name ends at the first character that a token cannot hold.
	name := value[:len(value)-len(strings.TrimLeft(value, tokenCharacters))]
	switch {
	case name != "" && strings.EqualFold(name, p.token):
		p.own.open, p.own.openForDelay, p.own.exists = true, true, true
	case value == "*", strings.HasPrefix(value, "* "), strings.HasPrefix(value, "*\t"):
		p.everyone.open, p.everyone.openForDelay = true, true
	}
}

const tokenCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_"

func (p *parser) rule(r rule, value string) {
	p.afterRule = true
	if value == "" {
		return
	}
	// Once the crawler has a group of its own, the one for everyone is never used.
	if p.own.open {
		r.pattern = newPattern(value)
		p.own.rules = append(p.own.rules, r)
	} else if p.everyone.open && !p.own.exists {
		r.pattern = newPattern(value)
		p.everyone.rules = append(p.everyone.rules, r)
	}
}
