package research

import (
	"sync"

	"errand/internal/base/money"
)

// A purse is what is left of a run's ceiling. Each step takes its worst case out before it acts
// and settles afterwards, so steps that run side by side cannot overspend between them.
type purse struct {
	mu      sync.Mutex
	settled sync.Cond
	free    money.USD
	out     money.USD
}

func newPurse(amount money.USD) *purse {
	p := &purse{free: amount}
	p.settled.L = &p.mu
	return p
}

// take tells whether price could be taken. It waits rather than refuse while money that is out may yet come back.
func (p *purse) take(price money.USD) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.takeLocked(price)
}

func (p *purse) takeLocked(price money.USD) bool {
	for p.free < price && p.free+p.out >= price {
		p.settled.Wait()
	}
	if p.free < price {
		return false
	}
	p.free, p.out = p.free-price, p.out+price
	return true
}

// takeShare takes one of so many equal parts of what is free, and never waits.
func (p *purse) takeShare(parts money.USD) money.USD {
	p.mu.Lock()
	defer p.mu.Unlock()
	share := p.free / parts
	p.free, p.out = p.free-share, p.out+share
	return share
}

// settle puts back what a step took and did not spend.
func (p *purse) settle(taken, spent money.USD) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free, p.out = p.free+taken-spent, p.out-taken
	p.settled.Broadcast()
}
