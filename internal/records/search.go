package records

import (
	"cmp"
	"context"
	"math"
	"slices"

	"errand/internal/base/fit"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// SearchInput asks for a page of records.
type SearchInput struct {
	Criteria
	Fields []string `json:"fields,omitempty" max:"50" jsonschema:"More fields to return."`
	Paging
	Full bool `json:"full,omitempty" rest:"only" jsonschema:"Return every field of each record, uncut."`

	// saved criteria come from a segment.
	saved bool
}

// A Page is some of the records that match, under the plural of their object.
type Page struct {
	Companies     []Record `json:"companies,omitzero"`
	Contacts      []Record `json:"contacts,omitzero"`
	Opportunities []Record `json:"opportunities,omitzero"`
	Extent
	Amounts []Amount `json:"amount_totals,omitempty" jsonschema:"The sum of all matching opportunities, by currency."`
}

// An Amount is a sum in one currency, which is empty for amounts that name none.
type Amount struct {
	Currency string  `json:"currency"`
	Amount   float64 `json:"amount"`
}

// Records returns the page's records, whatever their object.
func (p Page) Records() []Record { return slices.Concat(p.Companies, p.Contacts, p.Opportunities) }

func (p *Page) list(o *record.Object) *[]Record {
	switch o {
	case record.Contact:
		return &p.Contacts
	case record.Opportunity:
		return &p.Opportunities
	}
	return &p.Companies
}

const (
	defaultLimit = 20
	// pageBytes leaves room in a reply for a cursor and a segment's description.
	pageBytes = fit.Reply - 8000
)

// snapshot gives fn an unchanging view of the records.
func (s *Service) snapshot(ctx context.Context, fn func(*store.Tx) error) error {
	return s.DB.Snapshot(ctx, func(tx *store.Tx) error {
		if err := trustIndexes(ctx, tx); err != nil {
			return err
		}
		return fn(tx)
	})
}

func (s *Service) search(ctx context.Context, c *op.Caller, o *record.Object, in SearchInput) (page Page, err error) {
	at, err := readCursor(in.Cursor, o.Name, in.Criteria)
	if err != nil {
		return Page{}, err
	}
	err = s.snapshot(ctx, func(tx *store.Tx) error {
		schema := o.Schema()
		if len(in.Filter)+len(in.Sort)+len(in.Fields) > 0 || in.Full {
			if schema, err = readSchema(ctx, tx, c.Space, o); err != nil {
				return err
			}
		}
		wanted, err := resolve(ctx, tx, c.Space, schema, in.Criteria, in.saved || in.Cursor != "")
		if err != nil {
			return err
		}
		view, err := listView(wanted, in)
		if err != nil {
			return err
		}
		found, err := wanted.find(ctx, tx, c.Space, in.Query, &at, cmp.Or(in.Limit, defaultLimit))
		if err != nil {
			return err
		}
		records, err := view.show(ctx, tx, c, found.rows)
		if err != nil {
			return err
		}
		if !in.Full {
			records = records[:fit.Count(records, pageBytes)]
		}
		page.Total, page.Amounts, *page.list(o) = found.total, found.amounts, records
		if page.Truncated = len(records) < len(found.positions); page.Truncated {
			at.Position = found.positions[len(records)-1]
			page.NextCursor = at.String()
		}
		return nil
	})
	return page, err
}

// matches are one page of a search. There is one position more than rows if more follow.
type matches struct {
	total     int64
	rows      []*row
	positions [][]any
	amounts   []Amount
}

// find reads the page after a cursor. At the start it tries each reading of the
// query until one matches, and leaves that one in the cursor.
func (c criteria) find(ctx context.Context, tx *store.Tx, space op.Space, query string, at *cursor, limit int) (m matches, err error) {
	o := c.schema.Object
	readings := o.Readings(query)
	for ; ; at.Reading++ {
		if at.Reading >= len(readings) {
			return matches{}, errCursor()
		}
		s := c.compile(tx.Postgres, space, readings[at.Reading])
		s.orderBy(c.sort, readings[at.Reading])
		if !at.fits(s.order) {
			return matches{}, errCursor()
		}
		if reading := readings[at.Reading]; reading.Short() && len(c.terms)+len(c.sort) == 0 {
			m.total, m.positions, err = c.readShort(ctx, tx, space, reading[0], at.Position, limit+1)
		} else {
			m.total, m.positions, err = s.read(ctx, tx, at.Position, limit+1)
		}
		if err != nil {
			return matches{}, err
		}
		if m.total > 0 {
			break
		}
		if at.Position != nil || at.Reading == len(readings)-1 {
			return matches{}, nil
		}
	}
	slots := make([]int64, min(limit, len(m.positions)))
	for i := range slots {
		slots[i], _ = m.positions[i][len(m.positions[i])-1].(int64)
	}
	var args store.Args
	where := `slot` + oneOf(tx.Postgres, &args, slots)
	if m.rows, err = readRows(ctx, tx, o, where, args...); err != nil {
		return matches{}, err
	}
	slices.SortFunc(m.rows, func(a, b *row) int { return slices.Index(slots, a.slot) - slices.Index(slots, b.slot) })
	if o == record.Opportunity && at.Position == nil {
		m.amounts, err = c.compile(tx.Postgres, space, readings[at.Reading]).amounts(ctx, tx)
	}
	return m, err
}

func (s *selection) read(ctx context.Context, tx *store.Tx, after []any, limit int) (total int64, positions [][]any, err error) {
	columns := func(position *[]any) []any {
		*position = make([]any, len(s.order))
		targets := []any{&total}
		for i := range *position {
			targets = append(targets, &(*position)[i])
		}
		return targets
	}
	query := s.page(after, limit)
	positions, err = store.All(ctx, tx, columns, query, s.args...)
	return total, slices.DeleteFunc(positions, func(position []any) bool { return position[0] == nil }), err
}

func (s *selection) amounts(ctx context.Context, tx *store.Tx) ([]Amount, error) {
	number := `DOUBLE PRECISION` // which SQLite adds without losing the small ones
	if s.postgres {
		number = `NUMERIC`
	}
	sums, err := store.All(ctx, tx, func(a *Amount) []any { return []any{&a.Currency, &a.Amount} }, `
		SELECT upper(coalesce(comparable ->> 'currency', '')), sum(CAST(comparable ->> 'amount' AS `+number+`)) FROM `+s.source+`
		AND comparable ->> 'amount' IS NOT NULL GROUP BY 1 ORDER BY 1`, s.args...)
	for i := range sums {
		sums[i].Amount = math.Round(sums[i].Amount*1000) / 1000 // the engines add in different ways
	}
	return sums, err
}
