package dashboard

import (
	"net/url"
	"slices"
	"strconv"
	"testing"

	"github.com/tidwall/gjson"
)

const intricate = `{"name":"book","pre_call_message":{"en":"Wait","hi":"Ruko"},"strict":true,
	"parameters":{"type":"object","additionalProperties":false,"required":["size"],"properties":{
		"size":{"type":"string","enum":["S","M"],"description":"Two\nlines"},"note":{"type":["string","null"]}}},
	"value":{"method":"POST","url":"https://a.example/","api_token":null,"body_type":"text","param":"{\"id\": 12345678901234567890}\n","in_query":["size"]}}`

// formOf is what a browser sends for a draft that nobody has touched.
func formOf(d draft) url.Values {
	form := url.Values{}
	for _, name := range slices.Concat(toolTexts, requestTexts, requestJSON) {
		form.Set(name, d.Field(name))
	}
	for _, p := range d.Parameters() {
		for name, value := range map[string]string{"p_was": p.Was, "p_name": p.Name, "p_type": p.Type, "p_description": p.Description, "p_required": strconv.FormatBool(p.Required)} {
			form.Add(name, value)
		}
	}
	return form
}

func compact(raw string) string { return gjson.Get(raw, "@ugly").Raw }

func TestAnUntouchedDraftComesBackWhole(t *testing.T) {
	d := draft(intricate)
	if got := compact(string(d.edited(formOf(d)))); got != compact(intricate) {
		t.Errorf("got %s", got)
	}
}

func TestEditsChangeOnlyTheirField(t *testing.T) {
	for _, edit := range []struct {
		field      string
		typed      []string
		path, want string
	}{
		{"name", []string{"123"}, "name", `"123"`},
		{"param", []string{`{"id": 1}`}, "value.param", `"{\"id\": 1}"`},
		{"headers", []string{`{"X-Team": "ops"}`}, "value.headers", `{"X-Team":"ops"}`},
		{"timeout_s", []string{"2.5"}, "value.timeout_s", `2.5`},
		{"pre_call_message", []string{"One moment"}, "pre_call_message", `"One moment"`},
		{"pre_call_message", []string{""}, "pre_call_message", ``},
		{"p_name", []string{"fit", "note"}, "parameters", `{"type":"object","additionalProperties":false,"required":["fit"],"properties":{
			"fit":{"type":"string","enum":["S","M"],"description":"Two\nlines"},"note":{"type":["string","null"]}}}`},
	} {
		form := formOf(draft(intricate))
		form[edit.field] = edit.typed
		edited := draft(intricate).edited(form)
		if got := gjson.GetBytes(edited, edit.path).Raw; compact(got) != compact(edit.want) || !gjson.GetBytes(edited, "value.in_query").Exists() {
			t.Errorf("typing %q in %s gave %s", edit.typed, edit.field, edited)
		}
	}
}
