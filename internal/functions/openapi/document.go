package openapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/base/fit"
)

// node is a JSON value that is taken apart when first asked, so the bulk of a document, its responses and examples,
// is never parsed. A nil node is an absent value, and every method accepts one.
type node struct {
	value    gjson.Result
	name     string
	children []*node
	byName   map[string]*node // for large objects only
	split    bool
}

// maxScanned is the most members that are searched one by one, which for a few is quicker than a map.
const maxScanned = 16

func (n *node) list() []*node {
	if n == nil || n.value.Type != gjson.JSON {
		return nil
	}
	if !n.split {
		n.split = true
		for name, value := range n.value.ForEach {
			n.children = append(n.children, &node{value: value, name: name.Str})
		}
		if len(n.children) > maxScanned && n.isObject() {
			n.byName = make(map[string]*node, len(n.children))
			for _, child := range slices.Backward(n.children) {
				n.byName[child.name] = child
			}
		}
	}
	return n.children
}

// members ranges over an object, but for its x- extensions.
func (n *node) members() iter.Seq2[string, *node] {
	return func(yield func(string, *node) bool) {
		for _, child := range n.list() {
			if n.isObject() && !strings.HasPrefix(child.name, "x-") && !yield(child.name, child) {
				return
			}
		}
	}
}

func (n *node) get(name string) *node {
	children := n.list()
	if !n.isObject() {
		return nil
	}
	if n.byName != nil {
		return n.byName[name]
	}
	if i := slices.IndexFunc(children, func(c *node) bool { return c.name == name }); i >= 0 {
		return children[i]
	}
	return nil
}

func (n *node) isObject() bool { return n != nil && n.value.IsObject() }
func (n *node) isTrue() bool   { return n != nil && n.value.Type != gjson.JSON && n.value.Bool() }

// text returns a scalar as it was written: YAML makes a number of swagger: 2.0.
func (n *node) text() string {
	switch {
	case n == nil || n.value.Type == gjson.JSON || n.value.Type == gjson.Null:
		return ""
	case n.value.Type == gjson.String:
		return n.value.Str
	}
	return n.value.Raw
}

// texts returns a list of scalars, or a lone one as a list.
func (n *node) texts() (texts []string) {
	if text := n.text(); text != "" {
		return []string{text}
	}
	for _, item := range n.list() {
		texts = append(texts, item.text())
	}
	return texts
}

// number returns a number, also one that was written in quotes, or nil.
func (n *node) number() json.RawMessage {
	if text := strings.TrimSpace(n.text()); text != "" && gjson.Parse(text).Type == gjson.Number && json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	return nil
}

func (n *node) raw() json.RawMessage { return json.RawMessage(n.value.Raw) }

// document is an OpenAPI description of any version.
type document struct {
	*node
	swagger bool             // version 2.0
	targets map[string]*node // by reference
}

func readDocument(text string) (document, error) {
	text = unfenced(strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")))
	switch {
	case text == "":
		return document{}, errors.New("document is required: give the text of an OpenAPI document, JSON or YAML")
	case len(text) > MaxBytes:
		return document{}, fmt.Errorf("The document is larger than %d MB", MaxBytes>>20)
	case jsonCost.of(text) > maxMemory:
		return document{}, errTooManyValues
	case strings.HasPrefix(text, "http") && !strings.ContainsAny(text, " \n"):
		return document{}, errors.New("document is the text of an OpenAPI document, not its address: nothing is fetched")
	}
	var syntax *json.SyntaxError
	if !fit.Valid([]byte(text)) && errors.As(json.Unmarshal([]byte(text), &struct{}{}), &syntax) {
		converted, err := yamlToJSON(text)
		if err != nil && text[0] == '{' {
			err = fmt.Errorf("line %d: %w", strings.Count(text[:syntax.Offset], "\n")+1, syntax)
		}
		if err != nil {
			return document{}, fmt.Errorf("Could not parse the document: %w", err)
		}
		text = converted
	}
	root := &node{value: gjson.Parse(text)}
	switch version := root.get("openapi").text() + root.get("swagger").text(); {
	case version == "":
		return document{}, errors.New(`This is not an OpenAPI document: it has no "openapi" or "swagger" version`)
	case version[0] != '2' && version[0] != '3':
		return document{}, fmt.Errorf("OpenAPI %.20s is not supported: use 2.0, 3.0 or 3.1", version)
	default:
		return document{root, version[0] == '2', map[string]*node{}}, nil
	}
}

// target returns what a $ref points to.
func (d document) target(ref string) (*node, error) {
	if known := d.targets[ref]; known != nil {
		return known, nil
	}
	pointer, local := strings.CutPrefix(ref, "#")
	if !local {
		return nil, fmt.Errorf("it refers to %.120s, and nothing outside the document is fetched: bundle the document into one file", ref)
	}
	if decoded, err := url.PathUnescape(pointer); err == nil {
		pointer = decoded
	}
	n := d.node
	for step := range strings.SplitSeq(strings.TrimPrefix(pointer, "/"), "/") {
		if i, err := strconv.Atoi(step); err == nil && !n.isObject() && 0 <= i && i < len(n.list()) {
			n = n.list()[i]
		} else {
			n = n.get(strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~"))
		}
	}
	if n == nil {
		return nil, fmt.Errorf("it refers to %.120s, which is not in the document", ref)
	}
	d.targets[ref] = n
	return n, nil
}

// resolve follows references until it reaches a value.
func (d document) resolve(n *node) (_ *node, err error) {
	for range maxReferences {
		ref := n.get("$ref").text()
		if ref == "" {
			return n, nil
		}
		if n, err = d.target(ref); err != nil {
			return nil, err
		}
	}
	return nil, errors.New("its references go round in a circle")
}

const maxReferences = 32
