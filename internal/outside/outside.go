// Package outside gives tests the cases that other projects have published.
// They are not part of this repository; docs/testing.md lists them.
package outside

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// Read returns a file from the folder that $LOHIBOT_DATA names, and skips the
// test if that is not set.
func Read(tb testing.TB, name string) []byte {
	tb.Helper()
	dir := os.Getenv("LOHIBOT_DATA")
	if dir == "" {
		tb.Skip("set LOHIBOT_DATA to the folder of outside test cases")
	}
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// Cases decodes JSON Lines, and fails the test if there are none.
func Cases[T any](tb testing.TB, lines []byte) []T {
	tb.Helper()
	var cases []T
	for line := range bytes.Lines(lines) {
		var c T
		if err := json.Unmarshal(line, &c); err != nil {
			tb.Fatal(err)
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		tb.Fatal("no cases")
	}
	return cases
}
