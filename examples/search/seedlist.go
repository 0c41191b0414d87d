package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/lohisoft/lohibot/crawler"
)

// A seedList gives every round the same seeds, from a source that can be read only once.
type seedList struct {
	pull func() (crawler.Seed, error, bool)
	log  *slog.Logger
	fail context.CancelCauseFunc
	read []crawler.Seed
}

func (l *seedList) all(yield func(crawler.Seed) bool) {
	for i := 0; i < len(l.read) || l.readOne(); i++ {
		if !yield(l.read[i]) {
			return
		}
	}
}

func (l *seedList) readOne() bool {
	for {
		seed, err, ok := l.pull()
		switch _, isBadSeed := errors.AsType[*crawler.SeedError](err); {
		case !ok:
			return false
		case isBadSeed:
			l.log.Warn("seed skipped", "err", err)
		case err != nil:
			l.fail(fmt.Errorf("reading -seeds: %w", err))
			return false
		default:
			l.read = append(l.read, seed)
			return true
		}
	}
}
