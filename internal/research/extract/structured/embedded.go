package structured

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/research/extract/dom"
)

// embedded is the data inside a page, all as JSON.
type embedded struct {
	jsonLD, microdata, scripts []blob

	only   string          // the one kind wanted, or ""
	spent  int             // bytes of microdata read so far
	stream strings.Builder // the chunks of a React Server Components payload
}

func gather(doc *html.Node, only string) *embedded {
	e := &embedded{only: only}
	e.visit(doc, false)
	if e.spent > maxMicrodata {
		e.microdata = nil
	}
	for line := range strings.Lines(e.stream.String()) {
		if _, payload, ok := strings.Cut(line, ":"); ok && strings.Contains(payload, "[{") && json.Valid([]byte(payload)) {
			e.scripts = append(e.scripts, blob{"__next_f", gjson.Parse(payload)})
		}
	}
	return e
}

func (e *embedded) wants(kind string) bool { return e.only == "" || e.only == kind }

func (e *embedded) visit(n *html.Node, inItem bool) {
	if n.DataAtom == atom.Script {
		if n.FirstChild != nil {
			e.readScript(n, n.FirstChild.Data)
		}
		return
	}
	for _, a := range n.Attr {
		switch {
		case a.Key == "itemscope" && e.wants(Microdata) && (!inItem || dom.Attr(n, "itemprop") == ""):
			inItem = true
			e.microdata = append(e.microdata, blob{Result: gjson.ParseBytes(e.appendItem(nil, n, 0))})
		case len(a.Val) > 200 && (a.Val[0] == '{' || a.Val[0] == '[') && e.wants(Script) && strings.Contains(a.Val, "[{") && json.Valid([]byte(a.Val)):
			e.scripts = append(e.scripts, blob{a.Key, gjson.Parse(a.Val)}) // a component's properties
		}
	}
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		if c.Type == html.ElementNode {
			e.visit(c, inItem)
		}
	}
}

func (e *embedded) readScript(n *html.Node, source string) {
	switch kind := strings.ToLower(dom.Attr(n, "type")); {
	case strings.Contains(kind, "ld+json"):
		source = strings.Replace(source, "<![CDATA[", "", 1)
		if start := strings.IndexAny(source, "{["); start >= 0 && e.wants(JSONLD) {
			// Templates leave raw line ends and trailing commas in JSON-LD, so it is read as a script's literal is.
			if text, _, ok := readLiteral(source, start); ok {
				e.jsonLD = append(e.jsonLD, blob{Result: gjson.Parse(text)})
			}
		}
	case !e.wants(Script):
	case strings.HasSuffix(kind, "json"):
		source = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(source), "<!--"), "-->")
		if json.Valid([]byte(source)) {
			e.scripts = append(e.scripts, blob{cmp.Or(dom.Attr(n, "id"), "json"), gjson.Parse(source)})
		}
	case strings.HasPrefix(source, "self.__next_f.push("):
		e.stream.WriteString(gjson.Get(source[len("self.__next_f.push("):], "1").Str)
	case kind == "" || kind == "module" || strings.HasSuffix(kind, "javascript"):
		e.scripts = append(e.scripts, literalsIn(source)...)
	}
}

// textOf returns the words under n, with a space where a block ends.
func textOf(n *html.Node) string {
	var b strings.Builder
	for d := range n.Descendants() {
		switch d.DataAtom {
		case atom.P, atom.Div, atom.Br, atom.Li, atom.Td, atom.H1, atom.H2, atom.H3, atom.H4:
			b.WriteByte(' ')
		}
		if d.Type == html.TextNode && d.Parent.DataAtom != atom.Script && d.Parent.DataAtom != atom.Style {
			b.WriteString(d.Data)
		}
	}
	return strings.Join(strings.Fields(b.String()), " ")
}
