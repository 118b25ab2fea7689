package records

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// An editor changes the records of one space within one transaction. Direct
// writes, approved cards and imports all go through it, so all keep history
// and all agree with a running import. Nothing is written before flush.
type editor struct {
	db    *store.DB
	tx    *store.Tx
	space op.Space
	now   store.Time
	// cause is what the history says about the changes that follow.
	cause Cause

	// generation is the one being edited: the current one, or the next for an import.
	generation int64
	staging    bool
	// foldsCounts is set if it is this editor's turn to add the pending counts to the others.
	foldsCounts bool
	// superseded is set once a version has been retired, and so is there to sweep.
	superseded bool
	// importer is the token of the import that runs in the space, or that was killed and has left rows to sweep.
	importer string

	schemas map[*record.Object]record.Schema
	rows    map[int64]*row // the versions in generation that have been read, by id
	// lastID is 0 until an id is needed. It is ahead of storedID once more than one has been handed out.
	lastID, storedID int64

	dirty            map[int64]*row // by slot
	retired, removed []int64        // slots
	history          [][]any
	counts           map[countKey]int
}

// edit begins to change the current generation. It waits for the space's other editors.
func (s *Service) edit(ctx context.Context, tx *store.Tx, space op.Space, cause Cause) (*editor, error) {
	return s.editMany(ctx, tx, space, cause, 1)
}

// editMany is edit for a transaction that holds several writes.
func (s *Service) editMany(ctx context.Context, tx *store.Tx, space op.Space, cause Cause, writes int64) (*editor, error) {
	e := s.newEditor(tx, space, cause)
	var revision int64
	_, err := store.One(ctx, tx, func(unused *string) []any { return []any{&e.generation, &e.importer, &revision, unused} }, `
		INSERT INTO record_spaces (space, revision) VALUES ($1, $2) ON CONFLICT (space) DO UPDATE SET revision = record_spaces.revision + $2
		RETURNING generation, importer, revision, `+useIndexes(tx), space, writes)
	e.foldsCounts = revision%foldEvery < writes
	e.now = store.Now() // after the wait
	return e, err
}

// inspect runs fn with an editor that only reads, and so waits for nobody.
func (s *Service) inspect(ctx context.Context, space op.Space, fn func(*editor) error) error {
	return s.snapshot(ctx, func(tx *store.Tx) (err error) {
		e := s.newEditor(tx, space, Cause{})
		if e.generation, err = store.Value[int64](ctx, tx, `SELECT `+generation, space); err != nil {
			return err
		}
		return fn(e)
	})
}

func (s *Service) newEditor(tx *store.Tx, space op.Space, cause Cause) *editor {
	return &editor{
		db: s.DB, tx: tx, space: space, cause: cause,
		schemas: map[*record.Object]record.Schema{}, counts: map[countKey]int{}, rows: map[int64]*row{}, dirty: map[int64]*row{},
	}
}

func (e *editor) schema(ctx context.Context, o *record.Object) (record.Schema, error) {
	if schema, ok := e.schemas[o]; ok {
		return schema, nil
	}
	schema, err := readSchemaAt(ctx, e.tx, o, `$3`, e.space, o.Code, e.generation)
	e.schemas[o] = schema
	return schema, err
}

// read returns the records that meet a condition, merged ones too, each as the one *row that
// stands for it in this editor. The condition's arguments go after e.args.
func (e *editor) read(ctx context.Context, o *record.Object, where string, args store.Args) ([]*row, error) {
	rows, err := readRows(ctx, e.tx, o, ownedOrMerged+` AND $3 BETWEEN born AND until AND `+where, args...)
	for i, r := range rows {
		if known, ok := e.rows[r.ID]; ok {
			rows[i] = known
		} else {
			e.rows[r.ID] = r
		}
	}
	return slices.DeleteFunc(rows, func(r *row) bool { return r == nil }), err
}

func (e *editor) args(o *record.Object) store.Args { return store.Args{e.space, o.Code, e.generation} }

// load puts those of the records that exist in e.rows.
func (e *editor) load(ctx context.Context, o *record.Object, ids []int64) error {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id int64) bool {
		_, known := e.rows[id]
		return known || id == 0
	})
	if len(ids) == 0 {
		return nil
	}
	args := e.args(o)
	where := `slot` + oneOf(e.tx.Postgres, &args, slotsOf(ids))
	_, err := e.read(ctx, o, where, args)
	return err
}

// loaded returns a record that has been read, even a merged one, or nil.
func (e *editor) loaded(o *record.Object, id int64) *row {
	if r := e.rows[id]; r != nil && r.object == o {
		return r
	}
	return nil
}

// get returns a record or, if it was merged, the record that it is now a part of.
func (e *editor) get(ctx context.Context, o *record.Object, id int64) (*row, error) {
	for next := id; ; {
		if err := e.load(ctx, o, []int64{next}); err != nil {
			return nil, err
		}
		switch r := e.loaded(o, next); {
		case r == nil:
			return nil, notFound(o, id)
		case r.MergedInto == 0:
			return r, e.refuseLeaving(ctx, r)
		default:
			next = r.MergedInto
		}
	}
}

// getUnmerged is get for a deletion or a merge, which must not fall on another record than the one named.
func (e *editor) getUnmerged(ctx context.Context, o *record.Object, id int64) (*row, error) {
	r, err := e.get(ctx, o, id)
	if err == nil && r.ID != id {
		return nil, op.Conflict("The %s %d has been merged into the %s", o.Name, id, r)
	}
	return r, err
}

// create adds a record with exactly these values, which are complete.
func (e *editor) create(ctx context.Context, o *record.Object, values record.Values) (r *row, err error) {
	if e.lastID == 0 {
		if e.storedID, err = store.Value[int64](ctx, e.tx, `UPDATE record_ids SET last = last + 1 RETURNING last`); err != nil {
			return nil, err
		}
	}
	e.lastID = max(e.lastID+1, e.storedID)
	r = &row{Record: record.Record{ID: e.lastID}, object: o, slot: 2 * e.lastID, born: e.generation, until: forever, created: e.now}
	e.rows[r.ID] = r
	e.set(r, values)
	if e.staging {
		values = nil // the record and its later history say as much, at half the size
	}
	return r, e.log(ctx, r, Event{Action: Create}, nil, values)
}

// update gives a record exactly these values, and tells whether that changed it.
func (e *editor) update(ctx context.Context, r *row, values record.Values) (bool, error) {
	was, now := record.Diff(r.Values, values)
	if len(now) == 0 {
		return false, nil
	}
	if err := e.revise(ctx, r, now); err != nil {
		return false, err
	}
	return true, e.log(ctx, r, Event{Action: Update}, was, now)
}

// revise patches the version of a record that this editor's generation sees.
func (e *editor) revise(ctx context.Context, r *row, patch record.Values) error {
	if err := e.refuseLeaving(ctx, r); err != nil {
		return err
	}
	switch {
	case e.staging && r.born < e.generation:
		e.retired = append(e.retired, r.slot)
		r.slot, r.born = r.slot^1, e.generation
	case r.until != forever:
		// An import has made a successor, which must not undo this later change.
		if err := e.updateStaged(ctx, r.object, patch, `slot = $4`, r.slot^1); err != nil {
			return err
		}
	}
	e.set(r, r.Values.With(patch))
	return nil
}

// updateStaged patches the versions that an import has written and not yet published.
func (e *editor) updateStaged(ctx context.Context, o *record.Object, patch record.Values, where string, arg int64) error {
	staged, err := e.readStaged(ctx, o, where, arg)
	for _, r := range staged {
		e.set(r, r.Values.With(patch))
	}
	return err
}

func (e *editor) readStaged(ctx context.Context, o *record.Object, where string, arg int64) ([]*row, error) {
	staged, err := readRows(ctx, e.tx, o, ownedBy+` AND born > $3 AND `+where, append(e.args(o), arg)...)
	for i, r := range staged {
		staged[i] = cmp.Or(e.dirty[r.slot], r)
	}
	return staged, err
}

func (e *editor) set(r *row, values record.Values) {
	if r.Values != nil {
		e.count(r, -1)
	}
	r.Values, r.Keys = values, r.object.Keys(values)
	e.touch(r)
	e.count(r, +1)
	e.dirty[r.slot] = r
}

// touch gives each change of a record a later time than the last, so that updated_at names one version.
func (e *editor) touch(r *row) {
	earliest := e.now
	if r.born > e.generation { // an import's successor, which must be later than the version that is changed with it
		earliest = store.At(e.now.Add(time.Millisecond))
	}
	r.updated = store.At(r.updated.Add(time.Millisecond))
	if earliest.After(r.updated.Time) {
		r.updated = earliest
	}
}

func (e *editor) flush(ctx context.Context) error {
	if err := e.flushRows(ctx); err != nil || e.lastID == e.storedID {
		return err
	}
	e.storedID = e.lastID
	_, err := e.tx.Exec(ctx, `UPDATE record_ids SET last = $1`, e.lastID)
	return err
}

// flushRows is enough for the editor's own queries to see its changes.
func (e *editor) flushRows(ctx context.Context) error {
	stored := make([][]any, 0, len(e.dirty))
	for _, slot := range slices.Sorted(maps.Keys(e.dirty)) {
		r := e.dirty[slot]
		schema, err := e.schema(ctx, r.object)
		if err == nil && r.born > e.generation {
			schema, err = readSchemaAt(ctx, e.tx, r.object, `$3`, e.space, r.object.Code, r.born)
		}
		if err != nil {
			return err
		}
		stored = append(stored, r.stored(e.space, schema))
	}
	counts, err := e.takeCounts(ctx)
	if err != nil {
		return err
	}
	versions := store.Insertion{Into: storedColumns, Rows: stored, Suffix: replacing}
	if err := e.tx.InsertAll(ctx, versions, store.Insertion{Into: historyColumns, Rows: e.history}, counts); err != nil {
		return err
	}
	if err := execOn(ctx, e.tx, `UPDATE records SET until = $1 WHERE slot`, e.retired, e.generation-1); err != nil {
		return err
	}
	if err := execOn(ctx, e.tx, `DELETE FROM records WHERE slot`, e.removed); err != nil {
		return err
	}
	clear(e.dirty)
	e.superseded = e.superseded || len(e.retired) > 0
	e.history, e.retired, e.removed = nil, nil, nil
	return nil
}
