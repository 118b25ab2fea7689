package structured

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"

	"errand/internal/base/sheet"
	"errand/internal/base/value"
)

// The types of a Field.
const (
	typeText   = "text"
	typePrice  = "price"
	typeNumber = "number"
	typeDate   = "date"
	typeURL    = "url"
	typeImage  = "image"
	typeEmail  = "email"
	typePhone  = "phone"
)

// sampleSize is how many of a column's values decide its kind.
const sampleSize = 200

// pointByCustom reads 1.299 as a fraction, but doubts that "1.299 €" is one.
var pointByCustom = value.Locale("en")

// reading is what a format knows about how its values are spelt.
type reading struct {
	base       *url.URL
	convention value.Convention // for what a column's own values leave open
	markup     bool             // text may hold HTML
	serials    bool             // a date may be a count of days
}

// A column is the values under one key.
type column struct {
	key, name string
	cells     []placedCell
	records   int // in the whole list

	kind       string
	convention value.Convention
}

type placedCell struct {
	*cell
	record int
}

func columnsOf(entries []entry) []*column {
	var columns []*column
	byKey, names := map[string]*column{}, map[string]int{}
	for record, e := range entries {
		for i := range e {
			c := byKey[e[i].key]
			if c == nil {
				c = &column{key: e[i].key, name: nameFor(e[i].key), records: len(entries)}
				if names[c.name] > 0 {
					c.name = cmp.Or(snake(c.key), c.name)
				}
				for stem := c.name; names[c.name] > 0; {
					names[stem]++
					c.name = stem + "_" + strconv.Itoa(names[stem])
				}
				columns, byKey[c.key], names[c.name] = append(columns, c), c, 1
			}
			if n := len(c.cells); n == 0 || c.cells[n-1].record != record {
				c.cells = append(c.cells, placedCell{&e[i], record})
			}
		}
	}
	return columns
}

func (c *column) sample() []placedCell { return c.cells[:min(len(c.cells), sampleSize)] }

func (c *column) isCommon() bool { return 2*len(c.cells) >= c.records }

func (c *column) share(test func(string) bool) float64 {
	n := 0
	for _, v := range c.sample() {
		if test(v.text) {
			n++
		}
	}
	return float64(n) / float64(len(c.sample()))
}

// variety is the share of values that no earlier one equals.
func (c *column) variety() float64 {
	seen := map[string]bool{}
	for _, v := range c.sample() {
		seen[v.text] = true
	}
	return float64(len(seen)) / float64(len(c.sample()))
}

func kindOfText(text string) string {
	var open value.Convention
	if isLink(text) {
		return typeURL
	}
	if len(text) > 80 {
		return typeText
	}
	if _, ok := value.ParsePhone(text); ok {
		return typePhone
	}
	if _, match := value.ParseNumber(text, open); match != value.No {
		return typeNumber
	}
	if _, match := value.ParsePrice(text, open); match != value.No {
		return typePrice
	}
	if _, match := value.ParseDate(text, open); match != value.No {
		return typeDate
	}
	if _, ok := value.ParseEmail(text); ok {
		return typeEmail
	}
	return typeText
}

// settle decides the column's kind by majority, and its convention from all its values.
func (c *column) settle(r reading) {
	votes, voters := map[string]int{}, 0
	for _, v := range c.sample() {
		if !sheet.IsPlaceholder(v.text) {
			votes[kindOfText(v.text)]++
			voters++
		}
	}
	if votes[typePrice] > 0 {
		votes[typePrice], votes[typeNumber] = votes[typePrice]+votes[typeNumber], 0
	}
	c.kind = typeText
	for _, kind := range [...]string{typeURL, typePrice, typeNumber, typeDate, typeEmail, typePhone} {
		if 2*votes[kind] >= voters && votes[kind] >= votes[c.kind] && votes[kind] > 0 {
			c.kind = kind
		}
	}
	switch {
	case c.kind == typeURL && isImageName(c.name):
		c.kind = typeImage
	case c.kind != typeNumber:
	case isCode(c.name) || c.share(hasLeadingZero) > 0:
		c.kind = typeText
	case r.serials && hasWord(c.name, "date", "datum", "fecha") && c.share(isSerial) == 1:
		c.kind = typeDate
	}
	if c.kind == typeNumber || c.kind == typePrice || c.kind == typeDate {
		var survey value.Survey
		for _, v := range c.cells {
			if v.literal == gjson.String {
				survey.Add(v.text)
			}
		}
		c.convention = survey.Convention().Or(r.convention)
	}
}

// isSerial reports whether text is a spreadsheet's count of days to a year from 1954 to 2119.
func isSerial(text string) bool {
	days, _ := strconv.ParseFloat(text, 64)
	return 20000 < days && days < 80000
}

func hasLeadingZero(text string) bool {
	return len(text) > 1 && text[0] == '0' && '0' <= text[1] && text[1] <= '9'
}

// field types one value. What does not fit its column, or is ambiguous, stays text.
func (c *column) field(v *cell, r reading) (f Field, currency string) {
	typed := func(result any, spelt string) Field {
		if spelt == v.text {
			return Field{Name: c.name, Type: c.kind, Value: result}
		}
		return Field{c.name, c.kind, result, v.text}
	}
	switch {
	case v.literal == gjson.True || v.literal == gjson.False:
		return Field{Name: c.name, Type: typeText, Value: v.literal == gjson.True}, ""
	case v.literal == gjson.Number && !isCode(c.name):
		// A float64 would round a long integer.
		if n, err := strconv.ParseFloat(v.text, 64); err == nil && (len(v.text) < 16 || strings.ContainsAny(v.text, ".eE")) {
			return Field{Name: c.name, Type: typeNumber, Value: n}, ""
		}
	}
	switch c.kind {
	case typePrice, typeNumber:
		if n, match := value.ParseNumber(v.text, c.convention); match == value.Yes {
			return typed(n, strconv.FormatFloat(n, 'f', -1, 64)), ""
		}
		if price, match := value.ParsePrice(v.text, c.convention); match == value.Yes {
			return typed(price.Amount, ""), price.Currency
		}
	case typeDate:
		date, match := value.ParseDate(v.text, c.convention)
		if match == value.No && r.serials && isSerial(v.text) {
			days, _ := strconv.ParseFloat(v.text, 64)
			date, match = value.Date{Time: sheet.SerialDate(days), HasTime: days != float64(int(days))}, value.Yes
		}
		if match == value.Yes {
			return typed(date.String(), date.String()), ""
		}
	case typeURL, typeImage:
		if _, term, ok := strings.Cut(v.text, "://schema.org/"); ok {
			return Field{c.name, typeText, term, v.text}, ""
		}
		if link := r.absolute(v.text); link != "" {
			return typed(link, v.text), ""
		}
	case typeEmail, typePhone:
		return typed(v.text, v.text), ""
	}
	return Field{Name: c.name, Type: typeText, Value: r.plain(v.text)}, ""
}

func (r reading) absolute(link string) string {
	if u, err := r.base.Parse(link); err == nil && isLink(link) && (u.Scheme == "http" || u.Scheme == "https") {
		return u.String()
	}
	return ""
}

// plain returns the words of a text that may be HTML.
func (r reading) plain(text string) string {
	if !r.markup {
		return text
	}
	if strings.Contains(text, "&lt;/") {
		text = html.UnescapeString(text)
	}
	if !strings.Contains(text, "</") && !strings.Contains(text, "<br") && !strings.Contains(text, "<img ") && !strings.HasPrefix(text, "<p>") {
		if strings.Contains(text, ";") {
			return html.UnescapeString(text)
		}
		return text
	}
	doc, err := html.Parse(strings.NewReader(text))
	if err != nil {
		return text
	}
	return textOf(doc)
}
