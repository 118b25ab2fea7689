package app_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/bits"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/model/modeltest"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
	"errand/internal/research/crawl/sitetest"
	"errand/internal/transport/rest"
)

// checkedByHandler lists the operations that declare no scope, with what guards each.
var checkedByHandler = map[string]string{
	"whoami":          "shows only the caller",
	"change_password": "the person's password",
	"review_consent":  "a signed-in person",
	"decide_consent":  "a signed-in person",
}

var public = []string{"sign_in", "sign_out", "get_invitation", "accept_invitation", "retell_webhook", "twilio_inbound", "twilio_status", "start_sso", "finish_sso"}

func TestNoOperationRunsWithoutItsScopes(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, storetest.SQLite(t))
	lacking := map[op.Scopes]*apptest.Client{}
	without := func(scopes op.Scopes) *apptest.Client {
		if lacking[scopes] == nil {
			lacking[scopes] = s.NewKey(access.NewKey{Mode: "test", Role: op.Admin, Scopes: new(op.AllScopes &^ op.PersonOnly &^ scopes)})
		}
		return lacking[scopes]
	}
	for _, o := range s.Gate.Ops() {
		method, path := o.Endpoint()
		path = regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, "1")
		if o.Public != slices.Contains(public, o.Name) || !o.Public && (o.Scopes|o.AnyOf == 0) != (checkedByHandler[o.Name] != "") {
			t.Errorf("%s: if it is meant to need no key or no scope, list it here", o.Name)
		}
		if !o.Public {
			s.As("").Do(method, path, nil).Refused(401, "Send a key")
		}
		needed := []op.Scopes{o.AnyOf}
		for rest := o.Scopes; rest != 0; rest &= rest - 1 {
			needed = append(needed, 1<<bits.TrailingZeros32(uint32(rest)))
		}
		for _, scopes := range slices.DeleteFunc(needed, func(s op.Scopes) bool { return s == 0 }) {
			without(scopes).Do(method, path, nil).Refused(403, scopes.String())
			if o.Tool {
				without(scopes).RPC("tools/call", `{"name":"`+o.Name+`"}`).Refused(403, scopes.String())
			}
		}
		if o.Tool {
			without(op.AgentUse).RPC("tools/call", `{"name":"`+o.Name+`"}`).Refused(403, "agent.use")
		}
	}
	without(op.ContactsView).Get("/exports/contacts").Refused(403, "contacts.view")
}

func TestAgentKeyReachesOnlyItsAgent(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, storetest.SQLite(t))
	own, other := s.Post("/agents", `{"name":"own"}`).OK().Get("id").Str, s.Post("/agents", `{"name":"other"}`).OK().Get("id").Str
	key := s.NewKey(access.NewKey{Agent: own})
	for _, o := range s.Gate.Ops() {
		if method, path := o.Endpoint(); o.Route != "" {
			key.Do(method, regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, other), nil).Refused(403, "only the routes under")
		}
	}
	key.RPC("tools/list", nil).Refused(403, "only the routes under")
	key.At("/agents/"+other+"/mcp").RPC("tools/list", nil).Refused(403, "only the routes under")
	key.At("/agents/"+own+"/mcp").RPC("tools/list", nil).OK()
}

func TestToolListIsSmall(t *testing.T) {
	t.Parallel()
	size := 0
	for _, o := range apptest.Start(t, storetest.SQLite(t)).Gate.Tools() {
		size += len(o.Name) + len(o.ToolDescription()) + len(o.InputSchema())
	}
	if t.Logf("%d bytes", size); size >= 20_000 {
		t.Error("the built-in tools take too much of a model's context")
	}
}

// canary is in everything that the home space stores, and must be in nothing that others are answered.
const canary = "zqxcanary"

// furnish stores one of everything, and returns a JSON value for each argument that an operation may require.
func furnish(t *testing.T, s *apptest.Server, home *apptest.Client) map[string]string {
	site := sitetest.New(t)
	site.Page("/"+canary, sitetest.List(sitetest.Products(canary, 5), ""))
	url := site.URL + "/" + canary
	create := func(path, id, format string, args ...any) string {
		return home.Post(path, strings.ReplaceAll(fmt.Sprintf(format, args...), "CANARY", canary)).OK().Get(id).Raw
	}
	values := map[string]string{
		"key_id":         create("/keys", "id", `{"name":"CANARY"}`),
		"member_id":      create("/members", "member.id", `{"email":"CANARY@example.com"}`),
		"name":           create("/fields", "name", `{"object":"company","name":"CANARY","type":"text"}`),
		"company_id":     create("/companies", "id", `{"fields":{"name":"CANARY"}}`),
		"contact_id":     create("/contacts", "id", `{"fields":{"email":"CANARY@example.com"}}`),
		"opportunity_id": create("/opportunities", "id", `{"fields":{"name":"CANARY"}}`),
		"activity_id":    create("/activities", "id", `{"fields":{"name":"CANARY"}}`),
		"import_id":      create("/imports/activities", "import_id", "name\nCANARY 2"),
		"into":           create("/companies", "id", `{"fields":{"name":"CANARY 3"}}`),
		"segment_id":     create("/segments", "id", `{"name":"CANARY","object":"company"}`),
		"credential_id":  create("/credentials", "id", `{"name":"CANARY","type":"token","token":"CANARY","origins":[%q]}`, site.URL),
		"webhook_id":     create("/webhooks", "id", `{"url":%q}`, url),
		"approval_id":    create("/approvals", "approval_id", `{"object":"company","action":"create","fields":{"name":"CANARY 2"},"reason":"CANARY"}`),
		"session_id":     create("/extractions", "extraction_id", `{"url":%q,"entity":"CANARY","max_spend_usd":0.01}`, url),
		"number":         create("/telephony/opt-outs", "number", `{"number":"+12025550100"}`),
		"agent_id": create("/agents", "id", `{"name":"CANARY","tools_config":{"api_tools":{"tools":[{"name":"CANARY","description":"CANARY"}],
			"tools_params":{"CANARY":{"method":"GET","url":%q}}}},
			"servers":[{"name":"CANARY","url":%[1]q,"pinned":[{"name":"CANARY_tool"}]}]}`, url),

		"object": `"company"`, "reason": `"A reason."`, "text": `"how many are there?"`, "fields": `{"owner":"Changed."}`, "role": `"viewer"`,
		"enabled": "true", "max_spend_usd": "0.01", "max_month_usd": "1", "schedule": `"@daily"`, "column": `"price"`, "source_url": strconv.Quote(url),
		"functions": fmt.Sprintf(`[{"name":"added","description":"Added.","value":{"method":"GET","url":%q}}]`, site.URL),
	}
	apptest.Eventually(t, "the run ends", func() bool {
		return home.Call("get_session", `{"session_id":`+values["session_id"]+`}`).Get("status").Str == "answered"
	})
	asked := home.Call("ask", `{"question":"`+canary+`?"}`)
	values["id"], values["thread_id"], values["answer_id"] = values["session_id"], asked.Get("thread_id").Raw, asked.Get("answer_id").Raw
	values["monitor_id"] = create("/monitors", "id", `{"session_id":%s,"name":"CANARY","schedule":"@daily","max_spend_usd":0.01,"max_month_usd":1}`, values["id"])
	values["change_id"] = home.Get("/companies/" + values["into"] + "/history").Get("history.0.change_id").Raw
	home.Post("/agents/"+strings.Trim(values["agent_id"], `"`)+"/tools/"+canary, `{}`).OK()
	values["version"], values["call_id"] = "1", home.Get("/calls").Get("calls.0.id").Raw
	values["recipe_id"] = home.Get("/recipes").Get("recipes.0.id").Raw
	values["delivery_id"] = home.Get("/webhooks/deliveries").Get("deliveries.0.id").Raw
	return values
}

// walker calls operations through the gate, with every required argument filled in.
type walker struct {
	t      *testing.T
	gate   *op.Gate
	values map[string]string
}

func (w walker) call(c *op.Caller, o *op.Op) (text string, code op.Code) {
	input := map[string]json.RawMessage{}
	for _, name := range slices.Concat(o.RESTSchema().Required, rest.Wildcards(o.Route)) {
		if value := w.values[name]; value != "" {
			input[name] = json.RawMessage(value)
		}
	}
	if o.Name == "follow_up" { // it needs one of several arguments
		input["text"] = json.RawMessage(w.values["text"])
	}
	if o.Name == "try_recipe" { // its url is that of a source, where another operation's is a new one
		input["url"] = json.RawMessage(w.values["source_url"])
	}
	if !strings.Contains(o.Route, "{name}") && input["name"] != nil {
		input["name"] = json.RawMessage(`"another"`) // the name of something new
	}
	request := &op.Request{Caller: c, Via: op.ViaREST, Agent: c.Agent, Upload: &op.Upload{Header: http.Header{}, Body: strings.NewReader(`{"name":"x","message":{}}`)}}
	request.Input, _ = json.Marshal(input)
	out, err := w.gate.Call(w.t.Context(), o, request)
	if err != nil {
		return "", err.Code
	}
	var reply bytes.Buffer
	if d, ok := out.(op.Downloader); ok && d.Download() != nil {
		_ = d.Download().Write(&reply)
	} else {
		_ = json.NewEncoder(&reply).Encode(out)
	}
	return reply.String(), ""
}

// namesStoredThing tells whether the operation is given the id of something.
func namesStoredThing(o *op.Op) bool {
	return slices.ContainsFunc(slices.Concat(o.RESTSchema().Required, rest.Wildcards(o.Route)), func(name string) bool { return strings.HasSuffix(name, "id") })
}

func TestNoOperationReachesAnotherSpace(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		model := modeltest.New(t, modeltest.Script(modeltest.Say(canary)))
		s := apptest.Start(t, at, func(c *app.Config) { c.Model = model.Settings })
		home := s.SignIn(op.Owner)
		w := walker{t, s.Gate, furnish(t, s, home)}
		owner, err := s.Access.Authenticate(t.Context(), home.Token)
		if err != nil {
			t.Fatal(err)
		}
		stranger := s.Operator(s.Stranger().Get("/whoami").Get("account").Str)
		stranger.Kind, stranger.Scopes = op.Person, op.AllScopes

		var removing []*op.Op
		for _, o := range s.Gate.Ops() {
			for who, outsider := range map[string]*op.Caller{"another workspace": stranger, "the other mode": owner.InMode(true)} {
				if outsider != stranger && o.Scopes == op.MembersManage {
					continue // the modes share their members
				}
				text, code := w.call(outsider, o)
				hidden := code == op.CodeNotFound || code == op.CodeUnauthorized && o.Public
				if namesStoredThing(o) && !hidden || strings.Contains(text, canary) || code == op.CodeInternal {
					t.Errorf("%s answers %s: %s %.300s", o.Name, who, code, text)
				}
			}
			if strings.HasPrefix(o.Route, http.MethodDelete) {
				removing = append(removing, o)
			} else if _, code := w.call(owner, o); namesStoredThing(o) && code == op.CodeNotFound {
				t.Errorf("%s does not find the thing at home either, so this shows nothing", o.Name)
			}
		}
		slices.SortStableFunc(removing, func(a, b *op.Op) int { return len(b.Route) - len(a.Route) }) // parts before wholes
		for _, o := range removing {
			if _, code := w.call(owner, o); code == op.CodeNotFound {
				t.Errorf("%s finds nothing at home: an outsider has removed it", o.Name)
			}
		}
	})
}
