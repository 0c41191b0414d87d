package outage

import (
	"context"
	"slices"
	"time"
)

const (
	probeTimeout = 5 * time.Second
	renewEvery   = time.Minute // a caching resolver has had time to forget the older witnesses
)

// A Probe repeats an attempt that once succeeded, and reports whether it was answered.
type Probe func(ctx context.Context) bool

// A witness is a target that has answered before. Probes go only to witnesses,
// so nothing is contacted that the crawl was not given.
type witness struct {
	target string
	probe  Probe
}

type witnesses struct {
	list    []witness // the longest unused first
	renewed time.Time
}

func (w *witnesses) add(target string, probe Probe) {
	isFull := len(w.list) == manySites
	if isFull && time.Since(w.renewed) < renewEvery || slices.ContainsFunc(w.list, func(x witness) bool { return x.target == target }) {
		return
	}
	if isFull {
		w.list = slices.Delete(w.list, 0, 1)
	}
	w.list, w.renewed = append(w.list, witness{target, probe}), time.Now()
}

// inTurn returns all witnesses, starting with a different one each time.
func (w *witnesses) inTurn() []witness {
	order := slices.Clone(w.list)
	if len(order) > 0 {
		w.list[copy(w.list, w.list[1:])] = order[0]
	}
	return order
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
	witnesses := d.startProbe(failed)
	for _, w := range witnesses {
		began := d.Begin()
		timed, cancel := context.WithTimeout(ctx, probeTimeout)
		answered := w.probe(timed)
		cancel()
		if answered {
			d.Succeeded(ctx, began, w.target, nil)
		}
		if answered || ctx.Err() != nil {
			return
		}
		d.noteFailure(w.target)
	}
	if len(witnesses) > 0 {
		d.declareIfSuspected(ctx, f, failed)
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
	return d.witnesses.inTurn()
}
