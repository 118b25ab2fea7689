package page

import "errand/internal/research/extract/dom"

// A section is a heading with what it stands over, which the tree often does not show. The zero value is no section.
type section struct {
	blocks span
	rank   int
	// wording is what its heading's words say for it, and worstWording the least that its own or an outer one's do.
	wording, worstWording float32
}

// sections gives the innermost section of each block. One ends at the next heading of its rank or higher, or with the element that holds it.
func (o *outline) sections(lex weights) []section {
	var open []*section
	innermost := make([]*section, len(o.blocks))
	for i, b := range o.blocks {
		rank := 0
		if owner := o.elements[b.owner].node; dom.Heading(owner) {
			rank = int(owner.Data[1] - '0')
		}
		for len(open) > 0 {
			last := open[len(open)-1]
			if i < last.blocks.end && (rank == 0 || rank > last.rank) {
				break
			}
			last.blocks.end, open = i, open[:len(open)-1]
		}
		if rank > 0 {
			wording := lex.sum(b.terms) / float32(b.words)
			s := &section{span{i, o.endOfBox(i)}, rank, wording, wording}
			if len(open) > 0 {
				s.worstWording = min(wording, open[len(open)-1].worstWording)
			}
			open = append(open, s)
		}
		if len(open) > 0 {
			innermost[i] = open[len(open)-1]
		}
	}
	sections := make([]section, len(o.blocks))
	for i, s := range innermost {
		if s != nil {
			sections[i] = *s
		}
	}
	return sections
}

// endOfBox gives the end of the smallest element that holds a heading and more than a subtitle after it.
func (o *outline) endOfBox(heading int) int {
	box := o.blocks[heading].owner
	for box != 0 && o.elements[box].blocks.end <= heading+2 {
		box = o.elements[box].parent
	}
	return o.elements[box].blocks.end
}
