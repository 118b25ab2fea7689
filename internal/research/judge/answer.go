package judge

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"errand/internal/base/filter"
	"errand/internal/base/measure"
	"errand/internal/base/value"
	"errand/internal/research/extract"
	"errand/internal/research/query"
)

// MaxRows is how many rows, or groups, a reply shows.
const MaxRows = 25

// A Reply answers a follow-up from a session's rows.
type Reply struct {
	Text      string
	Rows      []extract.Row  // at most MaxRows
	Matched   int            // rows that fit, shown or not
	Unchecked int            // rows that do not say what the follow-up asks
	Presumed  map[string]int // rows that were kept or left out on a presumption, by [Verdict.Doubt]
	// Unconfirmed counts the rows that fit the follow-up, but are unchecked for the session's own question.
	// They make the answer only if no qualified row fits.
	Unconfirmed int
}

// Answer sums up the rows that a query picks. Each row comes with its verdict in the session. Few are held at a time.
func Answer(q query.Query, s query.Summary, now time.Time, rows iter.Seq2[extract.Row, filter.Truth]) Reply {
	const batchSize = 1000
	list := New(query.Query{Criteria: q.Criteria}, now).List(Source{Named: true})
	sure, unsure := newTally(list, q, s), newTally(list, q, s)
	reply := Reply{Presumed: map[string]int{}}
	var batch []extract.Row
	var tallies []*tally
	flush := func() {
		for i, r := range list.survey(batch) {
			tallies[i].add(r, list.verdict(r), reply.Presumed)
		}
		batch, tallies = batch[:0], tallies[:0]
	}
	for row, truth := range rows {
		t := unsure
		if truth == filter.Yes {
			t = sure
		}
		if batch, tallies = append(batch, row), append(tallies, t); len(batch) == batchSize {
			flush()
		}
	}
	flush()

	chosen := sure
	if sure.matched == 0 && (unsure.matched > 0 || sure.seen == 0) {
		chosen = unsure
	}
	reply.Text, reply.Rows, reply.Matched = chosen.answer()
	reply.Unchecked, reply.Unconfirmed = chosen.unchecked, unsure.matched
	switch {
	case chosen == unsure && unsure.matched > 0:
		reply.Text += " These rows are unchecked for the session's question: no qualified row fits."
	case unsure.matched > 0:
		reply.Text += fmt.Sprintf(" Not counted: %s that would fit, but could not be checked for the session's question.", value.Counted(unsure.matched, "row"))
	}
	if reply.Unchecked > 0 {
		reply.Text += fmt.Sprintf(" Left out: %s that could not be checked.", value.Counted(reply.Unchecked, "row"))
	}
	presumed := 0
	for _, count := range reply.Presumed {
		presumed += count
	}
	if presumed > 0 {
		reply.Text += fmt.Sprintf(" Presumed, not proved, for %s.", value.Counted(presumed, "row"))
	}
	return reply
}

// A tally gathers the rows that fit, by group and by scale: amounts in two currencies never meet.
type tally struct {
	query.Summary
	query             query.Query
	sorted, measured  *sortKey
	grouped           *sortKey
	seen, matched     int
	unchecked, ranges int
	groups            map[[2]string]*group
}

type group struct {
	name    string
	sample  measure.Amount // for its unit
	order   int            // when its first row came
	rows    int
	numbers []float64
	best    []entry
	tied    int // rows with the best rank
}

type entry struct {
	row extract.Row
	position
	number float64
}

func newTally(l *List, q query.Query, s query.Summary) *tally {
	t := &tally{Summary: s, query: q, groups: map[[2]string]*group{}}
	if keys := q.Sort.Keys(); len(keys) > 0 {
		t.sorted = l.newSortKey(keys[0])
	}
	if s.Of != "" {
		t.measured = l.newSortKey(query.SortKey{Field: s.Of})
	}
	if s.By != "" {
		t.grouped = l.newSortKey(query.SortKey{Field: s.By})
	}
	return t
}

// computes reports whether the answer is a figure over the rows.
func (t *tally) computes() bool { return t.measured != nil && t.Measure != query.Lookup }

func (t *tally) add(r *record, v Verdict, presumed map[string]int) {
	t.seen++
	if doubt := v.Doubt(); doubt != "" && v.Truth != filter.Unknown {
		presumed[doubt]++
	}
	if v.Truth == filter.No {
		return
	}
	e, name, ok := t.read(r)
	if !ok || v.Truth == filter.Unknown {
		t.unchecked++
		return
	}
	t.matched++
	key := [2]string{strings.ToLower(name), e.scale}
	g := t.groups[key]
	if g == nil {
		g = &group{name: name, sample: e.amount.Amount, order: t.matched}
		t.groups[key] = g
	}
	if g.rows++; t.computes() {
		e.number = e.amount.Number
		if e.amount.High > e.number {
			e.number, t.ranges = (e.number+e.amount.High)/2, t.ranges+1
		}
		if e.amount.Unit != g.sample.Unit || e.amount.Per != g.sample.Per {
			e.number = yearly(e.amount.Unit.Base(e.number), e.amount.Per) / yearly(g.sample.Unit.Base(1), g.sample.Per)
		}
		g.numbers = append(g.numbers, e.number)
	}
	shown := min(cmp.Or(t.query.Limit, MaxRows), MaxRows)
	if t.By != "" {
		shown = 1
	}
	g.offer(e, shown)
}

func yearly(number float64, per measure.Period) float64 { return number * cmp.Or(per.PerYear(), 1) }

// read returns what the answer needs of a row, with its group's name. It reports false if the row does not say.
func (t *tally) read(r *record) (e entry, groupName string, ok bool) {
	e.row, ok = r.row, true
	if t.sorted != nil {
		if e.position, ok = t.sorted.position(r); !ok || e.guess {
			e.position, ok = position{rank: unranked}, t.query.Limit == 0
		}
	}
	if t.measured != nil {
		p, found := t.measured.ascending(r)
		found = found && !p.guess
		if t.computes() {
			e.amount, e.scale = p.amount, p.scale
			ok = ok && found && p.amount.field != nil && !math.IsInf(p.amount.High, 1)
		} else {
			e.evidence = cmp.Or(p.evidence, "no "+t.Of+" given")
		}
	}
	if t.grouped != nil {
		groupName = t.groupOf(r)
		ok = ok && groupName != ""
	}
	return e, groupName, ok
}

func (t *tally) groupOf(r *record) string {
	if layout := map[string]string{"year": "2006", "month": "2006-01", "day": time.DateOnly, "date": time.DateOnly}[t.By]; layout != "" {
		dates := newDateFinder("").find(r)
		if len(dates) == 0 || dates[0].guess || dates[0].yearless || dates[0].first.Format(layout) != dates[0].last.Format(layout) && !dates[0].run {
			return ""
		}
		return dates[0].first.Format(layout)
	}
	fields := fieldsCalled(r, t.grouped.figures.label)
	if len(fields) == 0 && slices.Contains(standIns["location"], t.By) {
		fields = fieldsCalled(r, newLabel("location"))
	}
	if len(fields) > 0 {
		return fmt.Sprintf("%.80s", spell(fields[0].value))
	}
	if t.By == "source" || t.By == "site" {
		_, address, _ := strings.Cut(r.row.Source.URL, "://")
		host, _, _ := strings.Cut(address, "/")
		return host
	}
	return ""
}

// offer keeps the best few rows, earlier ones first among equals.
func (g *group) offer(e entry, most int) {
	switch {
	case len(g.best) == 0 || e.rank < g.best[0].rank:
		g.tied = 1
	case e.rank == g.best[0].rank:
		g.tied++
	}
	at := len(g.best)
	for at > 0 && e.rank < g.best[at-1].rank {
		at--
	}
	if at < most {
		g.best = slices.Insert(g.best[:min(len(g.best), most-1)], at, e)
	}
}

func (t *tally) sortedGroups() []*group {
	return slices.SortedFunc(maps.Values(t.groups), func(a, b *group) int {
		order := b.rows - a.rows
		if t.computes() && t.By != "" {
			order = cmp.Compare(b.figure(t.Measure), a.figure(t.Measure))
		}
		if t.Ascending {
			order = -order
		}
		return cmp.Or(order, a.order-b.order)
	})
}
