package filter

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Op is the test that a [Term] makes. The operators that callers write reduce
// to these, [Term.Not] and a list of values.
type Op string

// The tests.
const (
	Eq         Op = "eq"
	Lt         Op = "lt"
	Lte        Op = "lte"
	Gt         Op = "gt"
	Gte        Op = "gte"
	Contains   Op = "contains"
	StartsWith Op = "starts_with"
	Exists     Op = "exists"
)

// Terms are a checked filter. All must hold.
type Terms []Term

// A Term is a checked condition. It holds when Op holds for any of Values,
// or, with Not, for none of them. Exists has no values; Lt, Lte, Gt and Gte
// have one, and are never negated.
type Term struct {
	Field  Field
	Op     Op
	Not    bool
	Values []Value
}

type operator struct {
	name    string
	aliases string
	op      Op
	not     bool
	kinds   []Kind // nil for all
}

const between Op = "between"

var (
	ordered = []Kind{Number, Date}
	textual = []Kind{Text}

	operators = []operator{
		{"eq", "= == is equals equal", Eq, false, nil},
		{"ne", "!= <> neq not is_not not_eq not_equals", Eq, true, nil},
		{"lt", "< less_than before under", Lt, false, ordered},
		{"lte", "<= le max at_most", Lte, false, ordered},
		{"gt", "> greater_than after over", Gt, false, ordered},
		{"gte", ">= ge min at_least since", Gte, false, ordered},
		{"between", "range", between, false, ordered},
		{"in", "any_of one_of", Eq, false, nil},
		{"not_in", "nin none_of", Eq, true, nil},
		{"contains", "includes has", Contains, false, textual},
		{"not_contains", "excludes does_not_contain", Contains, true, textual},
		{"starts_with", "prefix startswith", StartsWith, false, textual},
		{"exists", "present is_set not_empty not_null is_not_null", Exists, false, nil},
		{"missing", "empty is_empty is_null not_exists", Exists, true, nil},
	}
)

func (o operator) suits(k Kind) bool { return o.kinds == nil || slices.Contains(o.kinds, k) }

// Operators returns the operators that callers may use on a kind of field.
func Operators(k Kind) []string {
	var names []string
	for _, o := range operators {
		if o.suits(k) {
			names = append(names, o.name)
		}
	}
	return names
}

// Operator returns the usual name of the condition's operator, which callers
// may also write as a symbol or leave out for "eq". It is "" if there is none such.
func (c Condition) Operator() string {
	o, _ := c.operator()
	return o.name
}

func (c Condition) operator() (operator, bool) {
	name := loosely(c.Op)
	for _, o := range operators {
		if name == "" || name == o.name || slices.Contains(strings.Fields(o.aliases), name) {
			return o, true
		}
	}
	return operator{}, false
}

// Check types a filter against the fields. Its errors are meant for the
// caller: each names the condition and lists what would have been valid.
func (fs Fields) Check(f Filter) (Terms, error) {
	if len(f) > MaxConditions {
		return nil, fmt.Errorf("the filter has %d conditions; the limit is %d", len(f), MaxConditions)
	}
	var terms Terms
	for i, c := range f {
		checked, err := fs.check(c)
		if err != nil {
			return nil, fmt.Errorf("filter[%d]: %w", i, err)
		}
		terms = append(terms, checked...)
	}
	return terms, nil
}

func (fs Fields) check(c Condition) (Terms, error) {
	field, err := fs.Find(c.Field)
	if err != nil {
		return nil, err
	}
	o, ok := c.operator()
	if !ok || !o.suits(field.Kind) {
		return nil, fmt.Errorf("op %.40q does not apply to the %s field %s; valid ops: %s",
			c.Op, field.Kind, field.Name, list(Operators(field.Kind)))
	}
	term := Term{Field: field, Op: o.op, Not: o.not}
	if o.op == Exists {
		if c.Value == nil {
			return Terms{term}, nil
		}
		wanted, ok := boolean(c.Value)
		if !ok {
			return nil, fmt.Errorf("%s takes no value", o.name)
		}
		term.Not = o.not == wanted
		return Terms{term}, nil
	}
	if term.Values, err = field.values(o.op, c.Value); err != nil {
		return nil, err
	}
	switch o.op {
	case between:
		return bounds(field, term.Values)
	case Lt, Lte, Gt, Gte:
		if len(term.Values) > 1 {
			return nil, fmt.Errorf("%s takes one value, not a list", o.name)
		}
	default:
	}
	return Terms{term}, nil
}

func bounds(field Field, ends []Value) (Terms, error) {
	if len(ends) != 2 || ends[0].Number > ends[1].Number || ends[0].From.After(ends[1].Until) {
		return nil, errors.New("between takes a list of two values: the lowest, then the highest")
	}
	return Terms{{Field: field, Op: Gte, Values: ends[:1]}, {Field: field, Op: Lte, Values: ends[1:]}}, nil
}
