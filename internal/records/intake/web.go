package intake

import (
	"cmp"
	"regexp"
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
		c.place = c.place || c.Target == "address" || c.Target == "city"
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

// cityLine matches "Dayton, OH" and "1 Main St, Dayton, OH 45402".
var cityLine = regexp.MustCompile(`^(?:(.*\d.*),\s*)?([^,\d]+),\s*([A-Z]{2})\.?(?:,?\s+(\d{5}(?:-\d{4})?|[A-Z]\d[A-Z] ?\d[A-Z]\d))?$`)

// postalStates are the codes that addresses in the United States and Canada put after the city.
const postalStates = "AL AK AZ AR CA CO CT DE DC FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC ND OH OK OR PA PR RI SC SD " +
	"TN TX UT VT VA WA WV WI WY AB BC MB NB NL NS NT NU ON PE QC SK YT"

// namesCountries tells whether the codes after a column's cities are countries'. DE and CA may be either, but FR is no state.
func (p *Plan) namesCountries(c *Column) bool {
	return slices.ContainsFunc(p.table.sample(c.index), func(text string) bool {
		parts := cityLine.FindStringSubmatch(text)
		return parts != nil && !among(postalStates, parts[3])
	})
}

// addPlace parts a cell such as "Dayton, OH" into its fields, without replacing another column's.
// Text under "address" with no number in it is a page's heading or a trade, and is left out.
func (p *Plan) addPlace(e *Entry, c *Column, text string) {
	found := map[string]string{}
	switch parts := cityLine.FindStringSubmatch(text); {
	case parts != nil && p.namesCountries(c):
		found = map[string]string{"address": parts[1], "city": parts[2], "country": parts[3], "postal_code": parts[4]}
	case parts != nil:
		found = map[string]string{"address": parts[1], "city": parts[2], "state": parts[3], "postal_code": parts[4]}
	case c.Target == "city", c.Target == "address" && (c.corrected || strings.ContainsAny(text, "0123456789")):
		found[c.Target] = text
	}
	for key, part := range found {
		if part != "" && !placeholder(part) && e.Patch[key] == nil && p.schema.Object.Has(key) {
			e.Patch[key] = strings.TrimSpace(part)
		}
	}
}
