package query

import (
	"iter"
	"reflect"
	"strings"
)

// A Criterion is one thing that a row must satisfy.
type Criterion struct {
	Test Test
	// Text is the question's words that the test was made from, if there were any.
	Text string
}

// A Test is a [Phrase], a [Condition], [Words], [Any], [All] or a [Meaning].
type Test interface{ describe() string }

// A Phrase is English that has not been read yet. Package english replaces it with other tests.
type Phrase string

// A Condition compares a field, a figure or a date of the row with values. With no Field, the value's unit says which figure is meant.
type Condition struct {
	Field  string
	Op     Op
	Values []Value
}

// StartingPrice is the field that stands for the bottom of a price such as "from $20".
const StartingPrice = "starting price"

// Words holds if the row has any of them, anywhere. It is literal: a row without them fails.
type Words struct {
	Any []string
	Not bool
}

// Any holds if one of its criteria does.
type Any []Criterion

// All holds if each of its criteria does. It is of use inside [Any].
type All []Criterion

// A Meaning is decided by a ruling or a model, or by a row that plainly states one of its Words.
// A row that lacks them may say the same in others, so it stays unknown.
type Meaning struct {
	Means string
	Words []string
	Role  Role
	Field string // where the words are expected, if the question says
	Not   bool   // the row must not be so
}

// A Role is what a meaning's words say of a row, which decides where they count.
type Role string

// The roles.
const (
	Quality Role = ""        // something that the row is
	Feature Role = "feature" // something that the row has
	Kind    Role = "kind"    // what the row is: the entity's check
	Name    Role = "name"    // a maker, a place or a model, which has no synonyms
	Topic   Role = "topic"   // what the row is about
)

// Op is a condition's operator.
type Op string

// The operators, which are those of the filter language.
const (
	Eq          Op = "eq"
	Ne          Op = "ne"
	Lt          Op = "lt"
	Lte         Op = "lte"
	Gt          Op = "gt"
	Gte         Op = "gte"
	Between     Op = "between"
	In          Op = "in"
	NotIn       Op = "not_in"
	Contains    Op = "contains"
	NotContains Op = "not_contains"
	StartsWith  Op = "starts_with"
	Exists      Op = "exists"
	Missing     Op = "missing"
)

var ops = []Op{Eq, Ne, Lt, Lte, Gt, Gte, Between, In, NotIn, Contains, NotContains, StartsWith, Exists, Missing}

// Orders reports whether the operator puts a bound on a number or a date.
func (o Op) Orders() bool { return o == Lt || o == Lte || o == Gt || o == Gte || o == Between }

// Negative reports whether the operator holds where its opposite does not.
func (o Op) Negative() bool { return o == Ne || o == NotIn || o == NotContains || o == Missing }

// String names the criterion for a person.
func (c Criterion) String() string {
	if c.Text != "" || c.Test == nil {
		return c.Text
	}
	return c.Test.describe()
}

// Equal reports whether two criteria make the same test, in whatever words.
func (c Criterion) Equal(other Criterion) bool { return reflect.DeepEqual(c.Test, other.Test) }

// Leaves yields the criterion's tests, or those inside it if it is an [Any] or an [All].
func (c Criterion) Leaves() iter.Seq[Test] {
	return func(yield func(Test) bool) { c.walk(yield) }
}

func (c Criterion) walk(yield func(Test) bool) bool {
	var parts []Criterion
	switch t := c.Test.(type) {
	case Any:
		parts = t
	case All:
		parts = t
	default:
		return yield(t)
	}
	for _, part := range parts {
		if !part.walk(yield) {
			return false
		}
	}
	return true
}

func (p Phrase) describe() string { return string(p) }
func (a Any) describe() string    { return join(a, " or ") }
func (a All) describe() string    { return join(a, " and ") }

func (c Condition) describe() string {
	link := " or "
	if c.Op == Between {
		link = " and "
	}
	return strings.TrimSpace(c.Field + " " + string(c.Op) + " " + join(c.Values, link))
}

func (w Words) describe() string {
	if w.Not {
		return "does not contain " + strings.Join(w.Any, " or ")
	}
	return "contains " + strings.Join(w.Any, " or ")
}

func (m Meaning) describe() string {
	if m.Not {
		return "not " + m.Means
	}
	return m.Means
}

func join[T interface{ String() string }](items []T, link string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return strings.Join(texts, link)
}
