package intake

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"errand/internal/base/filter"
	"errand/internal/base/sheet"
	"errand/internal/base/value"
	"errand/internal/records/record"
)

// placeholder tells whether a cell only says that there is no value.
func placeholder(text string) bool {
	return sheet.IsPlaceholder(text) || slices.ContainsFunc([]string{"na", "none", "unknown", "(no value)", "0/0/00"}, func(word string) bool { return strings.EqualFold(text, word) })
}

// read types a cell. It gives nil for one that stands for no value.
func (c *Column) read(text string) (any, error) {
	f := c.field
	if len(text) > record.MaxText {
		return nil, record.TooLong(f.Name, text)
	}
	if isFormulaError := strings.HasPrefix(text, "#") && text != "#N/A"; isFormulaError && c.Target == record.Amount {
		return nil, f.Refuse(text)
	}
	if placeholder(text) && c.blank(text) || c.isPhone() && rounded(text) {
		return nil, nil
	}
	switch f.Kind {
	case filter.Number:
		if n, unit, match := c.number(text, c.convention); match == value.Yes {
			if c.fractions && unit == "" {
				n = math.Round(n*1e6) / 1e4
			}
			return f.Read(n)
		}
	case filter.Date:
		if date, match := value.ParseDate(text, c.convention); match == value.Yes {
			return f.Read(c.inItsCentury(date, text).String())
		}
		if day, ok := countedDate(text); ok {
			return day, nil
		}
	case filter.Bool:
		if b, ok := readBool(text); ok {
			return b, nil
		}
		if f.Key == "done" && among("done completed open todo pending notstarted inprogress", spelling(text)) {
			return among("done completed", spelling(text)), nil
		}
	default:
		return readText(f, text)
	}
	return nil, f.Refuse(text)
}

// inItsCentury moves a date with a two-digit year back a hundred years, if it would otherwise put a past event in the future.
func (c *Column) inItsCentury(date value.Date, text string) value.Date {
	const usualYearsAhead = 15
	latest := time.Now().AddDate(0, 0, 1)
	if !date.Time.After(latest) || strings.Contains(text, strconv.Itoa(date.Time.Year())) || namesFuture(c.Header) || !c.field.Custom {
		return date
	}
	if namesPast(c.Header) || date.Time.After(latest.AddDate(usualYearsAhead, 0, 0)) {
		date.Time = date.Time.AddDate(-100, 0, 0)
	}
	return date
}

// blank tells whether a placeholder leaves the field as it is. A report's "-" must not replace
// a city, but NA is a country, Nan and Null are names, and TBD may be a stage.
func (c *Column) blank(text string) bool {
	f := c.field
	if f.Kind != filter.Text || f.Key == "currency" || f.Key == "status" || f.Key == record.SourceID {
		return true
	}
	return !f.Custom && !f.Stage && text != "Nan" && text != "Null" && sheet.IsPlaceholder(text)
}

// saysDeleted spots Pipedrive's fourth status.
func (c *Column) saysDeleted(text string) bool {
	return c.Target == "status" && strings.EqualFold(text, "deleted")
}

func (c *Column) isEmail() bool { return c.Target == record.Contact.Identity && !c.field.Custom }

func (c *Column) isPhone() bool { return c.field.IsPhone() }

// rounded tells whether a spreadsheet has made 4.15555E+09 of a string of digits.
func rounded(text string) bool {
	mantissa, exponent, ok := strings.Cut(text, "E+")
	return ok && strings.Trim(mantissa+exponent, "0123456789.,") == ""
}

func readText(f record.Field, text string) (any, error) {
	switch f.Key {
	case record.SourceID:
		if rounded(text) {
			return nil, fmt.Errorf("the id %.40q was rounded by a spreadsheet; export the file again", text)
		}
		if text == "000000000000000AAA" { // Salesforce's empty reference
			return nil, nil
		}
		if whole, ok := strings.CutSuffix(text, ".0"); ok && strings.Trim(whole, "0123456789") == "" {
			text = whole
		}
	case "currency":
		text = strings.TrimSuffix(norm.NFKC.String(text), ".")
		if code, ok := value.Currency(text); ok {
			text = code
		} else if code, _, ok := strings.Cut(text, " - "); ok { // "USD - U.S. Dollar"
			text = code
		}
	case "kind": // "Phone call", "E-mail", "To-do"
		word := strings.ReplaceAll(spelling(text), "todo", record.Task)
		if i := slices.IndexFunc(f.Choices, func(kind string) bool { return strings.Contains(word, kind) }); i >= 0 {
			text = f.Choices[i]
		}
	case "status":
		if status := record.StatusOf(text); status == record.Won || status == record.Lost {
			text = status
		} else if among("inprogress aberto abierto offen ouvert aperto", spelling(text)) {
			text = record.Open
		}
	}
	return f.Read(text)
}

// printedFloat is how CRMs write what people do not: Salesforce's 1.5E7, and HubSpot's 0.9 with all of its fifty digits.
var printedFloat = regexp.MustCompile(`^-?(\d\.\d+[eE]\d\d?|(0|[1-9]\d{0,14})\.\d{4,})$`)

// number also takes "1.2k" in a field that is known to hold numbers. Elsewhere "4K" may be a name.
func (c *Column) number(text string, convention value.Convention) (n float64, unit string, match value.Match) {
	n, unit, match = readNumber(text, convention)
	if match != value.No || c.field.Kind != filter.Number {
		return n, unit, match
	}
	if n, span, match := value.FindNumber(text, convention); span.Start == 0 && span.End == len(text) {
		return n, "", match
	}
	return 0, "", value.No
}

// readNumber also reads a price or a percentage, and returns its unit.
func readNumber(text string, c value.Convention) (n float64, unit string, match value.Match) {
	if bare, percent := strings.CutSuffix(text, "%"); percent {
		text, unit = bare, "%"
	}
	n, match = value.ParseNumber(text, c)
	if match != value.No {
		return n, unit, match
	}
	if printedFloat.MatchString(text) {
		n, _ = strconv.ParseFloat(text, 64)
		return n, unit, value.Yes
	}
	price, match := value.ParsePrice(text, c)
	return price.Amount, price.Currency, match
}

// countedDate reads a date that is given as a number: 20260331, a spreadsheet's count of days, from 1954 to 2064,
// or an API's count of seconds or milliseconds since 1970, from 1989 to 2099.
func countedDate(text string) (string, bool) {
	if day, err := time.Parse("20060102", text); err == nil && 1900 <= day.Year() && day.Year() <= 2099 {
		return day.Format(time.DateOnly), true
	}
	const firstSecond, lastSecond = 600_000_000, 4_100_000_000
	var at time.Time
	count, _ := strconv.ParseInt(strings.TrimSuffix(text, ".0"), 10, 64)
	switch days, _ := strconv.ParseFloat(text, 64); {
	case 20_000 <= days && days <= 60_000:
		at = sheet.SerialDate(days)
	case firstSecond <= count && count <= lastSecond:
		at = time.Unix(count, 0).UTC()
	case firstSecond <= count/1000 && count/1000 <= lastSecond:
		at = time.UnixMilli(count).UTC()
	default:
		return "", false
	}
	if at.Equal(at.Truncate(24 * time.Hour)) {
		return at.Format(time.DateOnly), true
	}
	return at.Format(time.RFC3339), true
}

func readBool(text string) (b, ok bool) {
	if text == "0" || text == "1" {
		return text == "1", true
	}
	return value.ParseBool(text)
}
