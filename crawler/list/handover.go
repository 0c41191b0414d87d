package list

import (
	"bytes"
	"slices"
	"sync"

	"github.com/lohisoft/lohibot/crawler"
)

// A handover keeps the results that this process has just put in the outbox, so
// that it need not unpack them again. The outbox stays the authority: a result is
// used only if its row still has the same bytes, which an opt-out would change.
type handover struct {
	mu      sync.Mutex
	waiting []packedResult // the oldest first
}

type packedResult struct {
	packed []byte
	result *crawler.Result
}

// mostHandedOver bounds what piles up when other workers do the delivering.
const mostHandedOver = 100

func (h *handover) keep(packed []byte, r *crawler.Result) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.waiting) == mostHandedOver {
		h.waiting = slices.Delete(h.waiting, 0, 1)
	}
	h.waiting = append(h.waiting, packedResult{packed, r})
}

// unpack gives each kept result out once, as a sink may change it.
func (h *handover) unpack(packed []byte) (*crawler.Result, error) {
	h.mu.Lock()
	i := slices.IndexFunc(h.waiting, func(p packedResult) bool { return bytes.Equal(p.packed, packed) })
	if i < 0 {
		h.mu.Unlock()
		return crawler.UnpackResult(packed)
	}
	defer h.mu.Unlock()
	r := h.waiting[i].result
	h.waiting = slices.Delete(h.waiting, i, i+1)
	return r, nil
}
