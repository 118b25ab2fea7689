package judge

import (
	"slices"
	"strings"

	"errand/internal/base/words"
	"errand/internal/research/facts"
	"errand/internal/research/query"
)

// A label is the name that a query gives a field. Pages may spell it otherwise.
type label struct {
	name  string
	words []string
	// standIns are the names that extraction gives to fields which serve in its place.
	standIns []string
	fits     map[string]closeness
}

// standIns relates the field names of package extract to each other. It knows no language: other words are the caller's to give.
var standIns = map[string][]string{
	"price": {"salary"}, "salary": {"price"},
	"reviews": {"ratings"}, "ratings": {"reviews"},
	"stars": {"rating"}, "starred": {"stargazers", "stars"},
	"deadline": {"closing", "due", "expires"},
	"comments": {"replies"}, "replies": {"comments"}, "people": {"person"},
	"location": {"address", "venue", "city", "region", "country"},
	"maker":    {"brand", "author", "artist", "company", "judge"},
	"width":    {"wide"}, "height": {"tall"},
}

func newLabel(name string) *label {
	l := &label{name: name, words: slices.DeleteFunc(words.Texts(name), words.Stop), fits: map[string]closeness{}}
	l.standIns = standIns[strings.Join(l.words, " ")]
	return l
}

// closeness says how well a field's name fits a label.
type closeness int

const (
	unrelated  closeness = iota
	sharesWord           // "runtime_seconds" for "runtime", "stargazers" for "stars"
	standsIn             // "salary" for "price"
	sharesNoun           // "date_posted" for "posted", "beds" for "bedrooms"
	sameWords            // "Tag 2" for "tags"
	sameName
)

func (l *label) closeness(f *field) closeness {
	c, known := l.fits[f.name]
	if !known {
		c = l.compare(f)
		l.fits[f.name] = c
	}
	return c
}

// sameProperty is the fit of two names for one common count, such as "staff" and "employees".
const sameProperty = 0.95

func (l *label) compare(f *field) closeness {
	switch {
	case l.name != "" && strings.EqualFold(f.name, l.name):
		return sameName
	case len(l.words) == 0 || len(f.label) == 0:
		return unrelated
	case slices.EqualFunc(l.words, f.label, words.Same), f.isTitle() && strings.EqualFold(l.name, "name"):
		return sameWords
	}
	contained := !slices.ContainsFunc(l.words, func(w string) bool { return !hasWord(f.label, w, abbreviates) })
	switch {
	case contained && abbreviates(l.words[len(l.words)-1], f.label[len(f.label)-1]):
		return sharesNoun
	case slices.ContainsFunc(l.standIns, func(w string) bool { return slices.Contains(f.label, w) }):
		return standsIn
	case contained:
		return sharesWord
	case !facts.IsOneValue(l.name) && facts.Fit(query.Column{Name: l.name}, facts.Subject{}, f.name) >= sameProperty:
		return sharesNoun
	}
	return unrelated
}

// closest returns the record's fields that fit the label best, among those that are of use.
func (l *label) closest(r *record, useful func(*field) bool) (fields []*field, best closeness) {
	for i := range r.fields {
		f := &r.fields[i]
		c := l.closeness(f)
		if c == unrelated || c < best || !useful(f) {
			continue
		}
		if c > best {
			fields, best = fields[:0], c
		}
		fields = append(fields, f)
	}
	return fields, best
}

// abbreviates reports whether two words are forms of one, or one starts a compound that the other is: "beds" and "bedrooms".
func abbreviates(a, b string) bool {
	const shortest, shortestEnding = 3, 4 // so that "car" does not meet "card", nor "age" "agency"
	if words.Related(a, b) {
		return true
	}
	a, b = strings.TrimSuffix(a, "s"), strings.TrimSuffix(b, "s")
	if len(a) > len(b) {
		a, b = b, a
	}
	return len(a) >= shortest && len(b)-len(a) >= shortestEnding && strings.HasPrefix(b, a)
}

func hasWord(in []string, word string, same func(a, b string) bool) bool {
	return slices.ContainsFunc(in, func(w string) bool { return same(w, word) })
}
