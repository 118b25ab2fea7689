package dashboard

import (
	"cmp"
	"slices"
	"strings"

	"errand/internal/core/op"
	"errand/internal/research"
)

type runsPage struct{ research.Sessions }

// Running tells whether the list is about to change.
func (p runsPage) Running() bool {
	return slices.ContainsFunc(p.Sessions.Sessions, func(s research.Summary) bool { return s.Status == research.Running })
}

// researchRuns gives one line to each search, with all its refreshes, checks and edits.
func researchRuns(v *visit) error {
	in := research.SessionQuery{Latest: true, Query: v.Value("find"), Cursor: v.Value("cursor")}
	return v.page("research", "Research", runsPage{load(v, research.ListSessionsOp, in)})
}

func runHistory(v *visit) error {
	load(v, research.GetSessionOp, v.params("session_id"))
	in := research.SessionQuery{RelatedTo: v.Value("session_id"), Limit: windowSize, Cursor: v.Value("cursor")}
	return v.page("run-history", "History", runsPage{load(v, research.ListSessionsOp, in)})
}

// StepWords says what a run did with the one before it.
func (*visit) StepWords(step research.Step) string {
	switch step {
	case research.StepRefresh:
		return "Read again"
	case research.StepRefine:
		return "Judged again"
	case research.StepEnrich:
		return "Columns filled"
	case research.StepExtend:
		return "Read further"
	}
	return "First run"
}

// An outcome is a status in a person's words, with its colour.
type outcome struct {
	Tone, Words string
	Busy        bool
}

// RunOutcome is green only for a run that did all that it was asked to.
func (*visit) RunOutcome(run research.Summary) outcome {
	if run.Status != research.Answered {
		return outcome{tone(run.Status), label(run.Status), run.Status == research.Running}
	}
	switch run.Shortfall {
	case research.Stopped:
		return outcome{Tone: "warn", Words: "Stopped"}
	case research.Unreadable:
		return outcome{Tone: "bad", Words: "Could not check"}
	case research.NoRows:
		return outcome{Tone: "warn", Words: "No list found"}
	case research.PartlyRead:
		return outcome{Tone: "warn", Words: "Partly read"}
	}
	if run.Qualified == 0 {
		return noneQualified()
	}
	return outcome{Tone: "good", Words: "Answered"}
}

func noneQualified() outcome { return outcome{Words: "None qualified"} }

// startResearch reads a bare address as a list to extract, and anything else as a question.
func startResearch(v *visit) error {
	operation, in := research.SearchOp, v.params("query", "entity", "max_spend_usd")
	if address := typedAddress(v.Value("query")); address != "" {
		operation, in = research.ExtractOp, v.params("max_spend_usd")
		in.Set("url", address)
		in.Set("entity", cmp.Or(v.Value("entity"), "item"))
	}
	started, err := call(v, operation, in)
	if err != nil {
		return err
	}
	if started.Status == research.Abstained {
		return op.Invalid("Nothing was searched or spent. %s", v.Worded(started.Reason)).With("field", "query")
	}
	return v.done("/research/"+started.SessionID, "")
}

// typedAddress is the URL that a query consists of, if it does. People leave out the scheme, but "node.js" is no address.
func typedAddress(query string) string {
	site, _, hasPath := strings.Cut(query, "/")
	if hasPath && strings.Contains(site, ".") || strings.HasPrefix(site, "www.") {
		query = "https://" + query
	}
	if !isWebLink(query) {
		return ""
	}
	return query
}
