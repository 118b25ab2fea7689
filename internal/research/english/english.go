// Package english turns plain words into a typed query, and follow-ups into the operations that an agent can call itself.
//
// It is an adapter. It knows English grammar, numbers and dates, and nothing of what words mean: a word that
// it has no rule for becomes a [query.Meaning], which never rejects a row. What it cannot place in a sentence
// is reported as not understood, and is left to a ruling or a model.
//
// Start at [Parse]. A reader (reader.go) goes through the tokens once, and takes amounts (amount.go), dates
// (date.go), an order (order.go) and other words (words.go) as it meets them; join.go then applies "and" and "or".
package english

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"errand/internal/base/words"
	"errand/internal/research/query"
)

// A Question is a search as a caller sends it.
type Question struct {
	Text     string
	Entity   string
	Criteria []query.Criterion
	URLs     []string
	Now      time.Time // what "today" means; zero is the present
}

// Parse reads a question. An error means that it is invalid; one that asks for no list is no error, and sets Abstain.
func Parse(in Question) (query.Parsed, error) {
	entity := strings.TrimSpace(in.Entity)
	switch {
	case utf8.RuneCountInString(in.Text) > query.MaxLength || utf8.RuneCountInString(entity) > query.MaxLength:
		return query.Parsed{}, fmt.Errorf("the question is longer than %d characters", query.MaxLength)
	case strings.TrimSpace(in.Text)+entity == "" && len(in.URLs) == 0:
		return query.Parsed{}, errors.New("the question is empty")
	}
	text, urls := words.CutURLs(in.Text)
	p := query.Parsed{Query: query.Query{Version: query.Version, Criteria: []query.Criterion{}}, URLs: distinct(slices.Concat(in.URLs, urls))}
	r := newReader(text, in.Now, &p)
	refusal := r.readQuestion()
	switch {
	case entity == "":
		p.Abstain = refusal
	case !r.hasSubject || refusal != "":
		if !generic(strings.ToLower(entity)) {
			p.Require(query.Criterion{Test: query.Meaning{Means: entity, Words: []string{lastWord(entity)}, Role: query.Kind}})
		}
		p.Search = strings.TrimSpace(entity + " " + p.Search)
	}
	p.Entity = cmp.Or(entity, p.Entity)
	if len(in.Criteria) > 0 { // the caller has spelt out the hard parts itself
		p.Criteria = slices.DeleteFunc(p.Criteria, func(c query.Criterion) bool { return slices.Contains(p.NotUnderstood, c.String()) })
	}
	return p, Resolve(&p, in.Criteria, in.Now)
}

// Resolve adds criteria to a query, reading those that are phrases.
func Resolve(p *query.Parsed, criteria []query.Criterion, now time.Time) error {
	if len(criteria) > query.MaxCriteria {
		return fmt.Errorf("there are %d criteria; the limit is %d", len(criteria), query.MaxCriteria)
	}
	if err := (&query.Query{Criteria: criteria}).Validate(); err != nil {
		return err
	}
	for _, c := range criteria {
		p.Require(resolve(p, c, now)...)
	}
	if p.Criteria == nil {
		p.Criteria = []query.Criterion{}
	}
	return p.Validate()
}

// resolve returns the criteria that together say what c does.
func resolve(p *query.Parsed, c query.Criterion, now time.Time) []query.Criterion {
	each := func(parts []query.Criterion) (resolved []query.Criterion) {
		for _, part := range parts {
			resolved = append(resolved, together(resolve(p, part, now), part.String()))
		}
		return resolved
	}
	switch t := c.Test.(type) {
	case query.Phrase:
		return newReader(string(t), now, p).readPhrase()
	case query.Any:
		c.Test = query.Any(each(t))
	case query.All:
		c.Test = query.All(each(t))
	}
	return []query.Criterion{c}
}

// together makes one criterion of several that must all hold. With none, their words are left to a ruling.
func together(criteria []query.Criterion, text string) query.Criterion {
	switch len(criteria) {
	case 0:
		return query.Criterion{Test: query.Meaning{Means: text}}
	case 1:
		return criteria[0]
	}
	return query.Criterion{Test: query.All(criteria)}
}

func lastWord(text string) string { return text[strings.LastIndex(text, " ")+1:] }

func distinct(items []string) []string {
	var kept []string
	for _, item := range items {
		if !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}
