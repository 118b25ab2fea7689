package request

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/functions/schema"
)

// node is a JSON template.
type node struct {
	kind     nodeKind
	name     string       // of the field that holds it
	constant gjson.Result // constantNode
	text     text         // textNode
	children []node       // objectNode, listNode
}

type nodeKind uint8

const (
	constantNode nodeKind = iota
	textNode
	objectNode
	listNode
)

// parseTemplate reads Param, Query or Headers, which may be stored as JSON text in a string.
func parseTemplate(raw []byte, where string) (node, error) {
	v := gjson.ParseBytes(raw)
	if v.Type == gjson.Null || v.Type == gjson.String && strings.TrimSpace(v.Str) == "" {
		return node{kind: objectNode}, nil
	}
	if v.Type == gjson.String {
		quoted := quotePlaceholders(v.Str)
		if !json.Valid([]byte(quoted)) {
			return node{}, fmt.Errorf("%s %w", where, errNotJSONText)
		}
		v = gjson.Parse(quoted)
	}
	return parseNode(v, where, 0)
}

var errNotJSONText = errors.New("is a string that holds no valid JSON")

// quotePlaceholders turns {"n": %(n)i} into the valid JSON {"n": "%(n)i"}.
func quotePlaceholders(s string) string {
	var b strings.Builder
	for inString := false; s != ""; {
		n := 1
		switch {
		case s[0] == '"':
			inString = !inString
		case inString && s[0] == '\\':
			n = min(2, len(s))
		case !inString && strings.HasPrefix(s, "%("):
			_, length, err := parsePlaceholder(s)
			if err != nil {
				return ""
			}
			b.Write(String(s[:length]))
			s = s[length:]
			continue
		}
		b.WriteString(s[:n])
		s = s[n:]
	}
	return b.String()
}

func parseNode(v gjson.Result, where string, depth int) (node, error) {
	if depth > schema.MaxDepth {
		return node{}, fmt.Errorf("%.80s… is nested more than %d levels deep", where, schema.MaxDepth)
	}
	if name, ok := variableMarker(v); ok {
		return node{kind: textNode, text: text{{name: name, verb: 's'}}}, nil
	}
	if v.Type == gjson.String {
		t, err := parseText(v.Str)
		if err != nil {
			return node{}, fmt.Errorf("%s %w", where, err)
		}
		if s, ok := t.constant(); ok {
			return node{constant: stringValue(s)}, nil
		}
		return node{kind: textNode, text: t}, nil
	}
	if v.Type != gjson.JSON {
		return node{constant: v}, nil
	}
	n := node{kind: objectNode}
	if v.IsArray() {
		n.kind = listNode
	}
	for key, value := range v.ForEach {
		at := where + step(key)
		child, err := parseNode(value, at, depth+1)
		if err != nil {
			return node{}, err
		}
		if child.name, err = fieldName(key.Str); err != nil {
			return node{}, fmt.Errorf("%s %w", at, err)
		}
		n.children = append(n.children, child)
	}
	return n, nil
}

// step writes the key of an object or list as part of a path.
func step(key gjson.Result) string {
	if key.Type == gjson.String {
		return "." + key.Str
	}
	return fmt.Sprintf("[%d]", key.Int())
}

// variableMarker recognises {"$var": "name"}.
func variableMarker(v gjson.Result) (name string, ok bool) {
	if !v.IsObject() {
		return "", false
	}
	for key, value := range v.ForEach {
		if key.Str != "$var" || value.Str == "" || strings.Contains(value.Str, "%") {
			return "", false
		}
		name = value.Str
	}
	return name, name != ""
}

func fieldName(key string) (string, error) {
	t, err := parseText(key)
	name, constant := t.constant()
	if err == nil && !constant {
		err = errors.New("has a placeholder in its name: placeholders stand only in values")
	}
	return name, err
}

// fill returns the node's value, which does not exist when it needs an optional argument that was left out.
func (n *node) fill(vs *values) (gjson.Result, error) {
	switch {
	case n.kind == constantNode:
		return n.constant, nil
	case n.kind == textNode && len(n.text) == 1:
		return vs.resolve(n.text[0])
	case n.kind == textNode:
		b, present, err := n.text.fill(nil, vs, appendPlain)
		if !present {
			return gjson.Result{}, err
		}
		return stringValue(string(b)), nil
	}
	b, _, err := n.appendJSON(nil, vs)
	return gjson.ParseBytes(b), err
}

func (n *node) appendJSON(b []byte, vs *values) (_ []byte, present bool, err error) {
	if n.kind == constantNode || n.kind == textNode {
		v, err := n.fill(vs)
		return appendValue(b, v), v.Exists(), err
	}
	brackets := "{}"
	if n.kind == listNode {
		brackets = "[]"
	}
	b = append(b, brackets[0])
	start := len(b)
	for i := range n.children {
		before := len(b)
		if before > start {
			b = append(b, ',')
		}
		if n.kind == objectNode {
			b = append(appendQuoted(b, n.children[i].name), ':')
		}
		if b, present, err = n.children[i].appendJSON(b, vs); err != nil {
			return nil, false, err
		}
		if !present {
			b = b[:before]
		}
	}
	return append(b, brackets[1]), true, nil
}

// eachField calls visit with the fields of a query or form: those of an object template, or of the one argument
// that stands for them all.
func (n *node) eachField(vs *values, visit func(name string, v gjson.Result) error) error {
	if n.kind == objectNode {
		for i := range n.children {
			v, err := n.children[i].fill(vs)
			if err == nil {
				err = visit(n.children[i].name, v)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	whole, err := n.fill(vs)
	if err != nil || whole.Type == gjson.Null {
		return err
	}
	if !whole.IsObject() {
		return fmt.Errorf("%s must be an object", vs.source(n.text[0].name))
	}
	for name, v := range whole.ForEach {
		if err = visit(name.Str, v); err != nil {
			break
		}
	}
	return err
}

// holdsFields tells whether eachField can read the node.
func (n *node) holdsFields() bool {
	return n.kind == objectNode || n.kind == textNode && len(n.text) == 1
}

// eachText calls visit with every template string in the tree.
func (n *node) eachText(visit func(text)) {
	visit(n.text)
	for i := range n.children {
		n.children[i].eachText(visit)
	}
}

func stringValue(s string) gjson.Result { return gjson.Result{Type: gjson.String, Str: s} }

func appendValue(b []byte, v gjson.Result) []byte {
	if v.Type == gjson.String {
		return appendQuoted(b, v.Str)
	}
	return append(b, v.Raw...)
}

// plain is a value as text: a string itself, null as nothing, and anything else as its JSON.
func plain(v gjson.Result) string {
	switch v.Type {
	case gjson.String, gjson.Null:
		return v.Str
	case gjson.JSON:
		return v.Get("@ugly").Raw
	default:
		return v.Raw
	}
}

func appendPlain(b []byte, _ string, v gjson.Result) []byte { return append(b, plain(v)...) }
