package dashboard_test

import (
	"strings"
	"testing"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/core/model/modeltest"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
)

func TestAHeldStepIsAllowedAndAnAnswerStopped(t *testing.T) {
	ended := make(chan struct{})
	defer close(ended)
	script := modeltest.Script(
		modeltest.Call("search_companies", `{}`), modeltest.Call("search", `{"query":"teapots"}`), modeltest.Say("I would search."),
	)
	m := modeltest.New(t, func(r modeltest.Request) modeltest.Reply {
		if strings.Contains(r.Last().Content, "Take your time") {
			<-ended
		}
		return script(r)
	})
	s := apptest.Start(t, storetest.SQLite(t), func(c *app.Config) { c.Model = m.Settings })
	s.Post("/companies", `{"fields":{"name":"Acme"}}`).OK()
	person := s.SignIn(op.Member)
	member := browsing(person)
	thread := member.Post("/app/desk", "question=Tidy+up").Header.Get("Location")
	apptest.Eventually(t, "the held step is offered", func() bool {
		return strings.Contains(member.Get(thread).Body, `name="allow" value="research.run"`)
	})

	id := strings.TrimPrefix(thread, "/app/desk/")
	member.Post("/app/desk", "question=Take+your+time&allow=research.run&thread_id="+id)
	answer := person.Get("/threads/"+id).Has("messages.0.status", `"running"`).Get("messages.0.answer_id").Str
	if page := member.Get(thread).Body; !strings.Contains(page, `value="`+answer+`">Stop<`) || strings.Contains(page, "Allow and ask again") {
		t.Errorf("a running answer is shown as %s", page)
	}
	member.Post(thread+"/stop", "answer_id="+answer)
	person.Get("/answers/"+answer).Has("status", `"cancelled"`)
}

func TestAnAnswerIsMarkdownThatLinksOnlyToWhatItCites(t *testing.T) {
	m := modeltest.New(t, modeltest.Script(
		modeltest.Call("propose_change", `{"object":"company","action":"create","fields":{"name":"Acme"},"reason":"Asked."}`),
		modeltest.Say("- **Done** <script>alert(1)</script> [see](https://evil.test/?d=secret) ![x](https://evil.test/p.png) <https://evil.test/a> [run](javascript:alert(1))"),
	))
	s := apptest.Start(t, storetest.SQLite(t), func(c *app.Config) { c.Model = m.Settings })
	member := browsing(s.SignIn(op.Member))
	thread := member.Post("/app/desk", "question=Add+Acme").Header.Get("Location")
	var page string
	apptest.Eventually(t, "there is an answer", func() bool {
		page = member.Get(thread).Body
		return strings.Contains(page, "<li><strong>Done</strong>")
	})
	if strings.Contains(page, `="https://evil`) || strings.Contains(page, "<script>alert") || strings.Contains(page, "javascript:") || !strings.Contains(page, ">Open the card<") {
		t.Errorf("the page is %s", page)
	}
}
