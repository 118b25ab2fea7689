package extract_test

// The parts that the pages below are made of.
const (
	// Records.
	plainJob   = `<div class="a"><a href="/j/{i}">{role}</a><span>{town}</span></div>`
	classedJob = `<div class="job"><a href="/j/{i}">{role}</a><span>{town}</span></div>`
	plainGood  = `<div class="g"><a href="/p/{i}">{thing}</a><b>${i}.50</b></div>`
	plainEvent = `<div class="v"><a href="/e/{i}">{firm} live</a><span>{d} March 2024</span></div>`
	plainFirm  = `<div class="f"><h3>{firm}</h3><span>{town}</span></div>`
	firmLink   = `<li><a href="/f/{i}">{firm}</a></li>`

	// What pages hold besides.
	pictureTeaser = `<div class="t"><img src="/t/{i}.jpg"><h3><a href="/n/{i}">{news}</a></h3></div>`
	datedTeaser   = `<div class="t"><h3><a href="/n/{i}">{news}</a></h3><time>{d} March 2024</time></div>`
	teaserLink    = `<li><a href="/n/{i}">{news}</a></li>`
	tagLink       = `<li><a href="/t/{i}">{town}</a></li>`
	menuEntries   = `<li><a href="/">Home</a></li><li><a href="/about">About us</a></li>`
	blurb         = `<div class="b"><h3>{town}</h3><p>{news}, as we like to say.</p></div>`
	chapter       = `<section><h2>{news}</h2><p>{text}</p></section>`
	paragraph     = `<p>{text}</p>`
	bullet        = `<li>You will report on how {news}.</li>`
	checkbox      = `<div class="o"><label>{news}</label><label>{town}</label></div>`
	snippet       = `<div class="s"><h4>{town}</h4><pre>run --town {town} --firm "{firm}" --role "{role}"</pre></div>`
	figures       = `<div class="n"><span>{i}0%</span><span>{d}.5</span></div>`
	specLine      = `<tr><th>{town}</th><td>{news}</td></tr>`
	remark        = `<div class="c"><b>{firm}</b><i>{town}</i><p>{news}!</p></div>`
	pageNumbers   = `<div><b>1</b> <a href="?page=2">2</a> <a href="?page=3">3</a></div>`
	copyright     = `<p>© Example</p>`

	welcome     = `<h1>Welcome</h1>`
	newsHeading = `<h1>Council approves the new river crossing</h1>`
	asArticle   = `<meta property="og:type" content="article">`
	noResults   = `<p>No results found.</p>`
)

// box draws n records in an element with some attributes, or in a plain <div>.
func box(attributes string, n int, record string) string {
	tag := "div"
	switch record[:4] {
	case "<li>":
		tag = "ul"
	case "<tr>":
		tag = "table"
	}
	return "<" + tag + " " + attributes + ">" + each(n, record) + "</" + tag + ">"
}

// Pages that are each close to the line for one rule.
var borderline = []layout{
	{"a menu known by its class", "job", welcome + box(`class="menu"`, 12, teaserLink), nil, nil},
	{"two jobs known by their class", "job", box("", 4, paragraph) + box("", 2, classedJob), texts(2, "{role}"), nil},
	{"jobs right under a headline", "job", asArticle + newsHeading + box("", 4, plainJob), texts(4, "{role}"), nil},
	{"blurbs", "event", welcome + box("", 6, blurb), nil, nil},
	{"three goods in an article", "product", asArticle + newsHeading + box("", 4, paragraph) + box("", 3, plainGood), texts(3, "{thing}"), nil},
	{"links with no prices", "product", newsHeading + box("", 4, teaserLink), nil, nil},
	{"two events above a table", "event", `<h1>Find an event</h1>` + box("", 2, plainEvent) + box("", 12, specLine), texts(2, "{firm} live"), nil},
	{"kettles above teasers", "kettle", `<h2>Our kettle list</h2>` + box("", 4, plainGood) + box("", 4, datedTeaser), texts(4, "{thing}"), nil},
	{"a menu known by its entries", "job", `<ul>` + menuEntries + each(12, teaserLink) + `</ul>`, nil, nil},
	{"chapters with no entries", "item", welcome + box("", 12, `<section><h2>{news}</h2>`+paragraph+paragraph+paragraph+`</section>`), nil, nil},
	{"snippets of code", "company", welcome + box(`hidden`, 12, snippet), nil, nil},
	{"a form of check boxes", "company", newsHeading + box("", 12, checkbox), nil, nil},
	{"a specification", "product", newsHeading + box("", 6, specLine) + box(`hidden`, 12, figures), nil, nil},
	{"events after the word that there are none", "event", welcome + noResults + box("", 3, plainEvent), nil, nil},
	{"two remarks", "company", box("", 2, remark), nil, nil},
	{"a table after a menu", "job", asArticle + newsHeading + `<ul>` + menuEntries + each(4, teaserLink) + `</ul>` + box("", 6, specLine), nil, nil},
	{"three firms on a page of firms", "company", `<h1>Find a company</h1>` + box("", 3, firmLink), texts(3, "{firm}"), nil},
	{"teasers when goods were asked for", "product", newsHeading + box("", 2, paragraph) + box("", 12, datedTeaser), nil, nil},
	{"two teasers under a text", "company", box("", 2, paragraph) + box("", 2, datedTeaser), nil, nil},
	{"two jobs after a story", "job", newsHeading + box("", 8, paragraph) + box("", 2, classedJob), texts(2, "{role}"), nil},
	{"goods after a long article", "product", asArticle + newsHeading + box("", 8, paragraph) + box("", 9, plainGood), texts(9, "{thing}"), nil},
	{"a name and a long link", "product", box("", 6, `<div class="r"><a href="/r/{i}">{text} {text}</a><p><a href="/p/{i}">{thing}</a></p><i>${i}</i></div>`), things[:6], nil},
	{"a name after a paragraph", "product", box("", 6, `<div class="r"><div>{text}</div><p>{thing}</p><i>${i}</i></div>`), things[:6], nil},
	{"a name after hidden text", "product", box("", 6, `<div class="r"><div hidden>{news}</div><p>{thing}</p><i>${i}</i></div>`), things[:6], nil},
	{"a classed name and a bold maker", "product", box("", 6, `<div class="r"><p class="name">{thing}</p><b>{firm} Limited</b><i>${i}</i></div>`), things[:6], nil},
	{"cards in a menu", "job", welcome + box(`class="menu"`, 12, `<div class="job"><img src="/m/{i}.jpg"><h3><a href="/m/{i}">{role}</a></h3><span>{town}</span><i>{firm}</i></div>`) + box("", 9, paragraph), nil, nil},
	{"jobs under See also", "job", welcome + `<h2>See also</h2>` + box("", 12, `<div class="job"><h3><a href="/j/{i}">{role}</a></h3><b>${i}0,000</b><time>{d} March 2024</time><i>{firm}</i></div>`) + box("", 6, paragraph), nil, nil},
	{"jobs above many figures", "item", box("", 3, plainJob) + box("", 12, `<div class="n"><b>{d}.5</b><i>{i}0</i><u>{i}{d}</u><s>${d}</s></div>`), roles[:3], nil},
	{"jobs above a longer filter", "item", box("", 4, plainJob) + box("", 12, `<div class="o"><label>{news}</label><span>{town}</span></div>`), roles[:4], nil},
	{"goods above columns of links", "item", box("", 6, plainGood) + box("", 9, `<div class="k"><h4>{town}</h4><a href="/a/{i}">{role}</a><a href="/b/{i}">{firm}</a><a href="/c/{i}">{town}</a><a href="/d/{i}">{town} news</a><a href="/e/{i}">{town} map</a></div>`), things[:6], nil},
	{"teasers amid a long text", "item", box("", 12, paragraph) + box("", 4, datedTeaser) + box(`class="more"`, 12, paragraph), nil, nil},
	{"remarks in a side box", "item", welcome + box("", 2, paragraph) + box(`class="sidebar"`, 3, remark), nil, nil},
	{"teasers after a long story", "item", newsHeading + box("", 12, paragraph) + box("", 12, `<div class="t"><img src="/t/{i}.jpg"><h3><a href="/n/{i}">{news}</a></h3></div>`), nil, nil},
	{"a box that shares the cards", "product", box("", 2, card) + `<p>` + each(30, `<a href="/x{i}">Read the guide to our kitchen range</a> `) + `</p><div>` + span(2, 12, card) + `</div>`, things[2:], nil},
	{"a name and a picture's long text", "product", box("", 6, `<div class="r"><img src="/i/{i}.jpg" alt="A photo taken in {town} at dawn"><p>{town}</p><i>${i}</i></div>`), towns[:6], nil},
	{"a name and a summary for screen readers", "product", box("", 6, `<div class="r"><a href="/p/{i}">{thing}, made in {town}, now ${i}.50 each</a><b>{thing}</b><i>${i}.50</i></div>`), things[:6], nil},
	{"a name after a classed brand", "product", box("", 6, `<div class="r"><div class="brand">{firm} Limited</div><p>{thing}</p><i>${i}</i></div>`), things[:6], nil},
	{"a name after a classed label", "item", box("", 6, `<div class="r"><div class="status">{role}</div><p>{thing}</p></div>`), things[:6], nil},
	{"a heading after a link", "item", box("", 6, `<div class="r"><a href="/x/{i}">{news}</a><h3>{thing}</h3></div>`), things[:6], nil},
	{"a box after the page numbers", "product", box("", 8, card) + pageNumbers + `<div>` + span(8, 12, card) + `</div>`, things[:8], nil},
	{"a link into the entity's folder", "job", box("", 6, `<div class="r"><a href="/x/{i}">{firm}</a><p><a href="/jobs/{i}">{role}</a></p></div>`), roles[:6], nil},
	{"a name that ends its link", "package", box("", 6, `<div class="r"><a href="/p/{town}">{town}</a><p><a href="/by/{i}">{firm}</a></p></div>`), towns[:6], nil},
	{"jobs above events", "job", jobsAndEvents, roles[:5], nil},
	{"a case after its subject", "court opinion", box("", 6, `<div class="r"><div>{news}</div><p>{firm} v. {town}</p></div>`), texts(6, "{firm} v. {town}"), nil},
	{"a name after a column of types", "notice", `<table><tr><th>Type<th>About` + each(6, `<tr><td>{role}<td>{thing}`) + `</table>`, things[:6], nil},
	{"a name that its link spells", "product", box("", 6, `<div class="r"><a href="/s/{i}">{role}</a><p><a href="/p/{thing}-{i}">{thing}</a></p><i>${i}</i></div>`), things[:6], nil},
	{
		"headings with what follows them", "article", each(8, `<h3><a href="/n/{i}">{news}</a></h3><label class="status">{town}</label>`),
		headlines[:8], fields{"status": "Leeds"},
	},
}
