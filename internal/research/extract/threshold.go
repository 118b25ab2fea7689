package extract

import (
	"slices"

	"errand/internal/research/extract/structured"
)

const (
	// leastScore is what a group must score when nothing speaks for or against it.
	leastScore = 0.25
	// muchProse is more running text, in bytes, than the introduction to a list has.
	muchProse = 1500
)

// threshold is the score that g needs, perhaps after a better group was refused.
// A list raises few doubts; what is left on a page without one raises many.
func (c *chooser) threshold(g *group, afterRefusal bool) score {
	p, needs := g.profile, score{value: leastScore}
	own, prose := c.proseAround(g)
	var (
		tabled     = g.tabled()
		headed     = c.opensWithHeading(g)
		hasValues  = p.facts() || p.details >= 1 || tabled
		chapters   = p.wordy() && !p.linkFirst() && (p.details < 3 || p.linked < nearlyAll) && !tabled
		isIndex    = (p.linkFirst() || p.details >= 2 && !chapters) && 2*prose <= own // the page is its entries, and says little else
		asExpected = g.wanted || c.hasExpectedValues(g)
		unrelated  = c.lacksEntity(g) && !asExpected && p.priced < half
		dateless   = c.request.namedIn("event") && p.dated < half/2 && (p.linked < nearlyAll || prose > 0)
		priceless  = c.request.expects() == typePrice && p.priced < half/2
	)
	needs.apply(doubtNoValues, !hasValues && (!headed || !isIndex))
	needs.apply(doubtBareLinks, !hasValues && !p.hasPictures() && c.linksOnly(g) && !headed)
	needs.apply(doubtPair, len(g.members) == 2 && !p.facts() && !tabled)

	needs.apply(doubtNotFirst, afterRefusal && !p.facts() && !g.wanted)
	needs.apply(doubtOutOfContent, c.groupStanding(g) < content)

	needs.apply(trustNamedTwice, g.wanted && c.request.namedIn(c.subject))
	needs.apply(doubtEntityUnnamed, unrelated && !isIndex)
	needs.apply(doubtUnannounced, unrelated && (priceless || dateless || c.request.namedIn("job")) && !isIndex)
	needs.apply(doubtPieceOfText, unrelated && c.request.common() && c.isText(g))

	couldDecide := g.score < doubtSmallShare.weight*needs.value // measuring the page is slow
	needs.apply(doubtSmallShare, couldDecide && !asExpected && 4*own < c.contentLen())
	return needs
}

// isText reports whether the page is one piece of writing: it has much running text, declares itself an article, or quotes program text.
func (c *chooser) isText(g *group) bool {
	const mostlyProse = 0.7
	p := g.profile
	own, prose := c.proseAround(g)
	if !p.linkFirst() && p.prose > mostlyProse && p.details < 2 {
		prose += own // its records are the chapters
	}
	declared := c.topic.kind == "article" && (prose > muchProse/3 || p.wordy() && !p.linkFirst())
	return prose > max(muchProse, own/2) || declared ||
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

// isUnrelatedData reports whether a list is only carried by a page about something else: one thing, or running text with nothing that ties either to the entity.
func (c *chooser) isUnrelatedData(list structured.List) bool {
	if c.topic.isSure() && (c.topic.priced || !c.announcesList()) {
		return c.asksForTopic() || !c.request.namedIn(list.Name)
	}
	unnamed := c.request.common() && c.english && !c.request.fitsData(list) && !c.request.namedIn(c.subject)
	return unnamed && c.proseIn(0, len(c.pieces)) > 2*muchProse
}
