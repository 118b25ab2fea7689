package dashboard

import (
	"encoding/json"
	"math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"errand/internal/functions/request"
)

const intricate = `{"name":"book","pre_call_message":{"en":"Wait","hi":"Ruko"},"strict":true,
	"parameters":{"type":"object","additionalProperties":false,"required":["size","shop"],"properties":{
		"size":{"type":"string","enum":["S","M"],"description":"Two\nlines"},"note":{"type":["string","null"]},
		"count":{"type":"integer","maximum":9},"shop":{"type":"integer"},"spare":{"type":"string"}}},
	"value":{"method":"POST","url":"https://a.example/%(shop)i","api_token":null,"headers":"{\"X-Caller\": %(from_number)s}",
		"param":{"id":12345678901234567890,"size":"%(size)s","text":"\n100%%(net)\r\n","guest":{"note":{"$var":"note"},"tags":[]},
			"lines":[{"n":"%(count)i"},"Shop %(shop)i"]},"in_query":["size"],"styles":{"size":"comma"}}}`

// formOf is what a browser sends for a draft whose rows have been through change.
func formOf(d draft, change func(rows []requestValue) []requestValue) url.Values {
	form := url.Values{}
	for _, name := range slices.Concat(toolTexts, requestTexts, requestJSON, valuePlaces) {
		form.Set(name, d.Field(name))
	}
	for _, row := range change(append(d.Fields(), d.placeholderRows(d.Fields())...)) {
		for name, value := range map[string]string{
			"place": row.Place, "was": row.Was, "parent": row.Parent, "name": row.Name, "source": string(row.Source), "text": row.Text,
			"variable": row.Variable, "type": row.Type, "description": row.Description, "required": strconv.FormatBool(row.Required),
		} {
			form.Add("v_"+name, value)
		}
	}
	return form
}

type rowsChange = func([]requestValue) []requestValue

func untouched(rows []requestValue) []requestValue { return rows }

func changing(path string, change func(*requestValue)) rowsChange {
	return func(rows []requestValue) []requestValue {
		change(&rows[slices.IndexFunc(rows, func(row requestValue) bool { return row.path() == path })])
		return rows
	}
}

func removing(path string) rowsChange {
	return func(rows []requestValue) []requestValue {
		return slices.DeleteFunc(rows, func(row requestValue) bool { return row.path() == path })
	}
}

func adding(row requestValue) rowsChange {
	return func(rows []requestValue) []requestValue { return append(rows, row) }
}

func TestAnUntouchedDraftComesBackWhole(t *testing.T) {
	drafts := []draft{draft(intricate), draft(`{"name":"x","value":{"body_type":"text","param":"{\"id\": %(id)s}\n"}}`)}
	for _, key := range request.Keys {
		drafts = append(drafts, draftOf(request.TemplateFor(key)))
	}
	for _, d := range drafts {
		if got, err := d.edited(formOf(d, untouched)); err != nil || !sameJSON(got.JSON(), d.JSON()) {
			t.Errorf("%s came back as %s (%v)", d, got, err)
		}
	}
}

func checkDraft(t *testing.T, what string, d draft, want map[string]string) {
	t.Helper()
	f, err := request.Parse(d.JSON(), "function")
	if err == nil {
		_, err = request.Compile(f)
	}
	if err != nil {
		t.Errorf("%s gave a broken function: %v", what, err)
	}
	for path, value := range want {
		if got := gjson.GetBytes(d, path).Raw; !sameJSON([]byte(got), []byte(value)) {
			t.Errorf("%s: %s is %s, want %s", what, path, got, value)
		}
	}
}

func TestEditsChangeOnlyTheirField(t *testing.T) {
	for _, edit := range []struct{ field, typed, path, want string }{
		{"name", "true", "name", `"true"`},
		{"timeout_s", "2.5", "value.timeout_s", `2.5`},
		{"pre_call_message", "One moment", "pre_call_message", `"One moment"`},
		{"pre_call_message", "", "pre_call_message", ``},
		{"url", "https://a.example/%(shop)i/%(aisle)s", "parameters.required", `["size","shop","aisle"]`},
		{"url", "https://a.example/%(shop)i/%(call_id)s/%($uuid)s", "parameters.required", `["size","shop"]`},
	} {
		form := formOf(draft(intricate), untouched)
		form.Set(edit.field, edit.typed)
		edited, err := draft(intricate).edited(form)
		if err != nil {
			t.Fatal(err)
		}
		checkDraft(t, edit.typed, edited, map[string]string{edit.path: edit.want, "value.in_query": `["size"]`, "value.param.id": "12345678901234567890"})
	}
}

func TestParametersAndTemplatesStayInStep(t *testing.T) {
	const properties = "parameters.properties."
	for what, edit := range map[string]struct {
		change rowsChange
		want   map[string]string
	}{
		"removing a field": {removing("size"), map[string]string{
			"value.param.size": "", properties + "size": "", "parameters.required": `["shop"]`, "value.in_query": "[]", "value.styles": "{}",
		}},
		"removing a list's item":       {removing("lines.0.n"), map[string]string{"value.param.lines": `["Shop %(shop)i"]`, properties + "count": ""}},
		"removing an unused parameter": {removing("spare"), map[string]string{properties + "@keys": `["size","note","count","shop"]`}},
		"renaming a parameter": {changing("size", func(row *requestValue) { row.Variable = "fit" }), map[string]string{
			"value.param.size": `"%(fit)s"`, properties + "fit.enum": `["S","M"]`, properties + "size": "", "parameters.required": `["fit","shop"]`,
		}},
		"renaming a field": {changing("size", func(row *requestValue) { row.Name = "Size" }), map[string]string{
			"value.param.Size": `"%(size)s"`, "value.in_query": `["Size"]`, "value.styles": `{"Size":"comma"}`,
		}},
		"widening a type": {changing("lines.0.n", func(row *requestValue) { row.Type = "number" }), map[string]string{
			"value.param.lines.0.n": `"%(count)s"`, properties + "count": `{"type":"number","maximum":9}`,
		}},
		"another type": {changing("size", func(row *requestValue) { row.Type = "number" }), map[string]string{
			properties + "size": `{"description":"Two\nlines","type":"number"}`,
		}},
		"the type of a parameter used twice": {changing("shop", func(row *requestValue) { row.Type = "string" }), map[string]string{
			"value.url": `"https://a.example/%(shop)s"`, "value.param.lines.1": `"Shop %(shop)s"`,
		}},
		"fixing a value": {changing("size", func(row *requestValue) { row.Source, row.Text = fixedValue, "5%(ish)" }), map[string]string{
			"value.param.size": `"5%%(ish)"`, properties + "size": "",
		}},
		"taking it from the call": {changing("guest.note", func(row *requestValue) { row.Source = fromCall }), map[string]string{
			"value.param.guest.note": `{"$var":"note"}`, properties + "note": "",
		}},
		"giving it to the model": {changing("X-Caller", func(row *requestValue) { row.Source, row.Variable = fromModel, "phone" }), map[string]string{
			"value.headers": `{"X-Caller":"%(phone)s"}`, properties + "phone": `{"type":"string"}`,
		}},
		"making a template of it": {changing("size", func(row *requestValue) { row.Source, row.Text = templateValue, "EU-%(size)s" }), map[string]string{
			"value.param.size": `"EU-%(size)s"`, properties + "size.enum": `["S","M"]`,
		}},
		"adding a nested field": {adding(requestValue{Place: "param", Name: "guest.age", Source: fromModel, Type: "integer"}), map[string]string{
			"value.param.guest.age": `"%(guest_age)s"`, properties + "guest_age": `{"type":"integer"}`,
		}},
	} {
		edited, err := draft(intricate).edited(formOf(draft(intricate), edit.change))
		if err != nil {
			t.Fatalf("%s: %v", what, err)
		}
		checkDraft(t, what, edited, edit.want)
	}
}

func TestRowsThatWouldLoseSomethingAreRefused(t *testing.T) {
	for want, change := range map[string]rowsChange{
		"Two parameters are named size":         adding(requestValue{Place: "headers", Name: "size", Source: fromModel}),
		"Two fields are named size":             adding(requestValue{Place: "param", Name: "size", Source: fixedValue, Type: "string"}),
		"the name that the API knows":           adding(requestValue{Place: "param", Source: fixedValue, Type: "string", Text: "x"}),
		"both from the model and from the call": adding(requestValue{Place: "param", Name: "from_number", Source: fromModel}),
		"must be a number":                      changing("id", func(row *requestValue) { row.Text = "12,5" }),
	} {
		if _, err := draft(intricate).edited(formOf(draft(intricate), change)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTwoEditsMerge(t *testing.T) {
	base := json.RawMessage(`{"name":"a","text":"old","required":["x","y"],"value":{"url":"u","timeout_s":5}}`)
	ours := json.RawMessage(`{"name":"a", "text":"ours", "required":["x","z"], "value":{"url":"u"}}`)
	theirs := json.RawMessage(`{"name":"b","text":"theirs","required":["y"],"value":{"url":"u","timeout_s":5,"needs_approval":true}}`)
	const want = `{"name":"b","text":"ours","required":["z"],"value":{"url":"u","needs_approval":true}}`
	if got := mergeEdits(base, ours, theirs); string(got) != want {
		t.Errorf("got %s", got)
	}
}

// editAtRandom removes rows, and changes their sources and types. The result must compile, and must neither keep
// a parameter that the edit left unused nor leave a parameter's placeholder without one.
func editAtRandom(t *testing.T, d draft, random *rand.Rand) {
	t.Helper()
	toCall := map[string]bool{}
	edited, err := d.edited(formOf(d, func(rows []requestValue) (kept []requestValue) {
		for i, row := range rows {
			switch choice := random.IntN(6); {
			case row.Place == "secrets", strings.EqualFold(row.Name, "Content-Type"):
			case choice == 0 && row.Place != "":
				continue
			case choice == 1 && row.Place != "":
				row.Source, row.Type, row.Text = fixedValue, "string", "50%(off)"
			case choice == 2 && row.Place != "":
				row.Source, row.Variable, row.Type = fromModel, "renamed_"+strconv.Itoa(i), "string"
			case choice == 3 && row.Source == fromModel:
				row.Source, toCall[row.Variable] = fromCall, true
			case choice == 4 && row.Source == fromModel:
				row.Type = "number"
			}
			kept = append(kept, row)
		}
		return kept
	}))
	if err != nil {
		t.Fatalf("%s: %v", d, err)
	}
	checkDraft(t, string(edited), edited, nil)
	before, now := d.names(), edited.names()
	for name := range now.parameters {
		if _, wasDeclared := before.parameters[name]; now.uses[name] == 0 && (!wasDeclared || before.uses[name] > 0) {
			t.Errorf("%s is left over in %s", name, edited)
		}
	}
	for _, name := range now.callVariables() {
		if !toCall[name] && !slices.Contains(before.callVariables(), name) {
			t.Errorf("%s has no parameter in %s", name, edited)
		}
	}
}

func TestAnyEditOfRowsGivesAWorkingFunction(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, d := range []draft{draft(intricate), draftOf(request.TemplateFor(request.BookAppointment))} {
		for range 100 {
			editAtRandom(t, d, random)
		}
	}
}
