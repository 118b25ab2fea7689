package request

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/functions/schema"
)

// MaxFunctions is the most functions that one agent holds.
const MaxFunctions = 5000

// Validate applies the rules for saving a function. Errors start from where, as in "function.value.url".
func (f Function) Validate(where string) error {
	_, err := CompileAt(f, where, where+".value")
	return err
}

// Validate applies the rules for saving an agent's functions, and returns their warnings.
func (s Set) Validate(where string) (warnings []string, err error) {
	if len(s) > MaxFunctions {
		return nil, fmt.Errorf("%s.tools holds %d tools; the limit is %d", where, len(s), MaxFunctions)
	}
	seen := make(map[string]int, len(s))
	for i, f := range s {
		toolAt := fmt.Sprintf("%s.tools[%d]", where, i)
		if first, duplicate := seen[f.Name]; duplicate {
			return nil, fmt.Errorf("%s.name is a duplicate: tools[%d] is also named %s", toolAt, first, f.Name)
		}
		seen[f.Name] = i
		c, err := CompileAt(f, toolAt, where+".tools_params."+f.Name)
		if err != nil {
			return nil, err
		}
		for _, warning := range c.Warnings() {
			warnings = append(warnings, f.Name+": "+warning)
		}
	}
	return warnings, nil
}

// Schema returns the parameters as every model API and MCP client takes them.
func (t Tool) Schema() json.RawMessage { return schema.Strict(t.objectSchema()) }

func (t Tool) objectSchema() json.RawMessage {
	members := Members(t.Parameters)
	if members.Get("type") != nil && members.Get("properties") != nil {
		return t.Parameters
	}
	if members.Get("type") == nil {
		members.Set("type", String("object"))
	}
	members.Set("properties", orEmpty(members.Get("properties")))
	return members.JSON()
}

// Declares tells whether the tool has a parameter of that name.
func (c *Compiled) Declares(name string) bool { return c.parameters.Properties[name] != nil }

func (c *Compiled) compileTool(where string) (err error) {
	switch {
	case c.Name == "":
		return fmt.Errorf("%s.name is required", where)
	case !UsableName(c.Name):
		return fmt.Errorf("%s.name %.80q is not usable: use up to %d letters, digits, _ and -, starting with a letter or _", where, c.Name, MaxNameLength)
	case !slices.Contains(Keys, c.Kind()):
		return fmt.Errorf("%s.key must be one of %s", where, join(Keys))
	case !isMessage(gjson.ParseBytes(c.PreCallMessage)):
		return fmt.Errorf("%s.pre_call_message must be a string, or an object of strings by language", where)
	case !isNull(c.Parameters) && !gjson.ParseBytes(c.Parameters).IsObject():
		return fmt.Errorf("%s.parameters must be an object: a JSON Schema", where)
	}
	where += ".parameters"
	if c.parameters, err = schema.Parse(c.objectSchema(), where); err != nil {
		return err
	}
	if !c.parameters.IsObject() {
		return fmt.Errorf(`%s.type must be "object"`, where)
	}
	for _, name := range c.parameters.Names {
		// Only Gemini minds dots and dashes, and stored tools have them.
		if !UsableName(strings.ReplaceAll(name, ".", "_")) {
			return fmt.Errorf("%s.properties has the unusable name %.80q: use up to %d letters, digits and _, and keep the API's own name in param", where, name, MaxNameLength)
		}
	}
	for _, name := range c.parameters.Required {
		if !c.Declares(name) {
			return fmt.Errorf("%s.required names %q, which is not among its properties", where, name)
		}
	}
	return nil
}

func isMessage(v gjson.Result) bool {
	if !v.IsObject() {
		return v.Type == gjson.String || v.Type == gjson.Null
	}
	for _, message := range v.ForEach {
		if message.Type != gjson.String {
			return false
		}
	}
	return true
}

// Message returns what to say before a call, in the given language if there is such a text, else in English,
// else in the first language written.
func (f Function) Message(language string) string {
	v := gjson.ParseBytes(f.PreCallMessage)
	if v.Type == gjson.Null { // stored tools may keep it beside the request
		v = gjson.ParseBytes(f.Value.kept.Get("pre_call_message"))
	}
	if !v.IsObject() {
		return v.Str
	}
	base, _, _ := strings.Cut(language, "-")
	message := cmp.Or(v.Get(gjson.Escape(language)).Str, v.Get(gjson.Escape(base)).Str, v.Get("en").Str)
	for _, other := range v.ForEach {
		message = cmp.Or(message, other.Str)
	}
	return message
}

// TransferNumberField is the field of param that says where transfer_call sends the call.
const TransferNumberField = "call_transfer_number"

func (c *Compiled) checkCallControl(where string) error {
	if !c.Kind().ControlsCall() {
		return nil
	}
	if c.bodyType != BodyJSON || c.body.kind != objectNode {
		return fmt.Errorf("%s must be a POST whose param is a JSON object, since its key is %s", where, c.Kind())
	}
	if c.Value.Credential != "" {
		return fmt.Errorf("%s.credential cannot be set on %s: give its server's token as api_token", where, c.Kind())
	}
	if c.Value.NeedsApproval {
		return fmt.Errorf("%s.needs_approval cannot be set on %s: a call does not last until someone approves", where, c.Kind())
	}
	return nil
}
