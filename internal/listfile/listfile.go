// Package listfile reads lists of sites as people and spreadsheets save them.
//
// Columns are separated by commas, semicolons or tabs, and a header says which.
// Without a header, ranks, dates, email addresses and notes are passed over. A row
// such as "luna,sk", with a comma typed for the dot, is reported as a bad line and
// not taken for a header. A compressed file is refused, and so is one whose first
// name looks reversed, as com.example does, unless it has Common Crawl's header.
package listfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxLine   = 64 << 10
	gzipStart = "\x1f\x8b"
)

// An Entry is a field that is meant to name a site. Whether it does is for
// the caller to say.
type Entry struct {
	Line int
	Text string
}

// Read yields the entries of r, and ends after an error. A line without
// anything like a site is yielded whole, so that none is passed over in silence.
func Read(r io.Reader) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		lines := lineReader{in: bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))}
		var list table
		for n := 1; ; n++ {
			line, err := lines.next()
			atEnd := errors.Is(err, io.EOF)
			var entries []Entry
			switch {
			case err != nil && !atEnd:
			case n == 1 && strings.HasPrefix(line, gzipStart):
				err = errors.New("the file is compressed; unpack it first, as with zcat")
			case strings.Contains(line, "PRIVATE KEY-----"): // the next lines must not be quoted as bad entries
				err = errors.New("this is a private key, not a list of sites")
			default:
				entries, err = list.read(n, line)
			}
			if atEnd {
				entries = append(entries, list.decide(row{})...)
			}
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
			}
			if err != nil {
				yield(Entry{Line: n}, fmt.Errorf("line %d: %w", n, err))
			}
			if err != nil || atEnd {
				return
			}
		}
	}
}

// A lineReader ends lines at LF, CRLF or CR. It keeps only the start of an
// overlong one, which is then still too long to pass for a URL.
type lineReader struct {
	in      *bufio.Reader
	line    []byte
	afterCR bool
}

func (r *lineReader) next() (string, error) {
	r.line = r.line[:0]
	for {
		c, err := r.in.ReadByte()
		isCRLF := r.afterCR && c == '\n'
		r.afterCR = c == '\r'
		switch {
		case isCRLF:
		case err != nil, c == '\r', c == '\n':
			return string(r.line), err
		case len(r.line) < maxLine:
			r.line = append(r.line, c)
		}
	}
}
