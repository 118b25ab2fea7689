package agent_test

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"errand/internal/app/apptest"
	"errand/internal/core/store/storetest"
)

func TestAnOnDemandAgentListsTwoToolsThatLeadToTheRest(t *testing.T) {
	t.Parallel()
	s, api := apptest.Start(t, storetest.SQLite(t)), newAPI(t)
	path := newAgent(s.Client, append(manyFunctions(30, api.URL), refund(api.URL, gated))...)
	s.Do("PATCH", path, `{"on_demand": true}`).OK()
	tools := s.At(path+"/mcp").With("Errand-Context", `{"from_number": "5"}`)
	if got := tools.Tools(); !slices.Equal(got, []string{"find_tools", "call_tool"}) {
		t.Fatalf("the tools are %v", got)
	}
	s.Get(path+"/tools?format=anthropic").Has("tools.#.name", `["find_tools","call_tool"]`)
	tools.Call("find_tools", `{"query": "refunding orders"}`).Has("tools.#", "5").Has("tools.0.name", `"refund"`).Has("tools.0.input_schema.required", `["id"]`)
	tools.Call("find_tools", `{"query": "f17", "limit": 1}`).Has("tools.#.name", `["f17"]`)

	tools.Call("call_tool", `{"name": "f3", "arguments": {"id": "1"}}`).Has("count", "1")
	tools.CallFails("call_tool", `{"name": "f3", "arguments": "{\"id\": \"missing\"}"}`).Has("status_code", "404")
	tools.CallFails("call_tool", `{"name": "f3", "id": "1"}`).Has("code", `"invalid_request"`)
	tools.CallFails("call_tool", `{"name": "call_tool"}`).Has("code", `"not_found"`)
	tools.CallFails("call_tool", `{"name": "whoami"}`).Has("code", `"not_found"`)
	card := tools.Call("call_tool", `{"name": "refund", "arguments": {"id": "1"}}`).Has("status", `"pending"`).Get("approval_id").Raw
	tools.Call("call_tool", `{"name": "get_approval", "arguments": {"approval_id": `+card+`}}`).Has("status", `"pending"`)
	s.Get("/calls?tool=f3").Has("calls.#.ok", "[false,true]")
}

// TestFindingToolsInTwiliosAPI counts the tasks whose tool is among the first five.
func TestFindingToolsInTwiliosAPI(t *testing.T) {
	t.Parallel()
	file, err := os.Open(filepath.Join(os.Getenv("ERRAND_CASES"), "openapi", "twilio_api_v2010.json.gz"))
	if err != nil {
		t.Skip("ERRAND_CASES names no directory with openapi/twilio_api_v2010.json.gz")
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	document, err := io.ReadAll(unzipped)
	if err != nil {
		t.Fatal(err)
	}
	s := apptest.Start(t, storetest.SQLite(t))
	functions := s.Post("/tools/from-openapi", `{"document": `+string(document)+`, "credentials": {"Authorization": "Basic YTpi"}}`).OK().Get("functions").Raw
	path := newAgent(s.Client, strings.Trim(functions, "[]"))
	s.Do("PATCH", path, `{"on_demand": true}`).OK()

	for name, least := range map[string]int{"twilio-tasks-tuning.tsv": 48, "twilio-tasks.tsv": 85} {
		t.Run(name, func(t *testing.T) {
			tasks, err := os.ReadFile(filepath.Join("testdata", name))
			if err != nil {
				t.Fatal(err)
			}
			var found int
			for line := range strings.Lines(string(tasks)) {
				want, task, _ := strings.Cut(strings.TrimSpace(line), "\t")
				best := s.At(path+"/mcp").Call("find_tools", map[string]string{"query": task}).Get("tools.#.name")
				if slices.ContainsFunc(best.Array(), func(tool gjson.Result) bool { return strings.EqualFold(strings.ReplaceAll(tool.Str, "_", ""), want) }) {
					found++
				} else {
					t.Logf("%q finds %s, not %s", task, best.Raw, want)
				}
			}
			t.Logf("found %d", found)
			if found < least {
				t.Errorf("want at least %d", least)
			}
		})
	}
}
