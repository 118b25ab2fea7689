package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"errand/internal/research/extract/dom"
)

// A slot is one place in the template that the records were made from.
type slot struct {
	parent  *slot
	step    step
	els     []*html.Node
	records []int // of each of els
	rivals  bool  // some record has several elements that the step, without its number, would match
}

func (s *slot) selector() string {
	if s.parent == nil {
		return scope
	}
	st := s.step
	if !s.rivals {
		st.nth = 0
	}
	return s.parent.selector() + " > " + st.String()
}

// isUnder reports whether s is outer or lies within it.
func (s *slot) isUnder(outer *slot) bool {
	for s != nil && s != outer {
		s = s.parent
	}
	return s != nil
}

// isSiblingOf reports whether two slots are like elements of one parent, as a record's tags are.
func (s *slot) isSiblingOf(other *slot) bool {
	return s != other && s.parent == other.parent && s.step.unnumbered() == other.step.unnumbered()
}

// align gives every element of the records its slot.
func align(records []record) map[*html.Node]*slot {
	root := &slot{}
	for i, r := range records {
		root.els, root.records = append(root.els, r.root), append(root.records, i)
	}
	slots := make(map[*html.Node]*slot, 16*len(records))
	for _, el := range root.els {
		slots[el] = root
	}
	root.descend(slots)
	return slots
}

// A child is an element on its way to a slot.
type child struct {
	el     *html.Node
	record int
	step   step
	of     int // the siblings that its step, without the number, matches
}

func (s *slot) descend(slots map[*html.Node]*slot) {
	if !slices.ContainsFunc(s.els, hasElements) {
		return
	}
	children := s.children()
	backwards := countedFromEnd(children)
	var kids []*slot
	byStep := map[step]*slot{}
	for _, c := range children {
		if backwards[c.step.unnumbered()] {
			c.step.nth -= c.of + 1
		}
		kid := byStep[c.step]
		if kid == nil {
			kid = &slot{parent: s, step: c.step}
			byStep[c.step], kids = kid, append(kids, kid)
		}
		kid.els, kid.records, kid.rivals = append(kid.els, c.el), append(kid.records, c.record), kid.rivals || c.of > 1
		slots[c.el] = kid
	}
	for _, kid := range kids {
		kid.descend(slots)
	}
}

func hasElements(el *html.Node) bool {
	return el.FirstChild != nil && (el.FirstChild != el.LastChild || el.FirstChild.Type == html.ElementNode)
}

func (s step) unnumbered() step {
	s.nth = 0
	return s
}

// children gives each child of the slot's elements its step.
func (s *slot) children() (children []child) {
	marks, classed := s.classMarks()
	children = make([]child, 0, len(s.els))
	counts := map[step]int{}
	for i, el := range s.els {
		clear(counts)
		start := len(children)
		for c := el.FirstChild; c != nil; c = c.NextSibling {
			if c.Type != html.ElementNode || dom.NotText(c) || !identifier(c.Data) {
				continue
			}
			st := step{tag: c.Data}
			counts[st]++
			if !dom.HasAttr(c, "class") && classed[c.Data] && !isCell(c) {
				st.bare = true
				counts[st]++
			}
			best := 1 // a class seen once names one record, not a place
			for class := range classes(classList(c)) {
				marked := step{tag: c.Data, class: class}
				counts[marked]++
				if marks[marked] > best && !isCell(c) {
					st, best = marked, marks[marked]
				}
			}
			st.nth = counts[st]
			children = append(children, child{el: c, record: s.records[i], step: st})
		}
		for j := start; j < len(children); j++ {
			children[j].of = counts[children[j].step.unnumbered()]
		}
	}
	return children
}

// countedFromEnd finds the like siblings that line up better from the last one, as when only some records open with a badge.
func countedFromEnd(children []child) map[step]bool {
	if !slices.ContainsFunc(children, func(c child) bool { return c.of > 1 }) {
		return nil
	}
	counts, uneven := map[step]int{}, map[step]bool{}
	for _, c := range children {
		if st := c.step.unnumbered(); counts[st] == 0 {
			counts[st] = c.of
		} else if counts[st] != c.of && c.el.FirstChild != nil {
			uneven[st] = true
		}
	}
	type seat struct {
		step  step
		shape uint64
	}
	seats, lead := map[seat]int{}, map[step]int{}
	for _, c := range children[:min(len(children), 1000)] {
		if st := c.step.unnumbered(); uneven[st] {
			// Each earlier element of the same shape in the same seat is one agreement.
			front := seat{c.step, shape(c.el)}
			back := front
			back.step.nth -= c.of + 1
			lead[st] += 4*seats[back] - 5*seats[front]
			seats[front]++
			seats[back]++
		}
	}
	for st := range uneven {
		uneven[st] = lead[st] > 0
	}
	return uneven
}

// shape is the rough look of an element: the tags in it, or else the type and length of its text.
func shape(el *html.Node) uint64 {
	shape := uint64(0)
	for c := range el.ChildNodes() {
		if c.Type == html.ElementNode {
			shape = mix(shape, hash(c.Data))
		}
	}
	if shape != 0 {
		return shape
	}
	text := dom.Text(el)
	return mix(hash(textType(text)), uint64(min(len(text)/14, 1)+min(len(text)/proseLen, 1)))
}

// classMarks scores each class of the children as the mark of one place: best
// is a class that every record uses exactly once, unlike "flex" or "on-sale".
// It also returns the tags that have such a mark.
func (s *slot) classMarks() (marks map[step]int, classed map[string]bool) {
	marks, classed = map[step]int{}, map[string]bool{}
	uses := map[step]int{}
	for _, el := range s.els {
		clear(uses)
		for c := el.FirstChild; c != nil; c = c.NextSibling {
			for class := range classes(classList(c)) {
				uses[step{tag: c.Data, class: class}]++
			}
		}
		for st, count := range uses {
			marks[st]++
			if count == 1 && (marks[st] > 1 || len(s.els) == 1 && !strings.ContainsAny(st.class, "0123456789")) {
				marks[st]++
			}
			classed[st.tag] = classed[st.tag] || marks[st] > 1
		}
	}
	return marks, classed
}
