package research

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research/columns"
	"errand/internal/research/crawl"
	"errand/internal/research/extract"
	"errand/internal/research/query"
	"errand/internal/research/session"
)

// A trial shows what a correction would do, from the pages that a run has stored. It fetches, spends and saves nothing.

// trialRows is how many rows a trial shows.
const trialRows = 25

var errNotStored = errors.New("the page is not stored")

// storedPage gives the latest copy of a page that the runs hold. Release it after use.
func (s *Service) storedPage(ctx context.Context, runs []*session.Run, address string) (*crawl.Document, error) {
	for _, r := range slices.Backward(runs) {
		if doc, err := session.LatestPage(ctx, s.DB, r.Number, address); !errors.Is(err, store.ErrNoRows) {
			return doc, err
		}
	}
	return nil, errNotStored
}

// ColumnTrial asks what enrich would make of a column's example.
type ColumnTrial struct {
	SessionRef
	Column query.Column `json:"column" jsonschema:"With an example."`
}

// TriedColumn is a column's values in the first rows, the example's first.
type TriedColumn struct {
	Taught bool        `json:"taught" jsonschema:"The example's value was found. If it was not and its row is unread, enrich may still find it."`
	Rows   []TriedCell `json:"rows"`
}

// A TriedCell is one row's value, as its page words it.
type TriedCell struct {
	Title  string `json:"title"`
	Before string `json:"before"`
	After  string `json:"after"`
	Unread bool   `json:"unread,omitempty" jsonschema:"The value needs a page that is not stored."`
}

func (s *Service) tryColumn(ctx context.Context, c *op.Caller, in ColumnTrial) (out TriedColumn, err error) {
	r, err := session.FindFinished(ctx, s.DB, c, in.SessionID, "")
	if err != nil {
		return out, err
	}
	rows, err := s.rowsToTry(ctx, r, in.Column)
	if err != nil {
		return out, err
	}
	runs, _, err := session.Lineage(ctx, s.DB, r)
	if err != nil {
		return out, err
	}
	var failure error
	unstored := map[string]bool{}
	filler := &columns.Filler{Entity: r.LatestAim().Entity, Columns: []query.Column{r.LatestAim().Corrected(in.Column)}, Recipes: r.Filling.Recipes, Trusted: r.IsRecords(len(r.Aims) - 1)}
	filler.Open = func(ctx context.Context, link string, _ bool) (*crawl.Document, error) {
		doc, err := s.storedPage(ctx, runs, link)
		if errors.Is(err, errNotStored) {
			unstored[link] = true
			return nil, columns.ErrCeiling
		}
		failure = cmp.Or(failure, err)
		return doc, err
	}
	batch, name := filler.Batch(ctx, rows), in.Column.Name
	out.Taught = filler.Lessons[name] != nil
	for i, row := range rows {
		before := wording(row, name)
		batch.Fill(ctx, i)
		after := wording(row, name)
		out.Rows = append(out.Rows, TriedCell{row.Title, before, after, unstored[row.URL] && (after == "" || !out.Taught)})
	}
	return out, failure
}

// rowsToTry gives the example's row, and then the best of the others that enrich would fill.
func (s *Service) rowsToTry(ctx context.Context, r *session.Run, column query.Column) ([]*extract.Row, error) {
	var example *extract.Row
	var others []*extract.Row
	for found, err := range session.Ranked(ctx, s.DB, r.Number, session.AllRows) {
		if err != nil {
			return nil, err
		}
		full := len(others) == trialRows-1
		switch row := found.Extracted(); {
		case example == nil && columns.IsExample(column, &row):
			example = &row
		case !full && (found.Verdict != session.Rejected || row.Fields[column.Name] != nil):
			others = append(others, &row)
		}
		if full && example != nil {
			break
		}
	}
	if example == nil {
		return nil, op.Invalid("column needs an example that names one of the session's rows").With("field", "column")
	}
	return append([]*extract.Row{example}, others...), nil
}

func wording(row *extract.Row, field string) string {
	if row.Fields[field] == nil {
		return ""
	}
	return cmp.Or(row.Raw[field], fmt.Sprint(row.Fields[field]))
}

// RecipeTrial asks what a recipe reads from one source of a run.
type RecipeTrial struct {
	SessionRef
	URL    string          `json:"url" jsonschema:"The source's address, as its receipt gives it."`
	Recipe *extract.Recipe `json:"recipe,omitempty" jsonschema:"Default: the one that a refresh would use."`
}

// TriedRecipe is a recipe, as correct_recipe takes it, with what it reads from one stored page.
type TriedRecipe struct {
	Correction
	PageStored bool          `json:"page_stored" jsonschema:"False if the page has expired, so that nothing was tried."`
	Total      int           `json:"total"`
	Rows       []extract.Row `json:"rows"`
}

func (s *Service) tryRecipe(ctx context.Context, c *op.Caller, in RecipeTrial) (out TriedRecipe, err error) {
	r, err := session.Find(ctx, s.DB, c, in.SessionID, "")
	if err != nil {
		return out, err
	}
	index := slices.IndexFunc(r.Sources, func(src *session.Source) bool { return src.URL == in.URL })
	if index < 0 {
		return out, op.NotFound("The run has no source at this address")
	}
	src := r.Sources[index]
	aim := r.Aims[src.Aim]
	out = TriedRecipe{Correction: Correction{URL: src.URL, Entity: aim.Entity, Guidance: aim.Guidance}, Rows: []extract.Row{}}
	if in.Recipe == nil {
		if in.Recipe, err = session.RecipeFor(ctx, s.DB, r.Space, *src, *aim); err != nil || in.Recipe == nil {
			return out, err
		}
	}
	if err := in.Recipe.Validate(); err != nil {
		return out, op.Invalid("recipe: %v", err).With("field", "recipe")
	}
	out.Recipe = *in.Recipe
	doc, err := s.listPage(ctx, r, index)
	if errors.Is(err, errNotStored) {
		return out, nil
	}
	if err != nil {
		return out, err
	}
	defer doc.Release()
	in.Recipe.Pinned = true // or one that does not fit would be learnt again
	read, err := extract.Read(ctx, doc.Page, extract.Options{Entity: aim.Entity, Guidance: aim.Guidance, Recipe: in.Recipe})
	out.PageStored, out.Total, out.Rows = true, len(read.Rows), append(out.Rows, read.Rows[:min(len(read.Rows), trialRows)]...)
	return out, err
}

// listPage gives a stored page of a source's list. The source's own address may be only a landing page, so a row's page comes first.
func (s *Service) listPage(ctx context.Context, r *session.Run, source int) (*crawl.Document, error) {
	runs, _, err := session.Lineage(ctx, s.DB, r)
	if err != nil {
		return nil, err
	}
	address := r.Sources[source].URL
	for found, err := range session.Ranked(ctx, s.DB, r.Number, session.AllRows) {
		if err != nil {
			return nil, err
		}
		if found.Source == source {
			address = found.Extracted().Source.URL
			break
		}
	}
	doc, err := s.storedPage(ctx, runs, address)
	if errors.Is(err, errNotStored) { // pages are stored under the address that was asked for, before any redirect
		return s.storedPage(ctx, runs, r.Sources[source].URL)
	}
	return doc, err
}
