package request

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/functions/schema"
)

// ErrNotObjects reports arguments or call variables that are not JSON objects.
var ErrNotObjects = errors.New("arguments and context must be objects")

// values is what fills the placeholders of one call.
type values struct {
	parameters *schema.Schema
	secrets    map[string]string
	arguments  []argument
	context    gjson.Result
	call       *call // made when a placeholder first needs it
	showing    bool  // the request is for a person to read
}

type argument struct {
	name  string
	value gjson.Result
}

// bind checks a call's arguments. A call variable may stand in for a required one.
func (c *Compiled) bind(arguments, context json.RawMessage) (*values, error) {
	given, okArguments := parseObject(arguments)
	variables, okContext := parseObject(context)
	if !okArguments || !okContext {
		return nil, ErrNotObjects
	}
	vs := &values{parameters: c.parameters, secrets: c.Value.Secrets, context: variables}
	if given.IsObject() {
		for name, value := range given.ForEach {
			if err := vs.add(name.Str, value); err != nil {
				return nil, err
			}
		}
	}
	for _, name := range c.parameters.Required {
		if !vs.lookup(name).Exists() {
			return nil, fmt.Errorf("arguments.%s is required by this function", name)
		}
	}
	return vs, nil
}

func parseObject(raw json.RawMessage) (gjson.Result, bool) {
	if isNull(raw) {
		return gjson.Result{}, true
	}
	v := gjson.ParseBytes(raw)
	return v, v.IsObject() && json.Valid(raw)
}

func (vs *values) add(name string, value gjson.Result) error {
	property := vs.parameters.Property(name)
	if property == nil {
		takes := "none"
		if len(vs.parameters.Names) > 0 {
			takes = strings.Join(vs.parameters.Names, ", ")
		}
		return fmt.Errorf("arguments.%.100s is not a parameter of this function, which takes %s", name, takes)
	}
	value, m := property.Accept(value)
	switch {
	case m == nil:
		vs.arguments = append(vs.arguments, argument{name, value})
	case value.Type != gjson.Null: // a model in strict mode sends null for what it leaves out
		return fmt.Errorf("arguments.%.100s%.200s %s", name, m.Path, m.Problem)
	}
	return nil
}

// Arguments returns the call's arguments as they were accepted, each with the type of its parameter.
func (out *Outgoing) Arguments() (accepted Object) {
	for _, a := range out.values.arguments {
		accepted.Set(a.name, json.RawMessage(a.value.Raw))
	}
	return accepted
}

// lookup prefers a declared argument to a call variable, and a call variable to an argument that only
// additionalProperties admits: a model must not be able to pose as the call.
func (vs *values) lookup(name string) gjson.Result {
	given := vs.argument(name)
	if given.Exists() && vs.parameters.Properties[name] != nil {
		return given
	}
	variable := vs.context.Get(gjson.Escape(name))
	if variable.Type == gjson.Null { // a request without its caller's id might fetch everyone's data
		return given
	}
	// Some platforms' variables are all strings.
	if parameter := vs.parameters.Properties[name]; parameter != nil {
		if typed, mismatch := parameter.Accept(variable); mismatch == nil {
			return typed
		}
	}
	return variable
}

func (vs *values) argument(name string) gjson.Result {
	for _, a := range slices.Backward(vs.arguments) {
		if a.name == name {
			return a.value
		}
	}
	return gjson.Result{}
}

// source names a value for an error message.
func (vs *values) source(name string) string {
	if vs.parameters.Properties[name] == nil && !vs.argument(name).Exists() {
		return "context." + name
	}
	return "arguments." + name
}

// resolve returns the value of a placeholder. That of an optional argument may not exist.
func (vs *values) resolve(p piece) (gjson.Result, error) {
	if secret, ok := vs.secrets[p.name]; ok {
		if secret == "" {
			return gjson.Result{}, fmt.Errorf("secrets.%s of this function is empty: save the function with its value", p.name)
		}
		return stringValue(secret), nil
	}
	v := vs.lookup(p.name)
	if p.orUUID && v.Type == gjson.Null && vs.parameters.Properties[p.name] != nil {
		p = piece{name: UUID, verb: 's'}
	}
	if IsGenerated(p.name) {
		if vs.showing && vs.call == nil {
			return stringValue(p.name), nil
		}
		v = vs.generate(p.name)
	}
	switch {
	case !v.Exists() && vs.parameters.Properties[p.name] == nil:
		return v, fmt.Errorf("context.%s is required by this function: %%(%[1]s)s is neither a parameter nor a variable of this call", p.name)
	case v.Type == gjson.Null, p.verb == 's' && p.format == "":
		return v, nil
	case p.verb == 's':
		return stringValue(fmt.Sprintf(p.format, plain(v))), nil
	}
	number, ok := asNumber(v, p)
	if !ok {
		return v, fmt.Errorf("%s must be %s", vs.source(p.name), map[byte]string{'d': "an integer", 'f': "a number"}[p.verb])
	}
	return number, nil
}

// maxExactLength bounds the work of reading 2.0 or 2e3 as an integer.
const maxExactLength = 100

// asNumber converts without passing through a float, which would change a long integer.
// Call variables are often strings, so one that spells a number will do.
func asNumber(v gjson.Result, p piece) (gjson.Result, bool) {
	if v.Type == gjson.String && json.Valid([]byte(v.Str)) {
		v = gjson.Parse(v.Str)
	}
	if v.Type != gjson.Number || math.IsInf(v.Num, 0) {
		return v, false
	}
	if p.verb == 'd' && strings.ContainsAny(v.Raw, ".eE") {
		if len(v.Raw) > maxExactLength || v.Num != math.Trunc(v.Num) {
			return v, false
		}
		exact, ok := new(big.Rat).SetString(v.Raw)
		if !ok || !exact.IsInt() {
			return v, false
		}
		v.Raw = exact.Num().String()
	}
	if p.format == "" {
		return v, true
	}
	var formatted string
	if integer, ok := new(big.Int).SetString(v.Raw, 10); ok && p.verb == 'd' {
		formatted = fmt.Sprintf(p.format, integer)
	} else {
		formatted = fmt.Sprintf(p.format, v.Num)
	}
	if formatted[0] == ' ' || !json.Valid([]byte(formatted)) { // 007 is no JSON number
		return stringValue(formatted), true
	}
	return gjson.Parse(formatted), true
}
