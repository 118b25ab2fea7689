package records

import (
	"context"
	"fmt"

	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// ImportKey names an import.
type ImportKey struct {
	ID int64 `json:"import_id"`
}

// undoImport works on a stage, as the import did: nobody waits for it, and all of it takes effect at once.
func (s *Service) undoImport(ctx context.Context, c *op.Caller, in ImportKey) (report approval.Undo, err error) {
	var im Import
	err = s.staged(ctx, c.Space, Cause{Actor: c.Name, Reason: fmt.Sprint("Undid import ", in.ID)}, func(st *stage) (bool, error) {
		im, err = store.One(ctx, s.DB, (*Import).columns, `SELECT `+importColumns+published+` AND id = $2`, c.Space, in.ID)
		switch {
		case err != nil:
			return false, store.OrNotFound(err, "No import has the id %d", in.ID)
		case !im.UndoneAt.IsZero():
			return false, op.Conflict("The import has been undone already")
		case approval.UndoUntil(im.At).IsZero():
			return false, approval.TooOldToUndo("import")
		}
		st.published = func(e *editor) error {
			_, err := e.tx.Exec(ctx, `UPDATE record_imports SET undone_at = $3 WHERE space = $1 AND id = $2`, c.Space, in.ID, e.now)
			return err
		}
		for last := im.lastEvent; ; {
			events, err := readEvents(ctx, s.DB, `space = $1 AND born = $2 AND id > $3 AND id <= $4 ORDER BY id DESC LIMIT $5`, c.Space, im.generation, im.afterEvent, last, undoBatch)
			if err != nil || len(events) == 0 {
				return true, err
			}
			before := report
			err = st.batch(ctx, func(e *editor) error {
				report = before // in case of a second attempt
				return undoer{e, &report}.undo(ctx, events)
			})
			if err != nil {
				return false, err
			}
			last = events[len(events)-1].ID - 1
		}
	})
	if err != nil {
		return approval.Undo{}, err
	}
	return report, s.dropUnusedFields(ctx, c, im)
}

// undoBatch is smaller than an import's, since its events' sizes are not known beforehand.
const undoBatch = 250

// dropUnusedFields deletes the custom fields that an undone import added, unless a record or a segment still uses them.
func (s *Service) dropUnusedFields(ctx context.Context, c *op.Caller, im Import) error {
	o, err := record.Find(im.Object)
	if err != nil || len(im.NewFields) == 0 {
		return err
	}
	schema, err := readSchema(ctx, s.DB, c.Space, o)
	if err != nil {
		return err
	}
	for _, name := range im.NewFields {
		f, exists := schema.Lookup(name)
		if !exists {
			continue
		}
		// Looking is the slow part, and needs no lock.
		used, err := store.Value[bool](ctx, s.DB,
			`SELECT EXISTS (SELECT 1 FROM records WHERE space = $1 AND object = $2 AND `+current+` AND comparable ->> '`+f.Key+`' IS NOT NULL)`, c.Space, o.Code)
		if err != nil {
			return err
		}
		if used {
			continue
		}
		err = s.write(ctx, c, func(e *editor) error {
			if segments, err := e.segmentsWithout(ctx, o, f); err != nil || len(segments) > 0 {
				return err
			}
			return e.dropField(ctx, o, f)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
