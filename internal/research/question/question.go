// Package question turns plain English into an entity and criteria, judges
// rows against them, and answers follow-up questions. It needs no model.
//
// One rule shapes it: never be wrong without saying so. Every word of a
// question ends up in a criterion or in a stated caveat, unless it is known to
// be filler. A word that nobody recognises is looked for in the rows, and what
// a row does not settle is unknown, never yes.
package question

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"errand/internal/base/filter"
)

// Limits on a question.
const (
	MaxLength   = 2000 // characters, of the question and of each criterion
	MaxCriteria = 30
)

// Input is a question as a caller sends it.
type Input struct {
	Text   string
	Entity string
	// Criteria are the caller's JSON: each a phrase, or a condition of the filter language.
	Criteria []any
	URLs     []string
	Now      time.Time // what "today" means; zero is the present
}

// Parsed is what a question was taken to mean.
type Parsed struct {
	Entity   string      `json:"entity"`
	Criteria []Criterion `json:"criteria"`
	Order    *Order      `json:"order,omitempty"`
	Limit    int         `json:"limit,omitempty"`
	URLs     []string    `json:"urls,omitempty"`
	Search   string      `json:"search,omitempty"` // the query for a search provider

	NotUnderstood []string `json:"not_understood,omitempty"`
	Assumed       []string `json:"assumed,omitempty"`
	Abstain       string   `json:"abstain,omitempty"` // why no search should start
}

// Kind says how a criterion is tested.
type Kind string

// The kinds of criterion. Those from Entity to Mention look for words, and
// differ in what it means when a row does not have them.
const (
	Entity  Kind = "entity"  // the thing asked for, which the page may say for all of its rows
	Name    Kind = "name"    // a brand, place or variety: absent is no where another stands in its place
	Topic   Kind = "topic"   // what it is about: absent is unknown, since it has many names
	Feature Kind = "feature" // a quality: absent is unknown, since lists leave much out
	Mention Kind = "mention" // the very words: absent is no
	Number  Kind = "number"
	Date    Kind = "date"
	Exact   Kind = "exact" // a condition of the filter language
	Any     Kind = "any"
	All     Kind = "all"
	Unclear Kind = "unclear" // only a model can judge it
)

// A Criterion is one thing that a row must satisfy.
type Criterion struct {
	Text  string `json:"text"` // the question's own words
	Kind  Kind   `json:"kind"`
	Not   bool   `json:"not,omitempty"`
	Field string `json:"field,omitempty"`
	Words string `json:"words,omitempty"`

	Bounds
	Unit  string  `json:"unit,omitempty"` // a currency code, or a unit's symbol
	Per   string  `json:"per,omitempty"`
	OutOf float64 `json:"out_of,omitempty"`

	// From and To are days, both included. "--03-01" is the first of March in any year.
	From     string         `json:"from,omitempty"`
	To       string         `json:"to,omitempty"`
	Weekdays []time.Weekday `json:"weekdays,omitempty"`

	Condition *filter.Condition `json:"condition,omitempty"`
	Parts     []Criterion       `json:"parts,omitempty"` // of Any and All
}

// Bounds limit a number.
type Bounds struct {
	Gt  *float64 `json:"gt,omitempty"`
	Gte *float64 `json:"gte,omitempty"`
	Lt  *float64 `json:"lt,omitempty"`
	Lte *float64 `json:"lte,omitempty"`
}

// An Order ranks the rows that qualify.
type Order struct {
	Text  string `json:"text"`
	Field string `json:"field"`
	Desc  bool   `json:"desc,omitempty"`
	// Loose stands in for an opinion such as "best": a row without the field still qualifies.
	Loose bool `json:"loose,omitempty"`
}

func (k Kind) wordy() bool {
	return k == Entity || k == Name || k == Topic || k == Feature || k == Mention
}

// Parse reads a question. An error means that the input is invalid; a
// question that asks for no list is no error, and sets Abstain.
func Parse(in Input) (Parsed, error) {
	switch {
	case utf8.RuneCountInString(in.Text) > MaxLength || utf8.RuneCountInString(in.Entity) > MaxLength:
		return Parsed{}, fmt.Errorf("the question is longer than %d characters", MaxLength)
	case len(in.Criteria) > MaxCriteria:
		return Parsed{}, fmt.Errorf("there are %d criteria; the limit is %d", len(in.Criteria), MaxCriteria)
	case strings.TrimSpace(in.Text+in.Entity) == "" && len(in.URLs) == 0:
		return Parsed{}, errors.New("the question is empty")
	}
	if in.Now.IsZero() {
		in.Now = time.Now()
	}
	text, urls := cutURLs(in.Text)
	p := Parsed{Criteria: []Criterion{}, URLs: distinct(slices.Concat(in.URLs, urls))}
	p.readQuestion(text, strings.TrimSpace(in.Entity), in.Now)
	if len(in.Criteria) > 0 { // the caller has spelt out the hard parts itself
		p.Criteria = slices.DeleteFunc(p.Criteria, func(c Criterion) bool { return c.Kind == Unclear })
	}
	for i, sent := range in.Criteria {
		if err := p.readCriterion(sent, in.Now); err != nil {
			return Parsed{}, fmt.Errorf("criteria[%d]: %w", i, err)
		}
	}
	if len(p.Criteria) > 2*MaxCriteria {
		return Parsed{}, fmt.Errorf("the question has %d conditions; the limit is %d", len(p.Criteria), 2*MaxCriteria)
	}
	return p, nil
}

func (p *Parsed) readQuestion(text, entity string, now time.Time) {
	r := newReader(text, now, p)
	refusal := r.skipOpening()
	p.Search = r.textOf(r.i, len(r.tokens))
	if refusal == "" {
		r.wantsEntity = true
		r.read()
		refusal = r.refusal()
	} else if entity != "" {
		p.NotUnderstood = append(p.NotUnderstood, p.Search)
	}
	if entity == "" {
		p.Abstain = refusal
		return
	}
	isEntity := func(c Criterion) bool { return c.Kind == Entity }
	if !slices.ContainsFunc(p.Criteria, isEntity) {
		var named Parsed
		r = newReader(entity, now, &named)
		r.wantsEntity = true
		if r.read(); refusal == "" { // beside a question, the words before its noun only describe the rows: "online course"
			named.Criteria = slices.DeleteFunc(named.Criteria, func(c Criterion) bool { return !isEntity(c) })
		}
		if p.require(named.Criteria...); refusal != "" || len(named.Criteria) > 0 {
			p.Search = strings.TrimSpace(entity + " " + p.Search)
		}
	}
	p.Entity, p.Search = entity, cmp.Or(p.Search, entity)
}

// require adds criteria, leaving out those that are already there.
func (p *Parsed) require(criteria ...Criterion) {
	for _, c := range criteria {
		if c.Kind == Unclear {
			p.NotUnderstood = distinct(append(p.NotUnderstood, c.Text))
		}
		if !slices.ContainsFunc(p.Criteria, func(have Criterion) bool {
			if c.Kind != Unclear {
				have.Text = c.Text
			}
			return reflect.DeepEqual(have, c)
		}) {
			p.Criteria = append(p.Criteria, c)
		}
	}
}

func (p *Parsed) assume(format string, args ...any) {
	p.Assumed = distinct(append(p.Assumed, fmt.Sprintf(format, args...)))
}

// Caveats are what an answer must say about the question.
func (p *Parsed) Caveats() []string {
	var caveats []string
	for _, part := range p.NotUnderstood {
		caveats = append(caveats, fmt.Sprintf("this part of the question was not understood: %.200q", part))
	}
	return append(caveats, p.Assumed...)
}

// Hard reports whether a model might read the question better.
func (p *Parsed) Hard() bool { return len(p.NotUnderstood) > 0 }

func distinct(items []string) []string {
	var kept []string
	for _, item := range items {
		if !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}
