package extract_test

import (
	"fmt"
	"net/url"
	"testing"

	"errand/internal/research/extract"
)

func TestAHomeIsCalledByTheAddressThatItsPageIsNamedAfter(t *testing.T) {
	page := "<h1>For sale</h1><ul>"
	for n, street := range []string{"Alder", "Birch", "Cedar", "Dogwood", "Elm", "Fir"} {
		page += fmt.Sprintf(`<li class="card"><p>Lovely %s garden views</p><b class="price">$4%d0,000</b>
			<a class="address" href="/OR/Salem/1%[2]d0-%[1]s-Road/%[2]d">1%[2]d0 %[1]s Road, Salem, OR</a></li>`, street, n)
	}
	address, _ := url.Parse("https://homes.example/salem")
	list, err := extract.Read(t.Context(), extract.Page{URL: address, Body: []byte(page)}, extract.Options{Entity: "house"})
	if err != nil || len(list.Rows) != 6 || list.Rows[0].Title != "100 Alder Road, Salem, OR" {
		t.Errorf("got %+v, %v", list.Rows, err)
	}
}

func TestAPostIsNotCalledByItsTimeOrItsSignature(t *testing.T) {
	const (
		post = `<li class="entry"><div class="head"><span class="date">{d} March 2024, <span class="time">0{i}:1{i} PM</span></span></div>
			<a class="username" href="/member.php?u={i}">{firm}</a><div class="body">{text}</div>`
		signature = `<div class="sig"><a href="https://site{i}.example/">{thing}</a></div>`
	)
	thread := site(`<ol>` + span(0, 3, post+signature) + span(3, 8, post) + `</ol>`)
	for _, entity := range []string{"post", "item", "reply"} {
		equal(t, entity, titles(read(t, thread, extract.Options{Entity: entity}).Rows), firms[:8])
	}
}
