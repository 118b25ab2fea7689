package schema_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"errand/internal/functions/schema"
)

func TestCheck(t *testing.T) {
	const tree = `{"$ref": "#/$defs/a~1node", "$defs": {"a/node": {"type": "object", "required": ["id"], "additionalProperties": false,
		"properties": {"id": {"type": "integer"}, "children": {"items": {"$ref": "#/$defs/a~1node"}}}}}}`
	for _, c := range []struct{ schema, value, want string }{
		{`{"type": "number"}`, `2`, ""},
		{`{"type": "integer"}`, `12345678901234567890`, ""},
		{`{"type": ["string", "null"]}`, `1`, " must be a string or null, not an integer"},
		{`{"type": "string", "nullable": true}`, `null`, ""},
		{`{"enum": ["a", 1, {"k": [1]}]}`, `{"k":[1.0]}`, ""},
		{`{"enum": ["a", 1]}`, `"1"`, ` must be one of "a", 1`},
		{`{"minimum": 1, "exclusiveMinimum": true}`, `0`, " must be at least 1"},
		{`{"exclusiveMaximum": 5}`, `5`, " must be less than 5"},
		{`{"maxLength": 2, "minimum": 9}`, `"éé"`, ""},
		{`{"minItems": 1}`, `[]`, " must have at least 1 items"},
		{`{"pattern": "^CA"}`, `"AC"`, " must match ^CA"},
		{`{"pattern": "^(?!x)"}`, `"x"`, ""},
		{`{"oneOf": [{"type": "object"}, {"type": "object"}]}`, `{}`, ""},
		{`{"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]}`, `["a", 1]`, "[1] must be a string, not an integer"},
		{tree, `{"id": 1, "children": [{"id": 2, "children": [{}]}]}`, ".children[0].children[0].id is required by this function"},
		{tree, `{"id": 1, "other": 2}`, ".other is not allowed"},
		{`{"anyOf": [{"$ref": "#"}, {"$ref": "#"}, {"$ref": "#"}]}`, `1`, " is nested too deeply to check"},
	} {
		s, err := schema.Parse([]byte(c.schema), "schema")
		if err != nil {
			t.Fatal(err)
		}
		var got string
		if m := s.Check(gjson.Parse(c.value)); m != nil {
			got = m.Path + " " + m.Problem
		}
		if got != c.want {
			t.Errorf("%s against %s: got %q, want %q", c.value, c.schema, got, c.want)
		}
	}
}

func TestAccept(t *testing.T) {
	const order = `{"properties": {"lines": {"type": "array", "items": {"$ref": "#/$defs/line"}}, "note": {"type": "string"}},
		"$defs": {"line": {"type": "object", "required": ["n"], "properties": {"n": {"type": "integer"}}}}}`
	for _, c := range []struct{ schema, value, want string }{
		{`{"type": "integer"}`, `"12345678901234567890"`, `12345678901234567890`},
		{`{"type": "number"}`, `"-2.50"`, `-2.50`},
		{`{"type": "boolean"}`, `"False"`, `false`},
		{`{"type": "string"}`, `1.10`, `"1.10"`},
		{`{"anyOf": [{"type": "null"}, {"type": "integer"}]}`, `30.0`, `30`},
		{`{"type": "number"}`, `30.0`, `30.0`},
		{`{"enum": [1, 2]}`, `"2"`, `2`},
		{`{"type": ["integer", "string"]}`, `"3"`, `"3"`},
		{`{"anyOf": [{"type": "integer"}, {"type": "string"}]}`, `"3"`, `"3"`},
		{`{"anyOf": [{"type": "null"}, {"type": "integer"}]}`, `"3"`, `3`},
		{order, `{"lines": "[{\"n\": \"2\", \"x\": \"3\"}]", "note": null}`, `{"lines":[{"n":2,"x":"3"}]}`},

		{`{"type": "integer"}`, `"007"`, "must be an integer, not a string"},
		{`{"type": "integer"}`, `"2.5"`, "must be an integer, not a string"},
		{`{"type": "number"}`, `"1,000"`, "must be a number, not a string"},
		{`{"type": "boolean"}`, `"yes"`, "must be a boolean, not a string"},
		{`{"type": "boolean"}`, `1`, "must be a boolean, not an integer"},
		{`{"type": "string"}`, `1234567890123456800`, "must be a string, not an integer"},
		{`{"type": "string"}`, `1.2e21`, "must be a string, not an integer"},
		{`{"type": ["integer", "null"]}`, `"null"`, "must be an integer or null, not a string"},
		{`{"type": "integer", "maximum": 10}`, `"11"`, "must be at most 10"},
		{`{"type": ["integer", "string"], "maximum": 10}`, `11`, "must be at most 10"},
		{order, `{"lines": [{"n": null}]}`, "is required by this function"},
	} {
		s, err := schema.Parse([]byte(c.schema), "schema")
		if err != nil {
			t.Fatal(err)
		}
		accepted, m := s.Accept(gjson.Parse(c.value))
		got := accepted.Raw
		if m != nil {
			got = m.Problem
		}
		if got != c.want {
			t.Errorf("%s against %s: got %s, want %s", c.value, c.schema, got, c.want)
		}
	}
}

func TestForGemini(t *testing.T) {
	for written, want := range map[string]string{
		`{"type": ["string", "null"], "format": "uri", "enum": ["a", null], "examples": []}`: `{"enum":["a"],"nullable":true,"type":"string"}`,
		`{"type": "integer", "description": "Size.", "enum": [1, 2]}`:                        `{"description":"Size. One of [1,2].","type":"integer"}`,
		`{"oneOf": [{"type": "string"}, {"type": "null"}]}`:                                  `{"anyOf":[{"type":"string"}],"nullable":true}`,
		`{"type": "object", "additionalProperties": {"type": "string"}}`:                     "",
		`{"type": "array"}`: "", `{"$ref": "#"}`: "", `{}`: "",
	} {
		const around = `{"properties":{"additionalProperties":X},"type":"object"}`
		got, ok := schema.ForGemini([]byte(`{"additionalProperties":false,` + strings.Replace(around, "X", written, 1)[1:]))
		if ok != (want != "") || ok && string(got) != strings.Replace(around, "X", want, 1) {
			t.Errorf("%s: got %s, %v", written, got, ok)
		}
	}
}

func FuzzSchema(f *testing.F) {
	f.Add(`{"properties": {"a": {"anyOf": [{"$ref": "#"}, {"enum": [1], "maxItems": 2}]}}, "required": ["a"]}`, `{"a": [{"a": 1}]}`)
	f.Fuzz(func(t *testing.T, written, value string) {
		if !gjson.Valid(written) || !gjson.Valid(value) {
			return
		}
		s, err := schema.Parse([]byte(written), "schema")
		if err != nil {
			return
		}
		if accepted, m := s.Accept(gjson.Parse(value)); m != nil && m.Problem == "" || !gjson.Valid(accepted.Raw) {
			t.Fatalf("got %s, %+v", accepted.Raw, m)
		}
		if converted, ok := schema.ForGemini([]byte(written)); ok && !gjson.ValidBytes(converted) {
			t.Fatalf("got %s", converted)
		}
		if read := schema.FromGeminiText([]byte(written), value); !gjson.Valid(read) {
			t.Fatalf("got %s", read)
		}
	})
}
