package agent

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"errand/internal/base/fit"
	"errand/internal/core/op"
	"errand/internal/functions/request"
	"errand/internal/functions/upstream"
)

// A Change is the difference in one part of an agent.
type Change struct {
	Action Action        `json:"action" enum:"add,change,remove"`
	Object string        `json:"object" enum:"function,server,tool,setting"`
	Name   string        `json:"name"`
	Fields []FieldChange `json:"fields,omitempty" jsonschema:"What differs, when the action is change."`
}

// Action is what happened to a part of an agent.
type Action string

const (
	Added   Action = "add"
	Changed Action = "change"
	Removed Action = "remove"
)

// A FieldChange is one value before and after. A side is absent where the field is. A credential is masked on both.
type FieldChange struct {
	Field  string          `json:"field" jsonschema:"A path such as value.url."`
	Before json.RawMessage `json:"before,omitempty"`
	After  json.RawMessage `json:"after,omitempty"`
}

// String is the change for a terminal: one line, and an indented one for each field.
func (c Change) String() string {
	side := func(value json.RawMessage) string {
		if value == nil {
			return "(none)"
		}
		return string(value)
	}
	lines := []string{string(c.Action) + " " + c.Name}
	if c.Object == "server" {
		lines[0] = string(c.Action) + " server " + c.Name
	}
	for _, f := range c.Fields {
		lines = append(lines, fmt.Sprintf("  %s: %s -> %s", f.Field, side(f.Before), side(f.After)))
	}
	return strings.Join(lines, "\n")
}

// changesFrom lists what differs between an earlier state of the agent and this one.
func (a *saved) changesFrom(before *saved) []Change {
	changes := diffParts("function", before.APITools, a.APITools, func(f request.Function) string { return f.Name }, request.Function.Masked)
	changes = append(changes, diffParts("server", before.Servers, a.Servers, func(s Server) string { return s.Name }, Server.keyed)...)
	for _, f := range diffFields(before.settings(), a.settings(), settings.masked) {
		changes = append(changes, Change{Changed, "setting", f.Field, []FieldChange{f}})
	}
	return changes
}

// settings are the parts of an agent that are single values.
type settings struct {
	Name         string   `json:"name,omitempty"`
	BuiltinTools []string `json:"builtin_tools,omitempty"`
	RetellAPIKey string   `json:"retell_api_key,omitempty"`
	Options
}

func (a *saved) settings() settings {
	return settings{a.Name, a.BuiltinTools, a.Retell.APIKey, a.Options}
}

func (s settings) masked() settings {
	if s.RetellAPIKey != "" {
		s.RetellAPIKey = request.Mask
	}
	return s
}

// keyedServer is a masked server with its pinned tools by name, so that their differences have paths.
type keyedServer struct {
	Server
	Pinned map[string]upstream.Tool `json:"pinned"`
}

func (s Server) keyed() keyedServer {
	keyed := keyedServer{s.masked(), map[string]upstream.Tool{}}
	for _, tool := range s.Pinned {
		keyed.Pinned[tool.Name] = tool
	}
	return keyed
}

// diffParts compares two lists of named things. Shown gives the form of one that may be read.
func diffParts[T, Shown any](object string, before, after []T, name func(T) string, shown func(T) Shown) (changes []Change) {
	unmatched := make(map[string]T, len(before))
	for _, part := range before {
		unmatched[name(part)] = part
	}
	for _, part := range after {
		old, existed := unmatched[name(part)]
		delete(unmatched, name(part))
		if !existed {
			changes = append(changes, Change{Added, object, name(part), nil})
		} else if fields := diffFields(old, part, shown); fields != nil {
			changes = append(changes, Change{Changed, object, name(part), fields})
		}
	}
	for _, part := range before {
		if _, gone := unmatched[name(part)]; gone {
			changes = append(changes, Change{Removed, object, name(part), nil})
		}
	}
	return changes
}

// diffFields compares the values themselves, so that a changed credential is noticed, and reports their shown forms.
func diffFields[T, Shown any](before, after T, shown func(T) Shown) (fields []FieldChange) {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	realBefore, realAfter := flatten(before), flatten(after)
	shownBefore, shownAfter := flatten(shown(before)), flatten(shown(after))
	seen := map[string]bool{}
	for _, path := range append(shownAfter.paths, shownBefore.paths...) {
		same := bytes.Equal(realBefore.values[path], realAfter.values[path]) && bytes.Equal(shownBefore.values[path], shownAfter.values[path])
		if !same && !seen[path] {
			fields = append(fields, FieldChange{path, shorten(shownBefore.values[path]), shorten(shownAfter.values[path])})
		}
		seen[path] = true
	}
	return fields
}

// maxShownValue is room for any description that a person would review.
const maxShownValue = 8000

func shorten(value json.RawMessage) json.RawMessage {
	if kept, cut := fit.Bytes(string(value), maxShownValue); cut {
		return request.String(kept + "…")
	}
	return value
}

// leaves are the values of a JSON document that are not objects with members, by path.
type leaves struct {
	paths  []string
	values map[string]json.RawMessage
}

func flatten(v any) leaves {
	encoded, _ := op.Marshal(v) // it was read from JSON
	l := leaves{values: map[string]json.RawMessage{}}
	for name, member := range gjson.ParseBytes(encoded).ForEach {
		l.add(name.Str, member)
	}
	return l
}

func (l *leaves) add(path string, v gjson.Result) {
	if !v.IsObject() || v.Raw == "{}" {
		l.paths, l.values[path] = append(l.paths, path), canonical([]byte(v.Raw))
		return
	}
	for name, member := range v.ForEach {
		l.add(path+"."+name.Str, member)
	}
}

// canonical spells equal JSON values alike. Integers keep all their digits. What it cannot read stays as it is.
func canonical(raw json.RawMessage) json.RawMessage {
	value := jsontext.Value(raw).Clone()
	if value.Canonicalize(jsontext.CanonicalizeRawInts(false)) != nil {
		return raw
	}
	return json.RawMessage(value)
}
