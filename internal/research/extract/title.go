package extract

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/research/extract/dom"
)

// titleClues are what the columns of a sheet say about each other.
type titleClues struct {
	echoes  []*column
	heading *column
	first   *column // the first that could be a name, bold before plain, if none is a link or a heading
}

// pickTitle chooses the column that a person would call the records by.
func (s *sheet) pickTitle() {
	best, clues := 0.0, titleClues{s.echoes(), s.firstHeading(), s.firstPlain()}
	for _, col := range s.columns {
		if col.typ == typeURL || col.typ == typeImage || col.attr == "datetime" || s.coverage(col) < 0.25 {
			continue
		}
		if score := s.nameLikeness(col) * s.titleSigns(col, clues); score > best {
			s.title, best = col, score
		}
	}
}

func (s *sheet) firstPlain() (first *column) {
	for _, col := range s.columns {
		if col.attr != "" || col.typ != typeText || s.coverage(col) < 0.8 || col.variety() < 0.7 || col.isTalk() {
			continue
		}
		if col.cells[0].link != nil || col.cells[0].heading {
			return nil
		}
		if bold := prominent(col.cells[0].el); first == nil || bold && !prominent(first.cells[0].el) || bold == prominent(first.cells[0].el) && col.order < first.order {
			first = col
		}
	}
	return first
}

// echoes are the columns that tend to repeat a record's name: the text of pictures and tool tips.
func (s *sheet) echoes() (echoes []*column) {
	for _, col := range s.columns {
		if (col.attr == "alt" || col.attr == "title" || col.attr == "aria-label") && s.coverage(col) > 0.5 && col.variety() > 0.5 {
			echoes = append(echoes, col)
		}
	}
	return echoes
}

// nameLikeness judges a column by its values. A name is there in every record,
// differs between them, is made of words, and comes early.
func (s *sheet) nameLikeness(col *column) float64 {
	variety := 0.01 + col.variety() - 0.9/float64(len(col.cells))
	switch {
	case len(col.cells) > 2 && col.constant():
		variety /= 10
	case s.calledTitle(col) > 0:
		variety = math.Sqrt(variety) // meetings and makes of a product do share names
	}
	score := math.Pow(s.coverage(col), 1.5) * variety * (0.15 + col.share(func(c cell) bool { return wordy(c.text) }))
	if col.typ != typeText || col.isTalk() {
		score *= 0.3
	}
	if col.attr != "" {
		score *= 0.4
	}
	if slices.ContainsFunc(s.columns, col.sumsUp) {
		score *= 0.3
	}
	// It is a phrase: longer than a code, shorter than a summary.
	switch length := col.meanLen(); {
	case length < 25:
		score *= 0.35 + 0.65*length/25
	case length > 110:
		score *= math.Max(110/length, 0.3)
	}
	score *= 1 - 0.6*col.share(func(c cell) bool { return len(c.text) >= proseLen && c.link == nil && !c.heading })
	score *= 1 - 0.6*col.share(func(c cell) bool { return c.unseen || c.control && !c.heading })
	return score * (0.55 + 0.45/(1+col.order/2))
}

// sumsUp reports whether a column's texts take in the prices of another, as a card's summary for screen readers does.
func (col *column) sumsUp(prices *column) bool {
	return prices.typ == typePrice && col.typ == typeText && col.holds(prices)
}

// holds reports whether most of a column's texts have another's inside them.
func (col *column) holds(other *column) bool {
	return col.share(func(c cell) bool {
		o, ok := other.cell(c.record)
		return ok && len(o.text) > 2 && strings.Contains(c.text, o.text)
	}) > 0.5
}

// isTalk reports whether a column's values are addresses, file names, labelled codes, or an invitation around a name: "Read more about …".
func (col *column) isTalk() bool {
	if label, rest, ok := cutLabel(col.cells[0].text); ok && len(col.cells) > 2 && (!col.cells[0].heading || !strings.Contains(rest, " ")) && columnWord(label) && !titleWord(label) {
		return col.share(func(c cell) bool { return strings.HasPrefix(c.text, label) }) > 0.9
	}
	verb, _, _ := strings.Cut(col.cells[0].text, " ")
	if len(col.cells) > 2 && (isAction(verb) || hasWord(verb, "directions", "download", "visit", "open", "go")) {
		return col.share(func(c cell) bool { return strings.HasPrefix(c.text, verb+" ") }) > 0.9
	}
	return col.share(func(c cell) bool {
		return !strings.Contains(c.text, " ") && (strings.Contains(c.text, "://") || strings.HasPrefix(c.text, "www.") || strings.HasSuffix(c.text, ".pdf"))
	}) > 0.8
}

// titleSigns judges a column by how the page treats it. A page sets a name apart, links it, names it and repeats it.
func (s *sheet) titleSigns(col *column, clues titleClues) float64 {
	signs := 1 + s.calledTitle(col)
	signs += 1.5 * col.share(func(c cell) bool { return c.heading && col.typ == typeText })
	signs += 0.8 * col.share(func(c cell) bool { return !c.heading && prominent(c.el) })
	signs += 1.5 * col.share(func(c cell) bool {
		return len(c.text) < 2*proseLen && (strings.Contains(c.text, " v. ") || strings.Contains(c.text, " v "))
	})
	switch col {
	case clues.heading:
		signs += 1.2
	case clues.first:
		signs += 0.6
	}
	if col.attr == "" {
		signs += echoed(col, clues.echoes) + 0.7*col.share(func(c cell) bool { return c.link != nil && inAddress(c.text, dom.Attr(c.link, "href")) })
		signs += 1.2 * col.share(endsAddress)
	}
	if col.share(s.linksAside) > 0.8 {
		return signs / 2
	}
	return signs + col.ownLinks()
}

// linksAside reports whether a cell links to the page of a category or an author, and such are not what was asked for.
func (s *sheet) linksAside(c cell) bool {
	if c.link == nil {
		return false
	}
	folders := strings.Split(strings.Trim(dom.Attr(c.link, "href"), "/"), "/")
	if len(folders) < 2 {
		return false
	}
	switch folder := stem(folders[len(folders)-2]); folder {
	case "category", "tag", "author", "section":
		return !s.wish.names(folder)
	}
	return false
}

// firstHeading is the column that names most records in their top heading. A later one heads a part of the record.
func (s *sheet) firstHeading() (first *column) {
	for _, col := range s.columns {
		if col.attr == "" && col.typ == typeText && s.coverage(col) > 0.8 && col.cells[0].heading && col.variety() > 0.7 &&
			(first == nil || cmp.Or(cmp.Compare(headingLevel(col), headingLevel(first)), cmp.Compare(col.order, first.order)) < 0) {
			first = col
		}
	}
	return first
}

func headingLevel(col *column) string {
	for el := col.cells[0].el; el != nil; el = el.Parent {
		if isHeading(el) {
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

// calledTitle weighs the names that the page gives a column.
func (s *sheet) calledTitle(col *column) float64 {
	if heading := col.header + col.label; heading != "" {
		switch {
		case hasWord(heading, "no", "number", "id", "date", "type", "status", "code") || strings.Contains(heading, "#"):
			return -0.7
		case titleWord(heading) || mentions(heading, s.wish.entity) > 0 && col.meanLen() > 12:
			return 2
		}
	}
	for _, name := range s.markup(col, 3) {
		switch known := knownName(name); {
		case known != "" && known != "title" && mentions(known, s.wish.entity) == 0:
			return -0.5
		case known != "":
			return 1.2
		}
	}
	return 0
}

func echoed(col *column, echoes []*column) float64 {
	best := 0.0
	for _, echo := range echoes {
		best = max(best, col.share(func(c cell) bool {
			e, ok := echo.cell(c.record)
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
	for word := range words(text) {
		if len(word) > 2 {
			if total++; strings.Contains(href, word) {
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

// titleStragglers finds the titles of records that are built differently, such as a featured one.
// A title there is marked like the others' or leads where theirs do; an advert's is neither.
func (s *sheet) titleStragglers() {
	shapes := map[string]bool{}
	for _, i := range spread(len(s.title.cells), 2*sampleRecords) {
		if link := s.title.cells[i].link; link != nil {
			shapes[addressShape(dom.Attr(link, "href"))] = true
		}
	}
	s.titleUnlinked()
	heading := s.title.share(func(c cell) bool { return c.heading }) > 0.5
	for _, sure := range []bool{true, false} {
		for _, col := range s.columns {
			if len(s.title.cells) == len(s.records) || s.title.label != "" {
				return
			}
			if col == s.title || len(col.cells) == 0 || col.label != "" || col.attr != s.title.attr || col.part != s.title.part ||
				col.header != s.title.header || 2*col.overlap(s.title) > len(col.cells) {
				continue
			}
			marked := col.slots[0].step.class != "" && col.slots[0].step.class == s.title.slots[0].step.class ||
				heading && col.cells[0].heading || s.calledTitle(col) > 0
			leads := col.share(func(c cell) bool { return c.link != nil && shapes[addressShape(dom.Attr(c.link, "href"))] }) > 0.5
			if marked && (leads || len(shapes) == 0 && col.cells[0].link == nil) ||
				!sure && leads && col.typ == typeText && col.meanLen() > s.title.meanLen()/2 ||
				!sure && marked && s.completes(col) {
				s.title.absorb(col)
			}
		}
	}
}

// titleUnlinked finds the titles of records that are plain text where the others open with a link.
func (s *sheet) titleUnlinked() {
	if len(s.title.slots) != 1 || s.title.slots[0].step.tag != "a" || s.title.part != 1 {
		return
	}
	for _, col := range s.columns {
		if len(col.slots) != 1 || col.slots[0] != s.title.slots[0].parent || col.part != 1 || col.label != "" {
			continue
		}
		plain := *col
		plain.cells = slices.DeleteFunc(slices.Clone(col.cells), func(c cell) bool {
			_, titled := s.title.cell(c.record)
			return titled
		})
		if len(plain.cells) > 1 && !plain.constant() && plain.meanLen() > s.title.meanLen()/2 {
			s.title.absorb(&plain)
		}
		return
	}
}

// completes reports whether the records of col have the list's usual values, bar the title.
func (s *sheet) completes(col *column) bool {
	usual, held := 0, 0
	for _, other := range s.columns {
		if other != s.title && s.coverage(other) >= usualShare {
			if usual++; other.overlap(col) > 0 {
				held++
			}
		}
	}
	return 2*held > usual
}
