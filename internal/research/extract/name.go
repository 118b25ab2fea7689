package extract

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"errand/internal/base/words"
	"errand/internal/research/extract/dom"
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
	repeats := map[*column]string{}
	for _, col := range byClaim {
		name := s.nameOf(col)
		// One header may stand over several values: a thread's replies and its views, a post's date and its author.
		if col.header != "" && col.typ != typeURL && (taken[name] || col.unit() != "" && s.sharesHeader(col)) {
			if own := s.evidentName(col); own != "" && !taken[own] && !hasDigit(own) && (col.typ != typeText || fieldWord(own) == own || own == ageField) {
				name = own
			}
		}
		switch {
		case name == titleField:
			name = "subtitle"
		case name == ageField && col.header+col.label == "" && !taken[typeDate]:
			name = typeDate
		}
		if !taken[name] {
			taken[name], col.name = true, name
		} else {
			repeats[col] = name
		}
	}
	for _, col := range s.columns { // numbered in the page's order
		if name, repeated := repeats[col]; repeated {
			col.name = taken.claim(name)
		}
	}
}

// claim ranks columns for a name. Coverage is rounded so that among near equals the first on the page wins.
func (s *sheet) claim(col *column) int {
	claim := int(s.coverage(col)*4 + 0.5)
	if col.typ != typeText && !col.cells[0].hidden {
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

func (s *sheet) sharesHeader(col *column) bool {
	return slices.ContainsFunc(s.columns, func(other *column) bool {
		return other != col && other.header == col.header && other.typ == col.typ && other.unit() != col.unit()
	})
}

// nameOf asks, in turn: the page's own words for a column, the kind of its values, and its markup.
func (s *sheet) nameOf(col *column) string {
	stated := fieldName(col.header + col.label)
	switch {
	case col.typ == typeURL:
		if text := dom.Text(col.cells[0].el); col.isCaptioned() && !isAction(text) {
			stated = cmp.Or(fieldName(text), stated) // "Minutes"
		}
		return cmp.Or(stated, s.linkName(col), "link") + "_url"
	case col.typ == typeImage:
		return typeImage
	case col.typ == typePrice && formerWords(stated):
		return formerField
	case col.typ == typePrice && fieldWord(stated) == priceField:
		return priceField
	case col.typ == typePrice && col.label != "" && otherAmount(stated) == savingField:
		return savingField
	case col.take == takeRank, col.take == takeNumber, col.take == takeTime, col.take == takeDate && stated == "":
		return col.take
	case stated != "":
		return stated
	case col.all:
		return "description"
	case col.attr == "alt":
		return "image_text"
	case col.section && col.typ != typeDate:
		return "section"
	}
	if name := cmp.Or(s.evidentName(col), s.likelyName(col), s.classedName(col)); name != "" {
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

// evidentName is the name that a column's values or its markup leave no doubt of, or "".
func (s *sheet) evidentName(col *column) string {
	switch col.typ {
	case typePrice:
		return s.amountName(col)
	case typeDate:
		return s.dateName(col)
	case typeRating, typeEmail, typePhone:
		return col.typ
	}
	known := ""
	for level, markup := range s.markup(col, 3) {
		// "name" says little: the name of what? And a wrapper's kind of value is not that of all it holds.
		if name := knownName(markup); name != "" && name != titleField && col.suits(name) && s.leadsWrapper(col, level) {
			known = name
			break
		}
	}
	said := col.nameFromValues()
	switch {
	case said == "location" && known == "address", said == "workplace" && known == "location":
		said = known
	case known == "reviews" && col.typ == typeNumber && col.hasFractions():
		known = typeRating
	case known == typeRating && col.typ == typeNumber:
		known = "reviews" // too large for a score
	}
	return cmp.Or(said, col.unit(), col.property(), known, s.caption(col), s.linkName(col))
}

func (s *sheet) amountName(col *column) string {
	text := col.cells[0].text
	rivalled := func(rival func(*column) bool) bool {
		return slices.ContainsFunc(s.columns, func(other *column) bool {
			return other != col && other.typ == typePrice && !other.struck() && other.overlap(col) > 0 && rival(other)
		})
	}
	earlier := func(other *column) bool { return other.order < col.order && len(other.cells) >= len(col.cells) }
	switch other := cmp.Or(otherAmount(text), otherAmount(strings.Join(s.markup(col, 2), " "))); {
	case col.struck():
		return formerField
	case other != "" && col.endsRange() && rivalled(earlier):
		return topName(typePrice, other)
	case other != "":
		return other
	case col.periodic() && rivalled(func(other *column) bool { return !other.periodic() }):
		return "instalment"
	case col.perMeasure() && rivalled(func(other *column) bool { return !other.perMeasure() }):
		return "unit_price"
	case col.endsRange() && rivalled(earlier):
		return topName(typePrice, s.plainAmountName())
	case strings.HasPrefix(text, "-"):
		return savingField
	case saysFrom(text) && rivalled(earlier):
		return "from_price"
	}
	return s.plainAmountName()
}

func (s *sheet) plainAmountName() string {
	if among(s.request.entity, "job") {
		return "salary"
	}
	return priceField
}

// dateName tells a record's second date by its markup or the word before it.
func (s *sheet) dateName(col *column) string {
	switch called := strings.Join(s.markup(col, 2), " "); {
	case !slices.ContainsFunc(s.columns, func(other *column) bool { return other.typ == typeDate && other.order < col.order }):
	case col.endsRange() || hasWord(called, "end", "ends", "dtend", "until") && !hasWord(called, "start", "justify", "items", "text"):
		return topName(typeDate, typeDate)
	case hasWord(called, "updated", "modified"):
		return "updated"
	}
	return typeDate
}

func (col *column) perMeasure() bool {
	return col.share(func(c cell) bool { return isUnitPrice(reading{text: c.text, el: c.el}) }) > half
}

func (col *column) periodic() bool { return periodic(col.cells[0].text, col.after) }

// suits reports whether a column's values could be what a name says.
func (col *column) suits(name string) bool {
	switch name {
	case typePrice, typeRating, typeEmail, "views":
		return col.typ != typeText
	case "description":
		return col.meanLen() > maxAround
	case "time":
		return col.typ != typeText || col.share(func(c cell) bool { return c.text != "" && isDigit(c.text[0]) }) > 0.3
	case typeDate, typePhone, "reviews", "comments", "replies", "votes", "likes":
		return col.typ != typeText || col.meanLen() < maxLabel && col.share(func(c cell) bool { return hasDigit(c.text) }) > 0.3
	}
	return true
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
	if len(unit) < 3 || unit == "ago" || unit == "p_m" || unit == "a_m" || col.share(func(c cell) bool { return words.Same(unitOf(c.text), unit) }) < nearlyAll {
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
	if name := s.impliedName(col); name != "" {
		return name
	}
	last := s.records[col.cells[len(col.cells)-1].record].root
	recurs := func(text string) bool {
		return len(col.cells) > 1 && !hasDigit(text) && strings.Count(text, " ") < 2 && strings.Contains(dom.Text(last), text)
	}
	switch {
	case columnWord(col.before) && knownName(col.before) != "availability" && recurs(col.before):
		return fieldName(col.before)
	case col.typ == typeNumber && col.after != "" && !isFiller(col.after) && !isAction(col.after) && recurs(col.after):
		return fieldName(col.after)
	}
	return ""
}

// isByline reports whether a column's values follow a word such as "by".
func (s *sheet) isByline(col *column) bool {
	switch strings.ToLower(col.before) {
	case "by", "von", "par", "por", "posted by", "started by":
		return true
	}
	credited := strings.HasSuffix(col.before, " by") && col.cells[0].link != nil || col.share(func(c cell) bool { return withoutBy(c.text) != c.text }) > nearlyAll
	return credited && col.typ == typeText && col.meanLen() < maxLabel
}

// withoutBy is the name in a byline.
func withoutBy(text string) string {
	for _, lead := range []string{"by ", "posted by ", "started by ", "written by "} {
		if len(text) > len(lead) && strings.EqualFold(text[:len(lead)], lead) {
			return text[len(lead):]
		}
	}
	return text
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
			parts = slices.AppendSeq(parts, splitName(chunk))
		}
	}
	return strings.Join(parts[:min(len(parts), mostWords)], "_")
}
