package question

import (
	"cmp"
	"slices"
	"strings"
)

// audit looks over a finished reading. The reader goes left to right and joins
// what it finds by "and", so a question of another shape shows only here, as
// criteria that nobody would ask together. What rests on a guess is stated.
func (r *reader) audit() {
	r.weighRemarks()
	if r.lost || r.clashes() {
		r.out.Criteria, r.criteria = r.out.Criteria[:r.inherited], []Criterion{r.twoSearches()}
	}
	r.out.require(r.criteria...)
	for _, root := range r.out.Criteria[r.inherited:] {
		root.each(func(c Criterion) {
			if c.Kind == Number && c.Field == "" && c.Unit == "" && c.Text != "" {
				r.out.assume("%q was read as a price", c.Text)
			}
		})
	}
}

// twoSearches reads "mugs under $10 and plates under $20" as a choice. Any other shape is not understood.
func (r *reader) twoSearches() Criterion {
	whole := Criterion{Text: r.textOf(r.start, len(r.tokens)), Kind: Unclear}
	const mostTokens = 40
	for i := r.start + 1; i < len(r.tokens)-1 && len(r.tokens)-r.start <= mostTokens && r.out.Order == nil; i++ {
		if !r.tokens[i].is("and|or|;") {
			continue
		}
		a, first := r.search(r.tokens[r.start:i])
		if b, second := r.search(r.tokens[i+1:]); a.Entity != "" && b.Entity != "" {
			r.out.Entity, r.out.Assumed = strings.Join(distinct([]string{a.Entity, b.Entity}), " or "), distinct(slices.Concat(r.out.Assumed, a.Assumed, b.Assumed))
			whole.Kind, whole.Parts = Any, []Criterion{first, second}
			break
		}
	}
	return whole
}

// search reads tokens as a search of their own, with an entity and a bound. Its entity is empty if they are none.
func (r *reader) search(ts tokens) (Parsed, Criterion) {
	var p Parsed
	half := &reader{text: r.text, tokens: ts, now: r.now, out: &p, wantsEntity: true}
	half.readClauses()
	bounded := slices.ContainsFunc(half.criteria, func(c Criterion) bool { return c.Kind == Number })
	if p.require(half.criteria...); half.lost || half.clashes() || p.Hard() || !bounded || !half.plural {
		return Parsed{}, Criterion{}
	}
	return p, Criterion{Text: half.textOf(0, len(ts)), Kind: All, Parts: p.Criteria}
}

func (c Criterion) each(visit func(Criterion)) {
	visit(c)
	for _, part := range c.Parts {
		part.each(visit)
	}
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
