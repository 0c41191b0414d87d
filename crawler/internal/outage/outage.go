// Package outage tells a failure of our own network from a dead site.
//
// The two look alike from one request. A failure is the site's if something
// else has worked since. It is ours if nothing has, and either there is no
// route or 8 unrelated sites or addresses have not answered. The crawler then warns,
// holds its visits and takes no seeds, for up to [Limit].
//
// To learn whether anything works, it probes a site of the crawl that has
// answered before, called a witness, unless that site has opted out or cut its visit
// short. A probe of DNS asks for the site's IPv6 address: the crawl never does, so
// the answer is unlikely to be cached. A probe of the network opens a connection and
// closes it, without a request.
//
// This has limits:
//
//   - With fewer than 8 sites open, up to 7 may be blamed before an outage is known.
//   - A page that was under way when the network fell silent counts as failed.
//   - If nothing has answered yet, the list may just start with dead sites, so
//     Run tries one more seed every 10 seconds. If DNS works and no address has
//     answered after 3 minutes, they are taken to be dead. If DNS fails for every
//     name, the crawl ends with [ErrDown].
//   - A clear answer is believed. So the sites are blamed if our DNS says that no
//     name exists, our firewall refuses connections, or our clock fails every certificate.
package outage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"sync"
	"time"
)

const (
	// Limit is how long an outage is waited out.
	Limit = 15 * time.Minute

	manySites = 8
	grace     = time.Second // for other visits to succeed or fail
)

// ErrDown is wrapped by the error for an outage that has lasted too long.
var ErrDown = errors.New("the network is down")

// A Mark is a serial number that puts attempts and failures in order. Times
// would not do, as two can be equal.
type Mark uint64

// A Failure is an attempt that got no answer.
type Failure struct {
	Began   Mark
	Target  string // the site or the address; failures of one target count once
	NoRoute bool
	Err     error
}

// A Layer is one way in which the network can fail.
type Layer struct {
	Name string

	// CheapProbes makes the Detector probe after every failure. Without it, it probes
	// only when it suspects an outage.
	CheapProbes bool

	// Unproven, if not zero, is how long to wait if nothing has ever answered
	// although there is a route. After that the sites are taken to be dead.
	Unproven time.Duration
}

// A Detector watches one layer for all visits.
type Detector struct {
	layer   Layer
	log     *slog.Logger
	probing chan struct{} // holds a value during a probe

	mu          sync.Mutex
	now         Mark
	worked      Mark            // when the latest attempt that succeeded began
	onSuccess   chan struct{}   // closed at the next success; nil if nobody waits
	failing     map[string]Mark // the targets that have failed since
	lastFailure time.Time
	lastProbe   Mark
	witnesses   witnesses
	downSince   time.Time // zero unless there is an outage
	downAt      Mark
	recovered   Mark // when the last outage ended
	gaveUp      bool // nothing answered within Layer.Unproven, so the sites are taken to be dead
}

// New returns a Detector that logs the start and the end of each outage.
func New(layer Layer, log *slog.Logger) *Detector {
	return &Detector{layer: layer, log: log, probing: make(chan struct{}, 1), failing: map[string]Mark{}}
}

// Begin marks the start of an attempt.
func (d *Detector) Begin() Mark {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.tick()
}

func (d *Detector) tick() Mark {
	d.now++
	return d.now
}

// Succeeded notes an attempt that got an answer, even a negative one. If w has
// a Probe, that may be called later to test the network.
func (d *Detector) Succeeded(ctx context.Context, began Mark, w Witness) {
	lasted := d.noteSuccess(began, w)
	if lasted > 0 {
		d.log.WarnContext(ctx, "the network is back; going on", "what", d.layer.Name, "after", lasted.Round(time.Second))
	}
}

// noteSuccess returns the length of the outage that this success ends, or 0.
func (d *Detector) noteSuccess(began Mark, w Witness) (lasted time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if w.Probe != nil {
		d.witnesses.add(w)
		d.gaveUp = false
	}
	d.worked = max(d.worked, began)
	maps.DeleteFunc(d.failing, func(_ string, failed Mark) bool { return failed < began })
	if d.onSuccess != nil {
		close(d.onSuccess)
		d.onSuccess = nil
	}
	if !d.downSince.IsZero() && began > d.downAt {
		lasted, d.downSince, d.recovered = max(time.Since(d.downSince), 1), time.Time{}, d.tick()
	}
	return lasted
}

// IsOurs reports whether f is our own trouble, so that the attempt should be
// made again later. It may wait and probe before it can tell. Once an outage
// has lasted for Limit, the error wraps ErrDown.
func (d *Detector) IsOurs(ctx context.Context, f Failure) (bool, error) {
	failed := d.noteFailure(f.Target)
	if d.layer.CheapProbes {
		d.probe(ctx, f, failed)
	}
	d.awaitSuccess(ctx, failed)
	if d.suspects(f, failed) {
		d.probe(ctx, f, failed)
	}
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	d.declareIfSuspected(ctx, f, failed)
	gaveUp := d.giveUpIfUnproven(f)
	if gaveUp {
		d.log.WarnContext(ctx, "no site has answered; taking them to be dead, and going on", "what", d.layer.Name)
	}
	return d.verdict(f)
}

// isUnproven reports whether the failures may as well be dead sites: there is a
// route, and no witness to probe. It needs d.mu.
func (d *Detector) isUnproven(f Failure) bool { return len(d.witnesses) == 0 && !f.NoRoute }

func (d *Detector) giveUpIfUnproven(f Failure) (gaveUp bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.downSince.IsZero() || !d.isUnproven(f) || d.layer.Unproven == 0 || time.Since(d.downSince) < d.layer.Unproven {
		return false
	}
	d.downSince, d.gaveUp = time.Time{}, true
	return true
}

func (d *Detector) verdict(f Failure) (isOurs bool, _ error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch lasted := time.Since(d.downSince); {
	case d.downSince.IsZero():
		return d.recovered > f.Began, nil
	case lasted < Limit:
		return true, nil
	case d.isUnproven(f):
		return true, fmt.Errorf("%w, or every site tried is dead: %s has not worked for %v: %s", ErrDown, d.layer.Name, Limit, f.Err.Error())
	}
	return true, fmt.Errorf("%w: %s has not worked for %v: %s", ErrDown, d.layer.Name, Limit, f.Err.Error())
}

// HasWitness reports whether anything has worked that can be probed. If not,
// only a new site can show that the network works and the failing sites are dead.
func (d *Detector) HasWitness() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.witnesses) > 0
}

func (d *Detector) noteFailure(target string) Mark {
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Since(d.lastFailure) > Limit { // what failed long ago says nothing of now
		clear(d.failing)
		d.downSince, d.gaveUp = time.Time{}, false
	}
	failed := d.tick()
	d.lastFailure = time.Now()
	if !d.gaveUp { // after giving up, a long list of dead sites would fill the map
		d.failing[target] = failed
	}
	return failed
}

func (d *Detector) suspects(f Failure, failed Mark) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.worked < failed && (f.NoRoute || len(d.failing) >= manySites && !d.gaveUp)
}

func (d *Detector) declareIfSuspected(ctx context.Context, f Failure, failed Mark) {
	if !d.suspects(f, failed) {
		return
	}
	d.mu.Lock()
	isNew := d.downSince.IsZero() && d.worked < failed
	if isNew {
		d.downSince, d.downAt = time.Now(), failed
	}
	d.mu.Unlock()
	if isNew {
		d.log.WarnContext(ctx, "the network seems to be down; waiting, and taking no more sites", "what", d.layer.Name, "limit", Limit, "err", f.Err)
	}
}

// awaitSuccess waits a moment for the success of an attempt that began after failed.
func (d *Detector) awaitSuccess(ctx context.Context, failed Mark) {
	for timeout := time.After(grace); ; {
		d.mu.Lock()
		if d.onSuccess == nil {
			d.onSuccess = make(chan struct{})
		}
		worked, success := d.worked, d.onSuccess
		d.mu.Unlock()
		if worked > failed {
			return
		}
		select {
		case <-success:
		case <-timeout:
			return
		case <-ctx.Done():
			return
		}
	}
}
