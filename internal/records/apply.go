package records

import (
	"context"
	"encoding/json"
	"slices"

	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// applyCard carries out an approved card in the approver's transaction.
func applyCard(ctx context.Context, tx *store.Tx, card *approval.Card) (json.RawMessage, error) {
	err := apply(ctx, tx, card)
	if code := op.CodeOf(err); code != "" && code != op.CodeUnavailable {
		// The card was valid when it was made, so whatever is wrong with it has changed since.
		return nil, op.Conflict("%v", err)
	}
	return nil, err
}

func apply(ctx context.Context, tx *store.Tx, card *approval.Card) error {
	var p plan
	if err := json.Unmarshal(card.Payload, &p); err != nil {
		return err
	}
	o, err := record.Find(p.Object)
	if err != nil {
		return err
	}
	e, err := edit(ctx, tx, card.Proposer.Space, Cause{Actor: card.ProposedBy, Reason: card.Reason, ApprovalID: card.ID, ApprovedBy: card.DecidedBy})
	if err != nil {
		return err
	}
	if _, err := e.ensureFields(ctx, o, p.NewFields); err != nil {
		return err
	}
	patches := make([]record.Values, len(card.Items))
	for i, item := range card.Items {
		if item.Skipped {
			continue
		}
		if patches[i], err = e.readPatch(ctx, o, item.After); err != nil {
			return err
		}
	}
	if err := e.refuseNewDuplicates(ctx, o, card.Items, patches, p.Known); err != nil {
		return err
	}
	for i := range card.Items {
		if item := &card.Items[i]; !item.Skipped {
			e.cause.SourceURL = item.SourceURL
			if err := e.applyItem(ctx, o, item, patches[i]); err != nil {
				return err
			}
		}
	}
	return e.flush(ctx)
}

// refuseNewDuplicates stops a card from creating a record that has come to
// exist since the card was made, as when an agent proposed the same twice.
func (e *editor) refuseNewDuplicates(ctx context.Context, o *record.Object, items []approval.Item, patches []record.Values, known []int64) error {
	var probes []record.Probe
	for i, item := range items {
		if item.Action == string(Create) && !item.Skipped {
			probes = append(probes, o.NewProbe(patches[i]))
		}
	}
	pool, err := e.pool(ctx, o, probes)
	if err != nil {
		return err
	}
	for _, probe := range probes {
		twin, by, _ := pool.Match(probe)
		for _, other := range pool.Alike(probe) {
			switch _, warned := slices.BinarySearch(known, other.ID); {
			case warned:
			case probe.Keys.Identity != "" && other.Keys.Identity == probe.Keys.Identity:
				return op.Conflict("the %s has had the %s %s since it was proposed", e.rows[other.ID], o.Identity, probe.Keys.Identity)
			case other == twin:
				return op.Conflict("the %s has had the same %s since it was proposed", e.rows[other.ID], by)
			}
		}
	}
	return e.refuseStagedTwins(ctx, o, probes)
}

func (e *editor) applyItem(ctx context.Context, o *record.Object, item *approval.Item, patch record.Values) error {
	if item.Action == string(Create) {
		r, err := e.create(ctx, o, record.Values{}.With(patch))
		if err == nil {
			item.ID = r.ID
		}
		return err
	}
	r, err := e.get(ctx, o, item.ID)
	if err != nil {
		return err
	}
	schema := e.schemas[o]
	before, err := schema.Patch(item.Before)
	if err != nil {
		return invalid(err)
	}
	for _, f := range schema.Fields {
		// A deletion changes every field, those that were empty too.
		if was, changes := before[f.Key]; (changes || item.Action == string(Delete)) && was != r.Values[f.Key] {
			return op.Conflict("the %s of the %s has changed since it was proposed", f.Name, r)
		}
	}
	if item.Action == string(Delete) {
		return e.remove(ctx, r)
	}
	_, err = e.update(ctx, r, r.Values.With(patch))
	return err
}
