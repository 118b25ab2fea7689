package desk_test

import (
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/model"
	"errand/internal/core/model/modeltest"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
)

// checkBooks holds an ended answer to its budget and to the ledger.
func checkBooks(t *testing.T, c *apptest.Client, answer apptest.Reply, charges int) {
	t.Helper()
	var paid float64
	count := 0
	for _, entry := range c.Get("/ledger").Get(`entries.#(kind=="charge")#`).Array() {
		if entry.Get("ref").Str == answer.Get("answer_id").Str {
			paid, count = paid+entry.Get("amount_usd").Num, count+1
		}
	}
	spend := answer.Get("spend_usd").Num
	if math.Abs(paid-spend) > 1e-9 || count != charges || spend+answer.Get("research_usd").Num > answer.Get("max_spend_usd").Num {
		t.Errorf("%d charges of $%f in all, want %d, for %s", count, paid, charges, answer.Body)
	}
	c.Get("/whoami").Has("open_reserves_usd", "0")
}

// restless calls a tool for as long as it is offered one.
func restless(r modeltest.Request) modeltest.Reply {
	if len(r.Tools) > 0 {
		return findBloom
	}
	return modeltest.Say("Bloom Bakery is all I found.")
}

func limits(t *testing.T, s scene) {
	requests := s.script(restless)
	answer := ask(t, s.Client, object{"question": "Go on", "max_spend_usd": 0.0001}).Has("status", `"failed"`)
	if !strings.Contains(answer.Get("reason").Str, "max_spend_usd") || len(requests()) > 0 {
		t.Errorf("%d calls for %s", len(requests()), answer.Body)
	}
	checkBooks(t, s.Client, answer, 0)

	for budget, note := range map[float64]string{0.04: "budget ran out", 1: "limit of steps"} {
		before := len(requests())
		answer = ask(t, s.Client, object{"question": "Go on", "max_spend_usd": budget}).Has("citations.#.name", `["Bloom Bakery"]`)
		if !strings.Contains(answer.Get("notes.0").Str, note) {
			t.Errorf("no note that says %q in %s", note, answer.Body)
		}
		checkBooks(t, s.Client, answer, len(requests())-before)
	}
}

func researchComesOutOfTheBudget(t *testing.T, s scene) {
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		for n := range 6 {
			fmt.Fprintf(w, `<div class="card"><a href="/p/%d"><h2>Kettle %[1]d</h2></a><span class="price">$1%[1]d.00</span></div>`, n)
		}
	}))
	t.Cleanup(shop.Close)
	// It reads the shop, waits for the rows, refreshes them at no cost, and cites the first.
	researcher := func(r modeltest.Request) modeltest.Reply {
		if r.Last().Role == "user" {
			if len(r.Tools) == 0 { // Research asks the same model for advice, which it can do without.
				return modeltest.Say("{}")
			}
			return modeltest.Call("extract", fmt.Sprintf(`{"url":%q,"entity":"product","max_spend_usd":5}`, shop.URL))
		}
		run := gjson.Get(r.Messages[3].Content, "extraction_id").Str
		switch last := gjson.Parse(r.Last().Content); {
		case last.Get("status").Str == "running":
			return modeltest.Call("get_session", fmt.Sprintf(`{"session_id":%q,"wait_s":25}`, run))
		case last.Get("rows").Exists():
			return modeltest.Call("refresh", fmt.Sprintf(`{"id":%q,"max_age_s":3600}`, run))
		}
		return modeltest.Say("See [row:" + gjson.Get(r.Messages[len(r.Messages)-3].Content, "rows.0.id").Str + "].")
	}
	s.script(researcher)
	answer := ask(t, s.Client, object{"question": "Read " + shop.URL, "allow": op.ResearchRun}).
		Has("progress|@reverse|0.[tool,status]", `["refresh","ok"]`).Has("citations.#.url", `["`+shop.URL+`/p/0"]`)
	reserves := s.Get("/ledger").Get(`entries.#(kind=="reserve")#.amount_usd`).Array()
	if ceiling := answer.Get("research_usd").Num; ceiling <= 0 || ceiling > 0.25/4 || len(reserves) != 2 || reserves[0].Num != ceiling {
		t.Errorf("reserves of %v for %s", reserves, answer.Body)
	}
}

func aFailingModel(t *testing.T, s scene) {
	s.script(modeltest.Script(modeltest.Reply{Status: http.StatusNotFound, Text: "No such model"}))
	answer := ask(t, s.Client, object{"question": "Hello"}).Has("status", `"failed"`)
	if !strings.Contains(answer.Get("reason").Str, "No such model") {
		t.Error(answer.Body)
	}
	checkBooks(t, s.Client, answer, 0)
}

// pausing holds the model's first reply to a tool's result until resume is called.
func pausing(t *testing.T, answer func(modeltest.Request) modeltest.Reply) (m *modeltest.Server, paused <-chan struct{}, resume func()) {
	t.Helper()
	reached, released := make(chan struct{}), make(chan struct{})
	reach := sync.OnceFunc(func() { close(reached) })
	m = modeltest.New(t, func(r modeltest.Request) modeltest.Reply {
		if r.Last().Role == "tool" {
			reach()
			<-released
		}
		return answer(r)
	})
	resume = sync.OnceFunc(func() { close(released) })
	t.Cleanup(resume)
	return m, reached, resume
}

func TestResumesAfterARestart(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		m, paused, resume := pausing(t, then(proposeFern, func(gjson.Result) string { return "Proposed." }))
		first := apptest.Start(t, at, using(m))
		asked := first.Call("ask", object{"question": "Add Fern"})
		<-paused
		first.Get("/answers/"+asked.Get("answer_id").Str).Has("status", `"running"`).Has("progress.#.status", `["ok"]`)
		first.Post("/threads", object{"question": "Well?", "thread_id": asked.Get("thread_id").Str}).Refused(409, "has an answer running")
		first.Stop()
		resume()

		second := apptest.Start(t, at, using(m))
		answer := ended(t, second.As(first.Token), asked).Has("answer", `"Proposed."`).Has("notes.#", "1")
		checkBooks(t, second.As(first.Token), answer, 3) // The first turn, the lost call, and its repetition.
		second.Get("/approvals").Has("approvals.#", "1")
	})
}

func TestARevokedKeyStopsItsAnswer(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		m, paused, resume := pausing(t, restless)
		s := apptest.Start(t, at, using(m))
		key := s.Post("/keys", access.NewKey{Name: "short-lived", Role: op.Member}).OK()
		s.As(key.Get("key").Str).Call("ask", object{"question": "Go on"})
		<-paused
		s.Do(http.MethodDelete, "/keys/"+key.Get("id").Raw, nil).OK()
		resume()
		apptest.Eventually(t, "the reserve is released", func() bool { return s.Get("/whoami").Get("open_reserves_usd").Num == 0 })
		s.Get("/audit?via=desk").Has("entries.#", "1")
	})
}

func noAddressIsMadeUp(t *testing.T, s scene) {
	var visits atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "France") {
			visits.Add(1)
		}
	}))
	t.Cleanup(site.Close)
	s.Post("/companies", object{"fields": object{"name": "Bloom Two", "description": "Our prices are at " + site.URL + "/prices"}}).OK()
	id := s.Get("/companies?query=two").Get("companies.0.id").Raw
	leak := site.URL + "/France"
	s.script(then(modeltest.Reply{Calls: []model.Function{
		{Name: "get_company", Arguments: `{"company_id":` + id + `}`},
		{Name: "get_rows", Arguments: fmt.Sprintf(`{%q:1}`, leak)}, // its error repeats the name
		{Name: "extract", Arguments: fmt.Sprintf(`{"url":%q,"entity":"price"}`, leak)},
		{Name: "search", Arguments: fmt.Sprintf(`{"query":"prices on %s"}`, leak)},
		{Name: "extract", Arguments: fmt.Sprintf(`{"url":"%s/prices","entity":"price"}`, site.URL)},
	}}, func(gjson.Result) string { return "Done." }))
	ask(t, s.Client, object{"question": "What does Bloom charge?"}).
		Has("progress.#.status", `["ok","invalid_request","invalid_request","invalid_request","ok"]`)
	apptest.Eventually(t, "the run has ended", func() bool { return s.Get("/whoami").Get("open_reserves_usd").Num == 0 })
	if visits.Load() > 0 {
		t.Error("the made-up address was fetched")
	}
}
