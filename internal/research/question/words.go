package question

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"errand/internal/base/filter"
)

// wanted is how some words may be spelt in a row.
type wanted struct {
	spellings []string // keys; the first is the question's own
	stems     []string // to be found apart, where that is allowed
	asked     []string // the stems of the whole criterion, its linking word included
	lacking   []string // "armless", for arms
	concept   concept
	region    *region
	proper    bool
	unspaced  bool
	absent    string
}

func want(c Criterion) *wanted {
	ts := tokenize(c.Words)
	w := &wanted{
		spellings: []string{key(c.Words)}, asked: tokenize(c.Text).stems(), proper: ts.at(0).proper(), absent: notSaid + " " + strconv.Quote(c.Words),
		unspaced: unspaced(c.Words),
	}
	if c.Kind == Mention {
		return w
	}
	if c.Kind == Feature {
		w.lacking = []string{w.spellings[0] + "less", key("un" + c.Words)}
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
	if len(ts) > 1 && ts[0].kind != digits && len(w.concept.spellings) == 0 && w.region == nil && strings.Contains(c.Words, " ") && !slices.ContainsFunc(ts, func(t token) bool { return t.is(qualityEndings + "|a") }) {
		w.stems = slices.DeleteFunc(ts.stems(), func(s string) bool { return s == "of" || s == "the" })
	}
	return w
}

// compound adds the words that the question's neighbours make when written as one: a "dashcam" answers both words of "dash cams".
func (w *wanted) compound(question tokens) {
	const shortest = 3
	for i := 1; i < len(question); i++ {
		a, b := question[i-1], question[i]
		if (stem(a.text) == w.spellings[0] || stem(b.text) == w.spellings[0]) && min(len(a.text), len(b.text)) >= shortest &&
			!a.is(negations+"|non|with|for|out") && !b.is(qualityEndings+"|less|and|for") {
			w.spellings = append(w.spellings, stem(a.text+b.text))
		}
	}
}

// cut finds the words in a stem line, and returns what stands before them.
func (w *wanted) cut(line string) (before string, found bool) {
	for _, spelling := range w.spellings {
		if start, _ := wordsAt(line, spelling, 0); start > 0 {
			return line[:start-1], true
		}
	}
	return "", false
}

// in reports whether a fact has the words, in whatever sense or order.
func (w *wanted) in(f *fact) bool {
	_, found := w.cut(f.stemLine())
	return found || len(w.stems) > 0 && containsAll(strings.Fields(f.stemLine()), w.stems)
}

// unspaced reports whether a text is in a script that has no spaces.
func unspaced(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
	})
}

// words judges a criterion that looks for words.
func (t *test) words(s *sheet) outcome {
	if o := t.placed(s); o.truth != "" {
		return o
	}
	switch found := t.find(s); {
	case found.truth == "":
		return t.unsaid(s)
	case found.truth == filter.Yes:
		return t.said(s, found)
	case found.truth == filter.Unknown && !found.final:
		// A passing mention takes nothing from what the heading says, but it forbids a no.
		if o := t.unsaid(s); o.truth == filter.Yes {
			return o
		}
		return found
	default:
		return found
	}
}

// said judges a row that has the words, in the light of how the other rows have them.
func (t *test) said(s *sheet, found outcome) outcome {
	switch {
	case t.Kind == Entity:
		return t.namedThing(s, found)
	case t.Kind == Name && t.displaced(s):
		return unknowable("it is only mentioned: " + found.evidence)
	case t.Field == locationField && t.wanted.proper && !slices.ContainsFunc(s.all(), t.locatedBy):
		return found.on(byMention) // as in an employer's name
	}
	return found
}

const (
	placeFields = "location|country"
	makerFields = "brand|author|company|seller|publisher"
)

func (f *fact) is(fields string) bool { return among(f.field.name, fields) }

// scope returns the facts in which the words count, and whether the row has the very field that they are asked of.
func (t *test) scope(s *sheet) (facts []*fact, bound bool) {
	in := func(fields string) []*fact { return s.where(func(f *fact) bool { return f.is(fields) }) }
	switch t.Field {
	case "":
		if t.Kind == Feature && t.wanted.concept.class == "" { // a hotel in Pool has none for that
			return s.where(func(f *fact) bool { return !f.is(placeFields) }), false
		}
		if t.Kind == Topic { // nor is an article about its author
			return s.where(func(f *fact) bool { return !f.is("author") }), false
		}
	case locationField: // "in Berlin", but also "in blue": anything except who made it, and prose
		if len(in(placeFields)) > 0 {
			return s.where(func(f *fact) bool { return !f.is(makerFields+"|description") && f.name != "" }), true
		}
	case makerField: // a book about Jane Austen is not by her, but "Vertuo by Breville" is Breville's
		if found := in(makerFields); len(found) > 0 {
			if len(in("author")) == 0 {
				found = append(found, &s.facts[0])
			}
			return s.withUnnamed(found), true
		}
	case anyOrigin:
		return s.all(), len(in(placeFields+"|"+makerFields)) > 0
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
