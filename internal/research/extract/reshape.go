package extract

import (
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"errand/internal/base/value"
	"errand/internal/research/extract/dom"
)

// joinPassages makes one column of text that an author wrote freely. Its
// paragraphs and links fall differently in each record, so they are not fields.
func (s *sheet) joinPassages() {
	under := map[*slot][]*column{}
	var holders []*slot
	for _, col := range s.columns {
		if len(col.slots) == 0 {
			continue
		}
		for at := col.slots[0]; at.parent != nil; at = at.parent {
			if under[at] == nil {
				holders = append(holders, at)
			}
			under[at] = append(under[at], col)
		}
	}
	free := func(at *slot) bool { return at.parent != nil && s.isPassage(at, under[at]) }
	for _, at := range holders {
		if !free(at) || free(at.parent) || slices.ContainsFunc(under[at], func(col *column) bool { return len(col.cells) == 0 }) {
			continue
		}
		whole := &column{slots: []*slot{at}, typ: typeText, order: under[at][0].order, header: under[at][0].header}
		for i, el := range at.els {
			if text := dom.Text(el); text != "" {
				whole.cells = append(whole.cells, cell{record: at.records[i], el: el, text: text})
			}
		}
		if len(whole.cells) == 0 || whole.meanLen() < proseLen {
			continue
		}
		for _, col := range under[at] {
			if col.typ != typeImage {
				col.cells = nil
			}
		}
		s.columns = append(s.columns, whole)
	}
	s.dropEmpty()
}

// isPassage reports whether the columns under a slot are running text and its bits, with no field among them.
func (s *sheet) isPassage(at *slot, columns []*column) bool {
	texts, long, freeForm := 0, false, isFreeForm(at, columns)
	for _, col := range columns {
		if col == s.title || col == s.link || len(col.cells) == 0 {
			return false
		}
		if col.attr != "" {
			continue
		}
		short := col.meanLen() < proseLen/2
		usual := 2*len(col.cells) > len(at.els) && !col.inText()
		classed := len(col.cells) > 1 && col.slots[0] != at && col.slots[0].step.class != ""
		if short && (usual || classed && !freeForm) {
			return false
		}
		texts, long = texts+1, long || !short
	}
	return texts > 1 && long && !slices.ContainsFunc(s.columns, func(col *column) bool {
		return col.label != "" && len(col.cells) > 0 && slices.ContainsFunc(at.els[:min(len(at.els), 3)], func(el *html.Node) bool { return within(col.cells[0].el, el) })
	})
}

// isFreeForm reports whether a slot has so many columns that few records fill that no template made them.
func isFreeForm(at *slot, columns []*column) bool {
	const manyRare = 8
	rare := 0
	for _, col := range columns {
		if col.attr == "" && 4*len(col.cells) <= max(len(at.els), 4) {
			rare++
		}
	}
	return rare >= manyRare
}

// paragraphs selects the running text of a record.
const paragraphs = "p, li, blockquote"

// joinParagraphs makes one column of the running text that stands directly in the records, as in the chapters of an article.
func (s *sheet) joinParagraphs() {
	const leastParagraphs = 3
	inParagraph := func(col *column) bool {
		if len(col.slots) == 0 || col == s.title || col.attr != "" {
			return false
		}
		top := col.slots[0]
		for top.parent != nil && top.parent.parent != nil {
			top = top.parent
		}
		return slices.Contains([]string{"p", "ul", "ol", "blockquote"}, top.step.tag)
	}
	isField := func(col *column) bool {
		return col.meanLen() < proseLen/2 && s.coverage(col) >= usualShare && !col.inText()
	}
	long := 0
	for _, col := range s.columns {
		if inParagraph(col) && col.meanLen() >= proseLen {
			long++
		}
	}
	if long < leastParagraphs {
		return
	}
	whole, m := &column{all: true, typ: typeText, order: 1}, cascadia.MustCompile(paragraphs)
	for i, r := range s.records {
		if found := readAll(r.root, m); found.text != "" {
			whole.cells = append(whole.cells, cell{record: i, el: found.el, text: found.text})
		}
	}
	s.columns = append(slices.DeleteFunc(s.columns, func(col *column) bool { return inParagraph(col) && !isField(col) }), whole)
	s.dropEmpty()
}

// inText reports whether a column is highlighted words in a sentence.
func (col *column) inText() bool {
	isWords := func(n *html.Node) bool { return n != nil && n.Type == html.TextNode && strings.TrimSpace(n.Data) != "" }
	return col.share(func(c cell) bool {
		return dom.Emphasis(c.el) && c.el.PrevSibling != nil && (isWords(c.el.PrevSibling) || isWords(c.el.NextSibling))
	}) > half
}

// separators part several values written as one run: "Acme · Berlin · 2 days ago".
var separators = []string{" · ", " • ", " | ", " — ", " – ", " - "}

func segments(text string) []string {
	for _, sep := range separators {
		if strings.Contains(text, sep) {
			return strings.Split(text, sep)
		}
	}
	return []string{text}
}

// isPartedWithinRange reports whether a cell's first separator is the dash of a range of days or hours.
func isPartedWithinRange(c cell) bool {
	firstEnd := len(segments(c.text)[0])
	holdsIt := func(s value.Span) bool { return s.Start < firstEnd && firstEnd < s.End }
	return holdsIt(value.FindDay(c.text)) || holdsIt(value.FindHours(c.text))
}

// splitSegments makes a column of each part of values that nearly all have a separator.
// A dash or a bar also joins the ends of a range and the halves of a phrase, so then the whole stays too.
func (s *sheet) splitSegments() (made []*column) {
	const mostSegments = 6
	for _, col := range s.columns {
		if col == s.title || col.take != "" || col.all || col.typ != typeText || col.attr != "" || col.cells[0].hidden || len(col.cells) < 2 || col.meanLen() > 200 ||
			col.share(func(c cell) bool { n := len(segments(c.text)); return n > 1 && n <= mostSegments && !c.heading }) < nearlyAll {
			continue
		}
		if col.share(isPartedWithinRange) > half {
			continue
		}
		parts := make([]*column, mostSegments)
		for _, c := range col.cells {
			for i, text := range segments(c.text) {
				if i == mostSegments {
					break
				}
				if parts[i] == nil {
					part := *col
					part.cells, part.segment = nil, i+1
					parts[i] = &part
				}
				c.text = text
				parts[i].cells = append(parts[i].cells, c)
			}
		}
		marks := "·•"
		for _, part := range parts {
			if part != nil {
				part.typ = s.typeOf(part)
				s.columns, made = append(s.columns, part), append(made, part)
				if part.typ != typeText {
					marks = "·•|" // no phrase has a date or a count for its half
				}
			}
		}
		if col.share(func(c cell) bool {
			return strings.ContainsAny(c.text, marks) && len(segments(c.text)) <= mostSegments
		}) == 1 {
			col.cells = nil
		}
	}
	s.dropEmpty()
	return made
}
