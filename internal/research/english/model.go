package english

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"errand/internal/base/money"
	"errand/internal/core/model"
	"errand/internal/research/query"
)

const instructions = `A parser did not understand some parts of a question that asks for a list.
Restate each part as short conditions on one item of the list, all of which must hold, in forms such as
"under $30", "weight at most 2 kg", "after 2024-03-01", "in Berlin", "by Sony", "with bluetooth", "not refurbished".
Keep the meaning exactly. If a part takes judgement, or cannot be said in these forms, give it no conditions.`

type restatement struct {
	Parts []struct {
		Part       string   `json:"part"`
		Conditions []string `json:"conditions"`
	} `json:"parts"`
}

// Restate has a model put what was not understood into simpler words, which are then read like any others.
// The answer says how each part was read. On an error the question is returned as it was, and the cost is still owed.
func Restate(ctx context.Context, c *model.Client, p query.Parsed, now time.Time, budget money.USD) (query.Parsed, money.USD, error) {
	reply, cost, err := model.JSON[restatement](ctx, c, instructions,
		map[string]any{"question": p.Search, "today": now.UTC().Format(time.DateOnly), "parts": p.NotUnderstood}, budget)
	if err != nil {
		return p, cost, err
	}
	p.Criteria, p.NotUnderstood, p.Assumed = slices.Clone(p.Criteria), slices.Clone(p.NotUnderstood), slices.Clone(p.Assumed)
	for _, part := range reply.Parts {
		var phrases []query.Criterion
		for _, condition := range part.Conditions {
			phrases = append(phrases, query.Criterion{Test: query.Phrase(fmt.Sprintf("%.*s", query.MaxLength, condition))})
		}
		var read query.Parsed
		understood := Resolve(&read, phrases, now) == nil && len(read.NotUnderstood) == 0 && len(read.Criteria) > 0 && read.Sort == ""
		isPart := func(c query.Criterion) bool { return c.String() == part.Part }
		if !understood || !slices.Contains(p.NotUnderstood, part.Part) || !slices.ContainsFunc(p.Criteria, isPart) {
			continue
		}
		p.NotUnderstood = slices.DeleteFunc(p.NotUnderstood, func(s string) bool { return s == part.Part })
		p.Criteria = slices.DeleteFunc(p.Criteria, isPart)
		p.Require(read.Criteria...)
		p.Assumed = distinct(slices.Concat(p.Assumed, read.Assumed, []string{fmt.Sprintf("the model read %.200q as %.200q", part.Part, strings.Join(part.Conditions, "; "))}))
	}
	return p, cost, nil
}
