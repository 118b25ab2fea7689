package records

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// An Import is one that has been published.
type Import struct {
	ID       int64      `json:"import_id"`
	Object   string     `json:"object"`
	Filename string     `json:"filename,omitempty"`
	Actor    string     `json:"actor"`
	At       store.Time `json:"at"`
	Counts
	NewFields []string   `json:"new_fields,omitempty"`
	UndoUntil store.Time `json:"undo_until,omitzero" jsonschema:"Absent once it can no longer be undone."`
	UndoneAt  store.Time `json:"undone_at,omitzero"`
	Kept      int        `json:"kept_total,omitempty" jsonschema:"What its undo left alone. While there is any, it can be undone again."`

	generation, afterEvent, lastEvent int64
}

func (im *Import) isWhollyUndone() bool { return !im.UndoneAt.IsZero() && im.Kept == 0 }

const importColumns = `summary, undone_at, born, after_event, last_event`

// published selects the imports of the space that is a query's first argument.
const published = ` FROM record_imports WHERE space = $1 AND born <= ` + generation

func (im *Import) columns() []any {
	return []any{store.JSON(im), &im.UndoneAt, &im.generation, &im.afterEvent, &im.lastEvent}
}

const lastEvent = `(SELECT coalesce(max(id), 0) FROM record_history)`

// register gives the import its id, before it changes anything.
func (im *importer) register(ctx context.Context, e *editor) (err error) {
	im.report.ID, err = store.Value[int64](ctx, e.tx, `
		INSERT INTO record_imports (space, born, after_event, last_event, headers, mapping, summary) VALUES ($1, $2, `+lastEvent+`, 0, $3, $4, '') RETURNING id`,
		e.space, e.generation, headersDigest(im.object, im.plan.Headers()), store.JSON(&im.mapping))
	return err
}

// save completes the import's entry, in the transaction that publishes it.
func (im *importer) save(ctx context.Context, e *editor) error {
	summary := Import{ID: im.report.ID, Object: im.object.Plural, Filename: im.options.Filename, Actor: im.caller.Name, At: e.now, Counts: im.report.Counts}
	for _, f := range im.plan.NewFields() {
		summary.NewFields = append(summary.NewFields, f.Name)
	}
	_, err := e.tx.Exec(ctx, `UPDATE record_imports SET last_event = `+lastEvent+`, summary = $2 WHERE id = $1`, summary.ID, store.JSON(&summary))
	return err
}

func headersDigest(o *record.Object, headers []string) string {
	slugs := make([]string, len(headers))
	for i, header := range headers {
		slugs[i] = record.Slug(header)
	}
	slices.Sort(slugs)
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %q", o.Name, slugs)))
}

// lastMapping returns the corrections of the last import with these headers that has not been undone.
func (s *Service) lastMapping(ctx context.Context, space op.Space, headers string) (map[string]string, error) {
	mapping, err := store.One(ctx, s.DB, func(m *map[string]string) []any { return []any{store.JSON(m)} },
		`SELECT mapping`+published+` AND headers = $2 AND undone_at IS NULL ORDER BY id DESC LIMIT 1`, space, headers)
	if errors.Is(err, store.ErrNoRows) {
		return nil, nil
	}
	return mapping, err
}

// Imports is a page of imports, newest first.
type Imports struct {
	Imports []Import `json:"imports"`
	Extent
}

func (s *Service) listImports(ctx context.Context, c *op.Caller, in op.Paging) (out Imports, err error) {
	if out.Total, err = store.Value[int64](ctx, s.DB, `SELECT count(*)`+published, c.Space); err != nil {
		return out, err
	}
	out.Imports, out.More, err = op.Page(in, func(im Import) int64 { return im.ID }, func(below int64, limit int) ([]Import, error) {
		return store.All(ctx, s.DB, (*Import).columns, `SELECT `+importColumns+published+` AND id < $2 ORDER BY id DESC LIMIT $3`, c.Space, below, limit)
	})
	for i, im := range out.Imports {
		if !im.isWhollyUndone() {
			out.Imports[i].UndoUntil = approval.UndoUntil(im.At)
		}
	}
	return out, err
}
