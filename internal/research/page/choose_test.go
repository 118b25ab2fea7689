package page

import (
	"strings"
	"testing"

	"errand/internal/research/extract/dom"
)

// TestRules gives the rules a model's worst ratings: sure of each block whose text has a comma, and of no other.
func TestRules(t *testing.T) {
	for name, c := range map[string]struct{ html, want string }{
		"a list keeps its odd record":    {`<ul><li>a, b<li>c, d<li>e, f<li>g</ul><div>Share</div>`, "a, b c, d e, f g"},
		"a table is whole":               {`<table><tr><th>Tea<th>Heat<tr><td>Green, fine<td>80</table>`, "Tea Heat Green, fine 80"},
		"a description list is whole":    {`<dl><dt>Colour<dd>Navy, matt</dl>`, "Colour Navy, matt"},
		"a price stays with its name":    {`<h3>Mug, blue</h3><div>New</div><div>$12</div>`, "Mug, blue $12"},
		"a heading stays with its text":  {`<h1>Tea</h1><div>Share</div><h2>Pots</h2><div>a, b</div><h2>More</h2>`, "Tea Pots a, b"},
		"a name is given once":           {`<div><a href="/m">Mug, blue</a></div><h3>Mug, blue</h3>`, "Mug, blue"},
		"a sentence is given once":       {`<p>a, b c d e f g h</p><blockquote>a, b c d e f g h</blockquote>`, "a, b c d e f g h"},
		"but once for each record":       {`<ul><li>a, b c d e f g h<li>a, b c d e f g h</ul>`, "a, b c d e f g h a, b c d e f g h"},
		"menus and buttons are left out": {`<nav>Home, shop</nav><button>Buy, now</button>`, ""},
		"folds are read":                 {`<div><div hidden>a, b</div></div><div><div hidden>c, d</div></div>`, "a, b c, d"},
		"a hidden section is read":       {`<section hidden><div>a, b</div><div>c, d</div><div>e, f</div></section>`, "a, b c, d e, f"},
		"hidden lines are not":           {`<div hidden>a, b</div><div style="display:none">c, d</div>`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOutline(must(dom.Parse([]byte(c.html+"<hr>Share<hr>"+strings.Repeat(prose, 6)), "", nil)).Root)
			ratings := make([]float32, len(o.blocks))
			for i, b := range o.blocks {
				ratings[i] = float32(min(b.commas, 1))
			}
			content := Content{o, o.choose(ratings)}
			got, _, _ := strings.Cut(content.Text(), "Green tea")
			if dom.Tidy(got) != c.want {
				t.Errorf("got %q, want %q", dom.Tidy(got), c.want)
			}
		})
	}
}
