package extract_test

import (
	"strings"
	"testing"

	"errand/internal/research/extract"
)

type topicPage struct {
	entity, html string
	rows         int
	reason       string
}

func topicPages() map[string]topicPage {
	const declared = `<meta property="og:type" content="article">`
	var (
		headline = `<h1>` + headlines[0] + `</h1>`
		story    = `<div class="article-body">` + each(12, `<p>{text}</p>`) + `</div>`
		intro    = `<div>` + each(4, `<p>{text}</p>`) + `</div>`
		teasers  = `<div><h2>Around the region</h2>` + each(9, `<div class="story"><img src="/t/{i}.jpg"><h3><a href="/n/{i}">{news}</a></h3><time>{d} March 2024</time></div>`) + `</div>`
		goods    = `<div>` + each(8, card) + `</div>`
		product  = `<h1>Copper Kettle</h1><a href="#reviews">8 reviews</a><b>$49.00</b><label>Quantity</label><button>Add to basket</button>`
		reviews  = `<div><h2>Reviews</h2>` + each(8, `<div class="review"><h4>{news}</h4><b>{firm}</b><time>{d} March 2024</time><p>{text}</p></div>`) + `</div>`
		jobs     = `<div>` + each(3, opening) + `</div>`
		vacancy  = `<script type="application/ld+json">{"@type":"JobPosting","title":"Pastry Chef"}</script><h1>Pastry Chef</h1><p>` + passage + `</p>`
		table    = `<table><tr><th>Name<th>Town<th>Staff` + each(8, `<tr><td>{firm}<td>{town}<td>{i}0`) + `</table>`
		models   = `<table><tr><th>Model<th>Capacity<th>Price` + each(6, `<tr><td>CK-{i}00<td>{i}.5 l<td>${i}9.00`) + `</table>`
	)
	return map[string]topicPage{
		"story and teasers":              {"item", declared + headline + story + teasers, 0, "running text"},
		"story asked for articles":       {"article", declared + headline + story + teasers, 0, "running text"},
		"story with a lower title":       {"article", `<title>` + headlines[0] + ` | The Post</title><h1>Local</h1><h2>` + headlines[0] + `</h2>` + declared + story + teasers, 0, "running text"},
		"product and what goes too":      {"product", product + `<h2>Complete the set</h2>` + goods, 0, "one thing"},
		"declared product and many more": {"product", `<meta property="og:type" content="product">` + product + `<h2>Complete the set</h2><div>` + each(16, card) + `</div>`, 0, "one thing"},
		"product and its data":           {"product", `<meta property="og:type" content="product">` + product + `<script type="application/json">{"products":` + jsonArray(8, `{"name":"{thing}","url":"/p/{i}","price":"{i}.50"}`) + `}</script>`, 0, ""},
		"product with a gallery":         {"product", strings.Replace(product, "</h1>", "</h1>"+each(2, `<a href="/big/{i}.jpg"><img src="/small/{i}.jpg"></a>`), 1) + `<h2>Pairs well with</h2>` + goods, 0, "one thing"},
		"a withdrawn product":            {"product", `<h1>Copper Kettle</h1><p>Sorry, this product is no longer available.</p><h2>Try these</h2>` + goods, 0, "one thing"},
		"a sold-out product":             {"item", `<h1>Copper Kettle</h1><img src="/k.jpg"><b>Sold out</b>` + goods, 0, "one thing"},
		"suggestions alone":              {"product", `<h1>Copper Kettle</h1><h2>You may also like</h2><div>` + each(12, strings.Replace(card, "<button>", "<p>{text}</p><button>", 1)) + `</div>`, 0, "one thing"},
		"product asked for as an item":   {"item", product + `<h2>Complete the set</h2><div>` + each(10, card) + `</div>`, 0, "one thing"},
		"product between two shelves":    {"item", `<div>` + span(0, 3, card) + `</div>` + product + `<h2>Others bought</h2><div>` + span(3, 6, card) + `</div>`, 0, "one thing"},
		"unpriced product and goods":     {"item", `<h1>Copper Kettle</h1><p>` + passage + `</p><aside>` + each(2, plainGood) + `</aside>`, 0, ""},
		"vacancy and more jobs":          {"job", vacancy + `<h2>Also hiring</h2>` + jobs, 0, "one thing"},
		"nothing found":                  {"product", `<h1>Search</h1><p>0 results for "teapot"</p><h2>Popular products</h2>` + goods, 0, "no results"},
		"page gone":                      {"product", `<h1>Sorry, we can’t find that page</h1>` + goods, 0, "not found"},

		"a product's reviews":         {"review", product + reviews, 8, ""},
		"a shelf":                     {"product", `<h1>Kettles</h1>` + strings.ReplaceAll(goods, "</a>", "</a><button>Add to basket</button>"), 8, ""},
		"a shelf under a price":       {"product", `<h1>Kettles</h1><p>From $20</p>` + strings.ReplaceAll(goods, "</a>", "</a><button>Add to basket</button>"), 8, ""},
		"a shelf that opens sold out": {"product", `<h1>Kettles</h1><div>` + each(8, strings.Replace(card, "<a ", "<i>Sold out</i><a ", 1)) + `</div>`, 8, ""},
		"a shelf with a switch":       {"product", `<h1>Kettles</h1><span>Hide sold out</span><h2>Our range</h2>` + goods, 8, ""},
		"an empty basket":             {"product", `<h1>Kettles</h1><p>0 items in your basket</p><h2>New in</h2>` + goods, 8, ""},
		"goods after an intro":        {"item", `<h1>Kettles for every kind of kitchen</h1>` + intro + goods, 8, ""},
		"members after an intro":      {"item", declared + `<h1>Who belongs to the regional alliance</h1>` + intro + `<div>` + each(16, `<div class="m"><img src="/l/{i}.png"><h3><a href="/m/{i}">{firm} {i}</a></h3></div>`) + `</div>`, 16, ""},
		"goods before a long text":    {"item", declared + `<h1>Kettles for every kind of kitchen</h1>` + goods + story, 8, ""},
		"jobs after a story":          {"job", declared + `<h1>Come and build bridges with us</h1>` + story + `<h2>Open jobs</h2>` + jobs, 3, ""},
		"a table in a story":          {"item", declared + headline + `<div>` + each(2, `<p>{text}</p>`) + table + each(2, `<p>{text}</p>`) + `</div>`, 8, ""},
		"a table after a story":       {"anything", declared + headline + story + `<h2>The figures</h2>` + table, 8, ""},
		"goods after a long text":     {"teapot", declared + `<h1>Cookware for every kind of kitchen</h1>` + story + `<div>` + each(24, card) + `</div>`, 24, ""},
		"vacancies after a story":     {"job", declared + `<h1>Come and build bridges with us</h1>` + story + `<h2>Current opportunities</h2><div>` + each(5, opening) + `</div>`, 5, ""},
		"a product's variants":        {"variant", product + `<h2>Choose yours</h2>` + models, 6, ""},
		"an event's programme":        {"talk", strings.Replace(vacancy, "JobPosting", "Event", 1) + `<table><tr><th>Time<th>Title<th>Room` + each(8, `<tr><td>{d}:00<td>{news}<td>{town}`) + `</table>`, 8, ""},
		"a range as one product":      {"product", `<meta property="og:type" content="product"><h1>Kettles</h1><p>From $20</p><h2>Our range</h2>` + goods, 8, ""},
		"a basket's total":            {"product", `<h1>Kettles</h1><div><span>$0.00</span><a href="/cart">View cart</a></div><h2>Our range</h2>` + goods, 8, ""},
		"a basket's count":            {"product", `<h1>Kettles</h1><span>0 items</span><h2>Best sellers</h2>` + goods, 8, ""},
		"a range with pages":          {"product", `<h1>Kettles</h1><b>$49.00</b><h2>Our range</h2>` + box("", 5, plainGood) + pageNumbers, 5, ""},
		"a top heading on each card":  {"product", box("", 5, `<div class="g"><h1><a href="/p/{i}">{thing}</a></h1><b>${i}.50</b></div>`), 5, ""},
		"close matches":               {"product", `<h1>Search</h1><p>We couldn't find any exact match.</p><h2>Nearly</h2>` + goods, 8, ""},
		"another spelling":            {"product", `<h1>Search</h1><p>0 results for "ketle"</p><h2>Showing results for "kettle" instead</h2>` + goods, 8, ""},
	}
}

func TestPagesAboutOneThing(t *testing.T) {
	for name, test := range topicPages() {
		t.Run(name, func(t *testing.T) {
			res := read(t, site(test.html), extract.Options{Entity: test.entity})
			if len(res.Rows) != test.rows || !strings.Contains(res.Reason, test.reason) {
				t.Errorf("rows %q, reason %q; want %d rows, reason %q", titles(res.Rows), res.Reason, test.rows, test.reason)
			}
		})
	}
}
