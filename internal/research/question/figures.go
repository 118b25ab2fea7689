package question

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"errand/internal/base/value"
)

const otherPeriod = "the amounts may be for different periods: "

// A figure is a number that a row gives, or a range of them.
type figure struct {
	low, high float64
	unit      unit
	per       string
	outOf     float64
	starts    bool // "from $20"
	lasts     bool // from low to high, as a festival does; otherwise it is somewhere between them
	evidence  string
	presumed  Presumption
}

var perYear = map[string]float64{"week": 52, "month": 12, "year": 1}

// longer turns an amount for a period into that for the next one in common use.
var longer = map[string]float64{"week": 52.0 / 12, "month": 12}

// mayMeanLonger reports whether a bound that names no period looks more like one for a longer period than the figure's.
func (f figure) mayMeanLonger(bound float64) bool {
	const leastYearly = 10_000
	return longer[f.per] > 0 && bound > f.high*math.Sqrt(longer[f.per]) && (f.per == "week" || bound >= leastYearly)
}

// key orders figures of one dimension.
func (f figure) key() float64 { return f.low * cmp.Or(f.unit.factor, 1) }

// place orders figures that have the same scale, currency apart. An hourly wage and a salary do not, nor a distance and a time.
func (f figure) place() (place float64, scale string) {
	place = f.key()
	if f.outOf > 0 {
		place *= 5 / f.outOf
	}
	if f.per == "week" { // a rent that names no period is a month's
		place *= perYear["week"] / perYear["month"]
	}
	if !f.unit.money() {
		scale = f.unit.dimension
	}
	if perYear[f.per] == 0 {
		scale += f.per
	}
	return place, scale
}

// figure returns the one figure by which a row is ordered or summed.
func (t *test) figure(s *sheet) (figure, bool) {
	switch {
	case t.field.sort == dated:
		if days := t.days(s); len(days) > 0 {
			return days[0], days[0].low >= firstDay
		}
		return figure{}, false
	case t.field.name == titleField:
		return alphabetical(s.row.Title), true
	}
	figures := t.figures(s)
	differs := func(f figure) bool { // "7.7 mi" and "12.4 km" are one figure, rounded twice
		apart := math.Abs(f.key() - figures[0].key())
		return apart > 0 && (f.unit == figures[0].unit || f.unit.dimension != figures[0].unit.dimension || apart > f.key()/8)
	}
	if len(figures) == 0 || slices.ContainsFunc(figures, differs) {
		return figure{}, false
	}
	f := figures[0]
	if n := perYear[f.per]; n > 0 && t.field.name == salaryField {
		f.low, f.high, f.per = f.low*n, f.high*n, "year"
	}
	return f, true
}

// alphabetical packs as many first letters as a float holds.
func alphabetical(title string) figure {
	const letters, alphabet = 9, 38
	f, text := figure{evidence: title}, value.Fold(title)+strings.Repeat(" ", letters)
	for _, b := range []byte(text[:letters]) {
		place := strings.IndexByte("0123456789abcdefghijklmnopqrstuvwxyz", b) + 1
		if b >= 0x80 {
			place = alphabet - 1
		}
		f.low = f.low*alphabet + float64(place)
	}
	return f
}

// figures finds what a row says of the test's quantity, in the most direct way that it does.
func (t *test) figures(s *sheet) []figure {
	asked := unitOf(t.Unit)
	if t.Field == clockField {
		return s.clocks()
	}
	if t.field.name == yearField {
		found := t.days(s)
		for i, day := range found {
			found[i].low, found[i].high = math.Floor(day.low/1e4), math.Floor(day.high/1e4)
		}
		return found
	}
	if t.Field == "" && (asked.money() || asked.symbol == "") || t.field.name == priceField || t.field.name == salaryField {
		return t.prices(s)
	}
	suits := func(f figure) bool {
		return asked.symbol == "" || f.unit.dimension == asked.dimension || f.unit == unit{} || f.unit.money() && asked.money()
	}
	var found []figure
	for _, f := range s.named(t.Field, t.field) {
		// A column headed "Replies / Views" holds both, so its words outrank its name.
		if f.field.sort != 0 || !slices.ContainsFunc(mentions(f), func(m mention) bool { return m.label() != "" && m.label() != t.field.name }) {
			found = append(found, keep(s.figuresOf(f), suits)...)
		}
	}
	if len(found) > 0 {
		return found
	}
	var labelled, plain []figure
	for i := range s.facts {
		f := &s.facts[i]
		// Another field's figure is not this one's: a trail's ascent is not its length.
		other := f.field.sort > textual && (t.Field != "" || f.field.name == "shipping" || f.field.name == "elevation")
		if f.unit != (unit{}) && t.measures(f.unit) && !other {
			plain = append(plain, s.figuresOf(f)...)
			continue
		}
		for _, m := range mentions(f) {
			switch name := m.label(); {
			case m.tokens.match(m.end+1, "today|yesterday|this week|this month") > 0: // "948 stars today" is no total
			case t.Field != "" && suits(m.figure) && (name == t.field.name || m.precedes(labelOf(t.Field).stems)):
				labelled = append(labelled, m.figure)
			case t.measures(m.unit) && !other && (t.Field == "" || name == "") && !m.hedged():
				if f.prose() || f.name == "" {
					m.presumed = byFigure
				}
				plain = append(plain, m.figure)
			}
		}
	}
	// Beside "4.3 avg rating", "score: 52,000" counts something else.
	if t.field.name == ratingField {
		if marks := keep(labelled, func(f figure) bool { return f.high <= 10 }); len(marks) > 0 {
			return marks
		}
	}
	if len(labelled) > 0 {
		return labelled
	}
	if t.field.name == discountField && !asked.money() {
		return s.discount()
	}
	if none := s.where(t.deniedBy); len(none) > 0 && len(plain) == 0 {
		return []figure{{evidence: none[0].quote()}}
	}
	if same := keep(plain, func(f figure) bool { return f.unit == asked }); len(same) > 0 && asked.dimension == "length" {
		return same // a 27 inch screen's 2 m cable
	}
	return plain
}

// deniedBy reports whether a fact is a count of none in words: "No comments", or "Studio" for bedrooms.
func (t *test) deniedBy(f *fact) bool {
	if t.field.sort != counted || len(f.text) > len("no customer reviews yet") {
		return false
	}
	named, _ := f.tokens().fieldAt(1)
	return f.tokens().at(0).text == "no" && named == t.field && t.field.name != ratingField || t.field.name == "bedrooms" && key(f.text) == "studio"
}

// measures reports whether a figure in a unit, with no word to say what it is of, can be the test's.
func (t *test) measures(u unit) bool {
	if u == (unit{}) || u.money() || t.Unit != "" && u.dimension != unitOf(t.Unit).dimension {
		return false
	}
	switch t.field.name {
	case "", u.dimension:
		return true
	case "length":
		return u.dimension == "duration"
	case sizeField:
		return t.Unit != "" || u.dimension == "volume" || u.dimension == "area"
	case "screen":
		return u.symbol == "in"
	case "mileage":
		return u.symbol == "mi" || u.symbol == "km"
	case "battery":
		return u.dimension == "charge"
	}
	return false
}

func keep(figures []figure, wanted func(figure) bool) []figure {
	return slices.DeleteFunc(slices.Clone(figures), func(f figure) bool { return !wanted(f) })
}

// figuresOf reads a fact that is known to hold the quantity.
func (s *sheet) figuresOf(f *fact) []figure {
	n, typed := f.value.(float64)
	code, _ := s.row.Fields[f.name+"_currency"].(string)
	if shared, _ := s.row.Fields["currency"].(string); code == "" && (f.field.sort == monetary || hasCurrency(f.text)) {
		code = shared
	}
	if typed && code != "" && !strings.ContainsFunc(f.text, func(r rune) bool { return strings.ContainsRune("-–—~/+", r) || 'a' <= r && r <= 'z' }) {
		return []figure{{low: n, high: n, unit: currency(code), evidence: f.quote()}} // most prices: no need to read the words
	}
	if typed && code == "" && s.row.Raw[f.name] == "" {
		return []figure{{low: n, high: n, unit: f.unit, evidence: f.quote()}}
	}
	var found []figure
	for _, m := range mentions(f) {
		if m.unit = cmp.Or(m.unit, f.unit); code != "" && (m.unit == unit{} || m.unit.symbol == "USD" || m.unit.symbol == "JPY") {
			m.unit = currency(code) // the page's "$" may be Canadian
		}
		found = append(found, m.figure)
	}
	if priced := keep(found, func(f figure) bool { return f.unit.money() }); len(priced) > 0 && !typed {
		return priced
	}
	switch rating, _, rated := value.FindRating(f.text); {
	case rated && f.field.name == ratingField:
		return []figure{{low: rating.Value, high: rating.Value, outOf: rating.Best, evidence: f.quote()}}
	case len(found) == 0 && f.field.sort == monetary && f.tokens().at(0).is("free|gratis|kostenlos|gratuit"):
		return []figure{{evidence: f.quote()}}
	case !typed:
		return found
	}
	// The extractor knew the column's way of writing numbers, so its value stands; the words add a unit or a range.
	first := figure{unit: f.unit, evidence: f.quote()}
	if code != "" {
		first.unit = currency(code)
	}
	if i := slices.IndexFunc(found, func(f figure) bool { return f.low == n || f.high == n }); i >= 0 && !strings.Contains(f.text, ".") || i >= 0 && found[i].high != found[i].low*1000 {
		return found[i : i+1]
	} else if len(found) > 0 {
		first.unit, first.per = cmp.Or(first.unit, found[0].unit), found[0].per
	}
	first.low, first.high = n, n
	return []figure{first}
}
