package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// ErrNotEmpty refuses to put an installation on top of another.
var ErrNotEmpty = errors.New("the target holds an installation already; nothing was changed")

// Copy puts one moment of a database, unfinished jobs included, into an empty
// one of the other engine. It commits all of it or nothing.
func Copy(ctx context.Context, from, to *DB) error {
	describer := from
	if from.Postgres {
		describer = to
	}
	tables, err := describeTables(ctx, describer)
	if err != nil {
		return err
	}
	return from.Snapshot(ctx, func(source *Tx) error {
		return to.Tx(ctx, func(target *Tx) error {
			if used, err := Value[bool](ctx, target, `SELECT EXISTS (SELECT 1 FROM workspaces)`); err != nil || used {
				return cmp.Or(err, ErrNotEmpty)
			}
			for _, t := range tables {
				if err := t.copy(ctx, source, target); err != nil {
					return fmt.Errorf("copying %s: %w", t.name, err)
				}
			}
			return copyJobs(ctx, from, to, source, target)
		})
	})
}

type table struct {
	name    string
	serial  bool
	columns []column
}

type column struct{ name, declared string }

// describeTables asks SQLite for our tables, in the order they were made, which puts parents first.
// Search indexes are left out: each engine fills its own as the rows arrive.
func describeTables(ctx context.Context, sqlite *DB) ([]table, error) {
	tables, err := All(ctx, sqlite, func(t *table) []any { return []any{&t.name, &t.serial} }, `
		SELECT s.name, s.sql LIKE '%AUTOINCREMENT%' FROM sqlite_schema s JOIN pragma_table_list l ON l.name = s.name
		WHERE l.type = 'table' AND s.name NOT GLOB 'sqlite_*' AND s.name NOT GLOB 'river_*' AND s.name NOT IN ('migrations', $1) ORDER BY s.rowid`, versionTable)
	for i := 0; err == nil && i < len(tables); i++ {
		tables[i].columns, err = All(ctx, sqlite, func(c *column) []any { return []any{&c.name, &c.declared} },
			`SELECT name, type FROM pragma_table_info($1)`, tables[i].name)
	}
	return tables, err
}

// holder takes a value as one engine gives it, and hands it on as either accepts it.
func (c column) holder() any {
	switch c.declared {
	case "BOOLEAN":
		return new(sql.NullBool)
	case "BLOB":
		return new(sql.Null[[]byte])
	case "INTEGER", "BIGINT":
		return new(sql.NullInt64)
	case "REAL", "DOUBLE PRECISION":
		return new(sql.NullFloat64)
	}
	return new(sql.NullString)
}

func (t table) holders(row *[]any) []any {
	for _, c := range t.columns {
		*row = append(*row, c.holder())
	}
	return *row
}

func (t table) copy(ctx context.Context, source, target *Tx) error {
	var names, values []string
	for _, c := range t.columns {
		name := `"` + c.name + `"`
		if names = append(names, name); c.declared == "JSONB" && !source.Postgres {
			name = "json(" + name + ")" // each engine has a binary form of its own, and both take text
		}
		values = append(values, name)
	}
	list := strings.Join(names, ", ")
	if _, err := target.Exec(ctx, "DELETE FROM "+t.name); err != nil { // what the schema itself put there
		return err
	}
	var batch [][]any
	write := func() error {
		defer func() { batch = batch[:0] }()
		return Insert(ctx, target, t.name+" ("+list+")", batch, func(row []any) []any { return row }, "")
	}
	for row, err := range Each(ctx, source, t.holders, "SELECT "+strings.Join(values, ", ")+" FROM "+t.name) {
		if batch = append(batch, row); err == nil && len(batch) == 100 {
			err = write()
		}
		if err != nil {
			return err
		}
	}
	if err := write(); err != nil || !t.serial {
		return err
	}
	return t.continueSerial(ctx, source, target)
}

// continueSerial hands on the counter of a table's ids, so that those of deleted rows stay unused.
func (t table) continueSerial(ctx context.Context, source, target *Tx) error {
	sequence := fmt.Sprintf(`pg_get_serial_sequence('%s', '%s')`, t.name, t.columns[0].name)
	if source.Postgres {
		last, err := Value[int64](ctx, source, `SELECT COALESCE(pg_sequence_last_value(`+sequence+`), 0)`)
		if err == nil {
			_, err = target.Exec(ctx, `DELETE FROM sqlite_sequence WHERE name = $1; INSERT INTO sqlite_sequence VALUES ($1, $2)`, t.name, last)
		}
		return err
	}
	last, err := Value[int64](ctx, source, `SELECT COALESCE((SELECT seq FROM sqlite_sequence WHERE name = $1), 0)`, t.name)
	if err == nil && last > 0 {
		_, err = target.Exec(ctx, `SELECT setval(`+sequence+`, $1)`, last)
	}
	return err
}

// copiedJob is a job of any kind, with its arguments as they were stored.
type copiedJob struct {
	json.RawMessage
	kind string
}

func (j copiedJob) Kind() string { return j.kind }

func copyJobs(ctx context.Context, from, to *DB, source, target *Tx) error {
	reader, err := from.idleJobClient()
	if err != nil {
		return err
	}
	writer, err := to.idleJobClient()
	if err != nil {
		return err
	}
	finished := []rivertype.JobState{rivertype.JobStateCompleted, rivertype.JobStateCancelled, rivertype.JobStateDiscarded}
	unfinished := slices.DeleteFunc(rivertype.JobStates(), func(s rivertype.JobState) bool { return slices.Contains(finished, s) })
	for query := river.NewJobListParams().States(unfinished...).First(1000); ; {
		page, err := reader.JobListTx(ctx, source.SQL, query)
		if err != nil || len(page.Jobs) == 0 {
			return err
		}
		for _, job := range page.Jobs {
			options := &river.InsertOpts{Queue: job.Queue, MaxAttempts: job.MaxAttempts, ScheduledAt: job.ScheduledAt}
			if _, err := writer.InsertTx(ctx, target.SQL, copiedJob{job.EncodedArgs, job.Kind}, options); err != nil {
				return err
			}
		}
		query = query.After(page.LastCursor)
	}
}
