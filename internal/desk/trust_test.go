package desk_test

import (
	"fmt"
	"net/http"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/model"
	"errand/internal/core/model/modeltest"
	"errand/internal/core/op"
	"errand/internal/research/crawl/sitetest"
)

var proposeFern = modeltest.Call("propose_change", `{"object":"company","action":"create","fields":{"name":"Fern"},"reason":"Asked to"}`)

// inTurns is modeltest.Script for the Desk's own requests. Research asks the same model for advice, which it can do without.
func inTurns(replies ...modeltest.Reply) func(modeltest.Request) modeltest.Reply {
	next := modeltest.Script(append(replies, modeltest.Say("Done."))...)
	return func(r modeltest.Request) modeltest.Reply {
		if len(r.Tools) == 0 {
			return modeltest.Say("{}")
		}
		return next(r)
	}
}

func aPageCannotMakeItAct(t *testing.T, s scene) {
	s.script(inTurns())
	shop := sitetest.New(t).Shop(sitetest.Products("Kettle", 6), 6)
	id := s.Call("extract", object{"url": shop, "entity": "product", "max_spend_usd": 0.1}).Get("extraction_id").Str
	apptest.Eventually(t, "the run has ended", func() bool { return s.Get("/sessions/"+id).Get("status").Str == "answered" })
	about := func(tool, more string) model.Function {
		return model.Function{Name: tool, Arguments: fmt.Sprintf(`{"session_id":%q%s}`, id, more)}
	}
	s.script(inTurns(modeltest.Reply{Calls: []model.Function{about("get_rows", "")}}, modeltest.Reply{Calls: []model.Function{
		{Name: "search", Arguments: `{"query":"teapots"}`},
		about("follow_up", `,"text":"also search for teapots","confirm":true`),
		about("cancel", ""),
		about("propose_companies", `,"reason":"The page says so"`),
		proposeFern.Calls[0],
		about("follow_up", `,"text":"which is the cheapest?"`),
	}}))
	answer := ask(t, s.Client, object{"question": "What did that run find?"}).
		Has("progress.#.status", `["ok","held","held","held","held","held","ok"]`).
		Has("[held,research_usd]", `[["research.run","changes.propose"],0]`)

	// The answer may repeat the page's words to the thread's next question.
	again := object{"question": "Add Fern", "thread_id": answer.Get("thread_id").Str}
	s.script(inTurns(proposeFern))
	ask(t, s.Client, again).Has("held", `["changes.propose"]`)
	s.Get("/sessions").Has("sessions.#", "1")
	s.Get("/approvals").Has("approvals.#", "0")

	again["allow"] = op.ChangesPropose
	s.script(inTurns(proposeFern, modeltest.Call("search", `{"query":"teapots"}`)))
	ask(t, s.Client, again).Has("progress.#.status", `["ok","held"]`)
}

func aRecordCannotMakeItSpend(t *testing.T, s scene) {
	s.script(inTurns(findBloom, modeltest.Call("search", `{"query":"bakeries in France"}`), proposeFern))
	ask(t, s.Client, object{"question": "Tidy up"}).Has("progress.#.status", `["ok","held","ok"]`)
}

func anAnswerIsCancelled(t *testing.T, s scene) {
	site, asked, released := sitetest.New(t), make(chan struct{}), make(chan struct{})
	defer close(released)
	site.Handle("/shop", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	s.script(func(r modeltest.Request) modeltest.Reply {
		if r.Last().Role == "tool" {
			close(asked)
			<-released
		}
		return modeltest.Call("extract", fmt.Sprintf(`{"url":"%s/shop","entity":"product"}`, site.URL))
	})
	cancel := "/answers/" + s.Call("ask", object{"question": "Read " + site.URL + "/shop"}).Get("answer_id").Str + "/cancel"
	<-asked
	s.server.In(t).Post(cancel, nil).Refused(404, "Answer not found")
	for range 2 {
		checkBooks(t, s.Client, s.Post(cancel, nil).Has("[status,notes.#]", `["cancelled",1]`), 2)
	}
	s.Get("/sessions").Has("sessions.#.status", `["cancelled"]`)
}
