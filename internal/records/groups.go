package records

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"errand/internal/base/filter"
	"errand/internal/base/fit"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// A bucket is a Group before it is shown.
type bucket struct {
	// oldest is the id of the first record in it, whose spelling of the value is shown.
	oldest int64
	// month orders the buckets of a date. It counts from the year 0, and is noMonth for no date.
	month   int64
	total   int64
	amounts []Amount
}

const noMonth = math.MaxInt32

// A grouping is some of the buckets, and the numbers of all buckets and of all matches.
type grouping struct {
	buckets       []bucket
	groups, total int64
}

// compareBuckets puts months in their order, and other values with the largest group first.
func compareBuckets(a, b bucket) int {
	return cmp.Or(cmp.Compare(a.month, b.month), cmp.Compare(b.total, a.total), cmp.Compare(a.oldest, b.oldest))
}

// defaultGroups is a page of groups: every stage, or several years of months.
const defaultGroups = 100

func (q *search) grouped(ctx context.Context, m matcher) (Page, error) {
	var offset float64
	if q.at.Position != nil {
		offset, _ = q.at.Position[0].(float64)
	}
	if offset < 0 || offset > math.MaxInt32 {
		return Page{}, errCursor()
	}
	found, err := m.groups(ctx, q.groupBy, int(offset), cmp.Or(q.Limit, defaultGroups))
	if err != nil {
		return Page{}, err
	}
	groups, err := q.showGroups(ctx, found.buckets)
	if err != nil {
		return Page{}, err
	}
	var page Page
	page.Groups, page.GroupsTotal, page.Total = groups[:fit.Count(groups, pageBytes)], found.groups, found.total
	next := int64(offset) + int64(len(page.Groups))
	page.Truncated = next < found.groups
	if page.Truncated {
		q.at.Position = []any{next}
		page.NextCursor = q.at.String()
	}
	return page, nil
}

func (q *search) showGroups(ctx context.Context, buckets []bucket) ([]Group, error) {
	ids := make([]int64, len(buckets))
	for i, b := range buckets {
		ids[i] = b.oldest
	}
	byID, err := readByID(ctx, q.tx, q.caller.Space, q.wanted.schema.Object, ids)
	if err != nil {
		return nil, err
	}
	var linked map[int64]*row
	if q.groupBy.Link != nil {
		if linked, err = readLinked(ctx, q.tx, q.caller, slices.Collect(maps.Values(byID))); err != nil {
			return nil, err
		}
	}
	groups := make([]Group, len(buckets))
	for i, b := range buckets {
		r := byID[b.oldest]
		g := Group{Value: r.value(q.groupBy), Total: b.total, Amounts: b.amounts}
		g.Name, _ = linked[r.Values.Link(q.groupBy.Key)].get(record.Name).(string)
		if q.groupBy.Kind == filter.Date && b.month != noMonth {
			g.Value = fmt.Sprintf("%04d-%02d", b.month/12, b.month%12+1)
		} else if text, ok := g.Value.(string); ok {
			g.Value, g.Cut = fit.Text(text, record.MaxLabel)
		}
		groups[i] = g
	}
	return groups, nil
}

// monthOf counts the months from the year 0 to a comparable date.
func monthOf(seconds float64) int64 {
	year, month, _ := time.Unix(int64(seconds), 0).UTC().Date()
	return int64(12*year + int(month) - 1)
}

// groupKey is the SQL of what a field groups by, and of a bucket's month.
func (s *selection) groupKey(by record.Field) (key, month string) {
	key = s.comparable(by)
	if by.Kind != filter.Date {
		return key, `0`
	}
	month = fmt.Sprintf(`12 * strftime('%%Y', %[1]s, 'unixepoch') + strftime('%%m', %[1]s, 'unixepoch') - 1`, key)
	if s.tx.Postgres {
		month = fmt.Sprintf(`CAST(12 * extract(year FROM %[1]s) + extract(month FROM %[1]s) - 1 AS BIGINT)`, `to_timestamp(`+key+`) AT TIME ZONE 'UTC'`)
	}
	key = fmt.Sprintf(`coalesce(%s, %d)`, month, noMonth)
	return key, `min(` + key + `)`
}

// sourceArgs are the arguments of the source alone. PostgreSQL refuses one that a query does not use.
func (s *selection) sourceArgs() []any { return s.args[:s.sourceArgCount] }

func (s *selection) groups(ctx context.Context, by record.Field, offset, limit int) (found grouping, err error) {
	key, month := s.groupKey(by)
	var keys []any
	columns := func(b *bucket) []any {
		keys = append(keys, nil)
		return []any{&b.month, &b.total, &b.oldest, &keys[len(keys)-1], &found.groups, &found.total}
	}
	found.buckets, err = store.All(ctx, s.tx, columns, fmt.Sprintf(`
		SELECT %s, count(*), min(slot) / 2, %s, count(*) OVER (), CAST(sum(count(*)) OVER () AS BIGINT) FROM %s
		GROUP BY 4 ORDER BY 1, 2 DESC, 3 LIMIT %d OFFSET %d`, month, key, s.source, limit, offset), s.sourceArgs()...)
	if err != nil || !s.schema.Object.Has(record.Amount) {
		return found, err
	}
	err = s.sums(ctx, key, func(key any, sum Amount) {
		if i := slices.Index(keys, key); i >= 0 {
			found.buckets[i].amounts = append(found.buckets[i].amounts, sum)
		}
	})
	return found, err
}

func (s *selection) amounts(ctx context.Context) (sums []Amount, err error) {
	err = s.sums(ctx, `0`, func(_ any, sum Amount) { sums = append(sums, sum) })
	return sums, err
}

// sums visits the total of the amounts for each key and currency.
func (s *selection) sums(ctx context.Context, key string, visit func(key any, sum Amount)) error {
	number := `DOUBLE PRECISION` // which SQLite adds without losing the small ones
	if s.tx.Postgres {
		number = `NUMERIC`
	}
	type keyed struct {
		key any
		Amount
	}
	query := `SELECT ` + key + `, upper(coalesce(comparable ->> 'currency', '')), sum(CAST(comparable ->> 'amount' AS ` + number + `))
		FROM ` + s.source + ` AND comparable ->> 'amount' IS NOT NULL GROUP BY 1, 2 ORDER BY 2`
	for sum, err := range store.Each(ctx, s.tx, func(k *keyed) []any { return []any{&k.key, &k.Currency, &k.Amount.Amount} }, query, s.sourceArgs()...) {
		if err != nil {
			return err
		}
		visit(sum.key, sum.rounded())
	}
	return nil
}

// rounded keeps the three decimals that any currency needs, since each way of adding errs differently beyond those.
func (a Amount) rounded() Amount { return Amount{a.Currency, math.Round(a.Amount*1000) / 1000} }
