package extract_test

import (
	"strings"
	"testing"

	"errand/internal/research/extract"
)

type doubtedPage struct{ entity, doubted, trusted string }

func doubtedPages() map[string]doubtedPage {
	const declared = `<meta property="og:type" content="article">`
	intro := `<h1>Rivers</h1><p>` + strings.Repeat(passage, 4) + `</p>`
	tips := `<div>` + each(10, `<section><h2>{news}</h2><img src="/t/{i}.jpg"><p>{text}</p></section>`) + `</div>`
	services := `<div>` + each(6, `<div class="box"><img src="/s/{i}.jpg"><h3>{role}</h3><b>{town}</b><p>{text}</p></div>`) + `</div>`
	options := `<div>` + each(8, `<div class="o"><b>{thing}</b><i>{town}</i><u>{firm}</u></div>`) + `</div>`
	links := `<ul>` + each(8, `<li><a href="/t/{i}">{thing}</a></li>`) + `</ul>`
	state := `<script type="application/json">{"more":` + jsonArray(12, `{"name":"{news}","url":"/n/{i}","date":"2024-03-{d}","town":"{town}"}`) + `}</script>`
	return map[string]doubtedPage{
		"chapters":          {"company", `<h1>Tips</h1>` + tips, `<h1>Companies</h1>` + tips},
		"declared article":  {"company", declared + intro + options, intro + options},
		"services not jobs": {"job", `<h1>What we do</h1>` + services, `<h1>Careers</h1>` + services},
		"goods unpriced":    {"product", `<h1>What we do</h1>` + services, `<h1>What we do</h1>` + strings.ReplaceAll(services, "</h3>", "</h3><i>$20</i>")},
		"manual":            {"job", `<h1>Options</h1><pre><code><span>run</span> it</code></pre>` + options, `<h1>Options</h1>` + options},
		"bare links":        {"item", `<h1>Notes</h1>` + links, `<h1>Notes</h1>` + `<ul>` + each(8, `<li><a href="/t/{i}">{thing}</a> {town}</li>`) + `</ul>`},
		"stray data":        {"job", `<h1>Rivers</h1><p>` + strings.Repeat(passage, 30) + `</p>` + state, `<h1>Jobs</h1><p>` + strings.Repeat(passage, 30) + `</p>` + state},
	}
}

// Each page gives no rows for its doubts, and gives them once one doubt is taken away.
func TestDoubtsAddUp(t *testing.T) {
	for name, test := range doubtedPages() {
		t.Run(name, func(t *testing.T) {
			opts := extract.Options{Entity: test.entity}
			if res := read(t, site(test.doubted), opts); len(res.Rows) > 0 || res.Reason == "" {
				t.Errorf("doubted: rows %q, reason %q", titles(res.Rows), res.Reason)
			}
			if res := read(t, site(test.trusted), opts); len(res.Rows) < 6 {
				t.Errorf("trusted: rows %q, reason %q", titles(res.Rows), res.Reason)
			}
		})
	}
}
