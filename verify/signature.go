package verify

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/lohisoft/lohibot/verify/internal/httpsig"
)

const (
	// clockSkew is how far the bot's clock may be ahead of ours.
	clockSkew = 5 * time.Second

	// maxSignatureLife is the longest validity that the draft recommends.
	maxSignatureLife = 24 * time.Hour

	// maxSignatures is how many of a request's signatures for the bot are tried.
	maxSignatures = 4
)

// A signatureChecker checks requests against the key directory of one bot.
type signatureChecker struct {
	agent string // the directory's authority
	hosts hostList
	keys  *keyCache
}

// newSignatureChecker takes a valid Config. It returns nil if the bot does not sign.
func newSignatureChecker(cfg Config) *signatureChecker {
	if cfg.Bot.SignatureAgent == "" {
		return nil
	}
	agent, _ := parseAgent(cfg.Bot.SignatureAgent)
	hosts, _ := parseHosts(cfg.Hosts)
	return &signatureChecker{
		agent: agent,
		hosts: hosts,
		keys:  &keyCache{url: "https://" + agent + DirectoryPath, client: cfg.Client, timeout: cmp.Or(cfg.Timeout, defaultTimeout)},
	}
}

// mentions returns the entries of Signature-Agent that name the bot's
// directory. Their URLs are only compared, never fetched.
func (c *signatureChecker) mentions(h http.Header) []httpsig.String {
	if c == nil || h.Get("Signature-Agent") == "" {
		return nil
	}
	return slices.DeleteFunc(httpsig.Strings(h, "Signature-Agent"), func(entry httpsig.String) bool {
		agent, err := parseAgent(entry.Value)
		return err != nil || agent != c.agent
	})
}

// check returns the id of the bot's key that signed r, or else says why no
// signature holds. The scheme is the one that the client used.
func (c *signatureChecker) check(r *http.Request, scheme string, mentions []httpsig.String) (keyID string, err error) {
	m := httpsig.Message{Method: r.Method, Scheme: scheme, Authority: requestAuthority(r), Host: r.Host, Target: requestTarget(r), Header: r.Header}
	if !c.hosts.contains(m.Authority) {
		return "", fmt.Errorf("the host %+.64q is not one of Config.Hosts", m.Authority)
	}
	signatures, err := httpsig.Parse(r.Header)
	if err != nil {
		return "", err
	}
	signatures = slices.DeleteFunc(signatures, func(s httpsig.Signature) bool {
		return s.Tag != requestTag || len(s.Covered("signature-agent", mentions)) == 0
	})

	why := errors.New(`none has the tag "` + requestTag + `" and covers the bot's Signature-Agent`)
	for _, s := range signatures[:min(len(signatures), maxSignatures)] {
		err := c.checkOne(r, m, s)
		if err == nil {
			return s.KeyID, nil
		}
		if !errors.Is(why, errNoDirectory) { // keep errNoDirectory: that signature may be valid
			why = err
		}
	}
	return "", why
}

func (c *signatureChecker) checkOne(r *http.Request, m httpsig.Message, s httpsig.Signature) error {
	switch now := time.Now(); {
	case !s.Covers("@authority") && !s.Covers("@target-uri"):
		return errors.New("it does not cover the host")
	case s.Created.IsZero() || s.Expires.IsZero() || s.KeyID == "":
		return errors.New("it lacks created, expires or keyid")
	case now.After(s.Expires):
		return errors.New("it has expired")
	case s.Created.After(now.Add(clockSkew)):
		return errors.New("it is dated in the future")
	case s.Expires.Sub(s.Created) > maxSignatureLife:
		return errors.New("it is valid for more than 24 hours")
	}
	key, err := c.keys.get(r.Context(), s.KeyID)
	if err != nil {
		return err
	}
	return s.Verify(m, key)
}

// requestTarget returns the path and the query as the client sent them, even if
// a handler such as http.StripPrefix has since changed r.URL.
func requestTarget(r *http.Request) string {
	if r.RequestURI != "" && r.RequestURI[0] == '/' {
		return r.RequestURI
	}
	return r.URL.RequestURI()
}
