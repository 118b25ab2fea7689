package query

import "slices"

// Rivals reports whether two criteria are about one thing, so that the later may be a change of mind.
func Rivals(a, b Criterion) bool {
	switch x := first(a).(type) {
	case Condition:
		y, ok := first(b).(Condition)
		return ok && x.Field == y.Field && (x.Field != "" || sameUnit(x, y))
	case Meaning:
		y, ok := first(b).(Meaning)
		return ok && x.Role == y.Role && x.Field == y.Field && !x.Not && !y.Not || sameWords(a, b)
	case Words:
		y, ok := first(b).(Words)
		return ok && !x.Not && !y.Not || sameWords(a, b)
	}
	return false
}

// Restates reports whether a later criterion surely takes an earlier one's place: it is the same
// again, or it bounds the same figure on each side that the earlier one did.
func Restates(later, earlier Criterion) bool {
	x, compares := later.Test.(Condition)
	y, compared := earlier.Test.(Condition)
	if !compares || !compared || !x.Op.Orders() || !y.Op.Orders() {
		return later.Equal(earlier)
	}
	floor := func(op Op) bool { return op != Lt && op != Lte }
	ceiling := func(op Op) bool { return op != Gt && op != Gte }
	return x.Field == y.Field && sameUnit(x, y) && (floor(x.Op) || !floor(y.Op)) && (ceiling(x.Op) || !ceiling(y.Op))
}

func first(c Criterion) Test {
	for leaf := range c.Leaves() {
		return leaf
	}
	return nil
}

func sameUnit(a, b Condition) bool {
	if !a.Numeric() || !b.Numeric() {
		return a.Dated() && b.Dated()
	}
	return a.Values[0].Amount.Unit.Dimension == b.Values[0].Amount.Unit.Dimension
}

func sameWords(a, b Criterion) bool {
	wordsOf := func(c Criterion) []string {
		if w, ok := c.Test.(Words); ok {
			return w.Any
		}
		m, _ := c.Test.(Meaning)
		return m.Words
	}
	return len(wordsOf(a)) > 0 && slices.Equal(wordsOf(a), wordsOf(b))
}
