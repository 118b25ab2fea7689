package session

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"errand/internal/base/measure"
	"errand/internal/base/value"
	"errand/internal/core/store"
	"errand/internal/research/english"
	"errand/internal/research/query"
)

// TypeQueries is the migration step that turns the parsed questions of data format 1 into typed queries.
// Each criterion becomes exactly one, so that the checks on stored rows keep their places.
func TypeQueries(ctx context.Context, tx *store.Tx) error {
	if err := rewrite(ctx, tx, "runs", "progress", `progress LIKE $1`, []any{`%"question"%`}, typeAims); err != nil {
		return err
	}
	narrows, err := store.All(ctx, tx, store.Itself[string], `SELECT DISTINCT criteria FROM narrows`)
	if err != nil {
		return err
	}
	for _, stored := range narrows {
		var old []oldCriterion
		if err := json.Unmarshal([]byte(stored), &old); err != nil {
			return err
		}
		criteria := typeCriteria(old)
		if _, err := tx.Exec(ctx, `UPDATE narrows SET criteria = $1 WHERE criteria = $2`, store.JSON(&criteria), stored); err != nil {
			return err
		}
	}
	return nil
}

func typeAims(stored string) (string, error) {
	var progress map[string]json.RawMessage
	var aims []map[string]json.RawMessage
	if err := json.Unmarshal([]byte(stored), &progress); err != nil {
		return "", err
	}
	if err := json.Unmarshal(progress["aims"], &aims); err != nil {
		return "", err
	}
	for _, aim := range aims {
		if delete(aim, "asked"); aim["question"] == nil {
			continue
		}
		var old oldQuestion
		err := json.Unmarshal(aim["question"], &old)
		if err == nil {
			aim["question"], err = json.Marshal(old.typed())
		}
		if err != nil {
			return "", err
		}
	}
	var err error
	if progress["aims"], err = json.Marshal(aims); err != nil {
		return "", err
	}
	typed, err := json.Marshal(progress)
	return string(typed), err
}

// oldQuestion is a parsed question of data format 1. Its other members have kept their names.
type oldQuestion struct {
	query.Parsed
	Criteria []oldCriterion `json:"criteria"`
	Order    struct {
		Field string
		Desc  bool
	} `json:"order"`
}

func (old oldQuestion) typed() query.Parsed {
	p := old.Parsed
	p.Version, p.Criteria, p.Sort = 1, typeCriteria(old.Criteria), query.Sort(old.Order.Field)
	if old.Order.Desc {
		p.Sort = "-" + p.Sort
	}
	return p
}

type oldCriterion struct {
	Text, Kind, Field, Words string
	Not                      bool
	Gt, Gte, Lt, Lte         *float64
	Unit, Per                string
	OutOf                    float64 `json:"out_of"`
	From, To                 string
	Weekdays                 []int
	Condition                json.RawMessage
	Parts                    []oldCriterion
}

func typeCriteria(old []oldCriterion) []query.Criterion {
	criteria := make([]query.Criterion, len(old))
	for i, c := range old {
		test := c.test()
		if c.Not {
			test = query.Not(test)
		}
		criteria[i] = query.Criterion{Test: test, Text: c.Text}
		// What cannot be read back would lose the whole run, so it is left to a ruling.
		if stored, err := json.Marshal(criteria[i]); err != nil || json.Unmarshal(stored, new(query.Criterion)) != nil {
			criteria[i].Test = query.Meaning{Means: fmt.Sprintf("%.*s", query.MaxLength, cmp.Or(c.Text, c.Kind))}
		}
	}
	return criteria
}

func (c oldCriterion) test() query.Test {
	switch c.Kind {
	case "any":
		return query.Any(typeCriteria(c.Parts))
	case "all":
		return query.All(typeCriteria(c.Parts))
	case "number":
		return c.bounds()
	case "date":
		return c.days()
	case "exact":
		var typed query.Criterion
		if json.Unmarshal(c.Condition, &typed) == nil {
			return typed.Test
		}
	case "mention":
		if c.Field != "" {
			return query.Condition{Field: c.Field, Op: query.Contains, Values: []query.Value{query.Read(c.Words)}}
		}
		return query.Words{Any: []string{c.Words}}
	case "entity", "name", "topic", "feature":
		role := query.Role(strings.Replace(c.Kind, "entity", "kind", 1))
		if role == query.Name && c.Field == "" && c.Words == strings.ToLower(c.Words) {
			role = query.Quality
		}
		return query.Meaning{Means: c.Words, Words: []string{c.Words}, Role: role, Field: strings.TrimPrefix(c.Field, "origin")}
	}
	return query.Meaning{Means: c.Text}
}

// all is one test of several conditions.
func all(conditions ...query.Condition) query.Test {
	conditions = slices.DeleteFunc(conditions, func(c query.Condition) bool { return c.Values == nil })
	if len(conditions) == 2 && conditions[0].Op == query.Gte && conditions[1].Op == query.Lte {
		return query.Condition{Field: conditions[0].Field, Op: query.Between, Values: slices.Concat(conditions[0].Values, conditions[1].Values)}
	}
	if len(conditions) == 1 {
		return conditions[0]
	}
	var each query.All
	for _, c := range conditions {
		each = append(each, query.Criterion{Test: c})
	}
	return each
}

func (c oldCriterion) bounds() query.Test {
	unit, _ := measure.Named(c.Unit)
	if code, ok := value.Currency(c.Unit); ok && unit.Symbol == "" {
		unit = measure.Money(code)
	} else if c.OutOf > 0 {
		unit = measure.OutOf(c.OutOf)
	}
	bound := func(op query.Op, number *float64) query.Condition {
		switch {
		case number == nil:
			return query.Condition{}
		case c.Field == "time of day":
			clock := query.When{Scale: query.Clock, Number: min(int(math.Round(*number*60)), 24*60-1)}
			return query.Condition{Field: "time", Op: op, Values: []query.Value{query.Time(clock)}}
		}
		return query.Condition{Field: c.Field, Op: op, Values: []query.Value{query.Amount(measure.Amount{Number: *number, Unit: unit, Per: measure.Period(c.Per)})}}
	}
	return all(bound(query.Gt, c.Gt), bound(query.Gte, c.Gte), bound(query.Lt, c.Lt), bound(query.Lte, c.Lte))
}

func (c oldCriterion) days() query.Test {
	// Format 1 read "next week" again at each refresh. Now the query itself says so.
	var read query.Parsed
	if english.Resolve(&read, []query.Criterion{{Test: query.Phrase(c.Text)}}, time.Time{}) == nil && len(read.Criteria) == 1 && !c.Not {
		if t, ok := read.Criteria[0].Test.(query.Condition); ok && t.Dated() && t.Values[0].When.Relative {
			return t
		}
	}
	field := cmp.Or(c.Field, "date")
	bound := func(op query.Op, day string) query.Condition {
		if day == "" {
			return query.Condition{}
		}
		return query.Condition{Field: field, Op: op, Values: []query.Value{query.Read(day)}}
	}
	weekdays := query.Condition{Field: field, Op: query.In}
	for _, day := range c.Weekdays {
		weekdays.Values = append(weekdays.Values, query.Time(query.When{Scale: query.Weekday, Number: day}))
	}
	return all(bound(query.Gte, c.From), bound(query.Lte, c.To), weekdays)
}
