package judge

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/base/measure"
	"errand/internal/base/value"
	"errand/internal/research/query"
)

// unranked is the rank of a row that lacks the sort's field. It comes last in either direction.
const unranked = 1e300

// Ranked reports whether the row has a value of the sort's first field.
func (v Verdict) Ranked() bool { return v.Rank != unranked }

// A sortKey reads one field of a sort.
type sortKey struct {
	query.SortKey
	figures *figureFinder
	dates   dateFinder
}

func (l *List) newSortKey(key query.SortKey) *sortKey {
	return &sortKey{key, l.newFigureFinder(key.Field, measure.Unit{}), newDateFinder(key.Field)}
}

// A position is a row's value of a sort's field.
type position struct {
	rank     float64
	scale    string // only positions of one scale compare: a currency with its period, or a dimension
	evidence string
	amount   reading // if it is a figure
	guess    bool
}

func (k *sortKey) position(r *record) (p position, ok bool) {
	p, ok = k.ascending(r)
	if k.Desc {
		p.rank = -p.rank
	}
	return p, ok
}

func (k *sortKey) ascending(r *record) (position, bool) {
	fields := fieldsCalled(r, k.figures.label)
	asksDate := len(k.dates.label.words) == 0 || namesDate(&field{label: k.dates.label.words}) && len(k.figures.find(r)) == 0
	if asksDate || len(fields) > 0 && len(r.datesIn(fields[0])) > 0 && !k.figures.wantsMoney() {
		if p, ok := k.date(r); ok || asksDate {
			return p, ok
		}
	}
	textual := len(fields) > 0 && (fields[0].isTitle() || len(fields[0].figures(r.list.convention)) == 0 && !isFree(fields[0]))
	if textual && !k.figures.wantsMoney() {
		// The alphabet says nothing of which size is the largest.
		return position{rank: alphabetical(fields[0].text), evidence: fields[0].quote(), guess: k.Desc && !fields[0].isTitle()}, true
	}
	readings := k.figures.find(r)
	if len(readings) == 0 {
		return position{}, false
	}
	found := readings[0]
	number := found.Number
	if k.Desc && !math.IsInf(found.High, 1) {
		number = found.High
	}
	rank := yearly(found.Unit.Base(number), found.Per)
	return position{rank: rank, scale: scaleOf(found.Amount), evidence: found.quote(), amount: found, guess: found.guess || !alike(readings)}, true
}

func (k *sortKey) date(r *record) (position, bool) {
	dates := k.dates.find(r)
	if len(dates) == 0 {
		return position{}, false
	}
	d := dates[0]
	guess := d.guess || slices.ContainsFunc(dates, func(other date) bool { return !other.run && !d.relative && !other.first.Equal(d.first) })
	if d.yearless {
		d.moveTo(nearestYear(d.first, r.fetched()))
	}
	if !d.run && d.first.IsZero() { // "30+ days ago"
		d.first = d.last
	}
	return position{rank: float64(d.first.Unix() + 60*int64(max(d.clock, 0))), evidence: d.field.quoteAt(d.Start, d.End), guess: guess}, true
}

// scaleOf names what an amount can be ordered with. Zero can be ordered with anything, and so has none.
func scaleOf(a measure.Amount) string {
	switch {
	case a.Number == 0 && a.Unit.Symbol == "", a.Unit.Dimension == measure.Score:
		return ""
	case a.Per != "" && a.Per.PerYear() == 0:
		return string(a.Unit.Dimension) + " per " + string(a.Per)
	}
	return string(a.Unit.Dimension)
}

// alphabetical ranks a text by as many of its first bytes as a float holds.
func alphabetical(text string) (rank float64) {
	const bytes = 6
	folded := value.Fold(text)
	for i := range bytes {
		if rank *= 256; i < len(folded) {
			rank += float64(folded[i])
		}
	}
	return rank
}

// rank gives the verdicts their places. With a limit, a row that has none might belong among the first, and is unknown.
func (l *List) rank(records []*record, verdicts []Verdict) {
	for n, key := range l.keys {
		positions, found := make([]position, len(records)), make([]bool, len(records))
		scales := map[string]int{}
		for i, r := range records {
			if positions[i], found[i] = key.position(r); found[i] && positions[i].scale != "" {
				scales[positions[i].scale]++
			}
		}
		scale := ""
		if n == 0 {
			scale = l.judge.rankingScale(scales)
		}
		for i, p := range positions {
			o := decided(true, p.evidence)
			if p.guess { // the row keeps its likely place, so that none behind it is sure of its own
				o = o.guess(notItsOwn)
			}
			switch {
			case !found[i], p.guess && l.judge.query.Limit == 0:
				p.rank, o = unranked, unknown(notSaid, "")
			case n == 0 && p.scale != "" && p.scale != scale && p.amount.Unit.IsMoney():
				p.rank, o = unranked, unknown(otherCurrency, p.evidence).forGood()
			case n == 0 && p.scale != "" && p.scale != scale:
				p.rank, o = unranked, unknown(otherUnit, p.evidence).forGood()
			}
			v := &verdicts[i]
			if n > 0 {
				v.Ties = append(v.Ties, p.rank)
				continue
			}
			if v.Rank = p.rank; l.judge.query.Limit > 0 {
				v.Checks = append(v.Checks, o.check(sortCheck+key.Field))
				v.Settle()
			}
		}
	}
}

// rankingScale returns the one scale in which all sources are ranked: the commonest of the first rows that were judged.
func (j *Judge) rankingScale(counts map[string]int) string {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.scale == "" {
		for scale, count := range counts {
			if count > counts[j.scale] || count == counts[j.scale] && scale < j.scale {
				j.scale = scale
			}
		}
	}
	return j.scale
}

// Compare orders two verdicts by the query's sort.
func Compare(a, b Verdict) int {
	return cmp.Or(cmp.Compare(a.Rank, b.Rank), slices.Compare(a.Ties, b.Ties))
}

// guessesPlace reports whether the row's rank rests on a figure or a date that may be of something else.
func (v Verdict) guessesPlace() bool {
	return slices.ContainsFunc(v.Checks, func(c Check) bool { return c.Truth == filter.Unknown && strings.HasPrefix(c.Criterion, sortCheck) })
}

const sortCheck = "sort by "

// A Cutoff applies a limit to the rows that are not rejected, which it must be given in the sort's order.
type Cutoff struct {
	Limit           int
	sure, contender int // rows so far that qualify, and that are unchecked and well might
}

// Place rejects a row that is past the limit. One that unchecked rows could push past it becomes unchecked too.
func (c *Cutoff) Place(v *Verdict) {
	name, qualified := fmt.Sprint(PlaceCheck, c.Limit), v.Truth == filter.Yes
	switch {
	case c.Limit <= 0, !v.Ranked():
		return
	case c.sure >= c.Limit && v.guessesPlace():
		return
	case c.sure >= c.Limit:
		v.Checks = append(v.Checks, decided(false, value.Counted(c.sure, "qualified row")+PlaceEvidence).check(name))
	case qualified && c.sure+c.contender >= c.Limit:
		v.Checks = append(v.Checks, leaning(true, "unchecked rows come"+PlaceEvidence, "").forGood().check(name))
	}
	if qualified && c.sure < c.Limit {
		c.sure++
	} else if !qualified && v.Contends() {
		c.contender++
	}
	v.Settle()
}
