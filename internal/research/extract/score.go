package extract

import (
	"fmt"
	"strings"
)

// A rule is one named heuristic. rules.go lists them all, with their weights.
type rule struct {
	name    string
	weight  float64
	neutral float64 // the weight at which it has no effect
}

// allRules lets the tests switch each rule off in turn.
var allRules []*rule

func newRule(name string, weight, neutral float64) *rule {
	r := &rule{name, weight, neutral}
	allRules = append(allRules, r)
	return r
}

// factor declares a rule that multiplies a score.
func factor(name string, weight float64) *rule { return newRule(name, weight, 1) }

// bonus declares a rule that adds to a score.
func bonus(name string, weight float64) *rule { return newRule(name, weight, 0) }

// check declares a rule that decides by itself.
func check(name string) *rule { return newRule(name, 1, 0) }

// on is true unless a test has switched the rule off.
func (r *rule) on() bool { return r.weight != r.neutral }

// A score is a number with the terms that made it, for Explain.
type score struct {
	value float64
	terms []term
}

type term struct {
	name   string
	sign   rune // × or +
	amount float64
}

// times multiplies the score by a measure that is no rule.
func (s *score) times(name string, amount float64) {
	if amount != 1 {
		s.value *= amount
		s.terms = append(s.terms, term{name, '×', amount})
	}
}

// apply weighs a rule in full, if it holds.
func (s *score) apply(r *rule, holds bool) {
	if holds {
		s.weigh(r, 1)
	}
}

// weigh applies a rule as far as it holds, from 0 to 1.
func (s *score) weigh(r *rule, share float64) {
	switch {
	case share == 0:
	case r.neutral == 1:
		s.times(r.name, 1+(r.weight-1)*share)
	default:
		s.value += r.weight * share
		s.terms = append(s.terms, term{r.name, '+', r.weight * share})
	}
}

func (s score) String() string {
	var terms []string
	for _, t := range s.terms {
		terms = append(terms, strings.Replace(fmt.Sprintf("%s %c%.2f", t.name, t.sign, t.amount), "+-", "-", 1))
	}
	if terms == nil {
		return fmt.Sprintf("%.2f", s.value)
	}
	return fmt.Sprintf("%.2f (%s)", s.value, strings.Join(terms, ", "))
}

// Shares of a list's records, or of a column's cells, at which a trait counts as the whole list's.
const (
	half      = 0.5
	most      = 0.6
	nearlyAll = 0.8
)
