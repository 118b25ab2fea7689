package crawl

import (
	"context"

	"errand/internal/base/money"
	"errand/internal/core/model"
	"errand/internal/research/extract"
)

const adviceInstructions = `You see samples of the lists on one web page. Pick the candidate whose records are the entity,
heeding any guidance: give its index from 0, or -1 if none is. Then give a better snake_case name to each of that candidate's
fields whose name does not say what it holds. Leave the others out.`

// Advise has the model pick among a page's lists and name their fields. The cost is owed even on error.
func Advise(ctx context.Context, client *model.Client, q extract.Question, budget money.USD) (extract.Advice, money.USD, error) {
	type reply struct {
		Candidate int `json:"candidate"`
		Names     []struct {
			Field  string `json:"field"`
			Better string `json:"better"`
		} `json:"names"`
	}
	said, cost, err := model.JSON[reply](ctx, client, adviceInstructions, q, budget)
	advice := extract.Advice{Candidate: said.Candidate, Names: map[string]string{}}
	for _, name := range said.Names {
		advice.Names[name.Field] = name.Better
	}
	return advice, cost, err
}
