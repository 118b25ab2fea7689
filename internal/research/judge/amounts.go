package judge

import (
	"math"
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/base/measure"
	"errand/internal/research/query"
)

// An amountTest compares a figure of the row with a condition's amounts.
type amountTest struct {
	*figureFinder
	query.Condition
	bestScore float64 // the highest rating in the list that names no scale
}

func (l *List) newAmountTest(c query.Condition) *amountTest {
	if c.Op == query.Between { // the unit of [10, "20 kg"] or ["10 kg", 20] is said once
		c.Values = []query.Value{inUnitOf(c.Values[0], c.Values[1]), inUnitOf(c.Values[1], c.Values[0])}
	}
	t := &amountTest{Condition: c, figureFinder: l.newFigureFinder(c.Field, c.Values[len(c.Values)-1].Amount.Unit)}
	if t.unit.Dimension == measure.Score {
		l.learners = append(l.learners, scoreScale{t})
	}
	return t
}

// inUnitOf gives a bare number the unit of another value.
func inUnitOf(v, other query.Value) query.Value {
	if v.Amount.Unit.Symbol != "" {
		return v
	}
	amount := *other.Amount
	amount.Number, other.Amount = v.Amount.Number, &amount
	return other
}

type scoreScale struct{ *amountTest }

func (s scoreScale) learn(r *record) {
	for _, found := range s.find(r) {
		s.bestScore = max(s.bestScore, found.Number)
	}
}

func (t *amountTest) apply(r *record) outcome {
	readings := t.find(r)
	if per := t.Values[len(t.Values)-1].Amount.Per; per.IsQuantity() {
		readings = unitPrices(r, per)
	}
	if len(readings) == 0 {
		return unknown(notSaid, "")
	}
	// A page that gives kilometres and miles has rounded both, so the unit that was asked for decides.
	if at := slices.IndexFunc(readings, func(r reading) bool { return r.Unit == t.unit }); at >= 0 && alike(readings) {
		readings = readings[at : at+1]
	}
	outcomes := make([]outcome, len(readings))
	for i, found := range readings {
		if outcomes[i] = t.compare(found); found.guess || found.byUnit && !t.inRange(*t.Values[len(t.Values)-1].Amount) {
			outcomes[i] = outcomes[i].guess(notItsOwn)
		}
	}
	o := agreed(outcomes)
	o.stated = true
	return o
}

// unitPrices returns what the row costs for a quantity, which is not its price.
func unitPrices(r *record, per measure.Period) (readings []reading) {
	for i := range r.fields {
		f := &r.fields[i]
		for _, figure := range f.figures(r.list.convention) {
			if figure.Per == per {
				readings = append(readings, reading{Figure: figure, field: f, guess: f.paged || !standsAlone(f, figure, 0, 1)})
			}
		}
	}
	return surest(readings)
}

func (t *amountTest) compare(found reading) outcome {
	// A caller who names a page and writes "$" means the dollars that the page writes so.
	inPageDollars := t.list.source.Named && t.Values[len(t.Values)-1].InAnyDollars() && found.Unit.IsMoney() && strings.HasPrefix(found.field.text, "$")
	if inPageDollars = inPageDollars && found.Unit != t.unit; inPageDollars {
		found.Unit = t.unit
	}
	wanted := make([]interval, len(t.Values))
	for i, v := range t.Values {
		number, obstacle := t.convert(*v.Amount, found)
		if obstacle != "" {
			return unknown(obstacle, found.quote()).forGood()
		}
		wanted[i] = interval{number, number}
	}
	o := leaning(true, partlyFits, found.quote())
	if truth := (interval{found.Number, found.High}).satisfies(t.Op, wanted, false); truth != filter.Unknown {
		o = decided(truth == filter.Yes, found.quote())
	}
	switch presumesCurrency := t.unit.IsMoney() && found.Unit.Symbol == "" && found.High != 0; {
	case presumesCurrency && t.list.source.Named, inPageDollars:
		return o.on(byCurrency)
	case presumesCurrency:
		return o.guess(otherCurrency)
	}
	return o
}

// convert expresses an amount in the terms of a reading, or says why it cannot.
func (t *amountTest) convert(amount measure.Amount, found reading) (number float64, obstacle string) {
	unit := found.Unit
	if unit.Symbol == "" {
		unit = t.impliedUnit(amount.Unit)
	}
	switch {
	case amount.Number == 0, found.High == 0 && amount.Unit.IsMoney():
		return amount.Number, "" // nothing is nothing in any unit
	case amount.Unit.Symbol == "", amount.Unit == unit:
		number = amount.Number
	case amount.Unit.Dimension == unit.Dimension:
		number = round(amount.Unit.Base(amount.Number) / unit.Factor)
	case amount.Unit.IsMoney():
		return 0, otherCurrency
	default:
		return 0, otherUnit
	}
	// Where only one side names a period, a gap wider than this shows that the other has another in mind.
	const widestGap = 4
	switch {
	case amount.Per == found.Per:
		return number, ""
	case amount.Per.PerYear() > 0 && found.Per.PerYear() > 0:
		return round(number * amount.Per.PerYear() / found.Per.PerYear()), ""
	case amount.Per == "" && found.Per != "week" && (number < widestGap*found.Number || found.Per == "year"):
		return number, ""
	case found.Per == "" && amount.Per != "week" && (found.Number < widestGap*number && number < widestGap*widestGap*found.Number):
		return number, ""
	}
	return 0, otherUnit
}

// impliedUnit is the unit of a bare number that was asked for in a unit. A weight of 900 could be anything.
func (t *amountTest) impliedUnit(asked measure.Unit) measure.Unit {
	switch {
	case asked.IsMoney(), asked.Dimension == measure.Percent:
		return asked
	case asked.Dimension == measure.Score && t.bestScore <= 5:
		return measure.OutOf(5)
	case asked.Dimension == measure.Score && t.bestScore <= 10:
		return measure.OutOf(10)
	}
	return measure.Unit{}
}

// round removes the noise of converting, so that 1,000 g is exactly 1 kg.
func round(number float64) float64 {
	const digits = 1e9
	return math.Round(number*digits) / digits
}

// An interval is the numbers or days from low to high, both included.
type interval struct{ low, high float64 }

// satisfies compares what a row gives with a condition's values. If the row's interval is a run, it fills all of it,
// and meets any value that it overlaps. If not, it is somewhere in it, and a partial fit is unknown.
func (have interval) satisfies(op query.Op, wanted []interval, run bool) filter.Truth {
	truth := func(always, never bool) filter.Truth {
		if always || never {
			return filter.Is(always)
		}
		return filter.Unknown
	}
	first := wanted[0]
	switch op {
	case query.Lt:
		return truth(have.high < first.low, have.low >= first.low)
	case query.Lte:
		return truth(have.high <= first.high, have.low > first.high)
	case query.Gt:
		return truth(have.low > first.high, have.high <= first.high)
	case query.Gte:
		return truth(have.low >= first.low, have.high < first.low)
	case query.Between:
		wanted = []interval{{first.low, wanted[1].high}}
	default:
	}
	some := filter.No
	for _, w := range wanted {
		apart := have.high < w.low || have.low > w.high
		some = some.Or(truth(w.low <= have.low && have.high <= w.high || run && !apart, apart))
	}
	if op.Negative() {
		return some.Not()
	}
	return some
}
