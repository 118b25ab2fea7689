package extract

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/research/extract/dom"
)

// A cell is one value that a record offers: a run of text, or an attribute.
type cell struct {
	record  int
	el      *html.Node
	part    int    // which of el's runs, from 1; 0 for an attribute
	attr    string // or which attribute
	text    string
	link    *html.Node // the link that it stands in
	heading bool
	control bool
	hidden  bool
	spoken  bool // only a screen reader gives it
}

// appendCells adds the values under at.el in document order; at carries what its surroundings say.
func appendCells(cells []cell, at cell) []cell {
	el := at.el
	at.heading = at.heading || dom.Heading(el) || dom.Attr(el, "role") == "heading"
	at.control = at.control || isControl(el)
	at.spoken = at.spoken || dom.ScreenReaderOnly(el)
	if el.DataAtom == atom.A && dom.HasAttr(el, "href") {
		at.link = el
	}
	for _, name := range valueAttrs(el) {
		if text := readAttr(el, name); text != "" {
			c := at
			c.attr, c.text = name, text
			cells = append(cells, c)
		}
	}
	part := 0
	splitRuns(el, func(text string) {
		if hasContent(text) {
			part++
			c := at
			c.part, c.text = part, text
			cells = append(cells, c)
		}
	}, func(child *html.Node) {
		inner := at
		inner.el, inner.hidden = child, at.hidden || dom.Hidden(child)
		cells = appendCells(cells, inner)
	})
	return cells
}

// isControl reports whether el is a button or a label, or a link that only a script follows.
func isControl(el *html.Node) bool {
	scripted := el.DataAtom == atom.A && !dom.HasAttr(el, "href") && dom.HasAttr(el, "onclick")
	return scripted || el.DataAtom == atom.Button || el.DataAtom == atom.Label
}

// valueAttrs are the attributes of el that may hold a value of the record.
func valueAttrs(el *html.Node) []string {
	switch el.DataAtom {
	case atom.A:
		return []string{"href", "title", "aria-label"}
	case atom.Img:
		return []string{"src", "alt"}
	case atom.Time:
		return []string{"datetime"}
	case atom.Meta:
		if dom.HasAttr(el, "itemprop") {
			return []string{"content"}
		}
		return nil
	}
	var names []string
	for _, a := range el.Attr {
		switch a.Key {
		case "data-href", "data-url":
			names = append(names, a.Key)
		case "aria-label", "title":
			// Stars drawn as pictures say their number here.
			if hasDigit(a.Val) && el.DataAtom != atom.Button {
				names = append(names, a.Key)
			}
		case "style":
			if strings.Contains(a.Val, "url(") {
				names = append(names, a.Key)
			}
		}
	}
	return names
}

func isLinkAttr(name string) bool  { return name == "href" || name == "data-href" || name == "data-url" }
func isImageAttr(name string) bool { return name == "src" || name == "style" }

// readAttr reads an attribute as a value: "src" sees through lazy loading, "style" gives its picture.
func readAttr(el *html.Node, name string) string {
	text := dom.Attr(el, name)
	switch {
	case name == "src" && el.DataAtom == atom.Img:
		return imageSource(el)
	case name == "style":
		_, address, _ := strings.Cut(text, "url(")
		address, _, _ = strings.Cut(address, ")")
		address = strings.Trim(address, `"' `)
		if !strings.HasPrefix(address, "data:") {
			return address
		}
		return ""
	case isLinkAttr(name):
		text = strings.TrimSpace(text)
		if strings.HasPrefix(text, "tel:") {
			return strings.ReplaceAll(text, "%20", " ")
		} else if isLink(text) && text != "mailto:" {
			return text
		}
		return ""
	}
	return dom.Tidy(text)
}

func isLink(href string) bool {
	const script = "javascript:"
	if len(href) >= len(script) && strings.EqualFold(href[:len(script)], script) {
		return false
	}
	return href != "" && (href[0] != '#' || strings.HasPrefix(href, "#/") || strings.HasPrefix(href, "#!/"))
}

// imageSource prefers the address that a lazy loader would put in place of its placeholder.
func imageSource(img *html.Node) string {
	best, rank := "", 0
	for _, a := range img.Attr {
		address, r := strings.TrimSpace(a.Val), 0
		switch a.Key {
		case "data-src", "data-lazy-src", "data-original", "data-lazy", "data-original-src", "data-image", "data-img", "data-echo":
			r = 4
		case "data-srcset", "data-lazy-srcset":
			r = 3
		case "src":
			r = 2
		case "srcset":
			r = 1
		}
		if r%2 == 1 {
			address, _, _ = strings.Cut(address, " ")
			address = strings.TrimSuffix(address, ",")
		}
		if r > rank && address != "" && !strings.HasPrefix(address, "data:") {
			best, rank = address, r
		}
	}
	return best
}
