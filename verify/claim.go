package verify

import "strings"

// ClaimedBy reports whether a User-Agent header claims to be the bot: it holds
// the token, in any case, other than as part of a longer word.
func (b Bot) ClaimedBy(userAgent string) bool {
	if b.Token == "" {
		return false
	}
	for start, end := 0, len(b.Token); end <= len(userAgent); start, end = start+1, end+1 {
		if !letterAt(userAgent, start-1) && !letterAt(userAgent, end) && strings.EqualFold(userAgent[start:end], b.Token) {
			return true
		}
	}
	return false
}

func letterAt(s string, i int) bool {
	return 0 <= i && i < len(s) && ('a' <= s[i] && s[i] <= 'z' || 'A' <= s[i] && s[i] <= 'Z')
}
