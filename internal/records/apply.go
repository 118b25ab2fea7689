package records

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// A review compares a card's changes with the records as they are now.
type review struct {
	*editor
	plan   plan
	object *record.Object
	items  []approval.Item
	// patches holds the new values of each item.
	patches []record.Values
}

func newReview(e *editor, card *approval.Card) (r *review, err error) {
	r = &review{editor: e, items: card.Items, patches: make([]record.Values, len(card.Items))}
	if err := json.Unmarshal(card.Payload, &r.plan); err != nil {
		return nil, err
	}
	r.object, err = record.Find(r.plan.Object)
	return r, err
}

// reviewCard completes a card for one reader: it names the records that links lead to and, if the card is
// pending, marks the changes that are stale and counts the records that a deletion or a merge touches.
func (s *Service) reviewCard(ctx context.Context, c *op.Caller, card *approval.Card) error {
	return s.inspect(ctx, c.Space, func(e *editor) error {
		r, err := newReview(e, card)
		if err != nil {
			return err
		}
		if card.Status == approval.Pending {
			if err := e.foreseeFields(ctx, r.object, r.plan.NewFields); err != nil {
				return err
			}
			if err := r.markStale(ctx); err != nil {
				return err
			}
		}
		for i := range card.Items {
			item := &card.Items[i]
			if removes := item.Action == string(Delete) || item.Action == string(Merge); removes && card.Status == approval.Pending {
				if item.Affects, err = e.affects(ctx, c, r.object, item.ID); err != nil {
					return err
				}
			}
			if err := r.nameLinks(ctx, c, item); err != nil {
				return err
			}
		}
		if card.Status == approval.Pending { // the proposer may not view all that the reader may
			card.Summary = summary(r.object, card.Items, len(r.plan.NewFields))
		}
		return nil
	})
}

func (r *review) nameLinks(ctx context.Context, c *op.Caller, item *approval.Item) error {
	for f := range r.object.Links() {
		var names [2]string
		for i, side := range []map[string]any{item.Before, item.After} {
			id, _ := f.Read(side[f.Name])
			shown, err := r.shown(ctx, c, f, record.Values{f.Key: id})
			if err != nil {
				return err
			}
			names[i], _ = shown.(string)
		}
		if names != [2]string{} {
			if item.Links == nil {
				item.Links = map[string]approval.LinkNames{}
			}
			item.Links[f.Name] = approval.LinkNames{Before: names[0], After: names[1]}
		}
	}
	return nil
}

// markStale says of each change that no longer fits the records why it does not.
func (r *review) markStale(ctx context.Context) error {
	var ids []int64
	for _, item := range r.items {
		ids = append(ids, item.ID, item.Into)
	}
	if err := r.load(ctx, r.object, ids); err != nil {
		return err
	}
	foreseen := map[int64]record.Values{} // the records that earlier changes on the card merge others into
	for i := range r.items {
		if r.items[i].Skipped {
			continue
		}
		// The card was valid when it was made, so whatever is wrong with it has changed since.
		err := r.check(ctx, i, foreseen)
		if code := op.CodeOf(err); code != "" && code != op.CodeUnavailable {
			r.items[i].Stale = err.Error()
		} else if err != nil {
			return err
		}
	}
	return r.markNewDuplicates(ctx)
}

func (r *review) check(ctx context.Context, i int, foreseen map[int64]record.Values) (err error) {
	item := r.items[i]
	if r.patches[i], err = r.readPatch(ctx, r.object, item.After); err != nil || item.Action == string(Create) {
		return err
	}
	target, err := r.getUnmerged(ctx, r.object, item.ID)
	if err != nil {
		return err
	}
	if item.Action != string(Merge) {
		return cmp.Or(r.unchanged(target, target.Values, item.Before, item.Action == string(Delete)), r.unchanged(target, target.Values, r.plan.Partners[item.ID], false))
	}
	into, err := r.getUnmerged(ctx, r.object, item.Into)
	if err != nil {
		return err
	}
	if err := r.unchanged(target, target.Values, item.Merged, true); err != nil {
		return err
	}
	values := into.Values.With(foreseen[into.ID])
	if err := r.unchanged(into, values, item.Before, false); err != nil {
		return err
	}
	foreseen[into.ID] = foreseen[into.ID].With(r.patches[i])
	return nil
}

// unchanged checks that values are what the card showed. A whole record was shown with its empty fields too.
func (r *review) unchanged(target *row, values record.Values, shown map[string]any, whole bool) error {
	schema := r.schemas[r.object]
	before := schema.Keyed(shown)
	for _, f := range schema.Fields {
		if was, changes := before[f.Key]; (changes || whole) && was != values[f.Key] {
			return op.Conflict("the %s of the %s has changed since it was proposed", f.Name, target)
		}
	}
	return nil
}

// created lists the items that would create a record which has, or may come to have, a duplicate.
func (r *review) created() (items []*approval.Item, probes []record.Probe) {
	for i, item := range r.items {
		if item.Action == string(Create) && !item.Skipped && item.Stale == "" && !r.object.Timeline {
			items, probes = append(items, &r.items[i]), append(probes, r.object.NewProbe(r.patches[i]))
		}
	}
	return items, probes
}

// markNewDuplicates stops a card from creating a record that has come to
// exist since the card was made, as when two agents proposed the same.
func (r *review) markNewDuplicates(ctx context.Context) error {
	items, probes := r.created()
	pool, err := r.pool(ctx, r.object, probes)
	if err != nil {
		return err
	}
	for i, probe := range probes {
		twin, by, _ := pool.Match(probe)
		for _, other := range pool.Alike(probe) {
			switch _, warned := slices.BinarySearch(r.plan.Known, other.ID); {
			case warned:
			case probe.Keys.Identity != "" && other.Keys.Identity == probe.Keys.Identity:
				items[i].Stale = fmt.Sprintf("the %s has had the %s %s since it was proposed", r.rows[other.ID], r.object.Identity, probe.Keys.Identity)
			case other == twin:
				items[i].Stale = fmt.Sprintf("the %s has had the same %s since it was proposed", r.rows[other.ID], by)
			}
		}
	}
	return nil
}

// applyCard carries out an approved card in the approver's transaction.
func (s *Service) applyCard(ctx context.Context, tx *store.Tx, card *approval.Card) (json.RawMessage, error) {
	e, err := s.edit(ctx, tx, card.Proposer.Space, Cause{Actor: card.ProposedBy, Reason: card.Reason, ApprovalID: card.ID, ApprovedBy: card.DecidedBy})
	if err != nil {
		return nil, err
	}
	r, err := newReview(e, card)
	if err != nil {
		return nil, err
	}
	if _, err := e.ensureFields(ctx, r.object, r.plan.NewFields); err != nil {
		return nil, err
	}
	if err := r.markStale(ctx); err != nil {
		return nil, err
	}
	if err := card.SettleStale(); err != nil {
		return nil, err
	}
	_, probes := r.created()
	if err := e.refuseStagedTwins(ctx, r.object, probes); err != nil {
		return nil, err
	}
	for i := range card.Items {
		if item := &card.Items[i]; !item.Skipped {
			e.cause.SourceURL, e.cause.Sources = item.SourceURL, item.Sources
			if err := r.apply(ctx, item, r.patches[i]); err != nil {
				return nil, err
			}
		}
	}
	return nil, e.flush(ctx)
}

func (r *review) apply(ctx context.Context, item *approval.Item, patch record.Values) error {
	target := r.rows[item.ID]
	switch Action(item.Action) {
	case Create:
		created, err := r.create(ctx, r.object, record.Values{}.With(patch))
		if err == nil {
			item.ID = created.ID
		}
		return err
	case Delete:
		return r.remove(ctx, target)
	case Merge:
		return r.merge(ctx, target, r.rows[item.Into], patch)
	default:
		_, err := r.update(ctx, target, target.Values.With(patch))
		return err
	}
}
