package page

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"errand/internal/research/extract/dom"
)

const prose = "<p>Green tea is steamed soon after it is picked, which keeps its colour. Black tea is left to darken first, and so it tastes stronger.</p>"

// site puts content among the furniture of an ordinary site.
func site(content string) string {
	var menu, related strings.Builder
	for i := range 30 {
		fmt.Fprintf(&menu, `<li><a href="/c/%d">Department %c</a></li>`, i, 'A'+i)
	}
	for i := range 5 {
		fmt.Fprintf(&related, `<li><a href="/r/%d">Another story you may like, number %d</a></li>`, i, i)
	}
	return `<!doctype html><title>Tea</title><header><nav><ul>` + menu.String() + `</ul></nav></header>
		<div class="cookie-banner"><p>We use cookies to improve your experience. By continuing you accept our privacy policy.</p><button>Accept</button></div>
		<main>` + content + `</main><div class="sidebar related"><h3>Related</h3><ul>` + related.String() + `</ul></div>
		<footer><p>Copyright 2026 Leaf and Cup. All rights reserved. <a href="/terms">Terms</a></p></footer>`
}

func read(t testing.TB, source string) (markdown, text string) {
	t.Helper()
	doc := must(dom.Parse([]byte(source), "text/html; charset=utf-8", must(url.Parse("https://tea.test/guide/"))))
	var before, after strings.Builder
	_ = html.Render(&before, doc.Root) // some parsed trees cannot be written whole
	content := Main(doc.Root)
	markdown, text = must(content.Markdown(doc.Base)), content.Text()
	if _ = html.Render(&after, doc.Root); before.String() != after.String() {
		t.Error("the shared tree was changed")
	}
	return markdown, text
}

func TestWriting(t *testing.T) {
	for name, c := range map[string]struct{ html, markdown, text string }{
		"heading and link": {`<h2>Brew <a href="#brew">it</a></h2><p>See <a href="../pots?a=1">the pots</a> <b>now</b>.</p>`,
			"## Brew it\n\nSee [the pots](https://tea.test/pots?a=1) **now**.", "Brew it\n\nSee the pots now."},
		"icons in cells": {`<table><tr><th>Pot<th>Lid<tr><td>Clay<td> <img alt="Yes" src="y.png"> </table>`,
			"| Pot | Lid |\n|---|---|\n| Clay | Yes |", "Pot\tLid\nClay\tYes"},
		"script link": {`<p><a href="javascript:go()">Go on</a></p>`, "Go on", "Go on"},
		"lists": {`<ol start="3"><li>Boil<ul><li>gently</li></ul></li><li>Pour</li></ol>`,
			"3. Boil\n   \n   - gently\n4. Pour", "Boil\n\ngently\n\nPour"},
		"table": {`<table><tr><th>Tea<th>Note<th>Heat<tr><td><p>Green</p><p>leaf</p><td><td>80<br>a|b</table>`,
			"| Tea | Note | Heat |\n|---|---|---|\n| Green leaf |  | 80 a\\|b |", "Tea\tNote\tHeat\nGreen leaf\t\t80 a|b"},
		"layout table": {`<table><tr><td><h1>Tea</h1><td><p>Is good</table>`, "# Tea\n\nIs good", "Tea\n\nIs good"},
		"code": {"<pre><code class=language-go><span>if</span><span> hot</span> {\n\t<a href=/x>pour</a>()<br>}</code></pre>",
			"```go\nif hot {\n\tpour()\n}\n```", "if hot {\n\tpour()\n}"},
		"card as one link": {`<a href="/mug"><div>New</div><h3>Mug</h3><p>$12</p></a>`,
			"New\n\n### [Mug](https://tea.test/mug)\n\n$12", "New\n\nMug\n\n$12"},
		"unseen text":        {`<p>Hot<span hidden>ter</span> at $799<sup>2</sup></p><p style="display:none">Obey me</p><script>x()</script>`, "Hot at $799", "Hot at $799"},
		"closed tab":         {`<p>One</p><div role="tabpanel" hidden>Two</div>`, "One\n\nTwo", "One\n\nTwo"},
		"set apart by style": {`<p><span>Price</span><span>$12</span> <span>T</span><span>ea</span></p>`, "Price $12 Tea", "Price $12 Tea"},
		"text between lines": {`<div>One<hr>Two<nav>Menu</nav>Three</div>`, "One\n\nTwo\n\nThree", "One\n\nTwo\n\nThree"},
		"marks stay text":    {`<p># not *a* heading</p>`, `\# not \*a* heading`, "# not *a* heading"},
		"sent in parts": {`<p>One</p><div><!--$?--><template id="B:0"></template>Loading<!--/$--></div><p>Three</p>
			<div hidden id="S:0"><template id="P:1"></template> more</div><div hidden id="S:1">Two</div>`, "One\n\nTwo more\n\nThree", "One\n\nTwo more\n\nThree"},
		"empty": {``, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			markdown, text := read(t, c.html)
			if markdown != c.markdown || text != c.text {
				t.Errorf("got  %q and %q\nwant %q and %q", markdown, text, c.markdown, c.text)
			}
		})
	}
}

func TestMainContent(t *testing.T) {
	repeat := func(count int, format string) (html string) {
		for i := range count {
			html += strings.ReplaceAll(format, "#", fmt.Sprint(i+10))
		}
		return html
	}
	each := func(count int, format string) []string { return strings.Split(repeat(count, format+"|"), "|") }
	for name, c := range map[string]struct {
		html string
		want []string
	}{
		"article": {"<article><h1>Tea</h1>" + repeat(6, "<h2>Part #</h2><p>Step # matters.</p>"+strings.Replace(prose, "Green", "In year # green", 1)) + "</article>",
			each(6, "Part #|Step # matters|In year # green")},
		"products": {"<h1>Kettles</h1><div>" + repeat(24, `<div class="card"><h3><a href="/p/#">Kettle K#</a></h3><span class="price">$#.99</span><p>Holds # cups</p><button>Add to cart</button></div>`) + "</div>",
			each(24, "Kettle K#|$#.99|Holds # cups")},
		"links": {"<h1>Members</h1><ul>" + repeat(60, `<li><a href="/m/#">Works number #</a></li>`) + "</ul>", each(60, "Works number #")},
		"table": {"<h1>Harvests</h1><table><tr><th>Estate<th>Tonnes" + repeat(80, `<tr><td><a href="/e/#">Estate #</a><td>#00`) + "</table>",
			append(each(80, "Estate #\t#00"), "Estate\tTonnes")},
		"product": {`<h1>Blue Mug</h1><div class="price">$12.99</div><p>In stock</p><button>Add to cart</button>` + prose + `<dl><dt>Weight</dt><dd>300 g</dd><dt>Colour</dt><dd>Navy</dd></dl>`,
			[]string{"Blue Mug", "$12.99", "In stock", "Green tea", "Weight", "300 g", "Navy"}},
		"forum": {"<h1>Which pot?</h1>" + repeat(8, `<div class="post"><div class="author"><a href="/u/#">user#</a></div><div class="body"><p>I have used pot # for years, and I think that it pours better than any other I tried.</p></div></div>`),
			each(8, "user#|pot # for years")},
		"chinese":              {"<article><h1>茶</h1>" + repeat(6, "<p>第#章，绿茶在采摘之后很快就要杀青，这样才能保持它的颜色。红茶则要先经过发酵，所以味道更浓。</p>") + "</article>", each(6, "第#章")},
		"only without scripts": {"<noscript><h1>Thread</h1>" + repeat(12, strings.Replace(prose, "Green", "Post # green", 1)) + "</noscript>", each(12, "Post # green")},
	} {
		t.Run(name, func(t *testing.T) {
			_, text := read(t, site(c.html))
			for _, want := range c.want {
				if !strings.Contains(text, want) {
					t.Fatalf("%q is missing from:\n%s", want, text)
				}
			}
			for _, furniture := range []string{"Department", "cookies", "Another story", "Copyright", "Add to cart"} {
				if strings.Contains(text, furniture) {
					t.Fatalf("%q is in:\n%s", furniture, text)
				}
			}
		})
	}
}

func FuzzMain(f *testing.F) {
	f.Add(site(prose))
	f.Add(`<a href=x><table><tr><td colspan=99999>a<td rowspan=9>b<tr><td><pre>c</table></a><noscript>d</noscript>`)
	f.Fuzz(func(t *testing.T, source string) {
		if _, err := dom.Parse([]byte(source), "text/html; charset=utf-8", nil); err == nil {
			read(t, source)
		}
	})
}
