package followup

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research/question"
	"errand/internal/research/session"
)

// narrowLifetime is how long a narrow holds for what its caller says next.
const narrowLifetime = 30 * time.Minute

// answerWithinNarrows answers within the caller's earlier narrows if the follow-up builds on them: a narrow
// does, and so does an ask about "those". The answer names every condition that it applied.
func (s *Service) answerWithinNarrows(ctx context.Context, c *op.Caller, r *session.Run, in FollowUp, next question.FollowUp) (said question.Answer, err error) {
	earlier, err := store.One(ctx, s.DB, func(all *[]question.Criterion) []any { return []any{store.JSON(all)} },
		`SELECT criteria FROM narrows WHERE run = $1 AND member = $2 AND key_id = $3 AND expires_at > $4`, r.Number, c.Member, c.Key, store.Now())
	if err != nil && !errors.Is(err, store.ErrNoRows) {
		return said, err
	}
	own, narrows := next.Parsed.Criteria, next.Intent == question.Narrow
	showsAll := narrows && len(own) == 0 && next.Parsed.Order == nil && next.Parsed.Limit == 0
	if in.StartOver || showsAll {
		earlier = nil
	}
	passedOver := next.Intent == question.Ask && len(earlier) > 0 && !pointsBack(in.Text)
	if passedOver {
		earlier = nil
	}

	earlier = without(earlier, own, restates)
	next.Parsed.Criteria = slices.Concat(earlier, own)
	said, err = s.answer(ctx, r, next)
	// "Only the red ones" and then "only the blue ones" is a change of mind.
	if rest := without(earlier, own, rivals); err == nil && said.Matched == 0 && len(rest) < len(earlier) {
		next.Parsed.Criteria = slices.Concat(rest, own)
		said, err = s.answer(ctx, r, next)
	}
	if passedOver {
		said.Text += ` Earlier narrows were not applied: ask about "those" to apply them.`
	}
	if err != nil || !narrows && !in.StartOver {
		return said, err
	}

	kept := next.Parsed.Criteria[max(0, len(next.Parsed.Criteria)-question.MaxCriteria):]
	if !narrows {
		kept = nil
	} else if said.Matched == 0 { // nothing could be built on it
		return said, nil
	}
	_, err = s.DB.Exec(ctx, `
		INSERT INTO narrows (run, member, key_id, criteria, expires_at) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (run, member, key_id) DO UPDATE SET criteria = $4, expires_at = $5`, r.Number, c.Member, c.Key, store.JSON(&kept), store.In(narrowLifetime))
	return said, err
}

func pointsBack(text string) bool {
	return slices.ContainsFunc(strings.Fields(session.PlainText(text)), func(word string) bool {
		return slices.Contains([]string{"those", "these", "them", "they", "their", "left", "remain", "remaining"}, word)
	})
}

// without gives the earlier criteria that no later one displaces.
func without(earlier, later []question.Criterion, displaces func(later, earlier question.Criterion) bool) []question.Criterion {
	return slices.DeleteFunc(slices.Clone(earlier), func(old question.Criterion) bool {
		return slices.ContainsFunc(later, func(c question.Criterion) bool { return displaces(c, old) })
	})
}

// rivals are two conditions on one thing.
func rivals(a, b question.Criterion) bool {
	return a.Kind == b.Kind && a.Field == b.Field && (a.Not == b.Not || a.Words == b.Words)
}

// restates holds for the same words again, and for a new bound on the side that already had one.
func restates(later, earlier question.Criterion) bool {
	floor := func(c question.Criterion) bool { return c.Gt != nil || c.Gte != nil }
	ceiling := func(c question.Criterion) bool { return c.Lt != nil || c.Lte != nil }
	return later.Text == earlier.Text && later.Not == earlier.Not || later.Kind == question.Number && rivals(later, earlier) && later.Unit == earlier.Unit &&
		(floor(later) || !floor(earlier)) && (ceiling(later) || !ceiling(earlier))
}
