package facts

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"errand/internal/base/value"
	"errand/internal/research/query"
)

var (
	// formerPrice marks a price that no longer holds, and otherAmount money that is not the price.
	formerPrice = setOf("old was list strike strikethrough through regular original compare previous before rrp uvp statt crossed listino")
	otherAmount = setOf("save saving savings discount off shipping delivery over orders month monthly mo instalment installment tax fee fees coupon gift credit " +
		"total subtotal cart basket unit used invoice rebate warranty")
	priceNames = setOf("price prices preis prix prezzo precio cena")
	perUnit    = lazily(`(?i)^\s*(/|per )\s*(\d+ ?)?(kg|g|l|ml|oz|lb|count|mo|month|100)\b`)
)

// offerDeclaredPrice offers the price in structured data, which is written with a decimal point and has its currency beside it.
func (s *search) offerDeclaredPrice(c candidate) {
	page := s.convention
	s.convention = value.Convention{Decimal: value.Point}
	start := len(s.found)
	s.offer(c)
	if s.convention = page; len(s.found) > start {
		v := &s.found[start].value
		v.Currency = cmp.Or(v.Currency, strings.ToUpper(valueOf(s.declared, "currency")))
	}
}

// priceLabels notes how well a price's label fits, for fromPrices. A narrower column, such as "list price", has only its labels to go by.
func (s *search) priceLabels(found pair, fit float64) {
	if s.asksForPrice() {
		if formerPrice.in(found.Label) || otherAmount.in(found.Label) {
			return
		}
		// The amount is offered with the others, so that what is struck out is left out.
		if s.priceFits == nil {
			s.priceFits = map[int]float64{}
		}
		for i := found.from; i < found.to; i++ {
			s.priceFits[i] = max(s.priceFits[i], fit)
		}
		return
	}
	s.offer(candidate{text: found.Text, quote: found.Label + ": " + found.Text, at: found.from, score: fit, place: Place{Label: found.Label}, stated: true})
}

func (w *wanted) asksForPrice() bool { return w.fit("price") > 0.9 }

// fromPrices offers every amount of money, scored by what is said around it and by its nearness to the title.
func (s *search) fromPrices() {
	if !s.asksForPrice() {
		return
	}
	for _, l := range s.lines {
		if len(l.text) > maxText || !hasDigit(l.text) || s.standing(l.from, s.Subject) == 0 {
			continue
		}
		previous, text := 0, s.withCents(l)
		for previous < len(text) {
			_, span, match := value.FindPrice(text[previous:], s.convention)
			if match == value.No {
				break
			}
			start, end := previous+span.Start, previous+span.End
			s.offerPrice(l, text[previous:start], text[start:end], text[end:], s.pieceAt(l, start+strings.IndexAny(text[start:end], "0123456789")))
			previous = end
		}
		for i := l.from; previous == 0 && i < l.to; i++ {
			// An amount whose currency is a picture or a style counts if it is called a price.
			if c := s.pieces[i]; isDigit(c.text[0]) && !hasLetter(c.text) && (s.priceFits[i] > 0 || s.within(i, 2, isPriceElement) >= 0) {
				s.offerPrice(l, l.text[:c.offset], c.text, l.text[c.offset+len(c.text):], i)
				break
			}
		}
	}
	// A declared price is trusted fully only if a reader sees it too.
	for i, c := range s.found {
		isShown := func(other candidate) bool { return other.at >= 0 && other.value.Value == c.value.Value }
		if c.at < 0 && !slices.ContainsFunc(s.found, isShown) {
			s.found[i].score *= 0.8
		}
	}
}

// withCents returns a line's text, of the same length, with a decimal mark before cents that have an element of their own.
func (s *search) withCents(l line) string {
	text := l.text
	for i := l.from + 1; i < l.to; i++ {
		c, before := s.pieces[i], s.pieces[i-1].text
		isCents := len(c.text) >= 2 && isDigit(c.text[0]) && isDigit(c.text[1]) && countDigits(c.text) == 2 && isDigit(before[len(before)-1])
		if hasDecimals := len(before) > 3 && strings.ContainsAny(before[len(before)-3:], ".,"); isCents && !hasDecimals && (!c.spaced || s.elements[c.owner].DataAtom == atom.Sup) {
			mark := "."
			if strings.Contains(before, ".") {
				mark = ","
			}
			text = text[:c.offset-1] + mark + text[c.offset:]
		}
	}
	return text
}

func isPriceElement(e element) bool { return priceNames.in(e.names) }

func (s *search) offerPrice(l line, before, amount, after string, at int) {
	const context = 30 // bytes before an amount that say what it is
	label := s.labelAt(at)
	said := before[max(0, len(before)-context):] + " " + label
	isNear := func(e element) bool { return e.to-e.from <= 4 }
	isFormer := s.pieces[at].struck || formerPrice.in(said) || s.within(at, 3, func(e element) bool { return isNear(e) && formerPrice.in(e.names) }) >= 0
	nextWord, _, _ := strings.Cut(strings.TrimSpace(after), " ")
	isOther := otherAmount.in(said) || nextWord == "off" || perUnit().MatchString(after) || strings.HasSuffix(strings.TrimSpace(before), "+") ||
		s.within(at, 2, func(e element) bool { return isNear(e) && otherAmount.in(e.names) }) >= 0
	score := 0.3 + 0.35*s.nearness(at) + 0.25*s.priceFits[at]
	if s.within(at, 3, isPriceElement) >= 0 {
		score += 0.15
	}
	switch {
	case isOther:
		score *= 0.4
	case isFormer:
		score *= 0.6
	case len(before)+len(after) > maxLabelBytes && s.priceFits[at] == 0 && l.from != s.anchor:
		score *= 0.65 // in a sentence
	case s.pieces[at].linked || s.pieces[at].hidden:
		score *= 0.85
	}
	c := candidate{text: amount, quote: l.text, at: at, score: score, place: Place{Path: "."}, stated: s.priceFits[at] > 0}
	if label != "" && c.stated {
		c.place = Place{Label: label}
		if !strings.Contains(l.text, label) {
			c.quote = label + ": " + l.text
		}
	}
	s.offer(c)
}

// sells reports whether the page offers its subject at a price, as an article that mentions one does not.
func (p *Page) sells() bool {
	found := p.candidates(newWanted(query.Column{Name: "price"}, Subject{}), p.convention)
	const sure = 0.7
	return len(found) > 0 && found[0].score >= sure
}
