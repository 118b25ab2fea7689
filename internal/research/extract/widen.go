package extract

import (
	"cmp"
	"slices"
)

// widen returns the whole of the list that best is the most regular part of:
// each record out to its edges, and the like records that stand beside them.
func (c *chooser) widen(best *group) []*group {
	for _, g := range c.ranked {
		// What stands between all the records belongs to them.
		sameRecords := g.scope == best.scope && len(g.members) == len(best.members)
		if joinSiblings.on() && sameRecords && g.span > 0 && best.span == 0 && g.score > most*best.score {
			best = g
		}
	}
	if best.span > 0 {
		return []*group{realign(best)}
	}
	if best.kind.nests {
		return []*group{best}
	}
	best = outermost(best)
	parts := append([]*group{best}, c.similarRecords(best)...)
	guided := c.guided(best)
	return slices.DeleteFunc(append(parts, c.featured(parts)...), func(g *group) bool { return c.guided(g) < guided })
}

// realign starts records that span siblings at their true first one. A cut made
// later leaves a piece before the first record, and the last record without it.
func realign(g *group) *group {
	if g.members[0].parent != g.scope || g.kind.label != "" {
		return g
	}
	kids := g.scope.kids
	first, last := g.members[0], g.members[len(g.members)-1]
	for back := min(first.nth, g.members[1].nth-first.nth-1); back > 0; back-- {
		start := kids[first.nth-back]
		var starts []*node
		for _, n := range kids {
			if n.look == start.look {
				starts = append(starts, n)
			}
		}
		if len(starts) == len(g.members) && starts[0] == start && starts[len(starts)-1].nth < last.nth && starts[1].nth > first.nth {
			cut := *g
			cut.kind, cut.members, cut.lifted = kind{class: start.class, depth: start.depth}, starts, false
			return &cut
		}
	}
	return g
}

// outermost climbs while each member is the only one in its parent, and the parents are alike.
func outermost(g *group) *group {
	for {
		first := g.members[0].parent
		parents := make([]*node, len(g.members))
		class := first.class
		for i, m := range g.members {
			p := m.parent
			if p == g.scope || p.depth != first.depth || p.el.Data != first.el.Data || i > 0 && p == parents[i-1] || p.to-p.from > 3*(m.to-m.from)+8 {
				return g
			}
			parents[i] = p
			if !hasClass(classList(p.el), class) {
				class = ""
			}
		}
		g = &group{kind: kind{class: class, depth: first.depth}, scope: g.scope, members: parents, score: g.score, profile: g.profile}
	}
}

// featured finds the item that a page shows large above its list. Its build is
// its own, but like the others it is a heading that links to the same sort of page.
func (c *chooser) featured(parts []*group) []*group {
	name := c.namePiece(parts[0])
	if name == nil || !name.heading || name.link == "" || !joinFeatured.on() {
		return nil
	}
	first := slices.MinFunc(parts, func(a, b *group) int { return cmp.Compare(a.members[0].from, b.members[0].from) }).members[0]
	var found []*node
	for next := first; len(found) < mostFeatured; {
		n := c.featuredBefore(next, first, addressShape(name.link))
		if n == nil {
			break
		}
		found, next = slices.Insert(found, 0, n), n
	}
	return byParent(found)
}

const mostFeatured = 4

// featuredBefore returns the featured item that stands just before next, above the list that starts at first.
func (c *chooser) featuredBefore(next, first *node, shape string) *node {
	for at := next.from - 1; at >= 0 && c.textLen(at, next.from) < 2*maxGap; at-- {
		title := c.pieces[at].owner
		if !title.heading || c.pieces[at].image {
			continue
		}
		// Another heading between them makes it another section.
		if addressShape(title.link) != shape || len(c.pieces[at].text) < maxLabel/2 || c.standing(title) < c.standing(first.parent) ||
			slices.ContainsFunc(c.pieces[next.from:], func(p piece) bool { return p.owner.link == title.link }) {
			return nil
		}
		n := title
		for !n.parent.contains(next) && c.onlyOne(n.parent, title) && n.parent.to-n.parent.from < samplePieces/2 {
			n = n.parent
		}
		if n.to-n.from < 2 {
			return nil
		}
		return n
	}
	return nil
}

// namePiece is the element that most likely holds the name of a typical record.
func (c *chooser) namePiece(g *group) *node {
	m := g.members[len(g.members)/2]
	var best *node
	top := 0
	for _, p := range c.pieces[m.from:m.to] {
		score := min(len(p.text), 60)
		if p.owner.heading {
			score += 200
		}
		if p.owner.link != "" {
			score += 100
		}
		if !p.image && score > top {
			best, top = p.owner, score
		}
	}
	return best
}

// onlyOne reports whether n holds one title like name, and so is a record and not a box of them.
func (c *chooser) onlyOne(n, name *node) bool {
	link := ""
	for _, p := range c.pieces[n.from:n.to] {
		if p.owner.heading && p.owner.look == name.look && p.owner.link != "" {
			if link != "" && link != p.owner.link {
				return false
			}
			link = p.owner.link
		}
	}
	return true
}

// maxParts bounds the selectors that one recipe joins.
const maxParts = 60

// byParent makes a group of each set of like siblings.
func byParent(nodes []*node) []*group {
	var groups []*group
	for _, n := range nodes {
		i := slices.IndexFunc(groups, func(g *group) bool { return g.scope == n.parent && g.members[0].el.Data == n.el.Data })
		if i < 0 && len(groups) == maxParts {
			break
		}
		if i < 0 {
			i, groups = len(groups), append(groups, &group{kind: kind{class: n.class, depth: n.depth}, scope: n.parent})
		}
		groups[i].members = append(groups[i].members, n)
		if groups[i].kind.class != n.class {
			groups[i].kind.class = ""
		}
	}
	return groups
}
