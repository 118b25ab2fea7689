package followup

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research/english"
	"errand/internal/research/judge"
	"errand/internal/research/query"
	"errand/internal/research/session"
)

// narrowLifetime is how long a narrow holds for what its caller says next.
const narrowLifetime = 30 * time.Minute

// answerWithinNarrows answers within the caller's earlier narrows if the follow-up builds on them: a narrow
// does, and so does an ask about "those". The answer names every condition that it applied.
func (s *Service) answerWithinNarrows(ctx context.Context, c *op.Caller, r *session.Run, in FollowUp, next english.Turn) (said judge.Reply, err error) {
	earlier, err := store.One(ctx, s.DB, func(all *[]query.Criterion) []any { return []any{store.JSON(all)} },
		`SELECT criteria FROM narrows WHERE run = $1 AND member = $2 AND key_id = $3 AND expires_at > $4`, r.Number, c.Member, c.Key, store.Now())
	if err != nil && !errors.Is(err, store.ErrNoRows) {
		return said, err
	}
	own, narrows := next.Parsed.Criteria, next.Intent == english.Narrow || next.Intent == english.StartOver
	if in.StartOver || next.Intent == english.StartOver {
		earlier = nil
	}
	passedOver := next.Intent == english.Ask && len(earlier) > 0 && !pointsBack(in.Text)
	if passedOver {
		earlier = nil
	}

	earlier = without(earlier, own, query.Restates)
	next.Parsed.Criteria = slices.Concat(earlier, own)
	said, err = s.answer(ctx, r, next)
	// "Only the red ones" and then "only the blue ones" is a change of mind.
	if rest := without(earlier, own, query.Rivals); err == nil && said.Matched == 0 && len(rest) < len(earlier) {
		next.Parsed.Criteria = slices.Concat(rest, own)
		said, err = s.answer(ctx, r, next)
	}
	if passedOver {
		said.Text += ` Earlier narrows were not applied: ask about "those" to apply them.`
	}
	if err != nil || !narrows && !in.StartOver {
		return said, err
	}

	kept := next.Parsed.Criteria[max(0, len(next.Parsed.Criteria)-query.MaxCriteria):]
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
func without(earlier, later []query.Criterion, displaces func(later, earlier query.Criterion) bool) []query.Criterion {
	return slices.DeleteFunc(slices.Clone(earlier), func(old query.Criterion) bool {
		return slices.ContainsFunc(later, func(c query.Criterion) bool { return displaces(c, old) })
	})
}
