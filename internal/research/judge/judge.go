// Package judge applies a typed query to rows. Each criterion gets a yes, a no or an unknown, with the
// page's words as evidence. A guess decides nothing: it leaves the check unknown, with the way it leans.
//
// It knows numbers, units, dates and literal words, and it learns from a list's structure: which field
// has a unit, and whether the list is mixed. What takes knowledge of a language is left to a [Decision],
// which a caller's ruling or the configured model makes.
//
// Start at [New] and [List.Judge]. A row is read as a record (record.go), and each form of criterion has
// its test: amounts.go, dates.go, fields.go and meaning.go. rank.go orders rows, and answer.go sums them up.
package judge

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/base/filter"
	"errand/internal/base/fit"
	"errand/internal/base/value"
	"errand/internal/base/words"
	"errand/internal/research/extract"
	"errand/internal/research/extract/dom"
	"errand/internal/research/facts"
	"errand/internal/research/query"
)

// A Judge applies one query. It is safe for concurrent use.
type Judge struct {
	query query.Query
	now   time.Time
	names []string // of the criteria

	mu    sync.Mutex
	scale string // the currency or unit that rows are ranked in; see scaleOf
}

// New returns the judge of a query whose phrases have been read. Relative dates count from now.
func New(q query.Query, now time.Time) *Judge {
	j := &Judge{query: q, now: now.UTC()}
	for _, c := range q.Criteria {
		j.names = append(j.names, c.String())
	}
	return j
}

// asks reports whether any of the query's tests is of some sort.
func (j *Judge) asks(is func(query.Test) bool) bool {
	for _, c := range j.query.Criteria {
		for leaf := range c.Leaves() {
			if is(leaf) {
				return true
			}
		}
	}
	return false
}

// mentions reports whether the query names a field outright.
func (j *Judge) mentions(field string) bool {
	return strings.Contains(string(j.query.Sort), field) || j.asks(func(t query.Test) bool {
		condition, ok := t.(query.Condition)
		return ok && condition.Field == field
	})
}

// A Source is what is known of a list besides its rows.
type Source struct {
	Heading string // see [Heading]
	Named   bool   // the caller gave its address, and so took it to list what was asked for
}

// Heading returns what a page calls itself: its title and its first main heading, a line each.
func Heading(page *extract.Page) string {
	const most = 300 // bytes of each
	if !bytes.Contains(page.Body[:min(len(page.Body), 1024)], []byte("<")) {
		return "" // JSON or a sheet
	}
	doc, err := page.HTML()
	if err != nil {
		return ""
	}
	title, _ := fit.Text(doc.Title, most)
	for n := range doc.Root.Descendants() {
		if n.Type == html.ElementNode && n.DataAtom == atom.H1 {
			if heading, _ := fit.Text(dom.Text(n), most); heading != "" {
				return strings.ReplaceAll(title+"\n"+heading, "\x00", "")
			}
		}
	}
	return strings.ReplaceAll(title, "\x00", "")
}

// A List judges the rows of one source, and learns from them as they come. It is not safe for concurrent use.
type List struct {
	judge    *Judge
	source   Source
	tests    []test
	keys     []*sortKey
	learners []learner
	labels   map[string][]string // the words of each field's name

	location, maker *label

	rows       int
	fieldRows  map[string]int // of the first rows, how many have each field
	spelling   value.Survey
	convention value.Convention
}

// A test is a compiled criterion.
type test interface{ apply(r *record) outcome }

// A learner sees each row of a batch before any is judged.
type learner interface{ learn(r *record) }

// List starts on a source.
func (j *Judge) List(source Source) *List {
	l := &List{judge: j, source: source, labels: map[string][]string{}, fieldRows: map[string]int{}, location: newLabel(locationField), maker: newLabel("maker")}
	for _, c := range j.query.Criteria {
		l.tests = append(l.tests, l.compile(c))
	}
	for _, key := range j.query.Sort.Keys() {
		l.keys = append(l.keys, l.newSortKey(key))
	}
	return l
}

func (l *List) compile(c query.Criterion) test {
	switch t := c.Test.(type) {
	case query.Any:
		return anyOf(l.compileEach(t))
	case query.All:
		return allOf(l.compileEach(t))
	case query.Words:
		return newWordsTest(t)
	case query.Meaning:
		return l.newMeaningTest(t)
	case query.Condition:
		return l.newConditionTest(t)
	}
	return l.newMeaningTest(query.Meaning{Means: c.String()})
}

func (l *List) compileEach(criteria []query.Criterion) []test {
	tests := make([]test, len(criteria))
	for i, c := range criteria {
		tests[i] = l.compile(c)
	}
	return tests
}

// Judge returns a verdict for each of the source's next rows.
func (l *List) Judge(rows []extract.Row) []Verdict {
	records := l.survey(rows)
	verdicts := make([]Verdict, len(rows))
	for i, r := range records {
		verdicts[i] = l.verdict(r)
	}
	l.rank(records, verdicts)
	return verdicts
}

// firstRows are enough to show which fields a site has, and how it spells numbers and dates.
const firstRows = 200

func (l *List) survey(rows []extract.Row) []*record {
	records := make([]*record, len(rows))
	for i, row := range rows {
		records[i] = l.read(row)
		if l.rows++; l.rows <= firstRows {
			for name := range row.Fields {
				l.fieldRows[name]++
			}
			for _, text := range row.Raw {
				l.spelling.Add(text)
			}
		}
	}
	l.convention = l.spelling.Convention()
	for _, r := range records {
		for _, learner := range l.learners {
			learner.learn(r)
		}
	}
	return records
}

func (l *List) verdict(r *record) Verdict {
	v := Verdict{Checks: make([]Check, len(l.tests), len(l.tests)+len(l.keys))}
	for i, t := range l.tests {
		v.Checks[i] = t.apply(r).check(l.judge.names[i])
	}
	v.Settle()
	return v
}

// Look tries a verdict's open checks on the row's own page. No check stays worth another look.
func (j *Judge) Look(row extract.Row, v Verdict, page *facts.Page) Verdict {
	l := j.List(Source{})
	r := l.read(row)
	r.addOwnPage(page)
	again := []Verdict{l.verdict(r)}
	l.rank([]*record{r}, again)

	if len(l.keys) > 0 && (!v.Ranked() || v.guessesPlace()) {
		v.Rank, v.Ties = again[0].Rank, again[0].Ties
	}
	v.Checks = slices.Clone(v.Checks)
	for i, check := range again[0].Checks[:min(len(v.Checks), len(again[0].Checks))] {
		old := &v.Checks[i]
		if old.Truth != filter.Unknown {
			continue
		}
		if check.Truth != filter.Unknown || old.Leans == "" || check.Leans == filter.Yes {
			*old = check
		}
		old.Final = old.Truth == filter.Unknown
	}
	v.Settle()
	return v
}

// anyOf is the test of alternatives.
type anyOf []test

func (tests anyOf) apply(r *record) outcome {
	best := tests[0].apply(r)
	for _, t := range tests[1:] {
		best = either(best, t.apply(r))
	}
	return best
}

// allOf is the test of several criteria together.
type allOf []test

func (tests allOf) apply(r *record) outcome {
	worst := tests[0].apply(r)
	for _, t := range tests[1:] {
		worst = either(worst.not(), t.apply(r).not()).not()
	}
	return worst
}

// headingHas reports whether a heading says the words of its whole list. "Kettles & Toasters" says neither.
func headingHas(heading string, wanted []phrase) bool {
	for line := range strings.Lines(heading) {
		for _, p := range wanted {
			for h := range p.hits(&field{text: line}) {
				if !h.coordinated() && !h.attached() {
					return true
				}
			}
		}
	}
	return false
}

// common reports whether so many of the list's rows are enough to show a habit. What only a few rows give is likely about something else.
func (l *List) common(rows int) bool { return rows*3 >= l.rows }

// usually reports whether most of the list's rows have a field.
func (l *List) usually(field string) bool { return l.fieldRows[field]*2 > min(l.rows, firstRows) }

// namesOther reports whether a field is the name of something besides its row: a place or a maker.
func (l *List) namesOther(f *field) bool {
	return l.location.closeness(f) > unrelated || l.maker.closeness(f) > unrelated
}

func (l *List) label(name string) []string {
	const most = 2000 // names; a page can make up any number
	label, known := l.labels[name]
	if !known {
		label = slices.DeleteFunc(words.Texts(name), isNumber)
		if len(l.labels) < most {
			l.labels[name] = label
		}
	}
	return label
}
