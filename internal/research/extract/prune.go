package extract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html/atom"

	"errand/internal/base/value"
	"errand/internal/research/extract/dom"
)

// dropStrays drops the columns that only adverts and other strays fill.
func (s *sheet) dropStrays() {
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
		switch {
		case col == s.title || col == s.link:
		case col.typ == typeImage && col != picture:
		case col.typ == typeURL && !s.worthLinking(col):
		case col.typ != typeImage && col.typ != typeURL && s.isTemplate(col):
		case col.header == "" && s.isEcho(col):
		case !slices.ContainsFunc(kept, col.repeats):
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

// picture is the first column of pictures that are the records' own. The rest are icons, swatches and other views.
func (s *sheet) picture() (picture *column) {
	best := 0.0
	for _, col := range s.columns {
		if col.typ != typeImage || col.variety() < 0.3 || len(col.cells) > 1 && col.constant() {
			continue
		}
		if score := s.coverage(col) * col.variety(); score > best*1.2 {
			picture, best = col, score
		}
	}
	return picture
}

// worthLinking tells a link to a document, a site or a named thing from one that acts on the record.
func (s *sheet) worthLinking(col *column) bool {
	if col.header != "" {
		return !col.constant()
	}
	switch s.linkName(col) {
	case "pdf", "website":
		return !col.constant()
	case "company", "author", "brand", "venue", "seller", "publisher", "artist":
		return s.coverage(col) >= 0.5 && !col.constant() && col.slots[0].step.nth <= 1 && !isAction(textOf(col.cells[0].el))
	}
	return false
}

// isTemplate reports whether a column is the page talking, not the record: a button, a caption, a hint.
func (s *sheet) isTemplate(col *column) bool {
	first := col.cells[0]
	constant := len(col.cells) > 1 && col.constant()
	switch {
	case col.attr == "datetime":
		return textOf(first.el) != "" // the words are read with it
	case col.attr == "alt":
		return !s.namesPicture(col)
	case col.attr != "" && col.attr != "content" && col.typ == typeText:
		return constant || col.header == ""
	case isLinkAttr(col.attr):
		return constant || !strings.ContainsAny(first.text, "@0123456789")
	case col.share(func(c cell) bool { return isFiller(c.text) }) > 0.8 && (col.header == "" || len(first.text) > 1):
		return true
	case col.header != "" && first.link != nil && leadsAway(dom.Attr(first.link, "href")):
		return constant && (isAction(first.text) || hasWord(first.text, "pdf", "doc", "download") || strings.EqualFold(first.text, col.header))
	case col.header != "" || col.label != "":
		return false
	case first.control && (constant || col.variety() < 0.3 && col.typ == typeText || len(col.cells) == 1):
		return true
	case col.typ != typePrice && col.share(func(c cell) bool {
		return isAction(c.text) && (c.link != nil || c.control || c.unseen || constant || isAction(strings.Fields(c.text)[0]))
	}) > 0.6:
		return col.variety() < 0.5 || first.control || first.unseen || len(col.cells) == 1
	case !constant:
		return false
	case s.isCommand(col):
		return true
	case col.typ != typeText:
		return first.link != nil && !leadsAway(dom.Attr(first.link, "href")) || first.unseen
	}
	return first.unseen || first.link != nil && strings.Contains(dom.Attr(first.link, "href"), ".pdf") || len(first.text) > 2*maxLabel || first.el.DataAtom == atom.Dt || s.captions(col) ||
		hasWord(classList(first.el), "sr", "hidden", "clipped", "offscreen", "reader", "btn", "button", "icons", "cta", "tooltip")
}

// isCommand reports whether a constant column is a link that acts on each record, in whatever language:
// the same words lead somewhere else each time, or run a script. A badge or a state may be linked too.
func (s *sheet) isCommand(col *column) bool {
	first := col.cells[0]
	if col.typ != typeText || first.link == nil || len(col.cells) < 3 || textOf(first.link) != first.text {
		return false
	}
	return (col.ownLinks() > 0.9 || !leadsAway(dom.Attr(first.link, "href"))) && col.saying() == "" &&
		knownName(strings.Join(s.markup(col, 2), " ")) != "badge" && !hasWord(first.text, "sale", "new", "free", "featured", "sponsored")
}

// namesPicture reports whether a column of pictures' texts says something new, as a logo's does.
func (s *sheet) namesPicture(col *column) bool {
	first := slices.IndexFunc(s.columns, func(other *column) bool { return other.attr == "alt" && other.header == col.header })
	return s.columns[first] == col && !col.constant() && col.meanLen() < maxLabel && (s.coverage(col) >= 0.5 || col.header != "") &&
		col.share(func(c cell) bool {
			title, _ := s.title.cell(c.record)
			return hasLetter(c.text) && !inAddress(c.text, title.text)
		}) > 0.8
}

// captions reports whether a constant column names the one after it, or gives the unit of the figures before it.
func (s *sheet) captions(col *column) bool {
	text := col.cells[0].text
	return slices.ContainsFunc(s.columns, func(other *column) bool {
		return other.before == text && other.typ == typePrice && formerLabel(text) && len(text) < maxAround ||
			other.before == text && s.caption(other) != "" && !other.constant() && other != s.title || other.after == text && other.typ == typeNumber && other.unit() == ""
	})
}

// isEcho reports whether a column only rewords what others say.
func (s *sheet) isEcho(col *column) bool {
	some := func(test func(*column) bool) bool { return slices.ContainsFunc(s.columns, test) }
	return col.quotes(s.title) || col.holds(s.title) && some(col.sumsUp) || some(col.partOfDate) || some(col.bareCount)
}

// bareCount reports whether col is the figures of another column without their unit: "12" beside "12 comments".
func (col *column) bareCount(counts *column) bool {
	return col.typ == typeNumber && counts.typ == typeNumber && col.label == "" && len(col.cells) > 3 && col.unit() == "" && counts.unit() != "" && !col.constant() &&
		col.share(func(c cell) bool {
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
	return col.typ == typeText && first != "" && len(col.cells) > 2 && col.share(func(c cell) bool { return around(c) == first }) > 0.8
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
	named := col.header != "" && col.header != other.header || col.label != "" && other.label != ""
	if named && !isOwn(other.name) || len(col.cells) > len(other.cells) || col.header != other.header && col.header != "" && col.attr == "" {
		return false
	}
	if col.typ == typePrice && other.typ == typePrice && other.struck() && !col.struck() {
		return false // a reduction of nothing leaves the price
	}
	loose := col.attr != "" && col.typ == typeText
	needed := 1.0
	if loose || col.cells[0].unseen {
		needed = 0.6
	}
	return needed <= col.share(func(c cell) bool {
		o, ok := other.cell(c.record)
		switch {
		case !ok || o.text == c.text:
			return ok
		case col.typ == typeURL:
			return canonical(c.text) == canonical(o.text)
		case loose:
			return other.typ == typeText && len(o.text) > 3 && (strings.Contains(c.text, o.text) || strings.Contains(o.text, c.text))
		}
		return col.typ == other.typ && col.typ != typeText && (col.typ != typeNumber || isDiscount(c.text)) && sameValue(col.typ, c, o)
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
