package extract

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"errand/internal/base/value"
	"errand/internal/base/words"
	"errand/internal/research/extract/dom"
)

// A typed value may come with a few words, "From $12" or "Posted on 5 May 2024", but not with a sentence.
const (
	maxTyped  = 70
	maxAround = 24
)

// textType is the type of value that text is, judged alone.
func textType(text string) string {
	if len(text) > maxTyped || strings.Contains(text, " · ") || strings.Contains(text, " • ") || strings.Contains(text, " | ") {
		return typeText
	}
	if _, ok := value.ParseEmail(text); ok {
		return typeEmail
	}
	if !hasDigit(text) && !strings.Contains(text, "★") {
		return typeText
	}
	if _, m := value.ParseNumber(strings.Trim(text, "()"), value.Convention{}); m != value.No {
		return typeNumber
	}
	mostly := func(s value.Span) bool { return len(text)-(s.End-s.Start) <= maxAround }
	if _, span, m := value.FindPrice(text, value.Convention{}); m != value.No && mostly(span) && fewWords(text, span) {
		return typePrice
	}
	if _, span, m := value.FindDate(text, value.Convention{}); m != value.No && mostly(span) && fewWords(text, span) {
		return typeDate
	}
	if _, span, ok := value.FindRating(text); ok && mostly(span) && !strings.HasSuffix(text[:span.Start], "of ") { // "of 5 stars" is only the scale
		return typeRating
	}
	if _, span, ok := value.FindPhone(text); ok && len(text)-(span.End-span.Start) <= 8 {
		return typePhone
	}
	return typeText
}

func fewWords(text string, value value.Span) bool {
	count := 0
	for range splitName(text[:value.Start] + " " + text[value.End:]) {
		count++
	}
	return count <= 3
}

// typeOf is the type of most of a column's values, helped by what the page calls them.
func (s *sheet) typeOf(col *column) string {
	first := col.cells[0].text
	switch {
	case isImageAttr(col.attr):
		return typeImage
	case isLinkAttr(col.attr) && strings.HasPrefix(first, "mailto:") && !strings.HasPrefix(first, "mailto:?"):
		return typeEmail
	case isLinkAttr(col.attr) && strings.HasPrefix(first, "tel:"):
		return typePhone
	case isLinkAttr(col.attr):
		return typeURL
	case col.attr == "" && col.share(func(c cell) bool { return machineDate(c.el) != "" }) > half:
		return typeDate
	}
	sample := spread(len(col.cells), sampleRecords)
	typ, votes := typeText, map[string]int{}
	for _, i := range sample {
		t := textType(col.cells[i].text)
		votes[t]++
		if t != typeText && 5*votes[t] >= 3*len(sample) {
			typ = t
		}
	}
	if typ == typeText && (col.unit() != "" || col.share(func(c cell) bool { return isDiscount(c.text) }) > nearlyAll) {
		return typeNumber
	}
	if typ == typeText && col.meanLen() < maxTyped && col.share(isRatingSentence) > nearlyAll {
		return typeRating
	}
	if typ == typeText && 4*votes[typePrice] >= len(sample) && col.meanLen() < maxAround {
		return typePrice // among "Free" and "Sold out"
	}
	if typ != typeNumber {
		return typ
	}
	called := cmp.Or(col.header+col.label, strings.Join(s.markup(col, 2), " "))
	switch known := knownName(called); {
	case known == typePrice || known == typePhone || known == typeRating && (col.share(isScore) == 1 || col.hasFractions()):
		return known
	case namesCode(called):
		return typeText
	}
	return typeNumber
}

// isRatingSentence reports whether a cell is a sentence about a rating, as pages write for screen readers.
func isRatingSentence(c cell) bool {
	_, span, ok := value.FindRating(c.text)
	return ok && c.link == nil && strings.Contains(c.text[span.Start:span.End], "out of")
}

// isScore tells "4.5" and "10" from the count of ratings beside them.
func isScore(c cell) bool {
	return len(c.text) == 1 || c.text == "10" || len(c.text) <= 4 && (c.text[1] == '.' || c.text[1] == ',')
}

// namesCode reports whether digits under this name identify rather than count.
func namesCode(name string) bool {
	return slices.ContainsFunc(slices.Collect(splitName(name)), value.NamesCode)
}

// convention is how a column spells its numbers and dates, as far as its values show.
func (col *column) convention() value.Convention {
	var survey value.Survey
	if col.typ == typePrice || col.typ == typeNumber || col.typ == typeDate {
		for _, i := range spread(len(col.cells), 500) {
			survey.Add(col.cells[i].text)
		}
	}
	return survey.Convention()
}

// machineDate is the date that markup gives for the words in el, such as "yesterday".
func machineDate(el *html.Node) string {
	for n, up := el, 0; n != nil && up < 2; n, up = n.Parent, up+1 {
		if text := dom.Attr(n, "datetime"); text != "" && (up == 0 || el.PrevSibling == nil && el.NextSibling == nil) {
			if date, m := value.ParseDate(text, value.Convention{}); m == value.Yes {
				return date.String()
			}
		}
	}
	return ""
}

// set puts a reading in a row as its field's type. What does not read as that type, or reads two ways, stays text.
func (d *document) set(row *Row, f Field, r reading) {
	if f.Type == typeURL || f.Type == typeImage {
		if link := d.resolve(r.text); link != "" {
			row.Fields[f.Name] = link
		}
		return
	}
	typed, currency := f.parse(r, f.Or(d.convention))
	if f.Type == typeRating && f.Header == "" && standsForNoRating(r.text, typed != nil) {
		return
	}
	if typed == nil {
		row.Fields[f.Name] = r.text
		return
	}
	if number, ok := typed.(float64); ok && number < 0 && f.Header == "" && (f.Name == discountField || f.Name == savingField) {
		typed = -number // its sign says what its name does
	}
	row.Fields[f.Name] = typed
	if known, _ := row.Fields[currencyField].(string); currency != "" && known == "" {
		row.Fields[currencyField] = currency
	} else if currency != "" && currency != known {
		row.Fields[f.Name+"_"+currencyField] = currency
	}
	if number, ok := typed.(float64); typed == r.text || ok && strconv.FormatFloat(number, 'f', -1, 64) == r.text || isLinkAttr(f.Attr) {
		return
	}
	row.keepRaw(f.Name, r.text)
}

// standsForNoRating reports whether text is what a record shows for want of a rating: "Be the first to review", "0 reviews".
func standsForNoRating(text string, isParsed bool) bool {
	if !hasLetter(text) {
		return false
	}
	_, _, isRating := value.FindRating(text)
	isCount := !isParsed && unitOf(text) != ""
	return !isRating && (isCount || !strings.ContainsAny(text, "123456789"))
}

func (row *Row) keepRaw(name, text string) {
	if row.Raw == nil {
		row.Raw = map[string]string{}
	}
	row.Raw[name] = text
}

// counts reports whether text is a figure of what the field counts. A field that a person wrote takes any.
func (f Field) counts(text string) bool {
	return f.Unit == "" && f.Part == 0 && f.Label+f.Attr == "" || f.Unit != "" && words.Same(unitOf(text), f.Unit)
}

// figure is the text without brackets, unless it fills a table's cell: there they mark a loss, and elsewhere an aside.
func (r reading) figure() string {
	if r.el != nil && isCell(r.el) && strings.HasPrefix(r.text, "(") && dom.Text(r.el) == r.text {
		return r.text
	}
	return strings.Trim(r.text, "()")
}

// parse returns a float64 or a string, or nil.
func (f Field) parse(r reading, c value.Convention) (typed any, currency string) {
	switch f.Type {
	case "":
		if f.Name == "author" {
			return withoutBy(r.text), ""
		}
	case typePrice:
		if price, m := value.ParsePrice(r.figure(), c); m == value.Yes && !isRangeTop(r.text) {
			return price.Amount, price.Currency // with its sign, which a search takes for a dash
		}
		if price, m := priceToPay(r.text, c); m == value.Yes {
			return price.Amount, price.Currency
		}
		if number, m := value.ParseNumber(r.text, c); m == value.Yes {
			return number, ""
		}
	case typeRating:
		if rating, _, ok := value.FindRating(r.text); ok {
			return rating.Value, ""
		}
		fallthrough
	case typeNumber:
		text := r.figure()
		if number, m := value.ParseNumber(text, c); m == value.Yes {
			return number, ""
		}
		if number, span, m := value.FindNumber(text, c); m == value.Yes && !hasDigit(text[span.End:]) && (f.counts(text) || isDiscount(text)) {
			return number, ""
		}
	case typeDate:
		if r.el != nil {
			if date := machineDate(r.el); date != "" {
				return date, ""
			}
		}
		if date, _, m := value.FindDate(r.text, c); m == value.Yes {
			return date.String(), ""
		}
	case typeEmail:
		if email, _, ok := value.FindEmail(r.text); ok {
			return email, ""
		}
	case typePhone:
		if phone, ok := value.ParsePhone(r.text); ok {
			return phone, ""
		}
		if phone, _, ok := value.FindPhone(r.text); ok {
			return phone, ""
		}
	}
	return nil, ""
}
