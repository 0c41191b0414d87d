package outage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"
)

// A network is a Detector, and witnesses that answer unless it is down.
type network struct {
	*Detector
	t      *testing.T
	down   bool
	probes int
}

func inNetwork(t *testing.T, cheapProbes bool, witnesses int, test func(*network)) {
	synctest.Test(t, func(t *testing.T) {
		n := &network{Detector: New(Layer{Name: "DNS", CheapProbes: cheapProbes}, slog.New(slog.DiscardHandler)), t: t}
		for i := range witnesses {
			n.Succeeded(t.Context(), n.Begin(), Witness{Target: fmt.Sprint("good", i), Probe: func(context.Context) Finding {
				n.probes++
				return map[bool]Finding{false: Answered, true: Silent}[n.down]
			}})
		}
		test(n)
	})
}

// blamed lets the given number of sites fail in turn, and returns how many failures
// were taken for the site's own.
func (n *network) blamed(sites int, noRoute bool) (blamed int) {
	for i := range sites {
		isOurs, err := n.IsOurs(n.t.Context(), Failure{Began: n.Begin(), Target: fmt.Sprint("bad", i), NoRoute: noRoute, Err: io.EOF})
		if err != nil {
			n.t.Fatal(err)
		}
		if !isOurs {
			blamed++
		}
	}
	return blamed
}

func TestWhoIsBlamed(t *testing.T) {
	for name, c := range map[string]struct {
		cheapProbes   bool
		witnesses     int
		down, noRoute bool
		want          int
	}{
		"dead sites":                    {true, 1, false, false, 50},
		"dead sites, costly probes":     {false, 1, false, false, 50},
		"no route to some sites":        {false, 1, false, true, 50},
		"an outage":                     {true, 8, true, false, 0},
		"an outage, costly probes":      {false, 8, true, false, manySites - 1},
		"an outage from the start":      {true, 0, true, false, manySites - 1},
		"no route, even from the start": {false, 0, true, true, 0},
	} {
		inNetwork(t, c.cheapProbes, c.witnesses, func(n *network) {
			n.down = c.down
			if got := n.blamed(50, c.noRoute); got != c.want {
				t.Errorf("%s: %d sites are blamed, want %d", name, got, c.want)
			}
		})
	}
}

func TestCostlyProbesAreRare(t *testing.T) {
	inNetwork(t, false, 8, func(n *network) {
		n.blamed(10*manySites, false)
		if n.probes != 10 {
			t.Errorf("%d probes", n.probes)
		}
	})
}

func TestAttemptThatBeganInAnOutageIsMadeAgain(t *testing.T) {
	inNetwork(t, true, 8, func(n *network) {
		n.down = true
		n.blamed(1, false)
		began := n.Begin()
		n.down = false
		if isOurs, err := n.IsOurs(n.t.Context(), Failure{Began: began, Target: "slow", Err: io.EOF}); !isOurs || err != nil {
			t.Errorf("got %t, %v", isOurs, err)
		}
		if n.blamed(1, false) != 1 {
			t.Error("the outage has not ended")
		}
	})
}

func TestOutageEndsInAnError(t *testing.T) {
	inNetwork(t, false, 0, func(n *network) {
		var err error
		start := time.Now()
		for err == nil {
			_, err = n.IsOurs(n.t.Context(), Failure{Began: n.Begin(), Target: "a", NoRoute: true, Err: io.EOF})
		}
		if waited := time.Since(start); !errors.Is(err, ErrDown) || waited != Limit+grace {
			t.Errorf("after %v: %v", waited, err)
		}
	})
}
