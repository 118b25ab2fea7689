// Package fair shares a limited resource between tenants, so that none can take all of it.
// A Pool is a weighted semaphore with two rules: a tenant holds at most three quarters of what
// the others leave free, and whoever holds least is served first, equals taking turns.
package fair

import (
	"cmp"
	"context"
	"slices"
	"sync"
)

// Allows is the first rule: whether a tenant that holds so much may take the amount out of what is free.
func Allows(held, amount, free int64) bool {
	withinShare := held == 0 || 4*(held+amount) <= 3*(held+free)
	return amount <= free && withinShare
}

// Pool is a capacity, in any unit, shared between tenants of type K.
type Pool[K comparable] struct {
	mu       sync.Mutex
	capacity int64
	free     int64
	held     map[K]int64
	waiting  map[K][]*waiter
	// turns lists the tenants that wait, the one served longest ago first.
	turns []K
}

type waiter struct {
	amount  int64
	granted chan struct{}
}

// New makes a pool of that capacity.
func New[K comparable](capacity int64) *Pool[K] {
	return &Pool[K]{capacity: capacity, free: capacity, held: map[K]int64{}, waiting: map[K][]*waiter{}}
}

// Capacity is the most that one Acquire may ask for.
func (p *Pool[K]) Capacity() int64 { return p.capacity }

// Waiting counts the tenant's calls of Acquire that have not been served.
func (p *Pool[K]) Waiting(tenant K) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.waiting[tenant])
}

// Acquire waits until the tenant may take the amount, or ctx ends.
// A caller that holds a part and waits for more can deadlock with another that does the same.
func (p *Pool[K]) Acquire(ctx context.Context, tenant K, amount int64) error {
	if p.TryAcquire(tenant, amount) {
		return nil
	}
	w := &waiter{amount, make(chan struct{})}
	p.enqueue(tenant, w)
	select {
	case <-w.granted:
		return nil
	case <-ctx.Done():
		p.abandon(tenant, w)
		return context.Cause(ctx)
	}
}

// TryAcquire takes the amount only if that needs no wait, and passes nobody with a better claim.
func (p *Pool[K]) TryAcquire(tenant K, amount int64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	goesFirst := func(other K) bool { return p.held[other] <= p.held[tenant] }
	if !Allows(p.held[tenant], amount, p.free) || slices.ContainsFunc(p.turns, goesFirst) {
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

func (p *Pool[K]) enqueue(tenant K, w *waiter) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.waiting[tenant]) == 0 {
		p.turns = append(p.turns, tenant)
	}
	p.waiting[tenant] = append(p.waiting[tenant], w)
	p.grant()
}

// abandon withdraws a waiter, or undoes a grant that came too late.
func (p *Pool[K]) abandon(tenant K, w *waiter) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.Index(p.waiting[tenant], w); i >= 0 {
		p.dequeue(tenant, i)
	} else {
		p.take(tenant, -w.amount)
	}
	p.grant()
}

// dequeue removes a tenant's waiter, and sends the tenant to the back of the turns.
func (p *Pool[K]) dequeue(tenant K, i int) {
	p.turns = slices.DeleteFunc(p.turns, func(other K) bool { return other == tenant })
	p.waiting[tenant] = slices.Delete(p.waiting[tenant], i, i+1)
	if len(p.waiting[tenant]) == 0 {
		delete(p.waiting, tenant)
	} else {
		p.turns = append(p.turns, tenant)
	}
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
	for len(p.turns) > 0 {
		tenant := slices.MinFunc(p.turns, func(a, b K) int { return cmp.Compare(p.held[a], p.held[b]) })
		next := p.waiting[tenant][0]
		if !Allows(p.held[tenant], next.amount, p.free) {
			return
		}
		p.take(tenant, next.amount)
		p.dequeue(tenant, 0)
		close(next.granted)
	}
}
