package query

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"errand/internal/base/filter"
	"errand/internal/base/measure"
)

// A Value is what a condition compares with. It is read once, and may have two readings: 2024 is a number and a year.
type Value struct {
	Text   string
	Amount *measure.Amount
	When   *When
}

// Read types a value as a caller writes it.
func Read(text string) Value {
	v := Value{Text: strings.TrimSpace(text)}
	if amount, ok := measure.Parse(v.Text); ok {
		v.Amount = &amount
	}
	if when, ok := parseWhen(v.Text); ok {
		v.When = &when
	}
	return v
}

// Amount returns the value of a number with its unit.
func Amount(a measure.Amount) Value {
	v := Read(a.String())
	v.Amount = &a
	return v
}

// Dollars returns the value of an amount that was written with a bare "$", which may be any country's.
func Dollars(a measure.Amount) Value {
	return Value{Text: strings.Replace(a.String(), a.Unit.Symbol+" ", "$", 1), Amount: &a}
}

// InAnyDollars reports whether a value is money with a bare "$".
func (v Value) InAnyDollars() bool { return strings.HasPrefix(v.Text, "$") }

// HasTime reports whether a value is a date that was written with a time, which its When leaves out.
func (v Value) HasTime() bool {
	return v.When != nil && v.When.Year > 0 && len(v.Text) > len(time.DateOnly)
}

// Time returns the value of a date or a time.
func Time(w When) Value {
	v := Value{Text: w.String(), When: &w}
	if w.Scale == Year && !w.Relative {
		v.Amount = &measure.Amount{Number: float64(w.Year)}
	}
	return v
}

func (v Value) String() string { return v.Text }

func (v Value) above(other Value) bool {
	a, b := v.Amount, other.Amount
	if a != nil && b != nil {
		return a.Unit.Dimension == b.Unit.Dimension && a.Unit.Base(a.Number) > b.Unit.Base(b.Number)
	}
	x, y := v.When, other.When
	if x == nil || y == nil {
		return false
	}
	if x.Relative && y.Relative {
		return x.Scale == y.Scale && x.Number > y.Number
	}
	return x.Year > 0 && y.Year > 0 && x.after(*y)
}

// MarshalJSON writes a plain number as a number, and all else as text.
func (v Value) MarshalJSON() ([]byte, error) {
	if v.Amount != nil && v.Text == strconv.FormatFloat(v.Amount.Number, 'f', -1, 64) {
		return []byte(v.Text), nil
	}
	return json.Marshal(v.Text)
}

// UnmarshalJSON reads text, a number or a boolean.
func (v *Value) UnmarshalJSON(data []byte) error {
	var sent any
	if err := json.Unmarshal(data, &sent); err != nil {
		return err
	}
	switch sent := sent.(type) {
	case float64:
		*v = Amount(measure.Amount{Number: sent})
	case bool:
		*v = Value{Text: strconv.FormatBool(sent)}
	case string:
		if strings.TrimSpace(sent) == "" || len(sent) > filter.MaxTextBytes || strings.ContainsRune(sent, 0) {
			return fmt.Errorf("a value has 1 to %d bytes, and no NUL", filter.MaxTextBytes)
		}
		*v = Read(sent)
	default:
		return errors.New("a value is text, a number or a boolean")
	}
	return nil
}

// Reversed reports whether a between has its highest value first.
func (c Condition) Reversed() bool { return c.Op == Between && c.Values[0].above(c.Values[1]) }

// Wraps reports whether a between goes round the end of the day, the week or the year, as "22:00" to "02:00" does.
func (c Condition) Wraps() bool {
	return c.Op == Between && c.Dated() && c.Values[0].When.Recurs() && c.Values[1].When.Recurs() && c.Values[0].When.after(*c.Values[1].When)
}

// Numeric reports whether each of the condition's values can be read as an amount.
func (c Condition) Numeric() bool {
	return len(c.Values) > 0 && !slices.ContainsFunc(c.Values, func(v Value) bool { return v.Amount == nil })
}

// Dated reports whether each of the condition's values can be read as a date or a time.
func (c Condition) Dated() bool {
	return len(c.Values) > 0 && !slices.ContainsFunc(c.Values, func(v Value) bool { return v.When == nil })
}

// values are one value or a list of them in JSON.
type values []Value

func textValues(texts []string) (vs values) {
	for _, text := range texts {
		vs = append(vs, Value{Text: text})
	}
	return vs
}

func (vs values) texts() (texts []string) {
	for _, v := range vs {
		texts = append(texts, v.Text)
	}
	return texts
}

func (vs values) MarshalJSON() ([]byte, error) {
	if len(vs) == 1 {
		return json.Marshal(vs[0])
	}
	return json.Marshal([]Value(vs))
}

func (vs *values) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	if !bytes.HasPrefix(data, []byte("[")) {
		*vs = make(values, 1)
		return (*vs)[0].UnmarshalJSON(data)
	}
	if err := json.Unmarshal(data, (*[]Value)(vs)); err != nil {
		return err
	}
	if len(*vs) > filter.MaxValues {
		return fmt.Errorf("a list has at most %d values", filter.MaxValues)
	}
	return nil
}
