package extract

import (
	"cmp"
	"slices"

	"golang.org/x/net/html/atom"

	"errand/internal/research/extract/dom"
)

// A group is a set of elements that may be the records of a list.
type group struct {
	kind    kind
	scope   *node   // the lowest element that holds them all
	members []*node // in document order
	span    int     // siblings after each member that belong to its record
	lifted  bool    // members are the scope's children that hold an element of kind,
	lead    string  // which this selects
	pieces  int
	score   float64
	terms   []term // of the score
	wanted  bool   // the page calls it by the entity's name
	profile profile
	refusal refusal // once it has been considered
}

// A kind is a way to say "elements like this one": a tag with a class, or,
// where class is empty, a tag under a like parent.
type kind struct {
	id      uint64
	class   string
	label   string // the words that it opens with, where the markup tells nothing
	pattern string // a regular expression that its text matches, likewise
	depth   int    // 0 for any
	loose   bool   // any element of the tag with several pieces, whatever its parents are called
	nests   bool   // one inside another is the next record: a reply, or a tag left open
}

// groups proposes every set of like elements, at each level that holds two or
// more of them. So a grid is proposed row by row, section by section and whole.
func (o *outline) groups() []*group {
	found := groupSet{outline: o, seen: map[[4]int]bool{}}
	for _, alike := range o.kinds() {
		if len(alike.members) > 1 {
			found.addScopes(alike.kind, alike.members)
		}
		if len(alike.frames) > 0 && len(alike.frames)+len(alike.members) > 2 {
			found.addNested(alike)
		}
	}
	for _, n := range o.nodes {
		found.addLabelled(n)
	}
	return found.groups
}

// alike are the elements of one kind. Those with another inside them are usually just frames.
type alike struct {
	kind            kind
	members, frames []*node
}

// kinds sorts the elements by kind, outer elements' kinds first.
func (o *outline) kinds() []alike {
	all := make([]alike, 0, len(o.nodes))
	index := make(map[uint64]int, len(o.nodes))
	add := func(k kind, n *node) {
		key := mix(k.id, uint64(k.depth))
		i, ok := index[key]
		if !ok {
			i, index[key] = len(all), len(all)
			all = append(all, alike{kind: k})
		}
		members := all[i].members
		if last := len(members) - 1; last >= 0 && members[last].contains(n) {
			all[i].frames, members = append(all[i].frames, members[last]), members[:last]
		}
		all[i].members = append(members, n)
	}
	var lineage []uint64 // by depth: the tags from the nearest classed ancestor down
	for _, n := range o.nodes {
		tag, below := hash(n.el.Data), uint64(0)
		if n.parent != nil {
			below = mix(lineage[n.depth-1], tag)
		}
		lineage = append(lineage[:n.depth], below)
		if n.class != "" && !tablePart(n) {
			lineage[n.depth] = n.look
		}
		if n.parent == nil || o.textLen(n.from, n.to) == 0 && n.el.DataAtom != atom.Img && n.link == "" {
			continue
		}
		if n.el.DataAtom == atom.Tr && (n.parent.el.DataAtom == atom.Tfoot || n.nth < 2 && isHeaderRow(n.el, true)) {
			continue
		}
		for class := range classes(classList(n.el)) {
			id := mix(tag, hash(class))
			add(kind{id: id, class: class, depth: n.depth}, n)
			add(kind{id: id, class: class}, n)
		}
		add(kind{id: below, depth: n.depth}, n)
		if n.class == "" && n.to-n.from > 1 {
			add(kind{id: tag, depth: n.depth, loose: true}, n)
		}
	}
	return all
}

func tablePart(n *node) bool { return n.el.DataAtom == atom.Tr || n.el.DataAtom == atom.Tbody }

type groupSet struct {
	*outline
	groups []*group
	seen   map[[4]int]bool
}

// addScopes adds the members under each element where two of them meet.
func (s *groupSet) addScopes(k kind, members []*node) {
	scope := commonAncestor(members[0], members[len(members)-1])
	s.add(group{kind: k, scope: scope, members: members})
	if members[0].parent == scope && k.depth > 0 {
		s.addSpans(group{kind: k, scope: scope, members: members})
		return
	}
	var branches []*node
	for start := 0; start < len(members); {
		branch := members[start]
		for branch.parent != scope {
			branch = branch.parent
		}
		end := start + 1
		for end < len(members) && branch.contains(members[end]) {
			end++
		}
		if end-start > 1 {
			s.addScopes(k, members[start:end])
		}
		branches, start = append(branches, branch), end
	}
	if 2*len(branches) <= len(members) && k.depth > 0 && !dom.Inline(members[0].el) {
		s.addSpans(group{kind: k, scope: scope, members: members}) // a glossary with a <dl> for each letter
	}
	if len(branches) == len(members) && k.depth > 0 {
		lead := simpleSelector(members[0].el, k.class)
		if parent := members[0].parent; k.class == "" && parent != branches[0] {
			lead = simpleSelector(parent.el, parent.class) + " > " + lead
		}
		s.addSpans(group{kind: k, scope: scope, members: branches, lifted: true, lead: lead})
	}
}

// addNested adds the frames as records too, if each has content of its own before the next.
func (s *groupSet) addNested(a alike) {
	members := slices.Concat(a.frames, a.members)
	slices.SortFunc(members, func(a, b *node) int { return cmp.Compare(a.from, b.from) })
	for i, m := range members[1:] {
		if m.from-members[i].from < 2 {
			return
		}
	}
	a.kind.nests = true
	s.add(group{kind: a.kind, scope: commonAncestor(members[0].parent, members[len(members)-1]), members: members})
}

// maxSpan is the most siblings that follow a record's first element.
const maxSpan = 12

// addSpans adds g again with each record running on to the next, when much the
// same stands between all of them: <dt> and <dd>, a heading and its paragraphs.
func (s *groupSet) addSpans(g group) {
	if g.kind.loose {
		return // no selector tells these from what stands between them
	}
	gaps, filled := make([]int, 0, len(g.members)), 0
	for i, m := range g.members[1:] {
		before := g.members[i]
		if m.parent != before.parent {
			continue
		}
		if m.from > before.to && !s.titledAlike(before, m.parent.kids[m.nth-1]) {
			filled++
		}
		gaps = append(gaps, m.nth-before.nth-1)
	}
	if 2*len(gaps) < len(g.members) {
		return
	}
	slices.Sort(gaps)
	usual := gaps[len(gaps)/2]
	if filled*10 < len(gaps)*7 || usual > maxSpan {
		return
	}
	g.span = min(gaps[len(gaps)*9/10], 2*usual+1) + 1
	s.add(g)
}

// titledAlike reports whether two elements open with like headings that link to different pages, and so are two records.
func (o *outline) titledAlike(a, b *node) bool {
	title := func(n *node) *node {
		for _, p := range o.pieces[n.from:min(n.to, n.from+4)] {
			if p.owner.heading && p.owner.link != "" {
				return p.owner
			}
		}
		return nil
	}
	x, y := title(a), title(b)
	return x != nil && y != nil && x.link != y.link && x.look == y.look && x.parent.el.Data == y.parent.el.Data
}

// addLabelled adds records written as a run of like lines, "Title: …", "Closes: …",
// where only the return of the first label shows that the next has begun.
func (s *groupSet) addLabelled(scope *node) {
	if len(scope.kids) < 4 {
		return
	}
	var labels []string
	opened := map[string][]*node{}
	for _, n := range scope.kids {
		if p := s.pieces[n.from]; p.isLabel() && n.to-n.from > 1 {
			labels, opened[p.text] = append(labels, p.text), append(opened[p.text], n)
		}
	}
	if i := slices.IndexFunc(labels, func(label string) bool { return len(opened[label]) > 1 }); i >= 0 {
		s.addSpans(group{kind: kind{label: labels[i], depth: scope.depth + 1}, scope: scope, members: opened[labels[i]]})
	}
}

func (s *groupSet) add(g group) {
	for i := range g.members {
		from, to := g.extent(i)
		g.pieces += to - from
	}
	from, to := g.stretch()
	// Wrappers around the same pieces are one list, and the outermost came first.
	if key := [4]int{from, to, len(g.members), g.pieces}; !s.seen[key] {
		s.seen[key] = true
		kept := g
		s.groups = append(s.groups, &kept)
	}
}

func (g *group) middle() *node { return g.members[len(g.members)/2] }

// tabled reports whether the members are rows under a table's header.
func (g *group) tabled() bool { return headerRow(g.members[0].el) != nil }

// stretch is the range of pieces from the first record to the last.
func (g *group) stretch() (from, to int) {
	from, _ = g.extent(0)
	_, to = g.extent(len(g.members) - 1)
	return from, to
}

// extent is the range of pieces in record i.
func (g *group) extent(i int) (from, to int) {
	m := g.members[i]
	if g.kind.nests && i+1 < len(g.members) {
		return m.from, min(m.to, g.members[i+1].from)
	}
	if g.span == 0 {
		return m.from, m.to
	}
	to = m.parent.to
	if i+1 < len(g.members) {
		to = min(to, g.members[i+1].from)
	}
	if beyond := m.nth + g.span; beyond < len(m.parent.kids) {
		to = min(to, m.parent.kids[beyond].from)
	}
	return m.from, to
}
