package extract

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/html/atom"

	"errand/internal/base/value"
	"errand/internal/research/extract/dom"
)

// The numbers that open the headings of a ranking: "3. ", "#3 ", "Tip 3: ", or else a bare "3 ".
const (
	markedRank = `^\s*(?:\pL+\.? ?)?(?:#\d{1,3}\b|\d{1,3}\s?[.:\x29–—-](?:\D|$))`
	bareRank   = `^\s*\d{1,3}\s`
	noQuestion = `^[^?]*$`
)

var rankPrefix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((?:\pL+\.? ?)?#?)(\d{1,3})(\s?[.:)–—-]\s*|\s+|$)`)
})

// cutRank parts "3. Kestrel Optics" into 3 and the name. It is marked if more than a space sets the number apart.
func cutRank(text string) (rank int, name string, marked bool) {
	const longestPrefix = 24
	opening := text[:min(len(text), longestPrefix)]
	if !hasDigit(opening) {
		return 0, text, false
	}
	m := rankPrefix().FindStringSubmatch(opening)
	if m == nil {
		return 0, text, false
	}
	lead, mark, name := m[1], dom.Tidy(m[3]), text[len(m[0]):]
	marked = mark != "" || lead != "" && lead[len(lead)-1] == '#'
	goesOn := name != "" && isDigit(name[0]) && mark == m[3] // 3.5, 10:30
	day := value.FindDay(opening)
	if goesOn || !marked && lead != "" || day.End > 0 && day.Start <= len(lead) {
		return 0, text, false
	}
	rank, _ = strconv.Atoi(m[2])
	return rank, name, marked
}

// leastRanked is the fewest numbered headings that make a ranking.
const leastRanked = 3

// ranking returns the numbered chapters of an article such as "The 15 best agencies", if that is what
// the page is. Their text is free, so no group of like elements finds them or tells them from its other chapters.
func (c *chooser) ranking() *group {
	if !numberedHeadings.on() || c.request.guides() || !c.mayRankEntity() {
		return nil
	}
	g := c.numberedHeadings()
	if g == nil && countedHeadings.on() {
		g = c.countedHeadings()
	}
	if g == nil {
		return nil
	}
	from, to := g.members[0].from, g.members[len(g.members)-1].to
	to = min(len(c.pieces), to+(to-from)/len(g.members)) // with a chapter's worth after the last heading
	const leastShare = 0.25                              // of the content, whose introduction and advice can be long
	if float64(c.textLen(from, to)) < leastShare*float64(c.contentLen()) {
		return nil
	}
	if cards := c.template(g); cards != nil {
		c.preferToTheirParts(cards)
		return nil
	}
	g.score = goodScore
	if len(c.ranked) > 0 {
		g.score = max(g.score, c.ranked[0].score)
	}
	return g
}

// mayRankEntity reports whether the things that an article ranks could be the entity.
// Pages call goods and firms by a thousand names, but a job or an event by few.
func (c *chooser) mayRankEntity() bool {
	anyName := c.request.namedIn("product") || c.request.namedIn("company")
	return c.request.namedIn(c.subject) && !c.request.namedIn("article") || !c.request.common() || anyName && c.announcesList()
}

// numberedHeadings returns the longest series of like headings whose numbers count up or down.
func (c *chooser) numberedHeadings() *group {
	type series struct {
		members    []*node
		last, step int
		marked     bool
	}
	var (
		longest series // by the stretch of the page that it covers, since each chapter may number its own points
		reach   int
		open    = map[atom.Atom]*series{}
	)
	for _, n := range c.nodes[1:] {
		opening := c.pieces[n.from]
		boldLine := n.el.DataAtom == atom.P && dom.Emphasis(opening.owner.el) && len(opening.text) < proseLen
		if !dom.Heading(n.el) && !boldLine {
			continue
		}
		rank, name, marked := cutRank(dom.Text(n.el))
		if rank == 0 || name == "" || !c.headsContent(n) {
			continue
		}
		const mostSkipped = 2 // authors miscount, and style a heading wrongly
		s := open[n.el.DataAtom]
		if s == nil || marked != s.marked || rank == s.last || max(rank-s.last, s.last-rank) > mostSkipped || (rank-s.last)*s.step < 0 {
			s = &series{marked: marked, last: rank}
			open[n.el.DataAtom] = s
		}
		s.members, s.step, s.last = append(s.members, n), rank-s.last, rank
		if covered := n.from - s.members[0].from; covered > reach && len(s.members) >= leastRanked {
			longest, reach = *s, covered
		}
	}
	const mostRanks = 100 // higher numbers count a series' issues or episodes
	switch {
	case longest.members == nil, longest.last > mostRanks && !c.announcesList():
		return nil
	case longest.marked:
		return chapters(longest.members, markedRank)
	}
	return chapters(longest.members, bareRank)
}

// countedHeadings returns the headings of a level that has about as many as the page's own heading promises: "The 7 biggest trends".
func (c *chooser) countedHeadings() *group {
	const mostPromised, mostBesides = 99, 2 // besides them come an introduction and a conclusion
	promised := 0
	for word := range strings.FieldsSeq(c.topic.name) {
		n, err := strconv.Atoi(word)
		if err == nil && n > leastRanked && n <= mostPromised {
			promised = n
			break
		}
	}
	if promised == 0 {
		return nil
	}
	for _, level := range []atom.Atom{atom.H2, atom.H3} {
		var members []*node
		for _, n := range c.nodes {
			inText := n.el.DataAtom == level && n.from >= c.topic.heading.to && c.headsContent(n)
			if inText && !strings.Contains(dom.Text(n.el), "?") && c.proseIn(n.to, min(len(c.pieces), n.to+nearPieces)) > 0 {
				members = append(members, n)
			}
		}
		if len(members) >= promised && len(members) <= promised+mostBesides {
			return chapters(members, noQuestion)
		}
	}
	return nil
}

// headsContent reports whether a heading stands in the content, or in the <header> of some.
func (c *chooser) headsContent(n *node) bool {
	wrapped := n.parent.to == n.to && n.parent.parent != nil
	return c.standing(n) == content || wrapped && c.standing(n.parent.parent) == content
}

// chapters makes a group of headings, each with what follows it.
func chapters(members []*node, pattern string) *group {
	g := &group{kind: kind{pattern: pattern}, scope: commonAncestor(members[0], members[len(members)-1]), members: members, span: 1}
	for i, m := range members {
		if i+1 < len(members) && members[i+1].parent == m.parent {
			g.span = max(g.span, members[i+1].nth-m.nth)
		} else if m.parent != g.scope {
			g.span = max(g.span, len(m.parent.kids)-m.nth)
		}
	}
	return g
}

// template returns a good group that is the same records as cards, which it reads better, or nil.
func (c *chooser) template(ranking *group) *group {
	const goodGroups = 5
	at := slices.IndexFunc(c.ranked[:min(len(c.ranked), goodGroups)], func(g *group) bool {
		p := g.profile
		cards := g.span == 0 && p.regularity >= regular && (p.facts() || p.prose < half && (p.details >= 1 || p.hasPictures()))
		// Adverts may stand among the cards.
		return cards && len(g.members) >= len(ranking.members) && len(g.members) <= 2*len(ranking.members) && holdsOneEach(g.members, ranking.members)
	})
	if at < 0 {
		return nil
	}
	return c.ranked[at]
}

// preferToTheirParts marks down the longer lists within a ranking's cards, such as each one's table of figures.
func (c *chooser) preferToTheirParts(cards *group) {
	from, to := cards.stretch()
	for _, g := range c.ranked {
		start, end := g.stretch()
		s := score{g.score, g.terms}
		s.apply(partsOfRanked, from <= start && end <= to && len(g.members) > 2*len(cards.members))
		g.score, g.terms = s.value, s.terms
	}
	slices.SortStableFunc(c.ranked, byScore)
}

// holdsOneEach reports whether each of inner is in a member of outer that is its own. Both are in document order.
func holdsOneEach(outer, inner []*node) bool {
	for _, m := range outer {
		if len(inner) > 0 && m.contains(inner[0]) {
			inner = inner[1:]
		}
	}
	return len(inner) == 0
}
