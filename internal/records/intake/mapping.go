package intake

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/records/record"
)

func (p *Plan) mapColumns(mapping map[string]string) error {
	named := map[string][]*Column{} // by the slugs of their headers and keys
	for i, header := range p.table.headers {
		header = cmp.Or(strings.Join(strings.Fields(header), " "), fmt.Sprint("Column ", i+1))
		c, slug := &Column{Header: header, Key: header, index: i, dated: namesDate(header)}, record.Slug(header)
		p.Columns, named[slug] = append(p.Columns, c), append(named[slug], c)
		if n := len(named[slug]); n > 1 {
			c.Key = fmt.Sprintf("%s#%d", header, n)
			named[record.Slug(c.Key)] = []*Column{c}
		}
	}
	for _, header := range slices.Sorted(maps.Keys(mapping)) {
		candidates := named[record.Slug(header)]
		i := slices.IndexFunc(candidates, func(c *Column) bool { return !c.corrected })
		if i < 0 {
			return fmt.Errorf("the file has no column %.80q; its columns are: %.500s", header, strings.Join(p.table.headers, ", "))
		}
		if err := p.correct(candidates[i], mapping[header]); err != nil {
			return fmt.Errorf("the mapping of %.80q: %w", header, err)
		}
	}
	for _, c := range p.Columns {
		if !c.corrected {
			p.guess(c)
		}
	}
	if p.origin != ownExport {
		p.guessByWords()
	}
	p.byRank = slices.SortedStableFunc(slices.Values(p.Columns), func(a, b *Column) int { return cmp.Compare(a.rank, b.rank) })
	taken := map[string]*Column{}
	for _, c := range p.byRank {
		// Several columns may hold domains or emails. Any other field has one column.
		switch first := taken[c.Target]; {
		case first == nil || c.Target == "" || c.Target == Skip || c.Target == p.schema.Object.Identity:
			taken[c.Target] = c
		case c.corrected:
			return fmt.Errorf("the columns %.80q and %.80q are both mapped to %s", first.Header, c.Header, c.Target)
		default:
			c.link = record.Field{}
			if p.toCustom(c, c.Header) && taken[c.Target] != nil {
				c.Target, c.field = "", record.Field{}
			}
			taken[c.Target] = c
		}
	}
	p.nameDeals(taken)
	if p.schema.Object.Timeline && p.origin != ownExport {
		p.kind = p.kindOfActivities(taken)
		p.joinTimes(taken["due_at"])
	}
	return p.checkObject(taken[record.SourceID])
}

// nameDeals lets a pipeline that lists only clients, amounts and stages name each deal after its company.
func (p *Plan) nameDeals(taken map[string]*Column) {
	company := taken["company.name"]
	if p.schema.Object != record.Opportunity || taken[record.Name] != nil || company == nil || taken["amount"] == nil && taken["stage"] == nil {
		return
	}
	p.aim(p.addColumn(company, "no column names the deal, so its company does"), record.Name)
}

// addColumn reads a column a second time, for another field.
func (p *Plan) addColumn(c *Column, note string) *Column {
	again := &Column{Header: c.Header, Key: c.Key, index: c.index, Note: note}
	p.Columns, p.byRank = append(p.Columns, again), append(p.byRank, again)
	return again
}

// checkObject refuses a CRM's export of another object, whose ids would make a record of every row.
func (p *Plan) checkObject(id *Column) error {
	if id == nil || id.corrected || p.origin == "" || p.origin == ownExport {
		return nil
	}
	_, plain := dialectOf(p.schema.Object).field(spelling(id.Header))
	if other := objectOf(p.table.headers); plain && other != nil && other != p.schema.Object {
		return fmt.Errorf("the columns are those of %s, not of %s; import it as that, or map %.80q to skip or source_id", other.Plural, p.schema.Object.Plural, id.Header)
	}
	return nil
}

// guess leaves the target empty for a column that becomes a new custom field.
func (p *Plan) guess(c *Column) {
	if p.origin == ownExport {
		p.guessExported(c)
		return
	}
	if p.isHonorific(c) {
		if !p.toCustom(c, "Salutation") {
			c.field.Name = "Salutation"
		}
		return
	}
	g, recognised := recognise(p.schema.Object, c.Header)
	if !recognised && p.isAmountIn(c.Header) {
		g, recognised = guess{"amount", lastResort}, true
	}
	// A custom field has the column of its name, unless that says which record a row is or links to.
	custom := p.toCustom(c, c.Header)
	if recognised && (!custom || isKey(p.schema.Object, g.target)) && p.aim(c, g.target) {
		c.rank = g.rank
	}
}

// guessExported takes each header for a field's very name: a custom field may be called anything.
func (p *Plan) guessExported(c *Column) {
	if target, ok := exportedLink(p.schema.Object, record.Slug(c.Header)); ok {
		p.aim(c, target)
		if c.Header == record.Slug(c.Header) {
			c.rank = -1
		}
		return
	}
	switch f, known := p.schema.Lookup(c.Header); {
	case !known:
	case f.Link != nil:
		f.ReadOnly = true // an id means something only where the file comes from
		c.Target, c.field, c.Note = f.Name, f, "finds the linked record again"
	case f.ReadOnly:
		c.Target, c.Note = Skip, "tells which version of which record the row is"
	default:
		c.Target, c.field = f.Name, f
	}
}

// isAmountIn tells whether a header such as "Value (EUR)" is the deal's amount.
// Beside a column of currencies it is rather a converted one.
func (p *Plan) isAmountIn(header string) bool {
	names := func(target, header string) bool {
		g, _ := recognise(p.schema.Object, header)
		return g.target == target
	}
	rest, code := cutCurrency(header)
	return code != "" && names("amount", rest) && !slices.ContainsFunc(p.table.headers, func(h string) bool { return names("currency", h) })
}

// toCustom sends a column to the custom field of a name, if there is one.
func (p *Plan) toCustom(c *Column, name string) bool {
	c.field, _ = p.schema.Lookup(name)
	if !c.field.Custom {
		c.field = record.Field{}
	}
	c.Target = c.field.Name
	return c.field.Custom
}

// aim gives a column a target that exists already.
func (p *Plan) aim(c *Column, target string) bool {
	if target == isWon || target == isClosed || target == isDeleted {
		c.Target, c.field = target, record.Field{Name: c.Header, Kind: filter.Bool}
		return true
	}
	if f, ok := p.schema.Lookup(target); ok && !f.ReadOnly {
		c.Target, c.field = f.Name, f
		if f.Name == record.Amount {
			_, c.currency = cutCurrency(c.Header)
		}
		return true
	}
	object, key, _ := strings.Cut(target, ".")
	link, ok := findLink(p.schema.Object, object, key)
	if ok {
		c.Target, c.link = target, link
		c.field, _ = link.Link.Field(key)
		c.separators = separators(p.origin, link.Link, key)
	}
	return ok
}

// findLink returns the field that links to the named object, if a file can name one of those by that key.
func findLink(o *record.Object, object, key string) (record.Field, bool) {
	for _, f := range o.Fields {
		if f.Link != nil && f.Link.Name == object && slices.Contains(f.Link.LinkKeys(), key) {
			return f, true
		}
	}
	return record.Field{}, false
}

func (p *Plan) correct(c *Column, target string) error {
	c.corrected, c.rank = true, -2
	if target == Skip || target == "" {
		c.Target = Skip
		return nil
	}
	if parts := strings.SplitN(target+"::", ":", 4); parts[0] == "custom" {
		name, kind := strings.TrimSpace(parts[1]), filter.Kind(parts[2])
		switch {
		case !slices.Contains([]filter.Kind{"", filter.Text, filter.Number, filter.Bool, filter.Date}, kind):
			return fmt.Errorf("unknown type %.40q; the types are text, number, boolean, date", kind)
		case !p.toCustom(c, cmp.Or(name, c.Header)):
			c.field = record.Field{Name: name, Kind: kind}
		case kind != "" && kind != c.field.Kind:
			return fmt.Errorf("the custom field %.80q is of type %s, not %s; choose another name, or delete the field first", c.field.Name, c.field.Kind, kind)
		}
		return nil
	}
	if p.aim(c, target) {
		return nil
	}
	var valid []string
	for _, f := range p.schema.Fields {
		if !f.ReadOnly {
			valid = append(valid, f.Name)
		}
		if f.Link != nil {
			for _, key := range f.Link.LinkKeys() {
				valid = append(valid, f.Link.Name+"."+key)
			}
		}
	}
	return fmt.Errorf("unknown field %.80q; valid: skip, custom, custom:NAME, custom:NAME:TYPE, %.2000s", target, strings.Join(valid, ", "))
}
