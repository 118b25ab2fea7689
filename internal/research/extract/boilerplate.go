package extract

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"errand/internal/research/extract/dom"
)

// fewKinds is the variety below which a column holds a few stock values, such as icons or the words on buttons.
const fewKinds = 0.3

// isMarkupOnly reports whether a column of attributes only serves the page: a tool tip, a link for sharing.
func (s *sheet) isMarkupOnly(col *column) bool {
	first := col.cells[0]
	switch {
	case col.attr == "datetime":
		return dom.Text(first.el) != "" // the words are read with it
	case col.attr == "alt":
		return !s.namesPicture(col)
	case col.attr == "content":
		itemType := dom.Attr(first.el.Parent, "itemtype")
		ofPage := strings.HasSuffix(itemType, "ImageObject") || strings.HasSuffix(itemType, "InteractionCounter") || col.property() == "position"
		return ofPage || s.isBoilerplate(col)
	case col.typ == typeText:
		return col.repeatsOneText() || col.header == ""
	case isLinkAttr(col.attr):
		return col.repeatsOneText() || !strings.ContainsAny(first.text, "@0123456789")
	}
	return s.isBoilerplate(col)
}

// isBoilerplate reports whether a column is the page talking, not the record: a button, a caption, a hint.
func (s *sheet) isBoilerplate(col *column) bool {
	switch {
	case col.isFiller():
		return true
	case col.header != "":
		return col.isLinkCaption() || col.repeatsOneText() && col.invitesClick() && s.hasCellMate(col)
	case col.label != "":
		return false
	case col.isControl():
		return true
	case col.invitesClick():
		first := col.cells[0]
		return col.variety() < half || first.control || first.hidden || len(col.cells) == 1
	}
	return col.repeatsOneText() && s.isStockText(col)
}

// hasCellMate reports whether another column of text or figures stands under the same header.
func (s *sheet) hasCellMate(col *column) bool {
	return slices.ContainsFunc(s.columns, func(other *column) bool { return other != col && other.header == col.header && other.attr == "" })
}

// isFiller reports whether a column only joins or introduces values. Under a header one letter is a value.
func (col *column) isFiller() bool {
	return col.share(func(c cell) bool { return isFiller(c.text) }) > nearlyAll && (col.header == "" || len(col.cells[0].text) > 1)
}

// isLinkCaption reports whether a table's column is the same words on each row's link: "View", "PDF".
func (col *column) isLinkCaption() bool {
	first := col.cells[0]
	if first.link == nil || !isLink(dom.Attr(first.link, "href")) || !col.repeatsOneText() {
		return false
	}
	return isAction(first.text) || hasWord(first.text, "pdf", "doc", "download") || strings.EqualFold(first.text, col.header)
}

// isControl reports whether a column is the words on buttons and labels, and not the options that they offer.
func (col *column) isControl() bool {
	return col.cells[0].control && (col.constant() || col.typ == typeText && col.variety() < fewKinds)
}

// invitesClick reports whether most of a column's values ask for a click: "Add to basket", "Read more".
func (col *column) invitesClick() bool {
	constant := col.repeatsOneText()
	return col.typ != typePrice && col.share(func(c cell) bool {
		opening, _, _ := strings.Cut(c.text, " ")
		return isAction(c.text) && (c.link != nil || c.control || c.hidden || constant || isAction(opening))
	}) > most
}

// isStockText reports whether the one text of a column is the template's. It may
// also be a value that all the records happen to share, such as "In stock" or "Remote".
func (s *sheet) isStockText(col *column) bool {
	first := col.cells[0]
	href := ""
	if first.link != nil {
		href = dom.Attr(first.link, "href")
	}
	if first.hidden || s.isCommand(col) {
		return true
	}
	if col.typ != typeText {
		return first.link != nil && !isLink(href)
	}
	styledAsControl := hasWord(classList(first.el), "sr", "hidden", "clipped", "offscreen", "reader", "btn", "button", "icons", "cta", "tooltip")
	isTerm := first.el.DataAtom == atom.Dt || first.heading && first.link == nil && s.coverage(col) >= nearlyAll && col.nameFromValues() == "" || s.captions(col)
	return first.spoken || styledAsControl || isTerm || strings.Contains(href, ".pdf") || s.isNotice(col)
}

// isNotice reports whether a constant column is a remark, such as "*Mandatory" or "Prices include tax", and no value.
func (s *sheet) isNotice(col *column) bool {
	const leastRecords, leastWords = 4, 3
	text := col.cells[0].text
	if len(text) > 2*maxLabel || text[0] == '*' || strings.HasSuffix(text, "*") {
		return true
	}
	if len(col.cells) < leastRecords || s.coverage(col) < nearlyAll || col.nameFromValues() != "" {
		return false
	}
	for el := col.cells[0].el; el != nil && el != s.records[0].root.Parent; el = el.Parent {
		if el.DataAtom == atom.Form && el != s.records[0].root && !within(s.title.cells[0].el, el) {
			return true
		}
	}
	// A name has capitals, and an address has figures.
	_, rest, _ := strings.Cut(text, " ")
	opening, _ := utf8.DecodeRuneInString(text)
	isPhrase := strings.Count(text, " ") >= leastWords-1 && !strings.ContainsFunc(rest, unicode.IsUpper) || rest != "" && unicode.IsLower(opening)
	return isPhrase && !hasDigit(text) && s.evidentName(col) == ""
}

// isCommand reports whether a constant column is a link that acts on each record, in whatever language:
// the same words lead somewhere else from record to record, or run a script. A badge or a state may be linked too.
func (s *sheet) isCommand(col *column) bool {
	const leastRecords = 3
	first := col.cells[0]
	if col.typ != typeText || first.link == nil || len(col.cells) < leastRecords || len(dom.Text(first.link)) > len(first.text)+len(" →") {
		return false
	}
	acts := col.ownLinks()*float64(len(col.cells)) >= leastRecords || !isLink(dom.Attr(first.link, "href"))
	isBadge := knownName(strings.Join(s.markup(col, 2), " ")) == "badge" || hasWord(first.text, "sale", "new", "free", "featured", "sponsored")
	return acts && !isBadge && col.nameFromValues() == ""
}

// namesPicture reports whether a column of pictures' texts says something new, as a logo's does.
func (s *sheet) namesPicture(col *column) bool {
	first := slices.IndexFunc(s.columns, func(other *column) bool { return other.attr == "alt" && other.header == col.header })
	usual := s.coverage(col) >= half || col.header != ""
	if s.columns[first] != col || !usual || col.constant() || col.meanLen() >= maxLabel {
		return false
	}
	return col.share(func(c cell) bool {
		title, _ := s.title.cell(c.record)
		return hasLetter(c.text) && !inAddress(c.text, title.text)
	}) > nearlyAll
}

// captions reports whether a constant column names the one after it, or gives the unit of the figures before it.
func (s *sheet) captions(col *column) bool {
	text := col.cells[0].text
	return slices.ContainsFunc(s.columns, func(other *column) bool {
		if other.before != text {
			return other.after == text && other.typ == typeNumber && other.unit() == ""
		}
		// Bare words that lead every figure, date or address on its line are its label.
		el := col.cells[0].el
		isBare := col.cells[0].link == nil && (classList(el) == "" || within(other.cells[0].el, el)) && dom.Inline(other.cells[0].el) && col.nameFromValues() == ""
		leadsValue := other.typ != typeText && other.attr == "" && len(text) < maxAround && (isBare && len(col.cells) > 2 || other.typ == typePrice && formerLabel(text))
		marksContact := other.typ == typePhone || other.typ == typeEmail
		return leadsValue || marksContact && utf8.RuneCountInString(text) < maxAround/2 && !strings.Contains(text, " ") ||
			other != s.title && !other.constant() && s.caption(other) != ""
	})
}
