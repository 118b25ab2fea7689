package extract

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/research/extract/dom"
)

// Bounds on what spans can make of a small page.
const (
	maxColumns = 256
	maxCopied  = 2 * MaxBytes // of cells carried down to later rows
	cellCost   = 100          // what a copied node counts for, besides its text
)

var errSpans = fmt.Errorf("%w: its tables' row spans, written out, pass %d MB", ErrTooLarge, maxCopied>>20)

// A grid is a table with its spans written out, so that a position means the same in every row.
type grid struct {
	header  []string
	body    int // rows of several cells, below the header
	last    *html.Node
	heads   map[*html.Node]bool         // the rows that make the header
	spanned map[*html.Node][]*html.Node // the cells, by column, of rows that a span touches
}

func tableOf(tr *html.Node) *html.Node {
	if section := tr.Parent; section.Parent != nil && section.Parent.DataAtom == atom.Table {
		return section.Parent
	}
	return tr.Parent
}

func tableRows(table *html.Node) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) {
		for section := range table.ChildNodes() {
			for tr := range section.ChildNodes() {
				if tr.DataAtom == atom.Tr && !yield(tr) {
					return
				}
			}
		}
	}
}

// newGrid lays out a table, adding to copied the size of the cells that it carries down.
func newGrid(table *html.Node, copied *int) (*grid, error) {
	g := &grid{heads: map[*html.Node]bool{}, spanned: map[*html.Node][]*html.Node{}}
	var (
		layout  rowLayout
		section *html.Node
	)
	for tr := range tableRows(table) {
		if tr.Parent != section {
			layout, section = rowLayout{}, tr.Parent
		}
		g.last = tr
		cells, spanned := layout.next(tr, copied)
		if *copied > maxCopied {
			return nil, errSpans
		}
		switch {
		case g.body < 2 && isHeaderRow(tr, g.header == nil):
			g.heads[tr] = true
			g.addHeader(cells)
		case spanned:
			g.spanned[tr] = slices.Clone(cells)
			fallthrough
		default:
			if len(cells) > 1 && cells[0] != cells[len(cells)-1] {
				g.body++
			}
		}
	}
	return g, nil
}

// A rowLayout carries cells down the rows that they span.
type rowLayout struct {
	cells []*html.Node
	left  []int
	size  []int
}

// next returns tr's cells by column, valid until the next call.
func (l *rowLayout) next(tr *html.Node, copied *int) (cells []*html.Node, spanned bool) {
	column := 0
	carry := func() {
		for ; column < len(l.left) && l.left[column] > 0; column++ {
			l.left[column]--
			*copied += l.size[column]
			spanned = true
		}
	}
	for cell := range tr.ChildNodes() {
		if !isCell(cell) {
			continue
		}
		carry()
		across, down := spanOf(cell, "colspan"), spanOf(cell, "rowspan")
		spanned = spanned || across > 1
		size := 0
		if down > 1 {
			size = weight(cell)
		}
		for range min(across, maxColumns-column) {
			if column == len(l.cells) {
				l.cells, l.left, l.size = append(l.cells, nil), append(l.left, 0), append(l.size, 0)
			}
			l.cells[column], l.left[column], l.size[column] = cell, down-1, size
			column++
		}
	}
	carry()
	return l.cells[:column], spanned
}

func weight(cell *html.Node) int {
	size := cellCost
	for n := range cell.Descendants() {
		size += cellCost + len(n.Data)
	}
	return size
}

func spanOf(cell *html.Node, name string) int {
	text := dom.Attr(cell, name)
	if text == "" {
		return 1
	}
	n, _ := strconv.Atoi(strings.TrimSpace(text)) // browsers too take nonsense for 1
	return max(n, 1)
}

// isHeaderRow knows a header by its tags or, if it may be the first, by being set apart in bold or by its words.
func isHeaderRow(tr *html.Node, first bool) bool {
	const longestHeader = 60
	var cells, headings, bold, plain int
	for cell := range tr.ChildNodes() {
		if !isCell(cell) {
			continue
		}
		text := dom.Text(cell)
		if text == "" {
			continue
		}
		cells++
		isValue := len(text) >= longestHeader || hasDigit(text)
		isRowLabel := cells == 1 && endsWithColon(text) && !isBold(cell, text)
		switch {
		case cell.DataAtom == atom.Th:
			headings++
		case !first || isValue || isRowLabel:
		case isBold(cell, text) || namedHeader(tr) || namedHeader(cell) || columnWord(text):
			bold++
		case cell.FirstChild == cell.LastChild && cell.FirstChild.DataAtom != atom.A:
			plain++
		}
	}
	tagged := cells > 0 && (tr.Parent.DataAtom == atom.Thead || headings == cells)
	setApart := cells > 1 && headings+bold+plain == cells && bold >= max(plain, 2-headings)
	return tagged || first && setApart
}

func namedHeader(el *html.Node) bool {
	name := strings.ToLower(classList(el) + dom.Attr(el, "id"))
	return strings.Contains(name, "head") || strings.Contains(name, "hdr")
}

func isBold(cell *html.Node, text string) bool {
	for el := range cell.Descendants() {
		if el.DataAtom == atom.B || el.DataAtom == atom.Strong || el.DataAtom == atom.U || dom.Heading(el) {
			return dom.Text(el) == text
		}
	}
	return strings.Contains(dom.Attr(cell, "style"), "bold")
}

// addHeader joins a header row to those above it: "Price" over "Net" is "Price Net".
func (g *grid) addHeader(cells []*html.Node) {
	if len(cells) > 1 && cells[0] == cells[len(cells)-1] || len(cells) == 1 {
		return // a caption across the table
	}
	for i, cell := range cells {
		if i == len(g.header) {
			g.header = append(g.header, "")
		}
		if text := dom.Text(cell); !strings.HasSuffix(g.header[i], text) {
			g.header[i] = strings.TrimSpace(g.header[i] + " " + text)
		}
	}
}

// record returns the record of a row, unless it is a header, a footer or a band across the table.
func (g *grid) record(tr *html.Node) (record, bool) {
	if g.heads[tr] || tr.Parent.DataAtom == atom.Tfoot || g.repeatsHeader(tr) || tr == g.last && isTotal(tr) {
		return record{}, false
	}
	cells := g.spanned[tr]
	if cells == nil {
		return record{root: tr, row: tr, header: g.header}, true
	}
	if (len(g.header) > 1 || g.body > 1) && cells[0] == cells[len(cells)-1] {
		return record{}, false
	}
	root := &html.Node{Type: html.ElementNode, Data: tr.Data, DataAtom: tr.DataAtom, Attr: tr.Attr, Parent: tr.Parent}
	for i, cell := range cells {
		if i > 0 && cell == cells[i-1] {
			cell = &html.Node{Type: html.ElementNode, Data: cell.Data, DataAtom: cell.DataAtom}
		}
		adopt(root, cell)
	}
	return record{root: root, row: root, header: g.header}, true
}

// isTotal reports whether a row's first words say that it sums the others.
func isTotal(tr *html.Node) bool {
	cells := appendCells(nil, cell{el: tr})
	if len(cells) == 0 {
		return false
	}
	switch strings.ToLower(strings.TrimRight(cells[0].text, ":： ")) {
	case "total", "totals", "grand total", "summe", "gesamt", "insgesamt", "totale", "totaal", "razem", "итого", "всего", "合计", "合計", "总计", "합계":
		return cells[0].link == nil
	}
	return false
}

func (g *grid) repeatsHeader(tr *html.Node) bool {
	if len(g.header) < 2 {
		return false
	}
	column, same := 0, 0
	for cell := range tr.ChildNodes() {
		if !isCell(cell) {
			continue
		}
		if column >= len(g.header) || dom.Text(cell) != g.header[column] {
			return false
		}
		column++
		if g.header[column-1] != "" {
			same++
		}
	}
	return same > 1
}

// heading is the header of the column that el stands in, or "".
func (r record) heading(el *html.Node) string {
	if r.header == nil {
		return ""
	}
	column := 0
	for cell := range r.row.ChildNodes() {
		if cell.Type != html.ElementNode || dom.NotText(cell) {
			continue
		}
		// A stand-in cell shares its children with the cell on the page.
		for n := el; n != nil && column < len(r.header) && n != r.root.Parent; n = n.Parent {
			if n == cell || n.FirstChild != nil && n.FirstChild == cell.FirstChild {
				return r.header[column]
			}
		}
		column++
	}
	return ""
}

func cellCount(row *html.Node) (n int) {
	for cell := range row.ChildNodes() {
		if isCell(cell) {
			n++
		}
	}
	return n
}

// headerRow is the header of el's table, if el is a row. A caption row may stand above it.
func headerRow(el *html.Node) *html.Node {
	if el.DataAtom != atom.Tr {
		return nil
	}
	captions := 0
	for tr := range tableRows(tableOf(el)) {
		if cellCount(tr) > 1 && isHeaderRow(tr, true) {
			return tr
		}
		captions++
		if cellCount(tr) > 1 || captions > 1 {
			break
		}
	}
	return nil
}

func tableHeader(el *html.Node) string { return strings.Join(headerCells(el), " ") }

func headerCells(el *html.Node) (names []string) {
	if header := headerRow(el); header != nil {
		for cell := range header.ChildNodes() {
			if isCell(cell) && len(names) < maxColumns {
				names = append(names, dom.Text(cell))
			}
		}
	}
	return names
}
