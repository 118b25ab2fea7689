package measure

import (
	"cmp"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"errand/internal/base/value"
)

// A Figure is an amount as a text gives it: one number, or a range from Number to High.
type Figure struct {
	Amount
	High float64 // infinite for "100+" and "from $20"
	value.Span
}

// English is the convention of questions, and of pages that show no other.
var English = value.Convention{Decimal: value.Point}

// Parse reads a text that is one amount, such as "30", "$30", "1.5 kg" or "EUR 900 per month".
func Parse(text string) (Amount, bool) {
	text = strings.TrimSpace(text)
	f, ok := First(text, 0, English)
	return f.Amount, ok && f.Start == 0 && f.End == len(text) && f.High == f.Number
}

// Find returns the figures of a text, in order.
func Find(text string, c value.Convention) []Figure {
	var all []Figure
	for f, ok := First(text, 0, c); ok; f, ok = First(text, f.End, c) {
		all = append(all, f)
	}
	return all
}

// First returns the first figure at or after text[from].
func First(text string, from int, c value.Convention) (Figure, bool) {
	f, ok := amountAfter(text, from, c)
	if !ok {
		return f, false
	}
	for range 2 { // "2 lb 4 oz", "120 x 60 x 75 cm"
		next, ok := amountAfter(text[:min(len(text), f.End+2*reach)], f.End, c)
		if !ok || !f.join(next, strings.ToLower(strings.TrimSpace(text[f.End:next.Start]))) {
			break
		}
	}
	if rest := text[f.End:]; strings.HasPrefix(rest, "+") && !startsWord(strings.TrimLeft(rest[1:], "$€£")) {
		f.High, f.End = math.Inf(1), f.End+1
		if f.Unit.Symbol == "" {
			f.Unit, f.End = unitAt(text, f.End)
		}
	}
	f.Per, f.End = periodAt(text, f.End, f.Unit.IsMoney())
	return f, true
}

// reach is how many bytes beside its digits an amount's currency or unit can take.
const reach = 20

// amountAfter reads the next number, with its currency or unit.
func amountAfter(text string, from int, c value.Convention) (Figure, bool) {
	for {
		digit := strings.IndexFunc(text[from:], unicode.IsDigit)
		if digit < 0 {
			return Figure{}, false
		}
		digit += from
		end := len(text) - len(strings.TrimLeftFunc(text[digit:], unicode.IsDigit))
		if f, ok := amountAt(text, max(from, digit-reach), digit, c); ok {
			return f, true
		}
		from = len(text) - len(strings.TrimLeft(text[end:], "0123456789.,"))
	}
}

// amountAt reads the amount whose first digit is text[digit], and which starts at or after text[from].
func amountAt(text string, from, digit int, c value.Convention) (Figure, bool) {
	near := text[from:min(len(text), digit+2*reach)]
	price, span, match := value.FindPrice(near, c)
	// Of "50-60 €" FindPrice gives the bottom and the span of both, which is left to join.
	if match == value.Yes && span.Start <= digit-from && digit-from < span.End && !isRange(near[digit-from:span.End]) {
		return Figure{Amount{Number: price.Amount, Unit: Money(price.Currency)}, price.Amount, value.Span{Start: from + span.Start, End: from + span.End}}, true
	}
	before, width := utf8.DecodeLastRuneInString(text[:digit])
	timesSign := before == 'x' && digit == from+1 && from > 0
	denominator := before == '/' && digit > 1 && unicode.IsDigit(rune(text[digit-2]))
	afterDigits := strings.TrimLeftFunc(text[digit:], unicode.IsDigit)
	inClock := before == ':' && digit > 1 && unicode.IsDigit(rune(text[digit-2])) || len(afterDigits) > 1 && afterDigits[0] == ':' && unicode.IsDigit(rune(afterDigits[1]))
	if unicode.Is(unicode.Latin, before) && !timesSign || denominator || inClock {
		return Figure{}, false
	}
	start := digit
	if sign := digit - width; strings.ContainsRune("-−.", before) && (sign == 0 || sign > from && text[sign-1] == ' ') {
		start = sign
	}
	number, span, match := value.FindNumber(text[start:from+len(near)], c.Or(English))
	if match != value.Yes || span.Start != 0 {
		return Figure{}, false
	}
	f := Figure{Amount{Number: number}, number, value.Span{Start: start, End: start + span.End}}
	f.Unit, f.End = unitAt(text, f.End)
	return f, true
}

func isRange(text string) bool {
	for _, link := range []string{"-", "–", "—", "~", " to "} {
		if _, top, found := strings.Cut(text, link); found && strings.ContainsAny(top, "0123456789") {
			return true
		}
	}
	return false
}

// join takes in the next amount, if the link between them makes them one.
func (f *Figure) join(next Figure, link string) bool {
	alike := f.Unit.Dimension == next.Unit.Dimension
	bare := f.Unit.Symbol == "" || next.Unit.Symbol == "" && f.Unit.IsMoney()
	switch link {
	case "", ".": // "3 lbs. 6 oz."
		if f.Unit.Symbol == "hour" && next.Unit.Symbol == "m" { // "1h 6m"
			next.Unit, _ = Named("minute")
			alike = true
		}
		compound := f.Unit.Dimension == Duration || f.Unit.Dimension == Mass || f.Unit.Symbol == "ft"
		if !alike || !compound || next.Unit.Base(next.Number) >= f.Unit.Factor {
			return false
		}
		f.Number += next.Unit.Base(next.Number) / f.Unit.Factor
		f.High = f.Number
	case "-", "–", "—", "~", "to", "x", "×":
		sides := link == "x" || link == "×"
		if !alike && !bare || sides && next.Unit.Dimension != Length {
			return false
		}
		unit, top := cmp.Or(f.Unit, next.Unit), next.Number
		if alike && unit.Factor != 0 {
			top = next.Unit.Base(top) / unit.Factor
		}
		if !sides && top <= f.Number {
			return false
		}
		f.Unit, f.Number, f.High = unit, min(f.Number, top), max(f.High, top)
	default:
		return false
	}
	f.End = next.End
	return true
}

// unitAt reads the longest unit that follows text[:at].
func unitAt(text string, at int) (Unit, int) {
	for _, link := range []string{"/", " / ", " out of "} {
		for _, best := range []float64{100, 10, 5} {
			if rest, ok := strings.CutPrefix(text[at:], link); ok && strings.HasPrefix(rest, format(best)) {
				if rest = strings.TrimPrefix(rest[len(format(best)):], ".0"); !startsWord(rest) && !strings.HasPrefix(rest, "/") {
					return OutOf(best), len(text) - len(rest)
				}
			}
		}
	}
	start := len(text) - len(strings.TrimPrefix(strings.TrimLeft(text[at:], " \u00a0"), "-"))
	for end := min(len(text), start+len("square meters")); end > start; end-- {
		spelling := text[start:end]
		isMark := !startsWord(spelling)
		if startsWord(text[end:]) && !isMark {
			continue
		}
		unit, ok := Named(spelling)
		detached := start > at && text[at] != '-'
		preposition := strings.EqualFold(spelling, "in") && (detached && startsWord(strings.TrimPrefix(text[end:], " ")) || strings.HasPrefix(text[end:], "-"))
		quotation := isMark && unit.Dimension == Length && (detached || strings.HasPrefix(text[end:], "s"))
		if ok && !preposition && !quotation {
			return unit, end
		}
	}
	return Unit{}, at
}

func startsWord(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return unicode.IsDigit(r) || unicode.IsLetter(r) && r < unicode.MaxLatin1*8
}

// shortPeriods are how rents and salaries abbreviate theirs.
var shortPeriods = map[string]Period{"pw": "week", "p/w": "week", "pppw": "week", "pcm": "month", "p/m": "month", "pa": "year", "p.a": "year", "p/a": "year", "ph": "hour", "p/h": "hour"}

// periodAt reads what the amount that ends at text[at] is for. Only money can be for a quantity.
func periodAt(text string, at int, isMoney bool) (Period, int) {
	rest, linked := strings.TrimLeft(text[at:], " "), false
	for short, period := range shortPeriods {
		if isMoney && len(rest) >= len(short) && strings.EqualFold(rest[:len(short)], short) && !startsWord(rest[len(short):]) {
			return period, len(text) - len(rest) + len(short)
		}
	}
	for _, link := range []string{"/", "per ", "a ", "an "} {
		if len(rest) > len(link) && strings.EqualFold(rest[:len(link)], link) {
			rest, linked = strings.TrimLeft(rest[len(link):], " "), true
			break
		}
	}
	after := strings.TrimLeftFunc(rest, unicode.IsLetter)
	word, end := strings.ToLower(rest[:len(rest)-len(after)]), len(text)-len(after)
	if unit, _ := Named(word); linked && (unit.Dimension == Duration || isMoney && Period(unit.Symbol).IsQuantity()) {
		return Period(unit.Symbol), end
	}
	switch word {
	case "night", "nightly":
		return "night", end
	case "hourly", "weekly", "monthly", "yearly":
		return Period(strings.TrimSuffix(word, "ly")), end
	case "pcm":
		return "month", end
	case "annum", "annually":
		return "year", end
	}
	return "", at
}
