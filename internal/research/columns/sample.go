package columns

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"errand/internal/research/crawl"
	"errand/internal/research/extract"
	"errand/internal/research/facts"
	"errand/internal/research/query"
)

// maxSampledSites bounds the pages that are held while they are compared.
const maxSampledSites = 16

// maxMargins is how many bytes a field may have besides an example's value, as "Shipping $4.50" has.
const maxMargins = 24

// websiteRecipe is the key of the recipe that tells a row's website from the directory's own links. No column has this name.
const websiteRecipe = ""

// A Batch is some rows that are filled together.
type Batch struct {
	*Filler
	rows  []*extract.Row
	links []string                      // each row's own page, or ""
	fits  map[string]map[string]float64 // by column and field
}

// A site is a host with the own pages of several rows. The first few are compared before any is used.
type site struct {
	samples []*sample
	learn   sync.Once
	recipes map[string]*facts.Recipe // by column
}

// A sample is a page that is fetched early, and held until its row is filled.
type sample struct {
	row  extract.Row // a copy, since another goroutine may be filling it
	of   *extract.Row
	link string
	page page
	err  error
}

// A Lesson is where a column's example stands: in a field of the list, or on the pages of one host.
type Lesson struct {
	Field   string        `json:"field,omitempty"`
	Margins facts.Margins `json:"margins,omitzero"` // if the example is only a part of the field
	Host    string        `json:"host,omitempty"`
	Recipe  *facts.Recipe `json:"recipe,omitempty"`
}

// widen gives a column the label that its example had, which other sites may use too.
func (l *Lesson) widen(c query.Column) query.Column {
	if l != nil && l.Recipe != nil && l.Recipe.Places[0].Label != "" {
		c.Labels = append(slices.Clone(c.Labels), l.Recipe.Places[0].Label)
	}
	return c
}

// IsExample reports whether a column's example names the row.
func IsExample(c query.Column, row *extract.Row) bool {
	if c.Example == nil {
		return false
	}
	const leastID = 6 // a table shows only the start of an id
	id := strings.TrimPrefix(c.Example.Row, "row_")
	return len(id) >= leastID && strings.HasPrefix(row.ID, "row_"+id) || c.Example.Row == row.URL || strings.EqualFold(c.Example.Row, row.Title)
}

// Batch prepares rows for filling, and learns from those that are examples. It must not be called
// while rows of another batch are being filled.
func (f *Filler) Batch(ctx context.Context, rows []*extract.Row) *Batch {
	b := &Batch{Filler: f, rows: rows, links: ownLinks(rows), fits: map[string]map[string]float64{}}
	for _, c := range f.Columns {
		fits := map[string]float64{}
		for _, row := range rows {
			for field := range row.Fields {
				if _, known := fits[field]; !known {
					fits[field] = facts.Fit(c, facts.Subject{Entity: f.Entity}, field)
				}
			}
		}
		b.fits[c.Name] = fits
	}
	b.chooseSamples()
	for _, c := range f.Columns {
		if i := slices.IndexFunc(rows, func(row *extract.Row) bool { return IsExample(c, row) }); i >= 0 && f.Lessons[c.Name] == nil {
			b.teach(ctx, c, i)
		}
	}
	return b
}

// ownLinks returns each row's own page. A page that rows of different names link to is about none of them.
func ownLinks(rows []*extract.Row) []string {
	links, titles, isShared := make([]string, len(rows)), map[string]string{}, map[string]bool{}
	for i, row := range rows {
		link, fragment, _ := strings.Cut(row.URL, "#")
		if earlier, seen := titles[link]; seen && earlier != row.Title || fragment != "" && link == row.Source.URL {
			isShared[link] = true
		}
		links[i], titles[link] = link, row.Title
	}
	for i, link := range links {
		if isShared[link] || !strings.HasPrefix(link, "http") {
			links[i] = ""
		}
	}
	return links
}

func (b *Batch) chooseSamples() {
	if b.sites == nil {
		b.sites = map[string]*site{}
	}
	var chosen []string
	byHost := map[string][]*sample{}
	for i, row := range b.rows {
		host := hostOf(b.links[i])
		isExample := slices.ContainsFunc(b.Columns, func(c query.Column) bool { return IsExample(c, row) })
		if host == "" || b.sites[host] != nil || !isExample && (len(byHost[host]) >= facts.SamplePages || !b.needsPage(row)) {
			continue
		}
		copied := extract.Row{Title: row.Title, Source: row.Source}
		byHost[host] = append(byHost[host], &sample{row: copied, of: row, link: b.links[i]})
		if isExample || len(chosen) < maxSampledSites && len(byHost[host]) == facts.LeastSamples {
			chosen = append(chosen, host)
		}
	}
	for _, host := range chosen {
		b.sites[host] = &site{samples: byHost[host]}
	}
}

// needsPage reports whether the row's own fields leave a column empty.
func (b *Batch) needsPage(row *extract.Row) bool {
	trial := extract.Row{Title: row.Title, Fields: maps.Clone(row.Fields)}
	v := visit{Batch: b, row: &trial}
	return slices.ContainsFunc(b.Columns, func(c query.Column) bool { return !v.takeFromRow(c) })
}

// ownPage returns a row's own page, and the recipes of its site.
func (b *Batch) ownPage(ctx context.Context, row *extract.Row, link string) (page, map[string]*facts.Recipe, error) {
	if s := b.sites[hostOf(link)]; s != nil {
		s.learn.Do(func() { b.learn(ctx, s) })
		if i := slices.IndexFunc(s.samples, func(held *sample) bool { return held.of == row }); i >= 0 {
			own := s.samples[i].page
			s.samples[i].page = page{}
			return own, b.recipesFor(link), s.samples[i].err
		}
	}
	own, err := b.openOwn(ctx, row, link)
	return own, b.recipesFor(link), err
}

func (b *Batch) openOwn(ctx context.Context, row *extract.Row, link string) (page, error) {
	return b.open(ctx, row, link, func(doc *crawl.Document, p page) bool {
		isNamed := strings.EqualFold(p.Title, row.Title)
		if link == row.Source.URL {
			return isNamed || p.subject.OwnsSite // otherwise it is the list
		}
		return isNamed || b.Trusted || crawl.Describes(doc, row.Title, b.Entity)
	})
}

// recipesFor returns the recipes for a page by column. What an example taught comes first.
func (b *Batch) recipesFor(link string) map[string]*facts.Recipe {
	host, recipes := hostOf(link), map[string]*facts.Recipe{}
	maps.Copy(recipes, b.Recipes[host])
	if s := b.sites[host]; s != nil {
		maps.Copy(recipes, s.recipes)
	}
	for name, lesson := range b.Lessons {
		if lesson.Host == host {
			recipes[name] = lesson.Recipe
		}
	}
	return recipes
}

func (b *Batch) learn(ctx context.Context, s *site) {
	for _, held := range s.samples {
		held.page, held.err = b.openOwn(ctx, &held.row, held.link)
	}
	pages, subject := s.pagesBut(nil), facts.Subject{Entity: b.Entity}
	if len(pages) < facts.LeastSamples {
		return
	}
	s.recipes = map[string]*facts.Recipe{websiteRecipe: facts.Learn(pages, query.Column{Name: "website"}, subject)}
	for _, c := range b.Columns {
		s.recipes[c.Name] = facts.Learn(pages, c, subject)
	}
}

// Learnt returns Recipes with what the filler has learnt since. It must not be called while rows are being filled.
func (f *Filler) Learnt() map[string]map[string]*facts.Recipe {
	all := map[string]map[string]*facts.Recipe{}
	maps.Copy(all, f.Recipes)
	for _, host := range slices.Sorted(maps.Keys(f.sites)) {
		if learnt := f.sites[host].recipes; learnt != nil && (all[host] != nil || len(all) < maxSampledSites) {
			merged := map[string]*facts.Recipe{}
			maps.Copy(merged, all[host])
			maps.Copy(merged, learnt)
			all[host] = merged
		}
	}
	return all
}

func (s *site) pagesBut(row *extract.Row) (pages []*facts.Page) {
	for _, held := range s.samples {
		if held.page.Page != nil && held.of != row {
			pages = append(pages, held.page.Page)
		}
	}
	return pages
}

// teach looks for a column's example in its row, and then on the row's own page.
func (b *Batch) teach(ctx context.Context, c query.Column, index int) {
	row, example := b.rows[index], strings.TrimSpace(c.Example.Value)
	if b.Lessons == nil {
		b.Lessons = map[string]*Lesson{}
	}
	listed := slices.DeleteFunc(slices.Sorted(maps.Keys(row.Fields)), func(field string) bool { return row.Cells[field] != extract.Cell{} })
	for _, field := range listed {
		if strings.EqualFold(wording(row, field), example) || fmt.Sprint(row.Fields[field]) == example {
			b.Lessons[c.Name] = &Lesson{Field: field}
			return
		}
	}
	for _, field := range listed {
		// In a long text, the words around a value are not the same in other rows.
		if text := wording(row, field); len(text) <= len(example)+maxMargins {
			if margins, ok := facts.MarginsOf(example, text); ok {
				b.Lessons[c.Name] = &Lesson{Field: field, Margins: margins}
				return
			}
		}
	}
	host := hostOf(b.links[index])
	s := b.sites[host]
	if s == nil {
		return
	}
	s.learn.Do(func() { b.learn(ctx, s) })
	if i := slices.IndexFunc(s.samples, func(held *sample) bool { return held.of == row && held.page.Page != nil }); i >= 0 {
		if recipe := facts.Teach(s.samples[i].page.Page, s.pagesBut(row), c); recipe != nil {
			b.Lessons[c.Name] = &Lesson{Host: host, Recipe: recipe}
		}
	}
}

// wording returns a field as its page wrote it.
func wording(row *extract.Row, field string) string {
	return cmp.Or(row.Raw[field], fmt.Sprint(row.Fields[field]))
}
