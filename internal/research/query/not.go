package query

import "slices"

// Not returns the opposite of a test. One that has none is left to a ruling.
func Not(test Test) Test {
	switch t := test.(type) {
	case Meaning:
		t.Not = !t.Not
		return t
	case Words:
		t.Not = !t.Not
		return t
	case Any:
		all := make(All, len(t))
		for i, part := range t {
			all[i].Test = Not(part.Test)
		}
		return all
	case All:
		some := make(Any, len(t))
		for i, part := range t {
			some[i].Test = Not(part.Test)
		}
		return some
	case Condition:
		if t.Op == Between && !t.Wraps() {
			below, above := Condition{Field: t.Field, Op: Lt, Values: t.Values[:1]}, Condition{Field: t.Field, Op: Gt, Values: t.Values[1:]}
			return Any{{Test: below}, {Test: above}}
		}
		for _, pair := range [][2]Op{{Eq, Ne}, {In, NotIn}, {Lt, Gte}, {Gt, Lte}, {Contains, NotContains}, {Exists, Missing}} {
			if at := slices.Index(pair[:], t.Op); at >= 0 {
				t.Op = pair[1-at]
				return t
			}
		}
	}
	return Meaning{Means: Criterion{Test: test}.String(), Not: true}
}
