package extract

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"errand/internal/research/extract/dom"
)

// leadsWrapper reports whether a column is the main text of the element so many levels above it, or one more of the same:
// the linked text, or else the first.
func (s *sheet) leadsWrapper(col *column, level int) bool {
	if level == 0 || len(col.slots) == 0 || col.typ != typeText {
		return true
	}
	own, wrapper := col.slots[0], col.slots[0]
	for ; level > 0 && wrapper.parent != nil; level-- {
		wrapper = wrapper.parent
	}
	linked := col.cells[0].link != nil
	return !slices.ContainsFunc(s.columns, func(other *column) bool {
		if other == col || len(other.slots) == 0 || other.attr != "" || other.typ != typeText || !other.slots[0].isUnder(wrapper) {
			return false
		}
		otherLinked := other.cells[0].link != nil
		alike := other.slots[0].step.unnumbered() == own.step.unnumbered()
		return !alike && other.overlap(col) > 0 && (otherLinked && !linked || otherLinked == linked && other.order < col.order)
	})
}

// classedName is what the author's own classes call a column. A word that they also
// use elsewhere in the record, or around it, names the component or its styling instead.
func (s *sheet) classedName(col *column) string {
	markup := s.markup(col, 2)
	if len(markup) > 0 && knownName(markup[0]) == titleField {
		return titleField
	}
	if col.meanLen() > proseLen || len(col.slots) == 0 || col.repeatsOneText() {
		return ""
	}
	at := col.slots[0]
	for _, names := range markup {
		name := ownName(names)
		if name != "" && col.suits(fieldWord(name)) && s.namesOnly(name, at, col) {
			return name
		}
		at = cmp.Or(at.parent, at)
	}
	return ""
}

// namesOnly reports whether a word of the classes at a slot stands for col alone, or for it and more of the same.
func (s *sheet) namesOnly(word string, at *slot, col *column) bool {
	hasIt := func(el *html.Node) bool { return el != nil && hasWord(classList(el), word) }
	root := s.records[col.cells[0].record].root
	if hasIt(root) || hasIt(root.Parent) {
		return false
	}
	for _, other := range append([]*column{s.title}, s.columns...) {
		if other == col || len(other.slots) == 0 || other.attr != "" || other.slots[0].isSiblingOf(col.slots[0]) {
			continue
		}
		if el := other.cells[0].el; other.slots[0].isUnder(at) || hasIt(el) || hasIt(el.Parent) {
			return false
		}
	}
	return true
}

// property is a column's name in microdata.
func (col *column) property() string {
	if name := fieldName(dom.Attr(col.cells[0].el, "itemprop")); name != "name" && name != urlField {
		return name
	}
	return ""
}

// linkName is what a column's links say they lead to: /company/acme is a company.
func (s *sheet) linkName(col *column) string {
	first := col.cells[0]
	if first.link == nil {
		return ""
	}
	href := dom.Attr(first.link, "href")
	if own, ok := s.title.cell(first.record); ok && own.link != nil && dom.Attr(own.link, "href") == href {
		return ""
	}
	if col.typ == typeURL {
		if strings.Contains(strings.ToLower(href), ".pdf") {
			return "pdf"
		}
		if text := dom.Text(first.el); strings.HasPrefix(href, "http") &&
			(len(text) < maxLabel && hasWord(text, "website", "site", "homepage", "webseite", "web") || strings.Contains(text, ".") && strings.Contains(href, text)) {
			return "website"
		}
		if known := knownName(strings.Join(s.markup(col, 2), " ")); known != "" {
			return known
		}
	}
	if last := path.Base(href); col.typ == typeNumber && len(col.cells) > 1 && hasLetter(last) && identifier(last) &&
		col.share(func(c cell) bool { return c.link != nil && path.Base(dom.Attr(c.link, "href")) == last }) == 1 {
		return fieldName(last) // 12 links to /acme/forks
	}
	folders := href[:strings.LastIndex(strings.TrimRight(href, "/"), "/")+1]
	for word := range splitName(folders) {
		if known := fieldWord(word); known != "" && known != titleField {
			return known
		}
	}
	return ""
}

// ownName is the last meaningful word of a class that a person wrote.
func ownName(markup string) string {
	for class := range strings.FieldsSeq(markup) {
		if utilityClass(class) || hasDigit(class) {
			continue
		}
		name := ""
		for word := range splitName(class) {
			if len(word) < 3 || !strings.ContainsAny(word, "aeiouy") {
				name = "" // generated, like "kQzXbe"
				break
			}
			if !layoutWord(word) {
				name = word
			}
		}
		if len(name) > 3 {
			return name
		}
	}
	return ""
}
