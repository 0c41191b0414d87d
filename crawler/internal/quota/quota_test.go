package quota

import (
	"testing"
	"testing/synctest"
)

func TestGreedyAccountsCannotTakeAnotherOnesAllowance(t *testing.T) {
	pool := NewPool(Allowance)
	greedy, other := pool.Open(100*Allowance), pool.Open(100*Allowance)
	if !greedy.Take(2*Allowance) || greedy.Take(1) {
		t.Error("the greedy account did not get exactly its allowance and the pool")
	}
	if !other.Take(Allowance) || other.Take(1) {
		t.Error("the other did not get exactly its allowance")
	}
	greedy.Close()
	if !other.Take(Allowance) {
		t.Error("the pool was not refilled")
	}
	if small := pool.Open(10); !small.Take(10) || small.Take(1) {
		t.Error("an account's own limit does not hold")
	}
}

func TestBorrowWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, done := NewPool(10), make(chan error, 2)
		for range 2 {
			go func() { done <- pool.Borrow(t.Context(), 7) }()
		}
		synctest.Wait()
		if len(done) != 1 || !pool.HasWaiters() {
			t.Errorf("%d have borrowed", len(done))
		}
		pool.Return(7)
		synctest.Wait()
		if len(done) != 2 || pool.HasWaiters() {
			t.Errorf("%d have borrowed", len(done))
		}
	})
}
