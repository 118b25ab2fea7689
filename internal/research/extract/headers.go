package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/research/extract/dom"
)

// sharesColumns reports whether two rows stand under headers that name mostly the same columns.
func sharesColumns(a, b *html.Node) bool {
	x, y := headerCells(a), headerCells(b)
	shared := 0
	for _, name := range x {
		if name != "" && slices.Contains(y, name) {
			shared++
		}
	}
	return shared > 1 && float64(shared) >= most*float64(max(len(x), len(y)))
}

// alignTables puts the cells of rows from several tables in the order of the first, by their headers.
func alignTables(records []record) {
	var (
		joined, header []string
		places         []int // in joined, of each column of header
	)
	for i, r := range records {
		if r.header == nil || r.row != r.root {
			continue
		}
		if !slices.Equal(r.header, header) {
			header = r.header
			joined, places = placeColumns(joined, header)
		}
		inPlace := true
		for column, place := range places {
			inPlace = inPlace && column == place
		}
		if !inPlace {
			records[i].root = rearranged(r.root, places)
			records[i].row, records[i].header = records[i].root, joined
		}
	}
}

// placeColumns finds a place in joined for each column of header, and adds those that are new.
// A new name in the place of one that header lacks is the same column: "Coming" in one table and "Held" in the next.
func placeColumns(joined, header []string) (_ []string, places []int) {
	for column, name := range header {
		place := slices.Index(joined, name)
		renamed := place < 0 && column < len(joined) && !slices.Contains(header, joined[column])
		if renamed || column < len(joined) && joined[column] == name {
			place = column
		}
		if place < 0 || slices.Contains(places, place) {
			place = len(joined)
			if place == maxColumns {
				break
			}
			joined = append(joined, name)
		}
		places = append(places, place)
	}
	return joined, places
}

// rearranged returns a stand-in for a row, with each cell in its place.
func rearranged(row *html.Node, places []int) *html.Node {
	cells, column := make([]*html.Node, slices.Max(places)+1), 0
	for cell := range row.ChildNodes() {
		if isCell(cell) && column < len(places) {
			cells[places[column]] = cell
			column++
		}
	}
	root := &html.Node{Type: html.ElementNode, Data: row.Data, DataAtom: row.DataAtom, Attr: row.Attr, Parent: row.Parent}
	for _, cell := range cells {
		if cell == nil {
			cell = &html.Node{Type: html.ElementNode, Data: "td", DataAtom: atom.Td}
		}
		adopt(root, cell)
	}
	return root
}

// takeHeader finds the header of a table that is drawn without table tags: its first record, or the element above that.
func takeHeader(records []record) []record {
	if len(records) < 2 || records[0].start.DataAtom == atom.Tr {
		return records
	}
	header := labelsOf(records[0].root)
	if namesColumns(header) && !strings.Contains(dom.Text(records[1].root), header[len(header)-1]+" ") {
		records = records[1:]
	} else if header = headerAbove(records[0]); header == nil {
		return records
	}
	for i := range records {
		records[i].header, records[i].row = header, records[i].root
	}
	return records
}

// drawnCells are the children of a row that is drawn without table tags.
func drawnCells(row *html.Node) (cells []*html.Node) {
	for cell := range row.ChildNodes() {
		if cell.Type == html.ElementNode && !dom.NotText(cell) {
			cells = append(cells, cell)
		}
	}
	return cells
}

// labelsOf returns the texts of a row's cells, or nil if one of them could be no label.
func labelsOf(row *html.Node) (labels []string) {
	for _, cell := range drawnCells(row) {
		text := dom.Text(cell)
		if len(text) > maxLabel || hasDigit(text) {
			return nil
		}
		labels = append(labels, text)
	}
	return labels
}

// namesColumns reports whether at least half of some labels are words that head columns.
func namesColumns(labels []string) bool {
	known := countFunc(labels, func(text string) bool { return columnWord(text) && strings.Count(text, " ") < 2 })
	return known >= 2 && 2*known >= len(labels)
}

// headerAbove returns the labels of the element just before a record, if each stands over a cell: it has a class of that cell, which sets their width.
func headerAbove(first record) []string {
	above := first.start.PrevSibling
	for above != nil && above.Type != html.ElementNode {
		above = above.PrevSibling
	}
	if above == nil || first.root != first.start {
		return nil
	}
	heads, cells := drawnCells(above), drawnCells(first.root)
	if len(heads) < 2 || !slices.EqualFunc(heads, cells, sharesClass) {
		return nil
	}
	for el := range above.Descendants() {
		if el.DataAtom == atom.A || el.DataAtom == atom.Img || el.DataAtom == atom.Select || el.DataAtom == atom.Input {
			return nil // a record of another sort, or a bar of controls
		}
	}
	return labelsOf(above)
}

func sharesClass(a, b *html.Node) bool {
	others := strings.Fields(dom.Attr(b, "class"))
	return slices.ContainsFunc(strings.Fields(dom.Attr(a, "class")), func(class string) bool { return slices.Contains(others, class) })
}
