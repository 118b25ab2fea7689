package question

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"errand/internal/base/filter"
	"errand/internal/base/money"
	"errand/internal/base/value"
	"errand/internal/core/model"
	"errand/internal/research/extract"
)

const refineInstructions = `A parser did not understand some parts of a question that asks for a list.
Restate each part as short conditions on one item of the list, all of which must hold, in forms such as
"under $30", "weight at most 2 kg", "after 2024-03-01", "in Berlin", "by Sony", "with bluetooth", "not refurbished".
Keep the meaning exactly. If a part takes judgement, or cannot be said in these forms, give it no conditions.`

type restatement struct {
	Parts []struct {
		Part       string   `json:"part"`
		Conditions []string `json:"conditions"`
	} `json:"parts"`
}

// Refine has a model restate what was not understood. What it writes goes
// through the parser like any other criterion, and the answer says how each
// part was read. On an error the question is returned as it was.
func Refine(ctx context.Context, c *model.Client, p Parsed, now time.Time, budget money.USD) (Parsed, money.USD, error) {
	reply, cost, err := model.JSON[restatement](ctx, c, refineInstructions,
		map[string]any{"question": p.Search, "today": now.UTC().Format(time.DateOnly), "parts": p.NotUnderstood}, budget)
	if err != nil {
		return p, cost, err
	}
	p.Criteria, p.NotUnderstood, p.Assumed = slices.Clone(p.Criteria), slices.Clone(p.NotUnderstood), slices.Clone(p.Assumed)
	for _, part := range reply.Parts {
		var read Parsed
		for _, condition := range part.Conditions[:min(len(part.Conditions), MaxCriteria)] {
			if read.readCriterion(condition, now) != nil {
				read.NotUnderstood = []string{condition}
			}
		}
		if !slices.Contains(p.NotUnderstood, part.Part) || read.Hard() || len(read.Criteria) == 0 || read.Order != nil {
			continue
		}
		p.NotUnderstood = slices.DeleteFunc(p.NotUnderstood, func(s string) bool { return s == part.Part })
		p.Criteria = slices.DeleteFunc(p.Criteria, func(c Criterion) bool { return c.Kind == Unclear && c.Text == part.Part })
		p.require(read.Criteria...)
		p.Assumed = distinct(append(p.Assumed, read.Assumed...))
		p.assume("the model read %.200q as %.200q", part.Part, strings.Join(part.Conditions, "; "))
	}
	return p, cost, nil
}

// MaxCases is how many rows one call to the model judges.
const MaxCases = 5

// A Case is a row with an unknown verdict.
type Case struct {
	Row     extract.Row
	Verdict *Verdict
	Page    *extract.Page // the row's own, if it was opened
}

const consultInstructions = `Each row has text from a web page and numbered criteria. For each criterion say whether the row meets it: "yes", "no" or "unknown".
For yes or no, copy into "quote" the few words of that row's text that show it, letter for letter. If the text does not show it, say unknown.`

type exhibit struct {
	Row      int            `json:"row"`
	Text     string         `json:"text"`
	Criteria map[int]string `json:"criteria"`
}

type rulings struct {
	Rulings []struct {
		Row       int    `json:"row"`
		Criterion int    `json:"criterion"`
		Quote     string `json:"quote"`
		Answer    string `json:"answer"`
	} `json:"rulings"`
}

// exhibitLength is in characters for each row: five fit the 4,096 tokens that Ollama allows by default.
const exhibitLength = 2000

// Consult asks a model about the criteria that are still unknown, and updates
// the verdicts. A ruling counts only if its quotation is in that row's text.
// Prices are never the model's to judge, since it would convert currencies.
func (j *Judge) Consult(ctx context.Context, c *model.Client, cases []Case, budget money.USD) (money.USD, error) {
	exhibits := make([]exhibit, len(cases))
	for i, undecided := range cases {
		exhibits[i] = exhibit{Row: i, Criteria: map[int]string{}}
		for n, t := range j.tests[:min(len(j.tests), len(undecided.Verdict.Checks))] {
			priced := false
			t.each(func(t *test) {
				priced = priced || unitOf(t.Unit).money() || t.Kind == Unclear && hasCurrency(t.Text) && undecided.foreign(t.Text)
			})
			if undecided.Verdict.Checks[n].Truth == filter.Unknown && !priced {
				exhibits[i].Criteria[n], exhibits[i].Text = t.Text, cmp.Or(exhibits[i].Text, undecided.text(j.tests))
			}
		}
	}
	asked := slices.DeleteFunc(slices.Clone(exhibits), func(e exhibit) bool { return len(e.Criteria) == 0 })
	if len(asked) == 0 {
		return 0, nil
	}
	reply, cost, err := model.JSON[rulings](ctx, c, consultInstructions, asked, budget)
	for _, r := range reply.Rulings {
		truth, quote := filter.Truth(strings.ToLower(r.Answer)), strings.Join(strings.Fields(r.Quote), " ")
		if r.Row < 0 || r.Row >= len(cases) || exhibits[r.Row].Criteria[r.Criterion] == "" || truth != filter.Yes && truth != filter.No ||
			!quoted(exhibits[r.Row].Text, quote) {
			continue
		}
		v := cases[r.Row].Verdict
		v.Checks[r.Criterion] = Check{Criterion: v.Checks[r.Criterion].Criterion, Truth: truth, Evidence: fmt.Sprintf("the model, from “%.300s”", quote)}
		v.settle()
	}
	return cost, err
}

// quoted reports whether a quotation is whole words from one line of an exhibit, and says something. The names of
// fields are errand's and not the page's, so a quotation that ends within one is none.
func quoted(text, quote string) bool {
	words := tokenize(quote)
	if !slices.ContainsFunc(words, func(t token) bool { return t.kind != sign && !t.is(fillers+"|a|an|the|and|or|of|in|to|for|with") }) {
		return false
	}
	spelt := func(a, b token) bool { return a.text == b.text }
	for line := range strings.Lines(text) {
		ts := tokenize(line)
		name := slices.IndexFunc(ts, func(t token) bool { return t.text == ":" })
		for end := max(len(words), name+2); end <= len(ts); end++ {
			if slices.EqualFunc(ts[end-len(words):end], words, spelt) {
				return true
			}
		}
		if _, said, _ := strings.Cut(line, ":"); unspaced(quote) && strings.Contains(said, quote) {
			return true
		}
	}
	return false
}

// foreign reports whether a text names a currency other than the row's.
func (c Case) foreign(text string) bool {
	price, _, _ := value.FindPrice(text, value.Convention{})
	return c.Row.Fields["currency"] != price.Currency
}

// text is what the model is shown: the row, then its page's lines, first those that share a word with the question.
func (c Case) text(tests []*test) string {
	facts := rowSheet(c.Row, newList(extract.Page{}, nil)).facts
	if c.Page != nil {
		var stems []string
		for _, t := range tests {
			stems = append(stems, slices.DeleteFunc(tokenize(t.Text).stems(), func(s string) bool { return len(s) < 4 || s == "with" || s == "that" })...)
		}
		var near, far []fact
		for _, f := range pageSheet(c.Row, *c.Page).facts[1:] {
			if slices.ContainsFunc(stems, func(s string) bool { return strings.Contains(f.stemLine(), s) || slices.Contains(f.stems, s) }) {
				near = append(near, f)
			} else {
				far = append(far, f)
			}
		}
		facts = slices.Concat(facts, near, far)
	}
	var b strings.Builder
	for _, f := range facts {
		if f.text != "" && b.Len() < 4*exhibitLength {
			b.WriteString(cmp.Or(f.name, "text") + ": " + strings.Join(strings.Fields(f.text), " ") + "\n")
		}
	}
	return fmt.Sprintf("%.*s", exhibitLength, b.String())
}
