package research_test

import (
	"testing"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/core/model/modeltest"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/core/store/storetest"
	"errand/internal/research/crawl/sitetest"
)

func TestASearchThatIsCutOffIsCharged(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		engine := newProvider(t)
		stall(t, engine.Site, "/search", "")
		priced := func(c *app.Config) { c.Search.SearchPrice = new(0.005) }
		sent := func(count int) {
			apptest.Eventually(t, "the search is sent", func() bool { return len(engine.Requests("/search")) == count })
		}
		s := apptest.Start(t, at, engine.configure, priced)
		id := s.Call("search", object{"query": "kettles", "max_spend_usd": 0.012}).Get("session_id").Str
		sent(1)
		space := spaceOf(t, s, id)
		// Another worker takes over, as after a crash.
		go func() { _ = s.Research.Work(t.Context(), space, id) }()
		sent(2)
		s.Call("cancel", object{"session_id": id})
		wantText(t, finished(t, s.Client, id).Has("spend_usd", "0.01"), "unchecked.reasons", "cut off")
		s.Get("/whoami").Has("open_reserves_usd", "0")
	})
}

func TestAModelCallThatIsCutOffIsCharged(t *testing.T) {
	answer := make(chan struct{})
	llm := modeltest.New(t, func(r modeltest.Request) modeltest.Reply { <-answer; return helpful(r) })
	defer close(answer)
	s := onSQLite(t, func(c *app.Config) { c.Model = llm.Settings })
	id := s.Call("search", object{"query": "kettles that would not break the bank", "max_spend_usd": 5}).Get("session_id").Str
	apptest.Eventually(t, "the model is asked", func() bool { return len(llm.Requests()) == 1 })
	s.Call("cancel", object{"session_id": id})
	if spent := finished(t, s.Client, id).Has("sources.0.kind", `"model"`).Get("spend_usd").Float(); spent <= 0 || spent > 0.1 {
		t.Errorf("a call that was cut off cost $%v", spent)
	}
}

func TestARunThatGetsNoFurtherFails(t *testing.T) {
	s, site := onSQLite(t), sitetest.New(t)
	stall(t, site, "/shop", "")
	id := s.Call("extract", object{"url": site.URL + "/shop", "entity": "product", "max_spend_usd": 1}).Get("extraction_id").Str
	apptest.Eventually(t, "the page is asked for", func() bool { return len(site.Requests("/shop")) > 0 })
	if _, err := s.DB.Exec(t.Context(), `UPDATE runs SET worker = 100 WHERE name = $1`, id); err != nil {
		t.Fatal(err)
	}
	if err := s.Research.Work(t.Context(), spaceOf(t, s, id), id); err != nil {
		t.Fatal(err)
	}
	finished(t, s.Client, id).Has("status", `"failed"`)
	s.Get("/whoami").Has("open_reserves_usd", "0")
}

func TestAWorkerThatTakesOverKeepsTheTurnsThatAreOwed(t *testing.T) {
	s, slow := onSQLite(t), sitetest.New(t)
	shops := []string{slow.Shop(kettles, 10), sitetest.New(t).Shop(sitetest.Products("Kettle B", 60), 10)}
	release := stall(t, slow, "/shop", sitetest.List(kettles[:10], "/shop?page=2"))
	id := s.Call("search", object{"query": "kettles", "urls": shops, "max_spend_usd": 0.0004}).Get("session_id").Str
	awaitRecords(t, s.Client, id, 20)
	space := spaceOf(t, s, id)
	go func() { _ = s.Research.Work(t.Context(), space, id) }()
	apptest.Eventually(t, "the slow site is asked again", func() bool { return len(slow.Requests("/shop")) == 2 })
	release()
	finished(t, s.Client, id).Has("sources.#.pages", "[2,2]")
}

func spaceOf(t *testing.T, s *apptest.Server, id string) op.Space {
	t.Helper()
	space, err := store.Value[op.Space](t.Context(), s.DB, `SELECT space FROM runs WHERE name = $1`, id)
	if err != nil {
		t.Fatal(err)
	}
	return space
}
