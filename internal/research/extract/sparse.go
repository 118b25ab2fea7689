package extract

import (
	"slices"

	"golang.org/x/net/html/atom"

	"errand/internal/base/value"
	"errand/internal/research/extract/dom"
)

// sparseLists proposes the lists that repeat no element, and so form no group:
// lines that each hold a date or a price, and a table with one row under its header.
func (c *chooser) sparseLists() (recipes []*Recipe) {
	const mostLists = 3
	for _, n := range c.nodes[1:] {
		lines := c.isLines(n)
		if (lines || isLoneRow(n)) && len(recipes) < mostLists && c.standing(n) == content {
			g := &group{kind: kind{class: n.class, depth: n.depth}, scope: n.parent, members: []*node{n}, score: fairScore}
			if !c.isMinorInText(g) {
				recipes = append(recipes, &Recipe{Format: formatHTML, Records: c.locate([]*group{g}), Lines: lines})
			}
		}
	}
	return recipes
}

// isLines reports whether n is lines between breaks, and nearly all are short and hold a date or a price.
func (c *chooser) isLines(n *node) bool {
	const leastLines = 4
	if n.to-n.from < leastLines || slices.ContainsFunc(n.kids, func(kid *node) bool { return !dom.Inline(kid.el) }) {
		return false
	}
	lines, facts := 0, 0
	for _, line := range appendLines(nil, n.el) {
		text := dom.Text(line.root)
		_, _, date := value.FindDate(text, value.Convention{})
		_, _, price := value.FindPrice(text, value.Convention{})
		if text != "" {
			lines++
		}
		if (date != value.No || price != value.No) && len(text) < 2*proseLen {
			facts++
		}
	}
	return facts >= leastLines && 4*facts >= 3*lines
}

func isLoneRow(n *node) bool {
	if n.el.DataAtom != atom.Tr || len(n.kids) < 3 || len(n.parent.kids) > 2 || isHeader(n.el) {
		return false
	}
	rows := 0
	for range tableRows(tableOf(n.el)) {
		rows++
		if rows > 2 {
			return false
		}
	}
	return rows == 2 && tableHeader(n.el) != ""
}
