package question

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"errand/internal/research/extract"
)

// A sheet is what is known of one row, from its list or from its own page.
type sheet struct {
	row     extract.Row
	facts   []fact
	list    *list
	ownPage bool
}

// A fact is a field of a row, or a line of a page.
type fact struct {
	*label
	value any
	text  string // the page's wording

	split tokens
	line  string
}

// A label is a field's name, understood. Lines of prose have an empty one.
type label struct {
	name    string
	stems   []string
	field   field
	numeral bool // "price_2"
	former  bool // "list_price": not the price to pay
	unit    unit // "weight_kg"
}

var (
	labels     sync.Map
	labelCount atomic.Int32
)

func labelOf(name string) *label {
	const mostKept = 10_000
	if known, ok := labels.Load(name); ok {
		l, _ := known.(*label)
		return l
	}
	ts := slices.DeleteFunc(tokenize(splitCamel(name)), func(t token) bool { return t.kind == sign && t.text != "%" })
	l := &label{name: name, numeral: len(ts) > 1 && ts.last().kind == digits}
	if l.numeral {
		ts = ts[:len(ts)-1]
	}
	l.stems = ts.stems()
	l.former = slices.ContainsFunc(ts, func(t token) bool {
		return t.is("original|old|was|list|regular|compare|msrp|rrp|former|previous|per|unit|currency|url")
	})
	for i := range ts {
		if u, n := ts.unitAt(i); n > 0 && i+n == len(ts) && !ts[i].is("min|year|month|day|in") {
			if l.unit = u; i > 0 {
				ts = ts[:i]
			}
			break
		}
	}
	if l.field = fieldOf(ts); l.field.sort == 0 && len(ts) > 1 && ts.last().is("count|text|name|at|on|total|value|date|time") {
		l.field = fieldOf(ts[:len(ts)-1])
	}
	if f, _ := ts.trailingField(); l.field.sort == 0 && among(f.name, "author|location") { // "authoring_judge"
		l.field = f
	}
	if name == "ratings" { // how many there are
		l.field.name = reviewsField
	}
	if len(name) <= 100 && labelCount.Load() < mostKept {
		labelCount.Add(1)
		labels.Store(name, l)
	}
	return l
}

func splitCamel(name string) string {
	var b strings.Builder
	for i := range len(name) {
		if i > 1 && 'A' <= name[i] && name[i] <= 'Z' && 'a' <= name[i-1] && name[i-1] <= 'z' {
			b.WriteByte(' ')
		}
		b.WriteByte(name[i])
	}
	return b.String()
}

func rowSheet(row extract.Row, l *list) *sheet {
	s := &sheet{row: row, list: l, facts: make([]fact, 1, len(row.Fields)+1)}
	s.facts[0] = fact{label: labelOf(titleField), value: row.Title, text: row.Title}
	for name, v := range row.Fields {
		text, _ := v.(string)
		if strings.HasSuffix(name, "currency") || strings.HasPrefix(text, "http") && !strings.Contains(text, " ") {
			text = "" // it is there, but has no words
		} else if raw := row.Raw[name]; raw != "" {
			text = raw
		} else if text == "" {
			text = spell(v)
		}
		s.facts = append(s.facts, fact{label: labelOf(name), value: v, text: text})
	}
	slices.SortFunc(s.facts[1:], func(a, b fact) int { return cmp.Compare(a.name, b.name) })
	return s
}

func (f *fact) tokens() tokens {
	if f.split == nil {
		f.split = tokenize(f.text)
	}
	return f.split
}

// stemLine is the text as stems with a space on each side, for finding phrases.
// Punctuation that parts phrases stays, and "e-bike" is also there as "ebike".
func (f *fact) stemLine() string {
	if f.line == "" {
		var line, compounds strings.Builder
		line.Grow(len(f.text) + 2)
		ts := f.tokens()
		for i, t := range ts {
			if ts.inLine(i) {
				line.WriteByte(' ')
				line.WriteString(stem(t.text))
			}
			if t.hyphened && !ts.at(i-1).is("no|non") && t.text != "free" {
				compounds.WriteString(" | " + stem(ts.at(i-1).text+t.text))
			}
		}
		f.line = line.String() + compounds.String() + " "
	}
	return f.line
}

func (ts tokens) inLine(i int) bool {
	t := ts[i]
	return t.kind != sign || strings.Contains(",;:|(!?", t.text) || t.text == "." && !ts.at(i+1).glued || t.text == "-" && !t.glued
}

// offsetOf returns where in the text a beginning of its stem line ends.
func (f *fact) offsetOf(beginning string) int {
	ts, left := f.tokens(), strings.Count(beginning, " ")
	for i := range ts {
		if ts.inLine(i) {
			if left--; left == 0 {
				return ts[i].start
			}
		}
	}
	return 0
}

const evidenceLength = 140

func (f *fact) quote() string { return f.quoteNear(0) }

// quoteNear quotes the fact, or the part of a long one around a byte.
func (f *fact) quoteNear(at int) string {
	text := cmp.Or(f.text, spell(f.value))
	if len(text) > evidenceLength {
		start := max(min(at-evidenceLength/2, len(text)-evidenceLength), 0)
		cut := strings.ToValidUTF8(text[start:start+evidenceLength], "")
		if start > 0 {
			cut = "…" + cut
		}
		if start+evidenceLength < len(text) {
			cut += "…"
		}
		text = cut
	}
	if f.name == "" {
		return text
	}
	return f.name + ": " + text
}

// named returns the facts that a name refers to, from the best way of matching that finds any.
func (s *sheet) named(name string, want field) []*fact {
	stems := labelOf(name).stems
	if len(stems) == 0 {
		return nil
	}
	other := func(f *fact) bool { return f.field.sort != 0 && want.sort != 0 && f.field.name != want.name }
	for _, matches := range []func(*fact) bool{
		func(f *fact) bool { return f.name == name },
		func(f *fact) bool { return !f.numeral && slices.Equal(f.stems, stems) && !other(f) },
		func(f *fact) bool { return !f.numeral && f.field.name == want.name },
		func(f *fact) bool { return f.field.name == want.name && want.sort != monetary },
		func(f *fact) bool { return containsAll(f.stems, stems) && !f.former && !f.numeral && !other(f) },
	} {
		if found := s.where(matches); len(found) > 0 {
			return found
		}
	}
	return nil
}

func (s *sheet) host() string {
	source, err := url.Parse(s.row.Source.URL)
	if err != nil {
		return ""
	}
	return source.Host
}

func (s *sheet) all() []*fact {
	all := make([]*fact, len(s.facts))
	for i := range s.facts {
		all[i] = &s.facts[i]
	}
	return all
}

func (s *sheet) where(matches func(*fact) bool) (found []*fact) {
	for i := range s.facts {
		if f := &s.facts[i]; matches(f) {
			found = append(found, f)
		}
	}
	return found
}

func containsAll(have, want []string) bool {
	return !slices.ContainsFunc(want, func(s string) bool { return !slices.Contains(have, s) })
}

// formatNumber spells a number without an exponent, and without the noise of conversions.
func formatNumber(n float64) string {
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.15g", n), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
