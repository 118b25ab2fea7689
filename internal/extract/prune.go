package extract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"errand/internal/extract/dom"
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
	case col.share(func(c cell) bool {
		return isAction(c.text) && (c.link != nil || c.control || c.unseen || constant || isAction(strings.Fields(c.text)[0]))
	}) > 0.6:
		return col.variety() < 0.5 || first.control || first.unseen || len(col.cells) == 1
	case !constant:
		return false
	case col.typ != typeText:
		return first.link != nil && !leadsAway(dom.Attr(first.link, "href")) || first.unseen
	}
	return first.unseen || first.link != nil && strings.Contains(dom.Attr(first.link, "href"), ".pdf") || len(first.text) > 2*maxLabel || first.el.DataAtom == atom.Dt || s.captions(col) ||
		hasWord(classList(first.el), "sr", "hidden", "btn", "button", "icons", "cta", "tooltip")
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
		return other.before == text && s.caption(other) != "" && !other.constant() && other != s.title || other.after == text && other.typ == typeNumber && other.unit() == ""
	})
}

// repeats reports whether col says nothing that other does not.
func (col *column) repeats(other *column) bool {
	named := col.header != "" && col.header != other.header || col.label != "" && other.label != ""
	if named && !isOwn(other.name) || len(col.cells) > len(other.cells) || col.header != other.header && col.header != "" && col.attr == "" {
		return false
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
		return col.typ == other.typ && col.typ != typeText && col.typ != typeNumber && sameValue(col.typ, c, o)
	})
}

func sameValue(typ string, a, b cell) bool {
	f := Field{Type: typ}
	x, _ := f.parse(reading{text: a.text, el: a.el}, f.Convention)
	y, _ := f.parse(reading{text: b.text, el: b.el}, f.Convention)
	return x != nil && fmt.Sprint(x) == fmt.Sprint(y)
}
