package question

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// audit looks over a finished reading. The reader goes left to right and joins
// what it finds by "and", so a question of another shape shows only here, as
// criteria that nobody would ask together. What rests on a guess is stated.
func (r *reader) audit(from int) {
	if r.lost || r.clashes() {
		r.out.Criteria, r.criteria = r.out.Criteria[:r.inherited], []Criterion{{Text: r.textOf(from, len(r.tokens)), Kind: Unclear}}
	}
	r.out.require(r.criteria...)
	var literal []string
	for _, root := range r.out.Criteria[r.inherited:] {
		root.each(func(c Criterion) {
			if r.literal(c) {
				literal = append(literal, fmt.Sprintf("%.60q", c.Words))
			}
			if c.Kind == Topic {
				r.out.assume("a row that mentions %.60q at all is taken to be about it", c.Words)
			}
			if c.Kind == Number && c.Field == "" && c.Unit == "" && c.Text != "" {
				r.out.assume("%q was read as a price", c.Text)
			}
		})
	}
	if len(literal) > 0 {
		r.out.assume("a row that says %s only in other words may be left out", strings.Join(distinct(literal), " or "))
	}
}

func (c Criterion) each(visit func(Criterion)) {
	visit(c)
	for _, part := range c.Parts {
		part.each(visit)
	}
}

// literal reports whether a row can fail c for lack of its words though it meets it. A brand has one
// name; a topic, a town or a common word has others. A question's first word has a capital either way.
func (r *reader) literal(c Criterion) bool {
	if c.Kind != Name || c.Not || regionOf(c.Words) != nil || status(c.Words) || c.Field == makerField {
		return c.Kind == Topic
	}
	return c.Field == locationField || !tokenize(c.Words).at(0).proper() || strings.HasPrefix(strings.TrimSpace(r.text), c.Words)
}

// clashes reports whether two criteria bound one quantity on the same side, or leave no room between them.
func (r *reader) clashes() bool {
	for i, a := range r.criteria {
		if slices.ContainsFunc(r.criteria[:i], func(b Criterion) bool {
			return a.Kind == Number && b.Kind == Number && !a.Not && !b.Not && a.sameQuantity(b) && (a.clashes(b.Bounds) || b.clashes(a.Bounds))
		}) {
			return true
		}
	}
	return false
}

// sameQuantity is false for two bare measures, since "16GB" and "512GB" may be of different things.
func (c Criterion) sameQuantity(other Criterion) bool {
	if unitOf(c.Unit).money() {
		return c.Unit == other.Unit && cmp.Or(c.Field, priceField) == cmp.Or(other.Field, priceField)
	}
	return c.Unit == other.Unit && c.Field == other.Field && c.Field != ""
}

func (b Bounds) clashes(other Bounds) bool {
	low, high := cmp.Or(b.Gt, b.Gte), cmp.Or(b.Lt, b.Lte)
	otherLow, otherHigh := cmp.Or(other.Gt, other.Gte), cmp.Or(other.Lt, other.Lte)
	differ := func(x, y *float64) bool { return x != nil && y != nil && *x != *y }
	return differ(low, otherLow) || differ(high, otherHigh) || low != nil && otherHigh != nil && *low > *otherHigh
}
