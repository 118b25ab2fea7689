package value

import (
	"strings"
	"unicode"
)

// Price is an amount of money.
type Price struct {
	Amount float64
	// Currency is an ISO 4217 code. Unless the page's language says otherwise,
	// a bare "$" is USD, a bare "¥" is JPY, and "kr" gives none.
	Currency string
}

// FindPrice returns the first amount in text that has a currency beside it. Of a range it
// returns the bottom, with the sign or scale that the two ends share: "50-60k €" is 50000.
// An Ambiguous price still has its Currency.
func FindPrice(text string, c Convention) (Price, Span, Match) {
	var previous numeral
	for n, ok := findNumeral(text, 0); ok; n, ok = findNumeral(text, n.End) {
		price, span, match := priceAround(text, n, c)
		switch {
		case match == No:
			previous = n
			continue
		case match != Yes:
		case span.Start < n.Start && span.End == n.End:
			price.Amount = scaled(price.Amount, scaleOfTop(text, n))
		case previous.value < n.value && opensRange(text, previous, span.Start):
			scale, _ := scaleAt(text, n.End)
			price.Amount, match = previous.read(decimalInPrice(previous.open, price.Currency, false, scale, c))
			price.Amount, span.Start = scaled(price.Amount, scale), previous.Start
		}
		return price, span, match
	}
	return Price{}, Span{}, No
}

// scaleOfTop returns the 1000 of "$120-150k", given its 120, and otherwise 1.
func scaleOfTop(s string, bottom numeral) float64 {
	at := rangeLink(s, bottom.End)
	if at == bottom.End {
		return 1
	}
	if _, end, ok := signAfter(s, at); ok {
		at = end
	}
	if top := scanNumeral(s, at); top.value > bottom.value {
		scale, _ := scaleAt(s, top.End)
		return scale
	}
	return 1
}

// ParsePrice reads a text that is one amount with its currency, such as
// "$1,299.00", "1 299,- Kč", "USD 2,000" or "€1.2M".
func ParsePrice(text string, c Convention) (Price, Match) {
	s, sign := cutSign(trim(text))
	n, ok := findNumeral(s, 0)
	if !ok || n.Start > 2*maxSign {
		return Price{}, No
	}
	price, span, match := priceAround(s, n, c)
	if match == No || span.Start != 0 || skip(s, span.End, ".*") != len(s) {
		return Price{}, No
	}
	price.Amount *= sign
	return price, match
}

func priceAround(s string, n numeral, c Convention) (Price, Span, Match) {
	span := n.Span
	if dash := skipRune(s, span.End, ".,:"); dash > span.End && !n.decimal {
		if end := skipRune(s, skipRune(s, dash, "-–—"), "-"); end > dash { // "12,-" is twelve and no cents
			span.End = end
		}
	}
	scale, end := scaleAt(s, span.End)
	span.End = end

	left, negative := n.Start, false
	if r, width := runeBefore(s, left); r == '-' || r == '−' {
		left, negative = left-width, true
	}
	code, start, before := signBefore(s, skipBack(s, left, ""))
	plain := digitsAt(s, n.Start)
	// A small whole number beside a sign that is also a word is no price: "PHP 8", "6 Ft".
	doubtful := func(sign string) bool {
		return plain.end == span.End && n.value < 200 && listed(wordlikeSigns, strings.TrimRight(sign, ". "))
	}
	if before && (negative && wordEnd(s, start) == left || doubtful(s[start:left])) { // "USD-3" is a name; "$-3" is a price
		return Price{}, Span{}, No
	}
	if before {
		code = c.currencyOf(s[start:left], code)
	}
	if before && listed("USD GBP CAD AUD NZD", code) && plain.end < n.End && s[plain.end] == ' ' && wordEnd(s, skip(s, n.End, "")) > skip(s, n.End, "") {
		// These currencies do not group with spaces, so "$5 100 sold" is five dollars.
		return Price{float64(plain.value), code}, Span{start, plain.end}, Yes
	}
	if before {
		span.Start = start
		// The code of "AUD $5" says which dollar.
		if outer, start, ok := signBefore(s, skipBack(s, start, "")); ok && isBareSign(s[span.Start:left]) {
			if !isBareSign(s[start:span.Start]) && !followsAmount(s, start) {
				code, span.Start = outer, start
			}
		} else if us := skipBack(s, span.Start, ""); strings.HasSuffix(s[:us], "US") && startsToken(s, us-2) {
			code, span.Start = "USD", us-2
		}
	}
	at := skip(s, span.End, "")
	trailing, end, after := signAfter(s, at)
	switch {
	case before && after && isBareSign(s[span.Start:left]) && !isBareSign(s[at:end]) && !isDigitAt(s, skip(s, end, "")):
		code, span.End = trailing, end
	case before:
	case !after || !startsToken(s, n.Start) || doubtful(s[at:end]):
		return Price{}, Span{}, No
	case isDigitAt(s, end):
		cents := digitsAt(s, end)
		if at > span.End || trailing != "EUR" || cents.count != 2 || n.decimal {
			return Price{}, Span{}, No // the sign belongs to the next number: "pack of 2 $5"
		}
		// French shops write 12€99.
		return Price{withFraction(n.value, s[end:cents.end]), trailing}, Span{span.Start, cents.end}, Yes
	default:
		code, span.End = c.currencyOf(s[at:end], trailing), end
	}
	if before && scale == 1 && span.End == n.End && mayScale(s, n.End) {
		return Price{Currency: code}, span, Ambiguous
	}

	amount, match := n.read(decimalInPrice(n.open, code, before, scale, c))
	amount = scaled(amount, scale)
	if before && negative {
		amount = -amount
	}
	return Price{amount, code}, span, match
}

func followsAmount(s string, i int) bool {
	r, _ := runeBefore(s, skipBack(s, i, ""))
	return unicode.IsDigit(r)
}

// decimalInPrice settles a lone mark before three digits. Money has two decimals, so the
// mark groups, unless it is the currency's or the language's own decimal mark: $3.499 is
// a US fuel price or a Chilean shirt. Where those two disagree, nothing is settled.
func decimalInPrice(open Mark, code string, signFirst bool, scale float64, c Convention) Mark {
	switch {
	case open == "" || c.Decimal != "":
		return c.Decimal
	case scale > 1, listed("KWD BHD OMR JOD TND", code),
		open == Point && listed("USD GBP CAD AUD NZD", code),
		open == Comma && code == "EUR" && !signFirst:
		return c.decimal()
	case c.decimal() == open && !listed(wholeCurrencies, code):
		return ""
	}
	return otherMark(open)
}
