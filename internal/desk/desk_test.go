package desk_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"errand/internal/access"
	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/model"
	"errand/internal/model/modeltest"
	"errand/internal/op"
	"errand/internal/store/storetest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

type object = map[string]any

var deskTools = []string{"ask", "get_answer", "list_threads", "get_thread"}

func using(m *modeltest.Server) func(*app.Config) {
	return func(c *app.Config) { c.Model = m.Settings }
}

// withModel runs a test on each database, with one company and a model that answers as told.
func withModel(t *testing.T, answer func(modeltest.Request) modeltest.Reply, test func(*testing.T, *apptest.Server, *modeltest.Server)) {
	t.Helper()
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		m := modeltest.New(t, answer)
		s := apptest.Start(t, at, using(m))
		s.Post("/companies", object{"fields": object{"name": "Bloom Bakery", "country": "France"}}).OK()
		test(t, s, m)
	})
}

// then makes one tool call for each question, and answers from its result.
func then(call modeltest.Reply, say func(result gjson.Result) string) func(modeltest.Request) modeltest.Reply {
	return func(r modeltest.Request) modeltest.Reply {
		if r.Last().Role == "user" {
			return call
		}
		return modeltest.Say(say(gjson.Parse(r.Last().Content)))
	}
}

var (
	findBloom = modeltest.Call("search_companies", `{"query":"bloom"}`)
	looksUp   = then(findBloom, func(result gjson.Result) string {
		return fmt.Sprintf("It is in France [company:%s].", result.Get("companies.0.id"))
	})
)

func ended(t *testing.T, c *apptest.Client, asked apptest.Reply) (answer apptest.Reply) {
	t.Helper()
	apptest.Eventually(t, "the answer has ended", func() bool {
		answer = c.Call("get_answer", object{"answer_id": asked.Get("answer_id").Str, "wait_s": 5})
		return answer.Get("status").Str != "running"
	})
	return answer
}

func ask(t *testing.T, c *apptest.Client, question object) apptest.Reply {
	t.Helper()
	return ended(t, c, c.Call("ask", question).Has("status", `"running"`))
}

func offered(r modeltest.Request) (names []string) {
	for _, tool := range r.Tools {
		names = append(names, tool.Function.Name)
	}
	return names
}

func TestAnswersFromRecords(t *testing.T) {
	withModel(t, looksUp, func(t *testing.T, s *apptest.Server, m *modeltest.Server) {
		id := s.Get("/companies?query=bloom").Get("companies.0.id").Raw
		answer := ask(t, s.Client, object{"question": "Where is Bloom?"}).
			Has("status", `"answered"`).Has("answer", `"It is in France [company:`+id+`]."`).
			Has("citations", `[{"object":"company","id":`+id+`,"name":"Bloom Bakery"}]`).
			Has("progress", `[{"tool":"search_companies","arguments":"{\"query\":\"bloom\"}","status":"ok"}]`)
		checkBooks(t, s.Client, answer, 2)
		s.Get("/audit?via=desk").Has("entries.#.operation", `["search_companies"]`)
		if tools := offered(m.Requests()[0]); slices.Contains(tools, "ask") || slices.Contains(tools, "create_company") {
			t.Errorf("the model was offered %v", tools)
		}

		thread := answer.Get("thread_id").Str
		ask(t, s.Client, object{"question": "Sure?", "thread_id": thread})
		if history := m.Requests()[2].Messages; history[1].Content != "Where is Bloom?" || history[2].Content != answer.Get("answer").Str {
			t.Errorf("a later question was sent after %v", history)
		}
		s.Get("/threads/"+thread).Has("messages.#.question", `["Sure?","Where is Bloom?"]`).Has("total", "2")
		s.Call("list_threads", "{}").Has("threads.#.title", `["Where is Bloom?"]`)
		s.Do(http.MethodDelete, "/threads/"+thread, nil).OK()
		s.Get("/answers/"+answer.Get("answer_id").Str).Refused(404, "Answer not found")
	})
}

func TestCitationsAreChecked(t *testing.T) {
	withModel(t, then(findBloom, func(gjson.Result) string { return "Bloom Bakery owes nothing [opportunity:99]." }),
		func(t *testing.T, s *apptest.Server, _ *modeltest.Server) {
			ask(t, s.Client, object{"question": "Any debts?"}).Has("answer", `"Bloom Bakery owes nothing."`).
				Has("citations.#.name", `["Bloom Bakery"]`).Has("notes.#", "1")
		})
}

func TestThreadsArePrivate(t *testing.T) {
	withModel(t, looksUp, func(t *testing.T, s *apptest.Server, _ *modeltest.Server) {
		answer := ask(t, s.Client, object{"question": "Where is Bloom?"})
		thread := answer.Get("thread_id").Str
		for _, other := range []*apptest.Client{s.Admin(access.DefaultWorkspace, "live"), s.TestMode(), s.Stranger(), s.SignIn(op.Owner)} {
			other.Get("/threads").Has("threads", "[]")
			other.Get("/threads/"+thread).Refused(404, "Thread not found")
			other.Get("/answers/"+answer.Get("answer_id").Str).Refused(404, "Answer not found")
			other.Post("/threads", object{"question": "And?", "thread_id": thread}).Refused(404, "Thread not found")
			other.Do(http.MethodDelete, "/threads/"+thread, nil).Refused(404, "Thread not found")
			other.Get("/whoami").Has("open_reserves_usd", "0")
		}
		s.NewKey(access.NewKey{Role: op.Viewer}).Post("/threads", object{"question": "Hello"}).Refused(403, "desk.chat")
	})
}

func TestExternalAgent(t *testing.T) {
	greedy := modeltest.Reply{Calls: []model.Function{
		{Name: "search_contacts", Arguments: "{}"}, {Name: "whoami"}, {Name: "search_companies", Arguments: "{not JSON"}, findBloom.Calls[0],
	}}
	withModel(t, then(greedy, func(gjson.Result) string { return "Done." }), func(t *testing.T, s *apptest.Server, m *modeltest.Server) {
		outsider := s.NewKey(access.NewKey{DeskScopes: op.CompaniesView})
		if tools := outsider.Tools(); !slices.Equal(slices.Sorted(slices.Values(tools)), slices.Sorted(slices.Values(deskTools))) {
			t.Errorf("an external agent has %v", tools)
		}
		outsider.Get("/companies").Refused(403, "companies.view")
		ask(t, outsider, object{"question": "Tell me everything"}).Has("progress.#.status", `["not_found","not_found","invalid_request","ok"]`)
		if tools := offered(m.Requests()[0]); slices.Contains(tools, "search_contacts") || !slices.Contains(tools, "get_company") {
			t.Errorf("the model was offered %v", tools)
		}
	})
}

func TestAChangeIsOnlyProposed(t *testing.T) {
	propose := modeltest.Call("propose_change", `{"object":"company","action":"create","fields":{"name":"Fern"},"reason":"Asked to"}`)
	withModel(t, then(propose, func(result gjson.Result) string {
		return "Proposed [approval:" + result.Get("approval_id").String() + "]."
	}),
		func(t *testing.T, s *apptest.Server, _ *modeltest.Server) {
			ask(t, s.Client, object{"question": "Add Fern"}).Has("citations.#.object", `["approval"]`)
			s.Get("/companies?query=fern").Has("total", "0")
		})
}

func TestWithoutAModel(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		if tools := s.Tools(); slices.ContainsFunc(deskTools, func(name string) bool { return slices.Contains(tools, name) }) {
			t.Errorf("listed without a model: %v", tools)
		}
		s.Post("/threads", object{"question": "Hello"}).Refused(409, "--model")
		s.Get("/threads").Refused(409, "--model")

		test := s.TestMode()
		test.Post("/companies", object{"fields": object{"name": "Fern"}}).OK()
		answer := ask(t, test, object{"question": "Anything"}).Has("citations.0.object", `"company"`).Has("spend_usd", "0.002")
		if text := answer.Get("answer").Str; !strings.Contains(text, "recorded example") {
			t.Errorf("the example does not say that it is one: %s", text)
		}
	})
}

func TestLongListsArePaged(t *testing.T) {
	long := strings.Repeat("word ", 1500)
	withModel(t, modeltest.Script(modeltest.Say(long)), func(t *testing.T, s *apptest.Server, _ *modeltest.Server) {
		thread := ask(t, s.Client, object{"question": "0"}).Get("thread_id").Str
		for n := 1; n < 6; n++ {
			ask(t, s.Client, object{"question": fmt.Sprint(n), "thread_id": thread})
		}
		first := s.Call("get_thread", object{"thread_id": thread}).Has("truncated", "true").Has("total", "6").
			Has("messages.#.question", `["5","4","3"]`)
		s.Call("get_thread", object{"thread_id": thread, "cursor": first.Get("next_cursor").Str}).Has("truncated", "false").Has("messages.#", "3")
	})
}

func TestBadQuestions(t *testing.T) {
	withModel(t, looksUp, func(_ *testing.T, s *apptest.Server, _ *modeltest.Server) {
		s.Post("/threads", object{"question": " "}).Refused(400, "question is empty")
		s.Post("/threads", object{"question": "Hello", "max_spend_usd": 0}).Refused(400, "above 0")
		s.Post("/threads", object{"question": "Hello", "max_spend_usd": 500}).Refused(402, "add credit")
		s.Get("/threads").Has("total", "0")
	})
}
