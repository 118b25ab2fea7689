package records

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// cardKind names the cards that change records.
const cardKind = "records"

// A Change is one creation, update or deletion.
type Change struct {
	Action    Action         `json:"action,omitempty" enum:"create,update,delete"`
	ID        int64          `json:"id,omitempty"`
	Fields    map[string]any `json:"fields,omitempty"`
	SourceURL string         `json:"source_url,omitempty" max:"2000"`
}

// ProposeInput asks a person for one change, or for a batch.
type ProposeInput struct {
	Object string `json:"object" enum:"company,contact,opportunity"`
	Change
	Changes []Change `json:"changes,omitempty" max:"1000" jsonschema:"A batch for one card, instead of id and fields."`
	Reason  string   `json:"reason" min:"1" max:"1000" jsonschema:"Why, for the approver."`
}

// A plan is the payload of a card. The changes themselves are the card's
// items, so that what is applied is exactly what the approver saw.
type plan struct {
	Object    string            `json:"object"`
	NewFields []FieldDefinition `json:"new_fields,omitempty"`
	// Known are the likely duplicates that the card warns of, in order.
	Known []int64 `json:"known,omitempty"`
}

func (s *Service) propose(ctx context.Context, c *op.Caller, in ProposeInput) (approval.Receipt, error) {
	o, err := record.Find(in.Object)
	if err != nil {
		return approval.Receipt{}, err
	}
	if len(in.Changes) == 0 {
		in.Changes = []Change{in.Change}
	} else if in.ID != 0 || in.Fields != nil {
		return approval.Receipt{}, op.Invalid("Give either changes, or id and fields")
	}
	for i, change := range in.Changes {
		in.Changes[i].Action, in.Changes[i].SourceURL = cmp.Or(change.Action, in.Action), cmp.Or(change.SourceURL, in.SourceURL)
	}
	return s.makeCard(ctx, c, o, in.Reason, in.Changes, nil)
}

func (s *Service) makeCard(
	ctx context.Context, c *op.Caller, o *record.Object, reason string, changes []Change, newFields []FieldDefinition,
) (approval.Receipt, error) {
	if err := c.Need(o.View | op.ChangesPropose); err != nil {
		return approval.Receipt{}, err
	}
	d := draft{space: c.Space, plan: plan{Object: o.Name, NewFields: newFields}, touched: map[int64]bool{}}
	err := s.snapshot(ctx, func(tx *store.Tx) (err error) {
		d.tx = tx
		if d.schema, err = readSchema(ctx, tx, c.Space, o); err != nil {
			return err
		}
		for _, f := range newFields {
			d.schema.Fields = append(d.schema.Fields, record.Field{Name: f.Name, Key: "new " + f.Name, Kind: f.Type, Custom: true})
		}
		for i, change := range changes {
			if err := d.add(ctx, change); err != nil && len(changes) > 1 {
				return within("changes", i, err)
			} else if err != nil {
				return err
			}
		}
		return d.warnOfDuplicates(ctx)
	})
	if err != nil {
		return approval.Receipt{}, err
	}
	payload, err := json.Marshal(d.plan)
	if err != nil {
		return approval.Receipt{}, err
	}
	return s.Approvals.Propose(ctx, c, approval.Proposal{
		Kind: cardKind, Summary: d.summary(), Reason: reason, Scopes: o.View, Items: d.items, Payload: payload,
	})
}

// A draft is a card in the making.
type draft struct {
	tx      *store.Tx
	space   op.Space
	schema  record.Schema
	plan    plan
	items   []approval.Item
	probes  []record.Probe // for each item, the keys that it would newly take
	touched map[int64]bool
}

func (d *draft) find(ctx context.Context, o *record.Object, id int64) (*row, error) {
	return readRow(ctx, d.tx, d.space, o, id)
}

func (d *draft) add(ctx context.Context, change Change) error {
	o := d.schema.Object
	switch {
	case change.Action == "":
		return op.Invalid("action is required: create, update or delete")
	case change.Action == Create && change.ID != 0:
		return op.Invalid("A create takes no id; to change a record use update")
	case change.Action != Create && change.ID == 0:
		return op.Invalid("id is required to %s a %s", change.Action, o.Name)
	case change.Action == Delete && len(change.Fields) > 0:
		return op.Invalid("A delete takes no fields; to clear one, update it to null")
	case change.Action != Delete && len(change.Fields) == 0:
		return op.Invalid("fields is required to %s a %s", change.Action, o.Name)
	case d.touched[change.ID]:
		return op.Invalid("The %s %d is in the batch twice", o.Name, change.ID)
	}
	patch, err := readPatch(ctx, d.schema, change.Fields, d.find)
	if err != nil {
		return err
	}
	var target *row
	var before, after record.Values
	if change.Action != Create {
		if target, err = d.find(ctx, o, change.ID); err != nil {
			return err
		}
		before, d.touched[change.ID] = target.Values, true
	}
	if change.Action != Delete {
		if after, err = merged(o, target, patch); err != nil {
			return err
		}
	}
	was, now := record.Diff(before, after)
	if len(now) == 0 {
		return op.Invalid("The %s already has these values", target)
	}
	item := approval.Item{
		Action: string(change.Action), Object: o.Name, ID: change.ID, SourceURL: change.SourceURL,
		Title: cmp.Or(before.Text(record.Name), after.Text(record.Name)),
	}
	if before != nil {
		item.Before = d.schema.Named(was)
	}
	var probe record.Probe
	if after != nil {
		item.After, probe = d.schema.Named(now), o.NewProbe(record.Values{}.With(now))
		probe.ID = change.ID
	}
	d.items, d.probes = append(d.items, item), append(d.probes, probe)
	return nil
}

func (d *draft) warnOfDuplicates(ctx context.Context) error {
	o := d.schema.Object
	read := func(where string, args store.Args) ([]*row, error) {
		return readRows(ctx, d.tx, o, ownedBy+` AND `+current+` AND `+where, args...)
	}
	pool, err := lookup{postgres: d.tx.Postgres, args: store.Args{d.space, o.Code}, read: read, allNamesakes: true}.pool(o, d.probes)
	if err != nil {
		return err
	}
	const mostWarnings = 3
	known := map[int64]bool{}
	for i, probe := range d.probes {
		item := &d.items[i]
		seen := map[int64]bool{item.ID: true} // a record read by two of its keys is in the pool twice
		for _, other := range pool.Alike(probe) {
			if other.ID != 0 && seen[other.ID] {
				continue
			}
			seen[other.ID] = true
			known[other.ID] = true
			if len(item.Warnings) < mostWarnings {
				item.Warnings = append(item.Warnings, duplicateWarning(o, item.Title, other))
			}
		}
		if item.ID == 0 {
			pool.Add(&d.probes[i].Record)
		}
	}
	d.plan.Known = slices.Sorted(maps.Keys(known))
	return nil
}

func duplicateWarning(o *record.Object, title string, other *record.Record) string {
	known := strings.TrimSuffix(fmt.Sprintf("%.100s, %s", other.Values.Text(record.Name), other.Values.Text(o.Identity)), ", ")
	if other.ID == 0 {
		return fmt.Sprintf("%.100s is a likely duplicate of an earlier change on this card (%s)", title, known)
	}
	return fmt.Sprintf("%.100s is a likely duplicate of %s %d (%s)", title, o.Name, other.ID, known)
}

func (d *draft) summary() string {
	first, o := d.items[0], d.schema.Object
	verb := strings.ToUpper(first.Action[:1]) + first.Action[1:]
	if slices.ContainsFunc(d.items, func(it approval.Item) bool { return it.Action != first.Action }) {
		verb = "Change"
	}
	summary := fmt.Sprintf("%s %d %s", verb, len(d.items), o.Plural)
	if len(d.items) == 1 {
		summary = fmt.Sprintf("%s the %s %.100s", verb, o.Name, first.Title)
	}
	if len(d.items) == 1 && first.Action == string(Update) {
		summary += fmt.Sprintf(": %.200s", strings.Join(slices.Sorted(maps.Keys(first.After)), ", "))
	}
	if n := len(d.plan.NewFields); n > 0 {
		summary += fmt.Sprintf(" (new custom fields: %d)", n)
	}
	return summary
}
