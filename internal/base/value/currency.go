package value

import (
	"strings"
	"sync"
	"unicode"
)

// currencyCodes leaves out the codes that are also words in capitals, such as ALL, TOP and CUP.
const currencyCodes = "USD EUR GBP JPY CNY CHF CAD AUD NZD HKD SGD TWD KRW INR PKR BDT LKR NPR IDR MYR THB VND PHP " +
	"SEK NOK DKK ISK PLN CZK HUF RON BGN RSD UAH RUB BYN KZT UZS AZN TRY ILS AED SAR QAR KWD BHD OMR JOD EGP TND DZD MAD " +
	"ZAR NGN KES GHS TZS UGX ETB XOF XAF BRL MXN ARS CLP COP PEN UYU CRC DOP GTQ JMD IRR IQD"

// wholeCurrencies are never priced in fractions.
const wholeCurrencies = "JPY KRW VND IDR CLP COP HUF ISK UZS IRR IQD XOF XAF UGX TZS"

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
	code, ok = currencySigns()[text]
	if !ok {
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

// isBareSign reports whether sign is one that several countries use.
func isBareSign(sign string) bool {
	return listed("$ ¥ ￥ kr", trim(sign))
}
