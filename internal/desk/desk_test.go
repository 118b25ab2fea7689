package desk_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/model"
	"errand/internal/core/model/modeltest"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

type object = map[string]any

var deskTools = []string{"ask", "get_answer", "list_threads", "get_thread"}

func using(m *modeltest.Server) func(*app.Config) {
	return func(c *app.Config) { c.Model = m.Settings }
}

// A scene is one test's share of a server: a workspace with one company, and a model that answers as told.
type scene struct {
	*apptest.Client
	server *apptest.Server
	// script says how the model answers, and returns a way to see what it has been sent since.
	script func(answer func(modeltest.Request) modeltest.Reply) (requests func() []modeltest.Request)
}

// The scenes share a server, since starting one costs more than any of them.
func TestDesk(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		var current atomic.Pointer[func(modeltest.Request) modeltest.Reply]
		m := modeltest.New(t, func(r modeltest.Request) modeltest.Reply { return (*current.Load())(r) })
		script := func(answer func(modeltest.Request) modeltest.Reply) func() []modeltest.Request {
			current.Store(&answer)
			before := len(m.Requests())
			return func() []modeltest.Request { return m.Requests()[before:] }
		}
		server := apptest.Start(t, at, using(m))
		for name, test := range map[string]func(*testing.T, scene){
			"answers from records":             answersFromRecords,
			"citations are checked":            citationsAreChecked,
			"threads are private":              threadsArePrivate,
			"external agent":                   externalAgent,
			"a change is only proposed":        aChangeIsOnlyProposed,
			"long lists are paged":             longListsArePaged,
			"bad questions":                    badQuestions,
			"limits":                           limits,
			"research comes out of the budget": researchComesOutOfTheBudget,
			"a failing model":                  aFailingModel,
			"no address is made up":            noAddressIsMadeUp,
			"a page cannot make it act":        aPageCannotMakeItAct,
			"a page is read to its end":        aPageIsReadToItsEndAndNoFurther,
			"a record cannot make it spend":    aRecordCannotMakeItSpend,
			"an answer is cancelled":           anAnswerIsCancelled,
		} {
			t.Run(name, func(t *testing.T) {
				s := scene{server.Stranger().In(t), server, script}
				s.Post("/companies", object{"fields": object{"name": "Bloom Bakery", "country": "France"}}).OK()
				test(t, s)
			})
		}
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

func answersFromRecords(t *testing.T, s scene) {
	requests := s.script(looksUp)
	id := s.Get("/companies?query=bloom").Get("companies.0.id").Raw
	answer := ask(t, s.Client, object{"question": "Where is Bloom?"}).
		Has("status", `"answered"`).Has("answer", `"It is in France [company:`+id+`]."`).
		Has("citations", `[{"object":"company","id":`+id+`,"name":"Bloom Bakery"}]`).
		Has("progress", `[{"tool":"search_companies","arguments":"{\"query\":\"bloom\"}","status":"ok"}]`)
	checkBooks(t, s.Client, answer, 2)
	s.Get("/audit?via=desk").Has("entries.#.operation", `["search_companies"]`)
	if tools := offered(requests()[0]); slices.Contains(tools, "ask") || slices.Contains(tools, "create_company") {
		t.Errorf("the model was offered %v", tools)
	}

	thread := answer.Get("thread_id").Str
	ask(t, s.Client, object{"question": "Sure?", "thread_id": thread})
	if history := requests()[2].Messages; history[1].Content != "Where is Bloom?" || history[2].Content != answer.Get("answer").Str {
		t.Errorf("a later question was sent after %v", history)
	}
	s.Get("/threads/"+thread).Has("messages.#.question", `["Sure?","Where is Bloom?"]`).Has("total", "2")
	s.Call("list_threads", "{}").Has("threads.#.title", `["Where is Bloom?"]`)
	s.Do(http.MethodDelete, "/threads/"+thread, nil).OK()
	s.Get("/answers/"+answer.Get("answer_id").Str).Refused(404, "Answer not found")
}

func citationsAreChecked(t *testing.T, s scene) {
	s.script(then(findBloom, func(gjson.Result) string { return "Bloom Bakery owes nothing [opportunity:99]." }))
	ask(t, s.Client, object{"question": "Any debts?"}).Has("answer", `"Bloom Bakery owes nothing."`).
		Has("citations.#.name", `["Bloom Bakery"]`).Has("notes.#", "1")

	id := s.Get("/companies?query=bloom").Get("companies.0.id").Raw
	s.script(then(findBloom, func(gjson.Result) string { return "Yes [company:9999, " + id + "; contact:7]." }))
	ask(t, s.Client, object{"question": "Any?"}).Has("answer", `"Yes [company:`+id+`]."`).Has("citations.#", "1").Has("notes.#", "1")
}

func threadsArePrivate(t *testing.T, s scene) {
	s.script(looksUp)
	answer := ask(t, s.server.In(t), object{"question": "Where is Bloom?"})
	thread := answer.Get("thread_id").Str
	for _, other := range []*apptest.Client{s.server.Admin(access.DefaultWorkspace, "live"), s.server.TestMode(), s.Client, s.server.SignIn(op.Owner)} {
		other.Get("/threads").Has("threads", "[]")
		other.Get("/threads/"+thread).Refused(404, "Thread not found")
		other.Get("/answers/"+answer.Get("answer_id").Str).Refused(404, "Answer not found")
		other.Post("/threads", object{"question": "And?", "thread_id": thread}).Refused(404, "Thread not found")
		other.Do(http.MethodDelete, "/threads/"+thread, nil).Refused(404, "Thread not found")
		other.Get("/whoami").Has("open_reserves_usd", "0")
	}
	s.server.NewKey(access.NewKey{Role: op.Viewer}).Post("/threads", object{"question": "Hello"}).Refused(403, "desk.chat")
}

func externalAgent(t *testing.T, s scene) {
	greedy := modeltest.Reply{Calls: []model.Function{
		{Name: "search_contacts", Arguments: "{}"}, {Name: "whoami"}, {Name: "search_companies", Arguments: "{not JSON"}, findBloom.Calls[0],
	}}
	requests := s.script(then(greedy, func(gjson.Result) string { return "Done." }))
	outsider := s.server.NewKey(access.NewKey{DeskScopes: op.CompaniesView})
	if tools := outsider.Tools(); !slices.Equal(slices.Sorted(slices.Values(tools)), slices.Sorted(slices.Values(deskTools))) {
		t.Errorf("an external agent has %v", tools)
	}
	outsider.Get("/companies").Refused(403, "companies.view")
	ask(t, outsider, object{"question": "Tell me everything"}).Has("progress.#.status", `["not_found","not_found","invalid_request","ok"]`)
	if tools := offered(requests()[0]); slices.Contains(tools, "search_contacts") || !slices.Contains(tools, "get_company") {
		t.Errorf("the model was offered %v", tools)
	}
}

func aChangeIsOnlyProposed(t *testing.T, s scene) {
	s.script(then(proposeFern, func(result gjson.Result) string {
		return "Proposed [approval:" + result.Get("approval_id").String() + "]."
	}))
	ask(t, s.Client, object{"question": "Add Fern"}).Has("citations.#.object", `["approval"]`)
	s.Get("/companies?query=fern").Has("total", "0")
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

func longListsArePaged(t *testing.T, s scene) {
	long := strings.Repeat("word ", 1500)
	s.script(modeltest.Script(modeltest.Say(long)))
	thread := ask(t, s.Client, object{"question": "0"}).Get("thread_id").Str
	for n := 1; n < 6; n++ {
		ask(t, s.Client, object{"question": fmt.Sprint(n), "thread_id": thread})
	}
	first := s.Call("get_thread", object{"thread_id": thread}).Has("truncated", "true").Has("total", "6").
		Has("messages.#.question", `["5","4","3"]`)
	s.Call("get_thread", object{"thread_id": thread, "cursor": first.Get("next_cursor").Str}).Has("truncated", "false").Has("messages.#", "3")
}

func badQuestions(_ *testing.T, s scene) {
	s.script(looksUp)
	s.Post("/threads", object{"question": " "}).Refused(400, "question is empty")
	s.Post("/threads", object{"question": "Hello", "max_spend_usd": 0}).Refused(400, "above 0")
	s.Post("/threads", object{"question": "Hello", "max_spend_usd": 500}).Refused(402, "add credit")
	s.Get("/threads").Has("total", "0")
}
