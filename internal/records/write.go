package records

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"errand/internal/core/op"
	"errand/internal/records/record"
)

// Setting holds the fields that a direct write sets.
type Setting struct {
	Fields map[string]any `json:"fields" jsonschema:"Standard and custom fields by name; null clears one."`
}

// CreateInput makes a record.
type CreateInput struct {
	Setting
	AllowDuplicate bool `json:"allow_duplicate,omitempty" jsonschema:"Create it even if an import would take it for an existing record."`
}

// UpdateInput changes a record.
type UpdateInput struct {
	Key
	Setting
	Expected map[string]any `json:"expected,omitempty" jsonschema:"Values that fields must still have, null for none. If one has another, the answer is 409 and nothing changes."`
}

// Deleted confirms a deletion.
type Deleted struct {
	ID      int64 `json:"id"`
	Deleted bool  `json:"deleted"`
}

// readPatch types the fields that a caller sent, and checks that their links lead somewhere.
func (e *editor) readPatch(ctx context.Context, o *record.Object, fields map[string]any) (record.Values, error) {
	schema, err := e.schema(ctx, o)
	if err != nil {
		return nil, err
	}
	patch, err := schema.Patch(fields)
	if err != nil {
		return nil, invalid(err)
	}
	for f := range o.Links() {
		if patch[f.Key] == nil {
			continue
		}
		target, err := e.get(ctx, f.Link, patch.Link(f.Key))
		if op.CodeOf(err) == op.CodeNotFound {
			return nil, op.Invalid("%s: no %s has the id %d", f.Name, f.Link.Name, patch.Link(f.Key))
		} else if err != nil {
			return nil, err
		}
		patch[f.Key] = float64(target.ID)
	}
	return patch, nil
}

// patched returns the values of a record, or of none, after a patch.
func patched(o *record.Object, r *row, patch record.Values) (record.Values, error) {
	var before record.Values
	if r != nil {
		before = r.Values
	}
	after := o.Merge(before, patch)
	if err := o.Complete(after); err != nil {
		return nil, invalid(err)
	}
	return after, nil
}

// Outcome is what a write did with one row.
type Outcome string

const (
	Created   Outcome = "created"
	Updated   Outcome = "updated"
	Unchanged Outcome = "unchanged"
)

// put patches a record, or creates one if r is nil.
func (e *editor) put(ctx context.Context, o *record.Object, r *row, patch record.Values) (*row, Outcome, error) {
	r, patch = e.redirect(r, patch)
	values, err := patched(o, r, patch)
	if err != nil {
		return nil, "", err
	}
	if r == nil {
		r, err = e.create(ctx, o, values)
		return r, Created, err
	}
	changed, err := e.update(ctx, r, values)
	if !changed {
		return r, Unchanged, err
	}
	return r, Updated, err
}

// redirect turns a row that describes a merged record into one for the record that it is now a part of,
// which the pool has read. Only what is new counts: the rest was weighed at the merge.
func (e *editor) redirect(r *row, patch record.Values) (*row, record.Values) {
	if r == nil || r.MergedInto == 0 {
		return r, patch
	}
	patch = maps.Clone(patch)
	maps.DeleteFunc(patch, func(key string, v any) bool {
		return v == r.Values[key] || key == record.SourceSystem || slices.Contains(r.object.LinkKeys(), key)
	})
	for r.MergedInto != 0 {
		r = e.rows[r.MergedInto]
	}
	return r, patch
}

// match returns the record in a pool that a row describes, which may be a merged one, or nil.
func (e *editor) match(pool *record.Pool, probe record.Probe) (r *row, by string, err error) {
	found, by, err := pool.Match(probe)
	if err != nil {
		return nil, "", op.Conflict("%v", err)
	}
	if found == nil {
		return nil, "", nil
	}
	return e.rows[found.ID], by, nil
}

func (s *Service) create(ctx context.Context, c *op.Caller, o *record.Object, in CreateInput) (Record, error) {
	return s.writeOne(ctx, c, o, in.Fields, func(e *editor, patch record.Values) (*row, error) {
		if in.AllowDuplicate || o.Timeline {
			return nil, nil
		}
		probe := o.NewProbe(patch)
		pool, err := e.pool(ctx, o, []record.Probe{probe})
		if err != nil {
			return nil, err
		}
		twin, by, err := e.match(pool, probe)
		if twin != nil {
			twin, _ = e.redirect(twin, nil)
			return nil, op.Conflict("The %s %d has the same %s; update it, or set allow_duplicate", o.Name, twin.ID, by).With("id", twin.ID)
		}
		if err != nil {
			return nil, err
		}
		return nil, e.refuseStagedTwins(ctx, o, []record.Probe{probe})
	})
}

func (s *Service) update(ctx context.Context, c *op.Caller, o *record.Object, in UpdateInput) (Record, error) {
	return s.writeOne(ctx, c, o, in.Fields, func(e *editor, _ record.Values) (*row, error) {
		r, err := e.get(ctx, o, in.ID)
		if err != nil || len(in.Expected) == 0 {
			return r, err
		}
		if err := needView(c, o, r.Values); err != nil { // the answer tells what the record holds
			return nil, err
		}
		return r, r.refuseOvertaken(e.schemas[o], in.Expected)
	})
}

// refuseOvertaken keeps a write from replacing a value that was set after its caller read the record.
func (r *row) refuseOvertaken(schema record.Schema, expected map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(expected)) {
		f, err := schema.Find(name)
		if err != nil || f.ReadOnly {
			return op.Invalid("expected: %v", cmp.Or(err, fmt.Errorf("%s cannot be set", f.Name)))
		}
		if now := r.Values[f.Key]; !f.Equal(now, expected[name]) {
			return op.Conflict("The %s of the %s has changed since it was read", f.Name, r).With("field", "expected."+f.Name).With("value", now)
		}
	}
	return nil
}

// writeOne patches the record that target picks, or creates one. It answers
// with the record, or with its id alone to a caller who may not view it.
func (s *Service) writeOne(
	ctx context.Context, c *op.Caller, o *record.Object, fields map[string]any, target func(*editor, record.Values) (*row, error),
) (out Record, err error) {
	err = s.writeShared(ctx, c, func(e *editor) error {
		patch, err := e.readPatch(ctx, o, fields)
		if err != nil {
			return err
		}
		r, err := target(e, patch)
		if err != nil {
			return err
		}
		if r, _, err = e.put(ctx, o, r, patch); err != nil {
			return err
		}
		out = Record{ID: r.ID, Fields: Values{{record.ID, r.ID}}}
		if needView(c, o, r.Values) == nil {
			out, err = view{schema: e.schemas[o], detailed: true, uncut: true}.showOne(ctx, e.tx, c, r)
		}
		return err
	})
	return out, err
}

func (s *Service) delete(ctx context.Context, c *op.Caller, o *record.Object, in Key) (Deleted, error) {
	return Deleted{ID: in.ID, Deleted: true}, s.write(ctx, c, func(e *editor) error {
		r, err := e.getUnmerged(ctx, o, in.ID)
		if err != nil {
			return err
		}
		return e.remove(ctx, r)
	})
}

// UpsertInput creates and updates records in one transaction.
type UpsertInput struct {
	Records []map[string]any `json:"records" min:"1" max:"1000" jsonschema:"The fields of each. One with an id updates that record; the others match as imported rows do."`
}

// Counts say what became of rows.
type Counts struct {
	Created   int `json:"created"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
}

func (n *Counts) add(outcome Outcome) {
	switch outcome {
	case Created:
		n.Created++
	case Updated:
		n.Updated++
	case Unchanged:
		n.Unchanged++
	}
}

// Upserted has one result for each record sent, in order.
type Upserted struct {
	Counts
	Results []UpsertResult `json:"results"`
}

// UpsertResult is what became of one record.
type UpsertResult struct {
	ID        int64   `json:"id"`
	Outcome   Outcome `json:"outcome" jsonschema:"created, updated or unchanged."`
	MatchedBy string  `json:"matched_by,omitempty"`
}

func (s *Service) upsert(ctx context.Context, c *op.Caller, o *record.Object, in UpsertInput) (out Upserted, err error) {
	err = s.write(ctx, c, func(e *editor) error {
		n := len(in.Records)
		named, patches, probes, repeats := make([]*row, n), make([]record.Values, n), make([]record.Probe, n), record.NewRepeats()
		for i, fields := range in.Records {
			if named[i], patches[i], err = e.readUpsert(ctx, o, fields); err != nil {
				return within("records", i, err)
			}
			probes[i] = o.NewProbe(patches[i])
			repeats.Add(probes[i].Keys)
		}
		repeats.Done()
		for i := range probes {
			repeats.Mark(&probes[i])
		}
		pool, err := e.pool(ctx, o, probes)
		if err != nil {
			return err
		}
		out = Upserted{Results: make([]UpsertResult, n)}
		var created []record.Probe
		for i, r := range named {
			result := UpsertResult{MatchedBy: record.ID}
			if r == nil {
				r, result.MatchedBy, err = e.match(pool, probes[i])
			}
			if err == nil {
				r, result.Outcome, err = e.put(ctx, o, r, patches[i])
			}
			if err != nil {
				return within("records", i, err)
			}
			pool.Add(&r.Record)
			result.ID = r.ID
			out.Results[i] = result
			out.add(result.Outcome)
			if result.Outcome == Created {
				created = append(created, probes[i])
			}
		}
		return e.refuseStagedTwins(ctx, o, created)
	})
	return out, err
}

// readUpsert splits one item into the record that its id names, if it has one, and a patch.
func (e *editor) readUpsert(ctx context.Context, o *record.Object, fields map[string]any) (r *row, patch record.Values, err error) {
	idField, _ := o.Field(record.ID)
	idField.Link = o
	id, err := idField.Read(fields[record.ID])
	if err != nil {
		return nil, nil, invalid(err)
	}
	if id, ok := id.(float64); ok {
		if r, err = e.get(ctx, o, int64(id)); err != nil {
			return nil, nil, err
		}
	}
	fields = maps.Clone(fields)
	delete(fields, record.ID)
	patch, err = e.readPatch(ctx, o, fields)
	return r, patch, err
}

// within says which item of a list a caller's mistake is in.
func within(list string, i int, err error) error {
	if code := op.CodeOf(err); code != "" {
		return op.Errorf(code, "%s[%d]: %v", list, i, err).With("field", fmt.Sprintf("%s[%d]", list, i))
	}
	return err
}
