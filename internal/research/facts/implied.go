package facts

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// leastFit is how well a text must fit the column to be its label where nothing marks it as one.
const leastFit = 0.6

// impliedPairs returns the values on or beside lines where only its wording shows a text to be the column's label.
func (s *search) impliedPairs() (pairs []pair) {
	const maxAbbreviation = len("Sq. Ft.")
	labelled := map[int]bool{}
	for _, found := range s.labelled {
		labelled[s.pieces[found.label].line] = true
	}
	for index, l := range s.lines {
		mayAbbreviate := len(s.pieces[l.from].text) <= maxAbbreviation
		if s.standing(l.from) == 0 || labelled[index] || len(l.text) > maxText || !mayAbbreviate && !s.mentions(s.folded(index)) {
			continue
		}
		if s.shape != nil && s.shape().MatchString(l.text) {
			continue // "In stock" has the column's word, and is its value
		}
		if isLabel(l.text) && !s.pieces[l.from].linked && s.fit(l.text) > s.leastFitOf(l) {
			if found, ok := s.beside(l); ok {
				pairs = append(pairs, found)
			}
		}
		for i := l.from; l.to-l.from > 1 && i < l.to; i++ {
			c := s.pieces[i]
			if c.linked || !isLabel(c.text) || s.fit(c.text) <= leastFit {
				continue
			}
			found := pair{Fact: Fact{Label: c.text}, label: i, from: i + 1, to: s.valueEnd(i, l)}
			if c.text[0] == '(' && !hasDigit(c.text) { // "Ann Lee (Author)"
				found.from, found.to = max(i-1, l.from), i
			}
			found.Text = s.textOf(found.from, found.to)
			if inSentence := i > l.from && found.Text != "" && startsLower(found.Text); found.Text != "" && !inSentence {
				pairs = append(pairs, found)
			}
		}
	}
	return pairs
}

// leastFitOf asks more of a paragraph, in which "Department of Physics" is the value and no label.
func (s *search) leastFitOf(l line) float64 {
	const unnarrowed = 0.8
	if s.kind == "" && s.elements[s.pieces[l.from].owner].DataAtom == atom.P {
		return unnarrowed
	}
	return leastFit
}

// valueEnd returns where the value after a label within a line ends: at a separator, or at the next text in the label's style.
func (p *Page) valueEnd(label int, l line) int {
	style := p.elements[p.pieces[label].owner]
	for i := label + 2; i < l.to; i++ {
		el := p.elements[p.pieces[i].owner]
		isJoin := p.pieces[i].text == "and" || !hasContent(p.pieces[i].text)
		if !isJoin && el.isLike(style) || strings.ContainsAny(p.pieces[i].text[:1], "|") {
			return i
		}
	}
	return l.to
}

var (
	figureThenLabel = lazily(`^ *(\d[\d.,]*\+?) ?(\pL[\pL. ]*)([ ,]|$)`)
	labelThenFigure = lazily(`^(\pL[\pL. ]*) (\d\S*( \S+){0,2})$`)
)

// figurePairs returns the figures that stand with nothing but their label, as in "3 beds 2 baths" and "Serves 8".
func (s *search) figurePairs() (pairs []pair) {
	if len(s.phrases) == 0 || !slices.Contains([]valueType{"", numberType, textType, ratingType, timeType}, s.kind) {
		return nil
	}
	add := func(l line, label, figure string) {
		if label, _, _ = strings.Cut(label, " per "); isLabel(label) && s.fit(label) > leastFit {
			pairs = append(pairs, pair{Fact: Fact{strings.TrimSpace(label), figure}, label: l.from, from: l.from, to: l.to})
		}
	}
	for _, l := range s.lines {
		if len(l.text) > 2*maxName || s.standing(l.from) == 0 || !hasDigit(l.text) || s.isMenuEntry(l) {
			continue
		}
		for part := range parts(l.text) {
			if len(part) > maxLabelBytes {
				continue
			}
			if found := labelThenFigure().FindStringSubmatch(part); found != nil {
				add(l, found[1], found[2])
			}
			for found := figureThenLabel().FindStringSubmatch(part); found != nil; found = figureThenLabel().FindStringSubmatch(part) {
				if len(labelWords(found[2])) > len(s.phrases[0].words) && !strings.Contains(found[2], " per ") {
					found[1] = strings.TrimSpace(found[0]) // its other words are the unit: "24 month warranty"
				}
				add(l, found[2], found[1])
				part = part[len(found[0]):]
			}
		}
	}
	return pairs
}
