package value

import (
	"strings"
	"sync"
	"unicode"
)

// Price is an amount of money.
type Price struct {
	Amount float64
	// Currency is an ISO 4217 code. A bare "$" is USD and a bare "¥" is JPY.
	// It is empty for a sign that no country dominates, such as "kr".
	Currency string
}

// currencyCodes leaves out the codes that are also words in capitals, such as ALL, TOP and CUP.
const currencyCodes = "USD EUR GBP JPY CNY CHF CAD AUD NZD HKD SGD TWD KRW INR PKR BDT LKR NPR IDR MYR THB VND PHP " +
	"SEK NOK DKK ISK PLN CZK HUF RON BGN RSD UAH RUB BYN KZT UZS AZN TRY ILS AED SAR QAR KWD BHD OMR JOD EGP TND DZD MAD " +
	"ZAR NGN KES GHS TZS UGX ETB XOF XAF BRL MXN ARS CLP COP PEN UYU CRC DOP GTQ JMD IRR IQD"

const wordlikeSigns = "Ft Fr PHP TRY PEN COP MAD CRC NIS"

// currencySigns maps each spelling to its code.
var currencySigns = sync.OnceValue(func() map[string]string {
	signs := map[string]string{}
	for code := range strings.SplitSeq(currencyCodes, " ") {
		signs[code] = code
	}
	for code, spellings := range map[string]string{
		"USD": "$ ＄ US$ U$S $US usd dollar dollars Dollars 美元", "EUR": "€ eur Eur euro euros Euro Euros EURO евро",
		"GBP": "£ ￡ gbp", "JPY": "¥ ￥ 円 JP¥ yen", "CNY": "元 CN¥ RMB yuan", "CHF": "Fr SFr chf",
		"CAD": "C$ CA$ CAD$ CDN$ $CA", "AUD": "A$ AU$ AUD$", "NZD": "NZ$", "HKD": "HK$", "SGD": "S$ SG$", "TWD": "NT$",
		"BRL": "R$", "MXN": "MX$ Mex$", "KRW": "₩ ￦ 원", "INR": "₹ Rs rupees", "BDT": "৳ Tk", "IDR": "Rp", "MYR": "RM",
		"THB": "฿ บาท baht", "VND": "₫ đ VNĐ", "PHP": "₱", "PLN": "zł Zł zl", "CZK": "Kč", "HUF": "Ft", "RON": "lei Lei",
		"BGN": "лв", "UAH": "₴ грн", "RUB": "₽ руб Руб рублей рубля р", "KZT": "₸ тг", "TRY": "₺ TL", "ILS": "₪ NIS",
		"NGN": "₦", "KES": "KSh Ksh", "GHS": "₵ GH₵", "GEL": "₾", "AZN": "₼", "CRC": "₡", "PEN": "S/",
		"AED": "د.إ Dhs", "SAR": "ر.س", "EGP": "ج.م E£", "": "kr Kr",
	} {
		for sign := range strings.SplitSeq(spellings, " ") {
			signs[sign] = code
		}
	}
	return signs
})

// maxSign is the longest spelling of a currency, in bytes.
const maxSign = 12

// Currency returns the ISO 4217 code for a code in any case, or for a sign such as "€".
func Currency(text string) (code string, ok bool) {
	text = trim(text)
	if code, ok = currencySigns()[text]; !ok {
		code = currencySigns()[strings.ToUpper(text)]
	}
	return code, code != ""
}

func isSignRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.In(r, unicode.Sc, unicode.Mn) || r == '.' || r == '/'
}

// signAfter reads the longest currency sign that starts at s[i] and does not end inside a word.
func signAfter(s string, i int) (code string, end int, ok bool) {
	for j := i; j-i < maxSign; {
		r, width := runeAt(s, j)
		if !isSignRune(r) {
			break
		}
		j += width
		if next, _ := runeAt(s, j); isWordRune(r) && isWordRune(next) {
			continue
		}
		if c, known := currencySigns()[s[i:j]]; known {
			code, end, ok = c, j, true
		}
	}
	return code, end, ok
}

// signBefore is signAfter, leftwards.
func signBefore(s string, i int) (code string, start int, ok bool) {
	for j := i; i-j < maxSign; {
		r, width := runeBefore(s, j)
		if !isSignRune(r) {
			break
		}
		j -= width
		if isWordRune(r) && !startsToken(s, j) {
			continue
		}
		if c, known := currencySigns()[strings.TrimSuffix(s[j:i], ".")]; known {
			code, start, ok = c, j, true
		}
	}
	return code, start, ok
}

// FindPrice returns the first amount in text that has a currency beside it.
// To find the next, call it again on text[span.End:]. An Ambiguous price still has its Currency.
func FindPrice(text string, c Convention) (Price, Span, Match) {
	for n, ok := findNumeral(text, 0); ok; n, ok = findNumeral(text, n.End) {
		if price, span, match := priceAround(text, n, c); match != No {
			return price, span, match
		}
	}
	return Price{}, Span{}, No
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
	if before && (code == "USD" || code == "GBP") && plain.end < n.End && s[plain.end] == ' ' && wordEnd(s, skip(s, n.End, "")) > skip(s, n.End, "") {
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
			span.Start = us - 2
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
		code, span.End = trailing, end
	}

	amount, match := n.read(c.Or(Convention{Decimal: likelyDecimal(n.open, code, before, scale)}).Decimal)
	if scale > 1 {
		amount = scaled(amount, scale)
	}
	if before && negative {
		amount = -amount
	}
	return Price{amount, code}, span, match
}

// isBareSign reports whether sign is one that several countries use.
func isBareSign(sign string) bool {
	return listed("$ ¥ ￥ kr", trim(sign))
}

func followsAmount(s string, i int) bool {
	r, _ := runeBefore(s, skipBack(s, i, ""))
	return unicode.IsDigit(r)
}

// likelyDecimal settles a lone mark before three digits. Money has two decimals, so
// the mark groups, unless it is the currency's own decimal mark: $3.499 is a US fuel
// price or a Chilean shirt.
func likelyDecimal(open Mark, code string, signFirst bool, scale float64) Mark {
	switch {
	case open == "":
		return ""
	case scale > 1, listed("KWD BHD OMR JOD TND", code),
		open == Point && listed("USD GBP CAD AUD NZD", code),
		open == Comma && code == "EUR" && !signFirst:
		return ""
	}
	return otherMark(open)
}
