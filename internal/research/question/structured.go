package question

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"errand/internal/base/filter"
)

// readCriterion adds one of a caller's own criteria: a phrase, or a condition.
func (p *Parsed) readCriterion(sent any, now time.Time) error {
	if phrase, ok := sent.(string); ok {
		if n := utf8.RuneCountInString(strings.TrimSpace(phrase)); n == 0 || n > MaxLength {
			return fmt.Errorf("a phrase must have 1 to %d characters", MaxLength)
		}
		newReader(phrase, now, p).read()
		return nil
	}
	written, err := json.Marshal(sent)
	if err != nil {
		return err
	}
	var condition filter.Condition
	decoder := json.NewDecoder(bytes.NewReader(written))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&condition) != nil || strings.TrimSpace(condition.Field) == "" {
		return errors.New(`a criterion is a phrase such as "under $30", or {"field": "price", "op": "lt", "value": 30}`)
	}
	c, err := conditionCriterion(condition, now)
	if err != nil {
		return err
	}
	p.require(c)
	return nil
}

var operatorWords = map[string]string{"lt": "<", "lte": "<=", "gt": ">", "gte": ">=", "eq": "=", "ne": "=", "between": "between"}

// conditionCriterion reads a condition. A comparison may carry its unit, as in
// {"op": "lt", "value": "2 kg"}, so its value is read as a question's would be.
func conditionCriterion(condition filter.Condition, now time.Time) (Criterion, error) {
	op := condition.Operator()
	if op == "" {
		return Criterion{}, fmt.Errorf("unknown op %.40q; valid ops: %s", condition.Op,
			strings.Join(distinct(slices.Concat(filter.Operators(filter.Number), filter.Operators(filter.Text))), ", "))
	}
	written := spell(condition.Value)
	text := strings.TrimSpace(fmt.Sprintf("%.80s %s %.200s", condition.Field, op, written))
	named := fieldOf(tokenize(condition.Field))
	if word, ok := operatorWords[op]; ok && (named.sort != textual || op != "eq" && op != "ne") && len(written) <= MaxLength {
		r := newReader(word+" "+written, now, &Parsed{})
		c, to, ok := r.dateAt(0)
		if !ok || named.sort != dated && r.tokens.last().kind == digits && !strings.Contains(written, "-") {
			var q quantity
			q, ok = r.quantityAt(0)
			c, to = q.bound(Criterion{Kind: Number, Unit: q.high.unit.symbol, Per: q.high.per, OutOf: q.outOf}), q.end
		}
		if ok && to == len(r.tokens) && c.Kind != Unclear {
			c.Text, c.Field, c.Not = text, condition.Field, op == "ne"
			return c, nil
		}
		if op != "eq" && op != "ne" {
			return Criterion{}, fmt.Errorf(`%s needs a number or a date, such as 30, "$30", "2 kg" or "2026-03-31" (two of them for between), not %.80q`, op, written)
		}
	}
	c := exact(condition.Field, op, condition.Value)
	c.Text = text
	_, err := c.term()
	return c, err
}

func spell(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return v
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case []any:
		parts := make([]string, len(v))
		for i, item := range v {
			parts[i] = spell(item)
		}
		return strings.Join(parts, " and ")
	}
	return fmt.Sprint(v)
}

func exact(field, op string, v any) Criterion {
	return Criterion{Kind: Exact, Condition: &filter.Condition{Field: field, Op: op, Value: v}}
}

// term checks an Exact criterion's condition.
func (c Criterion) term() (filter.Term, error) {
	kind := filter.Text
	if _, ok := c.Condition.Value.(bool); ok {
		kind = filter.Bool
	}
	terms, err := filter.Fields{{Name: c.Condition.Field, Kind: kind}}.Check(filter.Filter{*c.Condition})
	if err != nil {
		return filter.Term{}, errors.Unwrap(err)
	}
	return terms[0], nil
}
