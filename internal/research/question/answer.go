package question

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/base/value"
	"errand/internal/research/extract"
)

// An Answer is the reply to a narrow or an ask.
type Answer struct {
	Text      string
	Rows      []extract.Row  // at most MaxRows
	Citations []string       // the ids of Rows
	Matched   int            // rows that fit, shown or not
	Unchecked int            // rows that do not say
	Presumed  map[string]int // rows that were kept or left out on a presumption, by Verdict.Doubt
}

// MaxRows is how many rows, or groups, an answer shows.
const MaxRows = 25

const confusion = `That was not understood. Narrow the rows ("only those under $15"), ask about them ("which is the cheapest?", ` +
	`"how many by brand?", "what is the average price?") or look further ("also search for teapots"). To page through the rows, use get_rows.`

// Answer works the follow-up out over the rows, holding few of them at a time.
// It goes through them twice if the follow-up looks for words.
func (f FollowUp) Answer(rows iter.Seq[extract.Row]) Answer {
	if f.Intent != Narrow && f.Intent != Ask {
		return Answer{Text: confusion}
	}
	criteria := f.Parsed
	criteria.Order = nil // rows are ordered here, within each currency
	j, l, wordy := NewJudge(criteria), newList(extract.Page{}, nil), false
	for _, t := range j.tests {
		t.each(func(t *test) { wordy = wordy || t.wanted != nil })
	}
	if wordy {
		for row := range rows {
			j.survey(rowSheet(row, l))
		}
	}
	t, presumed := f.newTally(), map[string]int{}
	for row := range rows {
		s := rowSheet(row, l)
		v := j.judge(s)
		if t.seen++; v.Truth == filter.Unknown {
			t.unchecked++
			continue
		}
		if doubt := v.Doubt(); doubt != "" {
			presumed[doubt]++
		}
		if v.Truth == filter.Yes {
			t.add(s)
		}
	}
	a := t.answer()
	a.Presumed = presumed
	for _, row := range a.Rows {
		a.Citations = append(a.Citations, row.ID)
	}
	if a.Unchecked = t.unchecked; a.Unchecked > 0 {
		a.Text += fmt.Sprintf(" Left out: %s that could not be checked.", value.Counted(a.Unchecked, "row"))
	}
	unproved := 0
	for _, rows := range presumed {
		unproved += rows
	}
	if unproved > 0 {
		a.Text += fmt.Sprintf(" Presumed, not proved, for %s.", value.Counted(unproved, "row"))
	}
	for _, caveat := range f.Parsed.Caveats() {
		a.Text += " Note: " + caveat + "."
	}
	return a
}

// A tally gathers the rows that fit, by group and by unit: amounts in two currencies never meet.
type tally struct {
	FollowUp
	measured, ordered        *test
	shown                    int
	seen, matched, unchecked int
	ranges                   int // rows whose amount is a range
	groups                   map[groupKey]*group
}

type groupKey struct{ name, unit string }

type group struct {
	name    string
	unit    unit
	per     string
	first   int // when its first row came
	rows    int
	numbers []float64
	best    []ranked
	tied    int // rows with the best rank
}

type ranked struct {
	row      extract.Row
	rank     float64
	evidence string
	amount   float64
}

func (f FollowUp) newTally() *tally {
	t := &tally{FollowUp: f, groups: map[groupKey]*group{}, shown: min(cmp.Or(f.Parsed.Limit, MaxRows), MaxRows)}
	if f.measure != "" && f.measure != count && f.measure != values {
		t.measured = compile(Criterion{Kind: Number, Field: f.of.name})
	}
	if o := f.Parsed.Order; o != nil {
		t.ordered = compile(Criterion{Kind: Number, Field: o.Field})
	}
	if f.by != "" {
		t.shown = 1
	}
	return t
}

func (t *tally) add(s *sheet) {
	entry, amount := ranked{row: s.row}, figure{}
	if t.ordered != nil {
		f, ok := t.ordered.figure(s)
		entry.rank, _ = f.place()
		switch amount, entry.evidence = f, f.evidence; {
		case !ok && !t.Parsed.Order.Loose:
			t.unchecked++
			return
		case !ok:
			entry.rank = lastRank
		case t.Parsed.Order.Desc:
			entry.rank = -entry.rank
		}
	}
	if t.measured != nil {
		var ok bool
		if amount, ok = t.measured.figure(s); !ok || math.IsInf(amount.high, 0) || t.of.sort == dated {
			t.unchecked++
			return
		}
		if amount.low != amount.high {
			amount.low, t.ranges = (amount.low+amount.high)/2, t.ranges+1
		}
		if amount.outOf > 0 {
			amount.low *= 5 / amount.outOf
		}
	}
	if facts := s.named(t.of.name, t.of); t.measure == values {
		if entry.evidence = "no " + t.of.name + " given"; len(facts) > 0 {
			entry.evidence = facts[0].quote()
		}
	}
	name := ""
	if t.by != "" {
		if name = groupOf(s, t.by); name == "" {
			t.unchecked++
			return
		}
	}
	t.matched++
	k := groupKey{strings.ToLower(name), amount.unit.dimension + amount.per}
	g := t.groups[k]
	if g == nil {
		g = &group{name: name, unit: amount.unit, per: amount.per, first: t.matched}
		t.groups[k] = g
	}
	if g.rows++; t.measured != nil {
		entry.amount = amount.key() / cmp.Or(g.unit.factor, 1)
		g.numbers = append(g.numbers, entry.amount)
	}
	g.offer(entry, t.shown)
}

func groupOf(s *sheet, by string) string {
	named := fieldOf(tokenize(by))
	if length := map[string]int{"year": 4, "month": 7, "day": 10, "date": 10}[key(by)]; length > 0 {
		day, ok := compile(Criterion{Field: dateField}).figure(s)
		n := int(day.low)
		if iso := fmt.Sprintf("%04d-%02d-%02d", n/1e4, n/100%100, n%100); ok && (day.low == day.high || length == 4) {
			return iso[:length]
		}
		return ""
	}
	if facts := s.named(by, named); len(facts) > 0 {
		return fmt.Sprintf("%.80s", spell(facts[0].value))
	}
	if named.name == "source" {
		return s.host()
	}
	return ""
}

// offer keeps the best few rows, earlier ones first among equals.
func (g *group) offer(entry ranked, most int) {
	switch {
	case len(g.best) == 0 || entry.rank < g.best[0].rank:
		g.tied = 1
	case entry.rank == g.best[0].rank:
		g.tied++
	}
	at := len(g.best)
	for at > 0 && entry.rank < g.best[at-1].rank {
		at--
	}
	if at < most {
		g.best = slices.Insert(g.best[:min(len(g.best), most-1)], at, entry)
	}
}
