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
const shortlist = 80

// rank returns the likeliest groups, the best first.
func (c *chooser) rank() []*group {
	groups := c.groups()
	for _, g := range groups {
		g.score = c.estimate(g)
	}
	byScore := func(a, b *group) int { return cmp.Compare(b.score, a.score) }
	slices.SortStableFunc(groups, byScore)
	// A large menu can be cut in so many ways that it would fill the shortlist alone.
	listed, cuts := 0, map[*node]int{}
	groups = slices.DeleteFunc(groups, func(g *group) bool {
		if cuts[g.scope]++; listed == shortlist || cuts[g.scope] > shortlist/6 {
			return true
		}
		listed++
		return false
	})
	for _, g := range groups {
		g.profile = c.describe(g)
		g.score = c.size(g) * g.profile.quality() * c.relevance(g)
	}
	slices.SortStableFunc(groups, byScore)
	return groups
}

// estimate is a score that takes no look at the records.
func (c *chooser) estimate(g *group) float64 {
	n, chars, plain := float64(len(g.members)), 0, 0
	for i := range g.members {
		from, to := g.extent(i)
		chars, plain = chars+c.textLen(from, to), plain+c.plainLen(from, to)
	}
	pieces := min(float64(g.pieces)/n, 12)
	richness := 0.4*pieces + min(float64(chars)/n/50, pieces)
	if plain == 0 { // nothing but links
		richness = min(richness, 1.5)
		return count(n, richness) * worth(richness) * c.groupStanding(g)
	}
	return count(n, richness) * worth(richness) * math.Sqrt(c.groupStanding(g))
}

// count is what n records prove. It grows more slowly than n, and the more so the
// thinner they are, since tags and menu entries come by the hundred.
func count(n, richness float64) float64 {
	const plenty = 40
	body := min(1, max(0, richness-0.6))
	return math.Pow(min(n-0.5, plenty), 0.5+0.25*body) * math.Pow(max(n/plenty, 1), 0.15+0.5*body)
}

// size weighs a group by its count and its place. Members in a worse place than the
// rest count against it: it has swept up a side box.
func (c *chooser) size(g *group) float64 {
	sample := spread(len(g.members), 4*sampleRecords)
	best, sum := 0.0, 0.0
	for _, i := range sample {
		standing := c.standing(g.members[i].parent)
		best, sum = max(best, standing), sum+standing
	}
	purity := sum / float64(len(sample)) / best
	if g.profile.full() && best > tangent {
		best = max(best, concealed) // no menu is this full, whatever its wrapper is called
	}
	return count(float64(len(g.members)), g.profile.richness) * best * purity * purity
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

// facts reports whether records carry what menus and paragraphs do not.
func (p profile) facts() bool { return p.priced >= 0.5 || p.dated >= 0.5 }

func (p profile) full() bool { return p.facts() && p.richness >= 2 }

// own is low for records that are mere sections, each a list of links under a caption.
func (p profile) own() float64 {
	if p.led >= 0.6 || p.facts() {
		return min(1, 1.8-1.6*p.nested)
	}
	return max(0.2, 1-1.8*p.nested)
}

func (p profile) quality() float64 {
	return worth(p.richness+0.5*p.linked) * math.Pow(p.regularity, 0.8) * (0.15 + 0.85*p.named) * (0.6 + 0.4*p.linked) * (1 - 0.7*p.controls) *
		p.own()
}

// relevance weighs what the page says about a group against what the caller asked for.
func (c *chooser) relevance(g *group) float64 {
	first, last := g.members[0], g.members[len(g.members)-1]
	relevance := 1.0
	switch g.wanted = c.wish.spokenOf(c.label(g, first)) || c.recordsSpeakOf(g); {
	case first.parent != last.parent && first.look != last.look && c.wish.spokenOf(c.label(g, first)) != c.wish.spokenOf(c.label(g, last)):
		relevance = 0.8 // two lists run together, and only one is wanted
	case g.wanted:
		relevance = 1.5
	case c.wish.rivalled(c.headingAbove(first.from)):
		relevance = 0.65
	}
	relevance *= c.guided(g)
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
	if len(c.wish.wanted)+len(c.wish.refused) == 0 {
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
			b.WriteString(attr(n.el, name) + " ")
		}
	}
	if g.pieces > len(g.members) { // a bare link to /jobs/ruby is as likely a menu entry
		b.WriteString(c.pieces[first.from].owner.link + " ")
	}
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
