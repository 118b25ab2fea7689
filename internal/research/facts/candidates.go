package facts

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"errand/internal/base/value"
	"errand/internal/research/query"
)

// A candidate is a text that may be a column's value.
type candidate struct {
	text, quote string
	at          int // its first piece, or -1 in structured data
	score       float64
	place       Place // a Path of "." is worked out when it is needed
	stated      bool  // the page says what it is, by a label or in structured data
	value       Value
}

func byScore(a, b candidate) int { return cmp.Compare(b.score, a.score) }

// leastScore is the score under which a value is left out: absent is better than wrong.
const leastScore = 0.5

// Find returns a column's value, if the page gives one for its subject. The recipe may be nil.
func (p *Page) Find(c query.Column, subject Subject, recipe *Recipe) (Value, bool) {
	w := newWanted(c, subject)
	if recipe != nil && recipe.Taught {
		return p.follow(w, recipe)
	}
	found := p.candidates(w, recipe.convention().Or(p.convention))
	recipe.adjust(p, found, w.kind)
	if len(found) == 0 || found[0].score < leastScore {
		return Value{}, false
	}
	return found[0].value, true
}

// candidates returns the texts that could be the column's value, the likeliest first.
func (p *Page) candidates(w *wanted, c value.Convention) []candidate {
	s := search{Page: p, wanted: w, convention: c, wantsPrice: w.asksForPrice(), wantsOwnCode: w.asksForOwnCode()}
	s.fromData()
	if w.kind == nameType {
		s.fromTitle()
	}
	s.fromLabels()
	if w.kind == codeType {
		s.fromCodes()
	}
	if s.wantsPrice {
		s.fromPrices()
	} else if w.kind != nameType && w.kind != priceType {
		s.fromMarkup()
		s.fromSentences()
		s.fromShape()
	}
	s.corroborate()
	slices.SortStableFunc(s.found, byScore)
	return s.found
}

// A search looks for one column on one page.
type search struct {
	*Page
	*wanted
	convention               value.Convention
	wantsPrice, wantsOwnCode bool
	found                    []candidate
	priceFits                map[int]float64 // how well the label of each piece says "price"
}

// maxCandidates bounds the work on a page that repeats a label without end.
const maxCandidates = 400

// offer adds a candidate if it is of the column's type, weighed by where it stands.
func (s *search) offer(c candidate) {
	if c.at >= 0 {
		c.score *= s.standing(c.at) * (0.88 + 0.12*s.nearness(c.at))
	}
	const hopeless = leastScore / 2
	if c.score < hopeless || len(s.found) >= maxCandidates {
		return
	}
	v, ok := s.read(c.text, s.convention)
	if !ok {
		return
	}
	switch {
	case s.kind == codeType && !c.stated && 2*len(v.Text) < len(c.text):
		return // the first word of a sentence
	case s.kind == partyType && strings.EqualFold(v.Text, s.Title):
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

// around returns as much of a quote as is kept, with the value in it.
func around(quote, text string) string {
	if len(quote) <= maxQuote {
		return quote
	}
	start := max(0, strings.Index(quote, text)-maxQuote/3)
	return strings.ToValidUTF8(quote[start:min(len(quote), start+max(maxQuote, len(text)+maxQuote/3))], "")
}

func (s *search) fromData() {
	facts := s.declared
	if s.OwnsSite {
		facts = slices.Concat(facts, s.owner)
	}
	for _, f := range facts {
		key := strings.TrimPrefix(strings.TrimPrefix(f.Label, "contact_point_"), "offers_")
		fit := s.fit(key)
		// A longer key belongs to a thing within the subject, such as its seller's phone.
		isOfAnother := fit < 0.8 && strings.Contains(key, "_") && s.kind != codeType && s.kind != dateType
		isOwnPage := s.kind == urlType && !s.isElsewhere(f.Text)
		if fit < relatedWeight || isOfAnother || isOwnPage || s.kind == nameType && fit < 1 {
			continue
		}
		c := candidate{text: f.Text, quote: f.Label + ": " + f.Text, at: -1, score: 1.05 * fit, place: Place{Data: f.Label}, stated: true}
		if s.kind == priceType {
			s.offerDeclaredPrice(c)
		} else {
			s.offer(c)
		}
	}
}

func (s *search) fromTitle() {
	const mostNames = 12
	for _, c := range s.names[:min(len(s.names), mostNames)] {
		c.score = 0.35 + 0.45*c.score
		c.value = Value{Value: c.text, Text: c.text, Quote: c.text}
		s.found = append(s.found, c)
	}
}

// fromLabels offers the values whose label is the column's.
func (s *search) fromLabels() {
	var pairs []pair
	var fits []float64
	repeats := map[string]map[string]bool{}
	add := func(found pair, fit float64) {
		if s.standing(found.from) == 0 || len(pairs) >= maxCandidates {
			return
		}
		if repeats[found.Label] == nil {
			repeats[found.Label] = map[string]bool{}
		}
		pairs, fits, repeats[found.Label][found.Text] = append(pairs, found), append(fits, fit), true
	}
	labelled := map[int]bool{}
	for i, found := range s.labelled {
		labelled[s.pieces[found.label].line] = true
		if fit := max(s.fit(found.Label), s.fitByAddress(found.Text)); fit > 0 {
			if !s.isInRun(i) {
				fit *= 0.94
			}
			add(found, fit)
		}
	}
	stated := len(pairs)
	for i, l := range s.lines {
		if labelled[i] || s.pieces[l.from].region >= card {
			continue
		}
		for found, fit := range s.impliedPairs(i) {
			add(found, 0.85*fit)
		}
	}
	for i, found := range pairs {
		c := candidate{text: s.valueText(found), quote: found.Label + ": " + found.Text, at: found.from, score: fits[i], place: Place{Label: found.Label}, stated: i < stated}
		if len(repeats[found.Label]) >= leastCards {
			c.score *= 0.45 + 0.4*s.nearness(c.at) // each entry of some list has one
		}
		switch {
		case s.wantsPrice:
			s.notePriceLabel(found, c.score)
		case s.kind == nameType:
			// "Name" and "Title" also label a form's fields and a contact's job.
			if shared(wordsOf(found.Text), wordsOf(s.head+" "+s.Title)) > 0.7 && fits[i] > 0.8 {
				s.offer(c)
			}
		default:
			s.offer(c)
		}
	}
}

// isInRun reports whether a labelled value is next to another, as in a table of details.
func (p *Page) isInRun(i int) bool {
	return i > 0 && p.labelled[i-1].to >= p.labelled[i].label-1 || i+1 < len(p.labelled) && p.labelled[i].to >= p.labelled[i+1].label-1
}

// impliedPairs yields the values on or beside a line where the column's label has no colon or markup to show that it is one.
func (s *search) impliedPairs(index int) func(func(pair, float64) bool) {
	return func(yield func(pair, float64) bool) {
		const maxAbbreviation = 4
		l := s.lines[index]
		if len(s.pieces[l.from].text) > maxAbbreviation && (len(l.text) > maxText || !s.mentions(s.folded(index))) {
			return
		}
		if isLabel(l.text) && !s.pieces[l.from].linked {
			if fit := s.fit(l.text); fit > 0.6 {
				if found, ok := s.beside(l); ok && !yield(found, fit) {
					return
				}
			}
		}
		for i := l.from; l.to-l.from > 1 && i < l.to; i++ {
			c := s.pieces[i]
			if c.linked || !isLabel(c.text) {
				continue
			}
			fit := s.fit(c.text)
			found := pair{Fact: Fact{Label: c.text}, label: i, from: i + 1, to: s.valueEnd(i, l)}
			if c.text[0] == '(' { // "Ann Lee (Author)"
				found.from, found.to = max(i-1, l.from), i
			}
			if found.Text = s.textOf(found.from, found.to); fit > 0.6 && found.Text != "" && !yield(found, fit) {
				return
			}
		}
	}
}

// valueEnd returns where the value after a label within a line ends: at a separator, or at the next text in the label's style.
func (p *Page) valueEnd(label int, l line) int {
	style := p.elements[p.pieces[label].owner]
	for i := label + 2; i < l.to; i++ {
		el := p.elements[p.pieces[i].owner]
		isJoin := p.pieces[i].text == "and" || !hasContent(p.pieces[i].text)
		if !isJoin && el.Data == style.Data && el.names == style.names || strings.ContainsAny(p.pieces[i].text[:1], "|") {
			return i
		}
	}
	return l.to
}

func (p *Page) folded(line int) string {
	l := &p.lines[line]
	if l.folded == "" {
		l.folded = value.Fold(l.text)
	}
	return l.folded
}

// valueText returns what to read a labelled value from: a link's target for an address on the web, and all the lines of a postal one.
func (s *search) valueText(found pair) string {
	switch s.kind {
	case urlType, emailType:
		if i := slices.IndexFunc(s.links, func(a link) bool { return found.from <= a.from && a.from < found.to }); i >= 0 {
			if target := linkTarget(s.links[i].href); s.kind == emailType && strings.Contains(target, "@") || s.kind == urlType && s.isElsewhere(target) {
				return target
			}
		}
	case addressType:
		if more := s.addressEnd(found.to); more > found.to {
			return found.Text + ", " + s.textOf(found.to, more)
		}
	default:
	}
	return found.Text
}

// linkTarget returns the address, the mailbox or the number that a link leads to.
func linkTarget(href string) string {
	scheme, rest, _ := strings.Cut(href, ":")
	if !strings.EqualFold(scheme, "mailto") && !strings.EqualFold(scheme, "tel") {
		return href
	}
	rest, _, _ = strings.Cut(rest, "?")
	if plain, err := url.PathUnescape(rest); err == nil {
		return plain
	}
	return rest
}

// fromMarkup offers the elements, attributes and links that the page's author named after the column.
func (s *search) fromMarkup() {
	for _, e := range s.elements {
		if e.names == "" || e.to-e.from > maxValuePieces || !s.mentions(strings.ToLower(e.names)) {
			continue
		}
		fit := 0.0
		for name := range strings.FieldsSeq(e.names) {
			fit = max(fit, s.fitOfName(name))
		}
		text, weight := s.textOf(e.from, e.to), 0.72
		if label, rest, ok := strings.Cut(text, ":"); ok && isLabel(label) && !strings.HasPrefix(rest, "//") {
			text = rest
			if s.kind == codeType {
				weight = 0.95 // the class says what a label in another language means
			}
		}
		if isOwnLabel := isLabel(text) && s.fit(text) > leastScore && !hasDigit(text); fit > 0 && !isOwnLabel {
			s.offer(candidate{text: text, quote: s.textOf(e.from, e.to), at: e.from, score: weight * fit, place: Place{Path: "."}})
		}
	}
	for _, a := range s.links {
		if a.to == a.from || s.isStrict() || s.kind == codeType || s.kind == urlType || !s.mentions(strings.ToLower(a.href)) {
			continue
		}
		// A link to /genre/crime or to ?author=7 says what its text is.
		parts := strings.FieldsFunc(a.href, func(r rune) bool { return strings.ContainsRune("/?&=.", r) })
		text := s.textOf(a.from, a.to)
		if slices.ContainsFunc(parts[:max(len(parts)-1, 0)], func(part string) bool { return s.fit(part) > 0.9 }) && s.fit(text) == 0 && leadingName(text) == text {
			score := 0.3 + 0.35*s.nearness(a.from)
			if strings.Contains(s.head, text) {
				score += 0.2
			}
			s.offer(candidate{text: text, at: a.from, score: score, place: Place{Path: "."}})
		}
	}
}

// fitOfName is fit for a class or an id, where the words before the last say only where the element stands.
func (w *wanted) fitOfName(name string) (best float64) {
	said := wordsOf(name)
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

// corroborate raises a value that the page gives in several ways.
func (s *search) corroborate() {
	ways := map[any]map[Place]bool{}
	for _, c := range s.found {
		if ways[c.value.Value] == nil {
			ways[c.value.Value] = map[Place]bool{}
		}
		ways[c.value.Value][c.place] = true
	}
	for i, c := range s.found {
		s.found[i].score += 0.04 * float64(min(len(ways[c.value.Value])-1, 2))
	}
}
