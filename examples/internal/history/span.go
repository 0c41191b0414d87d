package history

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // for zones by name on a machine that has none

	"github.com/lohisoft/lohibot/crawler/list"
	"github.com/lohisoft/lohibot/examples/internal/crawlflags"
)

// TimeUsage says how a time is typed.
const TimeUsage = `TIME is such as 14:02, "yesterday 2:02pm", "2026-03-31 14:02" or 2026-03-31. It is in UTC
unless a zone follows, as in 14:02+01:00 or "14:02 Europe/Bratislava". It stands for the 10
minutes before and after, or for the whole day.`

const (
	margin   = 10 * time.Minute // for clocks that differ, and people who round
	daysBack = 60               // that are tried for a time without a date
)

// A span is the time that a person means.
type span struct {
	from, to time.Time // in the zone that was typed; from is zero for all time
	hasNoDay bool      // only a time of day was typed, and the span is around the latest such
}

func (s span) String() string {
	if s.from.IsZero() {
		return "on record, in UTC"
	}
	zone := s.from.Format("MST")
	if zone != "UTC" {
		zone = s.from.Format("UTC-07:00")
	}
	const layout = "2006-01-02 15:04"
	return fmt.Sprintf("from %s to %s %s", s.from.Format(layout), s.to.Format(layout), zone)
}

// search returns the requests in s. A complaint may be days old, so if only a time of day was
// typed, it goes back to the latest day with requests at that time.
func (s span) search(find func(span) ([]list.Request, error)) (span, []list.Request, error) {
	for days := 0; days == 0 || s.hasNoDay && days < daysBack; days++ {
		earlier := span{from: s.from.AddDate(0, 0, -days), to: s.to.AddDate(0, 0, -days)}
		if found, err := find(earlier); err != nil || len(found) > 0 {
			return earlier, found, err
		}
	}
	return s, nil, nil
}

var (
	// A clock may follow a T as in RFC 3339, or a colon as in a web server's log.
	dayClockZone = regexp.MustCompile(`(?i)^(?:(.+?)(?:,? at |,? |T|:))??(\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m\b)?|\d{1,2} ?[ap]m\b) ?([a-z+-]\S*)?$`)
	dayZone      = regexp.MustCompile(`(?i)^(.+?)(?: ([a-z+-][^ ]*))?$`)
	offset       = regexp.MustCompile(`(?i)^(?:UTC|GMT)?([+-])([01]?\d)(?::?([0-5]\d))?$`)

	dayLayouts   = []string{"2006-01-02", "2006/01/02", "2/Jan/2006", "2.1.2006", "2. 1. 2006", "2 Jan 2006", "Jan 2 2006", "Jan 2, 2006", "Mon, 2 Jan 2006", "2 January 2006", "January 2 2006", "January 2, 2006"}
	clockLayouts = []string{"15:04", "15:04:05", "3PM", "3:04PM", "3:04:05PM"}
)

func parseSpan(typed string, now time.Time) (span, error) {
	if typed == "" {
		return span{to: now.AddDate(1, 0, 0).UTC()}, nil // the database's clock may be ahead
	}
	var dayText, clockText, zoneText string
	text := strings.Join(strings.Fields(strings.Trim(typed, "[] ")), " ")
	if m := dayClockZone.FindStringSubmatch(text); m != nil {
		dayText, clockText, zoneText = m[1], m[2], m[3]
	} else if m := dayZone.FindStringSubmatch(text); m != nil {
		dayText, zoneText = m[1], m[2]
	}
	zone, isZone := parseZone(zoneText)
	day, isDay := parseDay(dayText, now.In(zone))
	clock, isClock := parseAny(clockLayouts, strings.ToUpper(strings.ReplaceAll(clockText, " ", "")))
	switch {
	case !isDay || !isClock && (clockText != "" || dayText == ""):
		return span{}, fmt.Errorf("%w: cannot read the time %q. %s", crawlflags.ErrUsage, typed, TimeUsage)
	case !isZone:
		return span{}, fmt.Errorf("%w: the zone %q is not known: give an offset such as +01:00, or a name such as Europe/Bratislava", crawlflags.ErrUsage, zoneText)
	}
	at := time.Date(day.Year(), day.Month(), day.Day(), clock.Hour(), clock.Minute(), clock.Second(), 0, zone)
	if clockText == "" {
		return span{from: at, to: at.AddDate(0, 0, 1)}, nil
	}
	if dayText == "" && at.Add(-margin).After(now) {
		at = at.AddDate(0, 0, -1)
	}
	return span{from: at.Add(-margin), to: at.Add(margin), hasNoDay: dayText == ""}, nil
}

func parseDay(text string, now time.Time) (time.Time, bool) {
	switch strings.ToLower(text) {
	case "", "today":
		return now, true
	case "yesterday":
		return now.AddDate(0, 0, -1), true
	}
	return parseAny(dayLayouts, text)
}

func parseAny(layouts []string, text string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// parseZone knows few abbreviations, as most name several zones. It returns UTC for one that it cannot read.
func parseZone(text string) (*time.Location, bool) {
	if m := offset.FindStringSubmatch(text); m != nil {
		hours, _ := strconv.Atoi(m[1] + m[2])
		minutes, _ := strconv.Atoi(m[1] + m[3]) // 0 if there are none
		// Real offsets are in this range, so "14:00-15:00" is not read as a time with a zone.
		return time.FixedZone("", (hours*60+minutes)*60), -12 < hours && hours <= 14
	}
	switch upper := strings.ToUpper(text); upper {
	case "", "Z", "UTC", "GMT":
		return time.UTC, true
	case "LOCAL":
		return time.Local, true
	case "CEST":
		return parseZone("+02")
	case "CET": // people write it in summer too, and the zone of that name has summer time
		text = upper
	}
	zone, err := time.LoadLocation(text)
	if err != nil {
		return time.UTC, false
	}
	return zone, true
}
