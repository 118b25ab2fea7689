package columns_test

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"testing"

	"errand/internal/research/columns"
	"errand/internal/research/crawl"
	"errand/internal/research/extract"
	"errand/internal/research/query"
)

var web = map[string]string{
	"https://directory.test/alder": `<h1>Alder Works</h1><p>Employees: 82</p><a href="https://alder.test/">Website</a><footer>desk@directory.test</footer>`,
	"https://alder.test/":          `<title>Alder Works</title><nav><a href="/about">About</a> <a href="/contact">Contact</a> <a href="/imprint">Imprint</a></nav>`,
	"https://alder.test/contact":   `<h1>Contact</h1><p>hello@alder.test</p>`,
	"https://directory.test/ann":   `<h1>Ann Lee</h1><p>Website: <a href="https://alder.test/">alder.test</a></p>`,
	"https://directory.test/gone":  `<h1>Birch Hotels</h1><p>Employees: 900</p>`,
	"https://app.test/":            `<title>App</title><div id="root"></div><script src="/main.js"></script>`,
	"https://app.test/ rendered":   `<title>App</title><h1>App</h1><footer>hi@app.test <a href="https://agency.test/">Website by Agency</a></footer>`,
	"https://walled.test/":         `<title>Just a moment...</title><p>Checking your browser</p>`,
}

func fill(t *testing.T, entity string, row extract.Row, names ...string) (_ extract.Row, opened []string) {
	filler := &columns.Filler{Entity: entity, Open: func(_ context.Context, link string, render bool) (*crawl.Document, error) {
		address, _ := url.Parse(link)
		if render {
			link += " rendered"
		}
		opened = append(opened, link)
		if web[link] == "" {
			return nil, errors.New("HTTP 404")
		}
		return &crawl.Document{Page: extract.Page{URL: address, Body: []byte(web[link])}, Requested: link}, nil
	}}
	for _, name := range names {
		filler.Columns = append(filler.Columns, query.Column{Name: name})
	}
	row.Source.URL = "https://directory.test/all"
	filler.Batch(t.Context(), []*extract.Row{&row}).Fill(t.Context(), 0)
	return row, opened
}

func TestTheSearchGoesFromRowToPageToSiteAndStops(t *testing.T) {
	alder := extract.Row{Title: "Alder Works", URL: "https://directory.test/alder", Fields: map[string]any{"telephone": "(937) 555-0100"}}
	row, opened := fill(t, "company", alder, "phone", "employees", "email")
	if row.Fields["phone"] != "9375550100" || row.Fields["employees"] != 82.0 || row.Fields["email"] != "hello@alder.test" || row.Cells["email"].URL != "https://alder.test/contact" {
		t.Errorf("got %+v", row)
	}
	if !slices.Equal(opened, []string{alder.URL, "https://alder.test/", "https://alder.test/contact"}) {
		t.Errorf("opened %v", opened)
	}
}

func TestOthersPagesGiveNoValues(t *testing.T) {
	if row, _ := fill(t, "person", extract.Row{Title: "Ann Lee", URL: "https://directory.test/ann"}, "email"); row.Missing["email"] != columns.NotFound {
		t.Errorf("a person got her employer's mailbox: %+v", row)
	}
	if row, _ := fill(t, "company", extract.Row{Title: "Cedar Bank", URL: "https://directory.test/gone"}, "employees"); row.Missing["employees"] != columns.Unreadable {
		t.Errorf("a company got another's staff: %+v", row)
	}
}

func TestAShellIsRenderedAndAWallIsNoAnswer(t *testing.T) {
	if row, _ := fill(t, "company", extract.Row{Title: "App", URL: "https://app.test/"}, "email", "website"); row.Fields["email"] != "hi@app.test" || row.Fields["website"] != "https://app.test/" {
		t.Errorf("a shell gave %+v", row)
	}
	if row, _ := fill(t, "company", extract.Row{Title: "Walled", URL: "https://walled.test/"}, "email"); row.Missing["email"] != columns.Unreadable {
		t.Errorf("a wall gave %+v", row)
	}
}

func TestAnExampleMayBeAPartOfAField(t *testing.T) {
	rows := []*extract.Row{
		{Title: "Pan", Fields: map[string]any{"note": "Shipping $4.50"}},
		{Title: "Pot", Fields: map[string]any{"note": "Shipping $7.00"}},
		{Title: "Lid", Fields: map[string]any{"note": "Was $9.00"}},
	}
	filler := &columns.Filler{Columns: []query.Column{{Name: "postage", Example: &query.Example{Row: "Pan", Value: "$4.50"}}}}
	batch := filler.Batch(t.Context(), rows)
	for i, want := range []any{4.5, 7.0, nil} {
		if batch.Fill(t.Context(), i); rows[i].Fields["postage"] != want {
			t.Errorf("got %v, want %v", rows[i].Fields, want)
		}
	}
}
