package extract

import (
	"cmp"
	"slices"

	"golang.org/x/net/html/atom"
)

// A template is how a group's records are built.
type template struct {
	filled map[uint64]float64 // the share of the records that fill each place
	places float64            // how many a record fills, on average
	name   *node              // what holds the name of a typical record
	root   *node              // that record
}

func (c *chooser) placesOf(root *node) []uint64 {
	var places []uint64
	for _, p := range c.pieces[root.from:min(root.to, root.from+samplePieces)] {
		places = append(places, place(root, p.owner, false))
	}
	slices.Sort(places)
	return slices.Compact(places)
}

func (c *chooser) templateOf(g *group) template {
	t := template{filled: map[uint64]float64{}, name: c.namePiece(g), root: g.middle()}
	sample := spread(len(g.members), sampleRecords)
	for _, i := range sample {
		for _, place := range c.placesOf(g.members[i]) {
			t.filled[place] += 1 / float64(len(sample))
			t.places += 1 / float64(len(sample))
		}
	}
	return t
}

// shared is how many of some places the template's records fill, on average.
func (t template) shared(places []uint64) (sum float64) {
	for _, place := range places {
		sum += t.filled[place]
	}
	return sum
}

// similarRecords finds records that the selector missed because their wrapper is another:
// a second table, the next section, a closed tab, a result of a special type.
func (c *chooser) similarRecords(g *group) []*group {
	t := c.templateOf(g)
	if t.name == nil || !joinSimilar.on() {
		return nil
	}
	known := make(map[uint64]bool, len(g.members))
	for _, m := range g.members {
		known[c.fingerprint(m)] = true
	}
	var found []*node
	next, taken := 0, 0 // the member ahead, and the end of the last record behind
	for at := 0; at < len(c.pieces); at++ {
		if next < len(g.members) && at == g.members[next].from {
			taken = g.members[next].to
			at, next = taken-1, next+1
			continue
		}
		n := c.recordAround(c.pieces[at].owner, t)
		if n == nil || n.from < taken || next < len(g.members) && n.to > g.members[next].from {
			continue
		}
		standing := c.standing(n.parent)
		inClosedTab := joinClosedTabs.on() && standing == collapsed && !known[c.fingerprint(n)] // and no copy for small screens
		if (standing >= c.standing(t.root.parent) || inClosedTab) && c.standing(n) > offTopic {
			found, at, taken = append(found, n), n.to-1, n.to
		}
	}
	return byParent(c.adjoining(g, found))
}

// fingerprint sums up what a record says.
func (c *chooser) fingerprint(n *node) (sum uint64) {
	for _, p := range c.pieces[n.from:min(n.to, n.from+sampleRecords)] {
		if !p.image {
			sum += hash(p.text[:min(len(p.text), proseLen)])
		}
	}
	return sum
}

// recordAround returns the record that n would name, if n looks like the template's name and the record is built like it.
func (c *chooser) recordAround(n *node, t template) *node {
	if n.look != t.name.look || n.heading != t.name.heading || (n.link == "") != (t.name.link == "") {
		return nil
	}
	// Beside a member, the same kind of linked heading is enough; elsewhere the whole build must match.
	if n.heading && n.link != "" && t.root.parent.contains(n) {
		sibling := n
		for sibling.depth > t.root.depth {
			sibling = sibling.parent
		}
		alike := sibling.el.Data == t.root.el.Data || addressShape(n.link) == addressShape(t.name.link)
		if sibling.parent == t.root.parent && alike && c.onlyOne(sibling, t.name) {
			return sibling
		}
	}
	for up := t.name.depth - t.root.depth; up > 0 && n.parent != nil; up-- {
		n = n.parent
	}
	if n.parent == nil || !c.builtLike(n, t) {
		return nil
	}
	return n
}

func (c *chooser) builtLike(n *node, t template) bool {
	const (
		ofTemplate = 0.65 // of its places that a record must fill
		ofRecord   = 0.55 // of a record's own that must be the template's
		all        = 0.95
	)
	if n.el.DataAtom == atom.Tr || t.root.el.DataAtom == atom.Tr {
		if n.el.DataAtom != t.root.el.DataAtom || isHeader(n.el) || n.el.Parent.DataAtom == atom.Tfoot {
			return false
		}
		if headerRow(n.el) != nil {
			return sharesColumns(n.el, t.root.el) && len(n.kids) > 1
		}
	}
	places := c.placesOf(n)
	shared := t.shared(places)
	switch {
	case t.places < 1.5:
		return false // one link is like any other
	case t.places < 2.5: // so a small record needs a fact or a class to be recognised by
		known := c.hasFacts(n.from, n.to) || n.class != "" && n.look == t.root.look
		return known && shared > all*t.places && shared >= ofRecord*float64(len(places))
	}
	return shared >= ofTemplate*t.places && shared >= ofRecord*float64(len(places))
}

// hasFacts reports whether a range of pieces holds a price or a date.
func (c *chooser) hasFacts(from, to int) bool {
	for at := from; at < min(to, from+samplePieces); at++ {
		if typ := c.typeOf(at); typ == typePrice || typ == typeDate {
			return true
		}
	}
	return false
}

// maxGap is the most text, in bytes, that may always stand between two parts of one list: a heading, a header row, a short advert.
const maxGap = 400

// adjoining keeps the found records that a chain of gaps ties to g.
func (c *chooser) adjoining(g *group, found []*node) []*node {
	first, last, tabled := g.members[0], g.members[len(g.members)-1], g.tabled()
	tied := func(before, after *node) bool {
		gap := c.textLen(before.to, after.from)
		if gap <= maxGap {
			return true
		}
		// The same header, or a section's introduction between the same cards, carries a list further.
		const mostLinks = 2
		introduction := gap <= muchProse && c.links[after.from]-c.links[before.to] <= mostLinks && before.look == after.look
		return joinAcrossText.on() && (introduction || tabled && sharesColumns(before.el, after.el))
	}
	start, _ := slices.BinarySearchFunc(found, first.from, func(n *node, at int) int { return cmp.Compare(n.from, at) })
	end, _ := slices.BinarySearchFunc(found, last.to, func(n *node, at int) int { return cmp.Compare(n.from, at) })
	for ; start > 0 && tied(found[start-1], first); start-- {
		first = found[start-1]
	}
	for ; end < len(found) && tied(last, found[end]) && !c.hasPager(last.to, found[end].from); end++ {
		last = found[end]
	}
	return found[start:end]
}
