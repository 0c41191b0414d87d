// Package httpheader reads the response headers that several packages must read alike.
package httpheader

import (
	"errors"
	"math"
	"net/http"
	"net/mail"
	"strconv"
	"strings"
	"time"
)

// LongestWait is where absurd waits saturate: a century, which can still be added to a time.
const LongestWait = 100 * 365 * 24 * time.Hour

// RetryAfter returns the longest wait that the Retry-After headers ask for, or 0.
// A date is read against the reply's Date, so that a wrong clock on either
// side cannot shorten the wait.
func RetryAfter(h http.Header) time.Duration {
	var longest time.Duration
	for _, value := range Tidy(h)["Retry-After"] {
		if until, err := date(value); err == nil {
			now, err := date(h.Get("Date"))
			if err != nil {
				now = time.Now()
			}
			longest = max(longest, min(until.Sub(now), LongestWait))
			continue
		}
		for number := range strings.SplitSeq(value, ",") { // proxies join repeated headers
			longest = max(longest, Seconds(number))
		}
	}
	return longest
}

// Seconds reads a number of seconds, whole or not, and returns 0 for anything else.
func Seconds(s string) time.Duration {
	s = strings.ToLower(strings.TrimSpace(s))
	for _, unit := range []string{"seconds", "second", "sec", "s"} {
		s = strings.TrimSuffix(s, unit)
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(s), 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) || !(n > 0) {
		return 0
	}
	return time.Duration(math.Ceil(min(n*float64(time.Second), float64(LongestWait))))
}

func date(s string) (time.Time, error) {
	s = strings.TrimSpace(s)
	if t, err := http.ParseTime(s); err == nil {
		return t, nil
	}
	if t, err := time.Parse(time.RFC3339, s); err == nil {
		return t, nil
	}
	return mail.ParseDate(s) // any zone, where HTTP has only GMT
}
