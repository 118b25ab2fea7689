package judge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/base/money"
	"errand/internal/base/value"
	"errand/internal/base/words"
	"errand/internal/core/model"
	"errand/internal/research/extract"
	"errand/internal/research/facts"
	"errand/internal/research/query"
)

// MaxCases is how many rows one call to the model judges.
const MaxCases = 5

// excerptLength is in characters for each row: five fit the 4,096 tokens that Ollama allows by default.
const excerptLength = 2000

// A Case is a row with an unknown verdict.
type Case struct {
	Row     extract.Row
	Verdict *Verdict
	Page    *facts.Page // the row's own, if it was opened
}

const instructions = `Each row has text from a web page and numbered criteria. For each criterion say whether the row meets it: "yes", "no" or "unknown".
For yes or no, copy into "quote" the few words of that row's text that show it, letter for letter. If the text does not show it, say unknown.`

// An excerpt is what the model is shown of one row.
type excerpt struct {
	Row      int            `json:"row"`
	Text     string         `json:"text"`
	Criteria map[int]string `json:"criteria"`
}

type modelReply struct {
	Rulings []struct {
		Row       int    `json:"row"`
		Criterion int    `json:"criterion"`
		Quote     string `json:"quote"`
		Answer    string `json:"answer"`
	} `json:"rulings"`
}

// Consult asks a model about the criteria that are still unknown, and records its decisions in the verdicts.
// One counts only if its quotation is in that row's text. The cost is owed even on error.
func (j *Judge) Consult(ctx context.Context, c *model.Client, cases []Case, budget money.USD) (money.USD, error) {
	excerpts := make([]excerpt, len(cases))
	for i, undecided := range cases {
		excerpts[i] = excerpt{Row: i, Criteria: map[int]string{}}
		for n, criterion := range j.query.Criteria[:min(len(j.names), len(undecided.Verdict.Checks))] {
			if undecided.Verdict.Checks[n].Truth == filter.Unknown && !aboutMoney(criterion, undecided.Row) {
				excerpts[i].Criteria[n] = j.names[n]
			}
		}
		if len(excerpts[i].Criteria) > 0 {
			excerpts[i].Text = j.textOf(undecided)
		}
	}
	asked := slices.DeleteFunc(slices.Clone(excerpts), func(e excerpt) bool { return len(e.Criteria) == 0 })
	if len(asked) == 0 {
		return 0, nil
	}
	reply, cost, err := model.JSON[modelReply](ctx, c, instructions, asked, budget)
	for _, r := range reply.Rulings {
		truth, quote := filter.Truth(strings.ToLower(r.Answer)), strings.Join(strings.Fields(r.Quote), " ")
		wasAsked := r.Row >= 0 && r.Row < len(cases) && excerpts[r.Row].Criteria[r.Criterion] != ""
		if wasAsked && (truth == filter.Yes || truth == filter.No) && quotes(excerpts[r.Row].Text, quote) {
			cases[r.Row].Verdict.Decide(r.Criterion, Decision{Holds: truth == filter.Yes, By: "the model", Evidence: fmt.Sprintf("the model, from “%.300s”", quote)})
		}
	}
	return cost, err
}

// aboutMoney reports whether a criterion compares a price. That is never the model's to judge, since it would convert currencies.
func aboutMoney(c query.Criterion, row extract.Row) bool {
	for leaf := range c.Leaves() {
		switch t := leaf.(type) {
		case query.Condition:
			if t.Numeric() && (t.Values[0].Amount.Unit.IsMoney() || t.Field == priceField) {
				return true
			}
		case query.Meaning:
			if price, _, match := value.FindPrice(t.Means, value.Convention{}); match != value.No && row.Fields["currency"] != price.Currency {
				return true
			}
		}
	}
	return false
}

// quotes reports whether a quotation is whole words from one line of an excerpt, and says something.
// The names of fields are errand's and not the page's, so a quotation must reach past them.
func quotes(text, quote string) bool {
	quoted := words.Texts(quote)
	if !slices.ContainsFunc(quoted, func(w string) bool { return !words.Stop(w) }) {
		return false
	}
	for line := range strings.Lines(text) {
		name, _, _ := strings.Cut(line, ":")
		all := words.Texts(line)
		for end := max(len(quoted), len(words.Split(name))+1); end <= len(all); end++ {
			if slices.Equal(all[end-len(quoted):end], quoted) {
				return true
			}
		}
	}
	return false
}

// textOf is what the model reads: the row, and then its page's lines, first those that share a word with the criteria.
func (j *Judge) textOf(c Case) string {
	r := j.List(Source{}).read(c.Row)
	if c.Page != nil {
		r.addOwnPage(c.Page)
	}
	asked := slices.DeleteFunc(words.Texts(strings.Join(j.names, " ")), words.Stop)
	var near, far strings.Builder
	for i := range r.fields {
		f, lines := &r.fields[i], &far
		if !f.paged || slices.ContainsFunc(f.words(), func(w words.Word) bool { return hasWord(asked, w.Text, words.Related) }) {
			lines = &near
		}
		if f.text != "" && !f.link && lines.Len() < 4*excerptLength {
			lines.WriteString(cmp.Or(f.name, "text") + ": " + strings.Join(strings.Fields(f.text), " ") + "\n")
		}
	}
	return fmt.Sprintf("%.*s", excerptLength, near.String()+far.String())
}
