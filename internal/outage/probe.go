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

// A witness is a target that has answered before. Probes go only to witnesses,
// so nothing is contacted that the crawl was not given.
type witness struct {
	target string
	probe  Probe
	used   bool // it has answered a probe, and a cache may answer the next
}

// witnesses are the latest targets that answered, the next to ask first.
type witnesses []witness

func (w *witnesses) add(target string, probe Probe) {
	if !slices.ContainsFunc(*w, func(x witness) bool { return x.target == target }) {
		*w = slices.Insert((*w)[:min(len(*w), manySites-1)], 0, witness{target: target, probe: probe})
	}
}

// best returns the unused witnesses, or all if there are none.
func (w witnesses) best() []witness {
	if unused := slices.DeleteFunc(slices.Clone(w), func(x witness) bool { return x.used }); len(unused) > 0 {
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
		finding := w.probe(timed)
		cancel()
		switch {
		case finding == Answered:
			d.retire(w, true)
			d.Succeeded(ctx, began, w.target, nil)
			return
		case ctx.Err() != nil:
			return
		case finding == Withdrawn:
			d.retire(w, false)
		default:
			d.noteFailure(w.target)
			wasSilent = true
		}
	}
	if wasSilent {
		d.declareIfSuspected(ctx, f, failed)
	}
}

// retire drops a witness, or keeps it as the last to ask.
func (d *Detector) retire(w witness, keep bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.witnesses = slices.DeleteFunc(d.witnesses, func(x witness) bool { return x.target == w.target })
	if keep {
		w.used = true
		d.witnesses = append(d.witnesses, w)
	}
}

// startProbe returns no witnesses if the question has been settled since failed.
func (d *Detector) startProbe(failed Mark) []witness {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.worked > failed || d.lastProbe > failed {
		return nil
	}
	d.lastProbe = d.tick()
	return d.witnesses.best()
}
