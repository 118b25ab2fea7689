// Package value reads typed values from text as people and pages spell them:
// numbers, prices, dates, ratings, emails and phones.
//
// ParseX asks whether the whole text is an X; FindX looks for the first X inside
// it. Neither guesses: text with two readings is Ambiguous until a Convention,
// usually learnt from the rest of its column with a Survey, settles it.
//
// Every string on a page passes through here, so the readers are hand-written
// scanners that turn other text away without allocating.
package value

import (
	"cmp"
	"strings"
)

// Match says how well a text fits a kind of value.
type Match uint8

const (
	// No means that the text is not of this kind.
	No Match = iota
	// Yes means that the text has one reading, which is returned.
	Yes
	// Ambiguous means that the text is of this kind but has no single reading,
	// as with 1.234, 01/02/2024 or a date with no year.
	Ambiguous
)

// Span is the place of a value in its text: text[Start:End].
type Span struct{ Start, End int }

// Order is the order of day and month in a date written in digits.
type Order string

// The orders. The zero Order is unknown.
const (
	DayFirst   Order = "dmy"
	MonthFirst Order = "mdy"
)

// Mark is a decimal mark.
type Mark string

// The marks. The zero Mark is unknown.
const (
	Point Mark = "."
	Comma Mark = ","
)

// Convention settles spellings that have two readings. It never overrides a
// spelling that has only one. The zero Convention settles nothing.
type Convention struct {
	Decimal Mark  `json:"decimal,omitempty"`
	Order   Order `json:"order,omitempty"`
	// Language is the tag that a page declares. It counts for less than the rest; see Locale.
	Language string `json:"-"`
}

// Or returns c with what it leaves open taken from fallback.
func (c Convention) Or(fallback Convention) Convention {
	return Convention{cmp.Or(c.Decimal, fallback.Decimal), cmp.Or(c.Order, fallback.Order), cmp.Or(c.Language, fallback.Language)}
}

// Survey learns a column's Convention from those of its values that have only
// one reading. The zero Survey is ready for use.
type Survey struct{ point, comma, dayFirst, monthFirst bool }

// Add notes what one value shows. The value may hold words around its number or date.
func (s *Survey) Add(text string) {
	if d, _ := findDate(text); d.match != No {
		s.dayFirst = s.dayFirst || d.shows == DayFirst
		s.monthFirst = s.monthFirst || d.shows == MonthFirst
		return
	}
	if n, ok := findNumeral(text, 0); ok {
		s.point = s.point || n.shows == Point
		s.comma = s.comma || n.shows == Comma
	}
}

// Convention returns what the values agree on. Where they contradict each
// other, it settles nothing.
func (s *Survey) Convention() Convention {
	var c Convention
	switch {
	case s.point && !s.comma:
		c.Decimal = Point
	case s.comma && !s.point:
		c.Decimal = Comma
	}
	switch {
	case s.dayFirst && !s.monthFirst:
		c.Order = DayFirst
	case s.monthFirst && !s.dayFirst:
		c.Order = MonthFirst
	}
	return c
}

// ParseBool reads yes and no as spreadsheets write them. It leaves 1 and 0 to
// the caller, who knows whether the column holds numbers.
func ParseBool(text string) (b, ok bool) {
	text = strings.TrimSpace(text)
	if len(text) > 12 {
		return false, false
	}
	word := Fold(text)
	if listed("true yes y wahr vrai verdadero verdadeiro vero waar ja oui si sim да", word) {
		return true, true
	}
	return false, listed("false no n falsch faux falso onwaar nein non nao nee нет", word)
}
