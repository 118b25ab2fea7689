package schema

import (
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Accept returns v as the schema wants it, or the first way in which it fails the schema.
//
// Voice platforms and small models send "3" for 3, "true" for true, 1001 for "1001", a list as JSON text, and null for
// a member that they leave out. Those are converted where the schema refuses them as they are, and nothing is lost.
// An integer written as 3.0 becomes 3, since /orders/3.0 is no order.
func (s *Schema) Accept(v gjson.Result) (gjson.Result, *Mismatch) {
	if !strings.Contains(v.Raw, ".0") && s.Check(v) == nil {
		return v, nil
	}
	v = newChecker(v).coerce(s, v, 0)
	return v, s.Check(v)
}

func (c *checker) coerce(s *Schema, v gjson.Result, depth int) gjson.Result {
	c.steps--
	if depth > MaxDepth || c.steps < 0 {
		return v
	}
	if !s.admits(v) {
		if other := respell(v); other.Exists() && s.admits(other) {
			v = other
		}
	}
	if whole, fraction, _ := strings.Cut(v.Raw, "."); v.Type == gjson.Number && strings.Trim(fraction, "0") == "" && slices.Contains(s.types, "integer") {
		v.Raw = whole
	}
	for _, branch := range s.all {
		v = c.coerce(branch, v, depth+1)
	}
	branches := s.anyOf
	if i := slices.IndexFunc(branches, func(branch *Schema) bool { return c.check(branch, v, depth+1) == nil }); i >= 0 {
		branches = branches[i:] // one that takes the value as it is comes first
	}
	for _, branch := range branches {
		if other := c.coerce(branch, v, depth+1); c.check(branch, other, depth+1) == nil {
			v = other
			break
		}
	}
	if v.Type != gjson.JSON || s.items == nil && s.Properties == nil && s.Extra == nil {
		return v
	}
	return c.coerceMembers(s, v, depth)
}

func (c *checker) coerceMembers(s *Schema, v gjson.Result, depth int) gjson.Result {
	var members []string
	for key, value := range v.ForEach {
		inner, name := s.items, ""
		if v.IsObject() {
			inner, name = s.Property(key.Str), key.Raw+":"
		}
		switch {
		case inner == nil:
		case v.IsObject() && value.Type == gjson.Null && c.check(inner, value, depth+1) != nil:
			continue
		default:
			value = c.coerce(inner, value, depth+1)
		}
		members = append(members, name+value.Raw)
	}
	if v.IsObject() {
		return gjson.Parse("{" + strings.Join(members, ",") + "}")
	}
	return gjson.Parse("[" + strings.Join(members, ",") + "]")
}

func (s *Schema) admits(v gjson.Result) bool { return s.admitsType(v) && s.lists(v) }

// exactBelow bounds the integers that a float holds. A client written in JavaScript has rounded any larger id that a
// model gave as a number, so the model must be told to send a string.
const exactBelow = 1 << 53

// respell returns the value that a string spells, or the string that spells a number or boolean. It may not exist.
func respell(v gjson.Result) gjson.Result {
	switch {
	case strings.EqualFold(v.Str, "true"), strings.EqualFold(v.Str, "false"):
		return gjson.Parse(strings.ToLower(v.Str))
	case v.Type == gjson.String && json.Valid([]byte(v.Str)):
		if spelt := gjson.Parse(strings.TrimSpace(v.Str)); spelt.Type == gjson.Number || spelt.Type == gjson.JSON {
			return spelt
		}
	case v.IsBool(), v.Type == gjson.Number && !strings.ContainsAny(v.Raw, "eE") && math.Abs(v.Num) < exactBelow:
		return gjson.Parse(`"` + v.Raw + `"`)
	}
	return gjson.Result{}
}
