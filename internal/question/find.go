package question

import (
	"cmp"
	"slices"
	"strings"

	"errand/internal/filter"
	"errand/internal/value"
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
		if o := t.labelled(f); o.truth != "" {
			return o
		}
		for _, spelling := range w.spellings {
			switch o := t.findIn(f, spelling); {
			case o.truth == filter.Yes && weak.truth == filter.No:
				return unknowable("the page says both: " + weak.evidence)
			case o.truth == filter.Yes && f.name != titleField && f.field.name != w.concept.class && w.concept.class != "stock" && w.rival(scope[:1], false) == &s.facts[0]:
				return unknowable("the title says otherwise: " + s.facts[0].quote()) // a blue one "also comes in white"
			case o.truth == filter.Yes, o.truth == filter.Unknown && f.name == titleField && t.Kind == Entity:
				return o
			case weak.truth == "":
				weak = o
			}
		}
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
			return yes(strings.Join(append(evidence, f.quote()), "; "))
		}
		if len(left) < len(missing) && t.Field == "" && !s.ownPage {
			missing, evidence = left, append(evidence, f.quote())
		}
	}
	return weak
}

// labelled reads a fact whose name is the words: "Waterproof: no", or a phone for "with a phone".
func (t *test) labelled(f *fact) outcome {
	w := t.wanted
	if t.Kind == Mention || t.Kind == Entity || f.name == "" || f.name == titleField {
		return outcome{}
	}
	onSale := slices.Contains(w.spellings, "on sale") && (f.field.name == "discount" || f.former && slices.Contains(f.stems, priceField) && !slices.Contains(f.stems, "per") && !slices.Contains(f.stems, "unit"))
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
	for from := 0; spelling != ""; {
		i := strings.Index(line[from:], spelling)
		if i < 0 {
			break
		}
		start := from + i
		from = start + len(spelling)
		if start == 0 || line[start-1] != ' ' || line[from] != ' ' {
			continue
		}
		found := t.weigh(f, line[:start], line[from+1:], f.quoteNear(f.offsetOf(line[:start])))
		if found.truth == filter.Yes {
			return found
		}
		o = cmp.Or(o, found)
	}
	return o
}
