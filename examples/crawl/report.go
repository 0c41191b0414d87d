package main

import (
	"fmt"
	"time"

	"github.com/lohisoft/lohibot/crawler"
)

// A reportLine is one visit in the report. Later releases must read every field as it is.
type reportLine struct {
	Site        string          `json:"site"`
	Seed        string          `json:"seed"`
	Moves       int             `json:"moves,omitzero"`
	Outcome     crawler.Outcome `json:"outcome"`
	Error       string          `json:"error,omitzero"`
	Started     time.Time       `json:"started"`
	Spent       int             `json:"spent"`
	SpentBefore int             `json:"spent_before,omitzero"` // also by visits that have no line
	Pages       int             `json:"pages"`
	Bytes       int64           `json:"bytes"`
	ElapsedMS   int64           `json:"elapsed_ms"`
	NotBefore   time.Time       `json:"not_before,omitzero"`
	MovedTo     string          `json:"moved_to,omitzero"`
	Skips       []crawler.Skip  `json:"skips"`
	OutSize     int64           `json:"out_size"` // of the output once this visit's records were in it
}

func newReportLine(r *crawler.Result, outSize int64) reportLine {
	line := reportLine{
		Site: r.Site, Seed: r.Seed.URL, Moves: r.Seed.Moves, Outcome: r.Outcome, Started: r.Started.UTC(),
		Spent: r.Spent, SpentBefore: r.Seed.Spent, Pages: len(r.Records), Bytes: r.Bytes, ElapsedMS: r.Elapsed.Milliseconds(),
		NotBefore: r.NotBefore.UTC(), MovedTo: r.MovedTo, Skips: append([]crawler.Skip{}, r.Skips...), OutSize: outSize,
	}
	if r.Err != nil {
		line.Error = fmt.Sprintf("%.2000s", r.Err) // a server can make it any length
	}
	return line
}

// wasNoVisit is true if the seed was refused at once. Perhaps only its host has
// opted out, so the line says nothing about the rest of the site.
func wasNoVisit(outcome crawler.Outcome, spent int) bool {
	return outcome == crawler.OptedOut && spent == 0
}
