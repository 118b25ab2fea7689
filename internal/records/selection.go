package records

import (
	"fmt"
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// A selection is a query, a filter and a sort, compiled to SQL that gives the
// same records in the same order on both engines.
type selection struct {
	postgres bool
	schema   record.Schema
	args     store.Args
	// source is a FROM clause and its WHERE clause.
	source string
	// slot is that column in the table which the source reads first, and so in its order.
	slot string
	// order ends in the slot, so no two records tie.
	order []sortKey
	// total selects the number of matches, if that is quicker than keeping them all while a page is sorted out.
	total string
}

type sortKey struct {
	expr       string
	text, desc bool
}

func (k sortKey) direction() string {
	if k.desc {
		return ` DESC`
	}
	return ``
}

// last is a value that sorts after any stored one, and so stands in for none.
func (k sortKey) last() string {
	switch {
	case k.text && k.desc:
		return `''`
	case k.text:
		return "'\U0010FFFF'"
	case k.desc:
		return fmt.Sprint(-record.NumberLimit)
	}
	return fmt.Sprint(record.NumberLimit)
}

func (c criteria) compile(postgres bool, space op.Space, reading record.Reading) *selection {
	s := &selection{postgres: postgres, schema: c.schema, slot: `slot`, args: store.Args{space, c.schema.Object.Code}}
	from, indexed := s.narrow(append(reading.Trigrams(), c.implied().Trigrams()...))
	owned := `space = $1 AND object = $2`
	var where []string
	for _, fragment := range reading {
		where = append(where, s.position(`records.search`, fragment)+` > 0`)
	}
	linked := slices.ContainsFunc(c.terms, func(t filter.Term) bool { return s.field(t.Field).Link != nil && t.Op == filter.Eq && !t.Not })
	grouped := false
	for _, term := range c.terms {
		test := s.term(term)
		if grouped && s.grouped(term) && !postgres && !linked && indexed == "" { // SQLite does not intersect two indexes by itself
			test = `+slot IN (SELECT slot FROM records WHERE ` + owned + ` AND ` + test + `)`
		}
		where, grouped = append(where, test), grouped || s.grouped(term)
	}
	switch {
	case indexed != "":
		owned = ownedBy + ` AND ` + indexed
	case linked, c.wholeTable && !grouped:
		owned = ownedBy
	}
	s.source = from + ` WHERE ` + owned + ` AND ` + strings.Join(append(where, current), ` AND `) // last, since it rules out the fewest
	if len(reading)+len(c.terms) == 0 {
		s.total = counted(`''`)
	} else if len(reading)+len(c.sort) == 0 && len(c.terms) == 1 && grouped && len(c.terms[0].Values) == 1 {
		s.total = `SELECT count(*) FROM ` + s.source
	}
	return s
}

// implied are the fragments that the filter's tests of a name, a domain or an email put in every match's search text.
func (c criteria) implied() (fragments record.Reading) {
	for _, t := range c.terms {
		searched := t.Field.Name == record.Name || t.Field.Name == c.schema.Object.Identity
		if searched && !t.Not && len(t.Values) == 1 && slices.Contains([]filter.Op{filter.Eq, filter.Contains, filter.StartsWith}, t.Op) {
			fragments = append(fragments, record.Searchable(t.Values[0].Folded))
		}
	}
	return fragments
}

// grouped tells whether the index of a field's groups can answer a term.
func (s *selection) grouped(t filter.Term) bool {
	long := func(v filter.Value) bool { return len(v.Folded) >= sortedText }
	return s.field(t.Field).Groups && t.Op == filter.Eq && !t.Not && !slices.ContainsFunc(t.Values, long)
}

// inGroups tests a field as its index is defined.
func (s *selection) inGroups(f record.Field, values []filter.Value) string {
	stored, groups := `comparable ->> '`+f.Key+`'`, make([]string, len(values))
	for i, v := range values {
		groups[i] = s.args.Add(v.Folded)
	}
	return stored + ` IS NOT NULL AND ` + prefix(stored) + ` IN (` + strings.Join(groups, ", ") + `)`
}

// narrow limits a search to the records that hold the trigrams. The condition is empty if there are none.
func (s *selection) narrow(trigrams []string) (from, condition string) {
	if len(trigrams) == 0 {
		return `records`, ``
	}
	terms := make([]string, len(trigrams))
	if s.postgres {
		for i, trigram := range trigrams {
			terms[i] = `hashtext(` + s.args.Add(trigram) + `)`
		}
		return `records`, `record_trigrams(search) @> ARRAY[` + strings.Join(terms, ", ") + `]`
	}
	for i, trigram := range trigrams {
		terms[i] = `"` + strings.ReplaceAll(trigram, `"`, `""`) + `"`
	}
	s.slot = `found.rowid`
	// CROSS JOIN fixes the order in which SQLite reads the two.
	return `record_trigrams(` + s.args.Add(strings.Join(terms, " ")) + `) found CROSS JOIN records`, `slot = found.rowid`
}

// position is where text first occurs in expr, counted from 1, or 0. Unlike LIKE, it has nothing to escape.
func (s *selection) position(expr, text string) string {
	function := `instr`
	if s.postgres {
		function = `strpos`
	}
	return function + `(` + expr + `, ` + s.args.Add(text) + `)`
}

func (s *selection) field(f filter.Field) record.Field {
	field, _ := s.schema.Lookup(f.Name)
	return field
}

// comparable is a field's value as record.Schema.Comparable gives it, or NULL.
func (s *selection) comparable(f record.Field) string {
	path := f.Key
	if !s.postgres {
		path = `$.` + path // which SQLite would otherwise spell out for each record
	}
	stored := `(comparable ->> '` + path + `')`
	switch {
	case f.Key == record.ID:
		return `(slot / 2)`
	case f.Key == record.CreatedAt, f.Key == record.UpdatedAt:
		return `(` + f.Key + ` / 1000)`
	case f.Link != nil:
		return f.Key
	case f.Kind != filter.Text:
		return `CAST(` + stored + ` AS DOUBLE PRECISION)`
	case s.postgres:
		return stored + ` COLLATE "C"`
	}
	return stored
}

// term lets a record with no value pass a negated test: its country is not DE.
func (s *selection) term(t filter.Term) string {
	f := s.field(t.Field)
	if s.grouped(t) {
		return s.inGroups(f, t.Values)
	}
	expr := s.comparable(f)
	tests := []string{expr + ` IS NOT NULL`}
	if t.Op != filter.Exists {
		tests = tests[:0]
		for _, v := range t.Values {
			tests = append(tests, s.test(f, expr, t.Op, v))
		}
	}
	test := `(` + strings.Join(tests, ` OR `) + `)`
	if t.Not {
		return test + ` IS NOT TRUE`
	}
	return test
}

var comparisons = map[filter.Op]string{filter.Eq: ` = `, filter.Lt: ` < `, filter.Lte: ` <= `, filter.Gt: ` > `, filter.Gte: ` >= `}

func (s *selection) test(f record.Field, expr string, test filter.Op, v filter.Value) string {
	switch {
	case test == filter.Contains:
		return s.position(expr, v.Folded) + ` > 0`
	case test == filter.StartsWith:
		return s.position(expr, v.Folded) + ` = 1`
	case f.Kind == filter.Text:
		return expr + ` = ` + s.args.Add(v.Folded)
	case f.Kind == filter.Bool:
		return expr + ` = ` + s.number(record.Bit(v.Bool))
	case f.Link != nil && v.Number == float64(int64(v.Number)):
		return expr + comparisons[test] + s.args.Add(int64(v.Number)) // an integer, or the index goes unused
	case f.Kind == filter.Number:
		return expr + comparisons[test] + s.number(v.Number)
	}
	// A date stands for a span of time, such as all of a month.
	first, last := float64(v.From.Unix()), float64(v.Until.Unix()-1)
	switch test {
	case filter.Lt, filter.Gte:
		return expr + comparisons[test] + s.number(first)
	case filter.Lte, filter.Gt:
		return expr + comparisons[test] + s.number(last)
	default:
		return expr + ` BETWEEN ` + s.number(first) + ` AND ` + s.number(last)
	}
}

func (s *selection) number(n float64) string {
	return `CAST(` + s.args.Add(n) + ` AS DOUBLE PRECISION)`
}

// sortedText bounds the text that a sort compares, and with it a cursor's length. The indexes of groups hold as much.
const sortedText = 100

func prefix(expr string) string { return fmt.Sprintf(`substr(%s, 1, %d)`, expr, sortedText) }

// orderBy sorts as asked, or else by how well records match: a whole name or
// domain first, then those that start with the query. With neither, oldest first.
func (s *selection) orderBy(sort filter.Sort, reading record.Reading) {
	for i, key := range sort {
		// Ids follow the order of creation, and an index holds that order.
		if name := key.Field.Name; name == record.ID || name == record.CreatedAt && i == len(sort)-1 {
			s.order = append(s.order, sortKey{expr: `slot`, desc: key.Desc})
			return
		}
		by := sortKey{text: key.Field.Kind == filter.Text, desc: key.Desc}
		if by.expr = `coalesce(` + s.comparable(s.field(key.Field)) + `, ` + by.last() + `)`; by.text {
			by.expr = prefix(by.expr)
		}
		s.order = append(s.order, by)
	}
	if len(sort) == 0 && len(reading) > 0 {
		start := record.Edge + strings.Trim(reading[0], record.Edge)
		rank := `CASE 0 WHEN ` + s.position(`records.search`, start) + ` THEN 2 WHEN ` + s.position(`records.search`, start+record.Edge) + ` THEN 1 ELSE 0 END`
		if s.order = append(s.order, sortKey{expr: rank}); !reading.Short() {
			s.order = append(s.order, sortKey{expr: prefix(`records.search`), text: true})
		}
	}
	s.order = append(s.order, sortKey{expr: `slot`})
}

// page selects the total, then the sort keys of the first matches after a
// position. With no match there is one row, whose keys are NULL.
func (s *selection) page(after []any, limit int) string {
	var keys, order []string
	for i, key := range s.order {
		name := fmt.Sprint("k", i)
		keys = append(keys, key.expr+` AS `+name)
		order = append(order, name+key.direction())
	}
	kept, total := `MATERIALIZED`, `SELECT count(*) FROM matches`
	if s.total != "" {
		kept, total = `NOT MATERIALIZED`, s.total
	}
	return fmt.Sprintf(`
		WITH matches AS %s (SELECT %s FROM %s)
		SELECT * FROM (%s) total
		LEFT JOIN (SELECT * FROM matches WHERE %s ORDER BY %[6]s LIMIT %d) page ON TRUE ORDER BY %[6]s`,
		kept, strings.Join(keys, ", "), s.source, total, s.beyond(after, 0), strings.Join(order, ", "), limit)
}

// ids selects every match, in order.
func (s *selection) ids() string {
	order := make([]string, len(s.order))
	for i, key := range s.order {
		order[i] = key.expr + key.direction()
	}
	return `SELECT slot / 2 FROM ` + s.source + ` ORDER BY ` + strings.Join(order, ", ")
}

// beyond tests that a record comes after a position, given that it ties with it before the ith key.
func (s *selection) beyond(position []any, i int) string {
	if position == nil {
		return `TRUE`
	}
	var at string
	switch v := position[i].(type) {
	case float64:
		if i == len(position)-1 { // past both slots: an import may have moved the record to its other one
			if s.order[i].desc {
				return fmt.Sprintf(`k%d < %s`, i, s.args.Add(int64(v)&^1))
			}
			return fmt.Sprintf(`k%d > %s`, i, s.args.Add(int64(v)|1))
		}
		at = s.number(v)
	default:
		at = s.args.Add(v)
	}
	further := ">"
	if s.order[i].desc {
		further = "<"
	}
	return fmt.Sprintf(`(k%[1]d %[2]s %[3]s OR k%[1]d = %[3]s AND %[4]s)`, i, further, at, s.beyond(position, i+1))
}
