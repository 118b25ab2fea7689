package question

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"errand/internal/extract"
	"errand/internal/filter"
)

// A Verdict says whether a row qualifies, and why.
type Verdict struct {
	Truth  filter.Truth `json:"truth"`
	Checks []Check      `json:"checks,omitempty"` // one for each criterion, then one for a strict order
	Rank   float64      `json:"rank,omitempty"`   // lower comes first
}

// A Check is one criterion's outcome on one row.
type Check struct {
	Criterion string       `json:"criterion"`
	Truth     filter.Truth `json:"truth" jsonschema:"yes, no or unknown."`
	Evidence  string       `json:"evidence" jsonschema:"The page's words, or why they do not decide."`
	Final     bool         `json:"final,omitempty" jsonschema:"Unknown, and the row's own page would not help."`
}

// Reason says why a verdict is unknown. Rows that are unknown for the same criterion share it.
func (v Verdict) Reason() string {
	for _, c := range v.Checks {
		if v.Truth == filter.Unknown && c.Truth == filter.Unknown {
			if strings.HasPrefix(c.Evidence, otherCurrency) {
				return fmt.Sprintf("%.120q could not be decided: %s", c.Criterion, otherCurrency)
			}
			return fmt.Sprintf("%.120q could not be decided from what the pages say", c.Criterion)
		}
	}
	return ""
}

// WorthOpening reports whether the row's own page could settle a criterion of an unknown verdict.
func (v Verdict) WorthOpening() bool {
	return v.Truth == filter.Unknown && slices.ContainsFunc(v.Checks, func(c Check) bool { return c.Truth == filter.Unknown && !c.Final })
}

func (v *Verdict) settle() {
	v.Truth = filter.Yes
	for _, c := range v.Checks {
		v.Truth = v.Truth.And(c.Truth)
	}
}

// An outcome is a Check without its name.
type outcome struct {
	truth    filter.Truth
	evidence string
	final    bool
}

func yes(evidence string) outcome     { return outcome{truth: filter.Yes, evidence: evidence} }
func no(evidence string) outcome      { return outcome{truth: filter.No, evidence: evidence} }
func unknown(evidence string) outcome { return outcome{truth: filter.Unknown, evidence: evidence} }
func unknowable(why string) outcome   { return outcome{filter.Unknown, why, true} }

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
		return unknowable("this was not understood")
	}
	if t.Not {
		o.truth = o.truth.Not()
	}
	return o
}

func (t *test) combine(s *sheet) outcome {
	decisive := filter.Is(t.Kind == Any)
	all := outcome{truth: decisive.Not(), evidence: "nothing more is asked"}
	var evidence []string
	for _, part := range t.parts {
		switch o := part.run(s); {
		case o.truth == decisive:
			return o
		case o.truth != filter.Unknown:
			evidence = append(evidence, o.evidence)
		case all.truth != filter.Unknown || all.final:
			all = o
		}
	}
	if all.truth != filter.Unknown && len(evidence) > 0 {
		all.evidence = strings.Join(distinct(evidence), "; ")
	}
	return all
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
// It remembers which of the question's words each site's rows have used, since
// a row's silence means "no" only where other rows speak up. It also orders
// amounts of one scale only: the question's currency, or else the first that it meets.
type Judge struct {
	tests []*test
	order *Order
	by    *test

	mu       sync.Mutex
	spoken   map[spoken]bool
	currency string
	scale    *string
}

type spoken struct {
	site string
	test *test
}

// NewJudge prepares to judge rows against a question.
func NewJudge(p Parsed) *Judge {
	j := &Judge{order: p.Order, spoken: map[spoken]bool{}}
	entity := tokenize(p.Entity).stems()
	for _, c := range p.Criteria {
		root := compile(c)
		root.each(func(t *test) { t.entity = entity })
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
	list := newList()
	list.shared = sharedText(rows)
	if page.URL != nil {
		list.site = page.URL.Host
	}
	list.headings = sync.OnceValue(func() []string { return append(headings(page), slices.Sorted(maps.Values(list.shared))...) })
	sheets := make([]*sheet, len(rows))
	for i, row := range rows {
		sheets[i] = rowSheet(row, list)
		j.listen(sheets[i])
	}
	j.recall(list)
	verdicts := make([]Verdict, len(rows))
	for i, s := range sheets {
		verdicts[i] = j.judge(s)
	}
	return verdicts
}

// listen notes which of the question's words a row uses.
func (j *Judge) listen(s *sheet) {
	s.list.rows++
	s.list.locates = s.list.locates || slices.ContainsFunc(s.facts, func(f fact) bool { return f.field.name == locationField })
	for _, root := range j.tests {
		root.each(func(t *test) {
			if t.wanted != nil && !s.list.speaks[t] && t.find(s).truth == filter.Yes {
				s.list.speaks[t] = true
			}
			if t.Kind == Entity && strings.Contains(s.facts[0].stemLine(), t.wanted.spellings[0]) {
				s.list.titled[t]++
				if t.namesLast(s) {
					s.list.headed[t]++
				}
			}
		})
	}
}

// recall pools what a list and the earlier pages of its site have said.
func (j *Judge) recall(l *list) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for t := range l.speaks {
		j.spoken[spoken{l.site, t}] = true
	}
	for said := range j.spoken {
		if said.site == l.site {
			l.speaks[said.test] = true
		}
	}
}

func (j *Judge) judge(s *sheet) Verdict {
	v := Verdict{Checks: make([]Check, 0, len(j.tests)+1)}
	for _, t := range j.tests {
		v.Checks = append(v.Checks, t.run(s).check(t.Text))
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

func (o outcome) check(criterion string) Check {
	return Check{criterion, o.truth, o.evidence, o.final && o.truth == filter.Unknown}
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
		if c.Truth != filter.Unknown || c.Final {
			continue
		}
		var o outcome
		if i < len(j.tests) {
			o = j.tests[i].run(s)
		} else if j.order != nil {
			v.Rank, o = j.rank(s, true)
		} else {
			continue
		}
		if o.final = true; o.truth != filter.Unknown {
			o.evidence = "its own page: " + o.evidence
		} else {
			o.evidence = c.Evidence + ", and its own page does not settle it"
		}
		v.Checks[i] = o.check(c.Criterion)
	}
	v.settle()
	return v
}
