package facts

import (
	"strings"

	"golang.org/x/net/html/atom"

	"errand/internal/base/value"
)

var (
	// townPattern is a town with its state or province: "Dayton, OH".
	townPattern = lazily(`^\p{Lu}[\p{L}.'-]+( [\p{L}.'-]+){0,2}, ?[A-Z]{2}\b,?( \d{5})?`)
	// postcodeLine is a line of an address that has the town and the postcode.
	postcodeLine  = lazily(`\p{L}{2}\.?,? +\d{5}(-\d{4})?\b|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b|(^|, )([A-Z]{1,2}-)?\d{4,5} \p{Lu}\p{Ll}+`)
	townInAddress = lazily(`(?:,|\d|[a-z]{2}\.) (\p{Lu}[\p{L}' -]+|St\. [\p{L} ]+),? [A-Z]{2},? \d{5}|, (?:[A-Z]{1,2}-)?\d{4,5} (\p{Lu}[\p{L} -]+)`)
	streetLine    = lazily(`^\d{1,5}[A-Za-z]?(-\d+)?,? +[\p{Lu}\d]\S* \S|^\p{Lu}[\p{L}. -]+ \d{1,4}[a-z]?(,|$)`)
)

func (s *search) fromAddresses() {
	for _, l := range s.lines {
		if len(l.text) > 2*maxName || !hasDigit(l.text) || s.standing(l.from) == 0 {
			continue
		}
		street := streetIn(l.text)
		if street == "" {
			continue
		}
		text := street
		if end := s.addressEnd(l.to); end > l.to && strings.HasSuffix(l.text, street) {
			text = strings.TrimSuffix(street, ",") + ", " + s.textOf(l.to, end)
		}
		isMarked := s.within(l.from, 3, func(e element) bool { return e.DataAtom == atom.Address }) >= 0
		if at := postcodeLine().FindStringIndex(text); at != nil && at[0] > 0 || isMarked || townPattern().MatchString(strings.TrimPrefix(text, street+", ")) {
			if _, phone, ok := value.FindPhone(text); ok && phone.Start > 0 {
				text = text[:phone.Start]
			}
			whole := text
			if s.kind == placeType {
				text = townIn(text)
			}
			s.offer(candidate{text: text, quote: whole, at: l.from, score: 0.58 + 0.2*s.nearness(l.from), place: Place{Path: "."}})
		}
	}
}

// streetIn returns the part of a line that opens with a street and a number, perhaps after a name, or "".
func streetIn(line string) string {
	for part := range parts(line) {
		_, afterName, _ := strings.Cut(part, ", ")
		for _, text := range []string{part, afterName} {
			if streetLine().MatchString(text) && (text == part || isDigit(text[0])) {
				if rest := line[strings.Index(line, text):]; !postcodeLine().MatchString(text) {
					return rest // "12 Mill Road | Dayton, OH 45402"
				}
				return text
			}
		}
	}
	return ""
}

// townIn returns the town of an address that is written as in North America or on the European continent, or "".
func townIn(address string) string {
	if found := townInAddress().FindStringSubmatch(address); found != nil {
		return found[1] + found[2]
	}
	return ""
}

// addressEnd returns where an address ends whose first lines end at a piece: after the town, if that follows closely.
func (p *Page) addressEnd(end int) int {
	const moreLines = 2
	last := p.pieces[end-1].line
	if at := postcodeLine().FindStringIndex(p.lines[last].text); at != nil && at[0] > 0 {
		return end
	}
	for _, l := range p.lines[last+1 : min(len(p.lines), last+1+moreLines)] {
		if len(l.text) > maxLabelBytes || strings.Contains(l.text, ":") {
			break
		}
		if postcodeLine().MatchString(l.text) || townPattern().MatchString(l.text) {
			return l.to
		}
	}
	return end
}
