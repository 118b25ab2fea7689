package facts

import (
	"cmp"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/research/extract/dom"
)

// maxPieces bounds the work on one page. A long product page has about 5,000.
const maxPieces = 50_000

// maxBadgePieces tells a hidden badge, which says nothing, from a closed tab, which holds facts.
const maxBadgePieces = 2

// A layout is a page as a reader sees it: pieces of text, in lines, within elements.
type layout struct {
	pieces   []piece
	lines    []line
	elements []element // those with text, parents first
	links    []link
	attrs    []attribute
	meta     map[string]string // by name or property
}

// A piece is one text node.
type piece struct {
	text    string
	owner   int // element
	line    int
	offset  int // in its line's text
	region  region
	spaced  bool // white space comes before it
	linked  bool
	struck  bool
	hidden  bool
	prompts bool // a form's control comes after it
}

// A line is the pieces between two breaks.
type line struct {
	from, to int
	text     string
	folded   string // filled by Page.folded
}

type element struct {
	*html.Node
	parent   int // -1 for the root
	from, to int // its pieces
	names    string
	teaser   bool // it opens with a link to another page, like a card in a list
}

type link struct {
	href     string
	from, to int // its pieces; none for an icon
	owner    int // the element around it
	picture  bool
}

// An attribute is a value that the markup holds for scripts and forms.
type attribute struct {
	name, text string
	owner, at  int
}

// A pen is the state that an element passes to its children.
type pen struct {
	owner                  int
	linked, struck, hidden bool
}

type layoutBuilder struct {
	*layout
	lineStart int
	space     bool
	pictures  int
}

func (l *layout) layOut(doc *dom.Document) {
	root := doc.Root
	l.pieces, l.lines = make([]piece, 0, min(doc.Tags/4, maxPieces)), make([]line, 0, min(doc.Tags/6, maxPieces))
	l.meta = map[string]string{}
	l.elements = append(make([]element, 0, min(doc.Tags/2, maxPieces)), element{Node: root, parent: -1})
	b := layoutBuilder{layout: l}
	b.children(root, pen{})
	b.endLine()
	l.elements[0].to = len(l.pieces)
}

func (b *layoutBuilder) children(n *html.Node, p pen) {
	for c := n.FirstChild; c != nil && len(b.pieces) < maxPieces; c = c.NextSibling {
		switch c.Type {
		case html.TextNode:
			if !isData(c.Data) {
				b.text(c.Data, p)
			}
		case html.ElementNode:
			if !b.takeUnshown(c, p) {
				b.element(c, p)
			}
		default:
		}
	}
}

// isData reports whether a text is JSON that a page keeps in an element for its scripts.
func isData(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), `{"`) }

func (b *layoutBuilder) text(raw string, p pen) {
	text := strings.TrimFunc(raw, isBlank)
	if text == "" {
		b.space = b.space || raw != ""
		return
	}
	spaced := b.space || !strings.HasPrefix(raw, text)
	b.pieces = append(b.pieces, piece{text: squeeze(text), owner: p.owner, line: len(b.lines), spaced: spaced, linked: p.linked, struck: p.struck, hidden: p.hidden})
	b.space = !strings.HasSuffix(raw, text)
}

// takeUnshown keeps what is useful of an element that shows no text of the page, and reports whether n is one.
func (b *layoutBuilder) takeUnshown(n *html.Node, p pen) bool {
	switch n.DataAtom {
	case atom.Meta:
		name := strings.ToLower(cmp.Or(dom.Attr(n, "property"), dom.Attr(n, "name")))
		if name == "" {
			name = "itemprop:" + dom.Attr(n, "itemprop")
		}
		b.meta[name] = cmp.Or(b.meta[name], squeeze(dom.Attr(n, "content")))
	case atom.Link:
		if dom.Attr(n, "rel") == "canonical" {
			b.meta["canonical"] = dom.Attr(n, "href")
		}
	case atom.Input:
		if dom.Attr(n, "type") == "hidden" {
			b.attrs = append(b.attrs, attribute{cmp.Or(dom.Attr(n, "name"), dom.Attr(n, "id")), dom.Attr(n, "value"), p.owner, len(b.pieces)})
		} else {
			b.markPrompt()
		}
	case atom.Select, atom.Textarea:
		b.markPrompt()
	case atom.Img, atom.Svg:
		b.pictures++
	case atom.Br, atom.Hr:
		b.endLine()
	case atom.Head:
		return false
	default:
		return n.DataAtom == atom.Title || dom.NotText(n) || dom.FootnoteMark(n)
	}
	return true
}

func (b *layoutBuilder) markPrompt() {
	if len(b.pieces) > 0 {
		b.pieces[len(b.pieces)-1].prompts = true
	}
}

func (b *layoutBuilder) element(n *html.Node, outer pen) {
	block, hides := !dom.Inline(n), dom.Hidden(n)
	if hides && !block {
		return
	}
	if block {
		b.endLine()
	}
	firstLine := len(b.lines)
	index, from, firstLink, firstAttr, pictures := len(b.elements), len(b.pieces), len(b.links), len(b.attrs), b.pictures
	el, inner, href := element{Node: n, parent: outer.owner, from: from}, outer, ""
	inner.owner, inner.hidden = index, outer.hidden || hides
	for _, a := range n.Attr {
		switch a.Key {
		case "class", "id", "itemprop", "property", "rel", "data-testid", "data-test":
			el.names = strings.TrimPrefix(el.names+" "+dom.Clip(a.Val), " ")
		case "href":
			href = strings.TrimSpace(a.Val)
		case "style":
			inner.struck = inner.struck || strings.Contains(a.Val, "line-through")
		default:
			if name, ok := strings.CutPrefix(a.Key, "data-"); ok && a.Val != "" && len(a.Val) <= maxCode {
				b.attrs = append(b.attrs, attribute{name, a.Val, outer.owner, from})
			}
		}
	}
	inner.struck = inner.struck || n.DataAtom == atom.S || n.DataAtom == atom.Del || n.DataAtom == atom.Strike
	isLink := n.DataAtom == atom.A && href != ""
	if isLink {
		inner.linked = true
		b.links = append(b.links, link{href: href, from: from, owner: outer.owner})
	}
	b.elements = append(b.elements, el)
	b.children(n, inner)
	if block {
		b.endLine()
	}
	if hides && len(b.pieces)-from <= maxBadgePieces {
		b.pieces, b.lines, b.links, b.lineStart, isLink = b.pieces[:from], b.lines[:firstLine], b.links[:firstLink], from, false
		for i := firstAttr; i < len(b.attrs); i++ {
			b.attrs[i].at = from
		}
	}
	to := len(b.pieces)
	if isLink {
		b.links[firstLink].to, b.links[firstLink].picture = to, b.pictures > pictures
	}
	if to > from {
		b.elements[index].to, b.elements[index].teaser = to, b.isTeaser(from, to, b.links[firstLink:])
		return
	}
	// An element with no text is dropped, and its parent takes what it held.
	b.elements = b.elements[:index]
	for i := firstLink; i < len(b.links); i++ {
		b.links[i].owner = outer.owner
	}
	for i := firstAttr; i < len(b.attrs); i++ {
		b.attrs[i].owner = outer.owner
	}
}

func (b *layoutBuilder) endLine() {
	from, to := b.lineStart, len(b.pieces)
	if from == to {
		return
	}
	text := b.pieces[from].text
	if to-from > 1 {
		var joined strings.Builder
		for i := from; i < to; i++ {
			if i > from && b.standsApart(i) {
				joined.WriteByte(' ')
			}
			b.pieces[i].offset = joined.Len()
			joined.WriteString(b.pieces[i].text)
		}
		text = joined.String()
	}
	b.lines, b.lineStart = append(b.lines, line{from: from, to: to, text: text}), to
}

// standsApart reports whether a space goes before a piece. Styles that are not read here often put
// one between two elements, so words and numbers are never run together.
func (l *layout) standsApart(i int) bool {
	before, after := l.pieces[i-1].text, l.pieces[i].text
	return l.pieces[i].spaced || isWordByte(before[len(before)-1]) && (isWordByte(after[0]) || after[0] == '$' || after[0] == '(')
}

// textOf returns the text of some pieces, with a comma where a line ends.
func (l *layout) textOf(from, to int) string {
	var text strings.Builder
	for from < to {
		first := l.pieces[from]
		line := l.lines[first.line]
		from = min(to, line.to)
		last := l.pieces[from-1]
		switch sofar := text.String(); {
		case sofar == "":
		case strings.ContainsAny(sofar[len(sofar)-1:], ",.;:"):
			text.WriteString(" ")
		default:
			text.WriteString(", ")
		}
		text.WriteString(line.text[first.offset : last.offset+len(last.text)])
	}
	return text.String()
}

// current returns a line without what is struck out.
func (l *layout) current(ln line) string {
	var kept strings.Builder
	start := 0
	for _, p := range l.pieces[ln.from:ln.to] {
		if p.struck {
			kept.WriteString(ln.text[start:p.offset])
			start = p.offset + len(p.text)
		}
	}
	return squeeze(kept.String() + ln.text[start:])
}

// pieceAt returns the piece that holds an offset in a line's text.
func (l *layout) pieceAt(ln line, offset int) int {
	i := ln.from
	for i+1 < ln.to && l.pieces[i+1].offset <= offset {
		i++
	}
	return i
}

// outermost returns the largest element that starts at a piece and ends by limit, or -1.
func (l *layout) outermost(at, limit int) int {
	found := -1
	for e := l.pieces[at].owner; e >= 0 && l.elements[e].from == at && l.elements[e].to <= limit; e = l.elements[e].parent {
		found = e
	}
	return found
}

// within returns the nearest of a piece's first few ancestors that passes a test, or -1.
func (l *layout) within(at, levels int, test func(element) bool) int {
	for e := l.pieces[at].owner; e >= 0 && levels > 0; e, levels = l.elements[e].parent, levels-1 {
		if test(l.elements[e]) {
			return e
		}
	}
	return -1
}

func (e element) holds(piece int) bool { return e.from <= piece && piece < e.to }

// rank is 1 for an <h1>, up to 6, and 0 for what is no heading.
func (e element) rank() int {
	if len(e.Data) == 2 && e.Data[0] == 'h' && '1' <= e.Data[1] && e.Data[1] <= '6' {
		return int(e.Data[1] - '0')
	}
	return 0
}

func (e element) isLike(other element) bool { return e.Data == other.Data && e.names == other.names }

func (e element) isHeading() bool { return e.rank() > 0 }
func (e element) isRow() bool     { return e.DataAtom == atom.Tr }
func (e element) isCell() bool    { return e.DataAtom == atom.Td || e.DataAtom == atom.Th }

// isBlank also counts the marks of direction and zero width, which sites put around labels.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || '\u200b' <= r && r <= '\u200f' || r == '\ufeff'
}

// squeeze makes each run of white space one space.
func squeeze(text string) string {
	for i, r := range text {
		isLoneSpace := r == ' ' && i > 0 && i+1 < len(text) && text[i+1] != ' '
		if (r <= ' ' || r > '~') && !isLoneSpace && isBlank(r) {
			return strings.Join(strings.FieldsFunc(text, isBlank), " ")
		}
	}
	return text
}
