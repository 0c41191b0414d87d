package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/lohisoft/lohibot/crawler"
)

// recover reads the report into j.past, and cuts both files back to the last
// visit that both hold whole. It changes nothing unless the two belong together.
func (j *journal) recover(tallies []tally) error {
	records, err := os.Open(j.out.file.Name())
	if err != nil {
		return err
	}
	defer records.Close()
	outSize, reportSize, err := j.readReport(records)
	if err == nil && !isUnreported(io.NewSectionReader(records, outSize, j.out.size-outSize), tallies) {
		err = errMismatch
	}
	if errors.Is(err, errMismatch) {
		return fmt.Errorf("%s is not the output that %s reports on, or one of them was edited", records.Name(), j.report.file.Name())
	} else if err != nil {
		return err
	}
	if err := j.report.truncate(reportSize); err != nil {
		return err
	}
	if err := j.out.truncate(outSize); err != nil {
		return err
	}
	// The last run may have died before its sync, and its slots are about to be reused.
	return errors.Join(j.out.sync(), j.report.sync())
}

var errMismatch = errors.New("the files do not belong together")

// readReport returns the sizes of both files at the report's last whole line.
func (j *journal) readReport(records io.ReaderAt) (outSize, reportSize int64, _ error) {
	report, err := os.Open(j.report.file.Name())
	if err != nil {
		return 0, 0, err
	}
	defer report.Close()
	info, err := report.Stat()
	if err != nil {
		return 0, 0, err
	}
	written := info.ModTime()
	if written.After(j.past.now) { // by another machine's clock
		written = j.past.now
	}

	lines := bufio.NewReader(io.LimitReader(report, j.report.size))
	for n := 1; ; n++ {
		text, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, 0, err
		}
		if isTorn(text, `{"site":`) {
			return outSize, reportSize, nil
		}
		reportSize += int64(len(text))
		if err == nil && len(bytes.TrimSpace(text)) == 0 {
			continue
		}
		var line reportLine
		if err != nil || json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &line) != nil || line.Site == "" {
			return 0, 0, fmt.Errorf("%s, line %d: not a line of a crawl's report", report.Name(), n)
		}
		if line.OutSize < outSize || line.OutSize > j.out.size {
			return 0, 0, errMismatch
		}
		urls, sites, ok := readRecords(io.NewSectionReader(records, outSize, line.OutSize-outSize))
		if !ok || len(sites) > 1 || len(urls) != line.Pages {
			return 0, 0, errMismatch
		}
		j.past.addVisit(line, urls, written)
		outSize = line.OutSize
	}
}

// isUnreported reports whether records could be what a crawl wrote after its
// last report line: the records of a single site, or of sites that are all in the ledger.
func isUnreported(records io.Reader, tallies []tally) bool {
	_, sites, ok := readRecords(records)
	inLedger := map[string]bool{}
	for _, t := range tallies {
		inLedger[t.Site] = true
	}
	return ok && (len(sites) <= 1 || !slices.ContainsFunc(sites, func(site string) bool { return !inLedger[site] }))
}

// readRecords returns the URLs of the whole lines in records and their sites,
// or false if it holds anything else.
func readRecords(records io.Reader) (urls, sites []string, ok bool) {
	lines := bufio.NewReader(records)
	for {
		text, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, nil, false
		}
		if isTorn(text, `{"url":`) {
			return urls, slices.Compact(sites), true
		}
		var record struct{ URL string }
		if err != nil || json.Unmarshal(text, &record) != nil {
			return nil, nil, false
		}
		site, err := crawler.Seed{URL: record.URL}.Site()
		if err != nil {
			return nil, nil, false
		}
		urls, sites = append(urls, record.URL), append(sites, site)
	}
}

// isTorn reports whether text is an unfinished line that begins with start. It
// has no line end, or a hole of zeros where a power cut lost a block. The spaces
// that checkSpace writes count as a torn line too.
func isTorn(text []byte, start string) bool {
	text, _, hasHole := bytes.Cut(text, make([]byte, 4))
	if !hasHole && bytes.HasSuffix(text, []byte("\n")) {
		return false
	}
	text = bytes.TrimRight(text, " \x00")
	return bytes.HasPrefix(text, []byte(start)) || bytes.HasPrefix([]byte(start), text)
}
