package request

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"errand/internal/core/op"
)

// Parse reads the editor form. Errors name the place of the problem, starting from where.
func Parse(raw json.RawMessage, where string) (Function, error) {
	if !gjson.ParseBytes(raw).IsObject() {
		return Function{}, fmt.Errorf("%s must be an object", where)
	}
	return ParsePair(raw, Members(raw).Get("value"), where, where+".value")
}

// ParsePair reads one function in the API form. Only a tool that controls a call may come without a request.
func ParsePair(tool, request json.RawMessage, toolAt, requestAt string) (f Function, err error) {
	// OpenAI's {"type": "function", "function": {…}} is accepted too.
	if outer := Members(tool); outer.Get("name") == nil && outer.Get("function") != nil {
		inner := Members(outer.Get("function"))
		for _, m := range outer {
			if m.Name != "type" && m.Name != "function" {
				inner.Set(m.Name, m.Value)
			}
		}
		tool = inner.JSON()
	}
	if f.kept, err = decode(tool, (*toolFields)(&f.Tool), toolNames(), toolAt); err != nil {
		return f, err
	}
	// A tool may come in the editor form. Its value must not stay in the tool, where nothing would mask it.
	if value := f.kept.Get("value"); value != nil && isEmpty(request) {
		request = value
	}
	f.kept = f.kept.Without("value")
	if wrapper := Members(request); len(wrapper) == 1 && wrapper[0].Name == "value" {
		request = wrapper[0].Value
	}
	if isNull(request) && f.Kind().ControlsCall() {
		return f, nil
	}
	f.Value.kept, err = decode(request, (*requestFields)(&f.Value), requestNames(), requestAt)
	return f, err
}

// ParseSet reads {"tools": […], "tools_params": {…}}. Null is an empty set.
func ParseSet(raw json.RawMessage, where string) (Set, error) {
	if isNull(raw) {
		return nil, nil
	}
	if !gjson.ParseBytes(raw).IsObject() {
		return nil, fmt.Errorf("%s must be an object", where)
	}
	members := Members(raw)
	for _, m := range members {
		if m.Name != "tools" && m.Name != "tools_params" {
			return nil, fmt.Errorf("%s.%s is unknown: %s holds tools and tools_params", where, m.Name, where)
		}
	}
	tools, params := unquoteJSON(members.Get("tools")), members.Get("tools_params")
	if !isNull(tools) && !gjson.ParseBytes(tools).IsArray() {
		return nil, fmt.Errorf("%s.tools must be a list", where)
	}
	if !isNull(params) && !gjson.ParseBytes(params).IsObject() {
		return nil, fmt.Errorf("%s.tools_params must be an object", where)
	}
	requests := map[string]json.RawMessage{}
	for _, m := range Members(params) {
		requests[m.Name] = m.Value
	}
	var set Set
	named := map[string]bool{}
	for i, tool := range gjson.ParseBytes(tools).Array() {
		toolAt := fmt.Sprintf("%s.tools[%d]", where, i)
		if !tool.IsObject() {
			return nil, fmt.Errorf("%s must be an object", toolAt)
		}
		name := tool.Get("name").Str + tool.Get("function.name").Str
		if name == "" {
			return nil, fmt.Errorf("%s.name is required", toolAt)
		}
		request := requests[name]
		f, err := ParsePair(json.RawMessage(tool.Raw), orEmpty(request), toolAt, where+".tools_params."+name)
		if err != nil {
			return nil, err
		}
		if isNull(request) && !tool.Get("value").IsObject() && !f.Kind().ControlsCall() {
			return nil, fmt.Errorf("%s.tools_params.%s is required: the tool %s has no request", where, name, name)
		}
		set, named[name] = append(set, f), true
	}
	for _, m := range Members(params) {
		if !named[m.Name] {
			return nil, fmt.Errorf("%s.tools_params.%s belongs to no tool in %s.tools", where, m.Name, where)
		}
	}
	return set, nil
}

// Kind is the tool's key. Stored tools often have none: then a name that starts with transfer_call or end_call
// says what it is, and anything else is a custom task.
func (t Tool) Kind() Key {
	if t.Key != "" {
		return t.Key
	}
	for _, key := range []Key{TransferCall, EndCall} {
		if strings.HasPrefix(t.Name, string(key)) {
			return key
		}
	}
	return CustomTask
}

// The same fields without the JSON methods.
type (
	toolFields    Tool
	requestFields Request
)

var (
	toolNames    = sync.OnceValue(jsonNames[Tool])
	requestNames = sync.OnceValue(jsonNames[Request])
)

func jsonNames[T any]() (names []string) {
	for field := range reflect.TypeFor[T]().Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// decode fills a struct, and returns the members that encoding it would lose: those it has no field for,
// and empty ones such as "url": null. With them, a function comes back as it was written.
func decode[T any](raw json.RawMessage, into *T, names []string, where string) (kept Object, err error) {
	if !gjson.ParseBytes(raw).IsObject() {
		return nil, fmt.Errorf("%s must be an object", where)
	}
	var known Object
	for _, m := range Members(raw) {
		if isEmpty(m.Value) || !slices.Contains(names, m.Name) {
			kept = append(kept, m)
		}
		if !isNull(m.Value) && slices.Contains(names, m.Name) {
			known = append(known, m)
		}
	}
	err = json.Unmarshal(known.JSON(), into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("%s.%s must be %s, not %s", where, wrong.Field, describe(wrong.Type), wrong.Value)
	}
	return kept, err
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list"
	default:
		return "an object"
	}
}

func encode[T any](fields T, kept Object) (Object, error) {
	raw, err := op.Marshal(fields)
	written := Members(raw)
	members := written
	for _, m := range kept {
		if written.Get(m.Name) == nil {
			members = append(members, m)
		}
	}
	return members, err
}

// MarshalJSON writes the tool as it was read.
func (t Tool) MarshalJSON() ([]byte, error) {
	members, err := encode(toolFields(t), t.kept)
	return members.JSON(), err
}

// MarshalJSON writes the request as it was read.
func (r Request) MarshalJSON() ([]byte, error) {
	members, err := encode(requestFields(r), r.kept)
	return members.JSON(), err
}

// MarshalJSON writes the editor form.
func (f Function) MarshalJSON() ([]byte, error) {
	members, toolErr := encode(toolFields(f.Tool), f.kept)
	value, valueErr := f.Value.MarshalJSON()
	members.Set("value", value)
	return members.JSON(), errors.Join(toolErr, valueErr)
}

// UnmarshalJSON reads the editor form.
func (f *Function) UnmarshalJSON(raw []byte) (err error) {
	*f, err = Parse(raw, "function")
	return err
}

// setFields is a Set as it is written.
type setFields struct {
	Tools    []Tool             `json:"tools"`
	Requests map[string]Request `json:"tools_params"`
}

// MarshalJSON writes the API form.
func (s Set) MarshalJSON() ([]byte, error) {
	fields := setFields{make([]Tool, len(s)), make(map[string]Request, len(s))}
	for i, f := range s {
		fields.Tools[i] = f.Tool
		if !reflect.ValueOf(f.Value).IsZero() {
			fields.Requests[f.Name] = f.Value
		}
	}
	return op.Marshal(fields)
}

// UnmarshalJSON reads the API form.
func (s *Set) UnmarshalJSON(raw []byte) (err error) {
	*s, err = ParseSet(raw, "api_tools")
	return err
}

func isNull(raw json.RawMessage) bool { return len(raw) == 0 || string(raw) == "null" }

func isEmpty(raw json.RawMessage) bool {
	switch string(raw) {
	case "", "null", `""`, "0", "false", "[]", "{}":
		return true
	}
	return false
}

func orEmpty(raw json.RawMessage) json.RawMessage {
	if isNull(raw) {
		return json.RawMessage("{}")
	}
	return raw
}

// unquoteJSON unwraps JSON that was stored as text inside a string.
func unquoteJSON(raw json.RawMessage) json.RawMessage {
	if v := gjson.ParseBytes(raw); v.Type == gjson.String && json.Valid([]byte(v.Str)) {
		return json.RawMessage(strings.TrimSpace(v.Str))
	}
	return raw
}
