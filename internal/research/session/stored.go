package session

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research/crawl"
)

// A StoredRow is a record as one source gave it. Stored rows of one record form a cluster, whose
// best member is shown as the row. The others are kept, so that a refresh compares each source
// with itself.
type StoredRow struct {
	ID          int64
	Source      int
	Identity    string
	Fingerprint int64
	Cluster     int64
	Verdict     Verdict
	Rank        float64
	Data        string // a Row in JSON

	// These are worked out from the row, and not stored.
	Keys  MergeKeys
	doubt string // why it is unchecked, or what its verdict presumes
}

const rowColumns = `id, source, identity, fingerprint, cluster, verdict, rank, data`

func (s *StoredRow) columns() []any {
	return []any{&s.ID, &s.Source, &s.Identity, &s.Fingerprint, &s.Cluster, &s.Verdict, &s.Rank, &s.Data}
}

// BaseID is the id before a run's first stored row.
func BaseID(run int64) int64 { return run << 32 }

// NewStoredRow makes the stored form of a row. numbering is its source's, as in crawl.Cursor.
func NewStoredRow(source int, row *Row, rank float64, numbering ...string) (*StoredRow, error) {
	s := &StoredRow{Source: source, Identity: row.ID, Fingerprint: crawl.Fingerprint(row.Row, numbering...), Rank: rank}
	return s, s.Set(row)
}

// Set makes the stored row hold row, and stand as its verdict says.
func (s *StoredRow) Set(row *Row) error {
	data, err := op.Marshal(row)
	s.Data = string(data)
	s.TakeVerdict(&row.Findings)
	return err
}

func (s *StoredRow) TakeVerdict(findings *Findings) {
	verdict := findings.Judgement()
	s.Verdict, s.doubt = VerdictOf(verdict.Truth), verdict.Doubt()
}

// Decode gives the whole row. Extracted and Value are faster where a part will do.
func (s *StoredRow) Decode() (*Row, error) {
	row := new(Row)
	return row, json.Unmarshal([]byte(s.Data), row) // in two thirds of the time that encoding/json takes
}

// FindRow loads one stored row.
func FindRow(ctx context.Context, q store.Querier, id int64) (*StoredRow, error) {
	s, err := store.One(ctx, q, (*StoredRow).columns, `SELECT `+rowColumns+` FROM run_rows WHERE id = $1`, id)
	return &s, err
}

// WriteRows stores a run's new rows, and its changes to earlier ones.
func WriteRows(ctx context.Context, tx *store.Tx, run int64, added []*StoredRow, changed map[int64]*StoredRow) error {
	if err := insertRows(ctx, tx, run, added, ""); err != nil {
		return err
	}
	return insertRows(ctx, tx, run, slices.SortedFunc(maps.Values(changed), func(a, b *StoredRow) int { return cmp.Compare(a.ID, b.ID) }),
		"ON CONFLICT (id) DO UPDATE SET fingerprint = excluded.fingerprint, verdict = excluded.verdict, rank = excluded.rank, data = excluded.data")
}

func insertRows(ctx context.Context, tx *store.Tx, run int64, all []*StoredRow, onConflict string) error {
	const into = "run_rows (run, " + rowColumns + ")"
	if !tx.Postgres || len(all) == 0 {
		return store.Insert(ctx, tx, into, all, func(s *StoredRow) []any {
			return []any{run, s.ID, int64(s.Source), s.Identity, s.Fingerprint, s.Cluster, int64(s.Verdict), s.Rank, s.Data}
		}, onConflict)
	}
	// As columns, a whole batch is one round trip. The rows' JSON, which holds no line break, goes as
	// one text: the driver would outgrow its buffer many times over an array of it.
	_, err := tx.Exec(ctx, `INSERT INTO `+into+` SELECT $1, unnest($2::BIGINT[]), unnest($3::BIGINT[]), unnest($4::TEXT[]), unnest($5::BIGINT[]),
		unnest($6::BIGINT[]), unnest($7::BIGINT[]), unnest($8::FLOAT8[]), unnest(string_to_array($9, chr(10))) `+onConflict,
		run,
		columnOf(all, func(s *StoredRow) int64 { return s.ID }),
		columnOf(all, func(s *StoredRow) int64 { return int64(s.Source) }),
		columnOf(all, func(s *StoredRow) string { return s.Identity }),
		columnOf(all, func(s *StoredRow) int64 { return s.Fingerprint }),
		columnOf(all, func(s *StoredRow) int64 { return s.Cluster }),
		columnOf(all, func(s *StoredRow) int64 { return int64(s.Verdict) }),
		columnOf(all, func(s *StoredRow) float64 { return s.Rank }),
		strings.Join(columnOf(all, func(s *StoredRow) string { return s.Data }), "\n"))
	return err
}

func columnOf[T any](all []*StoredRow, value func(*StoredRow) T) []T {
	column := make([]T, len(all))
	for i, s := range all {
		column[i] = value(s)
	}
	return column
}

// CopyRows gives one run all the rows of another.
func CopyRows(ctx context.Context, tx *store.Tx, from, to int64) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO run_rows (run, `+rowColumns+`)
		SELECT $1, id + $2, source, identity, fingerprint, cluster + $2, verdict, rank, data FROM run_rows WHERE id > $3 AND id < $4`,
		to, BaseID(to)-BaseID(from), BaseID(from), BaseID(from+1))
	return err
}

// ScanBatch is how many stored rows one query reads. Between queries a slow reader holds no connection.
const ScanBatch = 1000

// InArrivalOrder gives the stored rows of a run that came after the given one, merged ones included.
func InArrivalOrder(ctx context.Context, q store.Querier, run, after int64) iter.Seq2[*StoredRow, error] {
	return scan(StoredRow{ID: max(after, BaseID(run))}, func(last StoredRow) ([]StoredRow, error) {
		return store.All(ctx, q, (*StoredRow).columns, `SELECT `+rowColumns+` FROM run_rows WHERE id > $1 AND id < $2 ORDER BY id LIMIT $3`,
			last.ID, BaseID(run+1), ScanBatch)
	})
}

// A Span is the rows from one verdict to another.
type Span struct{ Best, Worst Verdict }

var (
	AllRows       = Span{Qualified, Rejected}
	QualifiedRows = Span{Qualified, Qualified}
)

// Only is the span of one verdict.
func Only(v Verdict) Span { return Span{v, v} }

// Ranked gives the rows of a run, best first.
func Ranked(ctx context.Context, q store.Querier, run int64, rows Span) iter.Seq2[*StoredRow, error] {
	return scan(StoredRow{Verdict: rows.Best, Rank: -math.MaxFloat64}, func(last StoredRow) ([]StoredRow, error) {
		// Rows of one rank can be very many, and SQLite seeks among them only when asked apart.
		batch, err := store.All(ctx, q, (*StoredRow).columns, `
			SELECT `+rowColumns+` FROM run_rows WHERE run = $1 AND verdict = $2 AND rank = $3 AND id > $4 ORDER BY id LIMIT $5`,
			run, last.Verdict, last.Rank, last.ID, ScanBatch)
		if err != nil || len(batch) > 0 {
			return batch, err
		}
		return store.All(ctx, q, (*StoredRow).columns, `
			SELECT `+rowColumns+` FROM run_rows WHERE run = $1 AND (verdict, rank) > ($2, $3) AND verdict <= $4
			ORDER BY verdict, rank, id LIMIT $5`, run, last.Verdict, last.Rank, rows.Worst, ScanBatch)
	})
}

// RankedPage is one page of ranked, at a cost that does not grow with the run.
func RankedPage(ctx context.Context, q store.Querier, run int64, rows Span, offset, limit int) ([]StoredRow, error) {
	return store.All(ctx, q, (*StoredRow).columns, `
		SELECT `+rowColumns+` FROM run_rows WHERE run = $1 AND verdict BETWEEN $2 AND $3
		ORDER BY verdict, rank, id LIMIT $4 OFFSET $5`, run, rows.Best, rows.Worst, limit, offset)
}

// RowsByID gives the stored rows with these ids, in their order.
func RowsByID(ctx context.Context, q store.Querier, ids []int64) iter.Seq2[*StoredRow, error] {
	const perQuery = 50
	return func(yield func(*StoredRow, error) bool) {
		for wanted := range slices.Chunk(ids, perQuery) {
			var args store.Args
			places := make([]string, perQuery) // always as many, so that one prepared statement serves
			for i := range places {
				places[i] = args.Add(wanted[i%len(wanted)])
			}
			found, err := store.All(ctx, q, (*StoredRow).columns, `SELECT `+rowColumns+` FROM run_rows WHERE id IN (`+strings.Join(places, ",")+`)`, args...)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, id := range wanted {
				if i := slices.IndexFunc(found, func(s StoredRow) bool { return s.ID == id }); i >= 0 && !yield(&found[i], nil) {
					return
				}
			}
		}
	}
}

// scan reads each batch while the one before it is being used.
func scan(start StoredRow, next func(last StoredRow) ([]StoredRow, error)) iter.Seq2[*StoredRow, error] {
	return func(yield func(*StoredRow, error) bool) {
		var reading sync.WaitGroup
		defer reading.Wait()
		coming, err := next(start)
		for ; err == nil && len(coming) > 0; reading.Wait() {
			batch, last := coming, coming[len(coming)-1]
			reading.Go(func() { coming, err = next(last) })
			for i := range batch {
				if !yield(&batch[i], nil) {
					return
				}
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// MergeKeys are hashes of what two stored rows of one record are likely to share.
type MergeKeys struct{ ID, Link, Title uint64 }
