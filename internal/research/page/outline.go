package page

import (
	"cmp"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/research/extract/dom"
)

// An outline is a page as flat lists in reading order. The blocks under an element are adjacent, so any sum over
// an element is the difference of two running totals.
type outline struct {
	elements []element // the first is the root
	pieces   []piece
	blocks   []block
	open     block // the block that the walk is filling
	summary  block // the page's title and description
}

type element struct {
	node        *html.Node
	parent      int
	blocks      span
	zones       zone
	shape, path hash // of its tag and first class, and of the shapes down to it
}

// A piece is a text node, or an element that counts even when it is empty: a line break or a cell.
type piece struct {
	node   *html.Node
	parent int
}

// A block is text that a browser sets on lines of its own.
type block struct {
	pieces span
	owner  int // the nearest element around it that is not inline
	holder int // the element directly around its first word
	text   hash
	terms  []hash
	unseen bool // hidden, and not as a tab or a fold that a reader can open
	counts
}

// counts are of a block's text, and of the pictures and form fields since the block before it.
type counts struct{ words, linked, bold, italic, capitals, numbers, commas, stops, prices, pictures, fields int }

// A span is the indexes from start up to, but without, end.
type span struct{ start, end int }

func (s span) len() int { return s.end - s.start }

// A zone is a set of the kinds of element that something lies within.
type zone uint32

const (
	inLink zone = 1 << iota
	inBold
	inItalic
	inNav
	inHeader
	inFooter
	inAside
	inMain
	inArticle
	inForm
	inControl
	inDialog
	inFigure
	inQuote
	inList
	inTitle
	inHeading
	inCode
	inTable // one of data, not of layout
	inRow
	inUnspoken // aria-hidden
	inHidden
	zoneCount = iota

	unbroken = inCode | inRow // what lies within is one block
)

var zoneOfTag = map[atom.Atom]zone{
	atom.A: inLink, atom.B: inBold, atom.Strong: inBold, atom.Em: inItalic, atom.I: inItalic, atom.Nav: inNav, atom.Header: inHeader, atom.Footer: inFooter,
	atom.Aside: inAside, atom.Main: inMain, atom.Article: inArticle, atom.Form: inForm, atom.Button: inControl,
	atom.Label: inControl, atom.Dialog: inDialog, atom.Figure: inFigure, atom.Blockquote: inQuote, atom.Li: inList,
	atom.Dl: inList, atom.H1: inTitle | inHeading, atom.H2: inHeading, atom.H3: inHeading, atom.H4: inHeading,
	atom.H5: inHeading, atom.H6: inHeading, atom.Pre: inCode,
}

var zoneOfRole = map[string]zone{
	"navigation": inNav, "menu": inNav, "banner": inHeader, "contentinfo": inFooter, "complementary": inAside,
	"main": inMain, "article": inArticle, "button": inControl, "dialog": inDialog, "alertdialog": inDialog,
}

func newOutline(root *html.Node) *outline {
	o := &outline{elements: []element{{node: root}}}
	o.walk(root, 0, 0)
	o.closeBlock()
	o.elements[0].blocks.end = len(o.blocks)
	o.markUnseen()
	return o
}

func (o *outline) walk(n *html.Node, parent, owner int) {
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		switch {
		case child.Type == html.TextNode:
			o.addText(child, parent, owner)
		case child.DataAtom == atom.Br:
			o.pieces = append(o.pieces, piece{child, parent})
		case isIconCell(child):
			o.addText(newText(dom.Attr(child, "alt")), parent, owner)
		case child.DataAtom == atom.Img:
			o.open.pictures++
		case child.DataAtom == atom.Input && dom.Attr(child, "type") != "hidden", child.DataAtom == atom.Select, child.DataAtom == atom.Textarea:
			o.open.fields++
		case child.DataAtom == atom.Head:
			o.readHead(child)
		case child.Type == html.ElementNode && holdsText(child):
			o.addElement(child, parent, owner)
		}
	}
}

func (o *outline) readHead(head *html.Node) {
	for n := range head.ChildNodes() {
		switch name := cmp.Or(dom.Attr(n, "property"), dom.Attr(n, "name")); {
		case n.DataAtom == atom.Title && n.FirstChild != nil:
			o.summary.count(n.FirstChild.Data)
		case name == "description", name == "og:description":
			o.summary.count(dom.Attr(n, "content"))
		}
	}
}

func (o *outline) addElement(n *html.Node, parent, owner int) {
	above := o.elements[parent]
	el := element{node: n, parent: parent, zones: above.zones | zonesOf(n, above.zones)}
	breaks := isBlock(n) && above.zones&unbroken == 0
	// What is hidden within a line is dropped here. Hidden blocks may be tabs, or the whole page: choose decides.
	hiddenInLine := el.zones&^above.zones&inHidden != 0 && !breaks && (above.zones&unbroken != 0 || !hasBlocks(n))
	if hiddenInLine {
		return
	}
	firstClass, _, _ := strings.Cut(dom.Attr(n, "class"), " ")
	el.shape = hashOf(n.Data).addLetters(firstClass)
	el.path = above.path.join(el.shape)
	index := len(o.elements)
	if breaks {
		o.closeBlock()
		owner = index
	}
	el.blocks.start = len(o.blocks)
	o.elements = append(o.elements, el)
	if isCell(n) && el.zones&inRow != 0 {
		o.pieces = append(o.pieces, piece{nil, index})
	}
	o.walk(n, index, owner)
	if breaks {
		o.closeBlock()
	}
	end := len(o.blocks)
	if o.open.words > 0 {
		end++
	}
	o.elements[index].blocks.end = end
}

func zonesOf(n *html.Node, above zone) zone {
	zones := zoneOfTag[n.DataAtom]
	switch {
	case n.DataAtom == atom.Table && above&unbroken == 0 && isDataTable(n):
		zones |= inTable
	case n.DataAtom == atom.Tr && above&inTable != 0:
		zones |= inRow
	case n.DataAtom == atom.A && !dom.HasAttr(n, "href"):
		zones = 0
	}
	for _, a := range n.Attr {
		switch {
		case a.Key == "role":
			zones |= zoneOfRole[a.Val]
		case a.Key == "aria-hidden" && a.Val == "true":
			zones |= inUnspoken
		}
	}
	if dom.Hidden(n) && !opensOnClick(n) || dom.ScreenReaderOnly(n) {
		zones |= inHidden
	}
	return zones
}

func (o *outline) addText(n *html.Node, parent, owner int) {
	o.pieces = append(o.pieces, piece{n, parent})
	b, zones := &o.open, o.elements[parent].zones
	before := b.words
	b.count(n.Data)
	if before == 0 {
		b.owner, b.holder = owner, parent
	}
	if zones&inLink != 0 {
		b.linked += b.words - before
	}
	if zones&inBold != 0 {
		b.bold += b.words - before
	}
	if zones&inItalic != 0 {
		b.italic += b.words - before
	}
}

// count adds a text's words and marks to the block.
func (b *block) count(text string) {
	var word hash
	endWord := func() {
		if word != 0 {
			b.terms, b.text, word = append(b.terms, word), b.text.join(word), 0
			b.words++
		}
	}
	for _, r := range text {
		switch {
		case r <= ' ':
			endWord()
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			if word == 0 {
				b.capitals += btoi(unicode.IsUpper(r))
				b.numbers += btoi(unicode.IsDigit(r))
			}
			word = word.join(hash(unicode.ToLower(r)))
			if isUnspaced(r) {
				endWord()
			}
		case !unicode.IsMark(r):
			endWord()
			b.commas += btoi(strings.ContainsRune(",，、،", r))
			b.stops += btoi(strings.ContainsRune(".!?。！？।", r))
			b.prices += btoi(unicode.Is(unicode.Sc, r))
		}
	}
	endWord()
}

// isUnspaced tells whether r is of a script that puts no spaces between words. Each such letter counts as a word.
func isUnspaced(r rune) bool {
	return r >= 'ก' && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

func (o *outline) closeBlock() {
	b := o.open
	b.pieces.end = len(o.pieces)
	if b.words > 0 {
		o.blocks = append(o.blocks, b)
	} else {
		o.pieces = o.pieces[:b.pieces.start]
	}
	// The next block's terms go on in the same array.
	o.open = block{pieces: span{start: len(o.pieces)}, terms: b.terms[len(b.terms):]}
	if b.words == 0 {
		o.open.pictures, o.open.fields = b.pictures, b.fields
	}
}

// markUnseen tells hidden text from tabs, folds and slides, which are hidden only until they are opened.
// Those are whole sections, or come in sets.
func (o *outline) markUnseen() {
	const sectionBlocks = 3
	parents := map[hash]int{} // of the first element of each path
	inSet := map[hash]bool{}
	isHiddenRoot := func(el element) bool { return el.zones&^o.elements[el.parent].zones&inHidden != 0 }
	for _, el := range o.elements {
		if !isHiddenRoot(el) {
			continue
		}
		parent, seen := parents[el.path]
		inSet[el.path] = inSet[el.path] || seen && parent != el.parent
		parents[el.path] = el.parent
	}
	for _, el := range o.elements {
		opens := el.blocks.len() >= sectionBlocks || inSet[el.path]
		if isHiddenRoot(el) && (!opens || dom.ScreenReaderOnly(el.node)) {
			for i := el.blocks.start; i < el.blocks.end; i++ {
				o.blocks[i].unseen = o.zones(i)&inHidden != 0
			}
		}
	}
}

func (o *outline) zones(block int) zone { return o.elements[o.blocks[block].holder].zones }

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

// A hash stands for a word, a name or a text. It is FNV-1a, and the trained model depends on it.
type hash uint32

func (h hash) join(next hash) hash { return (h ^ next ^ 2166136261) * 16777619 }

func hashOf(text string) hash { return hash(0).addLetters(text) }

// addLetters leaves digits out, so that "post-17" and "post-18" are alike.
func (h hash) addLetters(text string) hash {
	for _, r := range text {
		if r > '9' {
			h = h.join(hash(r))
		}
	}
	return h
}
