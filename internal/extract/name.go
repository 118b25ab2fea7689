package extract

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"errand/internal/extract/dom"
)

// Names with a meaning to the engine.
const (
	titleField    = "title"
	urlField      = "url"
	priceField    = "price"
	formerField   = "original_price"
	currencyField = "currency"
)

// nameColumns gives each column a name of its own; the fullest gets the plain one.
func (s *sheet) nameColumns() {
	priced := slices.ContainsFunc(s.columns, func(col *column) bool { return col.typ == typePrice && textType(col.cells[0].text) != typeNumber })
	taken := nameSet{titleField: true, urlField: true, currencyField: priced}
	byClaim := slices.Clone(s.columns)
	slices.SortStableFunc(byClaim, func(a, b *column) int { return cmp.Compare(s.claim(b), s.claim(a)) })
	for _, col := range byClaim {
		name := s.nameOf(col)
		if name == titleField {
			name = "subtitle"
		}
		col.name = taken.claim(name)
	}
}

// claim ranks columns for a name. Coverage is rounded so that among near equals the first on the page wins.
func (s *sheet) claim(col *column) int {
	claim := int(s.coverage(col)*4 + 0.5)
	if col.typ != typeText && !col.cells[0].unseen {
		claim += 2
	}
	if col.typ == typeDate || col.typ == typePrice {
		claim += 4 // over a bare day or year in the same markup
	}
	return claim
}

type nameSet map[string]bool

func (taken nameSet) claim(base string) string {
	name := base
	for n := 2; taken[name]; n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	taken[name] = true
	return name
}

// nameOf asks, in turn: the page's own words for a column, the kind of its values, and its markup.
func (s *sheet) nameOf(col *column) string {
	stated := fieldName(col.header + col.label)
	switch col.typ {
	case typeURL:
		if text := textOf(col.cells[0].el); len(text) < maxAround && col.share(func(c cell) bool { return textOf(c.el) == text }) > 0.8 && !isAction(text) && len(col.cells) > 1 {
			stated = cmp.Or(fieldName(text), stated) // "Minutes"
		}
		return cmp.Or(stated, s.linkName(col), "link") + "_url"
	case typeImage:
		return typeImage
	}
	if col.typ == typePrice && formerWords(stated) {
		return formerField
	}
	if col.typ == typePrice && fieldWord(stated) == priceField {
		return priceField
	}
	if stated != "" {
		return stated
	}
	if col.attr == "alt" {
		return "image_text"
	}
	if col.section && col.typ != typeDate {
		return "section"
	}
	known, own := "", ""
	for level, markup := range s.markup(col, 3) {
		// "name" says little: the name of what? And a wrapper's kind of value is not that of all it holds.
		if name := knownName(markup); name != "" && name != titleField && (col.suits(name) || level == 0 && name != typeEmail) {
			known = name
			break
		} else if name == titleField && level == 0 {
			own = titleField
		}
		if level < 2 {
			own = cmp.Or(own, ownName(markup))
		}
	}
	switch col.typ {
	case typePrice:
		if col.struck() {
			return formerField
		}
		if name := cmp.Or(otherAmount(col.cells[0].text), otherAmount(strings.Join(s.markup(col, 2), " "))); name != "" {
			return name
		}
		if col.periodic() && slices.ContainsFunc(s.columns, func(other *column) bool { return other.typ == typePrice && !other.periodic() && !other.struck() }) {
			return "instalment"
		}
		if strings.HasPrefix(col.cells[0].text, "-") {
			return "saving"
		}
		if slices.Contains(s.wish.entity, "job") {
			return "salary"
		}
		return priceField
	case typeDate, typeRating, typeEmail, typePhone:
		return col.typ
	}
	if known == priceField || known == typeRating && col.typ != typeNumber {
		known += "_text"
	} else if known == typeRating {
		known = "reviews" // too large for a score
	}
	if name := cmp.Or(col.unit(), col.property(), known, s.caption(col), s.linkName(col), own); name != "" {
		return name
	}
	switch {
	case col.typ == typeNumber:
		return typeNumber
	case col.cells[0].el.DataAtom == atom.Time:
		return "time"
	case col.cells[0].el.DataAtom == atom.Address:
		return "address"
	case col.meanLen() > 70:
		return "description"
	case col.cells[0].heading:
		return "subtitle"
	}
	return "text"
}

func (col *column) periodic() bool { return periodic(col.cells[0].text, col.after) }

// suits reports whether a column's values could be what a name says.
func (col *column) suits(name string) bool {
	switch name {
	case typeDate, typePrice, typeRating, typeEmail, typePhone, "time", "views", "reviews", "comments", "replies", "votes", "likes":
		return col.typ != typeText || name != typePrice && name != typeRating && hasDigit(col.cells[0].text)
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

// unit is the word that a column's figures count, as in "12 comments".
func (col *column) unit() string {
	unit := ""
	if len(col.cells) < 2 {
		return ""
	}
	for _, c := range col.cells[:min(len(col.cells), 8)] {
		if word := unitOf(c.text); len(word) > len(unit) {
			unit = word
		}
	}
	if len(unit) < 3 || col.share(func(c cell) bool { return stem(unitOf(c.text)) == stem(unit) }) < 0.8 {
		return ""
	}
	return unit
}

func unitOf(text string) string {
	figure, word, _ := strings.Cut(strings.Trim(text, "()"), " ")
	if figure == "" || !isDigit(figure[0]) || hasDigit(word) || strings.Contains(word, " ") || strings.Contains(figure, ":") {
		return ""
	}
	return fieldName(word)
}

// caption is the constant word that stands before a column's values, or after its figures.
func (s *sheet) caption(col *column) string {
	switch strings.ToLower(col.before) {
	case "by", "von", "par", "por", "posted by", "started by":
		return "author"
	}
	last := s.records[col.cells[len(col.cells)-1].record].root
	recurs := func(text string) bool {
		return len(col.cells) > 1 && !hasDigit(text) && strings.Count(text, " ") < 2 && strings.Contains(textOf(last), text)
	}
	switch {
	case columnWord(col.before) && knownName(col.before) != "availability" && recurs(col.before):
		return fieldName(col.before)
	case col.typ == typeNumber && col.after != "" && !isFiller(col.after) && !isAction(col.after) && recurs(col.after):
		return fieldName(col.after)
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
		if text := textOf(first.el); strings.HasPrefix(href, "http") &&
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
	for word := range words(folders) {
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
		for word := range words(class) {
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

// fieldName spells a header or a key as a field's name: "Date Filed:" is date_filed.
func fieldName(text string) string {
	const mostWords = 5
	var parts []string
	for chunk := range strings.FieldsFuncSeq(strings.ReplaceAll(text, "#", " number "), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
	}) {
		if hasDigit(chunk) {
			parts = append(parts, strings.ToLower(chunk))
		} else {
			parts = slices.AppendSeq(parts, words(chunk))
		}
	}
	return strings.Join(parts[:min(len(parts), mostWords)], "_")
}
