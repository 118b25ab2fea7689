package followup

import (
	"context"
	"slices"
	"strings"

	"errand/internal/core/op"
	"errand/internal/research/english"
	"errand/internal/research/judge"
	"errand/internal/research/query"
	"errand/internal/research/session"
)

// answerWithinNarrows answers a narrow or an ask within the caller's earlier narrows, and returns those in force afterwards.
func (s *Service) answerWithinNarrows(ctx context.Context, c *op.Caller, r *session.Run, in FollowUp, turn english.Turn) (said judge.Reply, narrows []query.Criterion, err error) {
	stored, err := r.LoadNarrows(ctx, s.DB, c)
	if err != nil {
		return said, nil, err
	}
	if !in.StartOver && turn.Intent != english.StartOver {
		if narrows, err = dropNamed(stored, in.Drop); err != nil {
			return said, nil, err
		}
	}
	said, applied, err := s.answerOnTop(ctx, r, turn, narrows)
	if err == nil && in.Confirm && said.Matched == 0 {
		err = s.refuseStrayConfirm(ctx, r)
	}
	if err != nil {
		return said, nil, err
	}
	addsNarrow := turn.Intent != english.Ask && len(turn.Parsed.Criteria) > 0
	switch {
	case !addsNarrow:
	case said.Matched == 0: // rows that it leaves unchecked would be left out of every later answer
		said.Text += " This narrow leaves no rows, so it was not kept."
	case len(applied) > query.MaxCriteria:
		return said, nil, op.Invalid("At most %d narrows can be in force; drop some first", query.MaxCriteria).With("field", "text")
	default:
		narrows = applied
	}
	if !slices.EqualFunc(narrows, stored, query.Criterion.Equal) {
		err = r.SaveNarrows(ctx, s.DB, c, narrows)
	}
	return said, narrows, err
}

// answerOnTop adds a turn's own criteria to the earlier narrows that they leave standing, and returns all that it applied.
func (s *Service) answerOnTop(ctx context.Context, r *session.Run, turn english.Turn, earlier []query.Criterion) (judge.Reply, []query.Criterion, error) {
	own := turn.Parsed.Criteria
	earlier = without(earlier, own, query.Restates)
	applied := slices.Concat(earlier, own)
	said, err := s.answer(ctx, r, turn, applied)
	// "Only the red ones" and then "only the blue ones" is a change of mind.
	if rest := without(earlier, own, query.Rivals); err == nil && said.Matched == 0 && len(rest) < len(earlier) {
		applied = slices.Concat(rest, own)
		said, err = s.answer(ctx, r, turn, applied)
	}
	return said, applied, err
}

// without gives the earlier criteria that no later one displaces.
func without(earlier, later []query.Criterion, displaces func(later, earlier query.Criterion) bool) []query.Criterion {
	return slices.DeleteFunc(slices.Clone(earlier), func(old query.Criterion) bool {
		return slices.ContainsFunc(later, func(c query.Criterion) bool { return displaces(c, old) })
	})
}

func dropNamed(narrows []query.Criterion, names []string) ([]query.Criterion, error) {
	kept := slices.Clone(narrows)
	for _, name := range names {
		isNamed := func(c query.Criterion) bool { return strings.EqualFold(c.String(), strings.TrimSpace(name)) }
		if !slices.ContainsFunc(narrows, isNamed) {
			return nil, op.Invalid("drop: no narrow is called %.80q; those in force are %.80q", name, namesOf(narrows)).With("field", "drop")
		}
		kept = slices.DeleteFunc(kept, isNamed)
	}
	return kept, nil
}

func namesOf(criteria []query.Criterion) []string {
	names := make([]string, len(criteria))
	for i, c := range criteria {
		names[i] = c.String()
	}
	return names
}
