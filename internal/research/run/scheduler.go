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
func newScheduler(b *budget, pagePrice money.USD, sites [][]*reader) *scheduler {
	s := &scheduler{b, pagePrice, map[int]int{}}
	for site, readers := range sites {
		for _, reader := range readers {
			s.turns[site] += reader.walk.Hops + reader.walk.Pages
		}
	}
	return s
}

// reservePage reserves the price of a site's next page, and tells whether the budget covers it.
func (s *scheduler) reservePage(site int, price money.USD) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for owed := s.owedToOthers(site); owed > 0 && s.free < price+owed; owed = s.owedToOthers(site) {
		s.settled.Wait()
	}
	taken := s.reserveLocked(price)
	s.turns[site]++
	s.settled.Broadcast()
	return taken
}

// owedToOthers is the price of the other sites' pages that come before this site's next one.
func (s *scheduler) owedToOthers(site int) (sum money.USD) {
	for other, had := range s.turns {
		due := s.turns[site]
		if other < site {
			due++
		}
		sum += money.USD(max(due-had, 0)) * s.pagePrice
	}
	return sum
}

func (s *scheduler) leave(site int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.turns, site)
	s.settled.Broadcast()
}
