package list

import (
	"fmt"
	"testing"

	"github.com/lohisoft/lohibot/crawler"
)

func TestHandoverGivesAResultOnceAndOnlyForTheSameBytes(t *testing.T) {
	var h handover
	var results []*crawler.Result
	var rows [][]byte
	for i := range mostHandedOver + 1 {
		r := &crawler.Result{Site: fmt.Sprintf("s%d.test", i)}
		packed, err := r.Pack()
		if err != nil {
			t.Fatal(err)
		}
		h.keep(packed, r)
		results, rows = append(results, r), append(rows, packed)
	}
	for _, c := range []struct {
		name   string
		row    int
		isKept bool
	}{{"pushed out", 0, false}, {"kept", 7, true}, {"given before", 7, false}} {
		got, err := h.unpack(rows[c.row])
		if err != nil || got.Site != results[c.row].Site || (got == results[c.row]) != c.isKept {
			t.Errorf("%s: got %+v, %v", c.name, got, err)
		}
	}
	if got, err := h.unpack([]byte(`{"Site":"s8.test","Purge":["a.test"]}`)); err != nil || len(got.Purge) != 1 {
		t.Errorf("a row that an opt-out has changed: got %+v, %v", got, err)
	}
}
