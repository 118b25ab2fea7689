package facts

import (
	"cmp"
	"maps"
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
	s := p.newSearch(w, recipe.convention().Or(p.convention))
	s.fromStatements()
	if !s.isSettled(recipe) {
		s.fromHints()
	}
	found := s.ranked()
	recipe.adjust(p, found, w.kind)
	if len(found) == 0 || found[0].score < leastScore {
		return Value{}, false
	}
	return found[0].value, true
}

// candidates returns the texts that could be the column's value, the likeliest first.
func (p *Page) candidates(w *wanted, c value.Convention) []candidate {
	s := p.newSearch(w, c)
	s.fromStatements()
	s.fromHints()
	return s.ranked()
}

func (p *Page) newSearch(w *wanted, c value.Convention) *search {
	if p.namesLinkedSite(w) {
		link := *w
		link.kind, w = urlType, &link
	}
	return &search{Page: p, wanted: w, convention: c, wantsPrice: w.asksForPrice(), wantsOwnCode: w.asksForOwnCode()}
}

// fromStatements offers what the page plainly says of the column: in structured data, or under a label.
func (s *search) fromStatements() {
	s.fromData()
	if s.kind == nameType {
		s.fromTitle()
	}
	if s.OwnsSite && s.kind == urlType && s.fit("website") > 0.9 {
		// Any other website that it names is someone else's, such as its designer's.
		s.offer(candidate{text: s.URL.Scheme + "://" + s.URL.Host + "/", at: -1, score: 1.2, stated: true})
	}
	s.fromLabels(s.labelled, true)
	if s.kind == codeType {
		s.fromCodes()
	}
}

// isSettled reports whether a statement is so sure that no hint could beat it.
func (s *search) isSettled(recipe *Recipe) bool {
	const sure = 0.88
	return !s.wantsPrice && slices.ContainsFunc(s.found, func(c candidate) bool { return c.score >= sure && !recipe.isFurniture(s.Page, c, s.kind) })
}

// fromHints offers what the page shows less plainly: by position, by markup, in a sentence, or by its form.
func (s *search) fromHints() {
	s.fromLabels(append(s.impliedPairs(), s.figurePairs()...), false)
	switch {
	case s.wantsPrice:
		s.fromPrices()
	case s.kind == emailType: // its form finds every one
		s.fromShape()
	case s.kind != nameType && s.kind != priceType:
		s.fromCredits()
		s.fromMarkup()
		s.fromSentences()
		s.fromShape()
	}
}

func (s *search) ranked() []candidate {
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

func (s *search) fromData() {
	facts := s.declared
	if s.OwnsSite {
		facts = slices.Concat(facts, s.owner)
	}
	for _, f := range facts {
		key := strings.TrimPrefix(strings.TrimPrefix(f.Label, "contact_point_"), "offers_")
		// A part that has no name, such as a recipe's nutrition, is no other thing.
		if part, rest, _ := strings.Cut(key, "_"); s.kind == "" && s.fit(rest) == 1 && valueOf(facts, part) == "" && hasDigit(f.Text) {
			key = rest
		}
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

// fromCredits offers the page's own author and date, if the subject is the page itself.
func (s *search) fromCredits() {
	if !slices.ContainsFunc(s.entity, func(noun string) bool {
		return sameWord(noun, "article") || sameWord(noun, "post") || sameWord(noun, "page")
	}) {
		return
	}
	for _, f := range s.credits {
		// An author that the page does not show is often an account, such as "admin".
		isShown := slices.ContainsFunc(s.pieces, func(c piece) bool { return c.region <= side && c.text == f.Text })
		if s.kind == partyType && !isShown {
			continue
		}
		s.offer(candidate{text: f.Text, quote: f.Label + ": " + f.Text, at: -1, score: 0.6 * min(1, s.fit(f.Label)/relatedWeight), place: Place{Data: "page " + f.Label}})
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

// fromLabels offers the values whose label is the column's. stated says that the page marks them as labels.
func (s *search) fromLabels(pairs []pair, stated bool) {
	fits, values := map[int]float64{}, map[string]map[string]bool{}
	for i, found := range pairs {
		if len(fits) == maxCandidates || s.standing(found.from) == 0 {
			continue
		}
		if fit := max(s.fit(found.Label), s.fitOfCode(found)); fit > 0 {
			if values[found.Label] == nil {
				values[found.Label] = map[string]bool{}
			}
			fits[i], values[found.Label][found.Text] = fit, true
		}
	}
	for _, i := range slices.Sorted(maps.Keys(fits)) {
		found := pairs[i]
		if s.kind == addressType && s.pieces[found.to-1].prompts {
			continue // the fields of a form
		}
		c := candidate{text: s.valueText(found), quote: found.Label + ": " + found.Text, at: found.from, score: fits[i], place: Place{Label: found.Label}, stated: stated}
		if !stated {
			c.score *= 0.85
		} else if !s.isInRun(i) {
			c.score *= 0.94
		}
		if len(values[found.Label]) >= leastCards {
			c.score *= 0.45 + 0.4*s.nearness(c.at) // each entry of some list has one
		}
		switch {
		case s.wantsPrice:
			s.notePriceLabel(found, c.score)
		case s.kind != nameType:
			s.offer(c)
		case shared(wordsOf(found.Text), wordsOf(s.head+" "+s.Title)) > 0.7 && fits[i] > 0.8:
			s.offer(c) // otherwise "Name" or "Title" is a contact's
		}
	}
}

// isInRun reports whether a labelled value is next to another, as in a table of details.
func (p *Page) isInRun(i int) bool {
	return i > 0 && p.labelled[i-1].to >= p.labelled[i].label-1 || i+1 < len(p.labelled) && p.labelled[i].to >= p.labelled[i+1].label-1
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
		if isWebAddress(found.Text) {
			break // whatever counter the link goes through
		}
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
