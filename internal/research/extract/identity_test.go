package extract_test

import (
	"testing"

	"errand/internal/research/extract"
)

func TestParametersThatNameOrTrack(t *testing.T) {
	id := func(link, title string) string {
		return read(t, site(each(6, `<div class="doc"><a href="`+link+`">`+title+`</a><p>{d} March 2024</p></div>`)), extract.Options{}).Rows[0].ID
	}
	for name, test := range map[string]struct {
		before, after string
		same          bool
	}{
		"source of the visit":  {"/d/{i}?src=home&from=top", "/d/{i}?src=search&from=side", true},
		"time of the visit":    {"/d/{i}?ts=170{i}", "/d/{i}?ts=180{i}", true},
		"all that names it":    {"/minutes?from=2024-{i}", "/minutes?from=2024-{i}&utm_source=mail", true},
		"another time":         {"/message?ts=170{i}", "/message?ts=180{i}", false},
		"another file to view": {"/view/{i}?src=agenda.pdf", "/view/{i}?src=minutes.pdf", false},
	} {
		title := "{news}"
		if test.same {
			title += ", corrected"
		}
		equal(t, name, id(test.before, "{news}") == id(test.after, title), test.same)
	}
}
