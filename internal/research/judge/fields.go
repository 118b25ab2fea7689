package judge

import (
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/base/sheet"
	"errand/internal/base/value"
	"errand/internal/base/words"
	"errand/internal/research/query"
)

// newConditionTest picks the test by what the condition's values can be read as.
func (l *List) newConditionTest(c query.Condition) test {
	text := &textTest{Condition: c, label: newLabel(c.Field)}
	var readings firstOf
	switch {
	case c.Op == query.Exists || c.Op == query.Missing:
		return &presenceTest{c, text.label}
	case c.Op == query.Contains || c.Op == query.NotContains || c.Op == query.StartsWith, c.Field == titleField && !c.Op.Orders():
		return text
	case mixesScales(c):
		return l.compile(query.Criterion{Test: oneByOne(c)})
	case c.Numeric() && c.Dated(): // 2024
		return yearOrNumber{l.newDateTest(c), l.newAmountTest(c)}
	case c.Numeric():
		readings = firstOf{l.newAmountTest(c)}
	case c.Dated():
		readings = firstOf{l.newDateTest(c)}
	}
	if !c.Op.Orders() && c.Field != "" {
		text.lastResort = len(readings) > 0 && (!c.Numeric() || c.Values[0].InAnyDollars() || c.Values[0].Text == c.Values[0].Amount.String())
		readings = append(readings, text) // "4K" is a number, but also a resolution
	}
	return readings
}

// mixesScales reports whether a condition's values are of several sorts, as a date and a day of the week are.
func mixesScales(c query.Condition) bool {
	return c.Dated() && slices.ContainsFunc(c.Values, func(v query.Value) bool { return !v.When.Comparable(*c.Values[0].When) })
}

// oneByOne says the same as a condition, with a test for each of its values.
func oneByOne(c query.Condition) query.Test {
	parts := make([]query.Criterion, len(c.Values))
	for i := range parts {
		parts[i].Test = query.Condition{Field: c.Field, Op: c.Op, Values: c.Values[i : i+1]}
	}
	switch {
	case c.Op == query.Between:
		return query.Meaning{Means: query.Criterion{Test: c}.String()}
	case c.Op.Negative():
		return query.All(parts)
	}
	return query.Any(parts)
}

// firstOf is the first of its tests that has anything to go by.
type firstOf []test

func (tests firstOf) apply(r *record) (o outcome) {
	for _, t := range tests {
		if o = t.apply(r); o.evidence != notSaid {
			break
		}
	}
	return o
}

// yearOrNumber compares a value such as 2024 with a date if its field holds one, and else with a figure.
type yearOrNumber struct {
	date   *dateTest
	amount *amountTest
}

func (t yearOrNumber) apply(r *record) outcome {
	_, closeness := t.amount.label.closest(r, func(f *field) bool { return len(r.datesIn(f)) > 0 })
	holdsDate := closeness >= sameWords && !t.amount.wantsMoney()
	soundsLikeDate := namesDate(&field{label: t.amount.label.words}) && (closeness > unrelated || len(t.amount.find(r)) == 0)
	if holdsDate || soundsLikeDate || t.date.Field == "date" {
		return t.date.apply(r)
	}
	return t.amount.apply(r)
}

// fieldsCalled returns the fields that a text condition is about: those of that name, with their numbered twins.
func fieldsCalled(r *record, l *label) []*field {
	for name, text := range map[string]string{"url": r.row.URL, "id": r.row.ID, "source_url": r.row.Source.URL} {
		if _, own := r.row.Fields[name]; l.name == name && !own && text != "" {
			return []*field{{name: name, text: text, value: text}}
		}
	}
	var twins []*field
	for i := range r.fields {
		if f := &r.fields[i]; l.closeness(f) >= sameWords && f.text != "" {
			twins = append(twins, f)
		}
	}
	if len(twins) > 0 {
		return twins
	}
	fields, _ := l.closest(r, func(f *field) bool { return f.text != "" && (l.closeness(f) >= standsIn || f.paged) })
	return fields
}

// A textTest compares a field's text as a filter does: without case and accents.
type textTest struct {
	query.Condition
	label *label
	// lastResort is set for a figure or a date, which a text that could not be read as one may still state.
	lastResort bool
}

func (t *textTest) apply(r *record) outcome {
	fields := fieldsCalled(r, t.label)
	if len(fields) == 0 {
		return unknown(notSaid, "")
	}
	for _, f := range fields {
		if slices.ContainsFunc(t.Values, func(v query.Value) bool { return t.matches(f, value.Fold(v.Text)) }) {
			return decided(!t.Op.Negative(), f.quote())
		}
	}
	// A field of another name may hold something else: a venue is no city.
	if t.lastResort || t.label.closeness(fields[0]) < sameWords {
		return leaning(t.Op.Negative(), unclearWords, fields[0].quote())
	}
	return decided(t.Op.Negative(), fields[0].quote())
}

func (t *textTest) matches(f *field, wanted string) bool {
	have := value.Fold(strings.TrimSpace(f.text))
	switch t.Op {
	case query.Contains, query.NotContains:
		const short = 3 // letters; "AI" is in "said", so it must be a word
		if len(wanted) <= short && len(words.Split(wanted)) == 1 && wanted[0] >= 'a' && wanted[0] <= 'z' {
			return hasWord(words.Texts(have), wanted, words.Same)
		}
		return strings.Contains(have, wanted)
	case query.StartsWith:
		return strings.HasPrefix(have, wanted)
	default:
		stated, isBool := value.ParseBool(have)
		return have == wanted || value.Fold(spell(f.value)) == wanted || isBool && spell(stated) == wanted
	}
}

// A presenceTest asks whether a row has a field. A list leaves much out, so absence counts only once the row's own page has been read.
type presenceTest struct {
	query.Condition
	label *label
}

func (t *presenceTest) apply(r *record) outcome {
	o := t.exists(r)
	if t.Op == query.Missing {
		return o.not()
	}
	return o
}

func (t *presenceTest) exists(r *record) outcome {
	if fields := slices.DeleteFunc(fieldsCalled(r, t.label), (*field).isBlank); len(fields) > 0 {
		return decided(true, fields[0].quote())
	}
	if found, ok := r.ownValue(t.Field); ok && !sheet.IsPlaceholder(found) {
		return decided(true, "its own page: "+found)
	}
	for i := range r.fields {
		f := &r.fields[i]
		mentions := slices.ContainsFunc(f.words(), func(w words.Word) bool { return hasWord(t.label.words, w.Text, words.Same) })
		if t.label.closeness(f) > unrelated || mentions && !f.isProse() && !f.isTitle() {
			return leaning(true, unclearWords, f.quote())
		}
	}
	link, _, _ := strings.Cut(r.row.URL, "#")
	if hasOwnPage := link != "" && link != r.row.Source.URL; hasOwnPage && r.page == nil {
		return leaning(false, unreadPage, "")
	}
	return outcome{truth: filter.No, evidence: "no " + t.Field + " is given"}
}
