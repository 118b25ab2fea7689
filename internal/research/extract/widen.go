package extract

import (
	"cmp"
	"slices"

	"golang.org/x/net/html/atom"
)

// unwrap returns the records inside g, if its own are just columns or captioned sections of them.
func (c *chooser) unwrap(g *group, ranked []*group) *group {
	from, to := g.stretch()
	for _, inner := range ranked {
		p, n := inner.profile, len(inner.members)
		start, end := inner.stretch()
		captions := g.pieces - inner.pieces
		if tableHeader(inner.members[0].el) != "" {
			captions -= len(inner.members[0].kids) * len(g.members)
		}
		if 2*n >= 3*len(g.members) && from <= start && end <= to && 2*captions <= 3*len(g.members) &&
			p.regularity >= max(0.8, g.profile.regularity-0.05) && inner.standsAlone() && c.objection(inner, ranked) == "" {
			return inner
		}
	}
	return g
}

// standsAlone reports whether each member is a whole record, and not one value of a larger one.
func (g *group) standsAlone() bool {
	p := g.profile
	logos := p.pictured >= 0.9 && p.linked >= 0.9 && p.named >= 0.6
	return logos || g.pieces >= 2*len(g.members) && p.richness > 1.2 && (p.led >= 0.6 || p.facts() || p.details+p.pictured > 1.6)
}

// widen returns the whole of the list that best is the most regular part of:
// each record out to its edges, and the like records that stand beside them.
func (c *chooser) widen(best *group, ranked []*group) []*group {
	for _, g := range ranked {
		// What stands between all the records belongs to them.
		if g.span > best.span && best.span == 0 && g.scope == best.scope && len(g.members) == len(best.members) && g.score > 0.6*best.score {
			best = g
		}
	}
	if best.span > 0 {
		return []*group{recut(best)}
	}
	if best.kind.nests {
		return []*group{best}
	}
	best = outermost(best)
	parts := append([]*group{best}, c.kin(best)...)
	guided := c.guided(best)
	return slices.DeleteFunc(append(parts, c.featured(parts)...), func(g *group) bool { return c.guided(g) < guided })
}

// recut starts records that span siblings at their true first one. A cut made
// later leaves a piece before the first record, and the last record without it.
func recut(g *group) *group {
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
			if parents[i] = p; !hasClass(classList(p.el), class) {
				class = ""
			}
		}
		g = &group{kind: kind{class: class, depth: first.depth}, scope: g.scope, members: parents, score: g.score, profile: g.profile}
	}
}

// A mould is the build of a group's records: the share of them that fill each place.
type mould map[uint64]float64

func (c *chooser) placesOf(root *node) []uint64 {
	var places []uint64
	for _, p := range c.pieces[root.from:min(root.to, root.from+samplePieces)] {
		places = append(places, place(root, p.owner, false))
	}
	slices.Sort(places)
	return slices.Compact(places)
}

func (c *chooser) mouldOf(g *group) (m mould, total float64) {
	m = mould{}
	sample := spread(len(g.members), sampleRecords)
	for _, i := range sample {
		for _, place := range c.placesOf(g.members[i]) {
			m[place] += 1 / float64(len(sample))
			total += 1 / float64(len(sample))
		}
	}
	return m, total
}

// maxGap is the most text, in bytes, between two parts of one list: a heading, a header row, a short advert.
const maxGap = 400

// kin finds records that the selector missed because their wrapper is another:
// a second table, the next section, a featured item, a result of a special type.
func (c *chooser) kin(g *group) []*group {
	mould, usual := c.mouldOf(g)
	name := c.namePiece(g)
	if name == nil {
		return nil
	}
	root := g.members[0]
	for _, m := range g.members {
		if m.contains(name) {
			root = m
			break
		}
	}
	standing := c.standing(root.parent)
	var found []*node
	next := 0
	for at := 0; at < len(c.pieces); at++ {
		if next < len(g.members) && at == g.members[next].from {
			at, next = g.members[next].to-1, next+1
			continue
		}
		n := c.pieces[at].owner
		if n.look != name.look || n.heading != name.heading || (n.link == "") != (name.link == "") {
			continue
		}
		// Beside a member, the same kind of heading is enough; elsewhere the whole build must match.
		sibling := n
		for sibling.parent != nil && sibling.parent != root.parent {
			sibling = sibling.parent
		}
		for up := name.depth - root.depth; up > 0 && n.parent != nil; up-- {
			n = n.parent
		}
		if name.heading && name.link != "" && sibling.parent != nil && c.onlyOne(sibling, name) &&
			(sibling.el.Data == root.el.Data || addressShape(c.pieces[at].owner.link) == addressShape(name.link)) {
			n = sibling
		} else if n.parent == nil || !c.builtLike(n, mould, usual) || !sameTable(n, root) {
			continue
		}
		apart := (next == 0 || g.members[next-1].to <= n.from) && (next == len(g.members) || n.to <= g.members[next].from) &&
			(len(found) == 0 || found[len(found)-1].to <= n.from)
		if apart && c.standing(n.parent) >= standing && c.standing(n) > tangent {
			found, at = append(found, n), n.to-1
		}
	}
	return byParent(c.adjoining(g.members, found))
}

// featured finds the item that a page shows large above its list. Its build is
// its own, but like the others it is a heading that links to the same sort of page.
func (c *chooser) featured(parts []*group) []*group {
	name := c.namePiece(parts[0])
	if name == nil || !name.heading || name.link == "" {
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

func (c *chooser) builtLike(n *node, m mould, usual float64) bool {
	places := c.placesOf(n)
	shared := 0.0
	for _, place := range places {
		shared += m[place]
	}
	// One link is like any other, so a small record must have a fact to be recognised by.
	return usual > 1.5 && (usual > 2.5 || shared > 0.95*usual && c.factsOf(n)) && shared >= 0.65*usual && shared >= 0.55*float64(len(places))
}

// factsOf reports whether n holds a price or a date.
func (c *chooser) factsOf(n *node) bool {
	for at := n.from; at < min(n.to, n.from+samplePieces); at++ {
		if typ := c.typeOf(at); typ == typePrice || typ == typeDate {
			return true
		}
	}
	return false
}

func sameTable(a, b *node) bool {
	if a.el.DataAtom != atom.Tr && b.el.DataAtom != atom.Tr {
		return true
	}
	header := tableHeader(a.el)
	return a.el.DataAtom == b.el.DataAtom && !isHeader(a.el) && a.el.Parent.DataAtom != atom.Tfoot && (header == "" || header == tableHeader(b.el))
}

// adjoining keeps the found records that a chain of short gaps ties to the members.
func (c *chooser) adjoining(members, found []*node) []*node {
	first, last := members[0], members[len(members)-1]
	start, _ := slices.BinarySearchFunc(found, first.from, func(n *node, at int) int { return cmp.Compare(n.from, at) })
	end, _ := slices.BinarySearchFunc(found, last.to, func(n *node, at int) int { return cmp.Compare(n.from, at) })
	for ; start > 0 && c.textLen(found[start-1].to, first.from) <= maxGap; start-- {
		first = found[start-1]
	}
	for ; end < len(found) && c.textLen(last.to, found[end].from) <= maxGap; end++ {
		last = found[end]
	}
	return found[start:end]
}

// maxKin bounds the selectors that one recipe joins.
const maxKin = 24

// byParent makes a group of each set of like siblings.
func byParent(nodes []*node) []*group {
	var groups []*group
	for _, n := range nodes {
		i := slices.IndexFunc(groups, func(g *group) bool { return g.scope == n.parent && g.members[0].el.Data == n.el.Data })
		if i < 0 && len(groups) == maxKin {
			break
		}
		if i < 0 {
			i, groups = len(groups), append(groups, &group{kind: kind{class: n.class, depth: n.depth}, scope: n.parent})
		}
		if groups[i].members = append(groups[i].members, n); groups[i].kind.class != n.class {
			groups[i].kind.class = ""
		}
	}
	return groups
}
