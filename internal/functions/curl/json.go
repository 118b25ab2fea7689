package curl

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/core/secret"
	"errand/internal/functions/draft"
	"errand/internal/functions/request"
)

const (
	// maxFlattened is how many values a body may have before its nested objects stay whole, each as one parameter.
	maxFlattened = 40
	maxDepth     = 32
)

// isPlainJSON tells whether text is JSON that a template can say: not null, not too deep, and with no name twice in an object.
func isPlainJSON(text string) bool {
	var plain func(v gjson.Result, depth int) bool
	plain = func(v gjson.Result, depth int) bool {
		if v.Type != gjson.JSON {
			return true
		}
		seen := map[string]bool{}
		for name, child := range v.ForEach {
			if v.IsObject() && (seen[name.Str] || name.Str == "$var") || depth == maxDepth || !plain(child, depth+1) {
				return false
			}
			seen[name.Str] = true
		}
		return true
	}
	return json.Valid([]byte(text)) && gjson.Parse(text).Type != gjson.Null && plain(gjson.Parse(text), 0)
}

func constant(text string) json.RawMessage { return request.String(request.Escape(text)) }

var graphQL = regexp.MustCompile(`^\s*(?:#.*\s*)*(?:(?:query|mutation|fragment)\b[^{]*)?\{[^"]`)

// jsonFields returns the templates of a JSON object's fields. Any other body goes straight into Param.
func (b *builder) jsonFields(body gjson.Result) request.Object {
	if !body.IsObject() || len(body.Map()) == 0 {
		b.value.Param = b.jsonTemplate("body", "", body, 0)
		return nil
	}
	levels := maxDepth
	if leaves(body) > maxFlattened {
		levels = 0
	}
	// What a model should choose in a GraphQL request is its variables, and in a JSON-RPC call its params.
	var fixed []string
	var inputs string
	switch {
	case graphQL.MatchString(body.Get("query").Str) && len(body.Get("variables").Map()) > 0:
		fixed, inputs = []string{"query", "operationName"}, "variables"
	case body.Get("jsonrpc").Exists():
		fixed, inputs = []string{"jsonrpc"}, "params"
	}
	var object request.Object
	for name, v := range body.ForEach {
		template := constant(v.Str)
		switch {
		case name.Str == inputs && v.IsObject():
			template = b.jsonTemplate("", name.Str, v, max(levels, 1))
		case v.Type != gjson.String || !slices.Contains(fixed, name.Str):
			template = b.jsonTemplate(name.Str, name.Str, v, levels)
		}
		object = append(object, request.Member{Name: request.Escape(name.Str), Value: template})
	}
	return object
}

// jsonTemplate returns the template for the value of a field. Objects are opened for so many levels, so that a model
// supplies plain values, and anything is opened to keep a credential inside it out of the parameters.
func (b *builder) jsonTemplate(path, name string, v gjson.Result, levels int) json.RawMessage {
	inSecret := b.holdsSecret(name, v)
	switch {
	case v.Type == gjson.Null && secret.IsCredential(name):
		return json.RawMessage("null")
	case v.IsObject() && (levels > 0 || inSecret || len(v.Map()) == 0):
		var object request.Object
		for key, child := range v.ForEach {
			template := b.jsonTemplate(strings.TrimPrefix(path+"_"+key.Str, "_"), memberName(name, v, key.Str), child, levels-1)
			object = append(object, request.Member{Name: request.Escape(key.Str), Value: template})
		}
		return object.JSON()
	case !inSecret:
		return request.String(b.parameter(path, json.RawMessage(v.Raw)))
	case v.IsArray():
		var items []json.RawMessage
		for _, item := range v.ForEach {
			items = append(items, b.jsonTemplate(path, name, item, max(levels, 1)))
		}
		return draft.List(items)
	}
	b.warnOfCredential(name)
	switch {
	case v.Type != gjson.String:
		return json.RawMessage(v.Raw)
	case secret.IsCredential(name) && strings.HasSuffix(path, name):
		return constant(v.Str)
	}
	return request.String(b.parameters.AddSecret(path, v.Str))
}

func (b *builder) holdsSecret(name string, v gjson.Result) bool {
	if v.Type != gjson.JSON {
		return !v.IsBool() && v.Type != gjson.Null && b.isSecret(name, v.String())
	}
	for key, child := range v.ForEach {
		childName := name
		if v.IsObject() {
			childName = memberName(name, v, key.Str)
		}
		if b.holdsSecret(childName, child) {
			return true
		}
	}
	return false
}

// memberName is the name by which an object's member is judged. One that says no more than "the value" takes a
// credential's name from its object: auth.key, or {"name": "API_KEY", "value": …}.
func memberName(parent string, object gjson.Result, name string) string {
	if name == "value" {
		if label := cmp.Or(object.Get("name").Str, object.Get("key").Str); secret.IsCredential(label) {
			return label
		}
	}
	if slices.Contains([]string{"key", "value", "code"}, name) && secret.IsCredential(parent) {
		return parent
	}
	return name
}

func leaves(v gjson.Result) (n int) {
	if !v.IsObject() {
		return 1
	}
	for _, child := range v.ForEach {
		n += leaves(child)
	}
	return n
}
