package question

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"errand/internal/base/value"
)

// A unit is a multiple of its dimension's base. Each currency is a dimension
// of its own, which is why none is ever compared with another.
type unit struct {
	symbol, dimension string
	factor            float64
}

func (u unit) money() bool { return u.symbol != "" && u.symbol == u.dimension }

func currency(code string) unit { return unit{code, code, 1} }

var unitTable = []meaning[unit]{
	{"mm|millimeter|millimetre", unit{"mm", "length", 0.001}},
	{"cm|centimeter|centimetre", unit{"cm", "length", 0.01}},
	{"m|meter|metre", unit{"m", "length", 1}},
	{"km|kilometer|kilometre", unit{"km", "length", 1000}},
	{`in|inch|"|”|″`, unit{"in", "length", 0.0254}},
	{"ft|foot|feet", unit{"ft", "length", 0.3048}},
	{"yd|yard", unit{"yd", "length", 0.9144}},
	{"mi|mile", unit{"mi", "length", 1609.344}},
	{"mg|milligram", unit{"mg", "weight", 0.001}},
	{"g|gram|gramme", unit{"g", "weight", 1}},
	{"kg|kilo|kilogram", unit{"kg", "weight", 1000}},
	{"oz|ounce", unit{"oz", "weight", 28.349523125}},
	{"lb", unit{"lb", "weight", 453.59237}},
	{"tonne", unit{"tonne", "weight", 1e6}},
	{"ml|milliliter|millilitre|cc", unit{"ml", "volume", 0.001}},
	{"cl", unit{"cl", "volume", 0.01}},
	{"l|ltr|liter|litre", unit{"l", "volume", 1}},
	{"fl oz|fluid ounce", unit{"fl oz", "volume", 0.0295735295625}},
	{"qt|quart", unit{"qt", "volume", 0.946352946}},
	{"gal|gallon", unit{"gal", "volume", 3.785411784}},
	{"sqft|sq ft|sq feet|square foot|square feet|ft2|ft ²|sf", unit{"sq ft", "area", 0.09290304}},
	{"sqm|sq m|square meter|square metre|m2|m ²", unit{"sq m", "area", 1}},
	{"km2|km ²|sq km|square kilometer|square kilometre", unit{"sq km", "area", 1e6}},
	{"sq mi|square mile", unit{"sq mi", "area", 2589988.110336}},
	{"acre", unit{"acre", "area", 4046.8564224}},
	{"hectare", unit{"hectare", "area", 10000}},
	{"kb|kilobyte", unit{"kb", "data", 1e3}},
	{"mb|megabyte", unit{"mb", "data", 1e6}},
	{"gb|gig|gigabyte", unit{"gb", "data", 1e9}},
	{"tb|terabyte", unit{"tb", "data", 1e12}},
	{"sec|second", unit{"second", "duration", 1}},
	{"min|minute", unit{"minute", "duration", 60}},
	{"h|hr|hour", unit{"hour", "duration", 3600}},
	{"day", unit{"day", "duration", 86400}},
	{"wk|week", unit{"week", "duration", 7 * 86400}},
	{"month", unit{"month", "duration", 365 * 86400 / 12}},
	{"yr|year", unit{"year", "duration", 365 * 86400}},
	{"w|watt", unit{"w", "power", 1}},
	{"kw|kilowatt", unit{"kw", "power", 1000}},
	{"hp|horsepower", unit{"hp", "power", 745.7}},
	{"wh", unit{"wh", "energy", 1}},
	{"kwh", unit{"kwh", "energy", 1000}},
	{"mah", unit{"mah", "charge", 1}},
	{"v|volt", unit{"v", "voltage", 1}},
	{"hz|hertz", unit{"hz", "frequency", 1}},
	{"mhz", unit{"mhz", "frequency", 1e6}},
	{"ghz", unit{"ghz", "frequency", 1e9}},
	{"mph", unit{"mph", "speed", 1.609344}},
	{"kph|kmh|km / h", unit{"kph", "speed", 1}},
	{"lm|lumen|ansi lumen|iso lumen", unit{"lumen", "brightness", 1}},
	{"mp|megapixel", unit{"mp", "resolution", 1}},
	{"db|decibel", unit{"db", "noise", 1}},
	{"ct|carat", unit{"ct", "carats", 1}},
	{"%|percent|per cent|pct", unit{"%", "share", 1}},

	{"dollar|buck|us dollar", currency("USD")},
	{"euro", currency("EUR")},
	{"pound|quid|pound sterling", currency("GBP")},
	{"yen", currency("JPY")},
	{"yuan|rmb", currency("CNY")},
	{"rupee", currency("INR")},
	{"franc|swiss franc", currency("CHF")},
	{"zloty|zl", currency("PLN")},
	{"reai|reais", currency("BRL")},
	{"canadian dollar", currency("CAD")},
	{"australian dollar", currency("AUD")},
	{"cent", unit{"cent", "USD", 0.01}},
}

var units = sync.OnceValue(func() map[string]unit {
	all := map[string]unit{}
	for _, m := range unitTable {
		for name := range strings.SplitSeq(m.phrases, "|") {
			all[name] = m.is
		}
	}
	return all
})

// unitOf reverses unit.symbol.
func unitOf(symbol string) unit {
	if u, ok := units()[symbol]; ok || symbol == "" {
		return u
	}
	return currency(symbol)
}

// unitAt reads the unit or currency that follows a number.
func (ts tokens) unitAt(i int) (found unit, length int) {
	t, next := ts.at(i), ts.at(i+1)
	switch {
	case t.raw == "G", t.text == `"` && !t.glued, t.text == "in" && !t.glued && (next.kind == word || next.kind == digits):
		return unit{}, 0 // 5G, a quotation, "3 in Berlin"
	case t.text == "min" && next.kind == end && ts.at(i-2).kind == sign:
		return unit{}, 0 // "$20 min"
	}
	name := ""
	for n := 1; n <= 3 && ts.at(i+n-1).kind != end; n++ {
		if part := ts[i+n-1].text; part != "." {
			name = strings.TrimPrefix(name+" "+singular(part), " ")
			if u, ok := units()[name]; ok {
				found, length = u, n
			}
		}
	}
	if length == 0 {
		return ts.currencyAt(i)
	}
	return found, length
}

// currencyAt reads "€", "R$" or "EUR". In lower case most codes are words ("all", "top"), so only the common ones count.
func (ts tokens) currencyAt(i int) (unit, int) {
	t := ts.at(i)
	if next := ts.at(i + 1); t.kind == word && next.text == "$" && next.glued {
		if code, ok := value.Currency(t.raw + "$"); ok {
			return currency(code), 2
		}
	}
	if t.kind == sign || t.kind == word && (strings.ToUpper(t.raw) == t.raw && len(t.raw) == 3 && !t.is("all|top|amd|try|cup|pen") ||
		t.is("usd|eur|gbp|chf|cad|aud|jpy|inr|pln|brl|sek|nok|dkk|czk|kc|rs") || !strings.ContainsFunc(t.raw, isLatin)) {
		if code, ok := value.Currency(t.raw); ok && code != "" {
			return currency(code), 1
		}
	}
	return unit{}, 0
}

func isLatin(r rune) bool { return unicode.Is(unicode.Latin, r) }

// An amount is a number with what stands around it.
type amount struct {
	value  float64
	scale  float64 // 1000 for the "k" that value already includes; 0 for none
	unit   unit
	per    string
	unsure bool // "1.234": a thousand times more, if the point groups
	spelt  bool // "three"
	end    int  // the index of the token after it
}

var (
	scales = []meaning[float64]{
		{"hundred", 100}, {"k|thousand|grand", 1e3}, {"lakh|lakhs", 1e5}, {"million|mil|mn", 1e6}, {"crore", 1e7}, {"billion|bn", 1e9}, {"trillion", 1e12},
	}
	periods = []meaning[string]{
		{"/ h|/ hr|/ hour|per hour|an hour|hourly", "hour"},
		{"/ day|per day|a day|daily", "day"},
		{"/ night|per night|a night|nightly", "night"},
		{"/ wk|/ week|per week|a week|weekly|pw", "week"},
		{"/ mo|/ month|per month|a month|monthly|pcm", "month"},
		{"/ yr|/ year|per year|a year|per annum|annually|yearly|pa", "year"},
	}
	smallNumbers = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen")
	tens         = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")
)

// amountAt reads "$1.2M", "16GB", "20 euros a month" or "half a million".
func (ts tokens) amountAt(i int) (a amount, ok bool) {
	before, n := ts.currencyAt(i)
	if a, ok = ts.numberAt(i + n); !ok {
		return a, false
	}
	t := ts.at(a.end)
	after, _ := ts.unitAt(a.end + 1)
	scale, length := lookup(ts, a.end, scales)
	switch {
	case t.text == "m" && (n > 0 || t.raw == "M" || after.money()):
		scale, length = 1e6, 1
	case t.text == "b" && (n > 0 || after.money()):
		scale, length = 1e9, 1
	}
	if length > 0 {
		a.value, a.scale, a.unsure, a.end = a.value*scale, scale, false, a.end+length
	}
	// In "$30 CAD" the code wins; in "$30 min" and "$30 $40" nothing that follows is a unit.
	after, length = ts.unitAt(a.end)
	startsNext := ts.at(a.end).kind == sign && after.money() && ts.at(a.end+1).kind == digits && ts.at(a.end+1).glued
	if a.unit = before; length > 0 && !startsNext && (n == 0 || after.money() && ts.at(a.end).kind == word) {
		if a.end += length; n == 0 || after.symbol != "USD" {
			a.unit = after
		}
	}
	if a.unit.symbol == "cent" {
		a.value, a.unit = a.value*a.unit.factor, currency(a.unit.dimension)
	}
	if a.unsure && a.unit.money() {
		a.value, a.unsure = a.value*1000, false
	}
	if per, length := lookup(ts, a.end, periods); length > 0 && (a.unit.money() || a.unit == unit{}) {
		a.per, a.end = per, a.end+length
	}
	return a, true
}

func (ts tokens) numberAt(i int) (amount, bool) {
	t := ts.at(i)
	if t.kind == digits {
		n, match := value.ParseNumber(t.raw, value.Convention{Decimal: value.Point})
		_, plain := value.ParseNumber(t.raw, value.Convention{})
		return amount{value: n, unsure: plain == value.Ambiguous && strings.Contains(t.raw, "."), end: i + 1}, match == value.Yes
	}
	if n := ts.match(i, "half a|half an"); n > 0 {
		return amount{value: 0.5, spelt: true, end: i + n}, true
	}
	if t.is("a|an") {
		_, scaled := lookup(ts, i+1, scales)
		_, measured := ts.unitAt(i + 1)
		if ts.at(i + 1).is("hundred") {
			return ts.speltAt(i+1, 1)
		}
		return amount{value: 1, spelt: true, end: i + 1}, scaled+measured > 0 && ts.at(i+1).kind == word
	}
	return ts.speltAt(i, 0)
}

// speltAt reads "twenty-five" and "two hundred and fifty", going on from sum.
func (ts tokens) speltAt(start int, sum int) (amount, bool) {
	i, room := start, 100
	for ; ; i++ {
		text := ts.at(i).text
		small, ten := slices.Index(smallNumbers, text), slices.Index(tens, text)
		switch next := ts.at(i + 1).text; {
		case small >= 0 && small < room:
			sum, room = sum+small, 0
		case ten >= 0 && room == 100:
			sum, room = sum+20+10*ten, 10
		case text == "hundred" && sum > 0 && sum < 100:
			sum, room = sum*100, 100
		case text == "and" && ts.at(i-1).text == "hundred" && (slices.Contains(tens, next) || slices.Contains(smallNumbers, next)) && ts.at(i+2).text != "hundred":
		default:
			return amount{value: float64(sum), spelt: true, end: i}, i > start
		}
	}
}

const rangeMarks = "-|–|—|~|to"

// rangeAt reads two amounts around one of the marks. Each end lends the other
// what it lacks, as in "$50-70k".
func (ts tokens) rangeAt(i int, marks string) (low, high amount, ok bool) {
	if low, ok = ts.amountAt(i); !ok {
		return low, high, false
	}
	n := ts.match(low.end, marks)
	if high, ok = ts.amountAt(low.end + n); !ok || n == 0 {
		return low, high, false
	}
	if low.scale == 0 && high.scale > 0 && low.value*high.scale <= high.value {
		low.value *= high.scale
	}
	low.unit, high.unit = cmp.Or(low.unit, high.unit), cmp.Or(high.unit, low.unit)
	if low.unit.dimension != high.unit.dimension {
		return low, high, false
	}
	if low.unit != high.unit {
		low.value, low.unit = low.value*low.unit.factor/high.unit.factor, high.unit
	}
	high.per = cmp.Or(high.per, low.per)
	return low, high, true
}
