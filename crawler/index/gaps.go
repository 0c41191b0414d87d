package index

import (
	"context"
	"encoding/binary"
	"slices"
)

// wipeStep is how many of the file's pages one transaction of wipeGaps reads.
const wipeStep = 1000

// mostPages is the size (128 GiB) up to which the first byte of a page tells a
// b-tree page from the others, which begin with a page number of four bytes.
const mostPages = 1<<25 - 1

// wipeGaps overwrites the unused middle of each b-tree page in the file.
//
// When SQLite moves rows between pages it may leave copies there, which
// secure_delete does not find when the rows are deleted. VACUUM would remove
// them too, but would stop the crawl and every opt-out while it copies the file.
func (x *Index) wipeGaps(ctx context.Context) error {
	for first, more := 2, true; more; first += wipeStep { // page 1 has only the schema
		err := x.inBackground(ctx, func(t *txn) {
			pages := value[int](t, `PRAGMA page_count`)
			more = first <= pages && pages <= mostPages
			for n := first; more && n < first+wipeStep && n <= pages; n++ {
				page := value[[]byte](t, `SELECT data FROM sqlite_dbpage WHERE pgno = ?`, n)
				if unused := gap(page); slices.ContainsFunc(unused, func(b byte) bool { return b != 0 }) {
					clear(unused)
					t.exec(`UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?`, page, n)
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// gap returns the part of a b-tree page between its cell pointers and its
// cells, or nil for any other page. See section 1.6 of sqlite.org/fileformat.html.
func gap(page []byte) []byte {
	if len(page) == 0 {
		return nil
	}
	var header int
	switch page[0] {
	case 0x02, 0x05: // interior
		header = 12
	case 0x0a, 0x0d: // leaf
		header = 8
	default:
		return nil
	}
	from, to := header+2*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
	if from > to || to > len(page) {
		return nil
	}
	return page[from:to]
}
