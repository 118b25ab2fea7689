package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"errand/internal/base/value"
	"errand/internal/records/record"
)

// An Entry is one row of a file. An empty cell is not in it, and so clears nothing.
type Entry struct {
	Line int
	// Problem, if set, is why the row cannot be imported.
	Problem error
	// Ignored marks a problem that is no fault, such as a row that is marked as deleted.
	Ignored bool
	Patch   record.Values
	Probe   record.Probe
	// Links holds, by link field, what the row says of the record that it links to.
	Links map[string]record.Values
	// Exported is set for a row that errand exported.
	Exported *Exported
	Misfits  []Misfit

	// blanks are the keys in Patch of cells such as "n/a".
	blanks []string
}

// A Misfit is a cell that its field cannot hold. The row is imported all the same, with that text in another field.
type Misfit struct {
	Err    error
	KeptIn string
}

// Spare keeps the row's placeholders from replacing the values that its record has.
func (e *Entry) Spare(stored record.Values) {
	for _, key := range e.blanks {
		if stored[key] != nil {
			delete(e.Patch, key)
		}
	}
}

// Each reads the file again, and visits its rows in order.
func (p *Plan) Each(ctx context.Context, visit func(Entry) error) error {
	return p.table.each(func(r row) error {
		e := Entry{Line: r.line, Problem: r.problem}
		if r.problem == nil {
			e = p.entry(r, p.byRank)
			p.repeats.Mark(&e.Probe)
		}
		if e.Exported != nil {
			id := record.Probe{Record: record.Record{Keys: e.Exported.keys()}}
			p.repeatedIDs.Mark(&id)
			e.Exported.Repeated = id.SharedSource
		}
		return cmp.Or(ctx.Err(), visit(e))
	})
}

func (p *Plan) entry(r row, columns []*Column) Entry {
	o := p.schema.Object
	e := Entry{Line: r.line, Patch: record.Values{}, Exported: p.exported(r)}
	flags := map[string]bool{}
	var identities []string
	for _, c := range columns {
		text := r.cell(c.index)
		if text == "" {
			continue
		}
		var err error
		switch {
		case len(text) > record.MaxText:
			err = record.TooLong(c.Target, text)
		case e.Exported != nil && p.addExact(&e, c, text), c.field.ReadOnly:
		case c.place:
			p.addPlace(&e, c, text)
		case c.link.Link != nil:
			err = p.addLink(&e, c, text)
		case c.clock != nil:
			err = e.addDayAndTime(c, text, r.cell(c.clock.index))
		case c.Target == o.Identity:
			identities, err = e.addIdentities(o, identities, text)
		default:
			err = e.addCell(c, text, flags)
		}
		if err != nil && c.overflow != nil {
			e.Misfits = append(e.Misfits, Misfit{err, c.overflow.Target})
			e.Patch[c.overflow.field.Key], err = c.overflow.field.Read(text)
		}
		if !p.fromWeb {
			e.Problem = cmp.Or(e.Problem, err)
		}
	}
	if len(identities) > 0 {
		e.Patch[o.Identity] = identities[0]
	}
	if len(identities) > 1 {
		e.Patch[o.Aliases] = strings.Join(append(identities[1:], record.Split(e.Patch.Text(o.Aliases))...), ", ")
	}
	withSystem(e.Patch, p.System)
	if e.Exported == nil {
		joinName(e.Patch)
	}
	if p.kind != "" && len(e.Patch) > 0 && e.Patch["kind"] == nil {
		e.Patch["kind"] = p.kind
	}
	e.applyFlags(flags)
	e.Probe = o.NewProbe(e.Patch)
	if e.Probe.Keys == (record.Keys{}) && len(e.Misfits) > 0 {
		e.Problem = cmp.Or(e.Problem, e.Misfits[0].Err) // nothing else says who it is
	}
	return e
}

func withSystem(patch record.Values, system string) {
	if patch[record.SourceID] != nil && patch[record.SourceSystem] == nil && system != "" && system != ownExport {
		patch[record.SourceSystem] = system
	}
}

// joinName handles "Name, Surname" and "Prénom, Nom", where the name column holds only the other half.
func joinName(patch record.Values) {
	name, first, last := patch.Text(record.Name), patch.Text("first_name"), patch.Text("last_name")
	if name == "" || (first == "") == (last == "") || strings.Contains(value.Fold(name), value.Fold(first+last)) {
		return
	}
	patch["first_name"], patch["last_name"] = cmp.Or(first, name), cmp.Or(last, name)
	delete(patch, record.Name)
}

func (e *Entry) addCell(c *Column, text string, flags map[string]bool) error {
	if c.saysDeleted(text) {
		flags[isDeleted] = true
		return nil
	}
	v, err := c.read(text)
	switch {
	case v == nil:
	case c.field.Key == "":
		flags[c.Target], _ = v.(bool)
	default:
		e.Patch[c.field.Key] = v
		if placeholder(text) && !c.field.Stage && text != "NA" { // Namibia, North America
			e.blanks = append(e.blanks, c.field.Key)
		}
	}
	if c.Target == "amount" && v != nil {
		e.addCurrency(c, text)
	}
	return err
}

// addCurrency takes the currency that an amount spells out. A currency column or the header
// comes before a mere sign, since many currencies share $, ¥ and kr.
func (e *Entry) addCurrency(c *Column, amount string) {
	_, unit, _ := c.number(amount, c.convention)
	if len(unit) < len("USD") {
		unit = ""
	}
	said := cmp.Or(e.Patch.Text("currency"), c.currency)
	if unit != "" && (said == "" || strings.Contains(amount, unit) || strings.ContainsAny(amount, "€£")) {
		said = unit
	}
	if said != "" {
		e.Patch["currency"] = said
	}
}

func (e *Entry) applyFlags(flags map[string]bool) {
	closed, saysClosed := flags[isClosed]
	switch {
	case flags[isDeleted]:
		e.Problem, e.Ignored = errors.New("the row is marked as deleted"), true
	case e.Patch["status"] != nil:
	case flags[isWon]:
		e.Patch["status"] = record.Won
	case saysClosed && !closed:
		e.Patch["status"] = record.Open
	case closed && record.StatusOf(e.Patch.Text("stage")) != record.Won:
		if _, saysWon := flags[isWon]; saysWon || record.StatusOf(e.Patch.Text("stage")) == record.Lost {
			e.Patch["status"] = record.Lost
		} else {
			e.Patch["status"] = nil // closed, and nothing says how
		}
	}
}

// maxIdentities bounds the domains or email addresses in one cell.
const maxIdentities = 1000

// addIdentities adds the domains or the email addresses in a cell to a list.
func (e *Entry) addIdentities(o *record.Object, list []string, text string) ([]string, error) {
	found := identitiesIn(o, text)
	switch {
	case len(found) > 0 || placeholder(text):
	case o != record.Company:
		return list, fmt.Errorf("email %.60q is not an email address", text)
	case e.Patch["website"] == nil:
		e.Patch["website"] = text // such as a page on a shared site
	}
	if len(found) > maxIdentities {
		return list, fmt.Errorf("%s lists %d values; the limit is %d", o.Identity, len(found), maxIdentities)
	}
	for _, identity := range found {
		if !slices.Contains(list, identity) {
			list = append(list, identity)
		}
	}
	return list, nil
}

func identitiesIn(o *record.Object, text string) []string {
	var found []string
	for _, item := range record.Split(text) {
		identity := record.Email(item)
		if o == record.Company {
			identity = record.Domain(item)
		}
		if identity != "" {
			found = append(found, identity)
		}
	}
	return found
}

// addLink notes one key of a linked record. Of several in a cell it takes the first.
func (p *Plan) addLink(e *Entry, c *Column, text string) error {
	to, keys := c.link.Link, record.Values{}
	if i := strings.IndexAny(text, c.separators); i >= 0 {
		if c.Target == "company.name" && p.reads("company.source_id") {
			return nil // the id is the primary company's, which need not be named first
		}
		text = text[:i]
	}
	if c.field.Name == to.Identity || to == record.Contact && c.field.Name == record.Name {
		if found := identitiesIn(to, text); len(found) > 0 { // HubSpot writes a contact as "Name (email)"
			keys[to.Identity] = found[0]
			text, _, _ = strings.Cut(strings.ReplaceAll(text, "<", "("), "(")
		}
	}
	if c.field.Name != to.Identity && !placeholder(text) && record.Email(text) == "" {
		v, err := c.read(text)
		if err != nil {
			return fmt.Errorf("%s: %w", to.Name, err)
		}
		keys = keys.With(record.Values{c.field.Key: v})
	}
	if len(keys) > 0 {
		withSystem(keys, p.System)
		e.addLinkKeys(c.link.Key, keys)
	}
	return nil
}

func (e *Entry) addLinkKeys(link string, keys record.Values) {
	if e.Links == nil {
		e.Links = map[string]record.Values{}
	}
	e.Links[link] = e.Links[link].With(keys)
}
