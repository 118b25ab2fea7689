package records

import (
	"context"

	"errand/internal/core/op"
	"errand/internal/records/record"
)

// MergeInput makes one record a part of another.
type MergeInput struct {
	Key
	Into int64 `json:"into" jsonschema:"The record that stays. It keeps its values, takes those that it lacks, and gets the other's links."`
}

func (s *Service) merge(ctx context.Context, c *op.Caller, o *record.Object, in MergeInput) (Record, error) {
	return s.writeOne(ctx, c, o, nil, func(e *editor, _ record.Values) (*row, error) {
		r, into, err := e.getPair(ctx, o, in.ID, in.Into)
		if err != nil {
			return nil, err
		}
		gained, err := gains(r, into, nil)
		if err != nil {
			return nil, err
		}
		return into, e.merge(ctx, r, into, gained)
	})
}

// getPair returns the two records of a merge.
func (e *editor) getPair(ctx context.Context, o *record.Object, id, intoID int64) (r, into *row, err error) {
	if r, err = e.getUnmerged(ctx, o, id); err != nil {
		return nil, nil, err
	}
	if into, err = e.get(ctx, o, intoID); op.CodeOf(err) == op.CodeNotFound {
		return nil, nil, op.Invalid("into: no %s has the id %d", o.Name, intoID).With("field", "into")
	} else if err != nil {
		return nil, nil, err
	}
	if r == into {
		return nil, nil, op.Invalid("The %s cannot be merged into itself", r)
	}
	return r, into, nil
}

// gains is the patch that a merge makes to the record that stays. Chosen values come before either record's.
func gains(r, into *row, chosen record.Values) (record.Values, error) {
	after := r.object.Absorb(into.Values, r.Values).With(chosen)
	if err := r.object.Complete(after); err != nil {
		return nil, invalid(err)
	}
	_, gained := record.Diff(into.Values, after)
	return gained, nil
}

// merge makes one record a part of another, which gets its links and the values that it lacks.
func (e *editor) merge(ctx context.Context, r, into *row, gained record.Values) error {
	steps, err := e.relink(ctx, r, float64(into.ID))
	if err != nil {
		return err
	}
	was, now := record.Diff(into.Values, into.Values.With(gained))
	if err := e.revise(ctx, into, now); err != nil {
		return err
	}
	if err := e.log(ctx, into, Event{Action: Update, MergedFrom: r.ID}, was, now); err != nil {
		return err
	}
	if err := e.withdraw(ctx, r); err != nil {
		return err
	}
	r.MergedInto, r.until, e.dirty[r.slot] = into.ID, forever, r
	return e.log(ctx, r, Event{Action: Merge, Into: into.ID, Steps: steps + 1}, r.Values, nil)
}
