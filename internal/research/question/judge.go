package question

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"errand/internal/base/filter"
	"errand/internal/research/extract"
)

// A test is a criterion made ready for many rows.
type test struct {
	Criterion
	parts  []*test
	field  field
	wanted *wanted
	term   filter.Term
	entity []string // the stems of what the question asks for
}

func compile(c Criterion) *test {
	t := &test{Criterion: c, field: fieldOf(tokenize(c.Field))}
	for _, part := range c.Parts {
		t.parts = append(t.parts, compile(part))
	}
	switch {
	case c.Kind.wordy():
		t.wanted = want(c)
	case c.Kind == Exact && c.Condition != nil:
		var err error
		if t.term, err = c.term(); err != nil {
			t.Kind = Unclear
		}
		t.field = fieldOf(tokenize(c.Condition.Field))
	}
	return t
}

func (t *test) each(visit func(*test)) {
	visit(t)
	for _, part := range t.parts {
		part.each(visit)
	}
}

func (t *test) run(s *sheet) outcome {
	var o outcome
	switch t.Kind {
	case Entity, Name, Topic, Feature, Mention:
		o = t.words(s)
	case Number:
		o = t.number(s)
	case Date:
		o = t.date(s)
	case Exact:
		o = t.exact(s)
	case Any, All:
		o = t.combine(s)
	default:
		return unknowable(notUnderstood)
	}
	if t.Not {
		o.truth = o.truth.Not()
	}
	return o
}

// combine settles Any by its surest yes and All by its surest no. Short of that, it is as sure as its weakest part.
func (t *test) combine(s *sheet) outcome {
	decisive := filter.Is(t.Kind == Any)
	all := outcome{truth: decisive.Not(), evidence: "nothing more is asked"}
	var likely outcome
	var evidence []string
	for _, part := range t.parts {
		switch o := part.run(s); {
		case o.truth == decisive && o.presumed == "":
			return o
		case o.truth == decisive:
			likely = cmp.Or(likely, o)
		case o.truth != filter.Unknown:
			evidence = append(evidence, o.evidence)
			if all.truth != filter.Unknown {
				all.presumed = cmp.Or(all.presumed, o.presumed)
			}
		case all.truth != filter.Unknown || all.final:
			all = o
		}
	}
	if all.truth != filter.Unknown && len(evidence) > 0 {
		all.evidence = strings.Join(distinct(evidence), "; ")
	}
	return cmp.Or(likely, all)
}

func (t *test) exact(s *sheet) outcome {
	facts := s.named(t.Condition.Field, t.field)
	if len(facts) == 0 {
		if t.term.Op == filter.Exists && !s.ownPage {
			return outcome{truth: t.term.Match(nil), evidence: "the row has no " + t.Condition.Field}
		}
		return unknown("the row has no " + t.Condition.Field)
	}
	return outcome{truth: t.term.Match(facts[0].value), evidence: facts[0].quote(), final: true}
}

// A Judge judges the rows of one search. It is safe for concurrent use.
//
// It remembers how each site's rows have used the question's words, since
// a row's silence means something only where other rows speak up. It also orders
// amounts of one scale only: the question's currency, or else the first list's.
type Judge struct {
	tests []*test
	order *Order
	by    *test
	// partial is set if some of the question was not understood. The rest may then be misread, and no row is left out on a presumption.
	partial bool

	mu       sync.Mutex
	habits   map[siteTest]habit
	currency string
	scale    *string
}

type siteTest struct {
	site string
	test *test
}

// NewJudge prepares to judge rows against a question.
func NewJudge(p Parsed) *Judge {
	j := &Judge{order: p.Order, partial: p.Hard(), habits: map[siteTest]habit{}}
	entity, question := tokenize(p.Entity).stems(), tokenize(p.Search)
	for _, c := range p.Criteria {
		root := compile(c)
		root.each(func(t *test) {
			if t.entity = entity; t.wanted != nil && t.Kind != Mention {
				t.wanted.compound(question)
			}
		})
		j.tests = append(j.tests, root)
		if unitOf(c.Unit).money() {
			j.currency = c.Unit
		}
	}
	if p.Order != nil {
		j.by = compile(Criterion{Kind: Number, Field: p.Order.Field})
	}
	return j
}

// Page judges the rows of one page, which may be zero if only the rows are at hand.
func (j *Judge) Page(page extract.Page, rows []extract.Row) []Verdict {
	list := newList(page, rows)
	sheets := make([]*sheet, len(rows))
	for i, row := range rows {
		sheets[i] = rowSheet(row, list)
		j.survey(sheets[i])
	}
	site := ""
	if page.URL != nil {
		site = page.URL.Host
	}
	j.recall(site, list)
	j.chooseCurrency(rows)
	verdicts := make([]Verdict, len(rows))
	for i, s := range sheets {
		verdicts[i] = j.judge(s)
	}
	return verdicts
}

// recall pools the habits that a list and the earlier pages of its site have shown.
func (j *Judge) recall(site string, l *list) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for t, u := range l.usages {
		u.join(j.habits[siteTest{site, t}])
		j.habits[siteTest{site, t}] = u.habit
	}
}

// chooseCurrency settles an order by money on the currency that most of the first list's rows are in.
func (j *Judge) chooseCurrency(rows []extract.Row) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.order == nil || j.by.field.sort != monetary || j.currency != "" {
		return
	}
	counts := map[string]int{}
	for _, row := range rows {
		if code, _ := row.Fields["currency"].(string); code != "" {
			if counts[code]++; counts[code] > counts[j.currency] {
				j.currency = code
			}
		}
	}
}

func (j *Judge) judge(s *sheet) Verdict {
	v := Verdict{Checks: make([]Check, 0, len(j.tests)+1)}
	for _, t := range j.tests {
		v.Checks = append(v.Checks, j.run(t, s).check(t.Text))
	}
	v.settle()
	if j.order != nil {
		rank, o := j.rank(s, v.Truth != filter.No)
		if v.Rank = rank; !j.order.Loose {
			v.Checks = append(v.Checks, o.check(j.order.Text))
			v.settle()
		}
	}
	return v
}

func (j *Judge) run(t *test, s *sheet) outcome {
	o := t.run(s)
	if j.partial && o.truth == filter.No && o.presumed != "" {
		return unknown(o.evidence)
	}
	return o
}

// Omits reports whether rows may qualify on what their list leaves out, which their own pages could overturn.
func (j *Judge) Omits() (omits bool) {
	for _, root := range j.tests {
		root.each(func(t *test) { omits = omits || t.Kind == Feature && t.Not })
	}
	return omits
}

const lastRank = math.MaxFloat32

// rank places a row in the order. A row that is out anyway does not choose the scale.
func (j *Judge) rank(s *sheet, contends bool) (float64, outcome) {
	f, ok := j.by.figure(s)
	if !ok {
		return lastRank, unknown("the row gives no " + j.order.Field)
	}
	place, scale := f.place()
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.currency == "" && f.unit.money() && contends {
		j.currency = f.unit.symbol
	}
	if f.unit.money() && j.currency != "" && j.currency != f.unit.symbol {
		return lastRank, unknowable(otherCurrency + ": " + f.evidence)
	}
	if j.scale == nil && contends {
		j.scale = &scale
	}
	if j.scale != nil && *j.scale != scale {
		return lastRank, unknowable("the amount is in another unit than the other rows': " + f.evidence)
	}
	if j.order.Desc {
		place = -place
	}
	return place, yes(f.evidence)
}

// Look tries a row's own page on the criteria that its list left unknown.
func (j *Judge) Look(row extract.Row, v Verdict, page extract.Page) Verdict {
	s := pageSheet(row, page)
	v.Checks = slices.Clone(v.Checks)
	for i, c := range v.Checks {
		if !c.worthOpening() {
			continue
		}
		var o outcome
		if i < len(j.tests) {
			o = j.run(j.tests[i], s)
		} else if j.order != nil {
			v.Rank, o = j.rank(s, true)
		} else {
			continue
		}
		switch o.final = true; {
		case o.truth != filter.Unknown:
			o.evidence = "its own page: " + o.evidence
		case c.Truth == filter.Unknown:
			o.evidence = c.Evidence + ", and its own page does not settle it"
		}
		v.Checks[i] = o.check(c.Criterion)
	}
	v.settle()
	return v
}
