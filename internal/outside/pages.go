package outside

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"path"
	"testing"
)

// A Page is a real page and what a browser's parser finds in it.
type Page struct {
	File, Title, Description string
	Headings                 []struct {
		Level int
		Text  string
	}
	HTML []byte `json:"-"`
}

// Pages returns the pages of pages.tar.gz.
func Pages(tb testing.TB) []Page {
	tb.Helper()
	unzipped, err := gzip.NewReader(bytes.NewReader(Read(tb, "pages.tar.gz")))
	if err != nil {
		tb.Fatal(err)
	}
	files := map[string][]byte{}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			files[path.Base(header.Name)], err = io.ReadAll(archive)
		}
		if err != nil {
			tb.Fatal(err)
		}
	}
	pages := Cases[Page](tb, files["expected.jsonl"])
	for i := range pages {
		pages[i].HTML = files[pages[i].File]
	}
	return pages
}
