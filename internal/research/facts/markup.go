package facts

import (
	"slices"
	"strings"
)

// fromMarkup offers the elements and links that the page's author named after the column.
func (s *search) fromMarkup() {
	for _, group := range s.namedElements() {
		if !s.mentions(group.lower) {
			continue
		}
		if fit := s.fitOfName(group.name); fit > 0 && !s.isStyle(group, fit) {
			for _, e := range group.elements[:min(len(group.elements), maxCandidates)] {
				s.offerElement(s.elements[e], fit)
			}
		}
	}
	s.fromLinkTargets()
}

// isStyle reports whether a class such as "text-color" or "field-type" is used too widely to name one value,
// as is that of the stars on each review.
func (s *search) isStyle(group namedGroup, fit float64) bool {
	parents := map[int]bool{}
	for _, e := range group.elements {
		parents[s.elements[e].parent] = true
	}
	return (s.isFreeText() && fit < 1 || s.kind == ratingType) && len(parents) >= leastCards
}

// A namedGroup is the short elements that have one class or id.
type namedGroup struct {
	name, lower string
	elements    []int
}

// namedElements groups the page's elements once for all columns, since a page uses each class many times.
func (p *Page) namedElements() []namedGroup {
	if p.named != nil {
		return p.named
	}
	index := map[string]int{}
	for i, e := range p.elements {
		if e.to == e.from || e.to-e.from > maxValuePieces || p.pieces[e.from].region >= card {
			continue
		}
		for name := range strings.FieldsSeq(e.names) {
			group, known := index[name]
			if !known {
				group, index[name] = len(p.named), len(p.named)
				p.named = append(p.named, namedGroup{name: name, lower: strings.ToLower(name)})
			}
			p.named[group].elements = append(p.named[group].elements, i)
		}
	}
	return p.named
}

func (s *search) offerElement(e element, fit float64) {
	isForm := slices.ContainsFunc(s.pieces[e.from:e.to], func(c piece) bool { return c.prompts })
	if isForm && (s.kind == addressType || s.isFreeText()) || e.holds(s.anchor) || otherOwners.in(s.labelAt(e.to-1)) {
		return
	}
	text, weight := s.textOf(e.from, e.to), 0.72
	if label, rest, ok := strings.Cut(text, ":"); ok && isLabel(label) && !strings.HasPrefix(rest, "//") {
		text = rest
		if s.kind == codeType {
			weight = 0.95 // the class says what a label in another language means
		}
	}
	if isOwnLabel := isLabel(text) && s.fit(text) > leastScore && !hasDigit(text); !isOwnLabel {
		s.offer(candidate{text: text, quote: s.textOf(e.from, e.to), at: e.from, score: weight * fit, place: Place{Path: "."}})
	}
}

func (s *search) fromLinkTargets() {
	if s.isStrict() || s.kind == codeType || s.kind == urlType {
		return
	}
	for _, a := range s.links {
		if a.to == a.from || s.standing(a.from) == 0 || !s.mentions(strings.ToLower(a.href)) {
			continue
		}
		// A link to /genre/crime or to ?author=7 says what its text is.
		text, target := s.textOf(a.from, a.to), a.href
		if path, parameters, _ := strings.Cut(target, "?"); strings.Contains(parameters, "&") && !strings.Contains(parameters, "="+text) {
			target = path // every link on a page may carry the subject's parameters
		}
		parts := strings.FieldsFunc(target, func(r rune) bool { return strings.ContainsRune("/?&=.", r) })
		if slices.ContainsFunc(parts[:max(len(parts)-1, 0)], s.opensWithLabel) && s.fit(text) == 0 && leadingName(text) == text {
			score := 0.3 + 0.35*s.nearness(a.from)
			if strings.Contains(s.head, text) {
				score += 0.2
			}
			s.offer(candidate{text: text, at: a.from, score: score, place: Place{Path: "."}})
		}
	}
}

// opensWithLabel reports whether a step of an address is the column's name, perhaps run together with more: "teams", "teamid".
func (w *wanted) opensWithLabel(step string) bool {
	name := w.phrases[0].words
	return w.fit(step) > 0.9 || len(name) == 1 && len(name[0]) > 3 && strings.HasPrefix(step, name[0])
}

// fitOfName is fit for a class or an id, where the words before the last say only where the element stands.
func (w *wanted) fitOfName(name string) (best float64) {
	said := wordsOf(name)
	if slices.ContainsFunc(said, func(word string) bool { return otherOwners[word] && w.fit(word) == 0 }) {
		return 0
	}
	if n := len(said); n > 1 && slices.Contains([]string{"value", "text", "link", "data", "field", "display"}, said[n-1]) {
		said = said[:n-1]
	}
	for i := max(0, len(said)-3); i < len(said); i++ {
		fit := w.fit(strings.Join(said[i:], " "))
		if i > 0 {
			fit *= 0.92
		}
		if fit > relatedWeight {
			best = max(best, fit)
		}
	}
	return best
}
