package extract

import (
	"cmp"
	"slices"
)

const (
	// usualShare of the records hold a field that marks a record of this list.
	usualShare = 0.7
	// maxFields is how many fields a learnt recipe has, the fullest first.
	maxFields = 100
)

// learnFields works out the fields of records. It returns none if they have nothing to be called by.
func learnFields(records []record, w wish) []Field {
	s := newSheet(records, w)
	for _, col := range s.columns {
		col.typ = s.typeOf(col)
	}
	s.joinVariants()
	if s.pickTitle(); s.title == nil {
		return nil
	}
	s.titleStragglers()
	s.pickLink()
	if s.title.name, s.title.typ = titleField, typeText; s.link != nil {
		s.link.name = urlField
	}
	s.dropStrays()
	s.joinPassages()
	s.splitSegments()
	s.dropNoise()
	s.addSection()
	s.columns = s.columns[:min(len(s.columns), maxFields)]
	slices.SortStableFunc(s.columns, func(a, b *column) int { return cmp.Compare(a.order, b.order) })
	s.nameColumns()

	lead := []*column{s.title}
	if s.link != nil {
		lead = append(lead, s.link)
	}
	var fields []Field
	for _, col := range append(lead, s.columns...) {
		f := col.field()
		f.Usual = s.coverage(col) >= usualShare && !col.section
		fields = append(fields, f)
	}
	return fields
}
