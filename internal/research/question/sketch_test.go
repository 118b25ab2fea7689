package question

import (
	"fmt"
	"strings"
)

// Sketch spells a parsed question on one line, for tables of expectations.
func Sketch(p Parsed) string {
	if p.Abstain != "" {
		return "abstain"
	}
	parts := []string{p.Entity}
	for _, c := range p.Criteria {
		if c.Kind != Entity {
			parts = append(parts, sketch(c))
		}
	}
	if o := p.Order; o != nil {
		parts = append(parts, "order "+map[bool]string{true: "~"}[o.Loose]+map[bool]string{true: "-"}[o.Desc]+o.Field)
	}
	if p.Limit > 0 {
		parts = append(parts, fmt.Sprint("limit ", p.Limit))
	}
	return strings.Join(append(parts, p.URLs...), "; ")
}

func sketch(c Criterion) string {
	words := []string{map[bool]string{true: "not"}[c.Not], c.Field}
	switch c.Kind {
	case Any, All:
		var parts []string
		for _, part := range c.Parts {
			parts = append(parts, sketch(part))
		}
		words = append(words, fmt.Sprintf("%s(%s)", c.Kind, strings.Join(parts, ", ")))
	case Number:
		for i, bound := range []*float64{c.Gt, c.Gte, c.Lt, c.Lte} {
			if bound != nil {
				words = append(words, []string{">", ">=", "<", "<="}[i]+formatNumber(*bound))
			}
		}
		words = append(words, c.Unit, c.Per)
	case Date:
		words = append(words, c.From+".."+c.To+strings.Trim(fmt.Sprint(c.Weekdays), "[]"))
	case Exact:
		words = append(words, c.Condition.Field, c.Condition.Op, spell(c.Condition.Value))
	case Unclear:
		words = append(words, "?"+c.Text)
	default:
		words = append(words, fmt.Sprintf("%s(%s)", c.Kind, c.Words))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}
