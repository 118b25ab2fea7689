package extract

import (
	"slices"

	"errand/internal/research/extract/dom"
)

// titleOutliers finds the titles of records that are built differently, such as a featured one.
// A title there is marked like the others' or leads where theirs do; an advert's is neither.
func (s *sheet) titleOutliers() {
	shapes := map[string]bool{}
	for _, i := range spread(len(s.title.cells), 2*sampleRecords) {
		if link := s.title.cells[i].link; link != nil {
			shapes[addressShape(dom.Attr(link, "href"))] = true
		}
	}
	s.titleUnlinked()
	heading := s.title.share(func(c cell) bool { return c.heading }) > half
	for _, sure := range []bool{true, false} {
		for _, col := range s.columns {
			if len(s.title.cells) == len(s.records) || s.title.label != "" {
				return
			}
			if !s.couldStandInForTitle(col) {
				continue
			}
			class := col.slots[0].step.class
			marked := class != "" && class == s.title.slots[0].step.class || heading && col.cells[0].heading || s.calledTitle(col).weight > 0
			linkedAlike := col.share(func(c cell) bool { return c.link != nil && shapes[addressShape(dom.Attr(c.link, "href"))] }) > half
			certain := marked && (linkedAlike || len(shapes) == 0 && col.cells[0].link == nil)
			likely := linkedAlike && col.typ == typeText && col.meanLen() > s.title.meanLen()/2 || marked && s.completes(col)
			if certain || likely && !sure {
				s.title.absorb(col)
			}
		}
	}
}

// couldStandInForTitle reports whether col is read as the title is, mostly in records that lack one.
func (s *sheet) couldStandInForTitle(col *column) bool {
	readAlike := col.label == "" && col.attr == s.title.attr && col.part == s.title.part && col.header == s.title.header
	return col != s.title && len(col.cells) > 0 && readAlike && 2*col.overlap(s.title) <= len(col.cells)
}

// titleUnlinked finds the titles of records that are plain text where the others open with a link.
func (s *sheet) titleUnlinked() {
	if len(s.title.slots) != 1 || s.title.slots[0].step.tag != "a" || s.title.part != 1 {
		return
	}
	for _, col := range s.columns {
		if len(col.slots) != 1 || col.slots[0] != s.title.slots[0].parent || col.part != 1 || col.label != "" {
			continue
		}
		plain := *col
		plain.cells = slices.DeleteFunc(slices.Clone(col.cells), func(c cell) bool {
			_, titled := s.title.cell(c.record)
			return titled
		})
		if len(plain.cells) > 1 && !plain.constant() && plain.meanLen() > s.title.meanLen()/2 {
			s.title.absorb(&plain)
		}
		return
	}
}

// completes reports whether the records of col have the list's usual values, bar the title.
func (s *sheet) completes(col *column) bool {
	usual, held := 0, 0
	for _, other := range s.columns {
		if other != s.title && s.coverage(other) >= usualShare {
			usual++
			if other.overlap(col) > 0 {
				held++
			}
		}
	}
	return 2*held > usual
}
