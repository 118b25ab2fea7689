package extract_test

import "strings"

const (
	linkCells  = `<td><a href="/a/{i}">Gifts for a {role}</a><td><a href="/b/{i}">All by {firm}</a><td><a href="/c/{i}">Made in {town}</a><td><a href="/d/{i}">{news}</a>`
	rankedCard = `<div class="pick"><h2>{i}. {firm}</h2><img src="/l/{i}.png"><b>${i}9.00</b>` + "{table}" + `</div>`
)

func shelf(name string, from, to int) string {
	return `<div class="shelf"><span>` + name + `</span><div class="slider">` + span(from, to, card) + `</div><a href="#">Previous</a><a href="#">Next</a></div>`
}

// Pages that must be read rightly though the entity is "item", or a word that they do not use.
var unnamedLayouts = []layout{
	{"goods above a table of links", "item", box("", 6, plainGood) + `<table>` + each(12, `<tr>`+linkCells) + `</table>`, things[:6], nil},
	{"goods above teasers", "item", `<h2>On offer</h2>` + box("", 4, plainGood) + box("", 4, datedTeaser), things[:4], nil},
	{"goods under a broader word", "kettle", `<h2>Products</h2>` + box("", 4, plainGood) + `<h2>Meanwhile</h2>` + box("", 4, datedTeaser), things[:4], nil},
	{"goods on two shelves", "kettle", shelf("New", 0, 4) + shelf("Favourites", 4, 12), things, nil},
	{
		"goods in a layout named for its filters", "item",
		`<main><div class="facets-vertical">` + each(6, card) + `</div>` + box("", 6, `<div class="b"><h3>{town}</h3><i>{role}</i><u>{firm}</u><s>{news}</s></div>`) + `</main>`, things[:6], nil,
	},
	{
		"a ranking with a table in each card", "item",
		each(8, strings.Replace(rankedCard, "{table}", `<table><tr><th>Trip<th>Cover<th>Cost`+each(6, `<tr><td>{town}<td>{role}<td>${d}`)+`</table>`, 1)), firms[:8], nil,
	},
	{
		"teasers beside a newsletter's issues", "item",
		box("", 12, datedTeaser) + `<div>` + each(3, `<h2>Issue 31{i}: {thing}</h2><p>{text}</p>`) + `</div>`, headlines, nil,
	},
	{
		"declared data under a few lines of text", "item",
		welcome + box("", 2, paragraph) + `<script type="application/ld+json">` + jsonArray(12, `{"@type":"Course","name":"{role}","url":"/c/{i}","description":"{news}"}`) + `</script>`, roles, nil,
	},
	{
		"posts with reactions", "item",
		box("", 6, `<div class="m"><b class="author"><a href="/u/{i}">{firm}</a></b><time>{d} March 2024</time><p>{text}</p><a href="/r/{i}">{town} and others</a></div>`), firms[:6], nil,
	},
	{
		"a header drawn above the rows", "tool",
		`<div><div><div class="w-7">Tool</div><div class="w-5">Our score</div></div>` +
			each(6, `<div class="entry"><div class="w-7"><a href="/t/{i}">{firm}</a></div><div class="w-5"><b>{i}.5</b><span>Compare</span></div></div>`) + `</div>`,
		firms[:6], fields{"our_score": 1.5},
	},
	{
		"a count in brackets near a rating", "kettle",
		box("", 6, `<div class="g"><a href="/p/{i}">{thing}</a><b>${i}.50</b><i>4.{i} out of 5 stars</i><u>{town}</u><s>({d})</s></div>`),
		things[:6], fields{"price": 1.5, "currency": "USD", "rating": 4.1, "text": "Leeds", "reviews": 13.0},
	},
}
