package extract

import (
	"math"
	"slices"
	"strings"

	"errand/internal/research/extract/dom"
)

// relevance weighs what the page says about a group against what the caller asked for.
func (c *chooser) relevance(g *group) float64 {
	first, last := g.members[0], g.members[len(g.members)-1]
	relevance := 1.0
	switch g.wanted = c.wish.spokenOf(c.label(g, first)) || c.recordsSpeakOf(g); {
	case first.parent != last.parent && first.look != last.look && c.wish.spokenOf(c.label(g, first)) != c.wish.spokenOf(c.label(g, last)):
		relevance = 0.8 // two lists run together, and only one is wanted
	case g.wanted:
		relevance = 1.5
	case c.wish.rivalled(c.headingAbove(first.from)), len(c.wish.synonyms) > 0 && c.english && c.groupStanding(g) == beside:
		relevance = 0.65
	}
	relevance *= c.guided(g)
	if c.followsHeadline(first) {
		relevance *= 1.3
	}
	if c.aboveHeadline(g) {
		relevance *= beside
	}
	if p := g.profile; !g.wanted && p.linked == 0 && p.details == 0 && p.pictured == 0 && !p.facts() {
		relevance *= 0.6 // blurbs, such as a firm's values: nothing to follow and nothing to compare
	}
	switch c.wish.expects() {
	case typePrice:
		relevance *= 0.6 + 0.8*g.profile.priced
	case typeDate:
		relevance *= 0.8 + 0.4*g.profile.dated
	default:
		if len(c.wish.synonyms) == len(c.wish.entity) { // in no family, so likely a kind of goods
			relevance *= 1 + 0.6*g.profile.priced
		}
	}
	return relevance
}

// followsHeadline reports whether n comes right after the page's own heading.
func (c *chooser) followsHeadline(n *node) bool {
	return slices.ContainsFunc(c.pieces[max(0, n.from-12):n.from], func(p piece) bool {
		return p.owner.link == "" && (p.owner.el.Data == "h1" || p.owner.parent.el.Data == "h1")
	})
}

// recordsSpeakOf reports whether many records name the entity, as the names of schools do.
func (c *chooser) recordsSpeakOf(g *group) bool {
	sample, speaking := spread(len(g.members), 6), 0
	for _, i := range sample {
		from, to := g.extent(i)
		if slices.ContainsFunc(c.pieces[from:min(to, from+6)], func(p piece) bool {
			return !p.image && len(p.text) < proseLen && c.wish.spokenOf(p.text)
		}) {
			speaking++
		}
	}
	return 2*speaking >= len(sample)
}

// guided favours a group that stands, from its first record to its last, under words of the guidance.
func (c *chooser) guided(g *group) float64 {
	if !c.wish.guides() {
		return 1
	}
	wanted, refused := 1.0, 0.0
	for _, m := range []*node{g.members[0], g.members[len(g.members)-1]} {
		label := c.label(g, m)
		wanted, refused = min(wanted, mentions(label, c.wish.wanted)), max(refused, mentions(label, c.wish.refused))
	}
	return (1 + 12*math.Sqrt(wanted)) / (1 + 12*math.Sqrt(refused))
}

// headingAbove is the heading just above a piece, if there is one.
func (c *chooser) headingAbove(first int) string {
	for at := first - 1; at >= max(0, first-12); at-- {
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
