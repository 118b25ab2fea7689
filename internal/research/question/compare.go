package question

import (
	"cmp"
	"math"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/base/value"
)

func (t *test) number(s *sheet) outcome {
	figures := t.figures(s)
	if len(figures) == 0 {
		return unknown("the row gives no " + cmp.Or(t.Field, t.unnamed()))
	}
	exactly := t.single()
	first := t.compare(figures[0], s)
	for _, f := range figures[1:] {
		switch o := t.compare(f, s); {
		case exactly && first.truth == filter.Yes:
		case exactly && o.truth == filter.Yes: // "16GB RAM, 512GB SSD" is a 16GB laptop
			first = o
		case o.truth != first.truth:
			return unknown("the row gives several figures: " + strings.Join(distinct([]string{first.evidence, o.evidence}), "; "))
		}
	}
	return first
}

func (t *test) unnamed() string {
	if u := unitOf(t.Unit); u.symbol != "" && !u.money() {
		return u.dimension
	}
	return priceField
}

// compare brings a figure into the question's unit, if that can be done, and holds it against the bounds.
func (t *test) compare(f figure, s *sheet) outcome {
	asked, factor := unitOf(t.Unit), 1.0
	switch {
	case asked.symbol == "" || f.high == 0 && f.unit == unit{}: // "Free"
	case f.unit.dimension == asked.dimension:
		factor = f.unit.factor / asked.factor
	case asked.money() && f.unit.money():
		return unknowable(otherCurrency + ": " + f.evidence)
	case asked.money() && f.unit == unit{} && s.likelyCurrency(f) == asked.symbol:
		f.presumed = byCurrency
	default:
		return unknown("the row does not give it in a comparable unit: " + f.evidence)
	}
	bound := *cmp.Or(t.Gt, t.Gte, t.Lt, t.Lte, new(0.0))
	switch unlike := max(f.high, bound) > 8*min(f.high, bound); {
	case t.Per == f.per:
	case perYear[t.Per] > 0 && perYear[f.per] > 0:
		factor *= perYear[f.per] / perYear[t.Per]
	case t.Per != "" && f.per != "", unlike && bound > 0: // an hourly wage against a salary
		return unknowable(otherPeriod + f.evidence)
	case t.Per == "" && f.mayMeanLonger(bound) && t.hold(f.low*factor, f.high*factor) != t.hold(f.low*factor*longer[f.per], f.high*factor*longer[f.per]):
		return unknowable(otherPeriod + f.evidence)
	}
	if t.OutOf > 0 && f.outOf > 0 {
		factor = t.OutOf / f.outOf
	} else if t.OutOf > 0 && f.high > t.OutOf && t.field.name == ratingField && f.high <= 100 {
		return unknown("the rating is on another scale: " + f.evidence)
	}
	o := outcome{truth: t.hold(f.low*factor, f.high*factor), evidence: f.evidence}
	switch {
	case o.truth != filter.Unknown:
		return o.on(f.presumed)
	case f.starts && t.hold(f.low*factor, f.low*factor) == filter.Yes:
		return yes(f.evidence).on(byLowest)
	default:
		o.evidence = "only part of the range fits: " + f.evidence
	}
	return o
}

// single reports whether the bounds admit one number alone.
func (b Bounds) single() bool { return b.Gte != nil && b.Lte != nil && *b.Gte == *b.Lte }

// hold says whether all, none or part of a range is within the bounds.
func (b Bounds) hold(low, high float64) filter.Truth {
	// Converting units leaves dust: 1 kg must be 1000 g.
	order := func(n, bound float64) int {
		if math.Abs(n-bound) <= 1e-12*math.Abs(bound) {
			return 0
		}
		return cmp.Compare(n, bound)
	}
	tooLow := func(n float64) bool {
		return b.Gt != nil && order(n, *b.Gt) <= 0 || b.Gte != nil && order(n, *b.Gte) < 0
	}
	tooHigh := func(n float64) bool {
		return b.Lt != nil && order(n, *b.Lt) >= 0 || b.Lte != nil && order(n, *b.Lte) > 0
	}
	switch {
	case tooLow(high) || tooHigh(low):
		return filter.No
	case tooLow(low) || tooHigh(high):
		return filter.Unknown
	}
	return filter.Yes
}

var countryCurrencies = []meaning[string]{
	{"us", "USD"}, {"uk", "GBP"}, {"de|fr|nl|be|at|es|it|pt|ie|fi|gr", "EUR"}, {"ca", "CAD"}, {"au", "AUD"}, {"ch", "CHF"}, {"jp", "JPY"}, {"in", "INR"}, {"pl", "PLN"},
}

// likelyCurrency is what a bare price is in, going by the site's country. Elsewhere it is dollars, unless written 12,50.
func (s *sheet) likelyCurrency(f figure) string {
	host := s.host()
	ending := host[strings.LastIndexByte(host, '.')+1:]
	if code, n := lookup(tokens{{text: ending}}, 0, countryCurrencies); n > 0 || len(ending) == 2 && ending != "io" {
		return code
	}
	var survey value.Survey
	if survey.Add(f.evidence); survey.Convention().Decimal == value.Comma {
		return ""
	}
	return "USD"
}
