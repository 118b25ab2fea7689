package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"errand/internal/research/extract/structured"

	"errand/internal/research/extract/dom"
)

// A topic is the one thing that a page may be about in place of a list: a story, a product, a vacancy.
type topic struct {
	heading *node  // names it; nil if nothing does
	name    string // that heading's text
	kind    string // what the page declares it to be, as a word for an entity
	story   story  // the running text under the heading
	offer   int    // the piece by which it has been offered for sale, or 0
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
	t.story, t.offer = c.storyAfter(t.heading.to), c.offerAfter(t.heading, t.kind == "product")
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

// offerAfter finds where a product's heading has been followed by its price and, unless the page is declared
// a product's, by a way to buy it. A link that names something else on the way opens the first card of a list.
func (c *chooser) offerAfter(heading *node, declared bool) int {
	const mostPieces = 60
	priced := false
	for at := heading.to; at < min(len(c.pieces), heading.to+mostPieces); at++ {
		switch p := c.pieces[at]; {
		case leadsToPage(p.owner.link) && (p.image || p.owner.heading || len(p.text) > maxAround):
			return 0
		case !priced:
			filter := p.owner.link != "" || p.owner.control || strings.Contains(p.text, " - ") || c.standing(p.owner) < c.standing(heading)
			priced = c.typeOf(at) == typePrice && len(p.text) < maxAround && !filter && strings.ContainsAny(p.text, "123456789")
			if priced && saysFrom(p.text) {
				declared = false // shops also declare a whole range a product
			}
		case declared || isPurchase(p.text):
			return at
		}
	}
	return 0
}

// leadsToPage tells a link to another page from one to a larger picture or to a part of a page.
func leadsToPage(href string) bool {
	return isLink(href) && !containsAny(strings.ToLower(href), "#", ".jpg", ".jpeg", ".png", ".webp")
}

func isPurchase(text string) bool {
	return len(text) < maxLabel && !hasWord(text, "view") && hasWord(text, "cart", "basket", "bag", "buy", "warenkorb", "kaufen", "panier", "acheter", "carrito", "cesta", "comprar",
		"carrello", "carrinho", "winkelwagen", "koszyka", "корзину", "купить", "カートに入れる", "加入购物车", "加入購物車")
}

// topicThreshold is the score that g needs so as not to be an accessory of the page's topic: its
// paragraphs, its comments, what to read or buy next. It is 0 where nothing makes it one.
func (c *chooser) topicThreshold(g *group) score {
	t, p, needs := c.topic, g.profile, score{value: leastScore}
	if t.heading == nil || c.guided(g) > 1 || c.isTopicsTable(g) {
		return score{}
	}
	asked := g.wanted && !c.asksForTopic()
	holdsOffer := func(m *node) bool { return m.from <= t.offer && t.offer <= m.to }
	isParagraphs := g.members[0].parent == t.story.holder && g.members[0].el.DataAtom == atom.P && g.span == 0 && !p.linkFirst() && !p.facts()
	switch {
	case t.offer > 0 && !asked && c.headingAbove(g.members[0].from) != t.name && !slices.ContainsFunc(g.members, holdsOffer):
		needs.apply(topicProduct, true)
	case (t.kind == "job" || t.kind == "event" || t.kind == "recipe") && !asked:
		needs.apply(topicDeclared, true)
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
	presented := t.offer == 0 && !c.asksForTopic() && (!t.isStory() || c.adjoinsStory(g))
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

// isStory reports whether the page is headed like a piece of writing, and goes on like one.
func (t topic) isStory() bool {
	return t.story.holder != nil && (len(t.name) > maxAround || t.kind == "article" && t.story.length > muchProse)
}

// asksForTopic reports whether the entity is what the page is one of. Its markup then says so throughout, which proves nothing of a list.
func (c *chooser) asksForTopic() bool {
	t := c.topic
	return t.offer > 0 && c.request.namedIn("product") || t.isStory() && c.request.namedIn("article") || c.request.namedIn(t.kind) && t.kind != "article"
}

// isSure reports whether the page both declares its topic and shows it.
func (t topic) isSure() bool {
	return t.kind == "product" && t.offer > 0 || t.kind == "job" || t.kind == "recipe" || t.kind == "article" && t.isStory()
}

func (t topic) reason() string {
	if t.isStory() && t.offer == 0 {
		return reasonProse
	}
	return reasonOne
}
