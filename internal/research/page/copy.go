package page

import (
	"net/url"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/research/extract/dom"
)

// A copier builds a tree of the kept blocks alone, with only the tags and attributes that mean something in text.
type copier struct {
	*outline
	base   *url.URL     // nil leaves links out
	copies []*html.Node // by element
}

func (c *Content) copy(base *url.URL) *html.Node {
	to := copier{c.outline, base, make([]*html.Node, len(c.outline.elements))}
	to.copies[0] = newElement(atom.Div)
	for i, b := range to.blocks {
		if c.kept[i] {
			to.addBlock(b)
		}
	}
	joinTexts(to.copies[0])
	return to.copies[0]
}

// joinTexts makes one node of each run of texts. The Markdown writer would, but in quadratic time.
func joinTexts(n *html.Node) {
	for child := range n.ChildNodes() {
		if child.Type != html.TextNode {
			joinTexts(child)
			continue
		}
		run := []string{child.Data}
		for next := child.NextSibling; next != nil && next.Type == html.TextNode; next = child.NextSibling {
			run = append(run, next.Data)
			n.RemoveChild(next)
		}
		child.Data = strings.Join(run, "")
	}
}

func (c *copier) addBlock(b block) {
	var last piece
	for _, p := range c.pieces[b.pieces.start:b.pieces.end] {
		zones := c.elements[p.parent].zones
		switch {
		case p.node == nil:
			c.element(p.parent)
			last = piece{}
		case p.node.Type == html.TextNode:
			gap := c.gap(last, p)
			if gap != "" && c.copies[p.parent] == nil { // outside the link or the emphasis that is about to open
				c.nearestCopy(p.parent).AppendChild(newText(gap))
				gap = ""
			}
			c.element(p.parent).AppendChild(newText(gap + p.node.Data))
			last = p
		case zones&inCode != 0:
			c.element(p.parent).AppendChild(newText("\n"))
			last = piece{}
		case zones&(inRow|inHeading) != 0:
			c.element(p.parent).AppendChild(newText(" "))
			last = piece{}
		default:
			c.element(p.parent).AppendChild(newElement(atom.Br))
			last = piece{}
		}
	}
	// What ended the block may be left out, and the next one must not run on from it.
	if owner := c.elements[b.owner]; owner.blocks.len() > 1 && owner.zones&unbroken == 0 {
		c.element(b.owner).AppendChild(newElement(atom.P))
	}
}

// gap gives what must stand between two texts that only their tags keep apart.
func (c *copier) gap(left, right piece) string {
	if left.node == nil || left.parent == right.parent {
		return ""
	}
	end, endSize := utf8.DecodeLastRuneInString(left.node.Data)
	start, startSize := utf8.DecodeRuneInString(right.node.Data)
	otherLine := c.lineOf(left.parent) != c.lineOf(right.parent)
	if c.elements[right.parent].zones&inCode != 0 {
		if otherLine && end != '\n' && start != '\n' {
			return "\n"
		}
		return ""
	}
	tag := c.elements[right.parent].node.DataAtom
	if tag == atom.Sup && unicode.IsDigit(end) && unicode.IsDigit(start) {
		return "^"
	}
	// Styles set such elements apart. One letter alone is more often a part of a word, as a drop cap is.
	inOwnElements := left.node.NextSibling == nil && right.node.PrevSibling == nil && tag != atom.Sub
	areWords := endSize < len(left.node.Data) && startSize < len(right.node.Data) && isWordPart(end) && (isWordPart(start) || unicode.Is(unicode.Sc, start))
	if otherLine || inOwnElements && areWords {
		return " "
	}
	return ""
}

func isWordPart(r rune) bool { return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !isUnspaced(r) }

func (c *copier) lineOf(element int) int {
	for element != 0 && !isBlock(c.elements[element].node) {
		element = c.elements[element].parent
	}
	return element
}

func (c *copier) nearestCopy(element int) *html.Node {
	for c.copies[element] == nil {
		element = c.elements[element].parent
	}
	return c.copies[element]
}

// element gives the node that takes an element's children: its copy, or its parent's if it means nothing in text.
func (c *copier) element(index int) *html.Node {
	if c.copies[index] != nil {
		return c.copies[index]
	}
	el := c.elements[index]
	n := c.element(el.parent)
	if made := c.translate(index); made != nil {
		n.AppendChild(made)
		n = made
	}
	if href := c.linkFor(index); href != "" {
		link := newElement(atom.A, html.Attribute{Key: "href", Val: href})
		n.AppendChild(link)
		n = link
	}
	c.copies[index] = n
	return n
}

func (c *copier) translate(index int) *html.Node {
	el := c.elements[index]
	n, above := el.node, c.elements[el.parent].zones
	switch tag := n.DataAtom; {
	case tag == atom.Pre && above&inCode == 0, tag == atom.Code && el.blocks.len() <= 1:
		return newElement(tag, html.Attribute{Key: "class", Val: dom.Attr(n, "class")}) // which may name the language
	case above&inCode != 0:
		return nil
	case isCell(n) && el.zones&inRow != 0:
		return newElement(tag,
			html.Attribute{Key: "colspan", Val: strconv.Itoa(cellSpan(n, "colspan"))},
			html.Attribute{Key: "rowspan", Val: strconv.Itoa(cellSpan(n, "rowspan"))})
	case tag == atom.B, tag == atom.Strong, tag == atom.Em, tag == atom.Del, tag == atom.S:
		if el.blocks.len() > 1 {
			return nil
		}
		return newElement(tag)
	case !isBlock(n) || above&(inRow|inHeading) != 0:
		return nil
	case tag == atom.Ol && dom.HasAttr(n, "start"):
		return newElement(tag, html.Attribute{Key: "start", Val: dom.Attr(n, "start")})
	case tag == atom.Ol, tag == atom.Ul, tag == atom.Li, tag == atom.Blockquote, dom.Heading(n):
		return newElement(tag)
	case el.zones&inTable != 0 && (tag == atom.Table || tag == atom.Tr || tag == atom.Caption):
		return newElement(tag)
	case el.zones&inTable != 0 || el.blocks.len() > 1 && c.elements[el.parent].blocks == el.blocks && isBlock(c.elements[el.parent].node):
		return nil
	}
	return newElement(atom.Div)
}

// linkFor gives the address that an element's text links to. Markdown cannot link several blocks at once,
// so a link around a whole card goes to the card's heading, or else to its first block.
func (c *copier) linkFor(index int) string {
	el := c.elements[index]
	if c.base == nil || el.zones&inLink == 0 || el.zones&inCode != 0 || el.blocks.len() == 0 {
		return ""
	}
	link := index
	for link != 0 && c.elements[link].node.DataAtom != atom.A {
		link = c.elements[link].parent
	}
	if c.carrier(link) != index {
		return ""
	}
	href := strings.TrimSpace(dom.Attr(c.elements[link].node, "href"))
	target, err := c.base.Parse(href)
	if err != nil || href == "" || href[0] == '#' {
		return ""
	}
	switch target.Scheme {
	case "http", "https", "mailto", "tel":
		return target.String()
	case "file": // a saved page that does not say where it came from
		if !strings.Contains(href, ":") {
			return href
		}
	}
	return ""
}

// carrier gives the element that carries a link in the copy: the link itself, unless there are blocks within it.
func (c *copier) carrier(link int) int {
	const cardBlocks = 12 // how far into a card its heading is looked for
	within, carrier := c.elements[link].blocks, link
	for _, b := range c.blocks[within.start:min(within.end, within.start+cardBlocks)] {
		if b.owner > link && c.elements[b.owner].zones&inHeading != 0 {
			return b.owner
		}
		if b.owner > link && carrier == link {
			carrier = b.owner
		}
	}
	return carrier
}

func newElement(tag atom.Atom, attributes ...html.Attribute) *html.Node {
	return &html.Node{Type: html.ElementNode, DataAtom: tag, Data: tag.String(), Attr: attributes}
}

func newText(text string) *html.Node { return &html.Node{Type: html.TextNode, Data: text} }
