package question

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"errand/internal/base/value"
)

func (t *tally) answer() Answer {
	groups := slices.SortedFunc(maps.Values(t.groups), func(a, b *group) int {
		order := a.rows - b.rows
		if t.ranked && t.measured != nil {
			order = cmp.Compare(a.figure(t.measure), b.figure(t.measure))
		}
		if !t.fewest {
			order = -order
		}
		return cmp.Or(order, a.first-b.first)
	})
	a := Answer{Matched: t.matched}
	if t.Parsed.Limit > 0 && t.by == "" {
		a.Matched = min(t.matched, t.Parsed.Limit*len(groups))
	}
	var parts []string
	for _, g := range groups[:min(len(groups), MaxRows)] {
		for _, entry := range g.best[:min(len(g.best), max(MaxRows/len(groups), 1))] {
			a.Rows = append(a.Rows, entry.row)
		}
		parts = append(parts, t.describe(g))
	}
	said, fits := strings.Join(parts, "; "), t.fits()
	switch {
	case t.matched == 0 && t.unchecked > 0 && t.unchecked == t.seen:
		a.Text = fmt.Sprintf("The rows do not say (%s).", strings.Join(t.needs(), ", "))
	case t.matched == 0:
		a.Text = fmt.Sprintf("0 of %s%s.", value.Counted(t.seen, "row"), fits)
	case t.by != "":
		if len(groups) > MaxRows {
			said += fmt.Sprintf("; and %d more", len(groups)-MaxRows)
		}
		a.Text = fmt.Sprintf("%s by %s%s: %s.", value.Counted(len(groups), "group"), t.by, fits, said)
	case said == "":
		a.Text = fmt.Sprintf("%d of %s%s.", t.matched, value.Counted(t.seen, "row"), fits)
	default:
		a.Text = fmt.Sprintf("Of %s%s: %s.", value.Counted(t.matched, "row"), fits, said)
	}
	if slices.ContainsFunc(groups, func(g *group) bool { return g.unit.dimension+g.per != groups[0].unit.dimension+groups[0].per }) {
		a.Text += " Amounts in different currencies or units are not compared."
	}
	if t.ranges > 0 {
		a.Text += fmt.Sprintf(" For %s, the middle of a range was taken.", value.Counted(t.ranges, "row"))
	}
	if t.by == "" && len(a.Rows) < a.Matched {
		a.Text += fmt.Sprintf(" The first %d are shown.", len(a.Rows))
	}
	return a
}

func (t *tally) conditions() (texts []string) {
	for _, c := range t.Parsed.Criteria {
		texts = append(texts, fmt.Sprintf("%.100q", c.Text))
	}
	return texts
}

func (t *tally) fits() string {
	if texts := t.conditions(); len(texts) > 0 {
		return " matching " + strings.Join(texts, " and ")
	}
	return ""
}

func (t *tally) needs() []string {
	needs := append(t.conditions(), t.by, t.of.name)
	if t.ordered != nil {
		needs = append(needs, t.ordered.Field)
	}
	return slices.DeleteFunc(needs, func(s string) bool { return s == "" })
}

// describe says what was asked of one group, or nothing if its rows are the whole answer.
func (t *tally) describe(g *group) string {
	var said string
	switch order := t.Parsed.Order; {
	case t.measured != nil:
		which := ""
		if t.Parsed.Limit > 0 && t.by == "" { // "the average of the 3 cheapest"
			g.numbers = g.numbers[:0]
			for _, entry := range g.best {
				g.numbers = append(g.numbers, entry.amount)
			}
			which = fmt.Sprintf(" of the first %d", len(g.best))
		}
		what := string(t.measure) + " " + t.of.name
		if t.measure == spread {
			what = t.of.name + " range"
		}
		said = fmt.Sprintf("the %s%s is %s", what, which, g.measure(t.measure))
		if len(t.groups) > 1 {
			said += " (" + value.Counted(g.rows, "row") + ")"
		}
	case t.measure == values || t.Parsed.Limit > 0 || order != nil && t.Intent == Ask:
		const named = 10
		var rows []string
		for _, entry := range g.best[:min(len(g.best), named)] {
			rows = append(rows, strings.TrimSuffix(fmt.Sprintf("%.120s (%s)", entry.row.Title, entry.evidence), " ()"))
		}
		if said = strings.Join(rows, ", "); len(g.best) > named {
			said += ", …"
		}
		if order != nil && t.measure != values {
			said = order.Text + ": " + said
		}
		if order != nil && len(g.best) == 1 && g.tied > 1 {
			said += fmt.Sprintf(", tied with %d more", g.tied-1)
		}
	case t.by != "":
		said = formatNumber(float64(g.rows))
	}
	if g.name != "" {
		return g.name + ": " + said
	}
	return said
}

// figure works a measure out. That of a range is its width.
func (g *group) figure(m measure) float64 {
	slices.Sort(g.numbers)
	sum, n := 0.0, len(g.numbers)
	for _, number := range g.numbers {
		sum += number
	}
	switch m {
	case average:
		return sum / float64(n)
	case median:
		return (g.numbers[(n-1)/2] + g.numbers[n/2]) / 2
	case spread:
		return g.numbers[n-1] - g.numbers[0]
	default:
		return sum
	}
}

func (g *group) measure(m measure) string {
	if m == spread {
		return g.say(slices.Min(g.numbers)) + " to " + g.say(slices.Max(g.numbers))
	}
	return g.say(g.figure(m))
}

func (g *group) say(number float64) string {
	said := formatNumber(math.Round(number*100) / 100)
	if g.unit.money() {
		said = fmt.Sprintf("%.2f", number)
	}
	if said = strings.TrimSpace(said + " " + g.unit.symbol); g.per != "" {
		said += " per " + g.per
	}
	return said
}
