package main

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lohisoft/lohibot/verify"
)

const (
	maxLine    = 1 << 20
	maxSamples = 5
)

var errTooLong = errors.New("longer than 1 MiB")

// A tally is what one pass over a log found. It grows with the addresses that
// claim to be the bot, not with the log.
type tally struct {
	requests   int
	claims     map[netip.Addr]int
	unreadable int
	samples    []string // where and why, for the first unreadable lines
}

func tallyLog(log io.Reader, bot verify.Bot) (tally, error) {
	t := tally{claims: map[netip.Addr]int{}}
	log, err := unzipped(log)
	if err != nil {
		return t, err
	}
	lines := bufio.NewReaderSize(transform.NewReader(log, unicode.BOMOverride(transform.Nop)), maxLine)
	for number := 1; ; number++ {
		line, err := readLine(lines)
		switch {
		case errors.Is(err, io.EOF):
			return t, nil
		case errors.Is(err, errTooLong):
			t.skip(number, err)
		case err != nil:
			return t, fmt.Errorf("line %d: %w", number, err)
		case line != "":
			t.count(number, line, bot)
		}
	}
}

// unzipped returns the text of a log, which logrotate may have compressed.
func unzipped(log io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(log)
	start, err := buffered.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("line 1: %w", err)
	}
	if string(start) != "\x1f\x8b" {
		return buffered, nil
	}
	text, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, fmt.Errorf("the log is not valid gzip: %w", err)
	}
	return text, nil
}

func (t *tally) count(number int, line string, bot verify.Bot) {
	client, userAgent, err := parseLine(line)
	if err != nil {
		t.skip(number, err)
		return
	}
	t.requests++
	if bot.ClaimedBy(userAgent) {
		t.claims[client]++
	}
}

func (t *tally) skip(number int, why error) {
	t.unreadable++
	if len(t.samples) < maxSamples {
		t.samples = append(t.samples, fmt.Sprintf("line %d: %v", number, why))
	}
}

// readLine returns the next line, trimmed. Unlike a Scanner, it can go on after
// one that is too long.
func readLine(r *bufio.Reader) (string, error) {
	line, err := r.ReadSlice('\n')
	tooLong := false
	for errors.Is(err, bufio.ErrBufferFull) {
		tooLong = true
		_, err = r.ReadSlice('\n')
	}
	switch {
	case err != nil && (!errors.Is(err, io.EOF) || len(line) == 0):
		return "", err
	case tooLong:
		return "", errTooLong
	}
	// Where logs were joined, a byte-order mark can start any line.
	return strings.Trim(string(line), " \t\r\n\uFEFF"), nil
}
