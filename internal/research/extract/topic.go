package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"errand/internal/research/extract/dom"
	"errand/internal/research/extract/structured"
)

// A topic is the one thing that a page may be about in place of a list: a story, a product, a vacancy.
type topic struct {
	heading *node  // names it; nil if nothing does
	name    string // that heading's text
	kind    string // what the page declares it to be, as a word for an entity
	story   story  // the running text under the heading
	priced  bool   // a price of its own follows the heading, as on a product's page
	gone    bool   // the word that it cannot be had follows, in place of a price
}

// A story is the paragraphs of one element.
type story struct {
	holder        *node
	from, to      int // their range of pieces
	count, length int
}

const (
	// leastStory is the shortest text that a page can be about.
	leastStory = 450
	// reach is the most text between a heading and what it heads: bylines, captions, buttons for sharing.
	reach = 2500
)

func (c *chooser) findTopic(d *document, subjects []structured.Subject) topic {
	t := topic{heading: c.titleHeading(d.title), kind: d.declared}
	if t.heading == nil {
		return t
	}
	t.name = dom.Text(t.heading.el)
	for _, s := range subjects {
		if namesAlike(s.Name, t.name) {
			t.kind = s.Kind
		}
	}
	t.story, t.priced, t.gone = c.storyAfter(t.heading.to), c.isPriced(t.heading), c.isWithdrawn(t.heading)
	return t
}

// namesAlike reports whether one name is most of the other, as with and without a brand.
func namesAlike(a, b string) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	return 2*len(b) > len(a) && strings.Contains(strings.ToLower(a), strings.ToLower(b))
}

// titleHeading is the heading that says most of the page's title, or else its first <h1>.
func (c *chooser) titleHeading(title string) *node {
	best, longest := c.headline, maxAround
	title = strings.ToLower(title)
	for _, n := range c.nodes {
		if length := c.textLen(n.from, n.to); dom.Heading(n.el) && length > longest && length <= len(title) && strings.Contains(title, strings.ToLower(dom.Text(n.el))) {
			best, longest = n, length
		}
	}
	return best
}

// storyAfter finds the longest story that begins within reach of a piece.
func (c *chooser) storyAfter(start int) (longest story) {
	stories := map[*node]story{}
	for next := start; next < len(c.pieces); {
		from := next
		holder, to := c.paragraphAt(from)
		next = to
		if holder == nil {
			continue
		}
		s, begun := stories[holder]
		if !begun {
			if c.textLen(start, from) > reach {
				continue
			}
			s = story{holder: holder, from: from}
		}
		s.to, s.count, s.length = to, s.count+1, s.length+c.textLen(from, to)
		stories[holder] = s
		if s.count > 1 && s.length > max(longest.length, leastStory) {
			longest = s
		}
	}
	return longest
}

// paragraphAt returns the end of the block of text that starts at a piece and, if it is a paragraph of the content, what holds it.
func (c *chooser) paragraphAt(from int) (holder *node, to int) {
	block := c.pieces[from].owner
	for dom.Inline(block.el) {
		block = block.parent
	}
	holder, to = block, from+1 // text between breaks
	if block.el.DataAtom == atom.P || block.to-block.from == 1 {
		for to = block.to; holder.parent != nil && holder.from == block.from && holder.to == to; {
			holder = holder.parent
		}
	}
	if c.plainLen(from, to) < proseLen || block.heading || block.el.DataAtom == atom.Li || isCell(block.el) && holder != block || c.standing(block) < beside {
		return nil, to
	}
	return holder, to
}

// isPriced reports whether the first price after a heading is close to it, and is no filter and no part of a card.
func (c *chooser) isPriced(heading *node) bool {
	const mostPieces, mostLetters = 20, len("Price EUR")
	for at := heading.to; at < min(len(c.pieces), heading.to+mostPieces); at++ {
		p := c.pieces[at]
		filter := p.owner.link != "" || p.owner.control || strings.Contains(p.text, " - ") || c.standing(p.owner) < c.standing(heading)
		if c.typeOf(at) == typePrice && !filter && strings.ContainsAny(p.text, "123456789") {
			return len(strings.Trim(p.text, "0123456789.,$€£")) <= mostLetters && !saysFrom(p.text) && !c.inCard(at, heading)
		}
	}
	return false
}

// isWithdrawn reports whether a notice just under a heading says that its thing is not to be had, and is no filter and no badge of a card.
func (c *chooser) isWithdrawn(heading *node) bool {
	const mostPieces = 4
	for at := heading.to; withdrawn.on() && at < min(len(c.pieces), heading.to+mostPieces); at++ {
		p := c.pieces[at]
		if !p.image && p.owner.link == "" && !p.owner.control && saysUnavailable(p.text) {
			return c.standing(p.owner) >= c.standing(heading) && !dom.HiddenWithin(p.owner.el, nil) && !c.inCard(at, heading)
		}
	}
	return false
}

// inCard reports whether a piece is in one of a list of priced things after a heading.
func (c *chooser) inCard(at int, heading *node) bool {
	return slices.ContainsFunc(c.ranked, func(g *group) bool {
		from, to := g.stretch()
		p := g.profile
		return heading.to <= from && from <= at && at < to && p.priced >= half && p.named >= most && p.regularity > most
	})
}

// topicThreshold is the score that g needs so as not to be an accessory of the page's topic: its
// paragraphs, its comments, what to read or buy next. It is 0 where nothing makes it one.
func (c *chooser) topicThreshold(g *group) score {
	t, p, needs := c.topic, g.profile, score{value: leastScore}
	if t.heading == nil || c.guided(g) > 1 || c.isTopicsTable(g) {
		return score{}
	}
	asked := g.wanted && !c.asksForTopic()
	isParagraphs := g.members[0].parent == t.story.holder && g.members[0].el.DataAtom == atom.P && g.span == 0 && !p.linkFirst() && !p.facts()
	switch {
	case t.isOne() && !asked && !c.isRange(g):
		needs.apply(topicOne, true)
		needs.apply(topicProduct, t.priced && t.kind == "product" || t.gone)
		needs.weigh(likelyGoods, c.goodsShare(g)) // takes back what they earned: here prices mark suggestions
	case !t.isStory(), !isParagraphs && c.isIntroduced(g, asked):
		return score{}
	default:
		asked = asked && !isParagraphs || c.request.expects() == typePrice && p.priced >= half
		needs.apply(topicStory, true)
		needs.apply(topicArticle, t.kind == "article")
		needs.apply(topicLongStory, t.story.length > muchProse)
		needs.apply(topicAsked, asked)
		needs.apply(topicAskedWithin, asked && c.adjoinsStory(g))
	}
	return needs
}

// isTopicsTable reports whether g is a product's variants, an event's programme or a story's figures.
func (c *chooser) isTopicsTable(g *group) bool {
	t := c.topic
	presented := !t.priced && !c.asksForTopic() && (!t.isStory() || c.adjoinsStory(g))
	return c.isDataTable(g) && (g.profile.priced >= half || presented)
}

// isIntroduced reports whether the page's story only leads up to g, or follows it.
func (c *chooser) isIntroduced(g *group, asked bool) bool {
	const leastIntroduced = 4
	if c.announcesList() || c.announced(g) || c.outweighsStory(g) {
		return true
	}
	goods := g.profile.priced >= nearlyAll && !c.asksForTopic()
	return (asked || goods) && g.profile.linked >= nearlyAll && len(g.members) >= leastIntroduced && c.groupStanding(g) == content && c.adjoinsStory(g)
}

// adjoinsStory reports whether g is in the text or just after it, not in some side box.
func (c *chooser) adjoinsStory(g *group) bool {
	from, s := g.members[0].from, c.topic.story
	return s.holder != nil && from >= s.from && c.textLen(s.to, from) < leastStory
}

// isDataTable tells the rows of a table that the content presents from a side box, and from pairs of names and values.
func (c *chooser) isDataTable(g *group) bool {
	return g.tabled() && cellCount(g.members[0].el) > 2 && len(g.members) > 2 && g.profile.prose < half && c.groupStanding(g) == content
}

// announcesList reports whether the heading promises several of something: "Scholarships", "The best firms in town".
func (c *chooser) announcesList() bool {
	name := c.topic.name
	return c.request.namedIn(name) && (len(name) < maxLabel || !c.asksForTopic()) ||
		hasWord(name, "list", "lists", "directory", "best", "top", "ranking", "liste", "lista", "besten", "meilleurs", "mejores")
}

// outweighsStory reports whether the story is only the afterword to g, its setting or its introduction.
func (c *chooser) outweighsStory(g *group) bool {
	start, s := c.topic.heading.to, c.topic.story
	from, to := g.stretch()
	own, _ := c.proseAround(g)
	switch {
	case to <= s.from:
		return from >= start && 2*own > c.textLen(start, s.from)
	case from < s.to:
		return c.isEntries(g, 2*own > s.length)
	}
	plenty := len(g.members) > few && (s.length < muchProse || s.holder.contains(g.scope))
	return c.textLen(s.to, from) < 2*proseLen && c.groupStanding(g) == content && (plenty || own > s.length && g.profile.details > 0)
}

// isEntries tells a list in the midst of a story from its paragraphs, chapters, pictures and asides.
func (c *chooser) isEntries(g *group, bulk bool) bool {
	p := g.profile
	typed := p.facts() && p.regularity > most
	detailed := p.details >= 2 && p.prose < half
	titled := p.linkFirst() && bulk && len(g.members) > 3 && p.regularity > regular
	return g.tabled() || typed || detailed || titled
}

// isOne leaves out a product that is only declared, as shops declare a whole range to be one.
func (t topic) isOne() bool {
	return t.priced || t.gone || t.kind == "job" || t.kind == "event" || t.kind == "recipe"
}

// isRange reports whether g is goods that the page is there to show, such as a product's variants, and no suggestions.
// Those come in one batch, after the product itself, and under a heading of their own.
func (c *chooser) isRange(g *group) bool {
	t, p := c.topic, g.profile
	from, to := g.stretch()
	switch {
	case p.linked >= nearlyAll && (p.priced >= half || p.hasPictures()) && c.endsInPager(g):
		return true
	case p.priced < half || to <= t.heading.from:
		return false
	case from < t.heading.to:
		headsCard := slices.ContainsFunc(g.members, func(m *node) bool { return m.contains(t.heading) })
		return headsCard && p.regularity >= regular
	}
	return !t.gone && c.headingAbove(from) == t.name
}

// isStory reports whether the page is headed like a piece of writing, and goes on like one.
func (t topic) isStory() bool {
	return t.story.holder != nil && (len(t.name) > maxAround || t.kind == "article" && t.story.length > muchProse)
}

// asksForTopic reports whether the entity is what the page is one of. Its markup then says so throughout, which proves nothing of a list.
func (c *chooser) asksForTopic() bool {
	t := c.topic
	return (t.priced || t.gone) && c.request.namedIn("product") || t.isStory() && c.request.namedIn("article") || c.request.namedIn(t.kind) && t.kind != "article"
}

// isSure reports whether the page both declares its topic and shows it.
func (t topic) isSure() bool {
	return t.priced || t.kind == "job" || t.kind == "recipe" || t.kind == "article" && t.isStory()
}

func (t topic) reason() string {
	if t.isStory() && !t.priced {
		return reasonProse
	}
	return reasonOne
}
