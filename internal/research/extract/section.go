package extract

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/research/extract/dom"
)

// markSections gives each record the heading that it stands under, such as the
// day above a day's events or the department above its jobs.
func markSections(records []record) {
	for i := range records {
		var previous record
		if i > 0 {
			previous = records[i-1]
		}
		records[i].section = dividerBefore(records[i].start, previous.end)
		if records[i].section == nil {
			records[i].section = previous.section
		}
	}
}

// dividerBefore looks back from el, as far as the end of the previous record, for a heading or a date.
func dividerBefore(el, stop *html.Node) *html.Node {
	const reach = 5 // levels up
	for n, up := el, 0; n != nil && n != stop && up < reach; n, up = n.Parent, up+1 {
		for s := n.PrevSibling; s != nil; s = s.PrevSibling {
			if s == stop || stop != nil && within(stop, s) {
				return nil
			}
			if s.Type == html.ElementNode && !dom.NotText(s) && isDivider(s) {
				return s
			}
		}
	}
	return nil
}

func isDivider(el *html.Node) bool {
	const mostNodes = 12
	nodes, marked := 0, dom.Heading(el) || el.DataAtom == atom.Caption
	for n := range el.Descendants() {
		nodes++
		if nodes > mostNodes || n.DataAtom == atom.Img {
			return false
		}
		marked = marked || dom.Heading(n) || isCell(n) && spanOf(n, "colspan") > 1 && n.PrevSibling == nil && n.NextSibling == nil
	}
	text := dom.Text(el)
	return text != "" && len(text) <= maxTyped && (marked || textType(text) == typeDate)
}

// addSection adds the records' headings as a column, if they divide the list.
func (s *sheet) addSection() {
	col := &column{section: true, order: float64(samplePieces)}
	for i, r := range s.records {
		if r.section != nil {
			col.cells = append(col.cells, cell{record: i, el: r.section, text: dom.Text(r.section)})
		}
	}
	if s.coverage(col) >= usualShare && !col.constant() && col.variety() < 1 && col.meanLen() > 1 && !col.repeats(s.title) {
		col.typ = s.typeOf(col)
		s.columns = append(s.columns, col)
	}
}
