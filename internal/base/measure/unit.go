// Package measure reads amounts with their units, such as "2 kg", "$40/hour" or "8/10", and converts
// those that measure the same thing. Currencies are never converted. Start at [Find].
package measure

import (
	"strconv"
	"strings"
	"sync"
)

// A Dimension is what a unit measures. Each currency is one of its own, named by its code.
type Dimension string

// The dimensions that callers tell apart. A plain count has none.
const (
	Mass     Dimension = "mass"
	Length   Dimension = "length"
	Duration Dimension = "duration"
	Percent  Dimension = "percent"
	Score    Dimension = "score"
)

// A Unit is so many of its dimension's base unit. The zero Unit is that of a plain number.
type Unit struct {
	Symbol    string
	Dimension Dimension
	Factor    float64
}

// Money returns the unit of a currency, given its ISO 4217 code.
func Money(code string) Unit { return Unit{code, Dimension(code), 1} }

// OutOf returns the unit of a score whose best is given. Its base is the five-star scale.
func OutOf(best float64) Unit { return Unit{"/" + format(best), Score, 5 / best} }

// IsMoney reports whether u is a currency.
func (u Unit) IsMoney() bool { return u.Symbol != "" && u.Symbol == string(u.Dimension) }

// Base converts a number of u to its dimension's base unit.
func (u Unit) Base(number float64) float64 {
	if u.Factor == 0 {
		return number
	}
	return number * u.Factor
}

// Seconds in the longer units of time.
const (
	hour = 3600
	day  = 24 * hour
	year = 365 * day
)

// units holds each unit's spellings, its symbol first. A spelling of one letter must match in case,
// since 5G is no weight; the others match in any.
var units = sync.OnceValue(func() map[string]Unit {
	all := map[string]Unit{}
	for dimension, factors := range map[Dimension]map[string]float64{
		Mass: {"mg": 1e-3, "g|gram|grams": 1, "kg|kgs|kilo|kilos|kilogram|kilograms": 1e3, "oz|ounce|ounces": 28.349523125, "lb|lbs|pound|pounds": 453.59237, "tonne|tonnes": 1e6},
		Length: {
			"mm|millimeter|millimeters|millimetre|millimetres": 1e-3, "cm|centimeter|centimeters|centimetre|centimetres": 1e-2, "m|meter|meters|metre|metres": 1,
			"km|kilometer|kilometers|kilometre|kilometres": 1e3, `inch|inches|in|"|”|″|''|zoll`: 0.0254, "ft|foot|feet|'|’|′": 0.3048, "yd|yard|yards": 0.9144, "mi|mile|miles": 1609.344,
		},
		"area": {
			"m²|m2|sqm|sq m|square meters|square metres": 1, "sq ft|sqft|sq. ft|sq.ft|ft²|square feet|square foot": 0.09290304, "acre|acres": 4046.8564224, "ha|hectare|hectares": 1e4,
		},
		"volume": {"ml|milliliters|millilitres": 1e-3, "cl": 1e-2, "l|L|liter|liters|litre|litres": 1, "fl oz|fl. oz": 0.0295735295625, "qt|quart|quarts": 0.946352946, "gal|gallon|gallons": 3.785411784},
		Duration: {
			"second|seconds|sec|secs": 1, "minute|minutes|min|mins": 60, "hour|hours|h|hr|hrs": hour, "day|days": day,
			"week|weeks|wk|wks": 7 * day, "month|months|mo": year / 12, "year|years|yr|yrs": year,
		},
		"data":      {"KB": 1e3, "MB|megabytes": 1e6, "GB|gig|gigs|gigabyte|gigabytes": 1e9, "TB|terabyte|terabytes": 1e12},
		"frequency": {"Hz|hertz": 1, "kHz": 1e3, "MHz": 1e6, "GHz": 1e9},
		"power":     {"W|w|watt|watts": 1, "kW|kilowatts": 1e3, "hp|horsepower": 745.7},
		"energy":    {"Wh": 1, "kWh": 1e3},
		"voltage":   {"V|v|volt|volts": 1},
		"charge":    {"mAh": 1, "Ah": 1e3},
		"latency":   {"ms|millisecond|milliseconds": 1},
		"speed":     {"km/h|kph": 1, "mph": 1.609344},
		"pixels":    {"MP|megapixel|megapixels": 1},
		Percent:     {"%|percent|per cent": 1},
	} {
		for spellings, factor := range factors {
			symbol, _, _ := strings.Cut(spellings, "|")
			for spelling := range strings.SplitSeq(spellings, "|") {
				all[unitKey(spelling)] = Unit{symbol, dimension, factor}
			}
		}
	}
	return all
})

func unitKey(spelling string) string {
	if len(spelling) == 1 {
		return spelling
	}
	return strings.ToLower(spelling)
}

// Named returns the unit that is spelt so.
func Named(spelling string) (Unit, bool) {
	u, ok := units()[unitKey(spelling)]
	return u, ok
}

// An Amount is a number of a unit, perhaps for each period of time.
type Amount struct {
	Number float64
	Unit   Unit
	Per    Period
}

// A Period is the "month" of "$900 a month", or the "kg" of "$9 per kg".
type Period string

// IsQuantity reports whether p is a weight or a volume, by which goods are priced.
func (p Period) IsQuantity() bool {
	unit, _ := Named(string(p))
	return unit.Dimension == Mass || unit.Dimension == "volume"
}

// PerYear returns how often the period is paid in a year, or 0 if that depends on how much one works or stays.
func (p Period) PerYear() float64 {
	switch p {
	case "week":
		return 52
	case "month":
		return 12
	case "year":
		return 1
	}
	return 0
}

// String spells the amount so that [Parse] reads it back.
func (a Amount) String() string {
	text := format(a.Number)
	switch {
	case a.Unit.IsMoney():
		text = a.Unit.Symbol + " " + text
		if _, ok := Parse(text); !ok && !strings.Contains(text, ".") {
			text += ".00" // "PHP 8" alone is no price
		}
	case a.Unit.Dimension == Score, a.Unit.Dimension == Percent:
		text += a.Unit.Symbol
	case a.Unit.Symbol != "":
		text += " " + a.Unit.Symbol
	}
	if a.Per != "" {
		text += " per " + string(a.Per)
	}
	return text
}

func format(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }
