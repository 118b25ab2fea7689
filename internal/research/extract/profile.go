package extract

import (
	"math"
	"slices"

	"golang.org/x/net/html/atom"

	"errand/internal/research/extract/dom"
)

// A profile describes a group from a sample of its records.
type profile struct {
	richness   float64 // how much a record says that the others say differently
	regularity float64 // how alike the records are built, 0 to 1
	named      float64 // how well the best part serves as a name, 0 to 1
	linked     float64 // share of records with a link of their own
	pictured   float64
	priced     float64
	dated      float64
	led        float64 // share of records that open with a link, as a title does
	details    float64 // short values that nearly every record has, besides a heading
	prose      float64 // share of the text that is running text
	code       float64 // share that is program text
	nested     float64 // share of the pieces that are links in a list within the record
	controls   float64 // share of the text that labels form controls
}

const (
	sampleRecords = 16
	samplePieces  = 80
)

// A trait is a place that pieces take in records, with what was found there.
type trait struct {
	place   uint64
	repeat  int // earlier pieces in the same place of the same record
	values  []uint64
	length  int
	letters int
	image   bool
	code    bool
	listed  bool // its place is filled again in some record
	cell    bool
	early   bool // next to no text comes before it
	heading bool
	linked  bool
	prices  int
	dates   int
}

// spread yields up to limit indexes below n, evenly spaced. The jitter keeps it
// from falling in step with records that alternate.
func spread(n, limit int) []int {
	picks := make([]int, min(n, limit))
	for i := range picks {
		picks[i] = i * n / len(picks)
		if n >= 2*limit {
			picks[i] += i*i/2%2 ^ i/3%2
		}
	}
	return picks
}

func (c *chooser) describe(g *group) profile {
	sample := spread(len(g.members), sampleRecords)
	var (
		traits             []*trait
		index              = map[uint64]*trait{}
		repeats            = map[uint64]int{}
		links              []string
		total, labels      int
		chars, prose, code int
	)
	for _, i := range sample {
		clear(repeats)
		from, to := g.extent(i)
		linked := false
		for at := from; at < min(to, from+samplePieces); at++ {
			p := c.pieces[at]
			place := place(g.members[i], p.owner, g.span > 0)
			if g.kind.label != "" && at > from && c.pieces[at-1].isLabel() {
				place = hash(c.pieces[at-1].text)
			}
			key := mix(place, uint64(repeats[place]))
			t := index[key]
			if t == nil {
				t = &trait{values: make([]uint64, 0, len(sample)), place: place, repeat: repeats[place], image: p.image, code: isCode(p.owner), early: c.textLen(from, at) < 25, heading: p.owner.heading, linked: leadsAway(p.owner.link)}
				// Short plain children of a record are its cells, though nothing tells them apart.
				t.cell = p.owner.parent == g.members[i] && !t.linked && !p.isProse() && !inProse(p.owner)
				index[key], traits = t, append(traits, t)
				if t.repeat == 1 && (t.linked || inProse(p.owner)) {
					index[mix(place, 0)].listed = true
				}
			}
			if p.image && hasLetter(dom.Attr(p.owner.el, "alt")) {
				t.letters++
			}
			repeats[place]++
			t.note(p, c.typeOf(at))
			if !p.image {
				chars += len(p.text)
			}
			if isCode(p.owner) {
				code += len(p.text)
			}
			if p.isProse() || p.owner != g.members[i] && p.isBullet() {
				prose += len(p.text)
			}
			if total++; p.owner.control {
				labels++
			}
			if link := p.owner.link; !linked && leadsAway(link) && !slices.Contains(links, link) {
				links, linked = append(links, link), true
			}
		}
	}
	n := float64(len(sample))
	pr := profile{linked: float64(len(links)) / n, controls: float64(labels) / float64(total), prose: float64(prose) / float64(chars+1), code: float64(code) / float64(chars+1)}
	for _, t := range traits {
		count := float64(len(t.values))
		if t.linked && t.repeat > 1 && !t.image {
			pr.nested += count / float64(total)
		}
		if count < 2 {
			continue
		}
		// The chance that another record has it too, and that it then differs.
		shared, varied := (count-1)/(n-1), (float64(distinct(t.values))-1)/(count-1)
		pr.regularity += count * math.Sqrt(shared) / float64(total)
		pr.richness += count / n * math.Sqrt(shared) * (0.1 + 0.9*math.Sqrt(varied)) * t.weight() * t.novelty()
		pr.priced = max(pr.priced, float64(t.prices)/n)
		pr.dated = max(pr.dated, float64(t.dates)/n)
		if t.image {
			pr.pictured = max(pr.pictured, count/n*varied)
			pr.named = max(pr.named, 0.7*float64(t.letters)/n*varied)
		} else {
			pr.named = max(pr.named, float64(t.letters)/n*math.Sqrt(varied))
		}
		switch {
		case t.image || t.code || index[mix(t.place, 0)].listed || count < 0.75*n || varied < 0.2:
		case t.linked && (t.heading || t.early || pr.prose < 0.5):
			pr.led = max(pr.led, count/n*varied)
		case !t.heading && t.length/len(t.values) < proseLen/2:
			pr.details++
		}
	}
	return pr
}

// isCode reports whether n is a block of program text. One with links in it is a listing.
func isCode(n *node) bool { return n.el.DataAtom == atom.Pre && len(n.kids) == 0 }

// inProse reports whether n is a paragraph or a bullet point, or some words of one.
func inProse(n *node) bool {
	for inline(n.el) && n.parent != nil {
		n = n.parent
	}
	return n.el.DataAtom == atom.P || n.el.DataAtom == atom.Li
}

// place says where in a record an element stands, loosely enough to survive an extra class above it.
// A root that spans siblings is just the first of them.
func place(root, owner *node, spans bool) uint64 {
	depth := owner.depth - root.depth
	place := uint64(depth)
	for n, up := owner, 0; up <= depth; n, up = n.parent, up+1 {
		switch {
		case up == depth && !spans:
		case up == 0 || isCell(n.el) && up == depth-1:
			place = mix(place, n.look)
		default:
			place = mix(place, uint64(n.el.DataAtom))
		}
	}
	return place
}

func (t *trait) note(p piece, typ string) {
	t.values = append(t.values, hash(p.text))
	t.length += len(p.text)
	switch typ {
	case typePrice:
		t.prices++
	case typeDate:
		t.dates++
	}
	if !p.image && typ != typePrice && hasLetter(p.text) {
		t.letters++
	}
}

// weight is what one value here is worth: a price, a date or a picture is a
// fact; text counts for more with length, up to that of a headline.
func (t *trait) weight() float64 {
	switch {
	case t.image:
		return 0.8
	case 2*(t.prices+t.dates) > len(t.values):
		return 1.2
	}
	weight := 0.35 + min(float64(t.length)/float64(len(t.values)), 50)/50
	if t.heading {
		weight += 0.3
	}
	return weight
}

// novelty discounts a place filled again and again: that is a list inside the record, not more fields.
func (t *trait) novelty() float64 {
	if t.cell {
		return math.Pow(0.85, float64(t.repeat))
	}
	return math.Pow(0.4, float64(t.repeat))
}

func distinct(values []uint64) int {
	slices.Sort(values)
	count := 0
	for i := range values {
		if i == 0 || values[i] != values[i-1] {
			count++
		}
	}
	return count
}
