package desk_test

import (
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/model/modeltest"
	"errand/internal/core/store/storetest"
)

func TestGeminiTakesEveryToolAndWritesFreeValuesAsText(t *testing.T) {
	m := modeltest.New(t, modeltest.Script(
		modeltest.Call("search_companies", `{"filter":[{"field":"country","op":"in","value":"[\"France\",\"Spain\"]"},{"field":"name","op":"contains","value":"Bloom"}]}`),
		modeltest.Call("propose_change", `{"object":"company","changes":[{"action":"create","fields":"{\"name\":\"Fern\"}"}],"reason":"[1]"}`),
		modeltest.Say("Done."),
	))
	m.Settings.Model = "gemini-3-flash"
	s := apptest.Start(t, storetest.SQLite(t), using(m)).Stranger()
	s.Post("/companies", object{"fields": object{"name": "Bloom Bakery", "country": "France"}}).OK()

	// With a session's id in the question, the tools for sessions are offered too.
	ask(t, s, object{"question": "Find Bloom and add Fern, as in sess_1."}).Has("status", `"answered"`).Has("progress.#.status", `["ok","ok"]`)
	if found := m.Requests()[1].Last().Content; !strings.Contains(found, "Bloom Bakery") {
		t.Errorf("the search found %s", found)
	}
	s.Get("/approvals").Has("approvals.0.reason", `"[1]"`)
}
