package value

import (
	"strconv"
	"strings"
)

// scaleAt reads the "k" of "30k" or the "million" of "2 million". It returns 1 if there is none.
func scaleAt(s string, i int) (scale float64, end int) {
	at := skip(s, i, "")
	if wordEnd(s, at) == at {
		return 1, i
	}
	for _, known := range [...]struct {
		scale                  float64
		letters, words, shorts string
	}{
		{1e3, "k", "thousand ribu rb nghìn", "tsd tys tis тыс"},
		{1e5, "", "lakh lakhs lac lacs lpa", ""},
		{1e6, "m", "million millions millionen millones milioni milhões miljoen milyon juta jt triệu mn", "mio mln млн"},
		{1e7, "", "crore crores", ""},
		{1e9, "b", "billion bn milliard milliards milliarden miliardi bilhões miljard milyar miliar tỷ", "mrd mld млрд"},
		{1e12, "", "trillion", ""},
	} {
		if end := skipWord(s, i, known.letters); end > i {
			return known.scale, end
		}
		if end := skipWord(s, at, known.words); end > at {
			return known.scale, end
		}
		if end := skipWord(s, at, known.shorts); end > at {
			return known.scale, skipRune(s, end, ".")
		}
	}
	return 1, i
}

// mayScale spots what is a scale or something else: the M of "$20 M" may be a size,
// "Cr" is a crore or a credit, and "mil" is a million in English but a thousand in Spanish.
func mayScale(s string, i int) bool {
	at := skip(s, i, "")
	end := wordEnd(s, at)
	return listed("K k M B L MM mm tn Cr cr mil Mil", s[at:end]) && skipRune(s, end, "/&-") == end
}

// myriadAt reads one of the characters by which East Asia counts. It returns 0 if there is none.
func myriadAt(s string, i int) (unit float64, end int) {
	at := skipRune(s, i, " ")
	switch r, width := runeAt(s, at); r {
	case '千', '천':
		if next, _ := runeAt(s, at+width); strings.ContainsRune("万萬만円元원", next) { // else it starts a name, as in 千葉
			return 1e3, at + width
		}
	case '万', '萬', '만':
		return 1e4, at + width
	case '億', '亿', '억':
		return 1e8, at + width
	}
	return 0, i
}

// withMyriads takes in the rest of "1.5万", "1億2,500万" and "1만 2천".
func (n numeral) withMyriads(s string) numeral {
	if unit, _ := myriadAt(s, n.End); unit == 0 {
		return n
	}
	sum := numeral{Span: n.Span, valid: true, shows: n.shows}
	for part, more := n, true; more; {
		amount, _ := part.read(Point)
		sum.End = part.End
		for unit, end := myriadAt(s, sum.End); unit > 0; unit, end = myriadAt(s, end) {
			amount, sum.End = scaled(amount, unit), end
		}
		sum.value += amount
		more = sum.End > part.End && !part.decimal
		part = scanNumeral(s, skipRune(s, sum.End, " "))
		// Only Korean puts a space inside a number.
		more = more && part.valid && part.End > part.Start && (part.Start == sum.End || skipRune(s, part.End, "천만원") > part.End)
	}
	sum.valid = sum.value < 1e15
	return sum
}

// scaled multiplies without the noise that makes 1.1 × 1000 into 1100.0000000000002.
func scaled(f, scale float64) float64 {
	if scale == 1 {
		return f
	}
	f, _ = strconv.ParseFloat(strconv.FormatFloat(f*scale, 'g', maxDigits, 64), 64)
	return f
}
