package extract

import (
	"math"
	"slices"
	"strings"

	"errand/internal/research/extract/dom"
)

// weighRelevance weighs what the page says about a group against what the caller asked for.
func (c *chooser) weighRelevance(g *group, s *score) {
	p, first, last := g.profile, g.members[0], g.members[len(g.members)-1]
	opensWanted := c.request.namedIn(c.label(g, first))
	g.wanted = opensWanted || c.recordsNameEntity(g)
	twoLists := first.parent != last.parent && first.look != last.look
	s.apply(mixedLists, twoLists && opensWanted != c.request.namedIn(c.label(g, last)))
	unnamedAside := len(c.request.synonyms) > 0 && c.english && c.groupStanding(g) == beside
	s.apply(namesEntity, g.wanted)
	s.apply(otherEntity, !g.wanted && (unnamedAside || c.isHeadedOtherwise(g)))
	s.times(matchesGuidance.name, c.guided(g))
	s.apply(followsHeadline, c.isAfterHeadline(first))
	s.apply(aboveHeadline, c.isAboveHeadline(g))
	switch c.request.expects() {
	case typePrice:
		s.weigh(hasPrices, p.priced)
		s.weigh(lacksPrices, 1-p.priced)
	case typeDate:
		s.weigh(hasDates, p.dated)
		s.weigh(lacksDates, 1-p.dated)
	default:
		s.weigh(likelyGoods, c.goodsShare(g))
	}
}

// goodsShare is the share of g's records that are priced, if prices are the only hint at what was asked for.
// Goods beside the content are suggestions, and get none.
func (c *chooser) goodsShare(g *group) float64 {
	if c.request.common() || c.request.expects() != "" || g.profile.named <= half/2 || c.groupStanding(g) == beside {
		return 0
	}
	return g.profile.priced
}

// isHeadedOtherwise reports whether the heading above g announces a common entity that was not asked for.
// An uncommon one may be a kind of what the page sells, or lists page by page: kettles are products.
func (c *chooser) isHeadedOtherwise(g *group) bool {
	if !c.request.namesOtherEntity(c.headingAbove(g.members[0].from)) {
		return false
	}
	return c.request.common() || g.profile.priced < half && !c.endsInPager(g)
}

// nearPieces is how far back a heading is looked for: past a count of results and the controls for sorting.
const nearPieces = 12

// isAfterHeadline reports whether n comes right after the page's own heading.
func (c *chooser) isAfterHeadline(n *node) bool {
	return slices.ContainsFunc(c.pieces[max(0, n.from-nearPieces):n.from], func(p piece) bool {
		return p.owner.link == "" && (p.owner.el.Data == "h1" || p.owner.parent.el.Data == "h1")
	})
}

// recordsNameEntity reports whether many records name the entity, as the names of schools do.
func (c *chooser) recordsNameEntity(g *group) bool {
	const records, pieces = 6, 6 // a name comes early
	sample, speaking := spread(len(g.members), records), 0
	for _, i := range sample {
		from, to := g.extent(i)
		if slices.ContainsFunc(c.pieces[from:min(to, from+pieces)], func(p piece) bool {
			return !p.image && len(p.text) < proseLen && !isSentence(p.text) && c.request.namedIn(p.text)
		}) {
			speaking++
		}
	}
	return 2*speaking >= len(sample)
}

// isSentence tells a statement from a name by its length and its full stop.
func isSentence(text string) bool {
	return len(text) > maxLabel && strings.ContainsAny(text[len(text)-1:], ".!")
}

// guided favours a group that stands, from its first record to its last, under words of the guidance.
func (c *chooser) guided(g *group) float64 {
	if !c.request.guides() {
		return 1
	}
	wanted, refused := 1.0, 0.0
	for _, m := range []*node{g.members[0], g.members[len(g.members)-1]} {
		label := c.label(g, m)
		wanted, refused = min(wanted, mentions(label, c.request.wanted)), max(refused, mentions(label, c.request.refused))
	}
	gain := matchesGuidance.weight - 1
	return (1 + gain*math.Sqrt(wanted)) / (1 + gain*math.Sqrt(refused))
}

// headingAbove is the heading just above a piece, if there is one.
func (c *chooser) headingAbove(first int) string {
	for at := first - 1; at >= max(0, first-nearPieces); at-- {
		if p := c.pieces[at]; !p.image && (p.owner.heading || p.owner.el.Data == "caption") {
			if p.owner.link != "" && at < first-2 {
				break // the title of some earlier record
			}
			return p.text
		}
	}
	return ""
}

// label is what the page calls the part of a group that a member stands in: its heading, and the names in its markup.
func (c *chooser) label(g *group, member *node) string {
	part := g.scope
	for n := member.parent; n.depth > g.scope.depth; n = n.parent {
		part = n
	}
	first := g.members[slices.IndexFunc(g.members, part.contains)]
	var b strings.Builder
	b.WriteString(c.headingAbove(first.from) + " ")
	around := []*node{first, c.pieces[first.from].owner}
	if len(first.kids) > 0 {
		around = append(around, first.kids[0])
	}
	for n := first.parent; n.parent != nil && len(around) < 6; n = n.parent {
		around = append(around, n)
	}
	for _, n := range around {
		for _, name := range []string{"class", "id", "itemtype", "data-testid", "aria-label"} {
			b.WriteString(dom.Attr(n.el, name) + " ")
		}
	}
	if g.pieces > len(g.members) { // a bare link to /jobs/ruby is as likely a menu entry
		b.WriteString(c.pieces[first.from].owner.link + " ")
	}
	b.WriteString(tableHeader(first.el))
	return b.String()
}
