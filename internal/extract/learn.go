package extract

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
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
	s.dropStrays()
	s.splitSegments()
	s.dropNoise()
	s.columns = s.columns[:min(len(s.columns), maxFields)]
	slices.SortStableFunc(s.columns, func(a, b *column) int { return cmp.Compare(a.order, b.order) })
	s.nameColumns()

	s.title.name, s.title.typ = titleField, typeText
	lead := []*column{s.title}
	if s.link != nil {
		s.link.name = urlField
		lead = append(lead, s.link)
	}
	var fields []Field
	for _, col := range append(lead, s.columns...) {
		f := col.field()
		f.Usual = s.coverage(col) >= usualShare
		fields = append(fields, f)
	}
	return fields
}

// dropStrays drops the columns that only adverts and other strays fill.
func (s *sheet) dropStrays() {
	s.columns = slices.DeleteFunc(s.columns, func(col *column) bool { return col.overlap(s.title) == 0 && !s.completes(col) })
}

// separators part several values written as one run: "Acme · Berlin · 2 days ago".
var separators = []string{" · ", " • ", " | ", " — ", " – ", " - ", " / "}

func segments(text string) []string {
	for _, sep := range separators {
		if strings.Contains(text, sep) {
			return strings.Split(text, sep)
		}
	}
	return []string{text}
}

// splitSegments makes a column of each part of values that nearly all have a separator.
// A dash or a bar also joins the ends of a range and the halves of a phrase, so then the whole stays too.
func (s *sheet) splitSegments() {
	const most = 6
	for _, col := range s.columns {
		if col == s.title || col.typ != typeText || col.attr != "" || len(col.cells) < 2 || col.meanLen() > 200 ||
			col.share(func(c cell) bool { n := len(segments(c.text)); return n > 1 && n <= most && !c.heading }) < 0.8 {
			continue
		}
		parts := make([]*column, most)
		for _, c := range col.cells {
			for i, text := range segments(c.text) {
				if i == most {
					break
				}
				if parts[i] == nil {
					part := *col
					part.cells, part.segment = nil, i+1
					parts[i] = &part
				}
				c.text = text
				parts[i].cells = append(parts[i].cells, c)
			}
		}
		for _, part := range parts {
			if part != nil {
				part.typ = s.typeOf(part)
				s.columns = append(s.columns, part)
			}
		}
		if col.share(func(c cell) bool { return strings.ContainsAny(c.text, "·•") && len(segments(c.text)) <= most }) == 1 {
			col.cells = nil
		}
	}
	s.dropEmpty()
}

// dropNoise leaves the columns that say something of their record, each once.
func (s *sheet) dropNoise() {
	kept := []*column{s.title}
	if s.link != nil {
		kept = append(kept, s.link)
	}
	lead := len(kept)
	// Visible text first, so that it wins over an attribute that repeats it.
	slices.SortStableFunc(s.columns, func(a, b *column) int { return cmp.Compare(b.visibility(), a.visibility()) })
	for _, col := range s.columns {
		if col != s.title && col != s.link && !s.isTemplate(col) && !slices.ContainsFunc(kept, col.repeats) {
			kept = append(kept, col)
		}
	}
	s.columns = kept[lead:]
	slices.SortStableFunc(s.columns, func(a, b *column) int { return cmp.Compare(len(b.cells), len(a.cells)) })
}

func (col *column) visibility() int {
	switch {
	case col.attr != "":
		return 0
	case col.cells[0].unseen:
		return 1
	}
	return 2
}

// isTemplate reports whether a column is the page talking, not the record: a button, a caption, an icon.
func (s *sheet) isTemplate(col *column) bool {
	first := col.cells[0]
	constant := len(col.cells) > 1 && col.constant()
	switch {
	case col.typ == typeImage:
		return col.variety() < 0.3 || constant
	case col.typ == typeURL:
		return col.header == "" && (col.variety() < 0.8 || s.coverage(col) < 0.5 || !s.worthLinking(col))
	case col.attr == "datetime":
		return textOf(first.el) != "" // the words are read with it
	case col.attr != "" && col.typ == typeText && col.attr != "content":
		return constant || col.header == "" && col.attr != "alt" || s.coverage(col) < 0.5
	case col.header != "" || col.label != "" || col.typ != typeText:
		return false
	case first.control && (constant || col.variety() < 0.3 || len(col.cells) == 1):
		return true
	}
	return constant && (first.unseen || endsWithColon(first.text) || len(first.text) < 3 || isAction(first.text) ||
		first.el.DataAtom == atom.Dt || hasWord(attr(first.el, "class"), "sr", "hidden", "btn", "button", "icons", "cta"))
}

// worthLinking tells a link to a document or to a named thing from one that acts on the record.
func (s *sheet) worthLinking(col *column) bool {
	return col.share(func(c cell) bool {
		text := textOf(c.el)
		return strings.Contains(c.text, ".pdf") || hasLetter(text) && !isAction(text) && !strings.Contains(c.text, "#")
	}) > 0.5
}

// repeats reports whether col says nothing that other does not.
func (col *column) repeats(other *column) bool {
	if col.header != other.header && col.header != "" || col.label != "" || len(col.cells) > len(other.cells) {
		return false
	}
	loose := col.attr != "" && col.typ == typeText
	return col.share(func(c cell) bool {
		o, ok := other.cell(c.record)
		return ok && (o.text == c.text || loose && other.typ == typeText && len(o.text) > 5 && (strings.Contains(c.text, o.text) || strings.Contains(o.text, c.text)))
	}) >= map[bool]float64{true: 0.8, false: 1}[loose]
}
