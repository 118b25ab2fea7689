package extract

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"errand/internal/base/value"
	"errand/internal/research/extract/dom"
)

// dropAdvertColumns drops the columns that only adverts and other strays fill.
func (s *sheet) dropAdvertColumns() {
	s.columns = slices.DeleteFunc(s.columns, func(col *column) bool { return col.overlap(s.title) == 0 && !s.completes(col) })
}

// dropNoise leaves the columns that say something of their record, each once, the fullest first.
func (s *sheet) dropNoise() {
	kept := []*column{s.title}
	if s.link != nil {
		kept = append(kept, s.link)
	}
	lead, picture := len(kept), s.picture()
	// Visible text first, so that it wins over an attribute that repeats it.
	slices.SortStableFunc(s.columns, func(a, b *column) int { return cmp.Compare(b.visibility(), a.visibility()) })
	for _, col := range s.columns {
		if col != s.title && col != s.link && !s.isNoise(col, picture) && !slices.ContainsFunc(kept, col.repeats) {
			kept = append(kept, col)
		}
	}
	s.columns = kept[lead:]
	slices.SortStableFunc(s.columns, func(a, b *column) int { return cmp.Compare(len(b.cells), len(a.cells)) })
}

// isNoise reports whether a column says nothing of its record.
func (s *sheet) isNoise(col, picture *column) bool {
	switch {
	case col.header == "" && s.isRedundant(col), col.typ == typeNumber && slices.ContainsFunc(s.columns, col.isPageNumber):
		return true
	case col.typ == typeImage:
		return col != picture
	case col.typ == typeURL:
		return !s.worthLinking(col)
	case col.attr != "":
		return s.isMarkupOnly(col)
	}
	return s.isBoilerplate(col)
}

func (col *column) visibility() int {
	switch {
	case col.attr != "":
		return 0
	case col.cells[0].hidden:
		return 1
	}
	return 2
}

// picture is the first column of pictures that are the records' own. The rest are icons, swatches and other views.
func (s *sheet) picture() (picture *column) {
	const clearLead = 1.2 // over an earlier column
	best := 0.0
	for _, col := range s.columns {
		if col.typ != typeImage || col.variety() < fewKinds || col.repeatsOneText() {
			continue
		}
		if score := s.coverage(col) * col.variety(); score > best*clearLead {
			picture, best = col, score
		}
	}
	return picture
}

// worthLinking tells a link to a document, a site or a named thing from one that acts on the record.
func (s *sheet) worthLinking(col *column) bool {
	if col.header != "" {
		return !col.constant() && (s.isFirstLinkInCell(col) || col.isCaptioned() || path.Ext(col.cells[0].text) != "" && !strings.Contains(col.cells[0].text, "?"))
	}
	switch s.linkName(col) {
	case "pdf", "website":
		return !col.constant()
	case "company", "author", "brand", "venue", "seller", "publisher", "artist":
		return s.coverage(col) >= half && !col.constant() && col.slots[0].step.nth <= 1 && !isAction(dom.Text(col.cells[0].el))
	}
	return false
}

func (s *sheet) isFirstLinkInCell(col *column) bool {
	return !slices.ContainsFunc(s.columns, func(other *column) bool {
		return other.typ == typeURL && other.header == col.header && other.order < col.order && other.overlap(col) > 0
	})
}

// isCaptioned reports whether a column's links all have the same few words, such as "Minutes".
func (col *column) isCaptioned() bool {
	text := dom.Text(col.cells[0].el)
	return len(text) < maxAround && hasLetter(text) && len(col.cells) > 1 && col.share(func(c cell) bool { return dom.Text(c.el) == text }) > nearlyAll
}

// isPageNumber reports whether two columns are neighbours among the numbered links to a record's own pages.
func (col *column) isPageNumber(other *column) bool {
	numberedLink := func(col *column) bool {
		return len(col.slots) > 0 && col.cells[0].link != nil && strings.Trim(col.cells[0].text, "0123456789") == ""
	}
	return numberedLink(col) && numberedLink(other) && col.slots[0].isSiblingOf(other.slots[0]) && col.slots[0].step.tag == "a" && (col.constant() || other.constant())
}

// isRedundant reports whether a column only rewords what others say.
func (s *sheet) isRedundant(col *column) bool {
	some := func(test func(*column) bool) bool { return slices.ContainsFunc(s.columns, test) }
	return col.quotes(s.title) || col.holds(s.title) && some(col.summarises) || some(col.partOfDate) || some(col.bareCount)
}

// bareCount reports whether col is the figures of another column without their unit: "12" beside "12 comments".
func (col *column) bareCount(counts *column) bool {
	bare := col.typ == typeNumber && col.label == "" && len(col.cells) > 3 && !col.constant()
	if !bare || counts.typ != typeNumber || col.unit() != "" || counts.unit() == "" {
		return false
	}
	return col.share(func(c cell) bool {
		count, _ := counts.cell(c.record)
		return strings.HasPrefix(strings.TrimPrefix(count.text, "("), strings.Trim(c.text, "()")+" ")
	}) == 1
}

// quotes reports whether a column only wraps the same words around each title: "Add … to your list".
func (col *column) quotes(title *column) bool {
	around := func(c cell) string {
		t, _ := title.cell(c.record)
		if before, after, ok := strings.Cut(c.text, t.text); ok && t.text != "" {
			return before + after
		}
		return ""
	}
	first := around(col.cells[0])
	return col.typ == typeText && first != "" && len(col.cells) > 2 && col.share(func(c cell) bool { return around(c) == first }) > nearlyAll
}

// partOfDate reports whether col is the day, the month or the year of another column's dates, as on a calendar's leaf.
func (col *column) partOfDate(dates *column) bool {
	if dates.typ != typeDate || col == dates || len(col.cells[0].text) > len("(Wednesday)") || col.label != "" {
		return false
	}
	layouts := []string{"2", "02", "Jan", "January", "Mon", "Monday", "2006"}
	for _, i := range spread(len(col.cells), sampleRecords) {
		c := col.cells[i]
		d, _ := dates.cell(c.record)
		text, _ := typedCell(typeDate, d).(string)
		day, err := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))])
		layouts = slices.DeleteFunc(layouts, func(layout string) bool { return !strings.EqualFold(strings.Trim(c.text, "(),."), day.Format(layout)) })
		if err != nil || len(layouts) == 0 {
			return false
		}
	}
	return len(col.cells) > 2
}

// repeats reports whether col says nothing that other does not.
func (col *column) repeats(other *column) bool {
	ownHeader := col.header != "" && col.header != other.header
	namedApart := ownHeader || col.label != "" && other.label != ""
	unreduced := col.typ == typePrice && other.typ == typePrice && other.struck() && !col.struck() // a reduction of nothing leaves the price
	typesTitle := col.take == takeDate && other.name == titleField
	if typesTitle || len(col.cells) > len(other.cells) || namedApart && !isOwn(other.name) || ownHeader && col.attr == "" || unreduced {
		return false
	}
	// What a reader does not see need only be much the same.
	hint := col.attr != "" && col.typ == typeText
	needed := 1.0
	if hint || col.cells[0].hidden {
		needed = most
	}
	return needed <= col.share(func(c cell) bool {
		o, ok := other.cell(c.record)
		switch {
		case !ok || o.text == c.text:
			return ok
		case col.typ == typeURL:
			return canonical(c.text) == canonical(o.text)
		case hint:
			return other.typ == typeText && len(o.text) > 3 && (strings.Contains(c.text, o.text) || strings.Contains(o.text, c.text))
		case col.typ != other.typ, col.typ == typeText:
			return false
		}
		return (col.typ != typeNumber || isDiscount(c.text)) && sameValue(col.typ, c, o) // two counts may be equal by chance
	})
}

// sameValue reports whether a says no more than b: the same amount, or the day of b's moment.
func sameValue(typ string, a, b cell) bool {
	x, y := typedCell(typ, a), typedCell(typ, b)
	return x != nil && (x == y || typ == typeDate && strings.HasPrefix(fmt.Sprint(y), fmt.Sprint(x)))
}

func typedCell(typ string, c cell) any {
	typed, _ := Field{Type: typ}.parse(reading{text: c.text, el: c.el}, value.Convention{})
	return typed
}
