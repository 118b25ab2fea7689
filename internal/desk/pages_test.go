package desk_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"errand/internal/core/model/modeltest"
	"errand/internal/research/crawl/sitetest"
)

func aPageIsReadToItsEndAndNoFurther(t *testing.T, s scene) {
	site := sitetest.New(t)
	site.Page("/tea", "<article><p>"+strings.Repeat("Tea is brewed with care. ", 600)+`Now read <a href="/next">this</a>.`)
	read := func(path, more string) modeltest.Reply {
		return modeltest.Call("read_page", fmt.Sprintf(`{"url":"%s%s"%s}`, site.URL, path, more))
	}
	var text string
	rest := inTurns(read("/tea", ""), read("/next", ""), proposeFern, read("/made-up", ""))
	s.script(func(r modeltest.Request) modeltest.Reply {
		part := gjson.Parse(r.Last().Content)
		text += part.Get("markdown").Str
		if part.Get("truncated").Bool() {
			return read("/tea", `,"cursor":`+part.Get("next_cursor").Raw)
		}
		return rest(r)
	})
	ask(t, s.Client, object{"question": "What does " + site.URL + "/tea say?"}).
		Has("progress.#.status", `["ok","ok","held","held","invalid_request"]`).Has("research_usd", "0.0001")
	if strings.Count(text, "brewed") != 600 || len(site.Requests("/next"))+len(site.Requests("/made-up")) > 0 {
		t.Errorf("the model saw %d of 600 sentences, or a page was fetched on a page's word", strings.Count(text, "brewed"))
	}
}
