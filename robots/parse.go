package robots

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lohisoft/lohibot/internal/httpheader"
)

// maxFileSize is the least that RFC 9309 section 2.5 lets a crawler read.
const maxFileSize = 500 << 10

// Parse returns the rules that file sets for the crawler named token, such as
// "LohiSoftBot". It reads the first 500 KiB and skips the lines it does not
// understand. A file that is compressed, or in an encoding in which no line
// can be made out, allows nothing.
func Parse(file []byte, token string) *Rules {
	rules, err := parse(file, token)
	if err != nil {
		return &Rules{rules: []rule{{pattern: newPattern("/"), line: 1, text: err.Error()}}}
	}
	return rules
}

var errEncoding = errors.New("an encoding that cannot be read")

func parse(file []byte, token string) (*Rules, error) {
	if end := strings.IndexAny(token, "/ "); end >= 0 { // it is a whole User-Agent
		token = token[:end]
	}
	p := parser{token: token}
	text, number := readable(file), 0
	for line := range strings.Lines(text) {
		number++
		line, _, _ = strings.Cut(line, "#")
		p.read(number, strings.Trim(line, blank))
	}
	// A short gzip file may hold some of its lines as they are.
	if strings.HasPrefix(text, gzipStart) || !p.understood && isBinary(text) {
		return nil, errEncoding
	}
	chosen := p.everyone
	if p.own.exists {
		chosen = p.own
	}
	// Section 2.2.2: the longest pattern decides, and Allow wins a tie.
	slices.SortFunc(chosen.rules, func(a, b rule) int {
		return cmp.Or(b.rank()-a.rank(), a.line-b.line)
	})
	return &Rules{rules: chosen.rules, statements: chosen.statements, crawlDelay: chosen.crawlDelay, sitemaps: p.sitemaps}, nil
}

const gzipStart = "\x1f\x8b"

// isBinary reports whether text is in no known format. An HTML page or a picture does not
// count: some servers send one for any path, and it means that there are no rules.
func isBinary(text string) bool {
	const sniffed = 512
	return http.DetectContentType([]byte(text[:min(len(text), sniffed)])) == "application/octet-stream"
}

const blank = " \t\v\f\n"

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// readable returns the part of file that counts, with LF for every line end.
func readable(file []byte) string {
	if len(file) > maxFileSize {
		// Cut at a line end: "Allow: /public/a" cut to "Allow: /p" would allow too much.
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
	statements   [statementKinds][]statement
	crawlDelay   time.Duration
}

type parser struct {
	token         string
	own, everyone group
	understood    bool // at least one line had a known key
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
	case "content-signal", "content-signals": // section 2.2.4: neither kind ends a group
		p.statement(contentSignal, rule{line: number, text: line}, value)
	case "content-usage":
		p.statement(contentUsage, rule{line: number, text: line}, value)
	case "crawl-delay", "crawldelay", "crawl delay":
		p.afterDelay = true
		delay := httpheader.Seconds(strings.Replace(value, ",", ".", 1))
		for _, g := range []*group{&p.own, &p.everyone} {
			if g.openForDelay {
				g.crawlDelay = max(g.crawlDelay, delay)
			}
		}
	case "sitemap", "site-map":
		if value != "" {
			p.sitemaps = append(p.sitemaps, value)
		}
	default:
		return
	}
	p.understood = true
}

func (p *parser) agent(value string) {
	if p.afterRule || p.afterDelay {
		p.own.openForDelay, p.everyone.openForDelay, p.afterDelay = false, false, false
	}
	if p.afterRule {
		p.own.open, p.everyone.open, p.afterRule = false, false, false
	}
	switch {
	case names(value, p.token):
		p.own.open, p.own.openForDelay, p.own.exists = true, true, true
	case value == "*", strings.HasPrefix(value, "* "), strings.HasPrefix(value, "*\t"):
		p.everyone.open, p.everyone.openForDelay = true, true
	}
}

// names reports whether the value of a User-agent line is token. By section
// 2.2.1 a name ends at the first character that is no letter, - or _. Real
// tokens such as K9bot hold others, so that is checked only for the character after the token.
func names(value, token string) bool {
	if token == "" || token == "*" || len(value) < len(token) || !strings.EqualFold(value[:len(token)], token) {
		return false
	}
	rest := value[len(token):]
	goesOn := tokenCharacters
	if strings.ContainsAny(token, digits) { // Bot12 is not Bot1
		goesOn += digits
	}
	return rest == "" || strings.IndexByte(goesOn, rest[0]) < 0
}

const (
	tokenCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_"
	digits          = "0123456789"
)

func (p *parser) rule(r rule, value string) {
	p.afterRule = true
	if g := p.openGroup(); g != nil && value != "" {
		r.pattern = newPattern(value)
		g.rules = append(g.rules, r)
	}
}

// openGroup returns the group that the line being read belongs to, or nil if it is not for us.
func (p *parser) openGroup() *group {
	switch {
	case p.own.open:
		return &p.own
	case p.everyone.open && !p.own.exists: // a crawler with a group of its own never uses this one
		return &p.everyone
	}
	return nil
}
