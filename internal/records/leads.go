package records

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"errand/internal/base/value"
	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/records/intake"
	"errand/internal/records/record"
)

// A Lead is a company or a person found outside, such as in a row of a research run.
type Lead struct {
	// ID is the record that the row is about, if that is known.
	ID   int64
	Name string
	// URL is what the row links to, and SourceURL the page that it was read from.
	URL, SourceURL string
	Fields         map[string]any
	// Sources holds, by field, the page that a value was read from, where that is not SourceURL.
	Sources map[string]string
}

// Leads are what one card is made of.
type Leads struct {
	// Object is company or contact.
	Object, Reason string
	Rows           []Lead
	// Columns sends the rows' fields to the records', beside the standard ones that are recognised.
	// Only a field named here becomes a custom one.
	Columns map[string]string
	// Overwrite also replaces stored values. Otherwise only empty fields are filled.
	Overwrite bool
	// SkipDeclined leaves out what is on a pending card, and what a person has turned down.
	SkipDeclined bool
}

// NothingToPropose is the status of a LeadsReceipt without a card.
const NothingToPropose approval.Status = "unchanged"

// A LeadsReceipt says what became of each lead.
type LeadsReceipt struct {
	approval.Receipt
	Created   int      `json:"created"`
	Updated   int      `json:"updated"`
	Unchanged int      `json:"unchanged" jsonschema:"Known records to which the rows add nothing."`
	Declined  int      `json:"declined,omitempty" jsonschema:"Left out for being pending or turned down already."`
	LeftOut   []string `json:"left_out,omitempty" jsonschema:"The first few rows that could not be proposed, and why."`
}

// ProposeLeads makes one card that creates the new records among the leads and updates the known ones.
// Their fields are mapped, typed and matched as an imported file's are.
func (s *Service) ProposeLeads(ctx context.Context, c *op.Caller, in Leads) (LeadsReceipt, error) {
	o, err := record.Find(in.Object)
	switch {
	case err != nil:
		return LeadsReceipt{}, err
	case o.Identity == "":
		return LeadsReceipt{}, op.Invalid("Rows can become companies or contacts, not %s", o.Plural)
	case len(in.Rows) == 0 || len(in.Rows) > approval.MaxItems:
		return LeadsReceipt{}, op.Invalid("A card holds 1 to %d %s, not %d", approval.MaxItems, o.Plural, len(in.Rows))
	}
	if err := c.Need(o.View | op.ChangesPropose); err != nil {
		return LeadsReceipt{}, err
	}
	p := &prospector{Leads: in, caller: c, object: o, byRecord: map[*record.Record]*Change{}}
	if in.SkipDeclined {
		if p.declined, err = s.declined(ctx, c.Space, o); err != nil {
			return LeadsReceipt{}, err
		}
	}
	if err := s.inspect(ctx, c.Space, func(e *editor) error { return p.run(ctx, e) }); err != nil {
		return LeadsReceipt{}, err
	}
	changes, newFields := p.proposal()
	if len(changes) == 0 {
		p.receipt.Status = NothingToPropose
		return p.receipt, nil
	}
	p.receipt.Receipt, err = s.makeCard(ctx, c, o, in.Reason, changes, newFields)
	return p.receipt, err
}

// A prospector turns leads into changes.
type prospector struct {
	Leads
	caller   *op.Caller
	object   *record.Object
	declined map[string]bool

	plan    *intake.Plan
	schema  record.Schema
	changes []*Change
	// byRecord holds the change to each record, stored or new, so that two leads about one make one change.
	byRecord map[*record.Record]*Change
	receipt  LeadsReceipt
}

func (p *prospector) run(ctx context.Context, e *editor) error {
	entries, err := p.read(ctx, e)
	if err != nil {
		return err
	}
	warnings, err := p.linkCompanies(ctx, e, entries)
	if err != nil {
		return err
	}
	probes := make([]record.Probe, len(entries))
	for i, entry := range entries {
		probes[i] = entry.Probe
	}
	pool, err := e.pool(ctx, p.object, probes)
	if err != nil {
		return err
	}
	for i, entry := range entries {
		lead := p.Rows[i]
		var target *record.Record
		if entry.Problem == nil {
			target, entry.Problem = p.target(ctx, e, pool, lead, entry.Probe)
			if entry.Problem != nil && op.CodeOf(entry.Problem) == "" {
				return entry.Problem
			}
		}
		if entry.Problem != nil {
			const listed = 10
			if len(p.receipt.LeftOut) < listed {
				p.receipt.LeftOut = append(p.receipt.LeftOut, fmt.Sprintf("%.100s: %v", lead.Name, entry.Problem))
			}
			continue
		}
		p.add(target, lead, entry, warnings[i])
	}
	return nil
}

// read types the leads as the rows of a file.
func (p *prospector) read(ctx context.Context, e *editor) (entries []intake.Entry, err error) {
	if p.schema, err = e.schema(ctx, p.object); err != nil {
		return nil, err
	}
	var file bytes.Buffer
	for _, lead := range p.Rows {
		if err := json.NewEncoder(&file).Encode(lead.row(p.object)); err != nil {
			return nil, err
		}
	}
	options := intake.Options{Mapping: p.mapping, FromWeb: true}
	if p.plan, err = intake.Survey(ctx, io.NewSectionReader(bytes.NewReader(file.Bytes()), 0, int64(file.Len())), p.schema, options); err != nil {
		return nil, cmp.Or(ctx.Err(), invalid(err))
	}
	p.schema.Fields = slices.Concat(p.schema.Fields, p.plan.NewFields())
	err = p.plan.Each(ctx, func(entry intake.Entry) error {
		entries = append(entries, entry)
		return nil
	})
	return entries, err
}

// leadName is the column of the leads' names, which no row's field is called.
const leadName = "errand lead name"

// mapping sends each of the columns asked for to the field of that name, or else to a new one.
func (p *prospector) mapping(headers []string) map[string]string {
	mapping := map[string]string{}
	for column, target := range p.Columns {
		if !slices.ContainsFunc(headers, func(header string) bool { return record.Slug(header) == record.Slug(column) }) {
			continue // no row has it this time
		}
		if _, known := p.schema.Lookup(target); !known && target != intake.Skip && !strings.ContainsAny(target, ".:") {
			target = "custom:" + target
		}
		mapping[column] = target
	}
	if !slices.Contains(slices.Collect(maps.Values(mapping)), record.Name) {
		mapping[leadName] = record.Name
	}
	return mapping
}

// row gives a lead as a record of a file. A link within the site that it was
// found on leads to a listing, not to a company's own website.
func (l Lead) row(o *record.Object) map[string]any {
	row := map[string]any{}
	for name, v := range l.Fields {
		text, _ := v.(string)
		isListing := l.ID == 0 && strings.Contains(text, "//") && record.SameSite(text, l.SourceURL)
		if !isListing || l.Sources[name] != "" {
			row[name] = v
		}
	}
	row[leadName] = l.Name
	if o.Has("website") && l.ID == 0 && l.URL != "" && row["website"] == nil && !record.SameSite(l.URL, l.SourceURL) {
		row["website"] = l.URL
	}
	return row
}

// linkCompanies links people to the known companies that their rows name, and returns a warning for each of the others.
func (p *prospector) linkCompanies(ctx context.Context, e *editor, entries []intake.Entry) (warnings map[int]string, err error) {
	f, links := p.object.Field(record.CompanyID)
	if !links || !p.caller.Scopes.Has(f.Link.View) {
		return nil, nil
	}
	probes := make([]record.Probe, len(entries))
	for i, entry := range entries {
		probes[i] = f.Link.NewProbe(entry.Links[f.Key])
		probes[i].Reference = true
	}
	pool, err := e.pool(ctx, f.Link, probes)
	if err != nil {
		return nil, err
	}
	warnings = map[int]string{}
	for i, probe := range probes {
		if entries[i].Links[f.Key] == nil {
			continue
		}
		company, _, _ := e.match(pool, probe)
		if company == nil {
			warnings[i] = fmt.Sprintf("%.100s is not linked to %.100s, which is no single known company", p.Rows[i].Name, cmp.Or(probe.Values.Text(record.Name), probe.Keys.Identity))
			continue
		}
		company, _ = e.redirect(company, nil)
		setLink(&entries[i], f, company)
	}
	return warnings, nil
}

// target returns the record that a lead is about. A new one has no id, and joins the pool.
func (p *prospector) target(ctx context.Context, e *editor, pool *record.Pool, lead Lead, probe record.Probe) (*record.Record, error) {
	id := lead.ID
	if id == 0 {
		found, _, err := pool.Match(probe)
		if err != nil {
			return nil, op.Conflict("%v", err)
		}
		if found == nil { // a page often spells a name or a place otherwise than the records do
			found = pool.Only(probe)
		}
		switch {
		case found == nil && probe.Keys.Stem+probe.Keys.Identity == "":
			return nil, op.Invalid("the row has no name")
		case found == nil:
			pool.Add(&probe.Record)
			return &probe.Record, nil
		case found.ID == 0:
			return found, nil
		}
		id = found.ID
	}
	r, err := e.get(ctx, p.object, id)
	if err != nil {
		return nil, err
	}
	return &r.Record, nil
}

// add puts what a lead newly says of a record into that record's change.
func (p *prospector) add(target *record.Record, lead Lead, entry intake.Entry, warning string) {
	change := p.byRecord[target]
	if change == nil {
		change = &Change{Action: Update, ID: target.ID, SourceURL: lead.SourceURL, Fields: map[string]any{}, sources: map[string]string{}}
		if target.ID == 0 {
			change.Action = Create
		}
		p.byRecord[target], p.changes = change, append(p.changes, change)
	}
	if warning != "" {
		change.warnings = []string{warning}
	}
	if !p.Overwrite && p.object.Elsewhere(target.Values, entry.Patch) {
		entry.Patch = p.object.WithoutPlace(entry.Patch)
		change.warnings = append(change.warnings, fmt.Sprintf("the page gives %.100s another address than the stored one, which stays", lead.Name))
	}
	for _, f := range p.schema.Fields {
		found, stored := entry.Patch[f.Key], target.Values[f.Key]
		if found == nil || change.Fields[f.Name] != nil {
			continue
		}
		// A page's title is no reason to rename a record.
		replaces := p.Overwrite && f.Key != record.Name && !sameValue(f, stored, found)
		if target.ID != 0 && stored != nil && !replaces {
			continue
		}
		change.Fields[f.Name] = found
		if page := cmp.Or(lead.Sources[p.plan.HeaderOf(f)], lead.SourceURL); page != change.SourceURL {
			change.sources[f.Name] = page
		}
	}
}

// sameValue tells whether two values differ at most in their spelling.
func sameValue(f record.Field, a, b any) bool {
	textA, isText := a.(string)
	textB, _ := b.(string)
	if f.IsPhone() && len(record.Phones(textA)) > 0 {
		return slices.Equal(record.Phones(textA), record.Phones(textB))
	}
	if f.Key == "website" && isText {
		return record.SamePage(textA, textB)
	}
	return a == b || isText && value.Fold(textA) == value.Fold(textB)
}

// proposal counts the changes, and returns those that are worth a card with the new fields that they need.
func (p *prospector) proposal() (changes []Change, newFields []FieldDefinition) {
	needed := map[string]bool{}
	for _, change := range p.changes {
		found := len(change.Fields)
		if change.Action == Update {
			maps.DeleteFunc(change.Fields, func(name string, v any) bool { return p.declined[updateMark(change.ID, name, v)] })
		} else if p.declined[createMark(p.object, change.Fields)] {
			clear(change.Fields)
		}
		switch {
		case found == 0:
			p.receipt.Unchanged++
			continue
		case len(change.Fields) == 0:
			p.receipt.Declined++
			continue
		case change.Action == Create:
			p.receipt.Created++
		default:
			p.receipt.Updated++
		}
		changes = append(changes, *change)
		for name := range change.Fields {
			needed[name] = true
		}
	}
	return changes, slices.DeleteFunc(definitions(p.plan.NewFields()), func(d FieldDefinition) bool { return !needed[d.Name] })
}

// declined marks the creations and the new values that are on a pending card, or that a person has turned down.
func (s *Service) declined(ctx context.Context, space op.Space, o *record.Object) (map[string]bool, error) {
	marks := map[string]bool{}
	err := s.Approvals.EachDeclined(ctx, space, cardKind, func(item approval.Item) {
		switch {
		case item.Object != o.Name:
		case item.Action == string(Create):
			marks[createMark(o, item.After)] = true
		case item.Action == string(Update):
			for name, v := range item.After {
				marks[updateMark(item.ID, name, v)] = true
			}
		}
	})
	return marks, err
}

func createMark(o *record.Object, fields map[string]any) string {
	keys := o.NewProbe(fields).Keys
	return cmp.Or(keys.Identity, keys.Stem)
}

func updateMark(id int64, field string, v any) string {
	encoded, _ := json.Marshal(v) // the same for a float64 and a json.Number
	return fmt.Sprintf("%d %s %x", id, field, sha256.Sum256(encoded))
}
