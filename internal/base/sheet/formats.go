package sheet

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// A format is what a cell's number format says about its meaning.
type format struct {
	date, clock bool
	zeros       int // the width of a code such as a postcode, stored as a number and shown as 00000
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
	var letters []byte
	for i := 0; i < len(code); i++ {
		switch code[i] {
		case '\\', '_', '*':
			i++
		case '"':
			i += strings.IndexByte(code[i+1:], '"') + 1
		case '[':
			if strings.HasPrefix(code[i:], "[h") {
				return format{} // a duration
			}
			i += strings.IndexByte(code[i+1:], ']') + 1
		default:
			letters = append(letters, code[i]|0x20)
		}
	}
	date := strings.ContainsAny(string(letters), "yd")
	return format{date: date, clock: !date && strings.ContainsAny(string(letters), "hs")}
}

// text spells a stored number so that it has one reading.
func (f format) text(stored string, date1904 bool) string {
	n, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil:
		return stored
	case (f.date || f.clock) && n >= 0 && n < 3e6:
		return serialText(n, date1904, f.clock)
	case !strings.ContainsAny(stored, ".eE"):
		return strings.Repeat("0", max(f.zeros-len(stored), 0)) + stored
	}
	// A spreadsheet shows 15 digits, so 0.30000000000000004 is 0.3.
	n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'g', 15, 64), 64)
	return numberText(n)
}

// numberText writes 1.234 as 1.2340, which nobody takes for a thousand.
func numberText(n float64) string {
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
