package extract_test

// The parts that the pages in guards_test.go are made of.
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
