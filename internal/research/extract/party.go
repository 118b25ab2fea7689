package extract

import (
	"path"
	"slices"
	"strings"

	"errand/internal/research/extract/dom"
)

// How sure it is that a column names some other party than the record: who made it, where it is or what it is filed under.
const (
	noParty = iota
	likelyParty
	statedParty
)

// yieldsToOtherName reports whether a column names another party, and some other column could name the records.
func (s *sheet) yieldsToOtherName(col *column) bool {
	party := s.otherParty(col)
	if party == noParty {
		return false
	}
	first := col.cells[0]
	signed := s.request.namedIn("review") || s.request.names("post") // without a heading, these are known by their writer
	return slices.ContainsFunc(s.columns, func(other *column) bool {
		usual := other != col && other.attr == "" && other.typ == typeText && s.coverage(other) >= nearlyAll
		if !usual || other.differsOnlyInDigits() || other.tellsTime() || other.meanLen() >= proseLen || s.otherParty(other) != noParty || s.followsBody(other) {
			return false
		}
		switch {
		case other.cells[0].heading || s.calledTitle(other).weight > 0:
			return true
		case signed:
			return false
		case other.ownLinks() > half:
			return true
		case first.heading && s.impliedName(col) == "", col.namesItsOwnPages():
			return false
		}
		return party == statedParty && (other.variety() > half || col.header != "" && !other.constant()) || first.link == nil && other.order < col.order
	})
}

// followsBody reports whether a column comes after the records' running text, as a post's reactions do and no name does.
func (s *sheet) followsBody(col *column) bool {
	return slices.ContainsFunc(s.columns, func(body *column) bool {
		return body.attr == "" && body.order < col.order && body.meanLen() >= proseLen && s.coverage(body) > half
	})
}

// namesItsOwnPages reports whether each cell links to a page of its own that is named after it, as a home's street
// address does. An author's name does that too, but has no number in it.
func (col *column) namesItsOwnPages() bool {
	return col.ownLinks() > nearlyAll && col.share(func(c cell) bool {
		return c.link != nil && hasDigit(c.text) && inAddress(c.text, dom.Attr(c.link, "href"))
	}) > half
}

// differsOnlyInDigits reports whether a column is one text, or that text with a count: "Post #2".
func (col *column) differsOnlyInDigits() bool {
	letters := func(c cell) string { return strings.Trim(c.text, "0123456789(),.") }
	return col.share(func(c cell) bool { return letters(c) == letters(col.cells[0]) }) > nearlyAll
}

// tellsTime reports whether a column is times of day or ages, which are text and yet name nothing: "9:03 am", "3 days ago".
func (col *column) tellsTime() bool {
	name := col.nameFromValues()
	return name == "time" || name == ageField
}

// otherParty goes by a column's header, its markup, the word before it, its values and where it links.
func (s *sheet) otherParty(col *column) int {
	first := col.cells[0]
	stated := col.header + col.label
	classed := knownName(strings.Join(s.markup(col, 2), " "))
	plain := first.link == nil && !first.heading && !prominent(first.el)
	switch {
	case stated != "" && s.isParty(knownName(stated)) && mentions(stated, s.request.entity) == 0:
		return statedParty
	case stated != "" && titleWord(stated):
		return noParty
	case s.isParty(s.impliedName(col)), s.isParty(classed) && classed != "category": // shops so call all that a category's page shows
		return statedParty
	case col.linksTo(func(word string) bool { return word == "author" && s.isParty(word) }):
		return statedParty
	case col.linksTo(func(word string) bool {
		return s.isParty(fieldWord(word)) || among(accounts, word) && s.request.isAboutWritings()
	}):
		return likelyParty
	case plain && s.isParty("location") && col.share(func(c cell) bool { return isPlace(c.text) }) > most:
		return likelyParty
	}
	return noParty
}

// impliedName is the party that a column stands for by the word before it or, among jobs, by the logo that repeats it.
func (s *sheet) impliedName(col *column) string {
	if col.typ != typeText || col.attr != "" {
		return ""
	}
	at := col.before == "at" || col.before == "@"
	switch {
	case s.isByline(col):
		return "author"
	case s.request.namedIn("job") && (at || slices.ContainsFunc(s.columns, col.namesLogo)):
		return "company"
	case at && s.request.namedIn("event"):
		return "venue"
	}
	return ""
}

func (col *column) namesLogo(alt *column) bool {
	return alt.attr == "alt" && len(alt.cells) > 1 && alt.share(func(c cell) bool {
		own, _ := col.cell(c.record)
		return strings.TrimSuffix(strings.ToLower(c.text), " logo") == strings.ToLower(own.text)
	}) > most
}

var accounts = []string{"member", "profile"}

// isParty reports whether a field's name is that of a party which was not asked for.
func (s *sheet) isParty(name string) bool {
	switch name {
	case "author", "artist":
		return !s.request.names(name) && !s.request.namedIn("person") && !s.request.names("user")
	case "judge", "venue", "category", "tag":
		return !s.request.names(name)
	case "brand", "company", "seller":
		return s.request.namedIn("product") || s.request.namedIn("job")
	case "location", "address":
		return !s.request.names(name) && !s.request.namedIn("property") && !s.request.names("store")
	}
	return false
}

// linksTo reports whether nearly all of a column's links say what they lead to by a word that passes a test:
// their last folder, their script or their first parameter, as in /venues/7, member.php?u=7 or ?author=7.
func (col *column) linksTo(test func(word string) bool) bool {
	return col.share(func(c cell) bool {
		if c.link == nil {
			return false
		}
		address, query, _ := strings.Cut(dom.Attr(c.link, "href"), "?")
		file := path.Base(address)
		parameter, _, _ := strings.Cut(query, "=")
		return test(folderOf(address)) || query != "" && (test(strings.TrimSuffix(file, path.Ext(file))) || parameter == "author" && test(parameter))
	}) > nearlyAll
}
