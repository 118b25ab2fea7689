package extract

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/base/value"
	"errand/internal/research/extract/dom"
)

// titleClues are what the columns of a sheet say about each other.
type titleClues struct {
	altTexts []*column
	heading  *column
	first    *column // the first that could be a name, bold before plain, if none is a link or a heading
}

type titleScore struct {
	score
	example string
}

// pickTitle chooses the column that a person would call the records by.
func (s *sheet) pickTitle() {
	const leastCoverage = 0.25
	best, clues := 0.0, titleClues{s.altTexts(), s.firstHeading(), s.firstPlain()}
	for _, col := range s.columns {
		if col.typ == typeURL || col.typ == typeImage || col.attr == "datetime" || s.coverage(col) < leastCoverage {
			continue
		}
		sc := s.titleSigns(col, clues)
		s.weighAsName(col, &sc)
		s.titles = append(s.titles, titleScore{sc, col.cells[0].text})
		if sc.value > best {
			s.title, best = col, sc.value
		}
	}
}

// couldName reports whether nearly every record has words of its own in a column.
func (s *sheet) couldName(col *column) bool {
	const leastVariety = 0.7
	return col.attr == "" && col.typ == typeText && s.coverage(col) >= nearlyAll && col.variety() >= leastVariety
}

func (s *sheet) firstPlain() (first *column) {
	for _, col := range s.columns {
		if !s.couldName(col) || col.isNoName() || s.calledTitle(col).weight < 0 && s.otherParty(col) == noParty {
			continue
		}
		if col.cells[0].link != nil || col.cells[0].heading {
			return nil
		}
		if first == nil {
			first = col
		}
		bold, firstBold := prominent(col.cells[0].el), prominent(first.cells[0].el)
		if bold && !firstBold || bold == firstBold && col.order < first.order {
			first = col
		}
	}
	return first
}

// altTexts are the columns that tend to repeat a record's name: the text of pictures and tool tips.
func (s *sheet) altTexts() (found []*column) {
	for _, col := range s.columns {
		if (col.attr == "alt" || col.attr == "title" || col.attr == "aria-label") && s.coverage(col) > half && col.variety() > half {
			found = append(found, col)
		}
	}
	return found
}

// weighAsName judges a column by its values. A name is there in every record, differs between
// them, is made of words, comes early, and is longer than a code but shorter than a summary.
func (s *sheet) weighAsName(col *column, sc *score) {
	const (
		shortName, longName = 25.0, 110.0 // bytes
		leastWordiness      = 0.15        // what a column of codes keeps
		coveragePower       = 1.5
	)
	// The first value is always new, so it proves no variety.
	variety, constant := 0.01+col.variety()-0.9/float64(len(col.cells)), len(col.cells) > 2 && col.constant()
	phrases := col.share(func(c cell) bool { return strings.Contains(c.text, " ") && !isAction(c.text) }) > nearlyAll // not "Agenda"
	marked := s.calledTitle(col).weight > 0 || col.cells[0].heading || phrases && col.ownLinks() > nearlyAll
	kind := strings.ToLower(col.cells[0].text[strings.LastIndex(col.cells[0].text, " ")+1:])
	series := phrases && (col.cells[0].heading && col.ownLinks() > nearlyAll || s.request.names(kind) && s.request.namedIn("event")) // "Board Meeting", on each date
	if titleMayRepeat.on() && series {
		variety, constant = max(variety, half), false
	}
	if titleMayRepeat.on() && marked && !constant {
		variety = math.Sqrt(variety)
	}
	sc.times("variety", variety)
	sc.times("coverage", math.Pow(s.coverage(col), coveragePower))
	sc.times("words", leastWordiness+col.share(func(c cell) bool { return wordy(c.text) }))
	sc.apply(titleNotWords, col.typ != typeText || col.isNoName())
	sc.apply(titleAttribute, col.attr != "")
	sc.apply(titleSummary, slices.ContainsFunc(s.columns, col.summarises))
	sc.apply(titleOtherParty, s.yieldsToOtherName(col))
	length := col.meanLen()
	sc.weigh(titleShort, max(0, 1-length/shortName))
	sc.weigh(titleLong, min(1, max(0, 1-longName/length)/0.7))
	sc.weigh(titleProse, col.share(func(c cell) bool { return len(c.text) >= proseLen && c.link == nil && !c.heading }))
	sc.weigh(titleUnseen, col.share(func(c cell) bool { return c.hidden || c.control && !c.heading }))
	sc.weigh(titleLate, col.order/(2+col.order))
}

// summarises reports whether a column's texts take in the prices of another, as a card's summary for screen readers does.
func (col *column) summarises(prices *column) bool {
	return prices.typ == typePrice && col.typ == typeText && col.holds(prices)
}

// holds reports whether most of a column's texts have another's inside them.
func (col *column) holds(other *column) bool {
	return col.share(func(c cell) bool {
		o, ok := other.cell(c.record)
		return ok && len(o.text) > 2 && strings.Contains(c.text, o.text)
	}) > half
}

// isNoName reports whether a column's values are addresses, file names, labelled codes, counts, or an invitation to click: "Read more about …".
func (col *column) isNoName() bool {
	first, several := col.cells[0], len(col.cells) > 2
	allOpenWith := func(prefix string) bool {
		return several && col.share(func(c cell) bool { return strings.HasPrefix(c.text, prefix) }) > veryRegular
	}
	label, rest, labelled := cutLabel(first.text)
	if labelled && several && (!first.heading || !strings.Contains(rest, " ")) && columnWord(label) && !titleWord(label) {
		return allOpenWith(label)
	}
	if col.isCalendarWords() {
		return true
	}
	verb, _, _ := strings.Cut(first.text, " ")
	if several && (isAction(verb) || hasWord(verb, "directions", "download", "visit", "open", "go")) {
		return allOpenWith(verb+" ") || col.constant()
	}
	if several && !first.heading && hasDigit(verb) && col.differsOnlyInDigits() {
		return true
	}
	return col.share(func(c cell) bool {
		return !strings.Contains(c.text, " ") && (strings.Contains(c.text, "://") || strings.HasPrefix(c.text, "www.") || strings.HasSuffix(c.text, ".pdf"))
	}) > nearlyAll
}

// titleSigns judges a column by how the page treats it. A page sets a name apart, links it, names it and repeats it.
func (s *sheet) titleSigns(col *column, clues titleClues) score {
	signs := score{value: 1}
	if called := s.calledTitle(col); called.on() {
		signs.apply(called, true)
	}
	signs.weigh(titleInHeading, col.share(func(c cell) bool { return c.heading && col.typ == typeText }))
	signs.weigh(titleBold, col.share(func(c cell) bool { return !c.heading && prominent(c.el) }))
	signs.weigh(titleOfCase, col.share(func(c cell) bool { return namesTwoParties(c.text) }))
	signs.apply(titleTopHeading, col == clues.heading)
	signs.apply(titleFirstPlain, col == clues.first)
	if col.attr == "" {
		signs.weigh(titleRepeated, repeatedIn(col, clues.altTexts))
		signs.weigh(titleInAddress, col.share(func(c cell) bool { return c.link != nil && inAddress(c.text, dom.Attr(c.link, "href")) }))
		signs.weigh(titleEndsAddress, col.share(endsAddress))
	}
	signs.weigh(titleOwnLink, col.ownLinks())
	signs.apply(titleLinksEntity, col.attr == "" && col.linksTo(s.request.namedIn))
	return signs
}

func namesTwoParties(text string) bool {
	return len(text) < 2*proseLen && containsAny(text, " v. ", " v ", " vs. ", " V. ", " VS. ", " VS ")
}

// firstHeading is the column that names most records in their top heading. A later one heads a part of the record.
func (s *sheet) firstHeading() (first *column) {
	for _, col := range s.columns {
		if !s.couldName(col) || !col.cells[0].heading {
			continue
		}
		if first == nil || cmp.Or(cmp.Compare(headingLevel(col), headingLevel(first)), cmp.Compare(col.order, first.order)) < 0 {
			first = col
		}
	}
	return first
}

func headingLevel(col *column) string {
	for el := col.cells[0].el; el != nil; el = el.Parent {
		if dom.Heading(el) {
			return el.Data
		}
	}
	return "h6"
}

// prominent reports whether el is drawn bold or large.
func prominent(el *html.Node) bool {
	for n, up := el, 0; n != nil && up < 2; n, up = n.Parent, up+1 {
		if n.DataAtom == atom.B || n.DataAtom == atom.Strong || n.DataAtom == atom.Summary || n.DataAtom == atom.Th || n.DataAtom == atom.Dt {
			return true
		}
		for class := range strings.FieldsSeq(classList(n)) {
			switch class {
			case "font-bold", "font-semibold", "fw-bold", "bold", "text-lg", "text-xl", "text-2xl", "h2", "h3", "h4", "h5":
				return true
			}
		}
	}
	return false
}

// wordy reports whether text has more letters than digits.
func wordy(text string) bool {
	digits := 0
	for i := range len(text) {
		if isDigit(text[i]) {
			digits++
		}
	}
	return hasLetter(text) && 5*digits < 2*len(text)
}

// ownLinks is the share of cells that link to a page that no other cell links to.
func (col *column) ownLinks() float64 {
	var links []uint64
	for _, c := range col.cells {
		if c.link != nil {
			links = append(links, hash(dom.Attr(c.link, "href")))
		}
	}
	return float64(distinct(links)) / float64(len(col.cells))
}

// calledTitle returns the rule that the page's names for a column bring into play. With none, it has no weight.
func (s *sheet) calledTitle(col *column) *rule {
	const shortestName = 12
	if heading := col.header + col.label; heading != "" {
		switch {
		case hasWord(heading, "no", "number", "id", "date", "type", "status", "code") || strings.Contains(heading, "#"):
			return titleByOtherHead
		case titleWord(heading) || mentions(heading, s.request.entity) > 0 && col.meanLen() > shortestName:
			return titleByHeader
		}
	}
	for _, name := range s.markup(col, 3) {
		switch known := knownName(name); {
		case known != "" && known != titleField && mentions(known, s.request.entity) == 0:
			return titleByOtherClass
		case known != "":
			return titleByClass
		}
	}
	return &rule{}
}

// repeatedIn is the share of a column's values that one of others repeats.
func repeatedIn(col *column, others []*column) float64 {
	best := 0.0
	for _, other := range others {
		best = max(best, col.share(func(c cell) bool {
			e, ok := other.cell(c.record)
			text := strings.TrimRight(c.text, ".… ")
			return ok && strings.Contains(e.text, text) && 2*len(text) >= len(e.text)
		}))
	}
	return best
}

// inAddress reports whether an address spells out most of text, as a slug does.
func inAddress(text, href string) bool {
	href = strings.ToLower(href)
	total, found := 0, 0
	for word := range splitName(text) {
		if len(word) > 2 {
			total++
			if strings.Contains(href, word) {
				found++
			}
		}
	}
	return found > 1 && 2*found > total
}

// endsAddress reports whether a cell's link ends in its very text, as the link to a package or an account does.
func endsAddress(c cell) bool {
	return c.link != nil && len(c.text) > 3 && hasLetter(c.text) && strings.EqualFold(path.Base(dom.Attr(c.link, "href")), c.text)
}

// isCalendarWords reports whether a column is the months or the weekdays of a calendar's leaves.
func (col *column) isCalendarWords() bool {
	return col.share(func(c cell) bool { return value.IsCalendarWord(strings.Trim(c.text, "(),.")) }) > nearlyAll
}
