package extract

import (
	"strings"

	"golang.org/x/net/html"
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
	if st.nth == 1 && !s.rivals {
		st.nth = 0
	}
	return s.parent.selector() + " > " + st.String()
}

// align gives every element of the records its slot.
func align(records []record) map[*html.Node]*slot {
	root := &slot{}
	for i, r := range records {
		root.els, root.records = append(root.els, r.root), append(root.records, i)
	}
	slots := make(map[*html.Node]*slot, 16*len(records))
	root.descend(slots)
	return slots
}

func (s *slot) descend(slots map[*html.Node]*slot) {
	marks, classed := s.classMarks()
	var (
		kids   []*slot
		byStep = map[step]*slot{}
		counts = map[step]int{}
		placed []*slot
	)
	for i, el := range s.els {
		slots[el] = s
		clear(counts)
		placed = placed[:0]
		for c := el.FirstChild; c != nil; c = c.NextSibling {
			if c.Type != html.ElementNode || unread(c) || !identifier(c.Data) {
				continue
			}
			st := step{tag: c.Data}
			counts[st]++
			if !hasAttr(c, "class") && classed[c.Data] && !isCell(c) {
				st.bare = true
				counts[st]++
			}
			best := 1 // a class seen once names one record, not a place
			for class := range classes(attr(c, "class")) {
				marked := step{tag: c.Data, class: class}
				counts[marked]++
				if marks[marked] > best && !isCell(c) {
					st, best = marked, marks[marked]
				}
			}
			st.nth = counts[st]
			kid := byStep[st]
			if kid == nil {
				kid = &slot{parent: s, step: st}
				byStep[st], kids = kid, append(kids, kid)
			}
			kid.els, kid.records = append(kid.els, c), append(kid.records, s.records[i])
			placed = append(placed, kid)
		}
		for _, kid := range placed {
			st := kid.step
			st.nth = 0
			kid.rivals = kid.rivals || counts[st] > 1
		}
	}
	for _, kid := range kids {
		kid.descend(slots)
	}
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
			for class := range classes(attr(c, "class")) {
				uses[step{tag: c.Data, class: class}]++
			}
		}
		for st, count := range uses {
			if marks[st]++; count == 1 && (marks[st] > 1 || len(s.els) == 1 && !strings.ContainsAny(st.class, "0123456789")) {
				marks[st]++
			}
			classed[st.tag] = classed[st.tag] || marks[st] > 1
		}
	}
	return marks, classed
}
