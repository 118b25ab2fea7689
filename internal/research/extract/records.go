package extract

import (
	"fmt"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/research/extract/dom"
)

// A record is the markup of one row. Its root may be a stand-in that gathers
// several siblings, or a table row with its spanning cells written out; the
// page itself is never changed.
type record struct {
	root       *html.Node
	header     []string   // of a table row, the heading of each cell
	row        *html.Node // what holds those cells
	start, end *html.Node // the first and last of it on the page
	section    *html.Node // the heading above it, once marked
}

// hides reports whether el is hidden within the record. A record that is hidden whole, as behind "show more", hides nothing.
func (r record) hides(el *html.Node) bool {
	for n := el; n != nil && n != r.root && n != r.root.Parent; n = n.Parent {
		if dom.Hidden(n) {
			return !dom.Hidden(r.start)
		}
	}
	return false
}

// findRecords returns what a recipe's Records and Span select.
func findRecords(doc *html.Node, recipe *Recipe) ([]record, error) {
	m, err := cascadia.ParseGroup(recipe.Records)
	if err != nil {
		return nil, fmt.Errorf("records: %q is not a CSS selector: %w", recipe.Records, err)
	}
	var starts []*html.Node
	var walk func(*html.Node)
	walk = func(el *html.Node) {
		for c := el.FirstChild; c != nil; c = c.NextSibling {
			if c.Type != html.ElementNode || dom.NotText(c) {
				continue
			}
			if (c.FirstChild != nil || recipe.Span > 0 || c.DataAtom == atom.Img) && m.Match(c) {
				starts = append(starts, c)
			}
			walk(c)
		}
	}
	walk(doc)

	records := make([]record, 0, len(starts))
	tables, copied := map[*html.Node]*grid{}, 0
	for i, el := range starts {
		var next *html.Node
		if i+1 < len(starts) {
			next = starts[i+1]
		}
		var table *grid
		if el.DataAtom == atom.Tr {
			table = tables[tableOf(el)]
			if table == nil {
				if table, err = newGrid(tableOf(el), &copied); err != nil {
					return nil, err
				}
				tables[tableOf(el)] = table
			}
		}
		switch {
		case table != nil && table.heads[el]:
		case recipe.Lines:
			records = appendLines(records, el)
		case recipe.Span > 0:
			r := gather(el, next, recipe.Span)
			if table != nil {
				r.header, r.row = table.header, r.root.FirstChild
			}
			records = append(records, r)
		case table != nil:
			if row, ok := table.record(el); ok {
				row.start, row.end = el, el
				records = append(records, row)
			}
		case next != nil && within(next, el):
			records = append(records, record{root: without(el, next), start: el, end: el})
		default:
			records = append(records, record{root: el, start: el, end: el})
		}
	}
	alignTables(records)
	return takeHeader(records), nil
}

// gather makes a record of start and what follows it, up to next or to span elements with content.
func gather(start, next *html.Node, span int) record {
	r := record{root: standIn(start.Parent), start: lineStart(start)}
	if next != nil {
		next = lineStart(next)
	}
	for c := r.start; c != nil && c != next; c = c.NextSibling {
		if c != start && c.DataAtom == start.DataAtom && dom.Heading(c) && classList(c) == classList(start) {
			break // the conclusion after the last chapter
		}
		if c.Type == html.ElementNode && (c.DataAtom == atom.Img || c.FirstChild != nil && dom.Text(c) != "") {
			span--
			if span < 0 {
				break
			}
		}
		adopt(r.root, c)
		r.end = c
	}
	return r
}

// appendLines adds a record for each line of el.
func appendLines(records []record, el *html.Node) []record {
	if el.FirstChild == el.LastChild {
		return records
	}
	open := false
	for c := range el.ChildNodes() {
		if c.DataAtom == atom.Br {
			open = false
			continue
		}
		if !open {
			records, open = append(records, record{root: standIn(el), start: c}), true
		}
		line := &records[len(records)-1]
		adopt(line.root, c)
		line.end = c
	}
	return records
}

func standIn(parent *html.Node) *html.Node {
	return &html.Node{Type: html.ElementNode, Data: "div", DataAtom: atom.Div, Parent: parent}
}

// lineStart is the text that opens el's line, as a date does before a link, or else el.
func lineStart(el *html.Node) *html.Node {
	text := el.PrevSibling
	if dom.Inline(el) && text != nil && text.Type == html.TextNode && (text.PrevSibling == nil || text.PrevSibling.DataAtom == atom.Br) {
		return text
	}
	return el
}

// without returns a stand-in for el that ends where the record nested in it
// begins, as with replies to a comment or tags that were never closed.
func without(el, nested *html.Node) *html.Node {
	root := &html.Node{Type: el.Type, Data: el.Data, DataAtom: el.DataAtom, Attr: el.Attr, Parent: el.Parent}
	for c := el.FirstChild; c != nested; c = c.NextSibling {
		if within(nested, c) {
			adopt(root, without(c, nested))
			break
		}
		adopt(root, c)
	}
	return root
}

// adopt appends a shallow copy of el to root.
func adopt(root, el *html.Node) {
	twin := *el
	twin.Parent, twin.PrevSibling, twin.NextSibling = nil, nil, nil
	root.AppendChild(&twin)
}

func within(el, outer *html.Node) bool {
	for n := el.Parent; n != nil && n != outer.Parent; n = n.Parent {
		if n == outer {
			return true
		}
	}
	return false
}
