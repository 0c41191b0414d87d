package web

import (
	"net/mail"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/verify"
)

// A Bot is what a site's owner needs to know of the crawler, to be rid of it.
type Bot struct {
	Token string `json:"robots_token"`
	Email string `json:"email,omitzero"`
	URL   string `json:"url,omitzero"`
}

var productName = regexp.MustCompile(`^[\w-]*`)

// BotOf reads a user agent such as "MyBot/1.0 (+https://example.com/bot)". A
// contact, if it is not empty, stands in for the one of its kind in there.
func BotOf(userAgent, contact string) Bot {
	bot := Bot{Token: productName.FindString(userAgent)}
	if known := verify.LohiSoftBot(); userAgent == known.Token || slices.Contains(known.UserAgents, userAgent) {
		bot.Email, bot.URL = known.Contact, known.InfoURL
	}
	parts := strings.FieldsFunc(userAgent, func(r rune) bool { return strings.ContainsRune("(); ", r) })
	for _, part := range append(parts, contact) {
		bot.take(strings.TrimPrefix(part, "+"))
	}
	return bot
}

// IsContact reports whether text is an email address or the URL of a web page.
func IsContact(text string) bool {
	var bot Bot
	bot.take(text)
	return bot != Bot{}
}

func (b *Bot) take(text string) {
	if u, err := url.Parse(text); err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http") {
		b.URL = text
	} else if address, err := mail.ParseAddress(strings.TrimPrefix(text, "mailto:")); err == nil {
		b.Email = address.Address
	}
}
