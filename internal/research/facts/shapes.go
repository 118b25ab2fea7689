package facts

import (
	"cmp"
	"slices"
	"strings"
)

// fromShape offers values that show what they are by their form alone. A narrower column, such as "fax" or "sales email", takes none.
func (s *search) fromShape() {
	isPlain := func(name string) bool { return s.fit(name) > 0.9 }
	switch {
	case s.shape != nil:
		s.eachPiece(0.35, 0.3, func(text string) string {
			if found := s.shape().FindString(text); 3*len(found) >= len(text) || len(found) > 2 && strings.HasPrefix(text, found) || strings.HasPrefix(text, "Rated ") {
				return found
			}
			return ""
		})
	case s.kind == emailType && isPlain("email"), s.kind == phoneType && isPlain("phone"):
		s.fromContacts()
	case s.kind == urlType && isPlain("website"):
		s.fromLinks()
	case s.kind == urlType:
		s.fromNamedLinks()
	case s.kind == addressType, s.kind == placeType && isPlain("city"):
		s.fromAddresses()
	case s.kind == placeType && isPlain("location"):
		s.eachPiece(0.3, 0.3, func(text string) string {
			_, afterName, _ := strings.Cut(text, " - ")
			return townPattern().FindString(strings.TrimPrefix(cmp.Or(afterName, text), "("))
		})
	case s.kind == dateType && (isPlain("date") || isPlain("published") || isPlain("posted")):
		s.eachPiece(0.25, 0.3, func(text string) string { return text })
	case s.kind == partyType && isPlain("brand"):
		s.fromTitleStart()
	case IsPerson(s.Entity) && isPlain("job title"):
		s.fromSubtitle(func(role, _ string) string { return role })
	case IsPerson(s.Entity) && isPlain("employer"):
		s.fromSubtitle(func(_, employer string) string { return employer })
	}
}

// eachPiece offers what find makes of each short piece, scored by its nearness to the title.
func (s *search) eachPiece(base, near float64, find func(text string) string) {
	for i, c := range s.pieces {
		if len(c.text) <= maxLabelBytes && c.region <= side && s.nearness(i) > 0.3 && s.labelAt(i) == "" {
			for part := range parts(c.text) {
				if text := find(part); text != "" {
					s.offer(candidate{text: text, quote: s.lines[c.line].text, at: i, score: base + near*s.nearness(i), place: Place{Path: "."}})
				}
			}
		}
	}
}

// labelAt returns the label of the value that a piece is part of, or "".
func (p *Page) labelAt(piece int) string {
	i, _ := slices.BinarySearchFunc(p.labelled, piece+1, func(found pair, at int) int { return found.label - at })
	if i > 0 && p.labelled[i-1].from <= piece && piece < p.labelled[i-1].to {
		return p.labelled[i-1].Label
	}
	return ""
}

// fromTitleStart offers the first words of a product's name, where the page also shows them alone, as it does a brand.
func (s *search) fromTitleStart() {
	title := strings.ToLower(s.Title)
	for i, c := range s.pieces {
		if c.linked && len(c.text) < len(title)/2 && len(c.text) > 1 && title[len(c.text)] == ' ' && strings.EqualFold(title[:len(c.text)], c.text) && hasLetter(c.text) {
			s.offer(candidate{text: c.text, quote: s.Title, at: -1, score: 0.58 + 0.05*s.nearness(i), place: Place{Data: "<title>"}})
		}
	}
}

// fromSubtitle offers a part of the line under a person's name, which is as a rule their role: "Head of Data at Birch".
func (s *search) fromSubtitle(pick func(role, employer string) string) {
	if s.anchor >= len(s.pieces) || s.pieces[s.anchor].line+1 == len(s.lines) {
		return
	}
	l := s.lines[s.pieces[s.anchor].line+1]
	role, employer, _ := strings.Cut(l.text, " at ")
	opensSection := s.within(l.from, 2, element.isHeading) >= 0 && !strings.Contains(s.head, role)
	isOtherDetail := strings.ContainsAny(l.text, ":@/0123456789") || strings.HasSuffix(l.text, ".") || townPattern().MatchString(l.text)
	if isLabel(role) && !s.pieces[l.from].linked && !opensSection && !isOtherDetail {
		s.offer(candidate{text: pick(role, employer), quote: l.text, at: l.from, score: 0.55, place: Place{Path: "."}})
	}
}
