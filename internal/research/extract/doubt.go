package extract

import (
	"slices"

	"errand/internal/research/extract/structured"
)

const (
	// leastScore is what a group must score when nothing speaks for or against it.
	leastScore = 0.25
	// muchProse is more running text than the introduction to a list has.
	muchProse = 1500
)

// refusal says why g is not taken for the page's list, or nothing if it is. Refused counts the groups that were, before any was taken.
func (c *chooser) refusal(g *group, ranked []*group, refused int) string {
	switch objection := c.objection(g, ranked); {
	case objection != "":
		return objection
	case g.score < c.topicBar(g):
		return c.topic.reason()
	case g.score >= c.bar(g, refused):
		return ""
	case c.isText(g):
		return reasonProse
	}
	return reasonDoubtful
}

// bar is the score that g needs. Each doubt is true of some real lists, so none refuses
// alone: it multiplies the bar. A list raises few; what is left on a page without one raises many.
func (c *chooser) bar(g *group, refused int) float64 {
	p, bar := g.profile, leastScore
	doubt := func(weight float64, raised bool) {
		if raised {
			bar *= weight
		}
	}
	tabled := tableHeader(g.members[0].el) != ""
	fielded := p.facts() || p.details >= 1 || tabled
	chapters := p.prose > 0.35 && p.led < 0.6 && (p.details < 3 || p.linked < 0.8) && !tabled && !c.isRanking(g)
	untied := c.unasked(g) && !c.expected(g) && p.priced < 0.5
	priceless := c.wish.expects() == typePrice && p.priced < 0.3
	own, prose := c.proseAround(g)
	index := (p.led >= 0.6 || p.details >= 2 && !chapters) && 2*prose <= own // the page is its entries, and says little else

	// The records: entries have values to compare, and are more than a link or a paragraph.
	headed := c.pieces[g.members[0].from].owner.heading
	doubt(2, !fielded && (!headed || !index))
	doubt(2, !fielded && p.pictured < 0.6 && c.linksOnly(g) && !headed)
	doubt(4, chapters && (untied && c.wish.common() || !fielded))

	doubt(2, len(g.members) == 2 && !p.facts() && !tabled)

	// Their place. A page's own list nearly always ranks first.
	doubt(4, refused > 0 && !p.facts() && !g.wanted)
	doubt(4, refused > 5)
	doubt(2.5, c.groupStanding(g) < content)
	doubt(2, prose > max(muchProse, own) && !g.wanted && !c.expected(g))

	// The entity. Goods have prices and jobs are announced, unless the page is an index of them.
	doubt(0.5, g.wanted && c.wish.spokenOf(c.subject))
	doubt(2, untied && !index)
	doubt(2, priceless && !index)
	doubt(4, untied && (priceless || c.wish.spokenOf("job")) && !index)
	doubt(8, untied && c.wish.common() && c.isText(g))

	// The rest of the page, measured only when it can decide.
	const minor = 3
	doubt(minor, g.score < minor*bar && !g.wanted && !c.expected(g) && 4*own < c.contentLen())
	return bar
}

// isText reports whether the page is one piece of writing: it has much running text, declares itself an article, or quotes program text.
func (c *chooser) isText(g *group) bool {
	own, prose := c.proseAround(g)
	if p := g.profile; p.led < 0.6 && p.prose > 0.7 && p.details < 2 {
		prose += own // its records are the chapters
	}
	return prose > max(muchProse, own/2) || c.topic.kind == "article" && (prose > muchProse/3 || g.profile.prose > 0.35 && g.profile.led < 0.6) ||
		slices.ContainsFunc(c.pieces, func(p piece) bool { return quotesCode(p.owner) && c.standing(p.owner) == content })
}

// quotesCode reports whether n is in a block of program text, plain or coloured.
func quotesCode(n *node) bool {
	for n.el.Data == "span" {
		n = n.parent
	}
	return isCode(n) || n.el.Data == "code" && n.parent.el.Data == "pre"
}

// contentLen measures the text that stands as the page's content.
func (c *chooser) contentLen() (chars int) {
	for i, p := range c.pieces {
		if c.standing(p.owner) == content {
			chars += c.textLen(i, i+1)
		}
	}
	return chars
}

// strayData reports whether a list is only carried by a page about something else: one thing, or running text with nothing that ties either to the entity.
func (c *chooser) strayData(list structured.List) bool {
	if c.topic.isSure() && (c.topic.offer > 0 || !c.announcesList()) {
		return c.asksForTopic() || !c.wish.spokenOf(list.Name)
	}
	return c.wish.common() && c.english && !c.wish.fitsData(list) && !c.wish.spokenOf(c.subject) && c.proseIn(0, len(c.pieces)) > 2*muchProse
}
