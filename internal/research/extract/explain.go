package extract

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// Explain learns a page's list afresh, and says in plain text how the candidates scored and why the title was chosen.
func Explain(ctx context.Context, page Page, opts Options) (string, error) {
	const shownGroups, shownTitles = 6, 3
	src, err := open(ctx, page)
	if err != nil {
		return "", err
	}
	s, isHTML := src.(htmlSource)
	if !isHTML {
		return "The page is not HTML, so no lists were scored.\n", nil
	}
	c, finds, reason, err := s.weighLists(newRequest(opts), 1)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	for i, g := range c.ranked[:min(len(c.ranked), shownGroups)] {
		fmt.Fprintf(&b, "%d. %d records at %s, from %q\n", i+1, len(g.members), c.locate([]*group{g}), shorten(c.pieces[g.members[0].from].text))
		fmt.Fprintf(&b, "   scores %v\n", score{g.score, g.terms})
		if g.refusal.rule != nil {
			fmt.Fprintf(&b, "   refused as %s\n", g.refusal.rule.name)
		} else if g.refusal.reason != "" {
			fmt.Fprintf(&b, "   refused, as it needs %v\n", g.refusal.needs)
		}
	}
	if len(finds) == 0 {
		return b.String() + "No list: " + reason + ".\n", nil
	}
	recipe := finds[0].recipe
	fmt.Fprintf(&b, "Chosen: %d rows of %s at %s\n", len(finds[0].rows), recipe.Format, recipe.Records)
	if !recipe.isHTML() {
		return b.String(), nil
	}
	records, err := findRecords(s.root, recipe)
	titles := learnSheet(records, c.request).titles
	slices.SortStableFunc(titles, func(x, y titleScore) int { return cmp.Compare(y.value, x.value) })
	for _, t := range titles[:min(len(titles), shownTitles)] {
		fmt.Fprintf(&b, "As a title, %q scores %v\n", shorten(t.example), t.score)
	}
	return b.String(), err
}
