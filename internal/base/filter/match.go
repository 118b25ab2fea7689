package filter

import (
	"cmp"
	"strings"
)

// Truth is the outcome of a test that the data may be unable to decide.
type Truth string

// The three outcomes.
const (
	Yes     Truth = "yes"
	No      Truth = "no"
	Unknown Truth = "unknown"
)

// Is returns Yes or No.
func Is(b bool) Truth {
	if b {
		return Yes
	}
	return No
}

// And is No if either is, else Unknown if either is.
func (t Truth) And(u Truth) Truth {
	if t == No || u == Yes {
		return t
	}
	return u
}

// Or is Yes if either is, else Unknown if either is.
func (t Truth) Or(u Truth) Truth { return t.Not().And(u.Not()).Not() }

// Not swaps Yes and No.
func (t Truth) Not() Truth {
	if t == Unknown {
		return t
	}
	return Is(t == No)
}

// A Record returns the value of a field, or nil if it has none. A list
// matches when any of its items does.
type Record func(field string) any

// Match evaluates the terms on one record. A value that is absent, or not of
// its field's kind, makes any test but Exists Unknown.
func (ts Terms) Match(r Record) Truth {
	all := Yes
	for _, t := range ts {
		if all = all.And(t.Match(r(t.Field.Name))); all == No {
			break
		}
	}
	return all
}

// Match evaluates the term on its field's value.
func (t Term) Match(stored any) Truth {
	items := elements(stored)
	present := len(items) > 0 && items[0] != nil && items[0] != ""
	if t.Op == Exists {
		return Is(present != t.Not)
	}
	if !present {
		return Unknown
	}
	found := No
	for _, item := range items {
		have, ok := t.Field.Kind.read(item)
		if !ok {
			found = found.Or(Unknown)
			continue
		}
		for _, want := range t.Values {
			found = found.Or(Is(t.holds(have, want)))
		}
	}
	if t.Not {
		return found.Not()
	}
	return found
}

func (t Term) holds(have, want Value) bool {
	order := t.Field.Kind.compare(have, want)
	if t.Field.Kind == Date && order > 0 && have.From.Before(want.Until) {
		order = 0
	}
	switch t.Op {
	case Lt:
		return order < 0
	case Lte:
		return order <= 0
	case Gt:
		return order > 0
	case Gte:
		return order >= 0
	case Contains:
		return strings.Contains(have.Folded, want.Folded)
	case StartsWith:
		return strings.HasPrefix(have.Folded, want.Folded)
	default:
		return order == 0
	}
}

func (k Kind) compare(a, b Value) int {
	switch k {
	case Number:
		return cmp.Compare(a.Number, b.Number)
	case Date:
		return a.From.Compare(b.From)
	case Bool:
		return compareBools(a.Bool, b.Bool)
	default:
		return strings.Compare(a.Folded, b.Folded)
	}
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
