package agent

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/core/op"
	"errand/internal/functions/draft"
	"errand/internal/functions/request"
)

// wireMembers are the members of a request that a cURL command or an OpenAPI document describes in full, so that
// leaving one out means removing it. Every other member is a setting, which only a person can have chosen.
var wireMembers = []string{"method", "url", "headers", "param", "in_query", "query", "body_type", "styles", "parts", "secrets"}

// credentialMembers are kept by keepCredentials alone.
var credentialMembers = []string{"api_token", "credential"}

// keepGate holds f for approval if its predecessor was, unless f says "needs_approval": false. It tells whether it did.
func keepGate(f *request.Function, before request.Function) bool {
	if !before.Value.NeedsApproval || f.Value.NeedsApproval {
		return false
	}
	written, _ := f.Value.MarshalJSON() // it was read from JSON
	f.Value.NeedsApproval = gjson.GetBytes(written, "needs_approval").Type != gjson.False
	return f.Value.NeedsApproval
}

// keepGates applies keepGate to the functions that replace some of t's, and warns of each gate that it kept.
func (t ToolsConfig) keepGates(functions request.Set) (warnings []string) {
	gated := map[string]request.Function{}
	for _, f := range t.APITools {
		if f.Value.NeedsApproval {
			gated[f.Name] = f
		}
	}
	for i, f := range functions {
		if keepGate(&functions[i], gated[f.Name]) {
			warnings = append(warnings, f.Name+` still needs approval; to remove that, set "needs_approval": false`)
		}
	}
	return warnings
}

// keepSettings gives f what its predecessor had and an import cannot express. A member that f has, even empty, wins.
func keepSettings(f, before request.Function, lacksCredential bool) (request.Function, error) {
	tool, value := members(f)
	oldTool, oldValue := members(before)
	bringsCredential := len(f.Value.Credentials()) > 0 || value.Get("credential") != nil && !lacksCredential
	if !bringsCredential && f.Value.Origin() == before.Value.Origin() {
		value = keepCredentials(value, oldValue, before.Value)
	}
	for _, m := range oldValue {
		isSetting := !slices.Contains(wireMembers, m.Name) && !slices.Contains(credentialMembers, m.Name)
		if isSetting && value.Get(m.Name) == nil {
			value.Set(m.Name, m.Value)
		}
	}
	standIn := map[string]bool{
		"description":      draft.IsGenerated(f.Description) && !draft.IsGenerated(before.Description),
		"pre_call_message": bytes.Equal(f.PreCallMessage, draft.PreCallMessage),
		"key":              f.Key == request.CustomTask && !before.Kind().ControlsCall(),
	}
	for _, m := range oldTool {
		if m.Name != "parameters" && (standIn[m.Name] || tool.Get(m.Name) == nil) {
			tool.Set(m.Name, m.Value)
		}
	}
	if draft.IsGenerated(f.Description) {
		tool.Set("parameters", keepParameters(f.Schema(), before.Parameters))
	}
	tool.Set("value", value.JSON())
	return request.Parse(tool.JSON(), f.Name)
}

// keepCredentials gives a request that has no usable credential those of its predecessor: its stored credential,
// its api_token, and the headers and query fields that hold a key.
func keepCredentials(value, old request.Object, before request.Request) request.Object {
	inline := before.Credentials()
	if len(inline) == 0 && old.Get("credential") == nil {
		return value
	}
	value = value.Without("credential")
	for _, name := range credentialMembers {
		if old.Get(name) != nil && value.Get(name) == nil {
			value.Set(name, old.Get(name))
		}
	}
	for _, c := range inline {
		group, field, _ := strings.Cut(c.Place, ".")
		written := request.Members(old.Get(group)).Get(field)
		if group == "param" && inQuery(before, field) {
			group = "query"
		}
		fields := request.Members(value.Get(group))
		isObject := fields != nil || value.Get(group) == nil // headers may be JSON text
		if written != nil && isObject && (group == "headers" || group == "query") {
			fields.Set(field, written)
			value.Set(group, fields.JSON())
		}
	}
	return value
}

// inQuery tells whether a field of a request's param travels in the query string.
func inQuery(r request.Request, field string) bool {
	method := strings.ToUpper(r.Method)
	hasNoBody := r.BodyType == request.BodyNone || r.BodyType == "" && (method == http.MethodGet || method == http.MethodDelete)
	return hasNoBody || slices.Contains(r.InQuery, field)
}

func members(f request.Function) (tool, value request.Object) {
	written, _ := op.Marshal(f) // it was read from JSON
	tool = request.Members(written)
	value = request.Members(tool.Get("value"))
	return tool.Without("value"), value
}

// keepParameters is for a schema that was guessed from a cURL command's sample values. Each parameter that the old
// schema also has keeps its description and its bounds, and stays optional if it was.
func keepParameters(guessed, before json.RawMessage) json.RawMessage {
	schema := request.Members(guessed)
	properties := request.Members(schema.Get("properties"))
	old := request.Members(request.Members(before).Get("properties"))
	var required []string
	for i, p := range properties {
		was, now := gjson.ParseBytes(old.Get(p.Name)), gjson.ParseBytes(p.Value)
		source := guessed
		if was.Exists() && draft.IsGuessed(p.Name, now) && admitsType(was, now.Get("type").Str) {
			properties[i].Value, source = old.Get(p.Name), before
		}
		if slices.ContainsFunc(gjson.GetBytes(source, "required").Array(), func(r gjson.Result) bool { return r.Str == p.Name }) {
			required = append(required, p.Name)
		}
	}
	schema.Set("properties", properties.JSON())
	schema.Set("required", draft.Strings(required))
	return schema.JSON()
}

func admitsType(schema gjson.Result, sampleType string) bool {
	return slices.ContainsFunc(schema.Get("type").Array(), func(t gjson.Result) bool {
		return t.Str == sampleType || t.Str == "number" && sampleType == "integer"
	})
}
