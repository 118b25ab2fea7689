package extract

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"errand/internal/research/extract/structured"
)

// A chooser ranks the groups of one page as its main list.
type chooser struct {
	*outline
	wish    wish
	subject string // what the page says that it is about
	english bool   // the language that the entity is taken to be in
	topic   topic
	types   []string // of each piece, once asked
}

func (d *document) chooser(w wish, subjects []structured.Subject) *chooser {
	o, subject := newOutline(d.root, d.tags), d.subject()
	english := (d.language == "" || strings.HasPrefix(d.language, "en")) && !strings.ContainsFunc(subject, func(r rune) bool { return r > unicode.MaxLatin1 && unicode.IsLetter(r) })
	c := &chooser{outline: o, wish: w, types: make([]string, len(o.pieces)), subject: subject, english: english}
	c.topic = c.findTopic(d, subjects)
	return c
}

const (
	// shortlist is how many groups are worth a close look.
	shortlist = 80
	// hopeless is how many times below the best score an estimate is not worth one.
	hopeless = 12
)

// rank returns the likeliest groups, the best first.
func (c *chooser) rank() []*group {
	groups := c.groups()
	for _, g := range groups {
		g.score = c.estimate(g)
	}
	byScore := func(a, b *group) int { return cmp.Compare(b.score, a.score) }
	slices.SortStableFunc(groups, byScore)
	// A large menu can be cut in so many ways that it would fill the shortlist alone.
	listed, menus, cuts := 0, 0, map[*node]int{}
	groups = slices.DeleteFunc(groups, func(g *group) bool {
		linksOnly := c.linksOnly(g)
		if cuts[g.scope]++; listed == shortlist || cuts[g.scope] > shortlist/6 || linksOnly && menus == shortlist/2 {
			return true
		}
		if linksOnly {
			menus++
		}
		listed++
		return false
	})
	top := 0.0
	for i, g := range groups {
		if g.score*hopeless < top && !c.wish.guides() {
			groups = groups[:i]
			break
		}
		g.profile = c.describe(g)
		if tableHeader(g.members[0].el) != "" {
			g.profile.richness++ // a header says that rows are records, however little their cells hold
		}
		g.score = c.size(g) * g.profile.quality() * c.relevance(g) * c.cohesion(g)
		top = max(top, g.score)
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
	richness := 0.4*pieces + min(float64(chars)/n/50, pieces)
	if c.linksOnly(g) {
		richness = min(richness, 1.5)
		return count(n, richness) * worth(richness) * c.groupStanding(g)
	}
	return count(n, richness) * worth(richness) * math.Sqrt(c.groupStanding(g))
}

// linksOnly reports whether nearly every piece of a group is a link of its own, as in a menu.
func (c *chooser) linksOnly(g *group) bool {
	links := 0
	for i := range g.members {
		from, to := g.extent(i)
		links += c.links[to] - c.links[from]
	}
	return 5*links >= 4*g.pieces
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
		best = max(best, beside) // no menu is this full, whatever its wrapper is called
	}
	return count(float64(len(g.members)), g.profile.richness) * best * purity * purity
}

// cohesion is lower for a group whose first or last few members stand far from the rest: they are a teaser box that shares the list's markup.
func (c *chooser) cohesion(g *group) float64 {
	cohesion, n := 1.0, len(g.members)
	for i := 1; i < n; i++ {
		_, end := g.extent(i - 1)
		few := min(i, n-i)
		if start := g.members[i].from; 4*few < n && g.members[i].parent != g.members[i-1].parent && (c.textLen(end, start) > maxGap || start-end > 25) {
			cohesion = 0.7
		}
	}
	return cohesion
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

// onlyYear tells "March 2024", an entry of an archive menu, from a record's date.
func onlyYear(text string) bool {
	first, last := strings.IndexAny(text, "0123456789"), strings.LastIndexAny(text, "0123456789")
	return last-first == 3 && (text[first] == '1' || text[first] == '2') && isDigit(text[first+1]) && isDigit(text[first+2])
}

func (c *chooser) typeOf(at int) string {
	if c.types[at] == "" {
		c.types[at] = typeText
		if p := c.pieces[at]; !p.image {
			if typ := textType(p.text); typ != typeDate || !onlyYear(p.text) {
				c.types[at] = typ
			}
		}
	}
	return c.types[at]
}
