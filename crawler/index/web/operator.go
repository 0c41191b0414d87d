package web

import (
	"errors"
	"net/mail"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/verify"
)

// An operator is what a site's owner needs to know to be rid of the crawler.
type operator struct {
	Token string `json:"robots_token"`
	Email string `json:"email,omitzero"`
	URL   string `json:"url,omitzero"`
}

var productName = regexp.MustCompile(`^[\w-]*`)

func operatorOf(userAgent, contact string) (operator, error) {
	o := operator{Token: productName.FindString(userAgent)}
	if known := verify.LohiSoftBot(); userAgent == known.Token || slices.Contains(known.UserAgents, userAgent) {
		o.Email, o.URL = known.Contact, known.InfoURL
	}
	for part := range strings.FieldsFuncSeq(userAgent, func(r rune) bool { return strings.ContainsRune("(); ", r) }) {
		o.take(strings.TrimPrefix(part, "+"))
	}
	switch {
	case o.Token == "":
		return o, &crawler.ConfigError{Field: "UserAgent", Err: errors.New("must begin with the crawler's name, as MyBot/1.0 does")}
	case contact != "" && !o.take(contact):
		return o, &crawler.ConfigError{Field: "Contact", Err: errors.New("must be an email address, or a URL that begins with https:// or http://")}
	}
	return o, nil
}

// take notes text if it is an email address or the URL of a web page, and reports whether it is.
func (o *operator) take(text string) bool {
	if u, err := url.Parse(text); err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http") {
		o.URL = text
		return true
	}
	address, err := mail.ParseAddress(strings.TrimPrefix(text, "mailto:"))
	if err == nil {
		o.Email = address.Address
	}
	return err == nil
}
