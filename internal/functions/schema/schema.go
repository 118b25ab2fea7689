// Package schema checks a model's arguments against a function's parameters.
//
// A general JSON Schema validator decodes every call into maps, rounds long integers, and rejects what the schemas of real
// APIs rely on: OpenAPI's nullable, a oneOf whose branches overlap, patterns with look-ahead. This one reads the JSON
// in place and words each problem so that a model can correct it. Keywords that it does not know are left to the API.
package schema

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// MaxDepth limits the nesting of schemas and of the values checked against them.
const MaxDepth = 64

var typeNames = []string{"string", "integer", "number", "boolean", "array", "object", "null"}

// Schema is a parsed JSON Schema.
type Schema struct {
	// Names lists the properties in the order written.
	Names      []string
	Properties map[string]*Schema
	Required   []string
	// Extra describes properties beyond Properties; nil when the schema is silent about them.
	Extra *Schema

	never      bool // the schema false
	types      []string
	nullable   bool
	enum       []gjson.Result
	items      *Schema
	bounds     []bound
	pattern    func() (*regexp.Regexp, error)
	all, anyOf []*Schema
}

// Parse reads a schema. Errors name the place of the problem, starting from where.
func Parse(raw []byte, where string) (*Schema, error) {
	p := parser{root: gjson.ParseBytes(raw), rootAt: where}
	s := &Schema{}
	p.refs = map[string]*Schema{"#": s}
	if err := p.fill(s, p.root, where, 0); err != nil {
		return nil, err
	}
	// Targets wait their turn, so that a long chain of references does not count as nesting.
	for len(p.targets) > 0 {
		t := p.targets[0]
		p.targets = p.targets[1:]
		if err := p.fill(t.schema, t.source, t.where, 0); err != nil {
			return nil, err
		}
	}
	return s, nil
}

type parser struct {
	root    gjson.Result
	rootAt  string
	refs    map[string]*Schema
	targets []target
}

type target struct {
	schema *Schema
	source gjson.Result
	where  string
}

func (p *parser) parse(v gjson.Result, where string, depth int) (*Schema, error) {
	s := &Schema{}
	return s, p.fill(s, v, where, depth+1)
}

func (p *parser) fill(s *Schema, v gjson.Result, where string, depth int) error {
	switch {
	case depth > MaxDepth:
		return fmt.Errorf("%s is nested more than %d levels deep", p.rootAt, MaxDepth)
	case v.IsBool():
		s.never = !v.Bool()
		return nil
	case !v.IsObject():
		return fmt.Errorf(`%s must be a schema such as {"type": "string"}`, where)
	}
	for keyword, value := range v.ForEach {
		if err := p.keyword(s, keyword.Str, value, where+"."+keyword.Str, depth); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) keyword(s *Schema, keyword string, v gjson.Result, where string, depth int) (err error) {
	switch keyword {
	case "type":
		s.types, _ = stringsOf(v)
		if len(s.types) == 0 || slices.ContainsFunc(s.types, func(t string) bool { return !slices.Contains(typeNames, t) }) {
			return fmt.Errorf("%s must be one of %s", where, strings.Join(typeNames, ", "))
		}
	case "nullable":
		s.nullable = v.Bool()
	case "required":
		var ok bool
		s.Required, ok = stringsOf(v)
		if !ok || !v.IsArray() {
			return fmt.Errorf("%s must be a list of property names", where)
		}
	case "enum":
		s.enum = v.Array()
		if !v.IsArray() || len(s.enum) == 0 {
			return fmt.Errorf("%s must be a list of at least one value", where)
		}
	case "const":
		s.enum = []gjson.Result{v}
	case "description", "pattern":
		if v.Type != gjson.String {
			return fmt.Errorf("%s must be a string", where)
		}
		if keyword == "pattern" {
			s.pattern = sync.OnceValues(func() (*regexp.Regexp, error) { return regexp.Compile(v.Str) })
		}
	case "properties":
		return p.properties(s, v, where, depth)
	case "additionalProperties":
		s.Extra, err = p.parse(v, where, depth)
	case "items":
		if !v.IsArray() { // a list is an older draft's tuple
			s.items, err = p.parse(v, where, depth)
		}
	case "allOf":
		return p.branches(&s.all, v, where, depth)
	case "anyOf", "oneOf":
		return p.branches(&s.anyOf, v, where, depth)
	case "$ref":
		return p.reference(s, v.Str, where)
	default:
		return s.addBound(keyword, v, where)
	}
	return err
}

func (p *parser) properties(s *Schema, v gjson.Result, where string, depth int) error {
	if !v.IsObject() {
		return fmt.Errorf("%s must be an object", where)
	}
	s.Properties = map[string]*Schema{}
	for name, value := range v.ForEach {
		property, err := p.parse(value, where+"."+name.Str, depth)
		if err != nil {
			return err
		}
		s.Names, s.Properties[name.Str] = append(s.Names, name.Str), property
	}
	return nil
}

func (p *parser) branches(into *[]*Schema, v gjson.Result, where string, depth int) error {
	if !v.IsArray() {
		return fmt.Errorf("%s must be a list of schemas", where)
	}
	for i, value := range v.Array() {
		branch, err := p.parse(value, fmt.Sprintf("%s[%d]", where, i), depth)
		if err != nil {
			return err
		}
		*into = append(*into, branch)
	}
	return nil
}

func (p *parser) reference(s *Schema, ref, where string) error {
	if p.refs[ref] == nil {
		pointer, local := strings.CutPrefix(ref, "#/")
		source := p.root
		for step := range strings.SplitSeq(pointer, "/") {
			source = source.Get(gjson.Escape(strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")))
		}
		if !local || !source.Exists() {
			return fmt.Errorf("%s must point inside %s, as in #/$defs/name; %q does not", where, p.rootAt, ref)
		}
		p.refs[ref] = &Schema{}
		p.targets = append(p.targets, target{p.refs[ref], source, p.rootAt + "." + strings.ReplaceAll(pointer, "/", ".")})
	}
	s.all = append(s.all, p.refs[ref])
	return nil
}

// stringsOf reads a string or a list of them.
func stringsOf(v gjson.Result) (list []string, ok bool) {
	for _, item := range v.Array() {
		if item.Type != gjson.String {
			return nil, false
		}
		list = append(list, item.Str)
	}
	return list, true
}
