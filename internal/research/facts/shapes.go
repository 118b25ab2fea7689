package facts

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"errand/internal/base/value"
)

var (
	// townPattern is a town with its state or province: "Dayton, OH".
	townPattern = lazily(`^\p{Lu}[\p{L}.' -]{2,30}, ?[A-Z]{2}\b,?( \d{5})?`)
	// postcodeLine is a line of an address that has the town and the postcode.
	postcodeLine  = lazily(`\p{L}{2}\.?,? +\d{5}(-\d{4})?\b|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b|(^|, )([A-Z]{1,2}-)?\d{4,5} \p{Lu}\p{Ll}+`)
	townInAddress = lazily(`(?:,|\d|[a-z]{2}\.) (\p{Lu}[\p{L}' -]+|St\. [\p{L} ]+),? [A-Z]{2},? \d{5}|, (?:[A-Z]{1,2}-)?\d{4,5} (\p{Lu}[\p{L} -]+)`)
	streetLine    = lazily(`^\d{1,5}[A-Za-z]?(-\d+)?,? +[\p{Lu}\d]\S* \S|^\p{Lu}[\p{L}. -]+ \d{1,4}[a-z]?(,|$)`)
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
		s.eachPiece(0.3, 0.3, func(text string) string { return townPattern().FindString(text) })
	case s.kind == dateType && (isPlain("date") || isPlain("published") || isPlain("posted")):
		s.eachPiece(0.25, 0.3, func(text string) string { return text })
	case s.kind == partyType && isPlain("brand"):
		s.fromTitleStart()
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

// otherContacts mark a number or a mailbox that is not the way to reach the subject.
var otherContacts = setOf("fax telefax f noreply webmaster privacy abuse isbn report advertise")

// credit ends the text before the name of whoever made a site: "Design by".
var credit = lazily(`(?i)\b(site|website|design|designed|built|made|powered|hosted) by:? ?$`)

// isOthersContact reports whether a piece's label, or a credit before it, shows that it is not the way to reach the subject.
func (p *Page) isOthersContact(at int) bool {
	c := p.pieces[at]
	return otherContacts.in(p.labelAt(at)) || credit().MatchString(p.lines[c.line].text[:c.offset])
}

func (s *search) fromContacts() {
	for _, a := range s.links {
		if target := linkTarget(a.href); target != a.href && !otherContacts.in(target) && a.from < len(s.pieces) {
			text := s.textOf(a.from, a.to)
			if !otherContacts.in(text) && !s.isOthersContact(a.from) {
				s.offer(candidate{text: target, quote: strings.TrimSpace(text + " (" + a.href + ")"), at: min(a.from, s.elements[a.owner].to-1), score: 0.72, place: Place{Data: "link"}})
			}
		}
	}
	for _, l := range s.lines {
		if s.kind == emailType && !strings.Contains(l.text, "@") || s.kind == phoneType && countDigits(l.text) < 7 {
			continue
		}
		_, span, ok := value.FindPhone(l.text)
		if s.kind == emailType {
			_, span, ok = value.FindEmail(l.text)
		}
		at := s.pieceAt(l, span.Start)
		if ok && !otherContacts.in(l.text[max(0, span.Start-len("fax number: ")):span.End]) && !s.isOthersContact(at) {
			s.offer(candidate{text: l.text[span.Start:span.End], quote: l.text, at: at, score: 0.56 + 0.12*s.nearness(at), place: Place{Path: "."}})
		}
	}
}

// trustInMailbox weighs an email address by its domain. One at the site's domain is the site's, or a member of its staff's,
// unless the site is the subject's own or the address has the subject's name.
func (s *search) trustInMailbox(address string, stated bool) float64 {
	address = strings.ToLower(address)
	_, domain, _ := strings.Cut(address, "@")
	isSites := !s.isElsewhere("//" + domain)
	isNamed := slices.ContainsFunc(wordsOf(s.Title), func(word string) bool { return len(word) > 2 && strings.Contains(address, word) })
	switch {
	case isSites == s.OwnsSite, isNamed && !s.OwnsSite:
		return 1.07
	case s.OwnsSite:
		return 1
	case stated && !IsOrganisation(s.Entity):
		return 1
	case IsPerson(s.Entity): // who may be on that staff
		return 0.75
	}
	return 0
}

// isElsewhere reports whether a link leads to another site.
func (p *Page) isElsewhere(href string) bool {
	u, err := url.Parse(href)
	if err != nil || u.Host == "" {
		return false
	}
	theirs, ours := "."+strings.TrimPrefix(strings.ToLower(u.Host), "www."), "."+strings.TrimPrefix(strings.ToLower(p.URL.Host), "www.")
	return !strings.HasSuffix(theirs, ours) && !strings.HasSuffix(ours, theirs)
}

// fromLinks offers the links to other sites that say that they are the subject's, or that show their address.
func (s *search) fromLinks() {
	name := strings.Join(wordsOf(s.Title), "")
	for _, a := range s.links {
		u, err := url.Parse(a.href)
		if a.to == a.from+1 && isWebAddress(s.pieces[a.from].text) { // whatever counter the link goes through
			s.offer(candidate{text: s.pieces[a.from].text, at: a.from, score: 0.7, place: Place{Path: "."}})
		}
		if err != nil || !s.isElsewhere(a.href) || a.to == a.from {
			continue
		}
		text, host := s.textOf(a.from, a.to), strings.TrimPrefix(u.Hostname(), "www.")
		site, _, _ := strings.Cut(strings.ReplaceAll(host, "-", ""), ".")
		score := 0.0
		switch {
		case isLabel(text) && s.fit(text) > leastScore:
			score = 0.8
		case strings.Contains(strings.ToLower(text), host):
			score = 0.65
		case len(site) > 3 && strings.HasPrefix(name, site):
			score = 0.6
		}
		s.offer(candidate{text: a.href, quote: text + " (" + a.href + ")", at: a.from, score: score, place: Place{Data: "link"}})
	}
	for _, l := range s.lines {
		if isWebAddress(l.text) {
			s.offer(candidate{text: l.text, at: l.from, score: 0.62, place: Place{Path: "."}})
		}
	}
}

func isWebAddress(text string) bool {
	return (strings.HasPrefix(text, "www.") || strings.HasPrefix(text, "http")) && !strings.HasSuffix(text, "...") && !strings.HasSuffix(text, "…")
}

// fromNamedLinks offers a link whose text or host is the column's name: "careers url", "linkedin url".
func (s *search) fromNamedLinks() {
	for _, a := range s.links {
		u, err := s.base.Parse(a.href)
		if err != nil || !leadsToPage(a.href) || strings.Contains(u.RawQuery, "http") { // a button for sharing carries this page's address
			continue
		}
		text := s.textOf(a.from, min(a.to, a.from+2))
		site, _, _ := strings.Cut(strings.TrimPrefix(u.Hostname(), "www."), ".")
		fit := max(s.fit(text+" url"), s.fit(site+" url"))
		s.offer(candidate{text: u.String(), at: min(a.from, s.elements[a.owner].to-1), score: 0.7 * fit, place: Place{Data: "link"}})
	}
}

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

// fromTitleStart offers the first words of a product's name, where the page also shows them alone, as it does a brand.
func (s *search) fromTitleStart() {
	title := strings.ToLower(s.Title)
	for i, c := range s.pieces {
		if c.linked && len(c.text) < len(title)/2 && len(c.text) > 1 && title[len(c.text)] == ' ' && strings.EqualFold(title[:len(c.text)], c.text) && hasLetter(c.text) {
			s.offer(candidate{text: c.text, quote: s.Title, at: -1, score: 0.58 + 0.05*s.nearness(i), place: Place{Data: "<title>"}})
		}
	}
}
