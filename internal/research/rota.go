package research

import "errand/internal/base/money"

// A rota shares a purse among sites as if they took a page each in turn, in the order that they were found. A site runs
// ahead only while the purse also covers the turns that it passes. So a ceiling buys the same pages
// whichever site answers first, and a fast, long list cannot starve the others.
type rota struct {
	*purse
	pagePrice money.USD
	turns     map[int]int // how many each site has had, until it leaves
}

// newRota counts the pages that the readers have had before, so that a restart forgets no turn that is owed.
func newRota(p *purse, pagePrice money.USD, sites [][]*reader) *rota {
	r := &rota{p, pagePrice, map[int]int{}}
	for site, readers := range sites {
		for _, reader := range readers {
			r.turns[site] += reader.walk.Hops + reader.walk.Pages
		}
	}
	return r
}

// takeTurn is the purse's take for a site's next page.
func (r *rota) takeTurn(site int, price money.USD) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for owed := r.owed(site); owed > 0 && r.free < price+owed; owed = r.owed(site) {
		r.settled.Wait()
	}
	taken := r.takeLocked(price)
	r.turns[site]++
	r.settled.Broadcast()
	return taken
}

// owed is the price of the turns that come before a site's next.
func (r *rota) owed(site int) (sum money.USD) {
	for other, had := range r.turns {
		due := r.turns[site]
		if other < site {
			due++
		}
		sum += money.USD(max(due-had, 0)) * r.pagePrice
	}
	return sum
}

func (r *rota) leave(site int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.turns, site)
	r.settled.Broadcast()
}
