package run

import (
	"sync"

	"errand/internal/base/money"
)

// A budget is what is left of a run's ceiling. Each step takes its worst case out before it acts
// and settles afterwards, so steps that run side by side cannot overspend between them.
type budget struct {
	mu       sync.Mutex
	settled  sync.Cond
	free     money.USD
	reserved money.USD
	refused  bool // a step could not be paid for
}

func newBudget(amount money.USD) *budget {
	b := &budget{free: amount}
	b.settled.L = &b.mu
	return b
}

// reserve tells whether price could be taken. It waits rather than refuse while money that is out may yet come back.
func (b *budget) reserve(price money.USD) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.reserveLocked(price)
}

func (b *budget) reserveLocked(price money.USD) bool {
	for b.free < price && b.free+b.reserved >= price {
		b.settled.Wait()
	}
	if b.free < price {
		b.refused = true
		return false
	}
	b.free, b.reserved = b.free-price, b.reserved+price
	return true
}

// reserveShare takes one of so many equal parts of what is free, and never waits.
func (b *budget) reserveShare(parts money.USD) money.USD {
	b.mu.Lock()
	defer b.mu.Unlock()
	share := b.free / parts
	b.free, b.reserved = b.free-share, b.reserved+share
	return share
}

// settle puts back what a step took and did not spend.
func (b *budget) settle(taken, spent money.USD) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.free, b.reserved = b.free+taken-spent, b.reserved-taken
	b.settled.Broadcast()
}
