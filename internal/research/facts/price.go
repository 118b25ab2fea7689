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
	formerPrice = setOf("old was list strike strikethrough through regular original compare previous rrp uvp statt crossed listino")
	otherAmount = setOf("save saved saving savings shipping delivery over orders month monthly mo instalment installment fee fees coupon gift credit " +
		"total subtotal unit used invoice rebate warranty payments earn")
	priceNames = setOf("price prices preis prix prezzo precio cena pris prijs")
	monthly    = lazily(`(?i)^\s*((/ ?|per |a |al |par )(mo|mes)|mtl)`)
	// sharing ends the text before a part of the price: "10x de", "1 kg =".
	sharing   = lazily(`(?i)(\b\d+ ?[x×]( \pL\pL)?|=)\s*$`)
	beforeTax = lazily(`\b(?i:ex(cl\pL*)?\.? (vat|tax|gst|btw)|netto|bez dph|zzgl\. \S* ?mwst)|\bHT\b`)
	notAPrice = lazily(`(?i)^\s*(off\b|(/|per )\s*(\d+ ?)?(kg|g|l|ml|oz|lb|count|100)\b)`)
)

// An amount is a sum of money on a line.
type amount struct {
	line                line
	at                  int // its piece
	before, text, after string
	value               float64
	currency            string
	isFormer, isOther   bool
	isPart              bool // an instalment, a unit's share, or the price before tax
}

// offerDeclaredPrice offers the price in structured data, which is written with a decimal point and has its currency beside it.
func (s *search) offerDeclaredPrice(c candidate) {
	page, start := s.convention, len(s.found)
	s.convention = value.Convention{Decimal: value.Point}
	s.offer(c)
	s.convention = page
	if len(s.found) > start {
		v := &s.found[start].value
		v.Currency = cmp.Or(v.Currency, strings.ToUpper(valueOf(s.declared, "currency")))
	}
}

// notePriceLabel keeps how well a label says "price", for fromPrices, which can tell the amounts under it apart.
func (s *search) notePriceLabel(found pair, fit float64) {
	if s.priceFits == nil {
		s.priceFits = map[int]float64{}
	}
	for i := found.from; i < found.to; i++ {
		s.priceFits[i] = max(s.priceFits[i], fit)
	}
}

// asksForPrice is false for a narrower column, such as "list price", which has only its labels to go by.
func (w *wanted) asksForPrice() bool { return w.kind == priceType && w.fit("price") > 0.9 }

// fromPrices offers every amount of money, scored by what is said around it and by its nearness to the title.
func (s *search) fromPrices() {
	amounts := s.amounts()
	for i := range amounts {
		s.classify(&amounts[i])
	}
	for i := 1; i < len(amounts); i++ {
		if a, b := &amounts[i-1], &amounts[i]; isReduction(*a, *b) {
			a.isFormer, b.isFormer = a.value > b.value, b.value > a.value
		}
	}
	mayBePrice := func(a amount) bool { return a.at >= s.anchor && !a.isFormer && !a.isOther && !a.isPart }
	first := slices.IndexFunc(amounts, mayBePrice)
	// A box for buying is beside the title on the screen, but may be far from it in the markup.
	buyBox := -1
	if first >= 0 && s.nearness(amounts[first].at) < 0.5 {
		buyBox = slices.IndexFunc(amounts, func(a amount) bool { return mayBePrice(a) && s.isMarkedPrice(a.at) })
	}
	for i, c := range s.found {
		s.found[i].score *= trustInDeclared(c.value.Value, amounts, first)
	}
	for i, a := range amounts {
		s.offerAmount(a, i == first, i == buyBox)
	}
}

// isReduction reports whether two amounts in a row are an old and a new price, though only their styles may say so.
func isReduction(a, b amount) bool {
	const deepestCut = 0.3
	isOneLine := a.line.from == b.line.from
	switch {
	case a.isOther || b.isOther || a.isPart || b.isPart || a.currency != b.currency:
		return false
	case isOneLine && strings.Contains(a.line.text, "%"):
		return true
	}
	isNext := isOneLine || a.line.to == b.line.from && !hasContent(a.after)
	lead := len(strings.Fields(a.before))
	areAlike := lead <= 1 && len(strings.Fields(b.before)) == lead && !hasContent(b.after) && !hasDigit(a.before)
	return isNext && areAlike && !b.isFormer && a.value > b.value && b.value >= deepestCut*a.value
}

// trustInDeclared weighs a declared price by what a reader sees. Shops declare the price before tax, or leave the old one during a sale.
func trustInDeclared(declared any, shown []amount, first int) float64 {
	const mostTax = 1.27
	trust := 0.8
	if net, _ := declared.(float64); first >= 0 && net < shown[first].value && shown[first].value <= mostTax*net {
		trust = 0.6
	}
	for _, a := range shown {
		if a.value == declared && !a.isFormer {
			return 1
		}
		if a.value == declared {
			trust = 0.6
		}
	}
	return trust
}

func (s *search) amounts() (found []amount) {
	add := func(a amount) {
		if v, ok := readPrice(a.text, s.convention); ok && len(found) < maxCandidates {
			a.value, _ = v.Value.(float64)
			a.currency = v.Currency
			found = append(found, a)
		}
	}
	for _, l := range s.lines {
		if len(l.text) > maxText || !hasDigit(l.text) || s.standing(l.from) == 0 {
			continue
		}
		previous, text := 0, s.withCents(l)
		for previous < len(text) {
			_, span, match := value.FindPrice(text[previous:], s.convention)
			if match == value.No {
				break
			}
			start, end := previous+span.Start, previous+span.End
			add(amount{line: l, at: s.pieceAt(l, start+strings.IndexAny(text[start:end], "0123456789")), before: text[previous:start], text: text[start:end], after: text[end:]})
			previous = end
		}
		for i := l.from; previous == 0 && i < l.to; i++ {
			// An amount whose currency is a picture or a style counts if it is called a price.
			if c := s.pieces[i]; isDigit(c.text[0]) && !hasLetter(c.text) && (s.priceFits[i] > 0 || s.within(i, 2, isPriceElement) >= 0) {
				add(amount{line: l, at: i, before: l.text[:c.offset], text: c.text, after: l.text[c.offset+len(c.text):]})
				break
			}
		}
	}
	return found
}

// withCents returns a line's text, of the same length, with a decimal mark before cents that have an element of their own.
func (s *search) withCents(l line) string {
	text := l.text
	for i := l.from + 1; i < l.to; i++ {
		c, before := s.pieces[i], s.pieces[i-1].text
		isCents := len(c.text) >= 2 && isDigit(c.text[0]) && isDigit(c.text[1]) && countDigits(c.text) == 2 && !strings.Contains(c.text, "%")
		isWhole := isDigit(before[len(before)-1]) && !strings.ContainsAny(before[max(0, len(before)-3):], ".,")
		if isCents && isWhole && (!c.spaced || s.elements[c.owner].DataAtom == atom.Sup) {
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

func (p *Page) isMarkedPrice(at int) bool { return p.within(at, 3, isPriceElement) >= 0 }

// classify tells a former price, and money that is no price, by the words and the classes around it.
func (s *search) classify(a *amount) {
	const context = 30 // bytes before an amount that say what it is
	said := a.before[max(0, len(a.before)-context):] + " " + s.labelAt(a.at)
	isCalled := func(kind set) bool {
		return s.within(a.at, 3, func(e element) bool {
			// Only a class about a price counts: utility classes have every word in them.
			return e.to-e.from <= 3 && slices.ContainsFunc(strings.Fields(e.names), func(name string) bool {
				return kind.in(name) && (priceNames.in(name) || !strings.ContainsAny(name, "-_:") || name == "line-through")
			})
		}) >= 0
	}
	inBrackets := strings.LastIndex(a.before, "(") > strings.LastIndex(a.before, ")")
	a.isFormer = s.pieces[a.at].struck || formerPrice.in(said) || isCalled(formerPrice)
	a.isOther = otherAmount.in(said) || notAPrice().MatchString(a.after) || strings.HasSuffix(strings.TrimSpace(a.before), "+") || inBrackets ||
		s.priceFits[a.at] < plainlyLabelled && isCalled(otherAmount)
	a.isPart = monthly().MatchString(a.after) || sharing().MatchString(a.before) || beforeTax().MatchString(said+" "+a.after[:min(len(a.after), context/2)])
}

func (s *search) offerAmount(a amount, isFirst, inBuyBox bool) {
	fit, near := s.priceFits[a.at], s.nearness(a.at)
	if inBuyBox {
		near = max(near, 0.65)
	}
	score := 0.3 + 0.35*near + 0.25*fit
	if s.isMarkedPrice(a.at) {
		score += 0.15
	}
	if isFirst {
		score += 0.07
	}
	switch {
	case a.isOther, s.pieces[a.at].struck:
		score *= 0.4
	case a.isFormer, a.isPart:
		score *= 0.7 // it is the price if the page shows no other
	case len(a.before)+len(a.after) > maxLabelBytes && fit == 0 && a.line.from != s.anchor:
		score *= 0.65 // in a sentence
	case s.pieces[a.at].linked, fit == 0 && s.isEnglish && s.labelAt(a.at) != "":
		score *= 0.85
	}
	c := candidate{text: a.text, quote: a.line.text, at: a.at, score: score, place: Place{Path: "."}, stated: fit > 0}
	if label := s.labelAt(a.at); label != "" && c.stated {
		c.place = Place{Label: label}
		if !strings.Contains(c.quote, label) {
			c.quote = label + ": " + c.quote
		}
	}
	s.offer(c)
}

// sells reports whether the page offers its subject at a price, as an article that mentions one does not.
func (p *Page) sells() bool {
	const (
		sure       = 0.7
		likely     = 0.6 // an unmarked price that a former one has pushed away from the title
		linesBelow = 2
	)
	found := p.candidates(newWanted(query.Column{Name: "price"}, Subject{}), p.convention)
	if len(found) == 0 {
		return false
	}
	best := found[0]
	isUnderTitle := best.at > p.anchor && p.pieces[best.at].line-p.pieces[p.anchor].line <= linesBelow
	return best.score >= sure || best.score >= likely && isUnderTitle
}
