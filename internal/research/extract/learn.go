package extract

import (
	"cmp"
	"slices"

	"golang.org/x/net/html"
)

const (
	// usualShare of the records hold a field that marks a record of this list.
	usualShare = 0.7
	// maxFields is how many fields a learnt recipe has, the fullest first.
	maxFields = 100
)

// learnFields works out the fields of records. It returns none if they have nothing to be called by.
func learnFields(records []record, w request) []Field { return learnSheet(records, w).fields() }

// learnSheet lays records out in columns, picks the title and the link, and names the rest.
func learnSheet(records []record, w request) *sheet {
	markSections(records)
	s := newSheet(learningSample(records), w)
	for _, col := range s.columns {
		col.typ = s.typeOf(col)
	}
	s.joinVariants()
	s.joinNumberedHeading()
	if s.title == nil {
		s.pickTitle()
	}
	if s.title == nil {
		return s
	}
	s.titleOutliers()
	s.pickLink()
	s.splitRank()
	s.splitDates(s.columns)
	s.splitNumber()
	s.title.name, s.title.typ = titleField, typeText
	if s.link != nil {
		s.link.name = urlField
	}
	s.dropAdvertColumns()
	s.joinPassages()
	s.joinParagraphs()
	s.splitDates(s.splitSegments())
	s.dropNoise()
	s.addSection()
	s.columns = s.columns[:min(len(s.columns), maxFields)]
	slices.SortStableFunc(s.columns, func(a, b *column) int { return cmp.Compare(a.order, b.order) })
	s.nameColumns()
	return s
}

func (s *sheet) fields() []Field {
	if s.title == nil {
		return nil
	}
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

// learningSample are enough of a long list to learn from: short runs from all along it, and
// the first few records of each build, so that a value which few records have gets its field.
func learningSample(records []record) []record {
	const enough, run, perBuild = 300, 10, 3
	stride := len(records) / enough
	if stride < 2 {
		return records
	}
	var kept []record
	seen := map[uint64]int{}
	for i, r := range records {
		b := build(r.root)
		seen[b]++
		if seen[b] <= perBuild || i/run%stride == 0 {
			kept = append(kept, r)
		}
	}
	return kept
}

// build sums up the tags and classes under n, and where it has text.
func build(n *html.Node) (sum uint64) {
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		if c.Type == html.ElementNode {
			sum = mix(mix(mix(sum, hash(c.Data)), hash(classList(c))), build(c))
		} else if hasContent(c.Data) {
			sum = mix(sum, 1)
		}
	}
	return sum
}
