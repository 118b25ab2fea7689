package records

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"errand/internal/base/fit"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// SearchInput asks for a page of records.
type SearchInput struct {
	Criteria
	Fields  []string `json:"fields,omitempty" max:"50" jsonschema:"More fields to return."`
	GroupBy string   `json:"group_by,omitempty" max:"200" jsonschema:"Total by this field instead; dates by month."`
	Paging
	Full bool `json:"full,omitempty" rest:"only" jsonschema:"Return every field of each record, uncut."`

	// saved criteria come from a segment.
	saved bool
}

const (
	defaultLimit = 20
	// pageBytes leaves room in a reply for a cursor and a segment's description, or for a timeline.
	pageBytes = fit.Reply - 8000
)

// A matcher answers questions about the records that match. There are two, which give
// the same answers: a selection asks the database, and a scan reads cached columns.
type matcher interface {
	// page counts the matches, and gives the sort keys of the first few after a position. The last key is the slot.
	page(ctx context.Context, after []any, limit int) (total int64, positions [][]any, err error)
	// groups gives some of the buckets that a field sorts the matches into, in the order of compareBuckets.
	groups(ctx context.Context, by record.Field, offset, limit int) (grouping, error)
	amounts(ctx context.Context) ([]Amount, error)
}

// A search is one call's work in one snapshot.
type search struct {
	SearchInput
	wanted criteria
	tx     *store.Tx
	caller *op.Caller
	at     cursor
	// groupBy is the zero Field without group_by.
	groupBy record.Field
}

// snapshot gives fn an unchanging view of the records.
func (s *Service) snapshot(ctx context.Context, fn func(*store.Tx) error) error {
	return s.DB.Snapshot(ctx, func(tx *store.Tx) error {
		if err := trustIndexes(ctx, tx); err != nil {
			return err
		}
		return fn(tx)
	})
}

// errWantsColumns ends a search's first snapshot. The cache must be locked before the snapshot is taken, or it could be the newer of the two.
var errWantsColumns = errors.New("the search wants cached columns")

// withColumns runs fn in a snapshot, first with no cached columns and, if it answers errWantsColumns, again with them.
func (s *Service) withColumns(ctx context.Context, space op.Space, o *record.Object, fn func(*store.Tx, *columnSet) error) error {
	attempt := func(columns *columnSet) error {
		return s.snapshot(ctx, func(tx *store.Tx) error { return fn(tx, columns) })
	}
	if err := attempt(nil); !errors.Is(err, errWantsColumns) {
		return err
	}
	return s.columns.with(ctx, space, o, attempt)
}

func (s *Service) search(ctx context.Context, c *op.Caller, o *record.Object, in SearchInput) (page Page, err error) {
	err = s.withColumns(ctx, c.Space, o, func(tx *store.Tx, columns *columnSet) error {
		q, err := newSearch(ctx, tx, c, o, in)
		if err != nil {
			return err
		}
		if columns == nil {
			broad, err := q.isBroad(ctx, s.CacheFrom)
			if err != nil || broad {
				return cmp.Or(err, errWantsColumns)
			}
		} else if err := q.wanted.measure(ctx, tx, c.Space); err != nil {
			return err
		}
		page, err = q.run(ctx, columns)
		return err
	})
	return page, err
}

func newSearch(ctx context.Context, tx *store.Tx, c *op.Caller, o *record.Object, in SearchInput) (q *search, err error) {
	q = &search{SearchInput: in, tx: tx, caller: c}
	if q.at, err = readCursor(in.Cursor, o.Name+in.GroupBy, in.Criteria); err != nil {
		return nil, err
	}
	schema := o.Schema()
	_, isPhone := record.ParsePhone(in.Query)
	if len(in.Filter)+len(in.Sort)+len(in.Fields)+len(in.GroupBy) > 0 || in.Full || isPhone {
		if schema, err = readSchema(ctx, tx, c.Space, o); err != nil {
			return nil, err
		}
	}
	if in.GroupBy != "" {
		if q.groupBy, err = schema.Find(in.GroupBy); err != nil {
			return nil, op.Invalid("group_by: %v", err).With("field", "group_by")
		}
	}
	q.wanted, err = resolve(ctx, tx, c, schema, in.Criteria, in.saved || in.Cursor != "")
	return q, err
}

// sums tells whether the reply totals amounts, as the first page of deals does.
func (q *search) sums() bool { return q.wanted.schema.Object.Has(record.Amount) && q.Cursor == "" }

// isBroad tells whether the database would have to look at that many records or more.
func (q *search) isBroad(ctx context.Context, many int64) (bool, error) {
	c := &q.wanted
	listsOnly := q.GroupBy == "" && !q.sums() && len(q.selection(nil).order) == 1
	if q.Query != "" || c.asksForLink() || len(c.impliedTrigrams()) > 0 || listsOnly && len(c.terms) == 0 {
		return false, nil
	}
	if err := c.measure(ctx, q.tx, q.caller.Space); err != nil || c.stored < many {
		return false, err
	}
	if oneIndexedTerm := len(c.terms) == 1 && c.isIndexed(c.terms[0]); !oneIndexedTerm {
		return true, nil
	}
	s := q.selection(nil)
	found, err := store.Value[int64](ctx, q.tx, fmt.Sprintf(`SELECT count(*) FROM (SELECT 1 FROM %s LIMIT %d) some_matches`, s.source, many), s.sourceArgs()...)
	return found == many, err
}

func (q *search) selection(reading record.Reading) *selection {
	s := q.wanted.compile(q.tx, q.caller.Space, reading)
	s.orderBy(q.wanted.sort, reading)
	return s
}

// run tries each reading of the query until one matches, and leaves that one in the cursor.
func (q *search) run(ctx context.Context, columns *columnSet) (page Page, err error) {
	readings := q.wanted.schema.Object.Readings(q.Query)
	if q.at.Reading >= len(readings) {
		return Page{}, errCursor()
	}
	for ; ; q.at.Reading++ {
		m, err := q.matcher(ctx, readings[q.at.Reading], columns)
		if err != nil {
			return Page{}, err
		}
		if q.GroupBy != "" {
			page, err = q.grouped(ctx, m)
		} else {
			page, err = q.listed(ctx, m)
		}
		if err == nil && page.Total > 0 && q.sums() {
			page.Amounts, err = m.amounts(ctx)
		}
		if err != nil || page.Total > 0 || q.Cursor != "" || q.at.Reading == len(readings)-1 {
			return page, err
		}
	}
}

func (q *search) matcher(ctx context.Context, reading record.Reading, columns *columnSet) (matcher, error) {
	s := q.selection(reading)
	if q.GroupBy == "" && !q.at.fits(s.order) {
		return nil, errCursor()
	}
	if columns == nil {
		return s, nil
	}
	scanned, err := columns.scan(ctx, s, q.groupBy)
	if errors.Is(err, errNotCached) {
		return s, nil
	}
	return scanned, err
}

func (q *search) listed(ctx context.Context, m matcher) (Page, error) {
	o, limit := q.wanted.schema.Object, cmp.Or(q.Limit, defaultLimit)
	view, err := listView(q.wanted, q.SearchInput)
	if err != nil {
		return Page{}, err
	}
	total, positions, err := m.page(ctx, q.at.Position, limit+1)
	if err != nil {
		return Page{}, err
	}
	ids := make([]int64, min(limit, len(positions)))
	for i := range ids {
		slot, _ := positions[i][len(positions[i])-1].(int64)
		ids[i] = slot / 2
	}
	byID, err := readByID(ctx, q.tx, q.caller.Space, o, ids)
	if err != nil {
		return Page{}, err
	}
	rows := make([]*row, len(ids))
	for i, id := range ids {
		rows[i] = byID[id]
	}
	page := Page{object: o}
	if page.List, err = view.show(ctx, q.tx, q.caller, rows); err != nil {
		return Page{}, err
	}
	if !q.Full {
		page.List = page.List[:fit.Count(page.List, pageBytes)]
	}
	page.Total, page.Truncated = total, len(page.List) < len(positions)
	if page.Truncated {
		q.at.Position = positions[len(page.List)-1]
		page.NextCursor = q.at.String()
	}
	return page, nil
}
