package extract_test

import (
	"strings"
	"testing"

	"errand/internal/research/extract"
)

func TestALongerListThatWasPassedOverIsStated(t *testing.T) {
	body := `<section><h2>Shop</h2>` + each(8, card) + `</section><section><h2>Vacancies</h2><ul>` +
		each(12, `<li><a href="/j/{i}">{role}</a> <b>{firm}</b> <i>{town}</i></li>`) + `</ul></section>`
	learnt := read(t, body, extract.Options{})
	for name, res := range map[string]extract.Result{"learnt": learnt, "replayed": read(t, body, extract.Options{Recipe: learnt.Recipe})} {
		if len(res.Rows) != 8 || !strings.Contains(res.Reason, "another list, of about 12 entries") {
			t.Errorf("%s: %d rows, reason %q", name, len(res.Rows), res.Reason)
		}
	}
	learnt.Recipe.Pinned = true
	for name, opts := range map[string]extract.Options{"guided": {Guidance: "the shop"}, "pinned": {Recipe: learnt.Recipe}} {
		if res := read(t, body, opts); len(res.Rows) != 8 || res.Reason != "" {
			t.Errorf("%s: %d rows, reason %q", name, len(res.Rows), res.Reason)
		}
	}
}
