package question

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"errand/internal/filter"
)

// wanted is how some words may be spelt in a row.
type wanted struct {
	spellings []string // keys; the first is the question's own
	stems     []string // to be found apart, where that is allowed
	asked     []string // the stems of the whole criterion, its linking word included
	concept   concept
	region    *region
	proper    bool
	unspaced  bool
	absent    string
}

func want(c Criterion) *wanted {
	ts := tokenize(c.Words)
	w := &wanted{
		spellings: []string{key(c.Words)}, asked: tokenize(c.Text).stems(), proper: ts.at(0).proper(), absent: "the row does not say " + strconv.Quote(c.Words),
		unspaced: unspaced(c.Words),
	}
	if c.Kind == Mention {
		return w
	}
	w.concept = concepts()[w.spellings[0]]
	w.spellings = distinct(append(w.spellings, w.concept.spellings...))
	if w.region = regionOf(c.Words); w.region != nil {
		w.spellings = distinct(append(w.spellings, w.region.names...))
		if strings.EqualFold(w.region.code, w.spellings[0]) { // "IN" is no preposition
			w.spellings = w.spellings[1:]
		}
	}
	if len(ts) == 2 && ts[1].kind == word { // "water proof"
		w.spellings = append(w.spellings, stem(ts[0].text+ts[1].text))
	}
	if len(ts) > 1 && ts[0].kind != digits && len(w.concept.spellings) == 0 && w.region == nil && !slices.ContainsFunc(ts, func(t token) bool { return t.glued && t.kind == word || t.is(qualityEndings) }) {
		w.stems = slices.DeleteFunc(ts.stems(), func(s string) bool { return s == "of" || s == "the" })
	}
	return w
}

// unspaced reports whether a text is in a script that has no spaces.
func unspaced(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
	})
}

// words judges a criterion that looks for words.
func (t *test) words(s *sheet) outcome {
	found := t.find(s)
	if t.Kind == Entity && found.truth == filter.Yes && 2*s.list.headed[t] > s.list.titled[t] && !t.namesLast(s) {
		return unknowable("it may be an accessory: " + found.evidence)
	}
	if found.truth != "" && (found.truth != filter.Unknown || found.final) {
		return found
	}
	// A passing mention takes nothing from what the heading says, but it forbids a no.
	if o := t.unsaid(s); found.truth == "" || o.truth == filter.Yes {
		return o
	}
	return found
}

// namesLast is false for a title that goes on from the entity to another noun. Where
// most titles end in the entity, "Monitor Arm" is an arm; elsewhere "Kettle Aro" is a kettle.
func (t *test) namesLast(s *sheet) bool {
	_, rest, _ := strings.Cut(s.facts[0].stemLine(), " "+t.wanted.spellings[0]+" ")
	const sequels = ",|(|-|:|;|with|w|for|by|in|and|of|set|pack|kit|bundle|pro|plus|max|mini|small|medium|large|men|women"
	more := leading(strings.Fields(rest), func(w string) bool { return w == "|" || token{text: w}.is(sequels) })
	return len(more) == 0 || slices.ContainsFunc(more, func(w string) bool {
		_, quality := concepts()[w]
		return quality || len(w) < 3 || strings.ContainsFunc(w, isDigit) // a variant or a model
	})
}

// unsaid judges a row that lacks the words.
func (t *test) unsaid(s *sheet) outcome {
	w, others := t.wanted, s.list.speaks[t]
	scope, bound := t.scope(s)
	if rival := w.rival(scope, s.ownPage); rival != nil && t.Kind != Mention {
		return no(rival.quote())
	}
	if w.region != nil && (t.Field == locationField || t.Field == anyOrigin) {
		return t.elsewhere(s, scope)
	}
	if t.Kind == Entity {
		return t.unnamedThing(s)
	}
	placed := bound && t.Field != anyOrigin && (t.Field != locationField || w.proper && w.concept.class != "language")
	switch heading := t.heading(s); {
	case t.Kind == Mention && (bound || t.Field == ""):
		return no(w.absent)
	case t.Kind == Feature && (!t.Not || !others):
		if heading != "" && !others && !t.Not {
			return yes(heading)
		}
		return unknown(w.absent)
	case !others && heading == "" && (t.Field == locationField || !w.proper && !t.Not):
		// Words that no row uses may be misread ones, or be true of all: "in the Algarve".
		return unknown(w.absent)
	case placed && (others || heading == ""), bound && others && heading == "":
		return no(t.stated(scope).quote())
	case heading != "" && !t.Not && !others:
		return yes(heading)
	case heading != "": // "Running shoes" heads a list in which some rows say "running" and others "racing"
		return unknown(w.absent + ", though the page's heading does")
	case t.Field == locationField && !bound && s.list.locates:
		return unknown("the row gives no location")
	case others, t.Not, s.ownPage && t.Kind == Name && w.proper && len(s.facts) > 1:
		return no(w.absent)
	}
	return unknown(w.absent)
}

// unnamedThing judges a row that does not say that it is the entity. A guitar's
// title need not say "guitar", so it is out only if it names something else.
func (t *test) unnamedThing(s *sheet) outcome {
	w, title := t.wanted, &s.facts[0]
	names := func(nouns string) bool {
		main, _, _ := strings.Cut(title.stemLine(), " with ")
		return slices.ContainsFunc(strings.Fields(main), func(s string) bool { return token{text: s}.is(nouns) })
	}
	other := token{text: w.spellings[0]}.is(things) && names(things)
	switch heading := t.heading(s); {
	case heading != "" && !other && !names(accessories):
		if 2*s.list.headed[t] >= s.list.rows && s.list.headed[t] > 1 {
			return unknown(w.absent + ", though most titles and the page's heading do")
		}
		return yes(heading)
	case heading != "":
		return unknowable("it may be something else: " + title.quote())
	case other:
		return no(title.quote())
	case s.list.titled[t] > 0 && (w.proper || names(accessories)):
		return no(w.absent)
	}
	return unknown(w.absent)
}

// scope returns the facts in which the words count, and whether the row has the very field that they are asked of.
func (t *test) scope(s *sheet) (facts []*fact, bound bool) {
	is := func(names string) func(*fact) bool {
		return func(f *fact) bool { return token{text: f.field.name}.is(names) }
	}
	const places, makers = "location|country", "brand|author|company|seller|publisher"
	switch t.Field {
	case "":
		if t.Kind == Feature && t.wanted.concept.class == "" { // a hotel in Pool has none for that
			return s.where(func(f *fact) bool { return !is(places)(f) }), false
		}
	case locationField: // "in Berlin", but also "in blue": anything except who made it, and prose
		if len(s.where(is(places))) > 0 {
			return s.where(func(f *fact) bool { return !is(makers+"|description")(f) && f.name != "" }), true
		}
	case makerField: // a book about Jane Austen is not by her, but "Vertuo by Breville" is Breville's
		if found := s.where(is(makers)); len(found) > 0 {
			if len(s.where(is("author"))) == 0 {
				found = append(found, &s.facts[0])
			}
			return s.withUnnamed(found), true
		}
	case anyOrigin:
		return s.all(), len(s.where(is(places+"|"+makers))) > 0
	default:
		if found := s.named(t.Field, t.field); len(found) > 0 {
			return found, true
		}
	}
	return s.all(), false
}

// withUnnamed adds the short facts whose names say nothing, one of which may be the real maker.
func (s *sheet) withUnnamed(facts []*fact) []*fact {
	return append(facts, s.where(func(f *fact) bool { return f.field.sort == 0 && f.name != "" && len(f.text) < 60 })...)
}

// stated returns the fact that says what the row has in place of the words.
func (t *test) stated(scope []*fact) *fact {
	return scope[max(slices.IndexFunc(scope, func(f *fact) bool {
		return f.field.sort == textual && f.name != titleField && (t.Field != locationField || f.field.name == locationField)
	}), 0)]
}

// rival returns a fact that names a quality which excludes the wanted one.
// Prose names many colours and materials in passing, so only short facts count.
func (w *wanted) rival(scope []*fact, ownPage bool) *fact {
	for _, f := range scope {
		if len(w.concept.rivals) == 0 || f.name != titleField && len(f.text) > 60 || ownPage && f.name == "" && len(f.text) > 40 {
			continue
		}
		if slices.ContainsFunc(w.concept.rivals, func(r string) bool { return strings.Contains(f.stemLine(), " "+r+" ") }) {
			return f
		}
	}
	return nil
}

// elsewhere judges "in Germany" for a row that does not say so.
func (t *test) elsewhere(s *sheet, scope []*fact) outcome {
	wanted := t.wanted.region
	var other *fact
	for _, f := range scope {
		if len(f.text) > evidenceLength || f.prose() {
			continue
		}
		for _, r := range regionsIn(f.tokens()) {
			if wanted.contains(r) {
				return yes(f.quote())
			}
			if !r.contains(wanted) {
				other = f
			}
		}
	}
	if other != nil {
		return no(other.quote())
	}
	if heading := t.heading(s); heading != "" {
		return yes(heading)
	}
	return unknown(t.wanted.absent)
}

// heading returns evidence that the page says the words of all its rows. "Kettles & Toasters" says nothing of each.
func (t *test) heading(s *sheet) string {
	if s.list.headings == nil || t.Kind == Mention {
		return ""
	}
	if said, ok := s.list.said[t]; ok {
		return said
	}
	said := ""
	for _, text := range s.list.headings() {
		f := &fact{label: labelOf("the page's heading"), text: text}
		several := slices.ContainsFunc(f.tokens(), func(t token) bool { return t.is("and|&|or|,|/|+|und|et") })
		if several && s.list.speaks[t] {
			continue
		}
		if said == "" && slices.ContainsFunc(t.wanted.spellings, func(spelling string) bool { return t.findIn(f, spelling).truth == filter.Yes }) {
			said = f.quote()
		}
	}
	s.list.said[t] = said
	return said
}
