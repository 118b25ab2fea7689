package research_test

import (
	"strings"
	"sync"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/base/money"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
	"errand/internal/research/crawl/sitetest"
)

func TestNarrowsAndAsksAreFreeToAnyone(t *testing.T) {
	s := onSQLite(t, newProvider(t, sitetest.New(t).Shop(kettles, 20)).configure)
	id, _ := searched(t, s.Client, "kettles under $30", 0.5)
	viewer := s.NewKey(access.NewKey{Role: op.Viewer})
	viewer.Call("follow_up", object{"session_id": id, "text": "only those under $13"}).Has("[status,spend_usd,rows.#.fields.price,citations.#]", `["answered",0,[10,11,12],3]`)
	wantText(t, viewer.Call("follow_up", object{"session_id": id, "text": "which is the most expensive?"}), "answer", "Kettle K002")
	viewer.Call("follow_up", object{"session_id": id, "text": "also search for teapots"}).Has("status", `"proposal"`)
	viewer.Post("/sessions/"+id+"/follow-up", object{"text": "also search for teapots", "confirm": true}).Refused(403, "research.run")
	s.Call("whoami", object{}).Has("[balance_usd,open_reserves_usd]", `[9.9997,0]`)
}

func TestAReaimSpendsOnceAndOnlyWhenAccepted(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		engine := newProvider(t, sitetest.New(t).Shop(kettles, 20))
		s := apptest.Start(t, at, engine.configure)
		id, _ := searched(t, s.Client, "kettles under $30", 0.5)
		engine.suggest(sitetest.New(t).Shop(sitetest.Products("Teapot", 5), 20))
		say := func(fields object) apptest.Reply { return s.Post("/sessions/"+id+"/follow-up", fields).OK() }
		const text = "also search for teapots"

		say(object{"text": text, "confirm": true}).Has("status", `"proposal"`) // nothing had been quoted
		if _, err := s.DB.Exec(t.Context(), `UPDATE quotes SET expires_at = 1`); err != nil {
			t.Fatal(err)
		}
		wantText(t, say(object{"text": text, "confirm": true}).Has("status", `"proposal"`), "reason", "expired")
		quote := say(object{"text": text, "max_spend_usd": 0.001}).Has("status", `"proposal"`).Get("proposal.estimated_usd").Raw

		var confirms sync.WaitGroup
		var started [4]string
		for i := range started {
			confirms.Go(func() {
				started[i] = s.Post("/sessions/"+id+"/follow-up", object{"text": strings.ToUpper(text), "confirm": true}).Get("session_id").Str
			})
		}
		confirms.Wait()
		if started != [4]string{started[0], started[0], started[0], started[0]} || started[0] == id {
			t.Fatalf("started %v", started)
		}
		finished(t, s.Client, started[0]).Has("[records,qualified,spend_usd,max_spend_usd]", `[65,25,0.0001,`+quote+`]`)
		s.Get("/sessions/"+id).Has("records", "60")

		// The same source under another aim gives no row twice.
		next := s.Call("follow_up", object{"session_id": started[0], "text": "also search for teapots under $12", "max_spend_usd": 1}).Has("status", `"running"`)
		finished(t, s.Client, next.Get("session_id").Str).Has("records", "65")
		_, digest := refreshed(t, s.Client, next.Get("session_id").Str)
		wantDiff(digest, 0, 0, 0).Has("[records,qualified]", `[65,25]`)
	})
}

func TestAReaimFitsTheCapAndTheCeilingGiven(t *testing.T) {
	s := onSQLite(t, newProvider(t, sitetest.New(t).Shop(kettles, 20)).configure)
	id, _ := searched(t, s.Client, "kettles under $30", 0.5)
	capped := s.NewKey(access.NewKey{Role: op.Member, Caps: &op.Caps{Run: new(money.Cent)}})
	followed(capped, id, "also search for teapots").Has("proposal.estimated_usd", "0.01")
	capped.Post("/sessions/"+id+"/follow-up", object{"text": "yes", "confirm": true}).Refused(400, "same text")
	accept := object{"session_id": id, "text": "also search for teapots", "confirm": true, "max_spend_usd": 0.0002}
	next := capped.Call("follow_up", accept).Has("status", `"running"`).Get("session_id")
	finished(t, s.Client, next.Str).Has("max_spend_usd", "0.0002")

	// Someone who may only look cannot make a repeated confirm spend again.
	followed(s.NewKey(access.NewKey{Role: op.Viewer}), id, "also search for teapots").Has("status", `"proposal"`)
	capped.Call("follow_up", accept).Has("session_id", next.Raw)
}

func TestNarrowsAddUpForEachCaller(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		products := sitetest.Products("Red Kettle", 10)
		for i := 1; i < len(products); i += 2 {
			products[i].Name = strings.Replace(products[i].Name, "Red", "Blue", 1)
		}
		id, _ := extracted(t, s.Client, sitetest.New(t).Shop(products, 20), 1)
		for _, turn := range [][2]string{
			{"only those under $15", "[10,11,12,13,14]"},
			{"only the red ones", "[10,12,14]"},
			{"only the blue ones", "[11,13]"},
			{"which is the most expensive?", "[13]"},
			{"only those under $18", "[11,13,15,17]"},
			{"only those over $12", "[13,15,17]"},
			{"only those over $18", "[19]"},
			{"only those under $5", "[]"},
			{"only those in stock", "[]"}, // no row says, so it is not kept
			{"which is the cheapest?", "[19]"},
			{"show all", "[10,11,12,13,14,15,16,17,18,19]"},
			{"only those under $12", "[10,11]"},
		} {
			if got := followed(s.Client, id, turn[0]); got.Get("rows.#.fields.price").Raw != turn[1] {
				t.Errorf("%q gave %s: %s", turn[0], got.Get("rows.#.fields.price"), got.Get("answer"))
			}
		}
		followed(s.Client, id, "only the red ones").Has("narrows", `["under $12","red"]`)
		s.Call("follow_up", object{"session_id": id, "drop": []string{"Under $12"}}).Has("[matched,narrows]", `[5,["red"]]`)
		s.Post("/sessions/"+id+"/follow-up", object{"drop": []string{"blue"}}).Refused(400, "those in force are")
		followed(s.NewKey(access.NewKey{Role: op.Viewer}), id, "only the red ones").Has("matched", "5")
		s.Call("follow_up", object{"session_id": id, "text": "only the red ones", "start_over": true}).Has("matched", "5")
	})
}

func TestKeepGoingPaysOnlyForWhatWasLeft(t *testing.T) {
	s, site := onSQLite(t), sitetest.New(t)
	id, _ := extracted(t, s.Client, site.Shop(kettles, 20), 0.0002)
	id = s.Call("follow_up", object{"session_id": id, "text": "keep going", "max_spend_usd": 1}).Get("session_id").Str
	finished(t, s.Client, id).Has("[records,spend_usd,unchecked.sources]", `[60,0.0001,0]`)
	s.Call("follow_up", object{"session_id": id, "text": "keep going"}).Has("status", `"abstained"`)
	if asked := len(site.Requests("/shop")); asked != 3 {
		t.Errorf("%d pages were fetched", asked)
	}
}

func TestAChangeOfMindLeavesTheOldRowsBehind(t *testing.T) {
	s := onSQLite(t)
	id, _ := searched(t, s.Client, "kettles under $30 from "+sitetest.New(t).Shop(kettles, 20), 0.5)
	wantText(t, followed(s.Client, id, "also search for teapots"), "proposal.plan", "keep the 60 rows")
	next := s.Call("follow_up", object{"session_id": id, "text": "what about over $65?", "max_spend_usd": 1}).Get("session_id").Str
	finished(t, s.Client, next).Has("[records,rows.#.fields.price]", `[60,[66,67,68,69]]`)
}

func TestANarrowSaysWhatItPresumes(t *testing.T) {
	s := onSQLite(t)
	products := []sitetest.Product{{Name: "Aro Kettle", Price: 10}, {Name: "Bex Kettle", Price: 11}, {Name: "Cub Kettle", Price: 12}}
	id, _ := extracted(t, s.Client, sitetest.New(t).Shop(products, 20), 1)
	said := followed(s.Client, id, "exclude Aro").Has("matched", "2")
	wantText(t, said, "answer", "Presumed, not proved, for 2 rows")
	wantText(t, said, "unchecked.reasons", "because the row does not have the words")
}
