package session

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/tidwall/gjson"

	"errand/internal/core/store"
	"errand/internal/research/judge"
)

// ApplyLimits is the migration step that rejects the rows past their question's limit, which data format 1 left qualified.
func ApplyLimits(ctx context.Context, tx *store.Tx) error {
	numbers, err := store.All(ctx, tx, store.Itself[int64], `SELECT id FROM runs WHERE progress LIKE '%"limit":%' AND status <> $1`, Running)
	if err != nil {
		return err
	}
	for _, number := range numbers {
		err := rewrite(ctx, tx, "runs", "progress", "id = $1", []any{number}, func(progress string) (string, error) {
			return applyLimits(ctx, tx, number, progress)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func applyLimits(ctx context.Context, tx *store.Tx, number int64, progress string) (string, error) {
	var counts Counts
	var members map[string]json.RawMessage
	if err := json.Unmarshal([]byte(progress), &counts); err != nil {
		return "", err
	}
	cutoffs, aimOf := []judge.Cutoff{}, gjson.Get(progress, "sources.#.aim").Array()
	for aim := range int(gjson.Get(progress, "aims.#").Int()) {
		cutoffs = append(cutoffs, judge.Cutoff{Limit: int(gjson.Get(progress, "aims."+strconv.Itoa(aim)+".question.limit").Int())})
	}
	ids, err := store.All(ctx, tx, store.Itself[int64], `SELECT id FROM run_rows WHERE run = $1 AND verdict = $2 ORDER BY rank, id`, number, Qualified)
	if err != nil {
		return "", err
	}
	for s, err := range RowsByID(ctx, tx, ids) {
		if err != nil {
			return "", err
		}
		findings, v, err := s.Findings()
		if err != nil {
			return "", err
		}
		cutoffs[aimOf[s.Source].Int()].Place(&v)
		if VerdictOf(v.Truth) == Qualified {
			continue
		}
		s.TakeVerdict(findings)
		counts.Count(s, -1)
		if err := s.SetFindings(findings, v); err != nil {
			return "", err
		}
		counts.Count(s, 1)
		if _, err := tx.Exec(ctx, `UPDATE run_rows SET verdict = $1, data = $2 WHERE id = $3`, s.Verdict, s.Data, s.ID); err != nil {
			return "", err
		}
	}
	if err := json.Unmarshal([]byte(progress), &members); err != nil {
		return "", err
	}
	members["standings"], _ = json.Marshal(counts.Verdicts) // numbers and texts always encode
	members["doubts"], _ = json.Marshal(counts.Doubts)
	updated, err := json.Marshal(members)
	return string(updated), err
}
