package schema

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Mismatch says how a value departs from its schema.
type Mismatch struct {
	// Path leads from the checked value to the faulty part, as in ".items[2].price".
	Path    string
	Problem string
}

func mismatch(format string, args ...any) *Mismatch {
	return &Mismatch{Problem: fmt.Sprintf(format, args...)}
}

func (m *Mismatch) under(step string) *Mismatch {
	m.Path = step + m.Path
	return m
}

// Check returns the first way in which v fails the schema, or nil.
func (s *Schema) Check(v gjson.Result) *Mismatch { return newChecker(v).check(s, v, 0) }

// checker counts its steps: branches that refer to each other could otherwise take exponential time.
type checker struct{ steps int }

func newChecker(v gjson.Result) *checker { return &checker{steps: 10_000 + 50*len(v.Raw)} }

func (c *checker) check(s *Schema, v gjson.Result, depth int) *Mismatch {
	c.steps--
	switch {
	case depth > MaxDepth || c.steps < 0:
		return mismatch("is nested too deeply to check")
	case s.never:
		return mismatch("is not allowed")
	case v.Type == gjson.Null && (s.nullable || slices.Contains(s.types, "null")): // whatever its enum leaves out
		return nil
	}
	if m := s.checkValue(v); m != nil {
		return m
	}
	if m := c.checkBranches(s, v, depth); m != nil {
		return m
	}
	if v.IsObject() {
		return c.checkObject(s, v, depth)
	}
	if v.IsArray() && s.items != nil {
		for i, item := range v.Array() {
			if m := c.check(s.items, item, depth+1); m != nil {
				return m.under(fmt.Sprintf("[%d]", i))
			}
		}
	}
	return nil
}

func (s *Schema) admitsType(v gjson.Result) bool {
	t := TypeOf(v)
	return s.types == nil || slices.Contains(s.types, t) || t == "integer" && slices.Contains(s.types, "number")
}

func (s *Schema) lists(v gjson.Result) bool {
	return s.enum == nil || slices.ContainsFunc(s.enum, func(option gjson.Result) bool { return equal(option, v) })
}

func (s *Schema) checkValue(v gjson.Result) *Mismatch {
	if !s.admitsType(v) {
		return mismatch("must be %s, not %s", withArticle(strings.Join(s.types, " or ")), withArticle(TypeOf(v)))
	}
	if !s.lists(v) {
		options := make([]string, len(s.enum))
		for i, option := range s.enum {
			options[i] = option.Raw
		}
		return mismatch("must be one of %.1000s", strings.Join(options, ", "))
	}
	for _, b := range s.bounds {
		if m := b.check(v); m != nil {
			return m
		}
	}
	if s.pattern != nil && v.Type == gjson.String {
		if pattern, err := s.pattern(); err == nil && !pattern.MatchString(v.Str) {
			return mismatch("must match %s", pattern)
		}
	}
	return nil
}

func (c *checker) checkBranches(s *Schema, v gjson.Result, depth int) *Mismatch {
	for _, branch := range s.all {
		if m := c.check(branch, v, depth+1); m != nil {
			return m
		}
	}
	var closest *Mismatch
	for _, branch := range s.anyOf {
		m := c.check(branch, v, depth+1)
		if m == nil {
			return nil
		}
		if closest == nil || len(m.Path) > len(closest.Path) {
			closest = m
		}
	}
	return closest
}

func (c *checker) checkObject(s *Schema, v gjson.Result, depth int) *Mismatch {
	for _, name := range s.Required {
		if !v.Get(gjson.Escape(name)).Exists() {
			return mismatch("is required by this function").under("." + name)
		}
	}
	for name, value := range v.ForEach {
		if property := s.Property(name.Str); property != nil {
			if m := c.check(property, value, depth+1); m != nil {
				return m.under("." + name.Str)
			}
		}
	}
	return nil
}

// Property returns the schema of a member, declared or extra. It is nil when the schema says nothing of it.
func (s *Schema) Property(name string) *Schema {
	if property := s.Properties[name]; property != nil {
		return property
	}
	return s.Extra
}

// IsObject tells whether the schema describes an object, as a function's parameters must.
func (s *Schema) IsObject() bool { return slices.Equal(s.types, []string{"object"}) }

// TypeOf names a value's type as JSON Schema does, for which 2.0 is an integer.
func TypeOf(v gjson.Result) string {
	switch {
	case v.Type == gjson.String:
		return "string"
	case v.Type == gjson.Number && v.Num == math.Trunc(v.Num):
		return "integer"
	case v.Type == gjson.Number:
		return "number"
	case v.IsBool():
		return "boolean"
	case v.IsArray():
		return "array"
	case v.IsObject():
		return "object"
	}
	return "null"
}

func withArticle(typeName string) string {
	switch {
	case strings.HasPrefix(typeName, "null"):
		return typeName
	case strings.ContainsAny(typeName[:1], "aio"):
		return "an " + typeName
	}
	return "a " + typeName
}

func equal(a, b gjson.Result) bool {
	if a.Type == gjson.JSON && b.Type == gjson.JSON {
		return reflect.DeepEqual(a.Value(), b.Value())
	}
	return a.Type == b.Type && a.Str == b.Str && a.Num == b.Num
}
