package english

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"errand/internal/base/measure"
	"errand/internal/research/query"
)

// A period is the time from the start of first to the end of last.
type period struct {
	first, last query.When
	// needsLink is set for words that are a date only after a preposition: "2020", "May".
	needsLink bool
}

func at(w query.When) period { return period{first: w, last: w} }

func daysFromNow(n int) query.When { return query.When{Scale: query.Day, Relative: true, Number: n} }

func clock(hour, minute int) query.When {
	return query.When{Scale: query.Clock, Number: hour*60 + minute}
}

var (
	datePrepositions = []choice[query.Op]{
		{"in|on|during|from|of|at|for|within|over|throughout", query.Eq}, {"between", query.Between},
		{"before|prior to|earlier than|older than", query.Lt}, {"until|by the end of|before the end of|till|through|by|up to|up until|on or before|at or before|no later than", query.Lte},
		{"after|later than|newer than|more recent than", query.Gt}, {"since|since the start of|since the beginning of|on or after|at or after|no earlier than", query.Gte},
	}
	trailingPrepositions = []choice[query.Op]{
		{"or later|or after|or newer|and later|and after|onward|onwards", query.Gte}, {"or earlier|or before|or older|and earlier", query.Lte},
	}
)

// dateAt reads a date with its preposition, such as "since June" or "in the last 30 days".
func (r *reader) dateAt(c cursor, field string) (comparison, bool) {
	found := comparison{dated: true, Condition: query.Condition{Field: cmp.Or(field, dateField)}}
	if age, ok := ageAt(c, found); ok {
		return age, true
	}
	preposition := c.peek(0)
	op, linked := takeOne(&c, datePrepositions)
	from := c
	p, ok := r.takePeriod(&c)
	if ok && r.isInName(p, from, c) {
		return found, false
	}
	trailing, trails := r.takeOnwards(&c)
	isYear := p.first.Scale == query.Year && !p.first.Relative
	counts := r.content(c.peek(0)) && c.peek(0).plural()
	isAmount := counts || field != "" && !namesDate(field) || preposition.is("over|at|up|within|for")
	if n := c; n.take("to|through") && n.takeMonth() > 0 {
		p.needsLink = false
	}
	switch {
	case !ok, p.needsLink && !linked && !trails && (!namesDate(field) || !isYear):
		return found, false
	case isYear && p.needsLink && isAmount:
		return found, false // "between 1500 and 2000 reviews"
	}
	periods := []period{p}
	for n := c; n.take(",|or|and|, or|, and|to|through|until|-|–"); n = c {
		isRange := op == query.Between || !n.peek(-1).is(",|or|and")
		n.take("in|on")
		next, ok := r.takeNext(&n, periods[len(periods)-1])
		bounds := op != query.Eq && op != "" && op != query.Between // "before May, in Berlin" lists no dates
		if !ok || bounds || !p.first.Comparable(next.first) {
			break
		}
		if c = n; isRange {
			periods[len(periods)-1].last, op = next.last, query.Eq
			if isYear && r.content(c.peek(0)) && c.peek(0).plural() {
				return found, false
			}
		} else {
			periods = append(periods, next)
		}
	}
	if op == query.Between {
		return found, false
	}
	shareYear(periods)
	found.end, found.bare = c, !linked && !trails
	if p.first.Scale == query.Clock {
		found.Field = "time"
		if field != "" && field != startField && !strings.HasSuffix(field, "time") {
			found.Field = field
		}
	}
	return found.of(cmp.Or(trailing, op, query.Eq), periods)
}

// isInName reports whether the period between two places is a part of a name: "April Smith", "USA Today", "the 2024 election".
func (r *reader) isInName(p period, from, to cursor) bool {
	first, next := from.peek(0), to.peek(0)
	switch {
	case p.first.Relative:
		return first.proper() && from.at > 1 && from.peek(-1).proper()
	case p.first.Scale == query.Year:
		return p.needsLink && first.is("the") && r.content(next) && !next.plural()
	}
	_, dateFollows := r.takePeriod(&to)
	return first.proper() && to.at == from.at+1 && next.proper() && r.content(next) && !dateFollows
}

// takeOnwards reads "or after", unless it starts the next comparison: "or after June".
func (r *reader) takeOnwards(c *cursor) (query.Op, bool) {
	n := *c
	op, ok := takeOne(&n, trailingPrepositions)
	next := n
	if _, dateFollows := r.takePeriod(&next); !ok || dateFollows || n.peek(0).is("than") {
		return "", false
	}
	*c = n
	return op, true
}

func namesDate(field string) bool {
	return strings.HasSuffix(field, "date") || field == "deadline" || field == "year" || strings.HasSuffix(field, "ed") && field != "rated"
}

// of completes a comparison with an operator and the periods that it applies to.
func (found comparison) of(op query.Op, periods []period) (comparison, bool) {
	p := periods[0]
	values := func(all ...query.When) (vs []query.Value) {
		for _, w := range all {
			vs = append(vs, query.Time(w))
		}
		return vs
	}
	switch {
	case op == query.Lt || op == query.Gte:
		found.Op, found.Values = op, values(p.first)
	case op == query.Gt || op == query.Lte:
		found.Op, found.Values = op, values(p.last)
	case p.last.Scale == "": // "upcoming"
		found.Op, found.Values = query.Gte, values(p.first)
	case len(periods) == 1 && p.first == p.last:
		found.Op, found.Values = query.Eq, values(p.first)
	case len(periods) == 1 && p.first.Scale != query.Weekday:
		found.Op, found.Values = query.Between, values(p.first, p.last)
		return found, !found.Reversed()
	default:
		found.Op = query.In
		for _, p := range periods {
			if p.first != p.last && (p.first.Scale != query.Weekday || p.last.Scale != query.Weekday) {
				return found, false
			}
			for w := p.first; w != p.last; w.Number = (w.Number + 1) % 7 {
				found.Values = append(found.Values, query.Time(w))
			}
			found.Values = append(found.Values, query.Time(p.last))
		}
	}
	return found, !slices.ContainsFunc(found.Values, func(v query.Value) bool { return v.When.Scale == "" })
}

// shareYear gives the "June" of "June or July 2025" its year.
func shareYear(periods []period) {
	var all []*query.When
	for i := range periods {
		all = append(all, &periods[i].first, &periods[i].last)
	}
	known := slices.IndexFunc(all, func(w *query.When) bool { return w.Year > 0 })
	for i, w := range all {
		if known < 0 || w.Year > 0 || w.Month == 0 {
			continue
		}
		w.Year = all[known].Year
		if isRange := i/2 == known/2; isRange && i < known && w.Month > all[known].Month {
			w.Year--
		} else if isRange && i > known && w.Month < all[known].Month {
			w.Year++
		}
	}
}

// ageAt reads "older than a year", "less than 3 days old" and "3 days ago".
func ageAt(c cursor, found comparison) (comparison, bool) {
	op, _ := takeOne(&c, append([]choice[query.Op]{{"older than", query.Gt}, {"newer than", query.Lt}}, comparators...))
	aged := c.peek(-2).is("older|newer") && op != ""
	inDays := c.peek(0).figure.Unit.Symbol == "day"
	days, ok := c.takeDays(false)
	if !ok || !c.take("old|ago") && !aged {
		return found, false
	}
	// The greater the age, the earlier the date.
	ofDate := map[query.Op]query.Op{"": query.Eq, query.Eq: query.Eq, query.Gt: query.Lt, query.Gte: query.Lte, query.Lt: query.Gte, query.Lte: query.Gte}
	found.Op, ok = ofDate[cmp.Or(op, c.takeTrailing())]
	found.end, found.Values = c, []query.Value{query.Time(daysFromNow(-days))}
	return found, ok && (found.Op != query.Eq || inDays) // "a year ago" is no one day
}

// takeDays reads a length of time, as in "2 weeks" or "a year". If the unit may stand alone, "week" is one too.
func (c *cursor) takeDays(alone bool) (int, bool) {
	const secondsInDay, most = 24 * 60 * 60, 200_000
	n := *c
	counted := n.take("a|an|one")
	amount := n.peek(0).figure.Amount
	if n.peek(0).kind == word && (counted || alone) {
		amount.Number = 1
		amount.Unit, _ = measure.Named(n.peek(0).text)
	}
	days := math.Ceil(math.Floor(amount.Unit.Base(amount.Number)/secondsInDay*2) / 2)
	if amount.Unit.Dimension != measure.Duration || days > most || amount.Unit.Base(amount.Number) < secondsInDay { // dates are compared by the day
		return 0, false
	}
	c.at = n.at + 1
	return int(days), true
}
