package columns

import (
	"context"
	"slices"
	"strings"

	"errand/internal/base/money"
	"errand/internal/core/model"
	"errand/internal/research/facts"
	"errand/internal/research/query"
)

// maxShownBytes is how much of each page the model is shown.
const maxShownBytes = 6000

// A Question asks where a row's pages give some columns.
type Question struct {
	Subject string         `json:"subject"`
	Columns []query.Column `json:"columns"`
	Lines   []string       `json:"lines"`
}

// A Pointer shows where a value stands. It counts only if the page has the quote, and the quote has the value.
type Pointer struct {
	Column string `json:"column"`
	Quote  string `json:"quote"`
	Value  string `json:"value"`
}

const instructions = `You see lines from web pages about one subject, and some columns. For each column whose value the lines state
about the subject itself, copy the line or sentence that states it as the quote, and copy the value from it, both letter for letter.
Leave out a column that the lines do not state. Never work a value out.`

// AskModel has the model point at values. The cost is owed even on error.
func AskModel(ctx context.Context, client *model.Client, q Question, budget money.USD) ([]Pointer, money.USD, error) {
	type reply struct {
		Values []Pointer `json:"values"`
	}
	said, cost, err := model.JSON[reply](ctx, client, instructions, q, budget)
	return said.Values, cost, err
}

func (v *visit) askModel(ctx context.Context) {
	q := Question{Subject: v.row.Title + " (" + v.Entity + ")", Columns: v.wanted}
	var from []page // of each line
	for _, p := range v.read {
		shown := 0
		for fact := range p.Own() {
			line := strings.TrimPrefix(fact.Label+": "+fact.Text, ": ")
			shown += len(line)
			if shown > maxShownBytes {
				break
			}
			q.Lines, from = append(q.Lines, line), append(from, p)
		}
	}
	if len(q.Lines) == 0 {
		return
	}
	for _, pointer := range v.Point(ctx, q) {
		column := slices.IndexFunc(v.wanted, func(c query.Column) bool { return c.Name == pointer.Column })
		line := slices.IndexFunc(q.Lines, func(line string) bool { return strings.Contains(line, pointer.Quote) })
		if column < 0 || line < 0 {
			continue
		}
		if found, ok := facts.Quoted(v.wanted[column], q.Lines[line], pointer.Value); ok && strings.Contains(pointer.Quote, pointer.Value) {
			v.set(v.wanted[column], found, from[line])
			v.wanted = slices.Delete(v.wanted, column, column+1)
		}
	}
}
