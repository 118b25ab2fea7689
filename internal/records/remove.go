package records

import (
	"context"

	"errand/internal/records/record"
)

// remove deletes a record, and the links to it.
func (e *editor) remove(ctx context.Context, r *row) error {
	steps, err := e.relink(ctx, r, nil)
	if err != nil {
		return err
	}
	return e.drop(ctx, r, steps)
}

// drop deletes a record that nothing links to. Steps are the changes just made to that end.
func (e *editor) drop(ctx context.Context, r *row, steps int) error {
	if err := e.withdraw(ctx, r); err != nil {
		return err
	}
	if e.staging && r.born < e.generation {
		e.retired = append(e.retired, r.slot)
	} else {
		e.removed = append(e.removed, r.slot)
	}
	e.rows[r.ID] = nil
	return e.log(ctx, r, Event{Action: Delete, Steps: steps}, r.Values, nil)
}

// withdraw takes a record out of the counts, and deletes any successor that an import has made for it.
func (e *editor) withdraw(ctx context.Context, r *row) error {
	e.count(r, -1)
	e.touch(r)
	if r.until == forever {
		return nil
	}
	successors, err := e.readStaged(ctx, r.object, `slot = $4`, r.slot^1)
	for _, successor := range successors {
		e.count(successor, -1)
		e.removed = append(e.removed, successor.slot)
	}
	return err
}

// relink points every link to a record at another id, or at nil, and counts the records that it changes.
func (e *editor) relink(ctx context.Context, target *row, to any) (changed int, err error) {
	if err := e.flush(ctx); err != nil { // links made just now must be found too
		return 0, err
	}
	for o, link := range target.object.Linkers() {
		linked, err := e.read(ctx, o, link+` = $4`, append(e.args(o), target.ID))
		if err != nil {
			return 0, err
		}
		patch := func(r *row) record.Values {
			if to == nil {
				return o.Unlinked(r.Values, link, target.object)
			}
			return record.Values{link: to}
		}
		for _, r := range linked { // not by update: an import may have linked the successor elsewhere
			was, now := record.Diff(r.Values, r.Values.With(patch(r)))
			e.set(r, r.Values.With(now))
			if err := e.log(ctx, r, Event{Action: Update}, was, now); err != nil {
				return 0, err
			}
		}
		staged, err := e.readStaged(ctx, o, link+` = $4`, target.ID)
		if err != nil {
			return 0, err
		}
		for _, r := range staged {
			e.set(r, r.Values.With(patch(r)))
		}
		changed += len(linked)
	}
	return changed, nil
}
