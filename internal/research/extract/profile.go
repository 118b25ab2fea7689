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
	linkLed    float64 // share of records that open with a link, as a title does
	details    float64 // short values that nearly every record has, besides a heading
	prose      float64 // share of the text that is running text
	code       float64 // share that is program text
	nested     float64 // share of the pieces that are links in a list within the record
	controls   float64 // share of the text that labels form controls
}

// Levels of a profile's measures.
const (
	oneValue    = 1.2 // the richness of one price, or of one headline
	twoValues   = 2
	regular     = 0.75
	veryRegular = 0.9
	// headlineLen is the length, in bytes, at which a text counts in full.
	headlineLen = 50
)

// facts reports whether records carry what menus and paragraphs do not.
func (p profile) facts() bool { return p.priced >= half || p.dated >= half }

func (p profile) full() bool        { return p.facts() && p.richness >= twoValues }
func (p profile) linkFirst() bool   { return p.linkLed >= most }
func (p profile) hasPictures() bool { return p.pictured >= most }

// wordy reports whether over a third of the records' text is running text.
func (p profile) wordy() bool { return p.prose > 0.35 }

// sectionLikeness is how far, from 0 to 1, the records are mere sections, each a list of links under a caption.
// A record with a title or facts of its own may be half links, as with tags.
func (p profile) sectionLikeness() float64 {
	const mostlyLinks = 0.44
	if p.linkFirst() || p.facts() {
		return max(0, 2*p.nested-1)
	}
	return min(1, p.nested/mostlyLinks)
}

const (
	sampleRecords = 16
	samplePieces  = 80
)

// A position is a place that pieces take in records, with what was found there.
type position struct {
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

// A survey gathers what a sample of a group's records hold.
type survey struct {
	records            int
	positions          []*position
	byKey              map[uint64]*position
	links              []string // one that is its own from each record
	pieces, labels     int
	chars, prose, code int
}

func (c *chooser) describe(g *group) profile {
	s, repeats := survey{byKey: map[uint64]*position{}}, map[uint64]int{}
	for _, i := range spread(len(g.members), sampleRecords) {
		clear(repeats)
		s.records++
		root, linked := g.members[i], false
		from, to := g.extent(i)
		for at := from; at < min(to, from+samplePieces); at++ {
			p := c.pieces[at]
			place := place(root, p.owner, g.span > 0)
			if g.kind.label != "" && at > from && c.pieces[at-1].isLabel() {
				place = hash(c.pieces[at-1].text)
			}
			s.position(place, repeats[place], p, root, c.textLen(from, at)).note(p, c.typeOf(at))
			repeats[place]++
			s.count(p, root)
			if link := p.owner.link; !linked && isLink(link) && !slices.Contains(s.links, link) {
				s.links, linked = append(s.links, link), true
			}
		}
	}
	return s.profile()
}

// position finds or makes the position of a piece that follows so much text in the record at root.
func (s *survey) position(place uint64, repeat int, p piece, root *node, textBefore int) *position {
	key := mix(place, uint64(repeat))
	if known := s.byKey[key]; known != nil {
		return known
	}
	t := &position{
		values: make([]uint64, 0, sampleRecords), place: place, repeat: repeat,
		image: p.image, code: isCode(p.owner), early: textBefore <= maxAround, heading: p.owner.heading, linked: isLink(p.owner.link),
	}
	// Short plain children of a record are its cells, though nothing tells them apart.
	t.cell = p.owner.parent == root && !t.linked && !p.isProse() && !inProse(p.owner)
	s.byKey[key], s.positions = t, append(s.positions, t)
	if repeat == 1 && (t.linked || inProse(p.owner)) {
		s.byKey[mix(place, 0)].listed = true
	}
	return t
}

func (s *survey) count(p piece, root *node) {
	s.pieces++
	if p.owner.control {
		s.labels++
	}
	if p.image {
		return
	}
	s.chars += len(p.text)
	if isCode(p.owner) {
		s.code += len(p.text)
	}
	if p.isProse() || p.owner != root && p.isBullet() {
		s.prose += len(p.text)
	}
}

func (s *survey) profile() profile {
	const (
		constantWorth = 0.1 // of a value that is the same in every record
		altWorth      = 0.7 // of a picture's text as a name
		leastVariety  = 0.2
	)
	n, pieces, chars := float64(s.records), float64(s.pieces), float64(s.chars+1)
	pr := profile{linked: float64(len(s.links)) / n, controls: float64(s.labels) / pieces, prose: float64(s.prose) / chars, code: float64(s.code) / chars}
	for _, t := range s.positions {
		count := float64(len(t.values))
		if t.linked && t.repeat > 1 && !t.image {
			pr.nested += count / pieces
		}
		if count < 2 {
			continue
		}
		// The chance that another record has it too, and that it then differs.
		shared, varied := (count-1)/(n-1), (float64(distinct(t.values))-1)/(count-1)
		pr.regularity += count * math.Sqrt(shared) / pieces
		pr.richness += count / n * math.Sqrt(shared) * (constantWorth + (1-constantWorth)*math.Sqrt(varied)) * t.weight() * t.novelty()
		pr.priced = max(pr.priced, float64(t.prices)/n)
		pr.dated = max(pr.dated, float64(t.dates)/n)
		if t.image {
			pr.pictured = max(pr.pictured, count/n*varied)
			pr.named = max(pr.named, altWorth*float64(t.letters)/n*varied)
			continue
		}
		pr.named = max(pr.named, float64(t.letters)/n*math.Sqrt(varied))
		isField := !t.code && !s.byKey[mix(t.place, 0)].listed && count >= regular*n && varied >= leastVariety
		switch {
		case !isField:
		case t.linked && (t.heading || t.early || pr.prose < half):
			pr.linkLed = max(pr.linkLed, count/n*varied)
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
	for dom.Inline(n.el) && n.parent != nil {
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

func (t *position) note(p piece, typ string) {
	t.values = append(t.values, hash(p.text))
	t.length += len(p.text)
	switch typ {
	case typePrice:
		t.prices++
	case typeDate:
		t.dates++
	}
	if p.image && hasLetter(dom.Attr(p.owner.el, "alt")) || !p.image && typ != typePrice && hasLetter(p.text) {
		t.letters++
	}
}

// weight is what one value here is worth: a price, a date or a picture is a
// fact; text counts for more with length, up to that of a headline.
func (t *position) weight() float64 {
	const picture, anyText, heading = 0.8, 0.35, 0.3
	switch {
	case t.image:
		return picture
	case 2*(t.prices+t.dates) > len(t.values):
		return oneValue
	}
	weight := anyText + min(float64(t.length)/float64(len(t.values))/headlineLen, 1)
	if t.heading {
		weight += heading
	}
	return weight
}

// novelty discounts a place filled again and again: that is a list inside the record, not more fields.
func (t *position) novelty() float64 {
	const nextCell, nextItem = 0.85, 0.4
	if t.cell {
		return math.Pow(nextCell, float64(t.repeat))
	}
	return math.Pow(nextItem, float64(t.repeat))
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
