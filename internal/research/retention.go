package research

import (
	"context"
	"errors"
	"time"

	"errand/internal/core/store"
	"errand/internal/research/session"
)

// heldRuns keep their pages too: after an upgrade, they show whether a page changed or only its reading did.
const heldRuns = `SELECT runs.id FROM runs JOIN run_holds ON run_holds.run = runs.name`

// Hold keeps a run past its retention, in place of the one that holder kept before. An empty id keeps none.
func Hold(ctx context.Context, tx *store.Tx, holder, id string) error {
	if id == "" {
		_, err := tx.Exec(ctx, `DELETE FROM run_holds WHERE holder = $1`, holder)
		return err
	}
	_, err := tx.Exec(ctx, `INSERT INTO run_holds (holder, run) VALUES ($1, $2) ON CONFLICT (holder) DO UPDATE SET run = $2`, holder, id)
	return err
}

// Purge deletes what is past its retention.
func (s *Service) Purge(ctx context.Context) error {
	daysAgo := func(days int) store.Time { return store.At(time.Now().AddDate(0, 0, -days)) }
	if err := s.DB.Purge(ctx, "host_turns", "free_at < $1", daysAgo(1).UnixMicro()); err != nil {
		return err
	}
	if s.PageDays > 0 {
		if err := s.DB.Purge(ctx, "pages", "fetched_at < $1 AND run NOT IN ("+heldRuns+")", daysAgo(s.PageDays)); err != nil {
			return err
		}
	}
	if s.RunDays > 0 {
		if err := s.DB.Purge(ctx, "recipes", "NOT pinned AND updated_at < $1", daysAgo(s.RunDays)); err != nil {
			return err
		}
		// A run vanishes at once; its rows follow a few at a time, so nobody sees half of it.
		if _, err := s.DB.Exec(ctx, `
			UPDATE runs SET status = $1 WHERE finished_at < $2 AND name NOT IN (SELECT run FROM run_holds)
			AND id NOT IN (SELECT parent FROM runs WHERE status = $3)`, session.Expired, daysAgo(s.RunDays), session.Running); err != nil {
			return err
		}
	}
	numbers, err := store.All(ctx, s.DB, store.Itself[int64], `SELECT id FROM runs WHERE status = $1`, session.Expired)
	if err != nil {
		return err
	}
	for _, number := range numbers {
		for _, table := range []string{"run_rows", "changes"} {
			err = errors.Join(err, s.DB.Purge(ctx, table, "id >= $1 AND id < $2", session.BaseID(number), session.BaseID(number+1)))
		}
		if err = errors.Join(err, s.DB.Purge(ctx, "pages", "run = $1", number)); err != nil {
			return err
		}
		if _, err := s.DB.Exec(ctx, `
			DELETE FROM rulings WHERE series = (SELECT series FROM runs WHERE id = $1)
			AND NOT EXISTS (SELECT 1 FROM runs WHERE series = rulings.series AND id <> $1)`, number); err != nil {
			return err
		}
		if err := s.DB.Purge(ctx, "runs", "id = $1", number); err != nil {
			return err
		}
	}
	return nil
}
