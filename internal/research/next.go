package research

import (
	"context"
	"fmt"
	"strings"

	"errand/internal/base/value"
	"errand/internal/research/run"
	"errand/internal/research/session"
)

// addUncheckedRows saves the caller a call, by showing the unchecked rows if all of them fit the digest.
func (s *Service) addUncheckedRows(ctx context.Context, r *session.Run, d *Digest) error {
	if d.Unchecked.Rows == 0 || d.Unchecked.Rows > tableRows {
		return nil
	}
	sel := selection{Span: session.Only(session.Unchecked)}
	page, err := s.page(ctx, r, sel, 0, tableRows)
	if err != nil {
		return err
	}
	table := tableOf(r, page.Rows, sel)
	if len(FitRows([]any{d, table.Columns, table.Note}, table.Rows)) == len(table.Rows) {
		d.UncheckedRows = &table
	}
	return nil
}

// nextStep says in one line what would make a digest's answer whole, or is "" if it is.
func nextStep(r *session.Run, d *Digest) string {
	switch {
	case r.Stage == run.StageQueued:
		return "The run is queued, and waits for its turn. Call get_session with wait_s: 25."
	case r.Status == session.Running:
		return "Call get_session with wait_s: 25."
	}
	var steps []string
	if stoppedEarly(r) {
		steps = append(steps, "The run stopped before its end: refresh with continue: true reads on.")
	}
	if d.Unchecked.Rows > 0 {
		where := `get_rows {verdict: "unchecked", view: "table"}`
		if d.UncheckedRows != nil {
			where = "unchecked_rows"
		}
		steps = append(steps, fmt.Sprintf(`%s may or may not qualify: read %s, then refine with rulings for those that do and rest: "rejected", or with exact criteria.`,
			value.Counted(d.Unchecked.Rows, "row"), where))
	} else if d.Truncated {
		steps = append(steps, `get_rows {verdict: "qualified", view: "table"} lists all that qualify.`)
	}
	return strings.Join(steps, " ")
}
