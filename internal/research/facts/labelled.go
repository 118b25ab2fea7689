package facts

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"
)

// A pair is a labelled value and its place among the pieces.
type pair struct {
	Fact
	label     int  // the label's piece
	from, to  int  // the value's pieces
	afterText bool // other words come before it on its line
}

const (
	maxLabelBytes  = 60
	maxLabelWords  = 6
	maxValuePieces = 24 // a list of genres or authors, with its commas
)

var labelNames = setOf("label key term")

// readLabelled finds the values that the page clearly labels: after a colon, a term or a table's header.
func (p *Page) readLabelled() {
	for _, l := range p.lines {
		if p.pieces[l.from].region >= card || p.readColons(l) || !isLabel(l.text) || !p.isMarkedLabel(l) {
			continue
		}
		if found, ok := p.valueFor(l); ok {
			p.addLabelled(found)
		}
	}
}

// addLabelled keeps a labelled value. "Height/Weight: 6-6 / 205" is two.
func (p *Page) addLabelled(found pair) {
	labels, texts := strings.Split(found.Label, "/"), strings.Split(found.Text, "/")
	if len(labels) != 2 || len(texts) != 2 || strings.Contains(labels[0], "(") || !hasDigit(texts[0]) || !hasDigit(texts[1]) {
		p.labelled = append(p.labelled, found)
		return
	}
	for i := range labels {
		found.Label, found.Text = strings.TrimSpace(labels[i]), trimValue(texts[i])
		p.labelled = append(p.labelled, found)
	}
}

func isLabel(text string) bool {
	return len(text) <= maxLabelBytes && strings.Count(text, " ") < maxLabelWords && hasLetter(text)
}

// isMarkedLabel reports whether the markup makes a line the label of what follows it.
func (p *Page) isMarkedLabel(l line) bool {
	for e := p.pieces[l.from].owner; e >= 0 && p.elements[e].from == l.from && p.elements[e].to == l.to; e = p.elements[e].parent {
		el := p.elements[e]
		if el.DataAtom == atom.Dt || el.DataAtom == atom.Th || !p.pieces[l.from].linked && labelNames.in(el.names) {
			return true
		}
		if el.DataAtom == atom.Td {
			cells := p.childrenOf(el.parent, 3)
			below, _ := p.cellBelow(l)
			return below > 0 || len(cells) == 2 && cells[0] == e && !p.pieces[l.from].linked
		}
	}
	return false
}

// childrenOf returns the first children of an element that have text.
func (p *Page) childrenOf(parent, limit int) (children []int) {
	for e := parent + 1; e < len(p.elements) && p.elements[e].from < p.elements[parent].to && len(children) < limit; e++ {
		if p.elements[e].parent == parent {
			children = append(children, e)
		}
	}
	return children
}

// readColons reads a line such as "Height: 6-7 | Weight: 200", and reports whether it had a label.
func (p *Page) readColons(l line) bool {
	type mark struct{ start, colon, end int }
	var marks []mark
	for from, floor := 0, 0; len(marks) < maxValuePieces; {
		i := strings.IndexAny(l.text[from:], ":：")
		if i < 0 {
			break
		}
		colon := from + i
		_, width := utf8.DecodeRuneInString(l.text[colon:])
		from = colon + width
		inToken := colon > 0 && from < len(l.text) && (isDigit(l.text[colon-1]) && isDigit(l.text[from]) || l.text[from] == '/')
		if inToken {
			continue
		}
		if start := p.labelStart(l, floor, colon); isLabel(l.text[start:colon]) {
			marks, floor = append(marks, mark{start, colon, from}), from
		}
	}
	for i, m := range marks {
		end := len(l.text)
		if i+1 < len(marks) {
			end = marks[i+1].start
		}
		found := pair{label: p.pieceAt(l, m.start), afterText: i == 0 && m.start > 0}
		if text := trimValue(l.text[m.end:end]); hasContent(text) {
			start := m.end + strings.Index(l.text[m.end:], text)
			found.Text, found.from, found.to = text, p.pieceAt(l, start), p.pieceAt(l, start+len(text)-1)+1
		} else if next, ok := p.valueFor(l); ok && end == len(l.text) {
			found.Text, found.from, found.to = next.Text, next.from, next.to
		} else {
			continue
		}
		found.Label = strings.Trim(l.text[m.start:m.colon], " 〈")
		p.addLabelled(found)
	}
	return len(marks) > 0
}

// labelStart returns where the label before a colon begins. The previous label ends at floor.
func (p *Page) labelStart(l line, floor, colon int) int {
	last := strings.LastIndexFunc(l.text[floor:colon], isWordRune)
	if last < 0 {
		return colon
	}
	start := p.pieces[p.pieceAt(l, floor+last)].offset
	if floor == 0 && start > 0 && l.text[start-1] == '(' {
		start = 0 // "Rating (<a>MPAA</a>):"
	}
	followsValue := start < floor
	start = max(start, floor)
	for _, separator := range []string{"|", "•", "·", "; ", ", ", " - ", " – ", " / "} {
		if i := strings.LastIndex(l.text[start:colon], separator); i >= 0 {
			start, followsValue = start+i+len(separator), false
		}
	}
	if followsValue {
		// Nothing tells where the last value ends, so the label is taken to be one word.
		before := strings.TrimSpace(l.text[start:colon])
		if !strings.Contains(before, " ") {
			return colon
		}
		start += strings.LastIndex(l.text[start:colon], before[strings.LastIndexByte(before, ' ')+1:])
	}
	return start
}

// valueFor returns the value of a label that has a line to itself: what follows it, or in a table's header what is under it.
func (p *Page) valueFor(l line) (pair, bool) {
	from, to := p.cellBelow(l)
	if from < 0 {
		from, to = p.blockAfter(l)
	}
	if from == to || p.pieces[l.to-1].prompts {
		return pair{}, false
	}
	found := pair{Fact: Fact{l.text, trimValue(p.textOf(from, to))}, label: l.from, from: from, to: to}
	return found, hasContent(found.Text)
}

// cellBelow returns the pieces under a column's header. It gives -1 if the line is no such header, and none if the table lists several things.
func (p *Page) cellBelow(l line) (from, to int) {
	const maxColumns = 30
	cell := p.within(l.from, 3, element.isCell)
	if cell < 0 {
		return -1, -1
	}
	row := p.elements[cell].parent
	headers := p.childrenOf(row, maxColumns)
	next := p.elements[row].to
	isPair := len(headers) < 3 && !p.areHeaders(row)
	isValue := func(e int) bool {
		el := p.elements[e]
		return el.DataAtom != atom.Th && (isPair || el.to-el.from > 1 || hasDigit(p.pieces[el.from].text) || !isLabel(p.pieces[el.from].text))
	}
	hasColon := strings.HasSuffix(l.text, ":") && p.elements[cell].DataAtom != atom.Th
	if len(headers) < 2 || hasColon || slices.ContainsFunc(headers, isValue) {
		return -1, -1
	}
	table := p.within(l.from, 6, func(e element) bool { return e.DataAtom == atom.Table })
	if table < 0 || next >= p.elements[table].to {
		return 0, 0
	}
	below := p.within(next, 4, element.isRow)
	if below < 0 || p.elements[below].to != p.elements[table].to {
		return 0, 0
	}
	cells, column := p.childrenOf(below, maxColumns), slices.Index(headers, cell)
	if len(cells) != len(headers) || column < 0 {
		return 0, 0
	}
	return p.elements[cells[column]].from, p.elements[cells[column]].to
}

// areHeaders reports whether a row's two plain cells head columns, and are not a label and its value:
// they are in one style, and under the first is a link or a figure, which is no label.
func (p *Page) areHeaders(row int) bool {
	r := p.elements[row]
	if r.to >= p.elements[max(r.parent, 0)].to {
		return false
	}
	left, right, below := p.pieces[r.from], p.pieces[r.to-1], p.pieces[r.to]
	return p.elements[left.owner].Data == p.elements[right.owner].Data && !right.linked && (below.linked || isDigit(below.text[0]))
}

// blockAfter returns the pieces that follow a label's line: the next element if it is short, or else the next line.
func (p *Page) blockAfter(l line) (from, to int) {
	from = l.to
	if from == len(p.pieces) || p.pieces[from].region != p.pieces[l.from].region {
		return from, from
	}
	// An empty cell or definition must not give the label the next row's text.
	row := p.within(l.from, 4, func(e element) bool { return e.DataAtom == atom.Tr || e.DataAtom == atom.Li })
	if row >= 0 && !p.elements[row].holds(from) && p.isFollowedByEmpty(l, row) {
		return from, from
	}
	if p.within(from, 2, func(e element) bool { return e.DataAtom == atom.Dt }) >= 0 {
		return from, from
	}
	next := p.lines[p.pieces[from].line]
	if p.startsWithLabel(next) {
		return from, from
	}
	to = next.to
	if block := p.outermost(from, from+maxValuePieces); block >= 0 {
		for to < p.elements[block].to && !p.startsWithLabel(p.lines[p.pieces[to].line]) {
			to = p.lines[p.pieces[to].line].to
		}
	}
	return from, to
}

// isFollowedByEmpty reports whether a label's row has a place for its value.
func (p *Page) isFollowedByEmpty(l line, row int) bool {
	if p.elements[row].DataAtom == atom.Li {
		return strings.HasSuffix(l.text, ":") && p.elements[row].FirstChild != p.elements[row].LastChild
	}
	cells := 0
	for n := range p.elements[row].ChildNodes() {
		if n.DataAtom == atom.Td || n.DataAtom == atom.Th {
			cells++
		}
	}
	return cells > 1
}

func (p *Page) startsWithLabel(l line) bool {
	label, rest, found := strings.Cut(l.text, ":")
	endsPiece := len(label) >= len(p.pieces[l.from].text)-1
	return found && isLabel(label) && (rest == "" || endsPiece && !strings.ContainsFunc(label, unicode.IsDigit))
}

// beside returns the value next to a line that only its wording shows to be a label.
func (p *Page) beside(l line) (pair, bool) {
	own := p.outermost(l.from, l.to)
	if own < 0 {
		return p.valueFor(l)
	}
	box := p.elements[max(p.elements[own].parent, 0)]
	if box.to == l.to {
		// A tile puts its figure first: "82" above "Employees".
		figure := p.lines[p.pieces[box.from].line]
		return pair{Fact: Fact{l.text, figure.text}, label: l.from, from: figure.from, to: figure.to}, figure.to == l.from && hasDigit(figure.text)
	}
	found, ok := p.valueFor(l)
	if !ok {
		return pair{}, false
	}
	// Tabs and menus are runs of like elements. A label differs from its value, or is alone with it.
	next, inner := p.outermost(found.from, box.to), p.elements[p.pieces[l.from].owner]
	isAlike := next >= 0 && p.elements[next].isLike(p.elements[own]) && !p.elements[own].isCell() || inner.names != "" && inner.isLike(p.elements[p.pieces[found.from].owner])
	return found, !isAlike || box.from == l.from && box.to == found.to || hasDigit(found.Text)
}
