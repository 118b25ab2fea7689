package sheet

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"errand/internal/base/value"
)

// A format is what a cell's number format says about its meaning.
type format struct {
	date, clock bool
	zeros       int // the width of a code such as a postcode, stored as a number and shown as 00000
	percent     bool
	currency    string // a sign or a code
}

func (a archive) readFormats(part string) ([]format, error) {
	if part == "" {
		return nil, nil
	}
	type numberFormat struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []numberFormat `xml:"numFmts>numFmt"`
		Cells  []numberFormat `xml:"cellXfs>xf"`
	}
	if err := a.decode(part, &styles); err != nil {
		return nil, err
	}
	custom := map[int]format{}
	for _, f := range styles.Custom {
		custom[f.ID] = parseFormat(f.Code)
	}
	formats := make([]format, len(styles.Cells))
	for i, cell := range styles.Cells {
		f, ok := custom[cell.ID]
		if id := cell.ID; !ok { // the built-in formats of ECMA-376, 18.8.30
			f.percent = id == 9 || id == 10
			f.clock = 18 <= id && id <= 21 || id == 32 || id == 33 || id == 45 || id == 47
			f.date = !f.clock && (14 <= id && id <= 22 || 27 <= id && id <= 36 || 50 <= id && id <= 58)
		}
		formats[i] = f
	}
	return formats, nil
}

func parseFormat(code string) format {
	if strings.Trim(code, "0") == "" {
		return format{zeros: len(code)}
	}
	var f format
	var symbols, literal []byte // what the format computes, and what it only shows
	for i := 0; i < len(code) && code[i] != ';'; i++ {
		switch code[i] {
		case '_', '*': // padding
			_, width := utf8.DecodeRuneInString(code[i+1:])
			i += width
		case '\\':
			_, width := utf8.DecodeRuneInString(code[i+1:])
			literal = append(literal, code[i+1:i+1+width]...)
			i += width
		case '"':
			quoted, _, _ := strings.Cut(code[i+1:], `"`)
			literal = append(literal, quoted...)
			i += len(quoted) + 1
		case '[':
			bracketed, _, _ := strings.Cut(code[i+1:], "]")
			if strings.HasPrefix(bracketed, "h") {
				return format{} // a duration
			}
			if tagged, ok := strings.CutPrefix(bracketed, "$"); ok {
				f.currency = taggedCurrency(tagged)
			}
			i += len(bracketed) + 1
		default:
			symbols = append(symbols, code[i])
			if code[i] == '$' || code[i] >= utf8.RuneSelf {
				literal = append(literal, code[i])
			}
		}
	}
	letters := strings.ToLower(string(symbols))
	f.date = strings.ContainsAny(letters, "yd")
	f.clock = !f.date && strings.ContainsAny(letters, "hs")
	f.percent = strings.Contains(letters, "%")
	sign := strings.Trim(string(literal), " \u00a0-()")
	if _, known := value.Currency(sign); known && f.currency == "" {
		f.currency = sign
	}
	return f
}

// taggedCurrency reads "€-407": a sign, and the language whose sign it is.
func taggedCurrency(tagged string) string {
	sign, tag, _ := strings.Cut(tagged, "-")
	code, known := value.Currency(sign)
	// The languages, by their Windows ids, that give a shared sign such as $ or kr to another currency than the usual.
	local := map[string]string{
		"1009": "CAD", "C0C": "CAD", "C09": "AUD", "1409": "NZD", "4809": "SGD", "80A": "MXN", "2C0A": "ARS", "340A": "CLP", "240A": "COP",
		"804": "CNY", "406": "DKK", "414": "NOK", "814": "NOK", "41D": "SEK", "40F": "ISK",
	}[strings.ToUpper(strings.TrimLeft(tag, "0"))]
	switch shared := code == "USD" && sign == "$" || code == "JPY" || strings.HasPrefix(sign, "kr"); {
	case shared && local != "":
		return local
	case known:
		return sign
	}
	return ""
}

// text spells a stored number so that it has one reading.
func (f format) text(stored string, date1904, exact bool) string {
	const lastSerial = 3e6 // past the year 9999
	n, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil:
		return stored
	case (f.date || f.clock) && n >= 0 && n < lastSerial:
		return serialText(n, date1904, f.clock)
	case f.percent:
		return NumberText(shown(100*n)) + "%"
	case f.currency != "":
		return NumberText(shown(n)) + " " + f.currency
	case !strings.ContainsAny(stored, ".eE"):
		return strings.Repeat("0", max(f.zeros-len(stored), 0)) + stored
	case exact:
		return NumberText(n)
	}
	return NumberText(shown(n))
}

// shown rounds to the 15 digits that a spreadsheet shows, so 0.30000000000000004 is 0.3.
func shown(n float64) float64 {
	n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'g', 15, 64), 64)
	return n
}

// NumberText writes 1.234 as 1.2340, which nobody takes for a thousand.
func NumberText(n float64) string {
	text := strconv.FormatFloat(n, 'f', -1, 64)
	if point := len(text) - 4; point > 0 && text[point] == '.' && math.Abs(n) >= 1 && math.Abs(n) < 1000 {
		return text + "0"
	}
	return text
}

func serialText(days float64, date1904, clockOnly bool) string {
	t := SerialDate(days)
	if date1904 {
		t = SerialDate(days + 1462)
	}
	switch {
	case clockOnly && days < 1:
		return t.Format(time.TimeOnly)
	case t.Equal(t.Truncate(24 * time.Hour)):
		return t.Format(time.DateOnly)
	}
	return t.Format("2006-01-02T15:04:05")
}

// SerialDate returns the time that a spreadsheet stores as a count of days,
// which is how a date arrives once its cell has lost its format.
func SerialDate(days float64) time.Time {
	if days < 60 {
		days++ // spreadsheets count a 29 February 1900
	}
	whole, fraction := math.Modf(days)
	return time.Date(1899, time.December, 30+int(whole), 0, 0, int(math.Round(fraction*86400)), 0, time.UTC)
}
