package records

import (
	"context"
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
	criteria
	tx      *store.Tx
	space   op.Space
	reading record.Reading
	args    store.Args
	// source is a FROM clause and its WHERE clause.
	source         string
	sourceArgCount int
	// slot is that column in the table which the source reads first, and so in its order.
	slot string
	// order ends in the slot, so no two records tie.
	order []sortKey
	// total selects the number of matches, if that is quicker than keeping them all while a page is sorted out.
	total string
}

type sortKey struct {
	expr string
	// field is what the key sorts by, unless that is the rank of a match.
	field      record.Field
	text, desc bool
}

func (k sortKey) direction() string {
	if k.desc {
		return ` DESC`
	}
	return ``
}

// last is a value that sorts after any stored one, and so stands in for none.
func (k sortKey) last() sortValue {
	switch {
	case k.text && k.desc:
		return sortValue{}
	case k.text:
		return sortValue{text: "\U0010FFFF"}
	case k.desc:
		return sortValue{number: -float64(record.NumberLimit)}
	}
	return sortValue{number: float64(record.NumberLimit)}
}

func (k sortKey) lastSQL() string {
	if k.text {
		return `'` + k.last().text + `'`
	}
	return fmt.Sprint(int64(k.last().number))
}

func (c criteria) compile(tx *store.Tx, space op.Space, reading record.Reading) *selection {
	s := &selection{tx: tx, space: space, reading: reading, criteria: c, slot: `slot`, args: store.Args{space, c.schema.Object.Code}}
	from, indexed := s.narrow(append(reading.Trigrams(), c.impliedTrigrams()...))
	owned := `space = $1 AND object = $2`
	var where []string
	if number, ok := reading.Phone(); ok {
		where = append(where, s.hasPhone(number, c.schema.Fields...))
	} else {
		for _, fragment := range reading {
			where = append(where, s.position(`records.search`, fragment)+` > 0`)
		}
	}
	linked := c.asksForLink()
	byIndex := false
	for _, term := range c.terms {
		test := s.term(term)
		if byIndex && s.isIndexed(term) && !tx.Postgres && !linked && indexed == "" { // SQLite does not intersect two indexes by itself
			test = `+slot IN (SELECT slot FROM records WHERE ` + owned + ` AND ` + test + `)`
		}
		where, byIndex = append(where, test), byIndex || s.isIndexed(term)
	}
	switch {
	case indexed != "":
		owned = ownedBy + ` AND ` + indexed
	case linked, c.wholeTable && !byIndex:
		owned = ownedBy
	}
	s.source = from + ` WHERE ` + owned + ` AND ` + strings.Join(append(where, current), ` AND `) // last, since it rules out the fewest
	s.sourceArgCount = len(s.args)
	if len(reading)+len(c.terms) == 0 {
		s.total = counted(`''`)
	} else if len(reading)+len(c.sort) == 0 && len(c.terms) == 1 && byIndex && len(c.terms[0].Values) == 1 {
		s.total = `SELECT count(*) FROM ` + s.source
	}
	return s
}

// impliedTrigrams are those that the filter's tests of a name, a domain, an email or a phone number put in every match's search text.
func (c criteria) impliedTrigrams() (trigrams []string) {
	for _, t := range c.terms {
		if t.Not || len(t.Values) != 1 {
			continue
		}
		searched := t.Field.Name == record.Name || t.Field.Name == c.schema.Object.Identity
		if searched && slices.Contains([]filter.Op{filter.Eq, filter.Contains, filter.StartsWith}, t.Op) {
			trigrams = append(trigrams, record.Reading{record.Searchable(t.Values[0].Folded)}.Trigrams()...)
		}
		if number, ok := record.ParsePhone(t.Values[0].Text); ok && t.Op == filter.Eq && c.field(t.Field).IsPhone() {
			trigrams = append(trigrams, number.Trigram())
		}
	}
	return trigrams
}

// hasPhone tests that one of the fields is a phone field with that number.
func (s *selection) hasPhone(number record.Phone, fields ...record.Field) string {
	var tests []string
	for _, f := range fields {
		if f.IsPhone() {
			for _, fragment := range number.Fragments() {
				tests = append(tests, s.position(`comparable ->> '`+f.DigitsKey()+`'`, fragment)+` > 0`)
			}
		}
	}
	return `(` + strings.Join(tests, ` OR `) + `)`
}

// indexTest tests a field as its index is defined.
func (s *selection) indexTest(f record.Field, values []filter.Value) string {
	stored, wanted := `comparable ->> '`+f.Key+`'`, make([]string, len(values))
	for i, v := range values {
		wanted[i] = s.args.Add(v.Folded)
	}
	return stored + ` IS NOT NULL AND ` + prefix(stored) + ` IN (` + strings.Join(wanted, ", ") + `)`
}

// narrow limits a search to the records that hold the trigrams. The condition is empty if there are none.
func (s *selection) narrow(trigrams []string) (from, condition string) {
	if len(trigrams) == 0 {
		return `records`, ``
	}
	terms := make([]string, len(trigrams))
	if s.tx.Postgres {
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
	if s.tx.Postgres {
		function = `strpos`
	}
	return function + `(` + expr + `, ` + s.args.Add(text) + `)`
}

// comparable is a field's value as record.Schema.Comparable gives it, or NULL.
func (s *selection) comparable(f record.Field) string {
	path := f.Key
	if !s.tx.Postgres {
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
	case s.tx.Postgres:
		return stored + ` COLLATE "C"`
	}
	return stored
}

// term lets a record with no value pass a negated test: its country is not DE.
func (s *selection) term(t filter.Term) string {
	f := s.field(t.Field)
	if s.isIndexed(t) {
		return s.indexTest(f, t.Values)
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

func (s *selection) test(f record.Field, expr string, test filter.Op, v filter.Value) string {
	number, isPhone := record.ParsePhone(v.Text)
	switch {
	case test == filter.Contains:
		return s.position(expr, v.Folded) + ` > 0`
	case test == filter.StartsWith:
		return s.position(expr, v.Folded) + ` = 1`
	case f.IsPhone() && isPhone:
		return s.hasPhone(number, f)
	case f.Kind == filter.Text:
		return expr + ` = ` + s.args.Add(v.Folded)
	case f.Link != nil && test == filter.Eq && v.Number == float64(int64(v.Number)):
		return expr + ` = ` + s.args.Add(int64(v.Number)) // an integer, or the index goes unused
	}
	least, greatest := span(f.Kind, test, v)
	return expr + ` BETWEEN ` + s.number(least) + ` AND ` + s.number(greatest)
}

func (s *selection) number(n float64) string {
	return `CAST(` + s.args.Add(n) + ` AS DOUBLE PRECISION)`
}

// sortedText bounds the text that a sort compares, and with it a cursor's length. The indexes of fields hold as much.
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
		by := sortKey{field: s.field(key.Field), text: key.Field.Kind == filter.Text, desc: key.Desc}
		by.expr = `coalesce(` + s.comparable(by.field) + `, ` + by.lastSQL() + `)`
		if by.text {
			by.expr = prefix(by.expr)
		}
		s.order = append(s.order, by)
	}
	if len(sort) == 0 && len(reading) > 0 {
		start := record.Edge + strings.Trim(reading[0], record.Edge)
		rank := `CASE 0 WHEN ` + s.position(`records.search`, start) + ` THEN 2 WHEN ` + s.position(`records.search`, start+record.Edge) + ` THEN 1 ELSE 0 END`
		s.order = append(s.order, sortKey{expr: rank})
		if !reading.Short() {
			s.order = append(s.order, sortKey{expr: prefix(`records.search`), text: true})
		}
	}
	s.order = append(s.order, sortKey{expr: `slot`})
}

func (s *selection) page(ctx context.Context, after []any, limit int) (total int64, positions [][]any, err error) {
	if s.reading.Short() && len(s.terms)+len(s.sort) == 0 {
		return s.readShort(ctx, s.tx, s.space, s.reading[0], after, limit)
	}
	columns := func(position *[]any) []any {
		*position = make([]any, len(s.order))
		targets := []any{&total}
		for i := range *position {
			targets = append(targets, &(*position)[i])
		}
		return targets
	}
	query := s.pageQuery(after, limit)
	positions, err = store.All(ctx, s.tx, columns, query, s.args...)
	return total, slices.DeleteFunc(positions, func(position []any) bool { return position[0] == nil }), err
}

// pageQuery selects the total, then the sort keys of the first matches after a
// position. With no match there is one row, whose keys are NULL.
func (s *selection) pageQuery(after []any, limit int) string {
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

// ids selects every match and its size in bytes, in order.
func (s *selection) ids() string {
	order := make([]string, len(s.order))
	for i, key := range s.order {
		order[i] = key.expr + key.direction()
	}
	return `SELECT slot / 2, octet_length(fields) FROM ` + s.source + ` ORDER BY ` + strings.Join(order, ", ")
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
