package research

import (
	"context"
	"fmt"

	"errand/internal/core/store"
)

// chargePending charges the calls that a crash or a cancel cut off, at their worst case. Their
// providers may well bill them, and would otherwise do so past every ceiling and cap.
func (s *Service) chargePending(ctx context.Context, tx *store.Tx, r *run) error {
	for _, called := range []struct {
		what string
		*service
	}{{"search", &r.Search}, {"model call", &r.Model}} {
		amount := called.Pending
		if called.Pending = 0; amount == 0 {
			continue
		}
		called.Calls++
		called.Spent += amount
		r.Spent += amount
		r.note(fmt.Sprintf("a %s was cut off before its answer, and charged at its worst case", called.what))
		if _, err := s.Ledger.Charge(ctx, tx, r.Space, r.ID, fmt.Sprint("cut-off ", called.what, " ", called.Calls), amount, "A "+called.what+" that was cut off"); err != nil {
			return err
		}
	}
	return nil
}
