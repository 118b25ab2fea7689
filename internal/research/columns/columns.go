// Package columns fills the columns that a caller names, for rows that are already there.
//
// For each row it looks in the row's own fields, then on the row's own page, then on the home,
// about, contact and imprint pages of the row's own site, and stops when the columns are filled.
// Package facts reads each page. This package decides which pages to open, and has the first few
// of each site compared (sample.go). It pays for nothing and stores nothing: Filler.Open does that.
//
// Start at Batch.Fill.
package columns

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"errand/internal/research/crawl"
	"errand/internal/research/extract"
	"errand/internal/research/facts"
	"errand/internal/research/query"
)

// MaxPagesPerRow is a row's own page, and its site's home, about, contact and imprint pages.
const MaxPagesPerRow = 5

// ErrCeiling is what Filler.Open returns when no money is left for a page.
var ErrCeiling = errors.New("the ceiling is reached")

// Why a row has no value for a column. A column that is neither filled nor missing was left unread by the ceiling.
const (
	NotFound   = "not_found"  // the row's pages do not say
	Unreadable = "unreadable" // a page that might say could not be read
)

// A Filler fills the same columns for many rows.
type Filler struct {
	Entity  string
	Columns []query.Column
	// Open fetches a page, or renders it in the browser. It is called from many goroutines.
	Open func(ctx context.Context, link string, render bool) (*crawl.Document, error)
	// Point, if set, is asked for the values that the rules did not find.
	Point func(context.Context, Question) []Pointer
	// Lessons holds what each column's example showed, by the column's name. Batch adds to it.
	Lessons map[string]*Lesson
	// Recipes holds what comparing a host's pages showed, by host and column. An earlier run's serve where too few pages can be compared now.
	Recipes map[string]map[string]*facts.Recipe
	// Trusted says that each row's link is known to be its own site, whatever the site calls itself.
	Trusted bool

	sites map[string]*site
}

// A page is one that was opened for a row.
type page struct {
	*facts.Page
	subject facts.Subject
}

// A visit is the search for one row's values.
type visit struct {
	*Batch
	row     *extract.Row
	wanted  []query.Column
	read    []page
	trouble error // why a page that might have had a value was not read
}

// Fill fills the columns of one of the batch's rows, which it changes. Different rows may be filled at the same time.
func (b *Batch) Fill(ctx context.Context, index int) {
	v := &visit{Batch: b, row: b.rows[index]}
	v.wanted = slices.DeleteFunc(slices.Clone(b.Columns), v.takeFromRow)
	if link := b.links[index]; link != "" && len(v.wanted) > 0 {
		v.readOwnPage(ctx, link)
	}
	if len(v.wanted) > 0 && !errors.Is(v.trouble, ErrCeiling) {
		v.readOwnSite(ctx)
	}
	if len(v.wanted) > 0 && b.Point != nil {
		v.askModel(ctx)
	}
	for _, c := range b.Columns {
		delete(v.row.Missing, c.Name)
	}
	if errors.Is(v.trouble, ErrCeiling) || len(v.wanted) == 0 {
		return
	}
	if v.row.Missing == nil {
		v.row.Missing = map[string]string{}
	}
	for _, c := range v.wanted {
		v.row.Missing[c.Name] = NotFound
		if v.trouble != nil {
			v.row.Missing[c.Name] = Unreadable
		}
	}
}

// takeFromRow fills a column from a field that the row has, and reports whether it could.
func (v *visit) takeFromRow(c query.Column) bool {
	field, taught := v.fieldFor(c), v.Lessons[c.Name]
	if taught != nil && taught.Recipe != nil && taught.Host == hostOf(v.row.URL) {
		// The example says that the value stands on the row's page, whatever the list calls by its name.
		v.row.Clear(c.Name)
		return false
	}
	if taught != nil && taught.Field != "" {
		field = taught.Field
		if taught.Margins != (facts.Margins{}) {
			return v.takePart(c, taught)
		}
	}
	if field == "" && v.row.Title != "" && facts.NamesSubject(c, facts.Subject{Entity: v.Entity}) {
		setValue(v.row, c.Name, facts.Value{Value: v.row.Title, Text: v.row.Title})
		return true
	}
	if c.Name == "url" && v.row.URL != "" {
		return true
	}
	held, has := v.row.Fields[field]
	if !has {
		return false
	}
	found := facts.Value{Value: held, Text: wording(v.row, field)}
	if text, isText := held.(string); isText && (field != c.Name || c.Type != "") {
		found, has = facts.Parse(c, text)
		if !has {
			return field == c.Name // what the list says under this name is never thrown away
		}
		found.Text = wording(v.row, field)
	}
	if field != c.Name || found.Value != held {
		v.row.Set(c.Name, found)
		if cell, cited := v.row.Cells[field]; cited {
			v.row.Cells[c.Name] = cell
		}
	}
	return true
}

// takePart fills a column from the part of a field that its example was.
func (v *visit) takePart(c query.Column, taught *Lesson) bool {
	text, hasMargins := taught.Margins.Cut(wording(v.row, taught.Field))
	found, ok := facts.Parse(c, text)
	if ok && hasMargins {
		v.row.Set(c.Name, found)
		return true
	}
	if taught.Field == c.Name { // its value is a part already, or is all that the list says
		return v.row.Fields[c.Name] != nil
	}
	v.row.Clear(c.Name)
	return false
}

// fieldFor returns the row's field that is named most like a column, or "".
func (v *visit) fieldFor(c query.Column) (best string) {
	if _, has := v.row.Fields[c.Name]; has {
		return c.Name
	}
	surest := 0.8 // a field whose name only has the column's word in it is something else
	for _, field := range slices.Sorted(maps.Keys(v.row.Fields)) {
		if fit := v.fits[c.Name][field]; fit > surest {
			best, surest = field, fit
		}
	}
	return best
}

func (v *visit) readOwnPage(ctx context.Context, link string) {
	own, recipes, err := v.ownPage(ctx, v.row, link)
	if err != nil {
		v.trouble = err
		return
	}
	v.take(own, recipes)
}

// take fills the columns that a page has values for.
func (v *visit) take(p page, recipes map[string]*facts.Recipe) {
	v.read = append(v.read, p)
	v.wanted = slices.DeleteFunc(v.wanted, func(c query.Column) bool {
		found, ok := p.Find(v.Lessons[c.Name].widen(c), p.subject, recipes[c.Name])
		if ok {
			v.set(c, found, p)
		}
		return ok
	})
}

func (v *visit) set(c query.Column, found facts.Value, from page) {
	v.row.Set(c.Name, found)
	if address := from.URL.String(); address != v.row.Source.URL {
		v.row.Cite(c.Name, extract.Cell{URL: address, Quote: found.Quote})
	}
}

// readOwnSite goes on to the site that the row has to itself, if it has one.
func (v *visit) readOwnSite(ctx context.Context) {
	if len(v.read) == 0 || !v.read[0].subject.OwnsSite {
		link := v.website()
		if link == "" {
			return
		}
		home, err := v.open(ctx, v.row, link, nil)
		if err != nil {
			v.trouble = err
			return
		}
		if !home.subject.OwnsSite {
			return // a product's maker or a person's employer
		}
		v.take(home, nil)
	}
	home := v.read[len(v.read)-1]
	for _, link := range home.DetailPages(v.wanted) {
		if len(v.wanted) == 0 || errors.Is(v.trouble, ErrCeiling) {
			return
		}
		details, err := v.open(ctx, v.row, link, nil)
		if err != nil {
			v.trouble = err
		} else if hostOf(details.URL.String()) == hostOf(home.URL.String()) {
			v.take(page{details.Page, home.subject}, nil)
		}
	}
}

// website returns the address that the row, or else its own page, gives as the row's website.
func (v *visit) website() string {
	column := query.Column{Name: "website"}
	for _, field := range []string{"website", "domain", "homepage", "web"} {
		if text, isText := v.row.Fields[field].(string); isText {
			if found, ok := facts.Parse(column, text); ok && hostOf(found.Value.(string)) != hostOf(v.row.URL) {
				return found.Value.(string)
			}
		}
	}
	if len(v.read) > 0 {
		if found, ok := v.read[0].Find(column, v.read[0].subject, v.recipesFor(v.read[0].URL.String())[websiteRecipe]); ok {
			return found.Value.(string)
		}
	}
	return ""
}

// setValue gives a row a value, unless that would only repeat its title under the same name.
func setValue(row *extract.Row, name string, v facts.Value) {
	if name != "title" || v.Value != row.Title {
		row.Set(name, v)
	}
}

func hostOf(link string) string {
	u, err := url.Parse(link)
	if err != nil {
		return ""
	}
	return strings.TrimPrefix(strings.ToLower(u.Host), "www.")
}

func isHome(link string) bool {
	u, err := url.Parse(link)
	return err == nil && strings.Trim(u.Path, "/") == "" && u.RawQuery == ""
}
