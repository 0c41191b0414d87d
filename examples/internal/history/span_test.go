package history

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler/list"
	"github.com/lohisoft/lohibot/examples/internal/crawlflags"
)

var now = time.Date(2026, 7, 15, 13, 0, 0, 0, time.UTC)

func TestTimesAsPeopleTypeThem(t *testing.T) {
	for want, typed := range map[string][]string{
		"from 2026-07-14 13:52 to 2026-07-14 14:12 UTC": {
			"14:02", " 14:02:00  utc", "14:02Z", "2:02pm", "2:02 PM", "Yesterday 14:02", "yesterday at 2:02 pm", "2026-07-14 14:02", "2026-07-14T14:02:00.123Z",
			"14.7.2026 14:02", "14. 7. 2026 14:02", "14 jul 2026, 14:02", "Jul 14, 2026 14:02", "Tue, 14 Jul 2026 14:02:00 GMT", "2026/07/14 14:02:00",
			"14 July 2026 at 14:02", "July 14, 2026, 2:02 PM",
		},
		"from 2026-07-15 13:52 to 2026-07-15 14:12 UTC+02:00": {
			"14:02+02:00", "14:02 +0200", "14:02 UTC+2", "14:02 CEST", "14:02 cet", "today 14:02 Europe/Bratislava", "2026-07-15T14:02:00+02:00", "[15/Jul/2026:14:02:00 +0200]",
		},
		"from 2026-07-15 08:50 to 2026-07-15 09:10 UTC-03:30": {"9:00-03:30", "9am -0330"},
		"from 2026-07-15 08:50 to 2026-07-15 09:10 UTC-04:00": {"09:00 America/New_York", "9 am America/New_York"},
		"from 2026-07-14 00:00 to 2026-07-15 00:00 UTC":       {"yesterday", "2026-07-14", "14 Jul 2026"},
		"from 2026-01-02 00:00 to 2026-01-03 00:00 UTC+01:00": {"2026-01-02 Europe/Vienna", "2.1.2026 +01:00"},
	} {
		for _, text := range typed {
			if got, err := parseSpan(text, now); err != nil || got.String() != want {
				t.Errorf("%q is %s, %v; want %s", text, got, err, want)
			}
		}
	}
	for _, text := range []string{" ", "b.test", "25:00", "14:60", "14", "13pm", "01/02/2026", "2026-02-30 14:02", "14:02 IST", "14:02 +25:00", "14:02 14:03", "14:00-15:00", "11:30-12:00", "\x1b[2J"} {
		if got, err := parseSpan(text, now); !errors.Is(err, crawlflags.ErrUsage) || strings.Contains(err.Error(), "\x1b") {
			t.Errorf("%q is %s, %v", text, got, err)
		}
	}
}

func TestATimeWithoutADayGoesBackToOneWithRequests(t *testing.T) {
	asked := time.Date(2026, 7, 9, 14, 5, 0, 0, time.UTC)
	for typed, want := range map[string]string{"14:02": "from 2026-07-09 13:52", "yesterday 14:02": "from 2026-07-14 13:52", "12:00": "from 2026-07-15 11:50"} {
		s, _ := parseSpan(typed, now)
		s, _, err := s.search(func(s span) (found []list.Request, _ error) {
			if s.from.Before(asked) && s.to.After(asked) {
				found = make([]list.Request, 1)
			}
			return found, nil
		})
		if err != nil || !strings.HasPrefix(s.String(), want) {
			t.Errorf("%s: %s, %v; want %s", typed, s, err, want)
		}
	}
}
