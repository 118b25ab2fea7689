package extract_test

import (
	"errand/internal/research/extract"
	"strings"
	"testing"
)

// sections draws records 0 to 12 in sections of the given sizes. In the frame, {rows} is a section's records, and {town} its own word.
func sections(frame, record string, sizes ...int) (page string) {
	from := 0
	for i, size := range sizes {
		page += strings.Replace(span(i, i+1, frame), "{rows}", span(from, from+size, record), 1)
		from += size
	}
	return page
}

const (
	meetingRow  = `<tr><td>{d} March 2024<td>{news}<td><a href="/a/{i}.pdf">Agenda</a>`
	meetingHead = `<tr><th>Date<th>Subject<th>Papers`
	longNote    = `<p>{text} ` + passage + ` ` + passage + `</p>`
	jobLine     = `<li><a href="/j/{i}">{role}</a></li>`
	jobBox      = `<div class="opening"><a href="/j/{i}">{role}</a><span class="location">{town}</span></div>`
	dayLine     = `<li>{d} March 2024 - <a href="/m/{i}.pdf">{news}</a></li>`
)

// Lists that are spread over several tables or sections.
var spreadOut = []layout{
	{"a table for each year", "meeting", sections(`<h2>202{i}</h2><table>`+meetingHead+`{rows}</table>`, meetingRow, 2, 7, 3), headlines, nil},
	{"tables between notes", "meeting", sections(`<h2>{town}</h2>`+longNote+`<table>`+meetingHead+`{rows}</table>`, meetingRow, 1, 9, 2), headlines, nil},
	{
		"tables in unlike wrappers", "meeting",
		`<div class="now"><table class="a">` + meetingHead + span(0, 2, meetingRow) + `</table></div>` + each(1, longNote) +
			`<section><div><table class="b">` + meetingHead + span(2, 12, meetingRow) + `</table></div></section>`, headlines, nil,
	},
	{
		"tables whose headers differ a little", "meeting",
		`<h2>Coming</h2><table class="a">` + meetingHead + span(0, 3, meetingRow) + `</table><h2>Held</h2><div><table class="b">` + meetingHead + `<th>Minutes` +
			span(3, 12, meetingRow+`<td><a href="/m/{i}.pdf">Minutes</a>`) + `</table></div>`, headlines, nil,
	},
	{
		"tables whose columns stand in another order", "meeting",
		`<table>` + meetingHead + span(0, 6, meetingRow) + `</table><table><tr><th>Subject<th>Date<th>Papers` +
			span(6, 12, `<tr><td>{news}<td>{d} March 2024<td><a href="/a/{i}.pdf">Agenda</a>`) + `</table>`, headlines, nil,
	},
	{"tables of one or two rows", "meeting", sections(`<div class="day"><h3>{town}</h3><table>`+meetingHead+`{rows}</table></div>`, meetingRow, 1, 2, 1, 1, 2, 1, 1, 2, 1), headlines, nil},
	{"tables in closed tabs", "meeting", `<div class="tab"><table>` + meetingHead + span(0, 3, meetingRow) + `</table></div>` +
		`<div class="tab" hidden><table>` + meetingHead + span(3, 12, meetingRow) + `</table></div>`, headlines, nil},
	{"departments of bare links", "job", `<h1>Careers</h1>` + sections(`<section><h2>{firm}</h2><ul>{rows}</ul></section>`, jobLine, 3, 1, 2, 4, 2), roles, nil},
	{"departments with a blurb", "job", `<h1>Careers</h1>` + sections(`<section class="team"><h2>{firm}</h2><p>{text}</p>{rows}</section>`, jobBox, 2, 1, 2, 3, 2, 2), roles, nil},
	{"departments with a picture", "job", `<h1>Careers</h1>` + sections(`<div class="team"><img src="/t/{i}.jpg"><h2><a href="/t/{i}">{firm}</a></h2><span>{i} open</span><div>{rows}</div></div>`, jobBox, 2, 1, 2, 3, 2, 2), roles, nil},
	{"departments of mostly one", "job", `<h1>Careers</h1>` + sections(`<section class="team"><h2>{firm}</h2>{rows}</section>`, jobBox, 1, 1, 2, 1, 1, 2, 1, 1, 2), roles, nil},
	{"days with their events", "event", sections(`<div class="day"><h2>{d} March 2024</h2>{rows}</div>`, `<div class="e"><span>{i}:00 pm</span><a href="/e/{i}">{news}</a></div>`, 1, 2, 1, 2, 1, 1, 2, 2), headlines, nil},
	{"years in an accordion", "meeting", sections(`<details><summary>202{i}</summary><ul>{rows}</ul></details>`, dayLine, 2, 5, 5), headlines, nil},
	{
		"sections nested unevenly", "job",
		`<h1>Careers</h1><section><h2>Sales</h2>` + span(0, 7, jobBox) + `</section><section><h2>Works</h2>` + each(1, longNote) + `<section><h3>Yard</h3>` + span(7, 12, jobBox) + `</section></section>`, roles, nil,
	},
	{"shelves in carousels", "kettle", sections(`<div class="shelf"><h2><a href="/c/{i}">{town}</a></h2><div class="slider">{rows}</div></div>`, card, 3, 3, 3, 3), things, nil},
	{"shelves between banners", "product", sections(`<section><h2>{town}</h2>`+longNote+`<div class="grid">{rows}</div></section>`, card, 8, 2, 2), things, nil},
}

const venueEvent = `<div class="e"><a href="/venues/{i}"><b>{firm} Concert Hall and Gardens</b></a><a href="/e/{i}">`

// Lists whose records have several texts that could be taken for the title.
var titled = []layout{
	{"a venue before the name", "event", each(8, venueEvent+`{town} Jazz</a><time>{d} March 2024</time></div>`), texts(8, "{town} Jazz"), nil},
	{
		"a series at many venues", "event",
		each(6, `<div class="e"><a href="/e/{i}">Story time</a><p>{firm} Library, {town}</p></div>`) + span(6, 9, `<div class="e"><a href="/e/{i}">Chess club</a><p>{firm} Library, {town}</p></div>`),
		append(texts(6, "Story time"), texts(3, "Chess club")...), nil,
	},
	{
		"one series under its dates", "event", each(6, `<h2>{d} March 2024</h2><div class="e"><h3><a href="/e/{i}">Harbour Running Club</a></h3><p>8:00 am</p></div>`),
		texts(6, "Harbour Running Club"), nil,
	},
	{
		"a name only in a picture", "game", each(6, `<div class="g"><a href="/g/{i}"><img src="/g/{i}.jpg" alt="{thing}"></a><p>({i},0{d} English Reviews)</p></div>`), things[:6], nil,
	},
	{
		"escaped names in a script", "product",
		`<script type="application/json">{"products":` + jsonArray(6, `{"name":"{town}%20Mug","url":"/p/{i}","price":{i}}`) + `}</script>`, texts(6, "{town} Mug"), nil,
	},
	{
		"a ranking with a header for each chapter", "company",
		asArticle + `<h1>The best agencies</h1>` + each(4, `<section><header><h2>#{i} {firm}</h2></header>`+paragraph+paragraph+`</section>`), firms[:4], nil,
	},
	{
		"numbered cards with long texts", "item",
		each(6, `<div class="box"><div class="top"><h2>{i}. <a href="/h/{i}">{firm}</a></h2></div><b>${i}00</b><p>{text}</p></div>`),
		firms[:6], fields{"rank": "1.", "price": 100.0, "currency": "USD", "description": "Leeds report. " + passage},
	},
	{
		"a file number before the name", "court opinion", box("", 6, `<li><a href="/o/{i}.pdf">Case No. 24-00{i}: {firm} v. {town}</a></li>`),
		texts(6, "{firm} v. {town}"), fields{"number": "24-001"},
	},
	{"a model's number in its name", "product", each(6, `<div class="p"><a href="/p/{i}">KX-10{i} - {thing}</a><b>${i}</b></div>`), texts(6, "KX-10{i} - {thing}"), nil},
	{
		"pinned threads built otherwise", "thread",
		`<table><tr><th>Board<th>Views` + span(0, 3, `<tr><td><a class="title" href="/t/{i}">{news}</a><td>{i}`) +
			span(3, 12, `<tr><td><a href="/t/{i}"><p class="title">{news}</p><p class="brief">{role} asks about it</p></a><td>{i}`) + `</table>`,
		headlines, nil,
	},
	{"a column of authors", "book", `<table><tr><th>Author<th>Work` + each(6, `<tr><td><a href="/w/{i}">{firm} and {role}</a><td>{thing}`) + `</table>`, things[:6], nil},
	{
		"dates beside talk of the entity", "Repair Cafe",
		`<h1>Repair Cafe Norland</h1><section><h2>What is a Repair Cafe?</h2>` + each(10, `<div class="text">Bring a lamp or a coat to the Repair Cafe in {town}.</div>`) +
			`</section><section><h2>Come and see us</h2>` + each(6, `<a href="/{i}/"><div class="text">{d} March</div><div class="text">{town}</div></a>`) +
			`</section><section><h2>News</h2>` + each(5, `<div class="text">{news}</div>`) + `</section>`, towns[:6], nil,
	},
	{"a byline in bold", "article", each(6, `<div class="p"><p>{thing}</p>by <a href="/{town}"><b>{firm}</b></a></div>`), things[:6], nil},
	{
		"a date, a time and a name", "meeting", `<h1>Meetings</h1><ul>` + each(6, `<li>Tuesday, March {d}, 2024 at 6:30 p.m. - {firm} Committee</li>`) + `</ul>`,
		texts(6, "{firm} Committee"), fields{"date": "2024-03-13", "time": "6:30 p.m."},
	},
	{
		"a name, then its date and hours", "meeting", `<h1>Meetings</h1>` + each(6, `<p>{firm} Committee, {d} March 2024, 6:00 - 8:00 pm</p>`),
		texts(6, "{firm} Committee"), fields{"date": "2024-03-13", "time": "6:00 - 8:00 pm"},
	},
	{"a date that leads a link", "notice", `<ul>` + each(6, `<li><a href="/n/{i}">03/{d}/2024 - {news}</a></li>`) + `</ul>`, headlines[:6], fields{"date": "2024-03-13"}},
	{
		"a date within a link's name", "meeting", `<ul>` + each(6, `<li><a href="/n/{i}">{firm} minutes, {d} March 2024</a></li>`) + `</ul>`,
		texts(6, "{firm} minutes, {d} March 2024"), fields{"date": "2024-03-13"},
	},
	{
		"a date and a place on one line", "event", each(6, `<div class="e"><h3><a href="/e/{i}">{news}</a></h3><p>{d} March 2024 19:30 {firm} Hall</p></div>`),
		headlines[:6], fields{"date": "2024-03-13", "time": "19:30", "text": "Alder & Finch Hall"},
	},
	{
		"a ranking above related posts", "company",
		`<meta property="og:type" content="article"><article><h1>Top 6 Design Agencies of the Year</h1><h2>How we chose</h2>` + each(2, `<p>{text}</p>`) +
			each(6, `<h2>{i}. {firm}</h2><p>{text}</p><p>{text}</p><p>{text}</p>`) + `<h2>Conclusion</h2><p>` + passage + `</p></article><div>` +
			each(9, `<div class="agency-post"><img src="/t/{i}.jpg"><h3><a href="/n/{i}">{news}</a></h3><time>{d} March 2024</time></div>`) + `</div>`,
		firms[:6], fields{"rank": 1.0, "description": strings.TrimSpace(strings.Repeat("Leeds report. "+passage+" ", 3))},
	},
	{
		"cards beside a map", "property",
		each(4, card) + `<script type="application/json">{"pins":` + jsonArray(30, `{"name":"{thing} {i}","url":"/p/{i}","price":{i}.5,"lat":51.{i},"lng":0.{i}}`) + `}</script>`,
		things[:4], firstCard,
	},
}

// Lists as public bodies, venues and directories write them.
var everyday = []layout{
	{
		"meetings on lines between breaks", "meeting", `<h1>Board meetings</h1><p>` + each(8, `Thursday, March {d}, 2024, 9:00 a.m., {firm} Committee<br>`) + `</p>`,
		texts(8, "{firm} Committee"), fields{"date": "2024-03-13", "time": "9:00 a.m."},
	},
	{
		"a date and a name in one cell", "meeting",
		`<table><tr><th>Meeting<th>Agenda` + each(6, `<tr><td>03/{d}/2024 6:00 PM {firm} Committee<td><a href="/a/{i}.pdf">Agenda</a>`) + `</table>`,
		texts(6, "{firm} Committee"), nil,
	},
	{
		"a dated heading with its papers", "meeting",
		each(6, `<div class="m"><h3>March {d}, 2024 - {firm} Committee</h3><ul><li><a href="/a/{i}.pdf">Agenda for the meeting in {town}</a><li><a href="/m/{i}.pdf">Minutes of the meeting in {town}</a></ul></div>`),
		texts(6, "{firm} Committee"), nil,
	},
	{
		"a bold date, then the name", "meeting", `<h1>Meetings</h1>` + each(6, `<p><strong>March {d}, 2024</strong> - 10:00 a.m. - {firm} Committee</p>`),
		texts(6, "{firm} Committee"), nil,
	},
	{
		"opinions with a judge", "court opinion",
		`<table><tr><td><b>Date<td><b>No.<td><b>Matter<td><b>Judge` + each(6, `<tr><td>03/{d}/2024<td><a href="/o/{i}.pdf">24-00{i}</a><td>In re {firm}<td>The Honourable {role}`) + `</table>`,
		texts(6, "In re {firm}"), nil,
	},
	{
		"opinions under their dates", "court opinion",
		sections(`<p><b>March {d}, 2024</b></p><blockquote>{rows}</blockquote>`, `<p><a href="/o/{i}.pdf">24-00{i}</a> {firm} v. {town}</p>`, 3, 1, 4, 2, 2), texts(12, "{firm} v. {town}"), nil,
	},
	{
		"papers with their authors first", "paper",
		each(6, `<div class="pub"><span class="authors">{firm}, {role} and {town} Smith</span> <span>{thing}</span> <span class="venue">Proceedings of the {town} Society</span> <a href="/{i}.pdf">PDF</a></div>`),
		things[:6], nil,
	},
	{
		"books with a linked author", "book",
		each(6, `<div class="b"><a href="/book?id={i}"><img src="/c/{i}.jpg"></a><div>{town}</div><a href="/search?author={i}">{firm} Junior</a><span>${i}.99</span></div>`), towns[:6], nil,
	},
	{
		"posts under their author's heading", "article",
		each(6, `<article><h4><a href="/@{town}">{firm}</a></h4><a href="/p/{news}"><h2>{news}</h2></a><time>{d} March 2024</time></article>`), headlines[:6], nil,
	},
	{
		"gigs under a venue's heading", "event",
		each(6, `<div class="gig"><h3 class="venue-name"><a href="/v{i}">{firm} Hall</a></h3><div class="event-title"><a href="/g{i}">{town} Quartet</a></div><time>{d} March 2024</time></div>`),
		texts(6, "{town} Quartet"), nil,
	},
	{
		"threads with the last poster", "topic",
		`<table>` + each(8, `<tr><td><a href="member.php?u={i}"><b>{firm}</b></a><td><a href="showthread.php?t={i}">{town} help</a><td>{d}`) + `</table>`, texts(8, "{town} help"), nil,
	},
	{
		"staff by department", "person",
		sections(`<div class="dept"><h2>{town} office</h2>{rows}</div>`, `<div class="p"><h4>{firm}</h4><p>{role}</p><a href="mailto:p{i}@example.test">Email</a></div>`, 2, 3, 1, 2, 2, 2), firms, nil,
	},
	{
		"a menu by course", "dish",
		sections(`<section><h2>{town} plates</h2><p>{news}</p><ul>{rows}</ul></section>`, `<li><b>{thing}</b> <i>${i}.50</i></li>`, 2, 3, 2, 2, 1, 2), things, nil,
	},
	{
		"members by letter", "member", sections(`<div class="letter"><h3>{i}</h3><ul>{rows}</ul></div>`, `<li><a href="https://f{i}.test/">{firm}</a></li>`, 2, 3, 1, 2, 2, 2), firms, nil,
	},
	{
		"a programme by day", "session",
		sections(`<div class="day"><h2>{d} March 2024</h2><table>{rows}</table></div>`, `<tr><td>{d}:00<td>{news}<td>Room {i}`, 2, 3, 2, 3, 2), headlines, nil,
	},
	{
		"a ranking without numbers", "company",
		asArticle + `<article><h1>The 6 Best Design Agencies of the Year</h1>` + each(2, paragraph) + each(6, `<h2>{firm}</h2>`+paragraph+paragraph) + `</article><h3>More to read</h3>` + box("", 9, datedTeaser),
		firms[:6], nil,
	},
	{
		"firms with their open jobs", "company",
		sections(`<div class="c"><img src="/l/{i}.png"><h2><a href="/c/{i}">{firm}</a></h2><ul>{rows}</ul></div>`, jobLine, 2, 3, 2, 3, 2), firms[:5], nil,
	},
	{
		"a copy for small screens", "product", `<div>` + each(6, card) + `</div><div class="d-none">` + each(6, strings.ReplaceAll(card, "/p/{i}", "/p/{i}?m")) + `</div>`, things[:6], nil,
	},
}

func TestSectionsWithTheClassOfTheirRecordsAreNoRows(t *testing.T) {
	const board = `<li class="board unread"><div class="row"><h2><a href="/f/{i}">{thing}</a></h2><p>{news}</p><time>{d} March 2024</time></div></li>`
	var sections string
	for i, name := range towns[:3] {
		boards := span(4*i, 4*i+3, board) + span(4*i+3, 4*i+4, strings.Replace(board, "board", "link", 1))
		sections += `<li class="group unread"><div class="head"><h2><a href="/g/` + name + `">` + name + `</a> <span>Threads</span></h2></div><ol class="boards">` + boards + `</ol></li>`
	}
	for _, entity := range []string{"forum", "section", "item"} {
		equal(t, entity, titles(read(t, site(`<ol>`+sections+`</ol>`), extract.Options{Entity: entity}).Rows), things)
	}
}
