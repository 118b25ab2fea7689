package extract

import (
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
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
