package main

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/lohisoft/lohibot/crawler"
)

// maxPending is how many visits may wait for the disk before they slow the crawl.
const maxPending = 1024

// A journal writes a site's records, and its report line once they are on the
// disk. The line is the commit: a resume cuts the output back to the OutSize of the
// report's last line.
type journal struct {
	past   *past
	report *output // nil without -report
	ledger *ledger // nil unless the report is a file

	mu  sync.Mutex // keeps the lines in the order of their records
	out *output

	pending    chan pendingLine // on their way to the report
	committing sync.WaitGroup
	committed  int64 // the OutSize of the report's last line
	commitErr  error
}

type pendingLine struct {
	reportLine
	done func() // to call when it is on the disk
}

// put stores a result, and reports whether a resume would visit its site again.
func (j *journal) put(ctx context.Context, r *crawler.Result) (isPutOff bool, _ error) {
	if j.past.dropKnown(r) {
		return false, nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := crawler.JSONLines(j.out).Put(ctx, r); err != nil {
		return false, err
	}
	line := pendingLine{newReportLine(r, j.out.size), func() {}}
	if j.ledger != nil {
		line.done = j.ledger.settle(&line.reportLine)
	}
	if j.report != nil {
		j.pending <- line
	}
	return j.past.isPutOff(line.reportLine), nil
}

// startCommitting writes the report in the background, so that all the visits
// that end during one sync share the next. It calls abort if it cannot go on.
func (j *journal) startCommitting(abort func()) {
	j.pending, j.committed = make(chan pendingLine, maxPending), j.out.size
	j.committing.Go(func() {
		for first := range j.pending {
			lines := []pendingLine{first}
			for range len(j.pending) {
				lines = append(lines, <-j.pending)
			}
			if j.commitErr == nil {
				j.commitErr = j.commit(lines)
			}
			if j.commitErr != nil {
				abort()
			}
		}
	})
}

func (j *journal) commit(lines []pendingLine) error {
	if lines[len(lines)-1].OutSize > j.committed {
		if err := j.out.sync(); err != nil {
			return err
		}
	}
	for _, line := range lines {
		if err := json.NewEncoder(j.report).Encode(line.reportLine); err != nil {
			return err
		}
		j.committed = line.OutSize
	}
	if err := j.report.sync(); err != nil {
		return err
	}
	for _, line := range lines {
		line.done()
	}
	return nil
}

// close waits for the report to be written. It may be called twice.
func (j *journal) close() (err error) {
	if j.pending != nil {
		close(j.pending)
		j.committing.Wait()
		j.pending, err = nil, j.commitErr
	}
	if err != nil {
		_ = j.out.truncate(j.committed) // if this fails too, the resume does it
	}
	if j.ledger != nil { // before the report, whose lock guards it
		err = errors.Join(err, j.ledger.close())
		j.ledger = nil
	}
	return errors.Join(err, j.out.close(), j.report.close())
}
