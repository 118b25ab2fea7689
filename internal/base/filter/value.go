package filter

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"errand/internal/base/value"
)

// A Value is what a field is compared with. The field's kind says which part is set.
type Value struct {
	// Text is as the caller wrote it or, for a field with choices, the choice itself.
	// Comparisons use Folded, which is without case and accents.
	Text, Folded string
	Number       float64
	Bool         bool
	// A date is the span From <= t < Until, in UTC, so that "lte 2026-03" takes in all of March.
	From, Until time.Time
}

func (f Field) values(op Op, sent any) ([]Value, error) {
	if sent == nil {
		return nil, errors.New(`value is required; to find empty fields use op "missing"`)
	}
	items := elements(sent)
	if len(items) == 0 || len(items) > MaxValues {
		return nil, fmt.Errorf("value lists %d items; it must list 1 to %d", len(items), MaxValues)
	}
	values := make([]Value, len(items))
	for i, item := range items {
		v, ok := f.Kind.read(item)
		if typed, isText := item.(string); isText && !ok {
			v, ok = f.Kind.readTyped(typed)
		}
		switch {
		case !ok:
			written, _ := json.Marshal(item)
			return nil, fmt.Errorf("%s takes %s, not %.80s", f.Name, f.Kind.example(), written)
		case len(v.Text) > MaxTextBytes:
			return nil, fmt.Errorf("value is longer than %d bytes", MaxTextBytes)
		case f.Kind == Text && v.Folded == "":
			return nil, errors.New(`value is empty; to find empty fields use op "missing"`)
		case op == Eq && len(f.Choices) > 0:
			if v, ok = f.choice(v.Text); !ok {
				return nil, fmt.Errorf("unknown %s %.80q; valid values: %s", f.Name, fmt.Sprint(item), list(f.Choices))
			}
		}
		values[i] = v
	}
	return values, nil
}

func (f Field) choice(text string) (Value, bool) {
	for _, spell := range []func(string) string{fold, loosely} {
		for _, c := range f.Choices {
			if spell(c) == spell(text) {
				return Value{Text: c, Folded: fold(c)}, true
			}
		}
	}
	return Value{}, false
}

// elements returns the items of a list, or the value alone.
func elements(v any) []any {
	switch list := v.(type) {
	case []any:
		return list
	case []string:
		items := make([]any, len(list))
		for i, s := range list {
			items[i] = s
		}
		return items
	}
	return []any{v}
}

// KindOf returns the kind that a field holding this JSON value should have.
func KindOf(v any) Kind {
	switch v := v.(type) {
	case bool:
		return Bool
	case time.Time:
		return Date
	case string:
		if _, ok := span(v); ok && len(v) >= len(time.DateOnly) {
			return Date
		}
		return Text
	}
	if _, ok := number(v); ok {
		return Number
	}
	return Text
}

func (k Kind) example() string {
	switch k {
	case Number:
		return "a number such as 1200.5"
	case Bool:
		return "true or false"
	case Date:
		return `a date such as "2026", "2026-03", "2026-03-31" or "2026-03-31T09:00:00Z"`
	default:
		return "text"
	}
}

// read types a value. Models often quote numbers and leave codes unquoted, so both are taken.
func (k Kind) read(v any) (Value, bool) {
	switch k {
	case Number:
		n, ok := number(v)
		return Value{Number: n}, ok
	case Bool:
		b, ok := boolean(v)
		return Value{Bool: b}, ok
	case Date:
		if t, ok := v.(time.Time); ok {
			return Value{From: t.UTC(), Until: t.UTC().Add(time.Nanosecond)}, true
		}
		s, _ := text(v)
		return span(s)
	default:
		s, ok := text(v)
		return Value{Text: s, Folded: fold(s)}, ok
	}
}

// readTyped reads a number or a date as a person writes it, such as "$30", "114,000" or "3 March 2026".
func (k Kind) readTyped(typed string) (Value, bool) {
	withPoint := value.Convention{Decimal: value.Point} // as in the numbers that read takes
	switch k {
	case Number:
		if n, match := value.ParseNumber(typed, withPoint); match == value.Yes {
			return Value{Number: n}, true
		}
		price, match := value.ParsePrice(typed, withPoint)
		return Value{Number: price.Amount}, match == value.Yes
	case Date:
		if date, match := value.ParseDate(typed, value.Convention{}); match == value.Yes {
			return span(date.String())
		}
	default:
	}
	return Value{}, false
}

func text(v any) (string, bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case json.Number:
		return v.String(), true
	case bool:
		return strconv.FormatBool(v), true
	}
	n, ok := number(v)
	return strconv.FormatFloat(n, 'f', -1, 64), ok
}

func number(v any) (float64, bool) {
	switch r := reflect.ValueOf(v); {
	case r.CanFloat():
		return r.Float(), !math.IsNaN(r.Float())
	case r.CanInt():
		return float64(r.Int()), true
	case r.Kind() == reflect.String:
		n, err := strconv.ParseFloat(strings.TrimSpace(r.String()), 64)
		return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
	}
	return 0, false
}

func boolean(v any) (value, ok bool) {
	s, _ := text(v)
	switch strings.ToLower(s) {
	case "true", "yes":
		return true, true
	case "false", "no":
		return false, true
	}
	return false, false
}

var layouts = []struct {
	layout              string
	years, months, days int
	clock               time.Duration
}{
	{layout: time.DateOnly, days: 1},
	{layout: time.RFC3339, clock: time.Second},
	{layout: "2006-01-02T15:04:05", clock: time.Second},
	{layout: time.DateTime, clock: time.Second},
	{layout: "2006-01-02T15:04", clock: time.Minute},
	{layout: "2006-01", months: 1},
	{layout: "2006", years: 1},
}

// span reads an ISO 8601 date as the stretch of time that it names.
func span(s string) (Value, bool) {
	s = strings.TrimSpace(s)
	if s == "" || s[0] < '0' || s[0] > '9' {
		return Value{}, false
	}
	for _, l := range layouts {
		if t, err := time.Parse(l.layout, s); err == nil {
			return Value{From: t.UTC(), Until: t.AddDate(l.years, l.months, l.days).Add(l.clock).UTC()}, true
		}
	}
	return Value{}, false
}
