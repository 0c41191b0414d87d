package outage

import (
	"context"
	"slices"
	"time"
)

const probeTimeout = 5 * time.Second

// A Probe repeats an attempt that was once answered.
type Probe func(ctx context.Context) Finding

// A Finding is what a probe found.
type Finding int

// The findings.
const (
	Answered Finding = iota
	Silent
	Withdrawn // the target must be left alone now, and was not tried
)

// A Witness is a target that has answered. Probes go only to witnesses, so
// nothing is contacted that the crawl was not given.
type Witness struct {
	Target string // the site or the address
	Site   string // the site that Target belongs to
	Probe  Probe

	used bool // it has answered a probe, and a cache may answer the next
}

// witnesses are the latest targets that answered, the next to ask first.
type witnesses []Witness

func (w *witnesses) add(latest Witness) {
	if !slices.ContainsFunc(*w, func(x Witness) bool { return x.Target == latest.Target }) {
		*w = slices.Insert((*w)[:min(len(*w), manySites-1)], 0, latest)
	}
}

// best returns the unused witnesses, or all if there are none.
func (w witnesses) best() []Witness {
	if unused := slices.DeleteFunc(slices.Clone(w), func(x Witness) bool { return x.used }); len(unused) > 0 {
		return unused
	}
	return slices.Clone(w)
}

// probe asks the witnesses until one answers. Failures that wait at the same
// time share one probe.
func (d *Detector) probe(ctx context.Context, f Failure, failed Mark) {
	select {
	case d.probing <- struct{}{}:
		defer func() { <-d.probing }()
	case <-ctx.Done():
		return
	}
	wasSilent := false
	for _, w := range d.startProbe(failed) {
		began := d.Begin()
		timed, cancel := context.WithTimeout(ctx, probeTimeout)
		finding := w.Probe(timed)
		cancel()
		switch {
		case finding == Answered:
			d.retire(w, true)
			d.Succeeded(ctx, began, Witness{})
			return
		case ctx.Err() != nil:
			return
		case finding == Withdrawn:
			d.retire(w, false)
		default:
			d.noteFailure(w.Target)
			wasSilent = true
		}
	}
	if wasSilent {
		d.declareIfSuspected(ctx, f, failed)
	}
}

// Forget drops the witnesses of a site that must be left alone.
func (d *Detector) Forget(site string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.witnesses = slices.DeleteFunc(d.witnesses, func(x Witness) bool { return x.Site == site })
}

// retire drops a witness, or keeps it as the last to ask.
func (d *Detector) retire(w Witness, keep bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.witnesses = slices.DeleteFunc(d.witnesses, func(x Witness) bool { return x.Target == w.Target })
	if keep {
		w.used = true
		d.witnesses = append(d.witnesses, w)
	}
}

// startProbe returns no witnesses if an attempt has succeeded, or another probe has
// begun, since the failure.
func (d *Detector) startProbe(failed Mark) []Witness {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.worked > failed || d.lastProbe > failed {
		return nil
	}
	d.lastProbe = d.tick()
	return d.witnesses.best()
}
