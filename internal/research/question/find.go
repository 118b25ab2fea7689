package question

import (
	"cmp"
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/base/value"
)

// find looks for the words. Its truth is empty if the row does not speak of them.
func (t *test) find(s *sheet) outcome {
	w := t.wanted
	scope, _ := t.scope(s)
	var weak outcome
	if s.list.shared != nil && t.Field == "" {
		scope = slices.DeleteFunc(scope, func(f *fact) bool { return s.list.shared[f.name] != "" })
	}
	for _, f := range scope {
		if o := t.labelled(s, f); o.truth != "" {
			return o
		}
		if slices.ContainsFunc(w.lacking, f.says) {
			return no(f.quote())
		}
		for _, spelling := range w.spellings {
			switch o := t.findIn(f, spelling); {
			case o.truth == filter.Yes && weak.truth == filter.No:
				return unknowable("the page says both: " + weak.evidence)
			case o.truth == filter.Yes && f.name != titleField && f.field.name != w.concept.class && w.concept.class != "stock" && scope[0].name == titleField && w.concept.rivalIn(scope[0].stemLine()):
				return unknowable("the title says otherwise: " + s.facts[0].quote()) // a blue one "also comes in white"
			case o.truth == filter.Yes && f.name == "": // any line of a page
				return o.on(byMention)
			case o.truth == filter.Yes, o.truth == filter.Unknown && f.name == titleField && t.Kind == Entity:
				return o
			case weak.truth == "":
				weak = o
			}
		}
	}
	if weak.truth == "" {
		weak = t.findAlike(scope)
	}
	if weak.truth != "" || len(w.stems) == 0 || s.ownPage && !w.proper {
		return weak
	}
	// The words of a name may stand apart: "Nikon NIKKOR Z", or a brand beside a title.
	var evidence []string
	missing := slices.Clone(w.stems)
	for _, f := range scope {
		left := slices.DeleteFunc(slices.Clone(missing), func(stem string) bool { return t.findIn(f, stem).truth == filter.Yes })
		if len(left) < len(missing) && f.prose() && t.Kind != Topic { // "outdoor seats and an indoor pool"
			if len(left) == 0 {
				weak = unknown("the words stand apart: " + f.quote())
			}
			continue
		}
		if len(left) == 0 && (!s.ownPage || len(f.text) < evidenceLength) {
			o := yes(strings.Join(append(evidence, f.quote()), "; "))
			if !w.proper {
				o = o.on(byMention)
			}
			return o
		}
		if len(left) < len(missing) && t.Field == "" && !s.ownPage {
			missing, evidence = left, append(evidence, f.quote())
		}
	}
	return weak
}

// labelled reads a fact whose name is the words: "Waterproof: no", or a phone for "with a phone".
func (t *test) labelled(s *sheet, f *fact) outcome {
	w := t.wanted
	if t.Kind == Mention || t.Kind == Entity || f.name == "" || f.name == titleField {
		return outcome{}
	}
	was, _ := f.value.(float64)
	dearer := f.former && was > s.price() && slices.Contains(f.stems, priceField) && !slices.Contains(f.stems, "per") && !slices.Contains(f.stems, "unit")
	onSale := slices.Contains(w.spellings, "on sale") && (f.field.name == discountField || dearer)
	name := strings.Join(f.stems, " ")
	named := slices.ContainsFunc(w.spellings, func(s string) bool {
		return s == name || "is "+s == name || "has "+s == name || s == name+" number" || s == name+" address" || s == "in "+name && f.text != "" && isDigit(rune(f.text[0]))
	})
	if !named && !onSale {
		return outcome{}
	}
	if b, ok := value.ParseBool(f.text); ok {
		return outcome{truth: filter.Is(b), evidence: f.quote()}
	}
	if f.tokens().match(0, "none|no|not|n / a|0|-|–|—|✗|✘") > 0 {
		return no(f.quote())
	}
	if t.Kind != Feature && !onSale {
		return outcome{}
	}
	return yes(f.quote())
}

// findIn looks for one spelling in one fact, and at the words on each side of it.
func (t *test) findIn(f *fact, spelling string) (o outcome) {
	line := f.stemLine()
	if t.wanted.unspaced && strings.Contains(line, spelling) {
		return yes(f.quote())
	}
	const mostWeighed = 16 // each takes a pass over the fact
	start, end := wordsAt(line, spelling, 0)
	for weighed := 0; start > 0 && weighed < mostWeighed; weighed++ {
		found := t.weigh(f, line[:start], line[end+1:], f.quoteNear(f.offsetOf(line[:start])))
		if found.truth == filter.Yes {
			return found
		}
		o = cmp.Or(o, found)
		start, end = wordsAt(line, spelling, end)
	}
	return o
}

// says reports whether a fact has some stems as whole words, in whatever sense.
func (f *fact) says(stems string) bool {
	start, _ := wordsAt(f.stemLine(), stems, 0)
	return start > 0
}

// wordsAt finds whole words in a stem line, from an offset on. Their start is 0 if they are not there.
func wordsAt(line, words string, from int) (start, end int) {
	for words != "" {
		i := strings.Index(line[from:], words)
		if i < 0 {
			break
		}
		if start, from = from+i, from+i+len(words); start > 0 && line[start-1] == ' ' && line[from] == ' ' {
			return start, from
		}
	}
	return 0, 0
}

// findAlike looks in the title and the brief fields for the word as it was meant: misspelt, or written apart.
func (t *test) findAlike(scope []*fact) outcome {
	const shortest = 7 // shorter words have too many neighbours
	asked := t.wanted.spellings[0]
	if t.Kind == Mention || t.wanted.region != nil || len(asked) < shortest || strings.Contains(asked, " ") {
		return outcome{}
	}
	for _, f := range scope {
		if f.name != titleField && !f.brief() {
			continue
		}
		previous := ""
		for word := range strings.FieldsSeq(f.stemLine()) {
			if len(previous)+len(word) == len(asked) && previous+word == asked && previous != "" {
				return t.findIn(f, previous+" "+word)
			}
			if previous = word; word != asked && len(word) >= shortest && misspells(asked, word) {
				if o := t.findIn(f, word); o.truth == filter.Yes {
					return o.on(bySpelling)
				}
			}
		}
	}
	return outcome{}
}

// misspells reports whether two words differ by one slip of the common kinds: a wrong or missing vowel, a
// doubled letter, or two letters swapped. Another consonant makes another word: "sneaker", "speaker".
func misspells(a, b string) bool {
	if a[0] != b[0] {
		return false
	}
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	before, short, long := a[same-1], a[same:], b[same:]
	if len(short) > len(long) {
		short, long = long, short
	}
	vowel := func(letter byte) bool { return strings.IndexByte("aeiouy", letter) >= 0 }
	switch len(long) - len(short) {
	case 0:
		return len(long) > 1 && (vowel(short[0]) && vowel(long[0]) && short[1:] == long[1:] || short[0] == long[1] && short[1] == long[0] && short[2:] == long[2:])
	case 1:
		return short == long[1:] && (long[0] == before || vowel(long[0]) && short != "")
	}
	return false
}
