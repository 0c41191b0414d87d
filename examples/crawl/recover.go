package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/lohisoft/lohibot/crawler"
)

// recoverPast reads the report, and cuts both files back to the last visit that
// both hold whole. It changes nothing unless the two belong together.
func recoverPast(out, report *output) (*past, error) {
	outFile, err := os.Open(out.file.Name())
	if err != nil {
		return nil, err
	}
	defer outFile.Close()
	reportFile, err := os.Open(report.file.Name())
	if err != nil {
		return nil, err
	}
	defer reportFile.Close()
	mismatch := fmt.Errorf("%s is not the output that %s reports on, or one of them was edited", outFile.Name(), reportFile.Name())

	p := &past{sites: map[string]*pastSite{}}
	var outSize, reportSize int64
	lines := bufio.NewReader(io.LimitReader(reportFile, report.size))
	for n := 1; ; n++ {
		text, err := lines.ReadBytes('\n')
		if err == io.EOF && isTorn(text, `{"site":`) {
			break
		} else if err != nil && err != io.EOF {
			return nil, err
		}
		var line reportLine
		if err == io.EOF || len(bytes.TrimSpace(text)) > 0 && (json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &line) != nil || line.Site == "") {
			return nil, fmt.Errorf("%s, line %d: not a line of a crawl's report", reportFile.Name(), n)
		}
		if line.Site != "" {
			if line.OutSize < outSize || line.OutSize > out.size {
				return nil, mismatch
			}
			urls, ok := visitURLs(io.NewSectionReader(outFile, outSize, line.OutSize-outSize))
			if !ok || len(urls) != line.Pages {
				return nil, mismatch
			}
			p.add(line, urls)
			outSize = line.OutSize
		}
		reportSize += int64(len(text))
	}
	if _, ok := visitURLs(io.NewSectionReader(outFile, outSize, out.size-outSize)); !ok {
		return nil, mismatch
	}
	if err := report.truncate(reportSize); err != nil {
		return nil, err
	}
	return p, out.truncate(outSize)
}

// visitURLs returns the URLs of the whole lines in records, and whether those
// could be the output of one visit.
func visitURLs(records io.Reader) (urls []string, ok bool) {
	var site string
	for lines := bufio.NewReader(records); ; {
		text, err := lines.ReadBytes('\n')
		if err != nil {
			return urls, errors.Is(err, io.EOF) && isTorn(text, `{"url":`)
		}
		var record struct{ URL string }
		if json.Unmarshal(text, &record) != nil {
			return nil, false
		}
		its, err := crawler.Seed{URL: record.URL}.Site()
		if err != nil || site != "" && its != site {
			return nil, false
		}
		site, urls = its, append(urls, record.URL)
	}
}

// isTorn reports whether text, which has no line end, is the start of a line that begins so.
func isTorn(text []byte, start string) bool {
	return bytes.HasPrefix(text, []byte(start)) || bytes.HasPrefix([]byte(start), text)
}
