package research

import (
	"slices"

	"errand/internal/research/crawl"
	"errand/internal/research/session"
)

// A Shortfall says why a run that has ended is no whole answer.
type Shortfall string

// The shortfalls, from the one that matters most.
const (
	Stopped    Shortfall = "stopped"    // by its ceiling or a cancel, and it can be continued
	Unreadable Shortfall = "unreadable" // a refresh that could read nothing, so all its rows are the earlier ones
	NoRows     Shortfall = "no_rows"
	PartlyRead Shortfall = "partial" // a list broke off, or kept its earlier rows
)

func shortfallOf(r *session.Run) Shortfall {
	switch {
	case r.Status != session.Answered && r.Status != session.Cancelled:
		return ""
	case stoppedEarly(r):
		return Stopped
	case r.Refresh && r.NothingRead():
		return Unreadable
	case r.Rows(session.AllRows) == 0:
		return NoRows
	case slices.ContainsFunc(r.Sources, func(src *session.Source) bool { return src.Cursor.Status == crawl.Partial || src.Stale > 0 }):
		return PartlyRead
	}
	return ""
}

func stoppedEarly(r *session.Run) bool {
	return r.CeilingReached || r.Status == session.Cancelled && slices.ContainsFunc(r.Sources, (*session.Source).CanContinue)
}

// A Step says what a run did with the one that it builds on.
type Step string

// The steps. A first run has none.
const (
	StepRefresh Step = "refresh"
	StepRefine  Step = "refine"
	StepEnrich  Step = "enrich"
	StepExtend  Step = "extend" // a re-aim or a continuation
)

func stepOf(r *session.Run) Step {
	switch {
	case r.Parent == "":
		return ""
	case r.Refresh:
		return StepRefresh
	case r.Refinement:
		return StepRefine
	case len(r.Added) > 0:
		return StepEnrich
	}
	return StepExtend
}
