package extract_test

import "strings"

func texts(n int, template string) []string { return strings.Split(each(n, "|"+template)[1:], "|") }

var (
	intro = `<h1>Welcome</h1><p>` + passage + `</p><p>` + passage + `</p>`
	cases = texts(8, "{firm} v. {town}")
	days  = texts(8, "March {d}, 2024")
)

const (
	term     = `<dt>{thing}</dt><dd>{news}</dd>`
	pageHit  = `<div class="page"><h3><a href="/r/{i}">{news}</a></h3><p>{text}</p></div>`
	videoHit = `<article class="video"><img src="/v/{i}.jpg"><div><h3><a href="/r/{i}">{news}</a></h3><span>3:{d}</span></div></article>`
	day      = `<td><span>{i}</span><div class="event"><a href="/e/{i}">{news}</a></div>`
	speaker  = `<div class="speaker"><img src="/s/{i}.jpg"><h4>{firm}</h4><span>{role}</span></div>`
)

// Lists written by hand, or by a template that lets its records differ.
var irregular = []layout{
	{
		"a glossary under letters", "term",
		`<h2>A</h2><dl>` + span(0, 4, term) + `</dl><h2>B</h2><dl>` + span(4, 7, term) + `</dl><h2>C</h2><dl>` + span(7, 12, term) + `</dl>`,
		things, nil,
	},
	{
		"runs of labelled lines", "tender",
		each(5, `<p><b>Number:</b> T-{i}</p><p><b>Title:</b> {news}</p><p><b>Closes:</b> {d} March 2024</p>`),
		headlines[:5], fields{"number": "T-1", "closes": "2024-03-13"},
	},
	{
		"citations", "paper",
		`<ul>` + each(8, `<li>{firm} and colleagues. <b>{news}</b>. In the Proceedings of the {town} Society, 2024. [<a href="/{i}.pdf">pdf</a>]</li>`) + `</ul>`,
		headlines[:8], nil,
	},
	{
		"short lines around links", "listing",
		`<h1>Listings</h1><div>` + each(12, `Mar {d} - <a href="/ad/{i}">{thing}</a> - ${i}<br>`) + `</div>`, things, nil,
	},
	{
		"an index of files", "file",
		`<h1>Files</h1><pre>` + each(8, `<a href="{town}.zip">{town}.zip</a>     2024-03-{d} 10:22  {i}K`+"\n") + `</pre>`, texts(8, "{town}.zip"), nil,
	},
	{
		"results of two kinds", "result",
		`<div>` + span(0, 2, pageHit) + span(2, 3, videoHit) + span(3, 4, pageHit) + span(4, 6, videoHit) + span(6, 7, pageHit) + span(7, 8, videoHit) + span(8, 9, pageHit) + `</div>`,
		headlines[:9], nil,
	},
	{
		"some names without a link", "member",
		`<h1>Members</h1><ul>` + span(0, 10, `<li><a href="https://f{i}.test/">{firm}</a></li>`) + span(10, 12, `<li>{firm}</li>`) + `</ul>`, firms, nil,
	},
	{
		"some entries without a link", "member",
		`<h1>Members</h1><ul>` + span(0, 10, `<li><a href="/m/{i}">{firm}</a>, {town}</li>`) + span(10, 12, `<li>{firm}, {town}</li>`) + `</ul>`,
		append(firms[:10:10], "Kestrel Optics, Bilbao", "Lumen Works, Basel"), nil,
	},
	{
		"a total below", "company",
		`<table><tr><th>Company<th>Town<th>Staff` + each(6, `<tr><td>{firm}<td>{town}<td>{d}`) + `<tr><td>Total<td><td>93</table>`, firms[:6], nil,
	},
	{
		"a week of a calendar", "event",
		`<table><tr>` + span(0, 7, day) + `<tr>` + span(7, 12, day) + `<td>13<td>14</table>`, headlines, nil,
	},
	{
		"people in tabs", "speaker",
		`<div class="tab">` + span(0, 4, speaker) + `</div><div class="tab" hidden>` + span(4, 8, speaker) + `</div><div class="tab" hidden>` + span(8, 12, speaker) + `</div>`,
		firms, nil,
	},
	{
		"a wordy menu above the heading", "job",
		`<div>` + each(24, `<a class="x1" href="/m/{i}"><div>{thing} {i}</div><div class="x2">{news}</div></a>`) + `</div><h1>Careers</h1><div>` +
			each(2, `<a class="x3" href="/careers/{i}"><h3>{role}</h3><span>{town}</span></a>`) + `</div>`,
		roles[:2], nil,
	},
	{
		"a code in a heading", "product",
		each(6, `<div class="p"><a class="category-name" href="/p/{i}">{thing} from {firm}</a><h5>Item Number: K-{i}</h5><b>${i}</b></div>`),
		texts(6, "{thing} from {firm}"), nil,
	},
	{"dates alone", "meeting", intro + `<h2>Schedule</h2><ul>` + each(8, `<li>March {d}, 2024</li>`) + `</ul>`, days, nil},
	{
		"dates with documents", "meeting",
		intro + span(0, 5, `<p><strong>March {d}, 2024</strong> <a href="/a{i}.pdf">Agenda</a> | <a href="/m{i}.pdf">Minutes</a></p>`) + span(5, 8, `<p><strong>March {d}, 2024</strong></p>`),
		days, nil,
	},
	{
		"dates with lists of documents", "meeting",
		intro + each(8, `<h3>March {d}, 2024</h3><ul><li><a href="/a{i}.pdf">Agenda</a></li><li><a href="/m{i}.pdf">Minutes</a></li><li><a href="/s{i}.pdf">Slides</a></li></ul>`),
		days, nil,
	},
	{"lines of plain text", "meeting", intro + `<p>` + each(8, `March {d}, 2024<br>`) + `</p>`, days, nil},
	{
		"opinions as paragraphs", "court opinion",
		intro + each(8, `<p><a href="/o/{i}.pdf">2301{d}</a> <b>{firm} v. {town}</b> 03/{d}/2024<br>{text}</p>`),
		cases, fields{"number": 230113.0, "date": "2024-03-13", "description": "Leeds report. " + passage},
	},
	{
		"a table for each record", "court opinion",
		each(8, `<table><tr><td>Case:</td><td>{firm} v. {town}</td></tr><tr><td>Filed:</td><td>03/{d}/2024</td></tr><tr><td>Judge:</td><td>{town}</td></tr></table><br>`),
		cases, fields{"filed": "2024-03-13", "judge": "Leeds"},
	},
	{
		"a summary row under each", "court opinion",
		`<table><tr><th>No.</th><th>Case</th><th>Filed</th></tr>` +
			each(8, `<tr><td>A-{i}</td><td><a href="/o/{i}">{firm} v. {town}</a></td><td>03/{d}/2024</td></tr><tr><td colspan="3">{text}</td></tr>`) + `</table>`,
		cases, fields{"no": "A-1", "filed": "2024-03-13", "description": "Leeds report. " + passage},
	},
	{
		"date bands in a table", "court opinion",
		`<table><tr><td colspan="2">March 13, 2024</td></tr>` + span(0, 1, opinionRow) + `<tr><td colspan="2">March 14, 2024</td></tr>` + span(1, 5, opinionRow) +
			`<tr><td colspan="2">March 15, 2024</td></tr>` + span(5, 8, opinionRow) + `</table>`,
		cases, fields{"text": "No. 24-1", "date": "2024-03-13"},
	},
	{
		"a table for each day", "court opinion",
		`<h3>March 13, 2024</h3><table>` + span(0, 3, opinionRow) + `</table><h3>March 14, 2024</h3><table>` + span(3, 4, opinionRow) +
			`</table><h3>March 15, 2024</h3><table>` + span(4, 8, opinionRow) + `</table>`,
		cases, fields{"text": "No. 24-1", "date": "2024-03-13"},
	},
	{
		"a title above the header", "company",
		`<table><tr><td colspan="3"><b>Members in 2024</b></td></tr><tr><td><b>Firm</b></td><td><b>Seat</b></td><td><b>Since</b></td></tr>` +
			each(6, `<tr><td>{firm}</td><td>{town}</td><td>19{d}</td></tr>`) + `</table>`,
		firms[:6], fields{"seat": "Leeds", "since": 1913.0},
	},
	{
		"one row under a header", "job",
		`<h1>Jobs</h1><table><thead><tr><th>Position</th><th>Town</th><th>Closes</th></tr></thead>` + each(1, `<tr><td><a href="/j/{i}">{role}</a></td><td>{town}</td><td>{d} March 2024</td></tr>`) + `</table>`,
		roles[:1], fields{"town": "Leeds", "closes": "2024-03-13"},
	},
	{
		"chapters of uneven length", "event",
		span(0, 2, `<h3>{news}</h3><p>{d} March 2024</p><p>{text}</p>`) + span(2, 3, `<h3>{news}</h3><p>{d} March 2024</p><p>{text}</p><p>{text}</p><p><a href="/t">Tickets</a></p>`) +
			span(3, 4, `<h3>{news}</h3><p>{d} March 2024</p>`) + span(4, 6, `<h3>{news}</h3><p>{d} March 2024</p><p>{text}</p><p>{text}</p>`),
		headlines[:6], nil,
	},
	{
		"entries with no facts", "company",
		`<h1>Member companies</h1>` + each(8, `<h3>{firm}</h3><p>{text}</p><p><a href="https://f{i}.test/">Website</a></p>`),
		firms[:8], nil,
	},
	{
		"unlinked cards", "person",
		`<h1>Who we are</h1>` + each(6, `<div><img src="/f/{i}.jpg"><p><b>{firm}</b></p><p>{role}</p></div>`),
		firms[:6], nil,
	},
	{
		"picture left, then right", "product",
		span(0, 1, zig) + span(1, 2, zag) + span(2, 3, zig) + span(3, 4, zag) + span(4, 5, zig) + span(5, 6, zag),
		things[:6], firstCard,
	},
	{
		"columns of a masonry", "article",
		`<div class="left">` + span(0, 3, teaser) + `</div><div class="middle">` + span(3, 5, teaser) + `</div><div class="right">` + span(5, 8, teaser) + `</div>`,
		headlines[:8], nil,
	},
	{
		"large items, then small", "article",
		`<div class="top-stories">` + span(0, 2, `<div class="big"><img src="/i/{i}.jpg"><h2><a href="/n/{i}">{news}</a></h2><p>{text}</p></div>`) + `</div><div class="rest">` + span(2, 10, teaser) + `</div>`,
		headlines[:10], nil,
	},
	{
		"a longer side list", "article",
		`<div class="c1"><h1>News</h1>` + span(0, 4, `<div><h2><a href="/n/{i}">{news}</a></h2><p>{d} March 2024</p><p>{text}</p></div>`) + `</div>` +
			`<div class="c2"><h3>Archive</h3><ul>` + each(60, `<li><a href="/a/{i}">March 19{d}</a> ({i})</li>`) + `</ul></div>`,
		headlines[:4], nil,
	},
	{
		"a link drawn over the card", "product",
		each(6, `<div><a href="/p/{i}" aria-label="{thing}"></a><div>{firm}</div><div>{thing}</div><div>${i}.50</div></div>`),
		things[:6], nil,
	},
	{
		"the company in the heading", "job",
		each(6, `<li><a href="/jobs/{i}"><h4>{firm}</h4><h3>{role}</h3><span>{town}</span></a></li>`),
		roles[:6], nil,
	},
	{
		"custom elements", "product",
		`<product-grid>` + each(6, `<product-tile><tile-name><a href="/p/{i}">{thing}</a></tile-name><tile-price>${i}.50</tile-price></product-tile>`) + `</product-grid>`,
		things[:6], fields{"price": 1.5, "currency": "USD"},
	},
	{
		"a month's calendar", "event",
		`<table><tr><th>Mon</th><th>Tue</th><th>Wed</th></tr><tr><td>1` + span(0, 2, happening) + `</td><td>2</td><td>3` + span(2, 3, happening) +
			`</td></tr><tr><td>8</td><td>9` + span(3, 5, happening) + `</td><td>10` + span(5, 6, happening) + `</td></tr><tr><td>15</td><td>16</td><td>17</td></tr></table>`,
		headlines[:6], nil,
	},
	{
		"citations", "publication",
		`<h1>Publications</h1><ol>` + each(6, `<li>{firm}, {town} University and others (20{d}). <a href="/p/{i}.pdf">{news}</a>. <i>Journal of {thing}</i>, {i}({d}), pages 1 to {d}, with a foreword by the editors.</li>`) + `</ol>`,
		headlines[:6], nil,
	},
	{
		"a kicker above the headline", "article",
		each(6, `<div><h4><a href="/category/{i}">{town}</a></h4><a href="/n/{i}"><div>{news}</div></a><p>{text}</p></div>`),
		headlines[:6], nil,
	},
	{
		"the maker above the name", "product",
		each(6, `<div><a href="/p/{i}"><img src="/i/{i}.jpg" alt="{thing}"><b>{firm}</b><p>{thing}</p></a><span>${i}.50</span></div>`),
		things[:6], nil,
	},
	{
		"short names and long summaries", "package",
		each(6, `<a href="/project/lib{town}/"><span>lib{town}</span><span>1.{i}.0</span><p>{news} for small teams</p></a>`),
		texts(6, "lib{town}"), nil,
	},
	{
		"names in the first column", "person",
		`<table>` + each(6, `<tr><td>{town} Smith</td><td>{role} at {firm}</td><td><a href="mailto:p{i}@example.test">p{i}@example.test</a></td></tr>`) + `</table>`,
		texts(6, "{town} Smith"), nil,
	},
	{
		"the case beside its linked file", "court opinion",
		`<table><tr><th>Opinion</th><th>Appellant and respondent</th><th>Summary</th></tr>` +
			each(8, `<tr><td><a href="/o/{i}.pdf">Opinion-CV{d}-final.pdf</a></td><td>{firm} v. {town}</td><td>{news}</td></tr>`) + `</table>`,
		cases, nil,
	},
	{
		"one meeting's name on every date", "meeting",
		`<table><tr><th>Date</th><th>Meeting</th><th>Place</th></tr>` + each(4, `<tr><td>March {d}, 2024</td><td>Board of Directors</td><td>{i} Mill Lane, {town}</td></tr>`) +
			span(4, 6, `<tr><td>March {d}, 2024</td><td>Finance Committee</td><td>{i} Mill Lane, {town}</td></tr>`) + `</table>`,
		append(texts(4, "Board of Directors"), texts(2, "Finance Committee")...), nil,
	},
	{
		"an address beside the name", "company",
		each(6, `<div><div>{firm}</div><div>{i} Mill Lane, {town}, West Riding, LS{i} 4AB</div><a href="https://maps.test/?q={i}">Directions to {i} Mill Lane</a></div>`),
		firms[:6], nil,
	},
	{
		"the last poster's name is linked too", "topic",
		`<table>` + each(6, `<tr><td><a href="/member/{i}"><b>{town}_{d}</b></a></td><td><a href="/t/{i}">{news}</a></td><td>{d}</td></tr>`) + `</table>`,
		headlines[:6], nil,
	},
	{
		"a result's address above its title", "search result",
		each(6, `<div><a href="https://www.site{i}.test/news/{town}"><cite>https://www.site{i}.test/news/{town}</cite></a><a href="https://www.site{i}.test/news/{town}">{news}</a><div>{text}</div></div>`),
		headlines[:6], nil,
	},
	{
		"a restaurant's menu", "dish",
		`<div class="menu">` + each(8, `<div class="menu-item"><h4>{thing}</h4><p>With {town} sauce</p><span>£{d}</span></div>`) + `</div>`,
		things[:8], nil,
	},
}

const (
	opinionRow = `<tr><td>No. 24-{i}</td><td><a href="/o/{i}.pdf">{firm} v. {town}</a></td></tr>`
	teaser     = `<article><h3><a href="/n/{i}">{news}</a></h3><time>{d} March 2024</time></article>`
	zig        = `<section><div class="half"><img src="/img/{i}.jpg"></div><div class="half"><h3>{thing}</h3><p>${i}.50</p><a href="/p/{i}">Buy</a></div></section>`
	zag        = `<section><div class="half"><h3>{thing}</h3><p>${i}.50</p><a href="/p/{i}">Buy</a></div><div class="half"><img src="/img/{i}.jpg"></div></section>`
)
