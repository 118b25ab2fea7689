package extract

import (
	"golang.org/x/net/html/atom"

	"errand/internal/base/value"
)

// sparseLists proposes the lists that repeat no element, and so form no group:
// lines of plain text that each hold a date or a price, and a table with one row under its header.
func (c *chooser) sparseLists() (recipes []*Recipe) {
	const mostLists = 3
	for _, n := range c.nodes[1:] {
		lines, lone := c.isLines(n), isLoneRow(n)
		if (lines || lone) && len(recipes) < mostLists && c.standing(n) == content {
			g := &group{kind: kind{class: n.class, depth: n.depth}, scope: n.parent, members: []*node{n}, score: 1}
			if !c.isMinorInText(g) {
				recipes = append(recipes, &Recipe{Format: formatHTML, Records: c.locate([]*group{g}), Lines: lines})
			}
		}
	}
	return recipes
}

func (c *chooser) isLines(n *node) bool {
	if n.to-n.from < 4 || len(n.kids) > 0 {
		return false
	}
	facts := 0
	for _, p := range c.pieces[n.from:n.to] {
		_, _, date := value.FindDate(p.text, value.Convention{})
		_, _, price := value.FindPrice(p.text, value.Convention{})
		if (date != value.No || price != value.No) && len(p.text) < 2*proseLen {
			facts++
		}
	}
	return 4*facts >= 3*(n.to-n.from)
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
