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
	p := &budget{free: amount}
	p.settled.L = &p.mu
	return p
}

// reserve tells whether price could be taken. It waits rather than refuse while money that is out may yet come back.
func (p *budget) reserve(price money.USD) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.reserveLocked(price)
}

func (p *budget) reserveLocked(price money.USD) bool {
	for p.free < price && p.free+p.reserved >= price {
		p.settled.Wait()
	}
	if p.free < price {
		p.refused = true
		return false
	}
	p.free, p.reserved = p.free-price, p.reserved+price
	return true
}

// reserveShare takes one of so many equal parts of what is free, and never waits.
func (p *budget) reserveShare(parts money.USD) money.USD {
	p.mu.Lock()
	defer p.mu.Unlock()
	share := p.free / parts
	p.free, p.reserved = p.free-share, p.reserved+share
	return share
}

// settle puts back what a step took and did not spend.
func (p *budget) settle(taken, spent money.USD) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free, p.reserved = p.free+taken-spent, p.reserved-taken
	p.settled.Broadcast()
}
