package extract

import (
	"cmp"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/research/extract/dom"
)

// An outline is a page reduced to what a reader sees: its pieces of text and
// its pictures in order, and the elements that hold them.
type outline struct {
	headline *node   // the first <h1> that is not a logo, if any
	landmark *node   // the first <main>, if any
	nodes    []*node // in document order; the first is the document
	pieces   []piece
	chars    []int // chars[i] is the length of the text before piece i
	plain    []int // likewise, leaving out the text of links
	links    []int // likewise, the number of links
}

type node struct {
	el       *html.Node
	parent   *node
	kids     []*node
	nth      int    // among the parent's kids
	depth    int    // of the document, 0
	from, to int    // the range of pieces inside
	class    string // the first telling class
	look     uint64 // tag and class; of a table cell, its position
	link     string // href of the link that this is, or is in
	heading  bool   // is, or is in, a heading
	control  bool   // is, or is in, a button or a form label
	headline bool   // holds an <h1> that is not a logo
	main     bool   // is or holds the page's <main>, or its heading and much besides
	standing float64
}

type piece struct {
	owner *node
	text  string // of a picture, its address
	image bool
}

// newOutline takes the page's count of tags as a hint of its size.
func newOutline(doc *html.Node, tags int) *outline {
	sums := func() []int { return make([]int, 1, 1+tags/4) }
	o := &outline{nodes: make([]*node, 0, tags/2), pieces: make([]piece, 0, tags/4), chars: sums(), plain: sums(), links: sums()}
	o.add(&node{el: doc})
	return o
}

// add takes in n and all below it, unless it holds nothing to see.
func (o *outline) add(n *node) {
	mark := len(o.nodes)
	o.nodes = append(o.nodes, n)
	n.from = len(o.pieces)
	if n.el.DataAtom == atom.Img {
		if src := imageSource(n.el); src != "" {
			o.addPiece(piece{n, src, true})
		}
	}
	cells := 0
	splitRuns(n.el, func(text string) {
		if hasContent(text) {
			o.addPiece(piece{owner: n, text: text})
		}
	}, func(el *html.Node) {
		if isCell(el) {
			cells++
		}
		if el.FirstChild != nil || el.DataAtom == atom.Img {
			o.add(n.newKid(el, cells))
		}
	})
	n.to = len(o.pieces)
	switch {
	case n.parent == nil:
	case n.from == n.to:
		o.nodes = o.nodes[:mark]
	default:
		n.main = n.main || n.el.DataAtom == atom.Main || n.headline && n.to-n.from > 30
		n.parent.main = n.parent.main || n.main
		if n.el.DataAtom == atom.H1 && n.link == "" && o.pieces[n.from].owner.link == "" {
			o.headline, n.parent.headline = cmp.Or(o.headline, n), true
		}
		if n.el.DataAtom == atom.Main {
			o.landmark = cmp.Or(o.landmark, n)
		}
		n.parent.headline = n.parent.headline || n.headline
		n.nth = len(n.parent.kids)
		n.parent.kids = append(n.parent.kids, n)
	}
}

func (n *node) newKid(el *html.Node, cell int) *node {
	kid := &node{
		el: el, parent: n, depth: n.depth + 1, link: n.link,
		heading: n.heading || dom.Heading(el),
		control: n.control || el.DataAtom == atom.Button || el.DataAtom == atom.Label,
	}
	for kid.class = range classes(classList(el)) {
		break
	}
	kid.look = mix(hash(el.Data), hash(kid.class))
	if isCell(el) {
		kid.look = uint64(cell)
	}
	if el.DataAtom == atom.A {
		kid.link = dom.Attr(el, "href")
	}
	return kid
}

func (o *outline) addPiece(p piece) {
	chars, plain := o.chars[len(o.pieces)], o.plain[len(o.pieces)]
	if !p.image {
		chars += len(p.text)
		if p.owner.link == "" {
			plain += len(p.text)
		}
	}
	links := o.links[len(o.pieces)]
	if p.owner.link != "" && (len(o.pieces) == 0 || o.pieces[len(o.pieces)-1].owner.link != p.owner.link) {
		links++
	}
	o.links = append(o.links, links)
	o.pieces, o.chars, o.plain = append(o.pieces, p), append(o.chars, chars), append(o.plain, plain)
}

func (o *outline) textLen(from, to int) int  { return o.chars[to] - o.chars[from] }
func (o *outline) plainLen(from, to int) int { return o.plain[to] - o.plain[from] }

func (n *node) contains(other *node) bool {
	return n.depth <= other.depth && n.from <= other.from && other.to <= n.to
}

func commonAncestor(a, b *node) *node {
	for !a.contains(b) {
		a = a.parent
	}
	return a
}

func isCell(el *html.Node) bool { return el.DataAtom == atom.Td || el.DataAtom == atom.Th }
