package session

import (
	"context"
	"strings"

	"errand/internal/core/op"
	"errand/internal/core/store"
)

// RowPrefix starts the id of a row.
const RowPrefix = "row_"

// minShortID is the fewest digits of a row's id that name it.
const minShortID = 4

// ResolveRowIDs gives the whole id of each of a run's rows that a caller names, by its id or by the start
// of it that a table shows. field is the argument to blame.
func ResolveRowIDs(ctx context.Context, q store.Querier, r *Run, field string, given []string) ([]string, error) {
	if len(given) == 0 {
		return nil, nil
	}
	whole, lengths := map[string]string{}, map[int]bool{}
	for _, id := range given {
		start := strings.TrimPrefix(id, RowPrefix)
		whole[start], lengths[max(len(start), minShortID)] = "", true
	}
	for s, err := range InArrivalOrder(ctx, q, r.Number, 0) {
		if err != nil {
			return nil, err
		}
		if s.Verdict == Merged {
			continue
		}
		id := s.RowID()
		digits := strings.TrimPrefix(id, RowPrefix)
		for length := range lengths {
			start := digits[:min(length, len(digits))]
			switch earlier, wanted := whole[start]; {
			case !wanted:
			case earlier != "" && earlier != id:
				return nil, op.Invalid("%s: %q could be %s or %s; give the whole id", field, start, earlier, id).With("field", field)
			default:
				whole[start] = strings.Clone(id)
			}
		}
	}
	ids := make([]string, len(given))
	for i, id := range given {
		ids[i] = whole[strings.TrimPrefix(id, RowPrefix)]
		if ids[i] == "" {
			return nil, op.Invalid("%s: %s has no row %.40q", field, r.ID, id).With("field", field)
		}
	}
	return ids, nil
}
