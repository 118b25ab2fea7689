package facts

import (
	"cmp"
	"slices"
	"strings"
)

// maxCandidates bounds the work on a page that repeats a label without end.
const maxCandidates = 400

// plainlyLabelled is a score that a value reaches only under one of the column's own labels.
const plainlyLabelled = 0.75

// offer adds a candidate if it is of the column's type, weighed by where it stands.
func (s *search) offer(c candidate) {
	if c.at >= 0 {
		c.score *= s.standing(c.at) * (0.88 + 0.12*s.nearness(c.at))
	}
	const hopeless = leastScore / 2
	if c.score < hopeless || len(s.found) >= maxCandidates {
		return
	}
	if s.kind == partyType && c.at >= 0 {
		c.text = s.linkedName(c.text, c.at)
	}
	v, ok := s.read(c.text, s.convention)
	if !ok {
		return
	}
	switch {
	case s.kind == codeType && !c.stated && 2*len(v.Text) < len(c.text):
		return // the first word of a sentence
	case s.kind == codeType && !hasDigit(v.Text) && startsLower(v.Text) && (!c.stated || c.score < plainlyLabelled):
		return // "Style: casual"
	case s.kind == yearType && s.isSinceJoining(c.quote):
		return
	case s.kind == partyType && strings.EqualFold(v.Text, s.Title):
		return
	case s.kind == emailType:
		c.score *= s.trustInMailbox(v.Text, c)
	case (s.isFreeText() || s.kind == partyType || s.kind == placeType) && !s.looksLikeValue(c, v.Text):
		return
	case s.OwnsSite && !c.stated && (s.kind == "" || s.kind == textType):
		c.score *= 0.6 // a company's own pages are full of headings such as "Industries" that are not about it
	}
	if len(c.text) > maxName && s.kind != nameType && !c.stated {
		c.score *= 0.6 // a paragraph under a heading
	}
	v.Quote = around(cmp.Or(c.quote, c.text), v.Text)
	c.value = v
	s.found = append(s.found, c)
}

// looksLikeValue turns away what merely stands where a value might: a sentence, a prompt such as "Choose a size", or more labels.
// It takes any text under the column's own label.
func (s *search) looksLikeValue(c candidate, text string) bool {
	const maxWords = 6
	if c.stated && (c.at < 0 || c.score > plainlyLabelled) {
		return true
	}
	for item := range strings.SplitSeq(text, ", ") {
		said := slices.DeleteFunc(strings.Fields(item), hasDigit)
		isPrompt := !c.stated && s.isFreeText() && !hasDigit(item) && slices.ContainsFunc(said, func(word string) bool { return s.fit(word) == 1 })
		isLabelled := !c.stated && strings.Contains(item, ": ") && !hasDigit(item)
		if len(said) > maxWords && s.kind != partyType || isPrompt || isLabelled {
			return false
		}
	}
	return true
}

// linkedName cuts a text that opens with a linked name after that name, unless a list of names goes on.
func (p *Page) linkedName(text string, at int) string {
	const reach = 3 // pieces, such as a label and its colon
	text = withoutBy(text)
	for _, c := range p.pieces[min(at, len(p.pieces)):min(at+reach, len(p.pieces))] {
		rest, opens := strings.CutPrefix(text, c.text+" ")
		if c.linked && opens && leadingName(rest) != "" && strings.Contains(c.text, " ") {
			return c.text
		}
	}
	return text
}

// around returns as much of a quote as is kept, with the value in it.
func around(quote, text string) string {
	if len(quote) <= maxQuote {
		return quote
	}
	start := max(0, strings.Index(quote, text)-maxQuote/3)
	return strings.ToValidUTF8(quote[start:min(len(quote), start+max(maxQuote, len(text)+maxQuote/3))], "")
}
