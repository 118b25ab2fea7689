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
