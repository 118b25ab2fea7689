package question

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// prices finds what a row costs or pays.
func (t *test) prices(s *sheet) (found []figure) {
	for _, name := range [...]string{t.Field, priceField, salaryField, "amount"} {
		if name == "" {
			continue
		}
		for _, f := range s.named(name, labelOf(name).field) {
			found = append(found, s.figuresOf(f)...)
		}
		if len(found) > 0 {
			return append(found, s.reductions(found[0])...)
		}
	}
	// A title's "$40 rebate" is no price, and a page's prose holds many.
	for _, f := range s.where(func(f *fact) bool {
		return f.field.sort == 0 && !f.former && !f.numeral || f.field.sort == 0 && slices.Contains(f.stems, "text")
	}) {
		if ts := f.tokens(); len(f.text) < 60 && !slices.ContainsFunc(ts, func(t token) bool { return t.is("save|off|was|shipping|delivery|rebate|orders|coupon|over") }) {
			found = append(found, keep(s.figuresOf(f), func(f figure) bool { return f.unit.money() })...)
		}
		if key(f.text) == "free" && !s.ownPage {
			found = append(found, figure{evidence: f.quote()})
		}
	}
	return found
}

// discount works out the share that a row's former price was cut by.
func (s *sheet) discount() []figure {
	was, _ := s.row.Fields["original_price"].(float64)
	if s.price() <= 0 || was <= s.price() {
		return nil
	}
	cut := math.Round(100 * (1 - s.price()/was))
	return []figure{{low: cut, high: cut, unit: unitOf("%"), evidence: fmt.Sprintf("price: %s, down from %s", formatNumber(s.price()), formatNumber(was))}}
}

// reductions returns a row's further prices that may be the real one: a sale
// price, or one that is somewhat lower when none is marked as the former.
func (s *sheet) reductions(price figure) (found []figure) {
	for _, f := range s.where(func(f *fact) bool { return f.field.name == priceField && len(f.stems) > 1 && f.stems[1] == priceField }) {
		found = append(found, keep(s.figuresOf(f), func(f figure) bool { return f.unit == price.unit && f.high > 0 })...)
	}
	// A stray "/mo" means that one of the prices is an instalment.
	financed := slices.ContainsFunc(s.facts, func(f fact) bool { return strings.HasPrefix(f.text, "/mo") })
	if _, marked := s.row.Fields["original_price"]; marked && !financed {
		return found
	}
	for _, f := range s.where(func(f *fact) bool { return f.numeral && f.field.name == priceField }) {
		found = append(found, keep(s.figuresOf(f), func(f figure) bool {
			return f.unit == price.unit && f.per == price.per && (financed || f.high < price.low && f.high > price.low/2)
		})...)
	}
	return found
}
