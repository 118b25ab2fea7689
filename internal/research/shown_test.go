package research_test

import (
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/research/crawl/sitetest"
)

func TestATableKeepsItsLayoutThroughLaterVersions(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		shop := sitetest.New(t).Shop(sitetest.Products("Kettle", 12), 20)
		first, _ := extracted(t, s.Client, shop, 0.1)
		other, _ := extracted(t, s.Client, shop, 0.1)
		s.Do("PATCH", "/sessions/"+first+"/layout", `{"labels":{"colour":"Hue"}}`).Refused(400, "no field")
		s.Do("PATCH", "/sessions/"+first+"/layout", `{"labels":{"price":"Cost"},"shown":{"currency":false}}`).OK()
		fresh, _ := refreshed(t, s.Client, first)
		refined := s.Call("refine", object{"session_id": fresh, "criteria": []string{"under $20"}}).Get("session_id").Str

		s.Get("/sessions?latest=true").Has("sessions.#.session_id", `["`+refined+`","`+other+`"]`).Has("sessions.0.related", "2")
		s.Get("/sessions?related_to="+first).Has("sessions.#.step", `["refine","refresh"]`).Has("sessions.#", "3")

		followed(s.Client, refined, "only those over $16").Has("matched", "3")
		s.Get("/sessions/"+refined+"/rows").Has("total", "12")
		s.Get("/sessions/"+refined+"/rows?as_shown=true&sort=-price").Has("rows.#.fields.price", "[19,18,17]")
		file := s.Get("/sessions/" + refined + "/rows?as_shown=true&format=csv")
		if !strings.Contains(file.Body, "id,title,url,Cost,verdict") || strings.Count(file.Body, "\n") != 4 {
			t.Errorf("exported %s", file.Body)
		}
		if name := file.Header.Get("Content-Disposition"); !strings.Contains(name, "filename=127-0-0-1-") {
			t.Errorf("the file is called %s", name)
		}
	})
}

func TestATrialReadsOnlyStoredPages(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		site := sitetest.New(t)
		shop := site.Shop(sitetest.Products("Kettle", 12), 20)
		id, _ := extracted(t, s.Client, shop, 0.1)
		requests := len(site.Requests("/"))

		s.Post("/sessions/"+id+"/try-recipe", object{"url": shop}).Has("[page_stored,total,entity]", `[true,12,"product"]`)
		s.Post("/sessions/"+id+"/try-recipe", object{"url": shop, "recipe": object{"records": "li.gone"}}).Has("[page_stored,total]", "[true,0]")
		example := func(row, value string) apptest.Reply {
			return s.Post("/sessions/"+id+"/try-column", object{"column": object{"name": "cost", "example": object{"row": row, "value": value}}})
		}
		example("Kettle K003", "$13.00").Has("taught", "true").Has("rows.#.after|[0,1]", `["$13.00","$10.00"]`)
		example("Kettle K003", "elsewhere").Has("[taught,rows.0.unread]", "[false,true]")
		example("Teapot", "$13.00").Refused(400, "one of the session's rows")
		if now := len(site.Requests("/")); now != requests {
			t.Errorf("the trials made %d requests", now-requests)
		}
	})
}
