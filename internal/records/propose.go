package records

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"errand/internal/base/value"
	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// cardKind names the cards that change records.
const cardKind = "records"

// A Change is one creation, update, deletion or merge.
type Change struct {
	Action    Action         `json:"action,omitempty" enum:"create,update,delete,merge"`
	ID        int64          `json:"id,omitempty"`
	Into      int64          `json:"into,omitempty"`
	Fields    map[string]any `json:"fields,omitempty"`
	SourceURL string         `json:"source_url,omitempty" max:"2000"`

	// sources holds, by field, the page that a value comes from, where that is not SourceURL.
	sources  map[string]string
	warnings []string
}

// ProposeInput asks a person for one change, or for a batch.
type ProposeInput struct {
	Object ObjectName `json:"object"`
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
	// Partners has, by record, the fields that give the changed ones their meaning, as a currency does an amount.
	Partners map[int64]record.Values `json:"partners,omitempty"`
}

func (s *Service) propose(ctx context.Context, c *op.Caller, in ProposeInput) (approval.Receipt, error) {
	o, err := record.Find(string(in.Object))
	if err != nil {
		return approval.Receipt{}, err
	}
	if len(in.Changes) == 0 {
		in.Changes = []Change{in.Change}
	} else if in.ID != 0 || in.Into != 0 || in.Fields != nil {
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
	if err := cmp.Or(c.Need(o.View|op.ChangesPropose), needView(c, o, nil)); err != nil {
		return approval.Receipt{}, err
	}
	d := draft{caller: c, object: o, scopes: o.View, plan: plan{Object: o.Name, NewFields: newFields}, uses: map[int64]Action{}}
	err := s.inspect(ctx, c.Space, func(e *editor) error {
		d.editor = e
		if err := e.foreseeFields(ctx, o, newFields); err != nil {
			return err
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
		Kind: cardKind, Summary: summary(d.object, d.items, len(d.plan.NewFields)), Reason: reason, Scopes: d.scopes, Items: d.items, Payload: payload,
	})
}

// foreseeFields lets an editor that only reads take values for the custom fields that a card would add.
func (e *editor) foreseeFields(ctx context.Context, o *record.Object, wanted []FieldDefinition) error {
	schema, err := e.schema(ctx, o)
	for _, d := range wanted {
		if _, exists := schema.Lookup(d.Name); !exists {
			schema.Fields = append(schema.Fields, record.Custom("", d.Name, d.Type, nil))
		}
	}
	e.schemas[o] = schema
	return err
}

// A draft is a card in the making.
type draft struct {
	*editor
	caller *op.Caller
	object *record.Object
	// scopes are needed to read the card.
	scopes op.Scopes
	plan   plan
	items  []approval.Item
	probes []record.Probe // for each item, the keys that it would newly take
	// uses says what the card does with each record. Merge stands for the record that stays, which may take in several.
	uses map[int64]Action
}

func (c Change) check(o *record.Object) error {
	switch {
	case c.Action == "":
		return op.Invalid("action is required: create, update, delete or merge")
	case c.Action == Create && c.ID != 0:
		return op.Invalid("A create takes no id; to change a record use update")
	case c.Action != Create && c.ID == 0:
		return op.Invalid("id is required to %s the %s", c.Action, o.Name)
	case c.Action == Merge && o.Identity == "":
		return errUnmergeable(o)
	case (c.Action == Merge) != (c.Into != 0):
		return op.Invalid("into is the id of the record that stays in a merge, and is required for that alone")
	case c.Action == Delete && len(c.Fields) > 0:
		return op.Invalid("A delete takes no fields; to clear one, update it to null")
	case (c.Action == Create || c.Action == Update) && len(c.Fields) == 0:
		return op.Invalid("fields is required to %s the %s", c.Action, o.Name)
	}
	return nil
}

func (d *draft) add(ctx context.Context, change Change) error {
	o := d.object
	if err := change.check(o); err != nil {
		return err
	}
	patch, err := d.readPatch(ctx, o, change.Fields)
	if err != nil {
		return err
	}
	item := approval.Item{Action: string(change.Action), Object: o.Name, SourceURL: change.SourceURL, Warnings: change.warnings}
	var probe record.Probe
	if change.Action == Merge {
		err = d.addMerge(ctx, &item, change, patch)
	} else {
		probe, err = d.addChange(ctx, &item, change, patch)
	}
	for name, page := range change.sources {
		if _, changed := item.After[name]; changed {
			if item.Sources == nil {
				item.Sources = map[string]string{}
			}
			item.Sources[name] = page
		}
	}
	d.items, d.probes = append(d.items, item), append(d.probes, probe)
	return err
}

// use notes what the card does with a record, which must be one thing.
func (d *draft) use(r *row, action Action) error {
	if earlier, used := d.uses[r.ID]; used && (earlier != Merge || action != Merge) {
		return op.Invalid("The %s %d is in the batch twice", r.object.Name, r.ID)
	}
	d.uses[r.ID] = action
	return nil
}

func (d *draft) addChange(ctx context.Context, item *approval.Item, change Change, patch record.Values) (probe record.Probe, err error) {
	o, schema := d.object, d.schemas[d.object]
	var target *row
	var before, after record.Values
	if change.Action != Create {
		get := d.get
		if change.Action == Delete {
			get = d.getUnmerged
		}
		if target, err = get(ctx, o, change.ID); err != nil {
			return probe, err
		}
		if needView(d.caller, o, target.Values) != nil {
			return probe, notFound(o, change.ID)
		}
		if err := d.use(target, change.Action); err != nil {
			return probe, err
		}
		before, item.ID = target.Values, target.ID
	}
	if change.Action == Delete {
		item.Affects, err = d.affects(ctx, d.caller, o, target.ID)
	} else {
		after, err = patched(o, target, patch)
	}
	if err := cmp.Or(err, needView(d.caller, o, after)); err != nil {
		return probe, err
	}
	was, now := record.Diff(before, after)
	if len(now) == 0 {
		return probe, op.Invalid("The %s already has these values", target)
	}
	d.scopes |= o.Scopes(before) | o.Scopes(after)
	item.Title = cmp.Or(before.Text(record.Name), after.Text(record.Name))
	if before != nil {
		item.Before = schema.Named(was)
		d.notePartners(target, was)
	}
	if after != nil && !o.Timeline {
		probe = o.NewProbe(record.Values{}.With(now))
		probe.ID = item.ID
	}
	if after != nil {
		item.After = schema.Named(now)
	}
	return probe, nil
}

// notePartners remembers the partners of the changed fields, so that a change to one of them makes the card stale.
func (d *draft) notePartners(target *row, changed record.Values) {
	for _, f := range d.object.Fields {
		if _, changes := changed[f.Key]; changes && f.Partner != "" {
			if d.plan.Partners == nil {
				d.plan.Partners = map[int64]record.Values{}
			}
			if d.plan.Partners[target.ID] == nil {
				d.plan.Partners[target.ID] = record.Values{}
			}
			d.plan.Partners[target.ID][f.Partner] = target.Values[f.Partner]
		}
	}
}

// addMerge shows what the record that stays gains, and what of the other's is not kept.
func (d *draft) addMerge(ctx context.Context, item *approval.Item, change Change, chosen record.Values) error {
	o, schema := d.object, d.schemas[d.object]
	r, into, err := d.getPair(ctx, o, change.ID, change.Into)
	if err != nil {
		return err
	}
	if err := cmp.Or(d.use(r, Delete), d.use(into, Merge)); err != nil {
		return err
	}
	gained, err := gains(r, into, chosen)
	if err != nil {
		return err
	}
	after := into.Values.With(gained)
	was, _ := record.Diff(into.Values, after)
	item.ID, item.Title, item.Into, item.IntoTitle = r.ID, r.Values.Text(record.Name), into.ID, into.Values.Text(record.Name)
	item.Before, item.After, item.Merged = schema.Named(was), schema.Named(gained), schema.Named(r.Values)
	into.Values = after // as a later merge into it finds it
	item.Affects, err = d.affects(ctx, d.caller, o, r.ID)
	return err
}

// affects counts the records that link to one, and that the caller may view, by their objects' plurals.
func (e *editor) affects(ctx context.Context, c *op.Caller, o *record.Object, id int64) (counts map[string]int, err error) {
	for from, link := range o.Linkers() {
		if needView(c, from, nil) != nil {
			continue
		}
		s := selection{tx: e.tx, criteria: criteria{schema: from.Schema()}, args: append(e.args(from), id)}
		where := ownedBy + ` AND $3 BETWEEN born AND until AND ` + link + ` = $4`
		for _, term := range viewable(c, from) {
			where += ` AND ` + s.term(term)
		}
		n, err := store.Value[int](ctx, e.tx, `SELECT count(*) FROM records WHERE `+where, s.args...)
		if err != nil {
			return nil, err
		}
		if n > 0 && counts == nil {
			counts = map[string]int{}
		}
		if n > 0 {
			counts[from.Plural] = n
		}
	}
	return counts, nil
}

func (d *draft) warnOfDuplicates(ctx context.Context) error {
	o := d.object
	pool, err := lookup{editor: d.editor, allNamesakes: true}.pool(ctx, o, d.probes)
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

// summary says at the top of a card all that it does, so that no deletion hides among updates.
func summary(o *record.Object, items []approval.Item, newFields int) string {
	first := items[0]
	actions, affected, warnings := map[Action]int{}, map[string]int{}, 0
	for _, item := range items {
		actions[Action(item.Action)]++
		warnings += len(item.Warnings)
		for plural, n := range item.Affects {
			affected[plural] += n
		}
	}
	verb := strings.ToUpper(first.Action[:1]) + first.Action[1:]
	var lead string
	var details []string
	switch {
	case len(items) == 1 && first.Action == string(Merge):
		lead = fmt.Sprintf("Merge the %s %.100s into %.100s", o.Name, first.Title, first.IntoTitle)
	case len(items) == 1:
		lead = fmt.Sprintf("%s the %s %.100s", verb, o.Name, first.Title)
		if first.Action == string(Update) {
			details = append(details, fmt.Sprintf("%.200s", strings.Join(slices.Sorted(maps.Keys(first.After)), ", ")))
		}
	case len(actions) == 1:
		lead = verb + " " + o.Counted(len(items))
	default:
		lead = "Change " + o.Counted(len(items))
		for _, a := range []struct {
			action Action
			noun   string
		}{{Create, "creation"}, {Update, "update"}, {Merge, "merge"}, {Delete, "deletion"}} {
			if actions[a.action] > 0 {
				details = append(details, value.Counted(actions[a.action], a.noun))
			}
		}
	}
	if newFields > 0 {
		details = append(details, value.Counted(newFields, "new custom field"))
	}
	if warnings > 0 {
		details = append(details, value.Counted(warnings, "warning"))
	}
	if len(details) > 0 {
		lead += ": " + strings.Join(details, ", ")
	}
	return lead + touching(affected)
}

func touching(affected map[string]int) string {
	var counts []string
	for _, o := range record.Objects {
		if n := affected[o.Plural]; n > 0 {
			counts = append(counts, o.Counted(n))
		}
	}
	if len(counts) == 0 {
		return ""
	}
	return " (touches " + strings.Join(counts, ", ") + ")"
}
