package agent_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/core/store/storetest"
	"errand/internal/functions/agent"
	"errand/internal/functions/request"
)

const (
	storedToken = "tools_config.api_tools.tools_params.find.api_token"
	orderOne    = `{"arguments": {"id": "1"}}`
)

func TestCredentialsStayHiddenAndFollowNoMove(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		api, other := newAPI(t), newAPI(t)
		path := newAgent(s.Client, lookup("find", api.URL))
		read := s.Get(path).Has(storedToken, `"**********"`)
		stored, err := store.Value[string](t.Context(), s.DB, `SELECT config FROM agents WHERE id = $1`, idOf(path))
		if err != nil || strings.Contains(stored+read.Body+s.Get(path+"/export").Body, "hush") {
			t.Fatalf("the token is in the clear: %s %v", stored, err)
		}

		read = s.Do(http.MethodPatch, path, strings.Replace(read.Body, "/orders", "/v2/orders", 1)).OK().Has(storedToken, `"**********"`)
		s.Post(path+"/tools/find", orderOne).Has("body.auth", `"**********"`)
		api.saw(t, "GET /v2/orders?id=1 ["+token+"]")

		moved := s.Do(http.MethodPatch, path, strings.Replace(read.Body, api.URL, other.URL, 1)).OK()
		if !strings.Contains(moved.Get("warnings.0").Str, "api_token was dropped") {
			t.Errorf("no warning in %s", moved.Body)
		}
		s.Post(path+"/tools/find", orderOne).OK()
		other.saw(t, "GET /v2/orders?id=1 []")

		s.Post("/agents", `{"name": "copy", "tools_config": `+read.Get("tools_config").Raw+`}`).Refused(400, "api_token of find is masked")
	})
}

func TestNoEditIsLost(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		path := newAgent(s.Client, lookup("find", "https://a.test"))
		stale := s.Get(path).Body
		var edits sync.WaitGroup
		for i := range 8 {
			edits.Go(func() { s.Post(path+"/functions", `{"functions": [`+lookup(fmt.Sprint("f", i), "https://a.test")+`]}`) })
		}
		edits.Go(func() { s.Do(http.MethodPatch, path, `{"tools_config": {"builtin_tools": ["whoami"]}}`) })
		edits.Go(func() { s.Do(http.MethodPatch, path, `{"name": "renamed"}`) })
		edits.Wait()
		s.Do(http.MethodPatch, path, stale).Refused(409, "has changed since version 2")
		s.Get(path).Has("tool_count", "10").Has("name", `"renamed"`).Has("version", "12")
	})
}

func TestAPatchWithoutAVersionLosesNoEdit(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		path, script := newAgent(s.Client, lookup("find", "https://a.test")), s.NewKey(access.NewKey{})
		add := func(name string) {
			s.Post(path+"/functions", `{"functions": [`+lookup(name, "https://a.test")+`]}`).OK()
		}
		read := func() string { return `{"tools_config": ` + script.Get(path).Get("tools_config").Raw + `}` }

		stale := read()
		add("second")
		script.Do(http.MethodPatch, path, `{"name": "renamed"}`).OK()
		script.Do(http.MethodPatch, path, stale).Refused(409, "has changed since this key read")
		script.Do(http.MethodPatch, path, stale).Refused(409, "has changed since this key read")

		// Its own changes are no surprise to a key.
		current := read()
		script.Do(http.MethodPatch, path, `{"name": "again"}`).OK()
		script.Do(http.MethodPatch, path, current).Has("tool_count", "2")
		script.Do(http.MethodPatch, path, current).OK()

		// A key that has read nothing states what the agent is to be, and is told what that removed.
		add("third")
		s.NewKey(access.NewKey{}).Do(http.MethodPatch, path, current).Has("warnings", `["third was removed, because api_tools leaves it out"]`)
		s.Do(http.MethodDelete, path, nil).OK()
	})
}

func TestAnExportedAgentAppliesWithItsCredentials(t *testing.T) {
	s, api := apptest.Start(t, storetest.SQLite(t)), newAPI(t)
	path := newAgent(s.Client, refund(api.URL, `, "api_token": "`+token+`", "query": {"upstream": "Bearer other"}`))
	exported := s.Get(path + "/export")
	file, err := agent.ParseFile([]byte(exported.Body))
	if err != nil {
		t.Fatal(err)
	}
	edit, err := file.Edit(file, func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	s.Do(http.MethodPatch, path, edit).OK()
	s.Post(path+"/functions", `{"replace": true, "functions": `+exported.Get("functions").Raw+`}`).OK()
	s.Post(path+"/tools/refund", `{"arguments": {"id": "1"}, "context": {"from_number": "+1"}}`).OK()
	api.saw(t, `POST /refunds?upstream=Bearer%20other [`+token+`] {"id":"1","by":"+1"}`)
}

func TestAReferenceNeverComesToMeanAnotherCredential(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	withToken := func(name, token string) string {
		return `{"name": "` + name + `", "value": {"method": "GET", "url": "https://a.test", "api_token": "` + token + `"}}`
	}
	export := func(path string) agent.File {
		file, err := agent.ParseFile([]byte(s.Get(path + "/export").Body))
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	reference := func(file agent.File, i int) string { return file.Functions[i].Value.APIToken }
	path := newAgent(s.Client, withToken("get_a", "one"), withToken("get-a", "two"), withToken("get_c", "two"))
	before, other := export(path), export(newAgent(s.Client, withToken("get_a", "three")))
	s.Do(http.MethodDelete, path+"/functions/get_a", nil).OK()
	after := export(path)
	if a, b := reference(before, 0), reference(before, 1); a == b || a == reference(other, 0) || b != reference(before, 2) || b != reference(after, 0) {
		t.Errorf("got %+v, then %+v, beside %+v", before, after, other)
	}

	unset := func(string) string { return "" }
	refused := func(file agent.File) {
		t.Helper()
		if _, err := file.Edit(after, unset); err == nil || !strings.Contains(err.Error(), "not set: "+strings.Trim(reference(file, 0), "${}")+".") {
			t.Errorf("got %v", err)
		}
	}
	refused(before) // get_a must not come back with its neighbour's token
	edited := export(path)
	edited.Functions[0].Name = "renamed"
	if _, err := edited.Edit(after, unset); err != nil {
		t.Error(err)
	}
	edited.Functions[0].Value.URL = "https://b.test"
	refused(edited)
}

func TestAReferenceFollowsItsFunctionThroughARename(t *testing.T) {
	s, api := apptest.Start(t, storetest.SQLite(t)), newAPI(t)
	path := newAgent(s.Client, lookup("first", api.URL), strings.Replace(lookup("second", api.URL), token, "Bearer other", 1))
	present, err := agent.ParseFile([]byte(s.Get(path + "/export").Body))
	if err != nil {
		t.Fatal(err)
	}
	renamed := func(name string) (agent.Edit, error) {
		file := agent.File{Name: present.Name, Functions: []request.Function{present.Functions[1]}}
		file.Functions[0].Name = name
		return file.Edit(present, func(string) string { return "" })
	}
	if _, err := renamed("first"); err == nil || !strings.Contains(err.Error(), "_SECOND_API_TOKEN_") {
		t.Errorf("taking the name of a function with another credential: %v", err)
	}
	edit, err := renamed("third")
	if err != nil {
		t.Fatal(err)
	}
	s.Do(http.MethodPatch, path, edit).OK()
	s.Post(path+"/tools/third", orderOne).OK()
	api.saw(t, `GET /orders?id=1 [Bearer other]`)
}

func TestEditsAndTheirRefusals(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		api := newAPI(t)
		path := newAgent(s.Client, lookup("find", api.URL), refund(api.URL, ""))
		save := func(function, members string) apptest.Reply {
			return s.Post(path+"/functions", `{"functions": [`+function+`]`+members+`}`)
		}
		save(lookup("find", api.URL), "").Refused(409, "already has a function named find")
		save(lookup("refund", api.URL), `, "renames": "find"`).Refused(409, "already has a function named refund")
		save(lookup("a b", api.URL), "").Refused(400, "functions[0].name")
		save(strings.Replace(lookup("whoami", api.URL), token, "**********", 1), `, "renames": "find"`).OK()
		s.Post(path+"/tools/whoami", orderOne).OK()
		s.Post(path+"/tools/find", orderOne).Refused(404, "Tool not found on this agent")
		api.saw(t, "GET /orders?id=1 ["+token+"]")

		s.Do(http.MethodPatch, path, `{"tools_config": {"builtin_tools": ["whoami"]}}`).Refused(400, "another tool named whoami")
		s.Do(http.MethodPatch, path, `{"tools_config": {"builtin_tools": ["create_key"]}}`).Refused(400, "no built-in tool")
		s.Do(http.MethodPatch, path, `{"tools_config": {"api_tools": {"tools": [{"name": "f"}]}}}`).Refused(400, "tools_config.api_tools.tools_params.f is required")
		s.Do(http.MethodDelete, path+"/functions/whoami", nil).Has("tools_config.api_tools.tools.#.name", `["refund"]`)

		s.Post("/agents", `{"name": " "}`).Refused(400, "name is required")
		s.Post("/agents", `{"name": "second"}`).OK()
		s.Post("/agents", `{"name": "second"}`).Refused(409, "already an agent named")
		page := s.Get("/agents?limit=1").Has("agents.#.name", `["second"]`).Has("truncated", "true")
		s.Get("/agents?cursor="+page.Get("next_cursor").Str).Has("agents.#.id", `["`+idOf(path)+`"]`)

		s.Do(http.MethodDelete, path, nil).OK()
		s.At(path+"/mcp").RPC("tools/list", nil).Refused(404, "Agent not found")
		s.Get("/agents/%00").Refused(400, "NUL")
	})
}

func TestWhoReachesAnAgent(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		api := newAPI(t)
		path, other := newAgent(s.Client, lookup("find", api.URL)), newAgent(s.Client, lookup("find", api.URL))
		s.Post(path+"/tools/find", orderOne).OK() // now it is in memory
		for _, outsider := range []*apptest.Client{s.Stranger(), s.TestMode()} {
			outsider.Get(path).Refused(404, "Agent not found")
			outsider.Post(path+"/tools/find", orderOne).Refused(404, "Agent not found")
			outsider.Do(http.MethodDelete, path, nil).Refused(404, "Agent not found")
		}
		own := s.NewKey(access.NewKey{Agent: idOf(path)})
		own.Post(path+"/tools/find", orderOne).OK()
		own.Post(other+"/tools/find", orderOne).Refused(403, "only the routes under")
		own.Do(http.MethodPatch, path, `{"name": "mine"}`).Refused(403, "agents.manage")

		viewer := s.NewKey(access.NewKey{Role: op.Viewer})
		viewer.Post(path+"/tools/find", orderOne).Refused(403, "functions.run")
		if tools := viewer.At(path + "/mcp").Tools(); len(tools) != 0 {
			t.Errorf("a viewer is offered %v", tools)
		}

		// An unsaved function may borrow stored credentials only for someone who could save it.
		draft := `{"agent_id": "` + idOf(path) + `", "function": ` + strings.Replace(lookup("find", api.URL+"/draft"), token, "**********", 1) + `, "arguments": {"id": "1"}}`
		s.NewKey(access.NewKey{Scopes: new(op.ForAgents)}).Post("/tools/test", draft).Refused(403, "agents.manage")
		s.Post("/tools/test", draft).Has("request.headers.Authorization", `"**********"`)
		if got := api.requests(); len(got) != 3 || got[2] != "GET /draft/orders?id=1 ["+token+"]" {
			t.Errorf("the API saw %q", got)
		}
	})
}

func TestAnotherServerSeesAChange(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		s := apptest.Start(t, at)
		path := newAgent(s.Client, lookup("find", "https://a.test"))
		elsewhere := &agent.Service{DB: at.Open(t), Box: s.Box, Gate: s.Gate}
		space := s.Operator(access.DefaultWorkspace).Space
		offers := func(name string) bool {
			tools, err := elsewhere.Toolset(t.Context(), space, idOf(path))
			return err == nil && tools.Tool(name) != nil
		}
		if !offers("find") {
			t.Fatal("the other server does not have the agent")
		}
		s.Post(path+"/functions", `{"functions": [`+lookup("added", "https://a.test")+`]}`).OK()
		if tools := s.At(path + "/mcp").Tools(); !slices.Contains(tools, "added") {
			t.Errorf("this server offers %v", tools)
		}
		apptest.Eventually(t, "the new function", func() bool { return offers("added") })
		s.Do(http.MethodDelete, path, nil).OK()
		apptest.Eventually(t, "the deletion", func() bool { return !offers("find") })
	})
}

func TestReplacingMovesAFunctionToAStoredCredentialOrSaysWhyNot(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, storetest.SQLite(t))
	s.Post("/credentials", `{"name": "shop", "type": "token", "token": "hush-token-1", "origins": ["https://a.test"]}`).OK()
	path := newAgent(s.Client, lookup("find", "https://a.test"))
	replace := func(credential string) apptest.Reply {
		return s.Post(path+"/functions", `{"replace": true, "functions": [{"name": "find", "description": "Finds.",
			"parameters": {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]},
			"value": {"method": "GET", "url": "https://A.test:443/orders/%(id)i", "credential": "`+credential+`"}}]}`).OK()
	}
	const saved = "tools_config.api_tools.tools_params.find."
	misspelt := replace("shpo").Has(saved+"api_token", `"**********"`).Has(saved+"credential", "")
	if warning := misspelt.Get("warnings.0").Str; !strings.Contains(warning, `keeps the credential that it had. There is no credential named "shpo"`) {
		t.Errorf("the warning is %q", warning)
	}
	replace("shop").Has(saved+"api_token", "").Has(saved+"credential", `"shop"`).Has("warnings.0", "")
}
