package schema

import (
	"fmt"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// bound is a limit on a number, or on the length of a string or list.
type bound struct {
	*boundKind
	limit gjson.Result
}

type boundKind struct {
	keyword string
	measure func(gjson.Result) (size float64, applies bool)
	holds   func(size, limit float64) bool
	wording string
}

var boundKinds = []boundKind{
	{"minimum", magnitude, atLeast, "must be at least %s"},
	{"maximum", magnitude, atMost, "must be at most %s"},
	{"exclusiveMinimum", magnitude, func(size, limit float64) bool { return size > limit }, "must be more than %s"},
	{"exclusiveMaximum", magnitude, func(size, limit float64) bool { return size < limit }, "must be less than %s"},
	{"minLength", characters, atLeast, "must have at least %s characters"},
	{"maxLength", characters, atMost, "must have at most %s characters"},
	{"minItems", items, atLeast, "must have at least %s items"},
	{"maxItems", items, atMost, "must have at most %s items"},
}

func atLeast(size, limit float64) bool { return size >= limit }
func atMost(size, limit float64) bool  { return size <= limit }

func magnitude(v gjson.Result) (float64, bool) { return v.Num, v.Type == gjson.Number }
func items(v gjson.Result) (float64, bool)     { return v.Get("#").Num, v.IsArray() }

func characters(v gjson.Result) (float64, bool) {
	return float64(utf8.RuneCountInString(v.Str)), v.Type == gjson.String
}

func (s *Schema) addBound(keyword string, limit gjson.Result, where string) error {
	for i := range boundKinds {
		// Draft 4 spelt exclusiveMinimum as a flag beside minimum.
		if boundKinds[i].keyword != keyword || limit.IsBool() {
			continue
		}
		if limit.Type != gjson.Number {
			return fmt.Errorf("%s must be a number", where)
		}
		s.bounds = append(s.bounds, bound{&boundKinds[i], limit})
	}
	return nil
}

func (b bound) check(v gjson.Result) *Mismatch {
	if size, applies := b.measure(v); applies && !b.holds(size, b.limit.Num) {
		return mismatch(b.wording, b.limit.Raw)
	}
	return nil
}
