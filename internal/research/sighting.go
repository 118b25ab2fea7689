package research

import (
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

// A sighting is a record as one source gave it. Sightings of one record form a cluster, whose
// best member is shown as the row. The others are kept, so that a refresh compares each source
// with itself.
type sighting struct {
	id          int64
	source      int
	identity    string
	fingerprint int64
	cluster     int64
	standing    standing
	rank        float64
	data        string // a Row in JSON

	// These are worked out from the row, and not stored.
	keys  mergeKeys
	doubt string // why it is unchecked, or what its verdict presumes
}

const sightingColumns = `id, source, identity, fingerprint, cluster, standing, rank, data`

func (s *sighting) columns() []any {
	return []any{&s.id, &s.source, &s.identity, &s.fingerprint, &s.cluster, &s.standing, &s.rank, &s.data}
}

// sightingsBase is the id before a run's first sighting.
func sightingsBase(run int64) int64 { return run << 32 }

func newSighting(source int, row *Row, rank float64) (*sighting, error) {
	s := &sighting{source: source, identity: row.ID, fingerprint: crawl.Fingerprint(row.Row), rank: rank}
	return s, s.set(row)
}

// set makes the sighting hold row, and stand as its verdict says.
func (s *sighting) set(row *Row) error {
	data, err := op.Marshal(row)
	s.data = string(data)
	s.judged(row)
	return err
}

func (s *sighting) judged(row *Row) {
	verdict := row.verdict()
	s.standing, s.doubt = standingOf(verdict.Truth), verdict.Doubt()
}

func (s *sighting) row() (*Row, error) {
	row := new(Row)
	return row, json.Unmarshal([]byte(s.data), row) // in two thirds of the time that encoding/json takes
}

func findSighting(ctx context.Context, q store.Querier, id int64) (*sighting, error) {
	s, err := store.One(ctx, q, (*sighting).columns, `SELECT `+sightingColumns+` FROM sightings WHERE id = $1`, id)
	return &s, err
}

func writeSightings(ctx context.Context, tx *store.Tx, run int64, added []*sighting, changed map[int64]*sighting) error {
	if err := insertSightings(ctx, tx, run, added, ""); err != nil {
		return err
	}
	return insertSightings(ctx, tx, run, slices.Collect(maps.Values(changed)),
		"ON CONFLICT (id) DO UPDATE SET standing = excluded.standing, rank = excluded.rank, data = excluded.data")
}

func insertSightings(ctx context.Context, tx *store.Tx, run int64, all []*sighting, onConflict string) error {
	const into = "sightings (run, " + sightingColumns + ")"
	if !tx.Postgres || len(all) == 0 {
		return store.Insert(ctx, tx, into, all, func(s *sighting) []any {
			return []any{run, s.id, int64(s.source), s.identity, s.fingerprint, s.cluster, int64(s.standing), s.rank, s.data}
		}, onConflict)
	}
	// As columns, a whole batch is one round trip. The rows' JSON, which holds no line break, goes as
	// one text: the driver would outgrow its buffer many times over an array of it.
	_, err := tx.Exec(ctx, `INSERT INTO `+into+` SELECT $1, unnest($2::BIGINT[]), unnest($3::BIGINT[]), unnest($4::TEXT[]), unnest($5::BIGINT[]),
		unnest($6::BIGINT[]), unnest($7::BIGINT[]), unnest($8::FLOAT8[]), unnest(string_to_array($9, chr(10))) `+onConflict,
		run,
		columnOf(all, func(s *sighting) int64 { return s.id }),
		columnOf(all, func(s *sighting) int64 { return int64(s.source) }),
		columnOf(all, func(s *sighting) string { return s.identity }),
		columnOf(all, func(s *sighting) int64 { return s.fingerprint }),
		columnOf(all, func(s *sighting) int64 { return s.cluster }),
		columnOf(all, func(s *sighting) int64 { return int64(s.standing) }),
		columnOf(all, func(s *sighting) float64 { return s.rank }),
		strings.Join(columnOf(all, func(s *sighting) string { return s.data }), "\n"))
	return err
}

func columnOf[T any](all []*sighting, value func(*sighting) T) []T {
	column := make([]T, len(all))
	for i, s := range all {
		column[i] = value(s)
	}
	return column
}

func copySightings(ctx context.Context, tx *store.Tx, from, to int64) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO sightings (run, `+sightingColumns+`)
		SELECT $1, id + $2, source, identity, fingerprint, cluster + $2, standing, rank, data FROM sightings WHERE id > $3 AND id < $4`,
		to, sightingsBase(to)-sightingsBase(from), sightingsBase(from), sightingsBase(from+1))
	return err
}

// scanBatch is how many sightings one query reads. Between queries a slow reader holds no connection.
const scanBatch = 1000

// arrivals gives the sightings of a run that came after the given one, merged ones included.
func arrivals(ctx context.Context, q store.Querier, run, after int64) iter.Seq2[*sighting, error] {
	return scan(sighting{id: max(after, sightingsBase(run))}, func(last sighting) ([]sighting, error) {
		return store.All(ctx, q, (*sighting).columns, `SELECT `+sightingColumns+` FROM sightings WHERE id > $1 AND id < $2 ORDER BY id LIMIT $3`,
			last.id, sightingsBase(run+1), scanBatch)
	})
}

// A span is the rows from one standing to another.
type span struct{ best, worst standing }

var (
	everyRow      = span{qualified, rejected}
	qualifiedRows = span{qualified, qualified}
)

// ranked gives the rows of a run, best first.
func ranked(ctx context.Context, q store.Querier, run int64, rows span) iter.Seq2[*sighting, error] {
	return scan(sighting{standing: rows.best, rank: -math.MaxFloat64}, func(last sighting) ([]sighting, error) {
		// Rows of one rank can be very many, and SQLite seeks among them only when asked apart.
		batch, err := store.All(ctx, q, (*sighting).columns, `
			SELECT `+sightingColumns+` FROM sightings WHERE run = $1 AND standing = $2 AND rank = $3 AND id > $4 ORDER BY id LIMIT $5`,
			run, last.standing, last.rank, last.id, scanBatch)
		if err != nil || len(batch) > 0 {
			return batch, err
		}
		return store.All(ctx, q, (*sighting).columns, `
			SELECT `+sightingColumns+` FROM sightings WHERE run = $1 AND (standing, rank) > ($2, $3) AND standing <= $4
			ORDER BY standing, rank, id LIMIT $5`, run, last.standing, last.rank, rows.worst, scanBatch)
	})
}

// rankedPage is one page of ranked, at a cost that does not grow with the run.
func rankedPage(ctx context.Context, q store.Querier, run int64, rows span, offset, limit int) ([]sighting, error) {
	return store.All(ctx, q, (*sighting).columns, `
		SELECT `+sightingColumns+` FROM sightings WHERE run = $1 AND standing BETWEEN $2 AND $3
		ORDER BY standing, rank, id LIMIT $4 OFFSET $5`, run, rows.best, rows.worst, limit, offset)
}

// inOrder gives the sightings with these ids, in their order.
func inOrder(ctx context.Context, q store.Querier, ids []int64) iter.Seq2[*sighting, error] {
	const perQuery = 50
	return func(yield func(*sighting, error) bool) {
		for wanted := range slices.Chunk(ids, perQuery) {
			var args store.Args
			places := make([]string, perQuery) // always as many, so that one prepared statement serves
			for i := range places {
				places[i] = args.Add(wanted[i%len(wanted)])
			}
			found, err := store.All(ctx, q, (*sighting).columns, `SELECT `+sightingColumns+` FROM sightings WHERE id IN (`+strings.Join(places, ",")+`)`, args...)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, id := range wanted {
				if i := slices.IndexFunc(found, func(s sighting) bool { return s.id == id }); i >= 0 && !yield(&found[i], nil) {
					return
				}
			}
		}
	}
}

// scan reads each batch while the one before it is being used.
func scan(start sighting, next func(last sighting) ([]sighting, error)) iter.Seq2[*sighting, error] {
	return func(yield func(*sighting, error) bool) {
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
