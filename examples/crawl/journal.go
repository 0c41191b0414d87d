package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/examples/internal/crawlflags"
)

// A reportLine is one visit in the report. Later releases must read every field as it is.
type reportLine struct {
	Site      string          `json:"site"`
	Seed      string          `json:"seed"`
	Moves     int             `json:"moves,omitzero"`
	Outcome   crawler.Outcome `json:"outcome"`
	Error     string          `json:"error,omitzero"`
	Started   time.Time       `json:"started"`
	Spent     int             `json:"spent"`
	Pages     int             `json:"pages"`
	NotBefore time.Time       `json:"not_before,omitzero"`
	MovedTo   string          `json:"moved_to,omitzero"`
	Skips     []crawler.Skip  `json:"skips"`
	OutSize   int64           `json:"out_size"` // of the output once this visit's records were in it
}

// A journal writes a site's records and then its report line. The line is the
// commit: whatever follows the last one's OutSize, a resume takes back.
type journal struct {
	out, report *output // report may be nil
	past        *past
}

// An output is only ever appended to, in whole lines.
type output struct {
	io.Writer
	file *os.File // nil for standard output
	size int64
}

func openJournal(o options, stdout io.Writer) (_ *journal, err error) {
	for _, path := range []string{o.out, o.report} {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !o.resume {
			return nil, fmt.Errorf("%s already exists; remove it, or if it was written with both -out and -report, add -resume", path)
		}
	}
	j := &journal{out: &output{Writer: stdout}, past: new(past)}
	defer func() {
		if err != nil {
			j.Close()
		}
	}()
	if o.resume {
		if err := checkPair(o.out, o.report); err != nil {
			return nil, err
		}
	}
	if o.out != "" {
		if j.out, err = openOutput(o.out); err != nil {
			return nil, err
		}
	}
	if o.report != "" {
		if isSameFile(o.out, o.report) {
			return nil, fmt.Errorf("%w: -out and -report are the same file", crawlflags.ErrUsage)
		}
		if j.report, err = openOutput(o.report); err != nil {
			return nil, err
		}
	}
	if o.resume {
		j.past, err = recoverPast(j.out, j.report)
	}
	return j, err
}

// checkPair refuses an output without its report, which a mistyped name would
// otherwise make look like one unfinished visit.
func checkPair(out, report string) error {
	info, err := os.Stat(out)
	if _, missing := os.Stat(report); err == nil && info.Size() > 0 && missing != nil {
		return fmt.Errorf("cannot resume %s without its report: %w", out, missing)
	}
	return nil
}

func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
}

func openOutput(path string) (*output, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() && isLocked(file) {
		err = fmt.Errorf("%s is being written by another crawl", path)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return &output{file, file, info.Size()}, nil
}

func (j *journal) Put(ctx context.Context, r *crawler.Result) error {
	if j.past.dropKnown(r) {
		return nil
	}
	before := j.out.size
	if err := crawler.JSONLines(j.out).Put(ctx, r); err != nil || j.report == nil {
		return err
	}
	line := reportLine{
		Site: r.Site, Seed: r.Seed.URL, Moves: r.Seed.Moves, Outcome: r.Outcome, Started: r.Started.UTC(), Spent: r.Spent,
		Pages: len(r.Records), NotBefore: r.NotBefore.UTC(), MovedTo: r.MovedTo, Skips: append([]crawler.Skip{}, r.Skips...), OutSize: j.out.size,
	}
	if r.Err != nil {
		line.Error = fmt.Sprintf("%.2000s", r.Err) // a server can make it any length
	}
	err := json.NewEncoder(j.report).Encode(line)
	if err != nil {
		_ = j.out.truncate(before) // if this fails too, the resume does it
	}
	return err
}

// Write leaves no torn line behind when the disk is full.
func (o *output) Write(lines []byte) (int, error) {
	n, err := o.Writer.Write(lines)
	if err != nil {
		_ = o.truncate(o.size) // if this fails too, the resume does it
		return 0, err
	}
	o.size += int64(n)
	return n, nil
}

func (o *output) truncate(size int64) error {
	if o.size = size; o.file == nil {
		return nil
	}
	return o.file.Truncate(size)
}

// Close may be called twice.
func (j *journal) Close() (err error) {
	for _, o := range []*output{j.out, j.report} {
		if o != nil && o.file != nil {
			err, o.file = errors.Join(err, o.file.Close()), nil
		}
	}
	return err
}
