package main

import (
	"compress/gzip"
	"errors"
	"io"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/lohisoft/lohibot/verify"
)

func zipped(t *testing.T, text string) string {
	var file strings.Builder
	z := gzip.NewWriter(&file)
	if _, err := io.WriteString(z, text); err != nil {
		t.Fatal(err)
	}
	z.Close()
	return file.String()
}

func TestTallySaysWhenGzipIsCutShort(t *testing.T) {
	file := zipped(t, cleanLine+"\n")
	for length, requests := range map[int]int{5: 0, len(file) - 1: 1} {
		got, err := tallyLog(strings.NewReader(file[:length]), verify.LohiSoftBot())
		if got.requests != requests || !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%d bytes: got %+v, %v", length, got, err)
		}
	}
}

func TestTallyReadsLogsAsPeopleSaveThem(t *testing.T) {
	const two = cleanLine + "\n" + cleanLine + "\n"
	tooLong := strings.Repeat("x", 3*maxLine)
	for _, test := range []struct {
		name, log string
		samples   []string
	}{
		{"clean", two, nil},
		{"no final newline", strings.TrimSpace(two), nil},
		{"CRLF and blank lines", strings.ReplaceAll(two, "\n", " \r\n\r\n\t"), nil},
		{"joined files with BOMs", strings.Repeat("\uFEFF"+cleanLine+"\n", 2), nil},
		{"UTF-16", "\xff\xfe" + strings.Join(strings.Split(two, ""), "\x00") + "\x00", nil},
		{"gzip", zipped(t, "\uFEFF"+two), nil},
		{"joined gzip files", zipped(t, cleanLine+"\n") + zipped(t, cleanLine), nil},
		{"two servers' lines", cleanLine + "\r\n" + caddyLine + "\r\n", nil},
		{"upper case", strings.ToUpper(two), nil},
		{"long line", editedLine("GET /", "GET /"+strings.Repeat("a", 200_000)) + "\n" + cleanLine, nil},
		{"too long", tooLong + "\n" + two + tooLong, []string{"line 1: longer than 1 MiB", "line 4: longer than 1 MiB"}},
		{"junk", "\n\x1b[2J\n" + two, []string{"line 2: not in the combined format"}},
	} {
		got, err := tallyLog(strings.NewReader(test.log), verify.LohiSoftBot())
		if err != nil || got.claims[netip.MustParseAddr("192.0.2.1")] != 2 || !slices.Equal(got.samples, test.samples) {
			t.Errorf("%s: got %+v, %v", test.name, got, err)
		}
	}
}

func TestTallyCountsEveryUnreadableLineButShowsFew(t *testing.T) {
	got, err := tallyLog(strings.NewReader(strings.Repeat("junk\n", 100)), verify.LohiSoftBot())
	var report strings.Builder
	got.report(&report, "LohiSoftBot", nil)
	if err != nil || !strings.Contains(report.String(), "Unreadable lines: 100\n") || !strings.HasSuffix(report.String(), "and 95 more\n") {
		t.Errorf("got %v and:\n%s", err, &report)
	}
}

func TestTallyKeepsWhatWasReadBeforeAnError(t *testing.T) {
	broken := errors.New("the disk is gone")
	got, err := tallyLog(io.MultiReader(strings.NewReader(cleanLine+"\n"), iotest.ErrReader(broken)), verify.LohiSoftBot())
	if got.requests != 1 || !errors.Is(err, broken) {
		t.Errorf("got %+v, %v", got, err)
	}
}
