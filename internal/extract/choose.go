package extract

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// A chooser ranks the groups of one page as its main list.
type chooser struct {
	*outline
	wish    wish
	subject string   // what the page says that it is about
	types   []string // of each piece, once asked
}

func (d *document) chooser(w wish) *chooser {
	o := newOutline(d.root)
	return &chooser{outline: o, wish: w, types: make([]string, len(o.pieces)), subject: d.subject()}
}

// shortlist is how many groups are worth a close look.
const shortlist = 60

// rank returns the likeliest groups, the best first.
func (c *chooser) rank() []*group {
	groups := c.groups()
	for _, g := range groups {
		g.score = c.estimate(g)
	}
	byScore := func(a, b *group) int { return cmp.Compare(b.score, a.score) }
	slices.SortStableFunc(groups, byScore)
	groups = groups[:min(len(groups), shortlist)]
	for _, g := range groups {
		g.profile = c.describe(g)
		g.score = c.size(g) * g.profile.quality() * c.relevance(g)
	}
	slices.SortStableFunc(groups, byScore)
	return groups
}

// estimate is a score that takes no look at the records.
func (c *chooser) estimate(g *group) float64 {
	n, chars := float64(len(g.members)), 0
	for i := range g.members {
		chars += c.textLen(g.extent(i))
	}
	pieces := min(float64(g.pieces)/n, 12)
	return math.Pow(n, 0.65) * worth(0.4*pieces+min(float64(chars)/n/50, pieces)) * c.groupStanding(g)
}

// size grows more slowly than the count, so that a long index of links does not beat a page of full records.
// Members in a worse place than the rest count against the group: it has swept up a side box.
func (c *chooser) size(g *group) float64 {
	sample := spread(len(g.members), 4*sampleRecords)
	best, sum := 0.0, 0.0
	for _, i := range sample {
		standing := c.standing(g.members[i].parent)
		best, sum = max(best, standing), sum+standing
	}
	purity := sum / float64(len(sample)) / best
	// The thinner the records, the less one more of them proves: tags and swatches come by the hundred.
	growth := 0.5 + 0.25*min(1, g.profile.richness/1.5)
	return math.Pow(float64(len(g.members))-0.5, growth) * best * purity * purity
}

// groupStanding is the standing of a typical member.
func (c *chooser) groupStanding(g *group) float64 {
	return c.standing(g.members[len(g.members)/2].parent)
}

// worth rises steeply at first, since one value is no record, and then slowly,
// so that a row of cards is worth less than its cards.
func worth(richness float64) float64 {
	return richness * richness / math.Pow(richness+2, 1.5)
}

func (p profile) quality() float64 {
	return worth(p.richness+0.5*p.linked) * math.Pow(p.regularity, 0.8) * (0.15 + 0.85*p.named) * (0.6 + 0.4*p.linked) * (1 - 0.7*p.controls)
}

// relevance weighs what the page says about a group against what the caller asked for.
func (c *chooser) relevance(g *group) float64 {
	heading := c.headingAbove(g.members[0].from)
	label := heading + " " + c.markupWords(g)
	relevance := 1.0
	if g.wanted = c.wish.spokenOf(label) || c.recordsSpeakOf(g); g.wanted {
		relevance = 1.5
	}
	if len(c.wish.wanted)+len(c.wish.refused) > 0 {
		relevance *= c.guided(g)
	}
	if sideHeading(heading) && mentions(heading, c.wish.wanted) == 0 {
		relevance *= beside
	}
	switch c.wish.expects() {
	case typePrice:
		relevance *= 0.6 + 0.8*g.profile.priced
	case typeDate:
		relevance *= 0.8 + 0.4*g.profile.dated
	}
	return relevance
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
	wanted, refused := 1.0, 0.0
	for _, m := range []*node{g.members[0], g.members[len(g.members)-1]} {
		section := &group{scope: m.parent, members: m.parent.kids}
		if m.parent == g.scope {
			section = g
		}
		label := c.headingAbove(section.members[0].from) + " " + c.markupWords(section)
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

// markupWords are the names that the page's author gave to a group and its surroundings.
func (c *chooser) markupWords(g *group) string {
	var b strings.Builder
	first := g.members[0]
	around := []*node{first, c.pieces[first.from].owner}
	if len(first.kids) > 0 {
		around = append(around, first.kids[0])
	}
	for n := first.parent; n.parent != nil && len(around) < 6; n = n.parent {
		around = append(around, n)
	}
	for _, n := range around {
		for _, name := range []string{"class", "id", "itemtype", "data-testid", "aria-label"} {
			b.WriteString(attr(n.el, name) + " ")
		}
	}
	b.WriteString(c.pieces[first.from].owner.link + " ")
	b.WriteString(tableHeader(first.el))
	return b.String()
}

func (c *chooser) typeOf(at int) string {
	if c.types[at] == "" {
		c.types[at] = typeText
		if p := c.pieces[at]; !p.image {
			c.types[at] = textType(p.text)
		}
	}
	return c.types[at]
}
