package extract

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"errand/internal/research/extract/structured"
)

// A chooser ranks the groups of one page as its main list.
type chooser struct {
	*outline
	request request
	subject string // what the page says that it is about
	english bool   // the language that the entity is taken to be in
	topic   topic
	types   []string // of each piece, once asked
	ranked  []*group // the best first
}

func (d *document) chooser(req request, subjects []structured.Subject) *chooser {
	o, subject := newOutline(d.root, d.tags), d.subject()
	otherScript := strings.ContainsFunc(subject, func(r rune) bool { return r > unicode.MaxLatin1 && unicode.IsLetter(r) })
	english := (d.language == "" || strings.HasPrefix(d.language, "en")) && !otherScript
	c := &chooser{outline: o, request: req, types: make([]string, len(o.pieces)), subject: subject, english: english}
	c.rank()
	c.topic = c.findTopic(d, subjects)
	return c
}

const (
	// shortlist is how many groups are worth a close look.
	shortlist = 80
	// A large menu can be cut in so many ways that it would fill the shortlist alone.
	mostMenus    = shortlist / 2
	mostPerScope = shortlist / 6
	// maxScoreRatio is how many times below the best score an estimate is not worth a close look.
	maxScoreRatio = 12
)

// rank scores the likeliest groups, and orders them.
func (c *chooser) rank() {
	groups := c.groups()
	for _, g := range groups {
		g.score = c.estimate(g)
	}
	slices.SortStableFunc(groups, byScore)
	top, menus, perScope := 0.0, 0, map[*node]int{}
	for _, g := range groups {
		if len(c.ranked) == shortlist || g.score*maxScoreRatio < top && !c.request.guides() {
			break
		}
		perScope[g.scope]++
		linksOnly := c.linksOnly(g)
		if perScope[g.scope] > mostPerScope || linksOnly && menus == mostMenus {
			continue
		}
		if linksOnly {
			menus++
		}
		c.judge(g)
		c.ranked, top = append(c.ranked, g), max(top, g.score)
	}
	slices.SortStableFunc(c.ranked, byScore)
}

func byScore(a, b *group) int { return cmp.Compare(b.score, a.score) }

// estimate is a score that takes no look at the records, only at how many pieces and how much text they have.
func (c *chooser) estimate(g *group) float64 {
	const mostPieces, perPiece, menuRichness = 12, 0.4, 1.5
	n, chars := float64(len(g.members)), 0
	for i := range g.members {
		chars += c.textLen(g.extent(i))
	}
	pieces := min(float64(g.pieces)/n, mostPieces)
	richness := perPiece*pieces + min(float64(chars)/n/headlineLen, pieces)
	if c.linksOnly(g) {
		richness = min(richness, menuRichness)
		return countScore(n, richness) * richnessScore(richness) * c.groupStanding(g)
	}
	return countScore(n, richness) * richnessScore(richness) * math.Sqrt(c.groupStanding(g))
}

// judge gives g its profile and its score.
func (c *chooser) judge(g *group) {
	const regularityPower = 0.8
	g.profile = c.describe(g)
	if g.tabled() {
		g.profile.richness += underTableHeader.weight
	}
	p, s := g.profile, score{value: 1}
	s.times("count", countScore(float64(len(g.members)), p.richness))
	s.times("richness", richnessScore(p.richness+richerForLink.weight*p.linked))
	s.times("regularity", math.Pow(p.regularity, regularityPower))
	s.times("placement", c.placement(g))
	s.weigh(unnamedRecords, 1-p.named)
	s.weigh(unlinkedRecords, 1-p.linked)
	s.weigh(formLabels, p.controls)
	s.weigh(listsOfLinks, p.sectionLikeness())
	s.apply(rowsOfLinks, c.isTableOfLinks(g))
	s.weigh(partsOfLinks, g.sharingLinks())
	s.apply(distantMembers, c.hasDistantMembers(g))
	s.apply(pastPager, c.passesPager(g))
	c.weighRelevance(g, &s)
	g.score, g.terms = s.value, s.terms
}

// linksOnly reports whether nearly every piece of a group is a link of its own, as in a menu.
func (c *chooser) linksOnly(g *group) bool {
	links := 0
	for i := range g.members {
		from, to := g.extent(i)
		links += c.links[to] - c.links[from]
	}
	return float64(links) >= nearlyAll*float64(g.pieces)
}

// isTableOfLinks reports whether g is the rows of a table that only sets out links in columns.
func (c *chooser) isTableOfLinks(g *group) bool {
	const leastColumns = 3
	if cellCount(g.middle().el) < leastColumns || g.pieces < leastColumns*len(g.members) || !c.linksOnly(g) || g.profile.facts() {
		return false
	}
	header := headerRow(g.members[0].el)
	if header == nil {
		return true
	}
	endOfHeader := c.pieces[max(0, g.members[0].from-1)]
	return isLink(endOfHeader.owner.link) && !isHeaderRow(header, false) // it is only bold, and not tagged as one
}

// countScore is what n records prove. It grows more slowly than n, and the more so the
// thinner they are, since tags and menu entries come by the hundred.
func countScore(n, richness float64) float64 {
	const (
		plenty       = 40  // records, past which the curve flattens
		thinRichness = 0.6 // that of one short link
	)
	fullness := min(1, max(0, richness-thinRichness))
	return math.Pow(min(n-0.5, plenty), 0.5+0.25*fullness) * math.Pow(max(n/plenty, 1), 0.15+0.5*fullness)
}

// richnessScore rises steeply at first, since one value is no record, and then slowly,
// so that a row of cards is worth less than its cards.
func richnessScore(richness float64) float64 {
	return richness * richness / math.Pow(richness+2, 1.5)
}

// placement is the standing of a group's best-placed members. Members in a worse
// place count against it: it has swept up a side box.
func (c *chooser) placement(g *group) float64 {
	sample := spread(len(g.members), 4*sampleRecords)
	best, sum := 0.0, 0.0
	for _, i := range sample {
		standing := c.standing(g.members[i].parent)
		best, sum = max(best, standing), sum+standing
	}
	purity := sum / float64(len(sample)) / best
	if fullDespiteName.on() && g.profile.full() && best > offTopic {
		best = c.standingDespiteName(g, best)
	}
	return best * purity * purity
}

// standingDespiteName raises the standing of records that no menu or filter has. Within <main>, such a name
// is only that of a layout: "facets-vertical" holds the filters and the results.
func (c *chooser) standingDespiteName(g *group, standing float64) float64 {
	if standing == boilerplate && c.landmark != nil && c.landmark.contains(g.scope) {
		return content
	}
	return max(standing, beside)
}

// sharingLinks is the share of members that stand in the same link as a neighbour.
func (g *group) sharingLinks() float64 {
	pairs := 0
	for i, m := range g.members[1:] {
		if before := g.members[i]; m.parent == before.parent && isLink(m.parent.link) {
			pairs++
		}
	}
	return min(1, 2*float64(pairs)/float64(len(g.members)))
}

// hasDistantMembers reports whether a group's first or last few members stand far from the rest.
func (c *chooser) hasDistantMembers(g *group) bool {
	const farPieces = 25
	n := len(g.members)
	for i := 1; i < n; i++ {
		_, end := g.extent(i - 1)
		start := g.members[i].from
		nearAnEnd := 4*min(i, n-i) < n
		far := c.textLen(end, start) > maxGap || start-end > farPieces
		if nearAnEnd && far && g.members[i].parent != g.members[i-1].parent {
			return true
		}
	}
	return false
}

// passesPager reports whether some members of a group come after the page numbers that end most of it.
func (c *chooser) passesPager(g *group) bool {
	for i := len(g.members)/2 + 1; i < len(g.members); i++ {
		if _, end := g.extent(i - 1); g.members[i].parent != g.members[i-1].parent && c.hasPager(end, g.members[i].from) {
			return true
		}
	}
	return false
}

// endsInPager reports whether page numbers follow g.
func (c *chooser) endsInPager(g *group) bool {
	_, to := g.stretch()
	return c.hasPager(to, min(len(c.pieces), to+nearPieces))
}

// hasPager reports whether a range of pieces has a number and then a link to the next number.
func (c *chooser) hasPager(from, to int) bool {
	for at := from + 1; at < to; at++ {
		if p := c.pieces[at]; isLink(p.owner.link) && isDigit(p.text[0]) {
			if n, err := strconv.Atoi(p.text); err == nil && c.pieces[at-1].text == strconv.Itoa(n-1) {
				return true
			}
		}
	}
	return false
}

// groupStanding is the standing of a typical member.
func (c *chooser) groupStanding(g *group) float64 { return c.standing(g.middle().parent) }

// onlyYear tells "March 2024", an entry of an archive menu, from a record's date.
func onlyYear(text string) bool {
	digits := strings.TrimFunc(text, func(r rune) bool { return r < '0' || r > '9' })
	return len(digits) == 4 && (digits[0] == '1' || digits[0] == '2') && isDigit(digits[1]) && isDigit(digits[2])
}

func (c *chooser) typeOf(at int) string {
	if c.types[at] == "" {
		c.types[at] = c.pieces[at].valueType()
	}
	return c.types[at]
}

func (p piece) valueType() string {
	if p.image {
		return typeText
	}
	typ := textType(p.text)
	switch {
	case typ == typeDate && onlyYear(p.text):
		return typeText
	case typ == typeText && datedLines.on() && p.owner.link == "" && len(p.text) < proseLen && hasDigit(p.text) && splitLine(p.text).date != "":
		return typeDate
	}
	return typ
}
