package english

import (
	"reflect"
	"slices"
	"strings"

	"errand/internal/research/query"
)

// criteria applies the connectors between the items that were read.
func (r *reader) criteria() []query.Criterion {
	// With no noun, the verb shows how many are meant: "which has the fewest reviews?", "which are the cheapest?"
	asksOne := r.hasSubject && !r.pluralHead || !r.hasSubject && r.needsSubject && !slices.ContainsFunc(r.tokens, func(t token) bool { return t.is("are|have|were") })
	if r.superlative && r.out.Limit == 0 && asksOne {
		r.out.Limit = 1
	}
	var branches [][]item
	for i, it := range r.withoutGlossed() {
		if i == 0 || it.subject {
			branches = append(branches, nil)
		}
		if !it.subject {
			branches[len(branches)-1] = append(branches[len(branches)-1], it)
		}
	}
	switch len(branches) {
	case 0:
		return nil
	case 1:
		return r.join(branches[0])
	}
	// What follows the last noun of "kettles and toasters under $50" is said of both, unless the others have their own.
	last := &branches[len(branches)-1]
	var shared []query.Criterion
	apart := slices.ContainsFunc(r.items, func(it item) bool { return it.apart })
	if first := branches[0]; len(first) > 0 && isKind(first[len(first)-1]) && !apart {
		after := slices.IndexFunc(*last, isKind) + 1
		if after == 1 { // the Sony of "Sony cameras or lenses" may be said of both
			*last, after = slices.Concat(first[:len(first)-1], *last), len(first)
		}
		shared, *last = r.join((*last)[after:]), (*last)[:after]
	}
	var alternatives query.Any
	for _, branch := range branches {
		if len(branch) == 0 { // "jobs and internships" takes in every row
			return shared
		}
		alternatives = append(alternatives, together(r.join(branch), ""))
	}
	return append([]query.Criterion{{Test: alternatives}}, shared...)
}

// withoutGlossed drops the adjectives that a bound spells out: the "long" of "long trails, over 10 miles".
func (r *reader) withoutGlossed() []item {
	return slices.DeleteFunc(slices.Clone(r.items), func(it item) bool {
		m, _ := it.Test.(query.Meaning)
		s, isScale := scaleOf(strings.ToLower(m.Means))
		return isScale && !m.Not && !it.link.isSet() && slices.ContainsFunc(r.items, func(other item) bool {
			c, _ := other.Test.(query.Condition)
			return s.isBoundBy(c)
		})
	})
}

func isKind(it item) bool {
	m, ok := it.Test.(query.Meaning)
	return ok && m.Role == query.Kind
}

// isAlternative reports whether an item is another choice beside the one before it. A row has one maker and one place, so there "and" means "or".
func isAlternative(it, before item) bool {
	m, _ := it.Test.(query.Meaning)
	earlier, _ := before.Test.(query.Meaning)
	sameLink := it.continues || m.Field != "" && m.Field == earlier.Field
	oneOfNames := it.connector == and && sameLink && m.Role == earlier.Role && m.Role == query.Name
	bothDenied := it.negated && before.negated
	return (it.connector == or || oneOfNames || excludes(before, it)) && !bothDenied
}

// excludes reports whether no row could meet both: "under $10 and over $50", "2 beds and 3 beds".
func excludes(a, b item) bool {
	below, _ := a.Test.(query.Condition)
	above, _ := b.Test.(query.Condition)
	if below.Field != above.Field || below.Field == "" {
		return false
	}
	if below.Op == query.Eq && above.Op == query.Eq {
		return b.connector == and && below.Numeric() && above.Numeric()
	}
	return below.Op == query.Lt && above.Op == query.Gt && query.Condition{Op: query.Between, Values: slices.Concat(above.Values, below.Values)}.Reversed()
}

// join groups the items of one subject.
func (r *reader) join(items []item) (criteria []query.Criterion) {
	var groups [][]item
	for i, it := range items {
		if i == 0 || !isAlternative(it, items[i-1]) {
			groups = append(groups, []item{it})
			continue
		}
		last := len(groups) - 1
		if last > 0 && reachesPast(items[i-1], groups[last-1][0], items[i:]) {
			return []query.Criterion{{Test: r.unclear(r.textOf(0, len(r.tokens)))}}
		}
		groups[last] = append(groups[last], it)
		for ; last > 0 && groups[last][0].connector == comma && groups[last][0].continues; last-- { // "red, green or blue"
			groups = append(groups[:last-1], slices.Concat(groups[last-1], groups[last]))
		}
	}
	for _, group := range groups {
		if len(group) == 1 {
			criteria = append(criteria, group[0].Criterion)
			continue
		}
		var alternatives query.Any
		var texts []string
		for _, it := range group {
			alternatives, texts = append(alternatives, it.Criterion), append(texts, it.String())
		}
		criteria = append(criteria, query.Criterion{Test: alternatives, Text: strings.Join(texts, " or ")})
	}
	return criteria
}

// reachesPast reports whether an "or" may take in an earlier item as well as the one before it, as in
// "from Bosch under $20 or from Philips under $30" and "on Saturday morning or Sunday".
func reachesPast(before, earlier item, after []item) bool {
	it := after[0]
	_, compares := it.Test.(query.Condition)
	parallel := len(after) > 1 && !alike(it, before) && alike(it, earlier) && alike(after[1], before)
	return parallel || compares && query.Rivals(it.Criterion, earlier.Criterion) && !query.Rivals(it.Criterion, before.Criterion)
}

func alike(a, b item) bool { return reflect.TypeOf(a.Test) == reflect.TypeOf(b.Test) }
