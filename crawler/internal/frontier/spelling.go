package frontier

import (
	"strings"

	"github.com/lohisoft/lohibot/internal/weburl"
)

// spelling is what redirects have shown of how a site wants its URLs. Asking
// for that form at once saves a request for each page.
type spelling struct {
	origins       map[string]string // maps an origin to the one it redirects to, or to itself if that proved wrong
	slash         slashRule
	slashMistakes int
}

type slashRule uint8

const (
	slashUnknown slashRule = iota
	slashAdded
	slashDropped
)

// A site may have an exception or two to its rule. With more, it has no rule.
const maxSlashMistakes = 2

func (s *spelling) learn(from, to weburl.URL, permanent bool) {
	if old, now := from.Origin(), to.Origin(); old != now && isSameServer(old, now) {
		if s.origins[now] != "" { // redirects go both ways, so rewrite neither origin
			s.origins[now], s.origins[old] = now, old
		} else if s.origins[old] == "" && isTidierOrigin(from, to, permanent) {
			if s.origins == nil {
				s.origins = map[string]string{}
			}
			s.origins[old] = now
		}
	}
	switch {
	case from.Query() != to.Query():
	case to.Path() == from.Path()+"/":
		s.learnSlash(slashAdded)
	case to.Path()+"/" == from.Path():
		s.learnSlash(slashDropped)
	}
}

// isSameServer reports whether two origins differ at most in their scheme and in www.
func isSameServer(a, b string) bool {
	bare := func(origin string) string {
		_, host, _ := strings.Cut(origin, "://")
		return strings.TrimPrefix(host, "www.")
	}
	return bare(a) == bare(b)
}

// isTidierOrigin reports whether a redirect's origin may be used for other URLs too.
// A change of scheme counts only if it is to HTTPS and permanent.
func isTidierOrigin(from, to weburl.URL, permanent bool) bool {
	return from.Scheme() == to.Scheme() || to.Scheme() == "https" && permanent
}

func (s *spelling) learnSlash(rule slashRule) {
	switch {
	case s.slash != slashUnknown && s.slash != rule:
		s.forgetSlash()
	case s.slashMistakes <= maxSlashMistakes:
		s.slash = rule
	}
}

func (s *spelling) forgetSlash() {
	s.slash = slashUnknown
	s.slashMistakes++
}

// forget drops the rule that respelled linked as asked, because asked gave no page.
func (s *spelling) forget(linked, asked weburl.URL) {
	if linked.Path() != asked.Path() {
		s.forgetSlash()
	} else {
		s.origins[linked.Origin()] = linked.Origin()
	}
}

func (s *spelling) origin(u weburl.URL) weburl.URL {
	for range 2 { // http to https, and then to www.
		if old := u.Origin(); s.origins[old] != "" && s.origins[old] != old {
			u = weburl.URL(s.origins[old]) + u[len(old):]
		}
	}
	return u
}

func (s *spelling) apply(u weburl.URL) weburl.URL {
	u = s.origin(u)
	path, end := u.Path(), len(u.WithoutQuery())
	name := path[strings.LastIndexByte(path, '/')+1:]
	switch {
	case s.slash == slashAdded && name != "" && !strings.Contains(name, "."):
		return u[:end] + "/" + u[end:]
	case s.slash == slashDropped && name == "" && path != "/":
		return u[:end-1] + u[end:]
	}
	return u
}
