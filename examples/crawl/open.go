package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lohisoft/lohibot/crawler/schedule"
	"github.com/lohisoft/lohibot/examples/internal/crawlflags"
)

// ledgerSuffix makes the name of the ledger's file from the report's.
const ledgerSuffix = ".requests"

// openJournal opens the files that o names and, for a resume, reads them. If it
// refuses them, it has changed nothing. The ledger calls stopTaking if it fails.
func openJournal(o options, stdout io.Writer, policy schedule.Policy, stopTaking func()) (_ *journal, err error) {
	if err := checkNames(o); err != nil {
		return nil, err
	}
	_, missing := os.Stat(o.report)
	j := &journal{out: &output{Writer: stdout}, past: newPast(policy)}
	defer func() {
		if err != nil {
			_ = j.close() // err says more
		}
	}()
	if o.out != "" {
		j.out, err = openOutput(o.out)
	}
	if err != nil || o.report == "" {
		return j, err
	}
	if isSameFile(o.out, o.report) {
		return nil, fmt.Errorf("%w: -out and -report are the same file", crawlflags.ErrUsage)
	}
	j.report, err = openOutput(o.report)
	if err != nil {
		return nil, err
	}
	if j.report.diskFile() == nil && o.resume {
		return nil, fmt.Errorf("cannot resume from %s, which is not a regular file", o.report)
	}
	if j.report.diskFile() == nil {
		return j, nil
	}
	return j, j.takeUp(o, missing != nil, stopTaking)
}

// takeUp reads what earlier runs have left, and opens the ledger.
func (j *journal) takeUp(o options, isNewReport bool, stopTaking func()) error {
	report, err := filepath.EvalSymlinks(o.report) // it may be /dev/stdout
	if err != nil {
		return err
	}
	path := report + ledgerSuffix
	if isSameFile(o.out, path) {
		return fmt.Errorf("%w: the crawl needs %s for itself; give -out another name", crawlflags.ErrUsage, path)
	}
	tallies, err := readTallies(path)
	switch {
	case err != nil:
		return err
	case isNewReport: // the crawl that the ledger belonged to has been removed
		tallies = nil
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	case len(tallies) > 0 && !o.resume:
		return fmt.Errorf("%s counts the requests of an unfinished crawl; add -resume, or remove %s to start anew", path, o.report)
	case o.resume:
		if err := j.recover(tallies); err != nil {
			return err
		}
	}
	if len(tallies) > 0 { // without this check, each restart on a full disk would waste the budgets of more sites
		if err := j.out.checkSpace(); err != nil {
			return err
		}
	}
	if o.out != "" {
		syncFolder(o.out)
	}
	j.ledger, err = openLedger(path, tallies, j.past, stopTaking)
	return err
}

func checkNames(o options) error {
	for _, path := range []string{o.out, o.report} {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !o.resume {
			return fmt.Errorf("%s already exists; remove it, or if it was written with both -out and -report, add -resume", path)
		}
	}
	// A mistyped name of the report would make the output look like one unfinished visit.
	info, err := os.Stat(o.out)
	if _, missing := os.Stat(o.report); o.resume && err == nil && info.Size() > 0 && missing != nil {
		return fmt.Errorf("cannot resume %s without its report: %w", o.out, missing)
	}
	return nil
}

func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
}
