package intake

import (
	"cmp"
	"slices"
	"strings"

	"errand/internal/records/record"
)

// keepRecognised is for rows from the web, most of whose fields are a page's furniture. It skips
// every column that would become a custom field unasked, and ids, which on a page are no CRM's.
func (p *Plan) keepRecognised() {
	for _, c := range p.Columns {
		isID := strings.HasSuffix(c.Target, record.SourceID) || c.Target == record.SourceSystem
		if !c.corrected && (c.New || c.field.Custom && !p.fillsCustom(c) || isID || c.field.Key == "") {
			c.place = c.New && among("location headquarters hq place locality address", spelling(c.Header))
			c.Target, c.New = Skip, false
		}
		if c.place = c.place || c.Target == "address" || c.Target == "city"; c.place {
			c.endsInCountry = endInCountries(p.table.sample(c.index))
		}
		c.overflow = nil
	}
	p.byRank = slices.DeleteFunc(p.byRank, func(c *Column) bool { return c.Target == Skip && !c.place })
}

// fillsCustom tells whether a column has the very name of a custom field that exists.
func (p *Plan) fillsCustom(c *Column) bool { return record.Slug(c.Header) == record.Slug(c.Target) }

// HeaderOf returns the header of the column that fills a field, or "".
func (p *Plan) HeaderOf(f record.Field) string {
	var place string
	for _, c := range p.byRank {
		if c.field.Key == f.Key && c.Target != Skip {
			return c.Header
		}
		if c.place && among("address city state postal_code country", f.Key) {
			place = cmp.Or(place, c.Header)
		}
	}
	return place
}
