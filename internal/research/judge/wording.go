package judge

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"errand/internal/base/value"
	"errand/internal/research/extract"
	"errand/internal/research/query"
)

// answer puts the tally into words, and picks the rows to show.
func (t *tally) answer() (text string, rows []extract.Row, matched int) {
	groups := t.sortedGroups()
	if matched = t.matched; t.query.Limit > 0 && t.By == "" {
		matched = min(t.matched, t.query.Limit*len(groups))
	}
	var parts []string
	for _, g := range groups[:min(len(groups), MaxRows)] {
		for _, e := range g.best[:min(len(g.best), max(MaxRows/len(groups), 1))] {
			rows = append(rows, e.row)
		}
		if said := t.describe(g); said != "" {
			parts = append(parts, said)
		}
	}
	said, matching := strings.Join(parts, "; "), ""
	if len(t.query.Criteria) > 0 {
		matching = " matching " + strings.Join(t.conditions(), " and ")
	}
	switch {
	case t.unchecked > 0 && t.unchecked == t.seen:
		text = fmt.Sprintf("The rows do not say (%s).", strings.Join(t.needs(), ", "))
	case t.matched == 0 || said == "":
		text = fmt.Sprintf("%d of %s%s.", t.matched, value.Counted(t.seen, "row"), matching)
	case t.By != "":
		if len(groups) > MaxRows {
			said += fmt.Sprintf("; and %d more", len(groups)-MaxRows)
		}
		text = fmt.Sprintf("%s by %s%s: %s.", value.Counted(len(groups), "group"), t.By, matching, said)
	default:
		text = fmt.Sprintf("Of %s%s: %s.", value.Counted(t.matched, "row"), matching, said)
	}
	if slices.ContainsFunc(groups, func(g *group) bool {
		return scaleOf(g.sample) != scaleOf(groups[0].sample) && g.sample.Unit.Symbol != ""
	}) {
		text += " Amounts in different currencies or units are not compared."
	}
	if t.ranges > 0 {
		text += fmt.Sprintf(" For %s, the middle of a range was taken.", value.Counted(t.ranges, "row"))
	}
	if t.By == "" && len(rows) < matched {
		text += fmt.Sprintf(" The first %d are shown.", len(rows))
	}
	return text, rows, matched
}

func (t *tally) conditions() (texts []string) {
	for _, c := range t.query.Criteria {
		texts = append(texts, fmt.Sprintf("%.100q", c.String()))
	}
	return texts
}

// needs names what a row must say to count.
func (t *tally) needs() []string {
	needs := append(t.conditions(), t.By, t.Of)
	if t.sorted != nil {
		needs = append(needs, t.sorted.Field)
	}
	return slices.DeleteFunc(needs, func(s string) bool { return s == "" })
}

// describe says what was asked of one group, or nothing if its rows are the whole answer.
func (t *tally) describe(g *group) (said string) {
	switch {
	case t.computes():
		said = t.describeFigure(g)
	case t.Measure == query.Lookup || t.query.Limit > 0:
		said = t.describeRows(g)
	case t.By != "":
		said = fmt.Sprint(g.rows)
	}
	if g.name != "" {
		return g.name + ": " + said
	}
	return said
}

func (t *tally) describeFigure(g *group) string {
	what := string(t.Measure) + " " + t.Of
	if t.Measure == query.Range {
		what = t.Of + " range"
	}
	if t.query.Limit > 0 && t.By == "" { // "the average of the 3 cheapest"
		g.numbers = g.numbers[:0]
		for _, e := range g.best {
			g.numbers = append(g.numbers, e.number)
		}
		what += fmt.Sprintf(" of the first %d", len(g.best))
	}
	figure := g.spell(g.figure(t.Measure))
	if t.Measure == query.Range {
		figure = g.spell(slices.Min(g.numbers)) + " to " + g.spell(slices.Max(g.numbers))
	}
	if len(t.groups) > 1 {
		figure += " (" + value.Counted(g.rows, "row") + ")"
	}
	return "the " + what + " is " + figure
}

func (t *tally) describeRows(g *group) string {
	const named = 10
	var titles []string
	for _, e := range g.best[:min(len(g.best), named)] {
		titles = append(titles, strings.TrimSuffix(fmt.Sprintf("%.120s (%s)", e.row.Title, e.evidence), " ()"))
	}
	said := strings.Join(titles, ", ")
	if len(g.best) > named {
		said += ", …"
	}
	if t.sorted == nil || t.Measure == query.Lookup {
		return said
	}
	if len(g.best) == 1 && g.tied > 1 {
		said += fmt.Sprintf(", tied with %d more", g.tied-1)
	}
	if t.sorted.Desc {
		return "highest " + t.sorted.Field + ": " + said
	}
	return "lowest " + t.sorted.Field + ": " + said
}

// figure works a measure out. That of a range is its width.
func (g *group) figure(m query.Measure) float64 {
	slices.Sort(g.numbers)
	sum, n := 0.0, len(g.numbers)
	for _, number := range g.numbers {
		sum += number
	}
	switch m {
	case query.Average:
		return sum / float64(n)
	case query.Median:
		return (g.numbers[(n-1)/2] + g.numbers[n/2]) / 2
	case query.Range:
		return g.numbers[n-1] - g.numbers[0]
	default:
		return sum
	}
}

func (g *group) spell(number float64) string {
	amount := g.sample
	if amount.Number = math.Round(number*100) / 100; !amount.Unit.IsMoney() {
		return amount.String()
	}
	return strings.TrimSuffix(fmt.Sprintf("%.2f %s per %s", number, amount.Unit.Symbol, amount.Per), " per ")
}
