package run

import (
	"errand/internal/base/money"
)

// A scheduler shares the budget among sites as if they took one page each in turn, in the order that they were found.
// A fast site may read ahead of the others, but only while enough money is left for the pages that they are behind by.
// So a ceiling buys the same pages whichever site answers first, and one long list cannot use it all.
type scheduler struct {
	*budget
	pagePrice money.USD
	turns     map[int]int // how many each site has had, until it leaves
}

// newScheduler counts the pages that the readers have had before, so that a restart forgets no turn that is owed.
func newScheduler(p *budget, pagePrice money.USD, sites [][]*reader) *scheduler {
	r := &scheduler{p, pagePrice, map[int]int{}}
	for site, readers := range sites {
		for _, reader := range readers {
			r.turns[site] += reader.walk.Hops + reader.walk.Pages
		}
	}
	return r
}

// reservePage reserves the price of a site's next page, and tells whether the budget covers it.
func (r *scheduler) reservePage(site int, price money.USD) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for owed := r.owedToOthers(site); owed > 0 && r.free < price+owed; owed = r.owedToOthers(site) {
		r.settled.Wait()
	}
	taken := r.reserveLocked(price)
	r.turns[site]++
	r.settled.Broadcast()
	return taken
}

// owedToOthers is the price of the other sites' pages that come before this site's next one.
func (r *scheduler) owedToOthers(site int) (sum money.USD) {
	for other, had := range r.turns {
		due := r.turns[site]
		if other < site {
			due++
		}
		sum += money.USD(max(due-had, 0)) * r.pagePrice
	}
	return sum
}

func (r *scheduler) leave(site int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.turns, site)
	r.settled.Broadcast()
}
