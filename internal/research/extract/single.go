package extract

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"errand/internal/research/extract/structured"
	"errand/internal/research/facts"
)

// A Cell cites the page that one of a row's values came from, where that is not the row's source.
type Cell struct {
	URL   string `json:"url"`
	Quote string `json:"quote"`
}

// Set gives the row a value that was read from a page's facts, with its currency if the row has none.
func (row *Row) Set(name string, v facts.Value) {
	if row.Fields == nil {
		row.Fields = map[string]any{}
	}
	row.Fields[name] = v.Value
	delete(row.Raw, name)
	if v.Text != "" && v.Text != fmt.Sprint(v.Value) {
		row.keepRaw(name, v.Text)
	}
	if v.Currency != "" && row.Fields["currency"] == nil {
		row.Fields["currency"] = v.Currency
	}
}

// RowAbout returns the row for a page's subject, with the page's main facts as its fields.
func RowAbout(page Page, about *facts.Page, entity string) Row {
	row := Row{Title: about.Title, URL: about.URL.String(), Fields: map[string]any{}, Source: Source{URL: about.URL.String(), FetchedAt: page.FetchedAt}}
	subject := facts.Subject{Entity: entity, OwnsSite: facts.IsOrganisation(entity) && about.IsHome()}
	if subject.OwnsSite {
		row.Title = about.SiteName()
	}
	for name, v := range about.Values(subject) {
		v.Currency = "" // the price's own is among the values
		row.Set(name, v)
	}
	return identify([]Row{row})[0]
}

// ReadOneOrMany is Read for a page that the caller named. If the page is about one thing of the
// entity, the result is that one row, and not the things that it mentions on the side.
func ReadOneOrMany(ctx context.Context, page Page, opts Options) (Result, error) {
	if opts.Recipe != nil || !page.IsHTML() {
		return Read(ctx, page, opts)
	}
	doc, err := page.HTML()
	if err != nil {
		return Result{}, err
	}
	res, err := Read(ctx, page, opts)
	isSettled := err != nil || res.Blocked || SaysEmpty(res.Reason) || res.Reason == reasonMissing
	hasList := len(res.Rows) > 0
	mayBeAside := opts.WasAboutOne || facts.IsOrganisation(opts.Entity)
	if isSettled || hasList && (opts.Guidance != "" || res.Next != "" || !res.Recipe.isHTML() || !mayBeAside) {
		return res, err
	}
	about := facts.Read(doc)
	titles := make([]string, min(len(res.Rows), maxTitlesChecked))
	for i := range titles {
		titles[i] = res.Rows[i].Title
	}
	// The page of a product that is withdrawn loses its price and details, and keeps its suggestions.
	isAboutOne := about.IsAbout(opts.Entity) || opts.WasAboutOne && (hasList || res.Reason == reasonOne) && about.Title != ""
	if !isAboutOne || hasList && !about.SetsAside(titles) {
		return res, nil
	}
	row := RowAbout(page, about, opts.Entity)
	if res.NeedsBrowser && len(row.Fields) == 0 {
		return res, nil
	}
	return Result{Rows: []Row{row}}, nil
}

// IsHTML reports whether the page is text to be read as markup, and not data, a PDF or a picture.
func (p *Page) IsHTML() bool {
	sniffed := http.DetectContentType(p.Body)
	hasStrayBytes := sniffed == "application/octet-stream" && strings.Contains(p.Header.Get("Content-Type"), "html")
	return (strings.HasPrefix(sniffed, "text/") || hasStrayBytes) && !structured.IsData(p.Body, p.Header.Get("Content-Type"), cmp.Or(p.URL, &url.URL{}))
}

// maxTitlesChecked is enough of a list to tell where on the page it stands.
const maxTitlesChecked = 12

// Clear takes a value out of the row, with its wording and its citation.
func (row *Row) Clear(name string) {
	delete(row.Fields, name)
	delete(row.Raw, name)
	delete(row.Cells, name)
}

// CopyValue gives the row another's value, if that has one, with its wording, its citation and its currency.
func (row *Row) CopyValue(name string, from Row) {
	held, has := from.Fields[name]
	if !has {
		return
	}
	text, _ := held.(string)
	currency, _ := from.Fields["currency"].(string)
	row.Set(name, facts.Value{Value: held, Text: cmp.Or(from.Raw[name], text), Currency: currency})
	if cell, cited := from.Cells[name]; cited {
		row.Cite(name, cell)
	}
	delete(row.Missing, name)
}

// Cite says which page a value came from.
func (row *Row) Cite(name string, cell Cell) {
	if row.Cells == nil {
		row.Cells = map[string]Cell{}
	}
	row.Cells[name] = cell
}
