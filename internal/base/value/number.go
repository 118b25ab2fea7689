package value

import (
	"math"
	"strconv"
	"strings"
)

// maxDigits is as many digits as a float64 holds exactly. Longer runs are identifiers.
const maxDigits = 15

// A numeral is digits with their marks, before a Convention has been applied.
type numeral struct {
	Span
	valid   bool
	value   float64 // with an open mark read as grouping
	open    Mark    // a lone mark before three digits, which may group or be decimal
	shows   Mark    // the decimal mark that the spelling proves
	padded  bool    // a leading zero, as in a postcode
	decimal bool
}

// read applies the decimal mark, if it is needed and known.
func (n numeral) read(decimal Mark) (float64, Match) {
	switch {
	case !n.valid:
		return 0, No
	case n.open == "":
		return n.value, Yes
	case decimal == "":
		return 0, Ambiguous
	case decimal == n.open:
		return n.value / 1000, Yes
	}
	return n.value, Yes
}

func (n numeral) readIn(c Convention) (float64, Match) {
	if n.open == "" {
		return n.read("")
	}
	return n.read(c.decimal())
}

func otherMark(m Mark) Mark {
	if m == Point {
		return Comma
	}
	return Point
}

// separatorAt classifies the rune between two runs of digits: a mark, " " for
// one that only ever groups, or "" for none.
func separatorAt(s string, i int) (Mark, int) {
	switch r, width := runeAt(s, i); r {
	case '.', '．', '٫':
		return Point, width
	case ',', '，', '٬':
		return Comma, width
	case ' ', '\u00a0', '\u202f', '\u2009', '\'', '’':
		return " ", width
	}
	return "", 0
}

// scanNumeral reads the digits and marks that start at s[i].
func scanNumeral(s string, i int) numeral {
	var (
		first    = digitsAt(s, i)
		n        = numeral{Span: Span{i, first.end}, valid: true}
		mantissa = float64(first.value)
		digits   = first.count
		group    Mark
		groups   int
		last     = first
	)
	lead, _ := digitAt(s, i)
	n.padded = lead == 0 && first.count > 1
	canGroup := lead != 0 && first.count <= 3
	for {
		mark, width := separatorAt(s, n.End)
		run := digitsAt(s, n.End+width)
		if mark == "" || run.count == 0 {
			break
		}
		// India groups by two before the last three: 12,34,567.
		lakh := run.count == 2 && mark == Comma && strings.HasPrefix(s[run.end:], ",") && isDigitAt(s, run.end+1)
		grouping := canGroup && !n.decimal && (group == "" || group == mark) && (run.count == 3 || lakh)
		if mark == " " && !grouping {
			break
		}
		text := s[n.End+width : run.end]
		n.End = run.end
		switch {
		case grouping:
			group, groups, last = mark, groups+1, run
			mantissa = mantissa*math.Pow10(run.count) + float64(run.value)
			digits += run.count
		case n.decimal || mark == group:
			n.valid = false // a version, an address or a list
		default:
			n.decimal, n.shows = true, mark
			mantissa = withFraction(mantissa, text)
		}
	}
	n.value = mantissa
	n.valid = n.valid && digits <= maxDigits && (groups == 0 || last.count == 3)
	switch {
	case !n.valid:
		n.shows = ""
	case n.decimal || group == "" || group == " ":
	case groups == 1:
		n.open = group
	default:
		n.shows = otherMark(group)
	}
	return n
}

// withFraction returns whole.fraction, correctly rounded.
func withFraction(whole float64, fraction string) float64 {
	var buf [40]byte
	text := append(strconv.AppendFloat(buf[:0], whole, 'f', 0, 64), '.')
	for i := 0; i < len(fraction) && len(text) < len(buf); {
		digit, width := digitAt(fraction, i)
		text, i = append(text, byte('0'+digit)), i+width
	}
	f, _ := strconv.ParseFloat(string(text), 64) // digits and one point always parse
	return f
}

// findNumeral returns the first valid numeral from i on.
func findNumeral(s string, i int) (numeral, bool) {
	for i = nextDigit(s, i); i >= 0; i = nextDigit(s, i) {
		n := scanNumeral(s, i)
		if n.valid {
			return n.withBarePoint(s).withMyriads(s), true
		}
		i = n.End
	}
	return numeral{}, false
}

// withBarePoint takes in the point of ".99".
func (n numeral) withBarePoint(s string) numeral {
	if n.Start == 0 || s[n.Start-1] != '.' || !startsToken(s, n.Start-1) || digitsAt(s, n.Start).end != n.End {
		return n
	}
	if r, _ := runeBefore(s, n.Start-1); r == '.' || r == ')' {
		return n
	}
	return numeral{Span: Span{n.Start - 1, n.End}, valid: true, value: withFraction(0, s[n.Start:n.End]), shows: Point, decimal: true}
}

const minusSigns = "-−–"

// cutSign removes a sign, or the brackets or trailing minus that accountants use for one.
func cutSign(s string) (rest string, sign float64) {
	if i := skipRune(s, 0, minusSigns); i > 0 {
		return s[i:], -1
	}
	if len(s) > 2 && s[0] == '(' && s[len(s)-1] == ')' && strings.ContainsAny(s, ".,") {
		return trim(s[1 : len(s)-1]), -1
	}
	if len(s) > 4 && s[len(s)-1] == '-' && (s[len(s)-4] == '.' || s[len(s)-4] == ',') {
		return s[:len(s)-1], -1
	}
	return strings.TrimPrefix(s, "+"), 1
}

// ParseNumber reads a text that is one number, such as "-1 234,5", "12,34,567"
// or "1.2E+06". Digits with a leading zero, or more than a float64 holds, are
// an identifier and not a number.
func ParseNumber(text string, c Convention) (float64, Match) {
	s, sign := cutSign(trim(text))
	if !isDigitAt(s, skipRune(s, 0, ".")) {
		return 0, No
	}
	n, ok := findNumeral(s, 0)
	if !ok || n.Start != 0 || n.padded {
		return 0, No
	}
	if n.End == len(s) {
		f, match := n.readIn(c)
		return sign * f, match
	}
	// Without its sign an exponent is more likely part of a code, such as 5E3.
	if rest := s[n.End:]; len(rest) > 2 && rest[0]|0x20 == 'e' && (rest[1] == '+' || rest[1] == '-') {
		if f, err := strconv.ParseFloat(strings.Replace(s, ",", ".", 1), 64); err == nil {
			return sign * f, Yes
		}
	}
	return 0, No
}

// FindNumber returns the first number in text that is not the tail of a word.
// A scale such as the "k" of "1.2k views" is applied.
func FindNumber(text string, c Convention) (float64, Span, Match) {
	for n, ok := findNumeral(text, 0); ok; n, ok = findNumeral(text, n.End) {
		if n.padded || !startsToken(text, n.Start) {
			continue
		}
		f, match := n.readIn(c)
		span := n.Span
		// A lone m or b after a bare number is as often metres or a part number.
		if scale, end := scaleAt(text, n.End); scale > 1 && text[n.End:end] != "m" && text[n.End:end] != "b" {
			f, span.End = scaled(f, scale), end
		}
		if r, width := runeBefore(text, n.Start); (r == '-' || r == '−') && startsToken(text, n.Start-width) {
			f, span.Start = -f, n.Start-width
		}
		return f, span, match
	}
	return 0, Span{}, No
}

// NamesCode reports whether digits under a name with this lower-case word in it identify rather than count.
func NamesCode(word string) bool {
	return listed("id sku mpn isbn ean gtin gtin13 upc zip postcode postal plz code docket version phone fax", word)
}
