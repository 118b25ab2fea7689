package extract_test

import (
	"slices"
	"strings"
	"testing"

	"errand/internal/research/extract"
)

const card = `<div class="card"><a href="/p/{i}"><img src="/img/{i}.jpg" alt=""></a><h3><a href="/p/{i}">{thing}</a></h3>` +
	`<span class="price">${i}.50</span><button>Add to cart</button></div>`

var firstCard = fields{"image": "https://example.test/img/1.jpg", "price": 1.5, "currency": "USD"}

// A layout is read inside a site's furniture; first is the whole of the first row's fields.
type layout struct {
	name, entity, html string
	titles             []string
	first              fields
}

var layouts = []layout{
	{"cards", "product", each(6, card), things[:6], firstCard},
	{"two cards", "product", each(2, card), things[:2], firstCard},
	{
		"grid split over rows", "product",
		`<div class="row">` + span(0, 3, card) + `</div><div class="row">` + span(3, 6, card) + `</div><div class="row">` + span(6, 7, card) + `</div>`,
		things[:7], firstCard,
	},
	{
		"sections in unlike wrappers", "product",
		`<section class="kitchen"><h2>Kitchen</h2>` + span(0, 5, card) + `</section><div class="garden"><h2>Garden</h2><div>` + span(5, 8, card) + `</div></div>`,
		things[:8], fields{"image": "https://example.test/img/1.jpg", "price": 1.5, "currency": "USD", "section": "Kitchen"},
	},
	{
		"adverts between", "product",
		span(0, 3, card) + `<div class="card"><a href="https://ads.test/x"><img src="/ad.png"></a><p>Free delivery this week</p></div>` +
			span(3, 6, card) + `<div class="promo"><h3>Join our club</h3></div>` + span(6, 8, card),
		things[:8], firstCard,
	},
	{
		"related box with the same cards", "product",
		`<div class="a">` + span(0, 4, card) + `</div><div class="b"><h2>You may also like</h2>` + span(4, 12, card) + `</div>`,
		things[:4], firstCard,
	},
	{
		"grid as a table", "product",
		`<table><tr>` + span(0, 3, `<td>`+card+`</td>`) + `</tr><tr>` + span(3, 6, `<td>`+card+`</td>`) + `</tr></table>`,
		things[:6], firstCard,
	},
	{
		"grid as a table without classes", "product",
		`<table><tr>` + span(0, 3, oldCell) + `</tr><tr>` + span(3, 6, oldCell) + `</tr><tr>` + span(6, 9, oldCell) + `</tr></table>`,
		things[:9], firstCard,
	},
	{
		"featured first item", "article",
		`<div class="hero"><img src="/h.jpg"><div><h2><a href="/news/1">` + headlines[0] + `</a></h2><p>` + passage + `</p><time>13 March 2024</time></div></div>` +
			`<ul class="stories">` + span(1, 7, `<li><h3><a href="/news/{i}">{news}</a></h3><time>{d} March 2024</time></li>`) + `</ul>`,
		headlines[:7], nil,
	},
	{
		"featured sibling", "article",
		`<article class="lead"><div class="wrap"><h2><a href="/news/1">` + headlines[0] + `</a></h2></div><p>` + passage + `</p></article>` +
			span(1, 6, `<article class="story"><h3><a href="/news/{i}">{news}</a></h3><p>{text}</p><span class="byline">{firm}</span></article>`),
		headlines[:6], nil,
	},
	{
		"heading and paragraphs", "article",
		`<h1>News</h1>` + each(5, `<h3><a href="/n/{i}">{news}</a></h3><p class="date">{d} March 2024</p><p>{text}</p><hr>`),
		headlines[:5], fields{"date": "2024-03-13", "description": "Leeds report. " + passage},
	},
	{
		"date before the heading", "article",
		each(5, `<div class="when">{d} March 2024</div><h3><a href="/n/{i}">{news}</a></h3><p>{text}</p>`),
		headlines[:5], fields{"date": "2024-03-13", "description": "Leeds report. " + passage},
	},
	{
		"definition list", "company",
		`<dl>` + each(6, `<dt><a href="/m/{i}">{firm}</a></dt><dd class="city">{town}</dd><dd>+44 113 496 00{d}</dd>`) + `</dl>`,
		firms[:6], fields{"location": "Leeds", "phone": "+441134960013"},
	},
	{
		"lines between breaks", "announcement",
		`<h1>Notices</h1><p>` + each(7, `<a href="/n/{i}.pdf">{news}</a> ({d} March 2024)<br>`) + `</p>`,
		headlines[:7], fields{"date": "2024-03-13"},
	},
	{
		"date then link between breaks", "announcement",
		`<h1>Notices</h1><div>` + each(7, `{d} March 2024 - <a href="/n/{i}.pdf">{news}</a><br>`) + `</div>`,
		headlines[:7], fields{"date": "2024-03-13"},
	},
	{
		"paragraph entries", "company",
		`<h1>Our members</h1><p>` + passage + `</p>` + each(8, `<p><strong>{firm}</strong><br>{i} Mill Lane, {town}<br>Phone: 0113 496 00{d}<br><a href="mailto:m{i}@example.test">m{i}@example.test</a></p>`),
		firms[:8], fields{"text": "1 Mill Lane, Leeds", "phone": "01134960013", "email": "m1@example.test"},
	},
	{
		"two table rows to a record", "post",
		`<table>` + each(6, `<tr><td>{i}.</td><td><span class="line"><a href="https://site{i}.test/">{news}</a></span></td></tr>`+
			`<tr><td></td><td><span class="score">{d} points</span> by <a href="/user/{i}">{town}</a></td></tr><tr style="height:5px"></tr>`) + `</table>`,
		headlines[:6], nil,
	},
	{
		"hashed classes", "job",
		`<div class="css-9x1">` + each(6, `<div class="css-1k2j3h e1a"><div class="css-77qz"><a class="css-0pl" href="/jobs/{i}"><span class="css-zz1">{role}</span></a>`+
			`<div class="css-u8"><a href="/company/{i}">{firm}</a></div></div><div class="css-m3n">€{d},000</div></div>`) + `</div>`,
		roles[:6], fields{"company": "Alder & Finch", "company_url": "https://example.test/company/1", "salary": 13000.0, "currency": "EUR"},
	},
	{
		"utility classes", "job",
		`<div class="flex flex-col">` + each(6, `<a href="/jobs/{i}" class="flex gap-2 md:p-4"><div class="flex flex-col"><div class="text-sm text-gray-500">{firm}</div>`+
			`<div class="text-lg font-bold">{role}</div><div class="text-sm">{town} · Full time · {d} March 2024</div></div></a>`) + `</div>`,
		roles[:6], fields{"text": "Alder & Finch", "text_2": "Leeds", "job_type": "Full time", "date": "2024-03-13"},
	},
	{
		"jobs under departments", "job",
		`<h1>Careers</h1><p>` + passage + `</p><section><h2>Sales</h2>` + span(0, 1, opening) + `</section><section><h2>Care</h2>` + span(1, 5, opening) +
			`</section><section><h2>Works</h2>` + span(5, 7, opening) + `</section>`,
		roles[:7], fields{"location": "Leeds", "section": "Sales"},
	},
	{
		"events under days", "event",
		`<h2>13 March 2024</h2>` + span(0, 2, happening) + `<h2>14 March 2024</h2>` + span(2, 5, happening) + `<h2>15 March 2024</h2>` + span(5, 6, happening),
		headlines[:6], fields{"venue": "Leeds Hall", "date": "2024-03-13"},
	},
	{
		"search results with highlights", "search result",
		`<ol>` + each(5, `<li><h2><a href="https://s{i}.test/"><b>Local</b> news: {news}</a></h2><cite>s{i}.test</cite><p>A <b>local</b> story. {text}</p></li>`) + `</ol>`,
		texts(5, "Local news: {news}"), nil,
	},
	{
		"forum", "topic",
		`<table><tr><th></th><th>Topic</th><th>Replies</th><th>Last post</th></tr><tr><td colspan="4">Pinned</td></tr>` +
			each(6, `<tr><td><img src="/i.gif"></td><td><a href="/t/{i}">{news}</a></td><td>{d}</td><td>{d} March 2024</td></tr>`) + `</table>`,
		headlines[:6], fields{"replies": 13.0, "last_post": "2024-03-13"},
	},
	{
		"court table with a plain header", "court opinion",
		`<table><tr><td>Date Filed</td><td>Docket No.</td><td>Parties</td><td>Outcome</td></tr>` +
			each(6, `<tr><td>03/{d}/2024</td><td><a href="/o/{i}.pdf">24-CV-10{d}</a></td><td>{firm} v. {town}</td><td>Affirmed</td></tr>`) + `</table>`,
		texts(6, "{firm} v. {town}"), fields{"date_filed": "2024-03-13", "docket_no": "24-CV-1013", "outcome": "Affirmed"},
	},
	{
		"row and column spans", "company",
		`<table><thead><tr><th rowspan="2">Town</th><th rowspan="2">Name</th><th colspan="2">Staff</th></tr><tr><th>2023</th><th>2024</th></tr></thead><tbody>` +
			`<tr><td rowspan="3">Leeds</td><td>` + firms[0] + `</td><td>4</td><td>5</td></tr>` + span(1, 3, `<tr><td>{firm}</td><td>{i}</td><td>{d}</td></tr>`) +
			`<tr><td rowspan="2">Porto</td><td>` + firms[3] + `</td><td colspan="2">7</td></tr>` + span(4, 5, `<tr><td>{firm}</td><td>{i}</td><td>{d}</td></tr>`) +
			`</tbody><tfoot><tr><td>Total</td><td>All firms</td><td>21</td><td>60</td></tr></tfoot></table>`,
		firms[:5], fields{"town": "Leeds", "staff_2023": 4.0, "staff_2024": 5.0},
	},
	{
		"table drawn with divs", "company",
		`<div class="t"><div class="r"><div>Name</div><div>City</div><div>Founded</div></div>` +
			each(6, `<div class="r"><div>{firm}</div><div>{town}</div><div>19{d}</div></div>`) + `</div>`,
		firms[:6], fields{"city": "Leeds", "founded": 1913.0},
	},
	{
		"index of names", "company",
		`<h1>Company directory</h1>` + `<div><h2>A</h2><ul>` + span(0, 5, entry) + `</ul></div><div><h2>F</h2><ul>` + span(5, 9, entry) +
			`</ul></div><div><h2>J</h2><ul>` + span(9, 12, entry) + `</ul></div>`,
		firms, nil,
	},
	{
		"logos", "company",
		`<h1>Portfolio companies</h1><div>` + each(8, `<a href="https://f{i}.test/"><img src="/l/{i}.png" alt="{firm}"></a>`) + `</div>`,
		firms[:8], fields{"image": "https://example.test/l/1.png"},
	},
	{
		"reviews", "review",
		each(5, `<div class="review"><span class="author">{firm}</span><div class="stars" aria-label="4 out of 5 stars"></div><p>{text}</p><p>{text}</p></div>`),
		firms[:5], nil,
	},
	{
		"nested replies", "comment",
		`<ul>` + span(0, 2, comment+`</li>`) + span(2, 3, comment+`<ul>`) + span(3, 5, comment+`</li>`) + `</ul></li>` + span(5, 7, comment+`</li>`) + `</ul>`,
		firms[:7], nil,
	},
	{
		"tags never closed", "product",
		each(6, `<div class="item"><h3><a href="/p/{i}">{thing}</a></h3><span>${i}.50</span>`),
		things[:6], fields{"price": 1.5, "currency": "USD"},
	},
	{
		"a copy for small screens", "product",
		`<div class="desktop">` + each(5, card) + `</div><div class="mobile">` + each(5, card) + `</div>`,
		things[:5], firstCard,
	},
	{
		"many tags in each record", "job",
		each(4, `<div class="j"><h3><a href="/j/{i}">{role}</a></h3><div class="tags">`+each(12, `<a href="/t/{i}">{town}</a>`)+`</div></div>`),
		roles[:4], nil,
	},
	{
		"accordion", "job",
		`<h1>Vacancies</h1>` + each(4, `<details><summary>{role}</summary><p>{text}</p><p>Location: {town}</p></details>`),
		roles[:4], fields{"description": "Leeds report. " + passage, "location": "Leeds"},
	},
	{
		"numbered chapters", "company",
		`<h1>The 5 best companies to work for</h1><p>` + passage + `</p>` + each(5, `<h2>{i}. {firm}</h2><p>{text}</p><p>{text}</p>`),
		firms[:5], nil,
	},
	{
		"a badge before some, and no classes", "product",
		span(0, 3, `<a href="/p/{i}"><p>{thing}</p><p>${i}.50</p></a>`) + span(3, 5, `<a href="/p/{i}"><p>Sale</p><p>{thing}</p><p>${i}.50</p></a>`),
		things[:5], fields{"price": 1.5, "currency": "USD"},
	},
	{
		"a label before some titles", "topic",
		span(0, 3, `<div><span>Pinned:</span> <a href="/t/{i}">{news}</a> <i>{d} replies</i></div>`) + span(3, 5, `<div><a href="/t/{i}">{news}</a> <i>{d} replies</i></div>`),
		headlines[:5], fields{"replies": 13.0},
	},
	{
		"date inside the link", "announcement",
		`<ul>` + each(5, `<li><a href="/n/{i}">{news}<span>2024-03-{d}</span></a></li>`) + `</ul>`,
		headlines[:5], fields{"date": "2024-03-13"},
	},
	{
		"German shop", "Produkt",
		`<ul>` + each(5, `<li><a href="/a/{i}">{thing}</a><div>1.2{d},95&nbsp;€</div><div>Lieferzeit: {i} Tage</div><a href="/korb?a={i}">In den Warenkorb</a></li>`) + `</ul>`,
		things[:5], fields{"price": 1213.95, "currency": "EUR", "lieferzeit": 1.0},
	},
	{
		"Japanese notices", "お知らせ",
		`<dl>` + each(5, `<dt>2024年3月{d}日</dt><dd><a href="/n/{i}">第{i}回説明会を開催します</a></dd>`) + `</dl>`,
		texts(5, "第{i}回説明会を開催します"), fields{"date": "2024-03-13"},
	},
}

const (
	oldCell   = `<td><img src="/img/{i}.jpg"><br><a href="/p/{i}">{thing}</a><br><b>${i}.50</b></td>`
	opening   = `<div class="opening"><a href="/jobs/{i}">{role}</a><span class="location">{town}</span></div>`
	happening = `<div class="event"><a href="/e/{i}">{news}</a><span class="venue">{town} Hall</span></div>`
	entry     = `<li><a href="/m/{i}">{firm}</a></li>`
	comment   = `<li class="comment"><b class="author">{firm}</b><time>{d} March 2024</time><p>{text}</p>`
)

func TestLayouts(t *testing.T) {
	for _, layout := range allLayouts {
		t.Run(layout.name, func(t *testing.T) {
			res := read(t, site(layout.html), extract.Options{Entity: layout.entity})
			if equal(t, "titles", titles(res.Rows), layout.titles); t.Failed() {
				t.Fatalf("reason %q, recipe %+v", res.Reason, res.Recipe)
			}
			if layout.titles == nil {
				return
			}
			if layout.first != nil {
				equal(t, "fields", res.Rows[0].Fields, layout.first)
			}
			again := read(t, site(layout.html), extract.Options{Recipe: stored(t, res.Recipe)})
			equal(t, "learnt again", again.Learnt, false)
			equal(t, "replayed rows", again.Rows, res.Rows)
		})
	}
}

type pageWithoutList struct{ entity, html, reason string }

func pagesWithoutList() map[string]pageWithoutList {
	article := `<article><h1>` + headlines[0] + `</h1>` + each(5, `<h2>{town}</h2><p>{text}</p><p>{text}</p><ul><li>{thing}</li><li>{role}</li></ul>`) + `</article>`
	teasers := each(3, `<div class="teaser"><img src="/t/{i}.jpg"><h3><a href="/n/{i}">{news}</a></h3><time>{d} March 2024</time></div>`)
	return map[string]pageWithoutList{
		"furniture alone":       {"product", `<h1>Welcome</h1>`, "menus"},
		"article":               {"company", article, "running text"},
		"article with teasers":  {"job", article + `<div>` + teasers + `</div>`, "running text"},
		"article with related":  {"article", article + `<div><h2>Related stories</h2>` + teasers + `</div>`, "running text"},
		"article with comments": {"product", article + `<div id="comments"><ul>` + each(6, comment+`</li>`) + `</ul></div>`, "running text"},
		"manual":                {"company", each(6, `<p>Run this for {town}:</p><pre>install --in {town} --with "{thing}" --for {i}</pre>`), "running text"},
		"form":                  {"job", `<form>` + each(8, `<div><label>Your {thing}</label><input></div>`) + `</form>`, ""},
		"empty search":          {"product", `<p>No results for "teapot".</p><h2>Popular</h2><div class="carousel">` + each(6, card) + `</div>`, "no results"},
		"consolation":           {"product", `<h1>Search</h1><p>No results for "teapot".</p><h2>Try these</h2><div>` + each(8, card) + `</div>`, "no results"},
		"error page":            {"article", `<h1>Page not found</h1><div>` + teasers + `</div>`, "not found"},
		"job advert":            {"job", `<h1>Pastry Chef</h1>` + each(3, `<h3>{town}</h3><ul>`+each(6, `<li>You will report on how {news}.</li>`)+`</ul>`), ""},
		"what to read next":     {"company", `<h1>Rivers</h1>` + each(12, `<p>{text}</p>`) + `<h2>Latest</h2><div>` + each(9, `<div class="t"><img src="/t/{i}.jpg"><h3><a href="/n/{i}">{news}</a></h3><time>{d} March 2024</time></div>`) + `</div>`, "running text"},
		"outside the content":   {"job", `<main><h1>Contact</h1>` + each(4, `<label>{town}</label>`) + `</main><div>` + teasers + `</div>`, ""},
		"side column":           {"job", `<div><h1>Contact</h1>` + each(4, `<label>{town}</label>`) + `</div><div id="right">` + teasers + `</div>`, ""},
		"one product": {
			"product", `<h1>Kettle</h1><span>$20</span><p>` + passage + `</p><table>` + each(5, `<tr><th>{town}</th><td>{i} cm</td></tr>`) +
				`</table><h2>Related products</h2><div>` + each(4, card) + `</div>`, "",
		},
	}
}

func TestNoList(t *testing.T) {
	for name, test := range pagesWithoutList() {
		t.Run(name, func(t *testing.T) {
			res := read(t, site(test.html), extract.Options{Entity: test.entity})
			if len(res.Rows) > 0 || res.Recipe != nil || res.Reason == "" || !strings.Contains(res.Reason, test.reason) {
				t.Errorf("rows %q, reason %q; want none because of %q", titles(res.Rows), res.Reason, test.reason)
			}
		})
	}
}

var jobsAndEvents = `<div><h2>Open jobs</h2>` + each(5, opening) + `</div><div><h2>Upcoming events</h2>` + each(5, happening) + `</div>`

var pastAndUpcoming = `<div><h2>Upcoming events</h2>` + span(0, 3, happening) + `</div><div><h2>Past events</h2>` + span(3, 12, happening) + `</div>`

func TestEntityAndGuidanceChoose(t *testing.T) {
	two := jobsAndEvents
	times := pastAndUpcoming
	for _, test := range []struct {
		html, entity, guidance string
		want                   []string
	}{
		{two, "jobs", "", roles[:5]},
		{two, "event", "", headlines[:5]},
		{times, "event", "", headlines},
		{times, "event", "only the upcoming ones", headlines[:3]},
		{times, "event", "ignore past events", headlines[:3]},
		{times, "event", "with their venues", headlines},
	} {
		res := read(t, site(test.html), extract.Options{Entity: test.entity, Guidance: test.guidance})
		equal(t, test.entity+" "+test.guidance, titles(res.Rows), test.want)
	}
}

var allLayouts = slices.Concat(layouts, irregular, spreadOut, titled, everyday, borderline, unnamedLayouts)
