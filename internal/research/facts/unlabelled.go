package facts

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"errand/internal/base/value"
)

var (
	// joiner is what may stand between a label and its value in a sentence: "founded in May 1999".
	joiner = lazily(`(?i)^[\s.#]*((is|was|of|in|on|at|by|about|around|approximately|no\.?|number|back|the|year)\s+)*`)
	// figure ends the text before a label that counts: "more than 1,200 full-time".
	figure = lazily(`(?i)((over|under|more than|fewer than|up to) )?\d[\d.,]*( ?(-|–|to) ?\d[\d.,]*)?k?\+? (([a-z]+-[a-z]+|\p{L}+ed) )?$`)
	// townPattern is a town with its state or province: "Dayton, OH".
	townPattern = lazily(`^\p{Lu}[\p{L}.' -]{2,30}, ?[A-Z]{2}\b,?( \d{5})?`)
	// postcodeLine is a line of an address that has the town and the postcode.
	postcodeLine  = lazily(`\p{L}{2}\.?,? +\d{5}(-\d{4})?\b|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b|(^|, )([A-Z]{1,2}-)?\d{4,5} \p{Lu}\p{Ll}+`)
	townInAddress = lazily(`, (\p{Lu}[\p{L}.' -]+),? [A-Z]{2},? \d{5}|, (?:[A-Z]{1,2}-)?\d{4,5} (\p{Lu}[\p{L} -]+)`)
	streetLine    = lazily(`^\d{1,5}[A-Za-z]?(-\d+)?,? +[\p{Lu}\d]\S* \S|^\p{Lu}[\p{L}. -]+ \d{1,4}[a-z]?(,|$)`)

	// ofOthers ends the text before a figure that is other people's: "for teams of 50".
	ofOthers = lazily(`\b(for|of|to) (\w+ )?\w+s (with|of) [^a-z]*$`)

	firstPerson = setOf("we our us wir unser unsere")
	// otherParties are whom a company's page talks about besides itself.
	otherParties = setOf("customer customers client clients partner partners helped helps help serve serves their whose companies businesses teams")
)

// fromSentences offers a value that follows the column's label in running text, or a figure that comes before it.
func (s *search) fromSentences() {
	for i, l := range s.lines {
		if s.standing(l.from) == 0 || len(l.text) > 4*maxText || !s.mentions(s.folded(i)) {
			continue
		}
		for sentence := range strings.SplitSeq(l.text, ". ") {
			if len(l.text) <= maxLabelBytes {
				sentence = l.text // "Est. 1999"
			}
			s.fromSentence(sentence, l)
		}
	}
}

func (s *search) fromSentence(sentence string, l line) {
	type token struct {
		word       string
		start, end int
	}
	var tokens []token
	end := 0
	for word := range split(sentence) {
		start := end + strings.Index(sentence[end:], word)
		end = start + len(word)
		if !fillers[strings.ToLower(word)] {
			tokens = append(tokens, token{spellOut(value.Fold(word)), start, end})
		}
	}
	// Running text has no room for a shorter form: "found" is not "founded", nor "employee" a count.
	isFormOf := func(t token, word string) bool { return len(t.word) >= len(word) && sameForm(t.word, word) }
	for _, p := range s.phrases {
		said := p.words
		if len(said) > 1 && isFormWord(said[len(said)-1]) && s.kind == codeType && strings.Contains(sentence, "#") {
			said = said[:len(said)-1] // "Item #418295"
		}
		for i := range len(tokens) - len(said) + 1 {
			if !slices.EqualFunc(tokens[i:i+len(said)], said, isFormOf) {
				continue
			}
			start, end := tokens[i].start, tokens[i+len(said)-1].end
			if text := s.valueAround(sentence, start, end); text != "" && s.speaksOfSubject(sentence, start, end) {
				score := 0.72 * max(p.weight, relatedWeight+0.1)
				if p.weight <= relatedWeight {
					score *= 0.6 + 0.4*s.nearness(l.from)
				}
				s.offer(candidate{text: text, quote: sentence, at: l.from, score: score, place: Place{Label: "…" + strings.Join(said, " ")}})
			}
		}
	}
}

// valueAround returns the value that a sentence gives for the label between two offsets, or "".
func (s *search) valueAround(sentence string, start, end int) string {
	rest := sentence[end:]
	rest = rest[len(joiner().FindString(rest)):]
	switch s.kind {
	case countType, numberType:
		if found := figure().FindString(sentence[:start]); found != "" {
			return found + sentence[start:end]
		}
		if found := figure().FindString(rest[:min(len(rest), strings.IndexByte(rest+" ", ' '))] + " "); found != "" && rest != "" && isDigit(rest[0]) {
			return strings.TrimRight(found, "., ")
		}
	case yearType, dateType:
		const reach = 40 // "founded in Oslo by two sisters in 1999"
		near, _, _ := strings.Cut(rest, ";")
		if v, ok := read(s.kind, near, s.convention); ok && strings.Index(near, v.Text) <= reach {
			return v.Text
		}
	case codeType:
		if start == 0 || len(sentence) <= maxLabelBytes {
			return rest
		}
	case partyType, placeType:
		if joined := sentence[start : len(sentence)-len(rest)]; strings.HasSuffix(strings.ToLower(joined), "by ") || strings.HasSuffix(joined, " in ") {
			return leadingName(rest)
		}
	case textType, "":
		switch {
		case len(sentence) > maxLabelBytes:
		case start == 0 && rest != "" && isDigit(rest[0]):
			return rest // "Weight 2 kg"
		case figure().MatchString(sentence[:start]):
			return sentence // "27 mpg city"
		}
	default:
	}
	return ""
}

// leadingName returns the capitalised words that a text starts with.
func leadingName(text string) string {
	fields := strings.Fields(text)
	n := 0
	for n < len(fields) && (strings.ToLower(fields[n]) != fields[n] || n > 0 && (isDigit(fields[n][0]) && hasLetter(fields[n]) || fields[n] == "and" || fields[n] == "&")) {
		n++
	}
	return strings.TrimSuffix(strings.TrimRight(strings.Join(fields[:n], " "), ".,"), " and")
}

// speaksOfSubject reports whether a sentence with the label between two offsets is about the subject and nobody else.
func (s *search) speaksOfSubject(sentence string, label, end int) bool {
	before := sentence[:label]
	if otherParties.in(before) || s.kind == countType && ofOthers().MatchString(before) {
		return false
	}
	name := wordsOf(s.Name + " " + s.Title)
	isNamed := len(name) > 0 && slices.Contains(wordsOf(sentence), name[0])
	isCut := s.kind == countType && hasLetter(sentence[end:]) && label > 0 // "10,000 employees onboarded"
	isFragment := len(sentence) <= maxLabelBytes && !isCut && (!hasLetter(before) || !strings.Contains(strings.TrimSpace(figure().ReplaceAllString(before, "")), " ") && !strings.ContainsAny(before, ",:"))
	opensWithIt := slices.ContainsFunc([]string{"It ", "The " + s.Entity, "The company", "The firm"}, func(start string) bool { return strings.HasPrefix(sentence, start) })
	return label == 0 || isFragment || isNamed || opensWithIt || firstPerson.in(sentence)
}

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
			if text := find(c.text); text != "" {
				s.offer(candidate{text: text, quote: s.lines[c.line].text, at: i, score: base + near*s.nearness(i), place: Place{Path: "."}})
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

func (s *search) fromContacts() {
	start := len(s.found)
	for _, a := range s.links {
		if target := linkTarget(a.href); target != a.href && !otherContacts.in(target) && a.from < len(s.pieces) {
			text := s.textOf(a.from, a.to)
			if !otherContacts.in(text + " " + s.labelAt(a.from)) {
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
		if ok && !otherContacts.in(l.text[max(0, span.Start-len("fax number: ")):span.End]) {
			at := s.pieceAt(l, span.Start)
			s.offer(candidate{text: l.text[span.Start:span.End], quote: l.text, at: at, score: 0.56 + 0.12*s.nearness(at), place: Place{Path: "."}})
		}
	}
	for i := start; i < len(s.found) && s.kind == emailType; i++ {
		_, domain, _ := strings.Cut(strings.ToLower(s.found[i].value.Text), "@")
		if isSites := !s.isElsewhere("//" + domain); isSites == s.OwnsSite {
			s.found[i].score += 0.05
		} else if isSites {
			s.found[i].score *= 0.6 // the directory's own mailbox
		}
	}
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
		if len(l.text) > maxName || !hasDigit(l.text) || s.standing(l.from) == 0 || !streetLine().MatchString(l.text) {
			continue
		}
		text := s.textOf(l.from, s.addressEnd(l.to))
		isMarked := s.within(l.from, 3, func(e element) bool { return e.DataAtom == atom.Address }) >= 0
		if at := postcodeLine().FindStringIndex(text); at != nil && at[0] > 0 || isMarked || townPattern().MatchString(strings.TrimPrefix(text, l.text+", ")) {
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
