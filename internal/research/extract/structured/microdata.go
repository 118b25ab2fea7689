package structured

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/research/extract/dom"
)

// maxMicrodata bounds the text and the nodes read from a page's properties, which repeat each other's when they nest.
const maxMicrodata = 16 << 20

// appendItem writes a microdata item as the JSON-LD that says the same.
func (e *embedded) appendItem(out []byte, item *html.Node, depth int) []byte {
	kind, _, _ := strings.Cut(strings.TrimSpace(dom.Attr(item, "itemtype")), " ")
	out = gjson.AppendJSONString(append(out, `{"@type":`...), kind)
	var names []string
	byName := map[string][]*html.Node{}
	eachProperty(item, func(name string, n *html.Node) {
		if byName[name] == nil {
			names = append(names, name)
		}
		byName[name] = append(byName[name], n)
	})
	for _, name := range names {
		out = append(gjson.AppendJSONString(append(out, ','), name), ":["...)
		var texts []string
		for _, n := range byName[name] {
			if dom.HasAttr(n, "itemscope") && depth < maxNesting*2 {
				out = append(e.appendItem(out, n, depth+1), ',')
			} else if len(texts) < 20 && e.spent <= maxMicrodata {
				text, nodes := propertyText(n, name)
				e.spent += len(text) + nodes
				if !slices.Contains(texts, text) && (name != "name" || texts == nil) {
					texts, out = append(texts, text), append(gjson.AppendJSONString(out, text), ',')
				}
			}
		}
		out = append(bytes.TrimSuffix(out, []byte(",")), ']')
	}
	return append(out, '}')
}

// eachProperty yields an item's own properties. One element may have up to three names.
func eachProperty(n *html.Node, yield func(name string, n *html.Node)) {
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		isItem := dom.HasAttr(c, "itemscope")
		for i, name := range strings.Fields(dom.Attr(c, "itemprop")) {
			if i == 0 || i < 3 && !isItem {
				yield(name, c)
			}
		}
		if !isItem {
			eachProperty(c, yield)
		}
	}
}

// propertyText returns a property's value, and how many nodes it took to read.
func propertyText(n *html.Node, name string) (text string, nodes int) {
	link := dom.Attr(n, "href")
	if n.DataAtom == atom.A && (name == "name" || name == "headline" || name == "author") {
		link = "" // the standard says the address, but authors mean the words
	}
	link = cmp.Or(link, dom.Attr(n, "data-src"), dom.Attr(n, "src"))
	if link != "" && !strings.Contains(link, ":") && link[0] != '/' {
		link = "./" + link
	}
	if text := cmp.Or(dom.Attr(n, "content"), dom.Attr(n, "datetime"), link, dom.Attr(n, "value")); text != "" {
		return text, 1
	}
	for range n.Descendants() {
		nodes++
	}
	return textOf(n), nodes
}
