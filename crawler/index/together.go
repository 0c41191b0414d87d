package index

import "context"

// mostTogether bounds a shared transaction, as nobody else can write meanwhile.
const mostTogether = 16

// A sharedChange is one that another caller's transaction has taken in.
type sharedChange struct {
	apply       func(*txn)
	isCommitted chan bool
}

// writeTogether applies a change of pages or links, and reindexes. Changes that are waiting join its
// transaction, which is much cheaper than one for each: they touch many of the same words and file pages.
// If a shared transaction fails, each change is tried again alone, so that it gets only its own error.
func (x *Index) writeTogether(ctx context.Context, change func(*txn)) error {
	own := sharedChange{change, make(chan bool, 1)}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case x.joining <- own:
	case x.leading <- struct{}{}:
		if shared, err := x.lead(ctx, own); shared == 1 {
			return err
		}
	}
	if <-own.isCommitted {
		return nil
	}
	return x.write(ctx, func(t *txn) {
		change(t)
		t.reindex()
	})
}

// lead commits first and the changes that join it, and tells each how that went.
func (x *Index) lead(ctx context.Context, first sharedChange) (shared int, err error) {
	changes, isCommitted := []sharedChange{first}, false
	defer func() { // also after a panic
		<-x.leading
		for _, c := range changes {
			c.isCommitted <- isCommitted
		}
	}()
	err = x.write(ctx, func(t *txn) {
		for i := 0; i < len(changes); i++ {
			if changes[i].apply(t); t.err == nil && len(changes) < mostTogether {
				select {
				case next := <-x.joining:
					changes = append(changes, next)
				default:
				}
			}
		}
		t.reindex()
	})
	isCommitted = err == nil
	return len(changes), err
}
