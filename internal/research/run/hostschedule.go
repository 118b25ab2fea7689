package run

import (
	"context"
	"time"

	"errand/internal/core/store"
	"errand/internal/research/session"
)

// sharedSchedule keeps the host limit in PostgreSQL, so that it holds over all servers.
// It goes by the database's clock, since theirs may disagree.
type sharedSchedule struct{ db *store.DB }

func (s sharedSchedule) Book(ctx context.Context, host string, earliest time.Time, gap time.Duration) (time.Time, error) {
	var wait int64
	err := s.db.Tx(ctx, func(tx *store.Tx) (err error) {
		// A turn that a crash forgets harms nobody, so it need not wait for the disk.
		if _, err := tx.Exec(ctx, `SET LOCAL synchronous_commit = off`); err != nil {
			return err
		}
		const now = `(EXTRACT(EPOCH FROM clock_timestamp()) * 1000000)::BIGINT`
		wait, err = store.Value[int64](ctx, tx, `
			INSERT INTO host_turns (id, free_at) VALUES ($1, `+now+` + $2 + $3)
			ON CONFLICT (id) DO UPDATE SET free_at = GREATEST(host_turns.free_at + $3, excluded.free_at)
			RETURNING free_at - $3 - `+now,
			session.Storable(host, 300), max(time.Until(earliest), 0).Microseconds(), gap.Microseconds())
		return err
	})
	return time.Now().Add(time.Duration(wait) * time.Microsecond), err
}
