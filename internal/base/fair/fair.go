// Package fair shares a limited resource between tenants, so that none can take all of it.
// A Pool is a weighted semaphore with two rules: a tenant holds at most three quarters of what
// the others leave free, and whoever holds least is served first.
package fair

import (
	"cmp"
	"context"
	"slices"
	"sync"
)

// Pool is a capacity, in any unit, shared between tenants of type K.
type Pool[K comparable] struct {
	mu       sync.Mutex
	capacity int64
	free     int64
	held     map[K]int64
	waiting  []*waiter[K]
}

type waiter[K comparable] struct {
	tenant  K
	amount  int64
	granted chan struct{}
}

// New makes a pool of that capacity.
func New[K comparable](capacity int64) *Pool[K] {
	return &Pool[K]{capacity: capacity, free: capacity, held: map[K]int64{}}
}

// Capacity is the most that one Acquire may ask for.
func (p *Pool[K]) Capacity() int64 { return p.capacity }

// Acquire waits until the tenant may take the amount, or ctx ends.
// A caller that holds a part and waits for more can deadlock with another that does the same.
func (p *Pool[K]) Acquire(ctx context.Context, tenant K, amount int64) error {
	if p.TryAcquire(tenant, amount) {
		return nil
	}
	w := &waiter[K]{tenant, amount, make(chan struct{})}
	p.mu.Lock()
	p.waiting = append(p.waiting, w)
	p.grant()
	p.mu.Unlock()
	select {
	case <-w.granted:
		return nil
	case <-ctx.Done():
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.Index(p.waiting, w); i >= 0 {
		p.waiting = slices.Delete(p.waiting, i, i+1)
	} else {
		p.take(tenant, -amount)
	}
	p.grant()
	return context.Cause(ctx)
}

// TryAcquire takes the amount only if that needs no wait, and passes nobody with a better claim.
func (p *Pool[K]) TryAcquire(tenant K, amount int64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	goesFirst := func(w *waiter[K]) bool { return p.held[w.tenant] <= p.held[tenant] }
	if !p.allows(tenant, amount) || slices.ContainsFunc(p.waiting, goesFirst) {
		return false
	}
	p.take(tenant, amount)
	return true
}

// Release gives back all or part of what the tenant took.
func (p *Pool[K]) Release(tenant K, amount int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.take(tenant, -amount)
	p.grant()
}

func (p *Pool[K]) allows(tenant K, amount int64) bool {
	held := p.held[tenant]
	withinShare := held == 0 || 4*(held+amount) <= 3*(held+p.free)
	return amount <= p.free && withinShare
}

func (p *Pool[K]) take(tenant K, amount int64) {
	p.free -= amount
	p.held[tenant] += amount
	if p.held[tenant] == 0 {
		delete(p.held, tenant)
	}
}

// grant stops at the first waiter that does not fit, so that small amounts cannot starve a large one.
func (p *Pool[K]) grant() {
	for len(p.waiting) > 0 {
		next := slices.MinFunc(p.waiting, func(a, b *waiter[K]) int { return cmp.Compare(p.held[a.tenant], p.held[b.tenant]) })
		if !p.allows(next.tenant, next.amount) {
			return
		}
		p.take(next.tenant, next.amount)
		i := slices.Index(p.waiting, next)
		p.waiting = slices.Delete(p.waiting, i, i+1)
		close(next.granted)
	}
}
