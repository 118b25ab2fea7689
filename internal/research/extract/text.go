package extract

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/research/extract/dom"
)

// A run is a stretch of text that a reader sees as one value: it ends at a
// line break, or at a child element that stands for something of its own.

// splitRuns calls run for each of el's own runs and child for each element
// that is not part of one, in document order.
func splitRuns(el *html.Node, run func(string), child func(*html.Node)) {
	if c := el.FirstChild; c != nil && c.NextSibling == nil && c.Type == html.TextNode {
		if text := dom.Tidy(c.Data); text != "" {
			run(text)
		}
		return
	}
	if el.DataAtom == atom.Pre && !isListing(el) {
		run(dom.Text(el))
		return
	}
	if amount, ok := splitAmount(el); ok {
		run(amount)
		return
	}
	var text []byte
	flush := func() {
		if len(text) == 0 {
			return
		}
		if s := trimJoins(dom.Tidy(string(text))); s != "" {
			run(s)
		}
		text = text[:0]
	}
	own := ownTextLen(el)
	if own == 0 && isPhrase(el) {
		run(dom.Text(el))
		return
	}
	for c := el.FirstChild; c != nil; c = c.NextSibling {
		switch {
		case c.Type == html.TextNode:
			if own > 0 {
				text = append(text, c.Data...)
			}
		case c.Type != html.ElementNode || dom.NotText(c) || dom.FootnoteMark(c):
		case dom.Hidden(c):
			child(c) // the text around it closes up
		case own > 0 && dom.Seen(c) && joinsText(c, own):
			text = dom.AppendText(text, c)
		default:
			flush()
			child(c)
		}
	}
	flush()
}

// isListing reports whether a <pre> lays out links, as an index of files does.
func isListing(pre *html.Node) bool {
	links := 0
	for c := range pre.ChildNodes() {
		if c.DataAtom == atom.A && dom.HasAttr(c, "href") {
			links++
		}
	}
	return links > 2
}

// trimJoins drops the punctuation that only ties a run to its neighbours.
func trimJoins(s string) string {
	const joins = ",;|·•»–—-/"
	s = strings.TrimSuffix(strings.TrimPrefix(s, ". "), " [")
	if r, size := utf8.DecodeRuneInString(s); strings.HasPrefix(s[size:], " ") && strings.ContainsRune(joins, r) {
		s = s[size+1:]
	}
	if r, size := utf8.DecodeLastRuneInString(s); strings.HasSuffix(s[:len(s)-size], " ") && strings.ContainsRune(joins, r) {
		s = s[:len(s)-size-1]
	}
	return strings.TrimSuffix(s, ",")
}

func ownTextLen(el *html.Node) (n int) {
	for c := el.FirstChild; c != nil; c = c.NextSibling {
		if c.Type == html.TextNode {
			n += len(strings.TrimSpace(c.Data))
		}
	}
	return n
}

// isPhrase reports whether el's children are one phrase cut into like pieces, by
// highlighting or by an editor: so in a name, or where the spaces are inside the pieces.
func isPhrase(el *html.Node) bool {
	var first *html.Node
	pieces, spaces := 0, 0
	for c := el.FirstChild; c != nil; c = c.NextSibling {
		switch {
		case c.DataAtom == atom.Br && dom.Heading(el):
			spaces++
			continue
		case c.Type != html.ElementNode || c.DataAtom == atom.Wbr:
			continue
		}
		first = cmp.Or(first, c)
		styled := dom.Seen(c) && (dom.Emphasis(c) || c.DataAtom == atom.Span) && c.FirstChild != nil
		if !styled || c.DataAtom != first.DataAtom || classList(c) != classList(first) {
			return false
		}
		if endsInSpace(c) {
			spaces++
		}
		pieces++
	}
	if pieces < 2 {
		return false
	}
	highlighted := isName(el) && dom.Emphasis(first)
	return highlighted || spaces >= pieces-1 && (dom.Heading(el) || !dom.HasAttr(first, "class"))
}

// endsInSpace reports whether el is some words and the space after them, rather than a label or indented markup.
func endsInSpace(el *html.Node) bool {
	text := el.FirstChild
	if text.NextSibling != nil || text.Type != html.TextNode || strings.Contains(text.Data, "\n") || strings.HasPrefix(text.Data, " ") {
		return false
	}
	trimmed := strings.TrimRight(text.Data, " \u00a0")
	return trimmed != text.Data && !endsWithColon(trimmed)
}

// proseLen is the own text, in bytes, from which an element is a passage whose links are just words.
const proseLen = 90

// joinsText reports whether el only styles some words of the text around it, which is own bytes long.
func joinsText(el *html.Node, own int) bool {
	const shortFigure, shortUnit = 6, 16
	switch {
	case el.DataAtom == atom.Wbr:
		return true
	case el.DataAtom == atom.A:
		inPassage := own >= proseLen && inSentence(el) && inLongLine(el)
		return inPassage && (len(dom.Text(el)) < maxAround || !isOnlyLink(el)) // not the title in a citation
	case !onlyStyles(el):
		return false
	}
	text := dom.Text(el)
	switch {
	case text == "":
		return true
	case endsWithColon(text) && !isName(el.Parent):
		return false
	case hasWord(classList(el), "highlight", "hit", "hl", "match", "keyword"):
		return true
	case isName(el.Parent):
		return continuesName(el, text)
	case el.DataAtom == atom.Sup || el.DataAtom == atom.Sub || el.DataAtom == atom.Mark:
		return true
	case len(text) >= maxAround && standsApart(el):
		return false
	}
	besideUnit := len(text) <= shortFigure && own <= shortUnit && classList(el) == "" // "<b>12</b> replies"
	return besideUnit || inSentence(el) && (own >= proseLen || dom.Emphasis(el))
}

// onlyStyles reports whether el and all within it do no more than change how words look.
func onlyStyles(el *html.Node) bool {
	styles := func(n *html.Node) bool { return dom.Emphasis(n) || n.DataAtom == atom.Span || n.DataAtom == atom.Font }
	if !styles(el) {
		return false
	}
	for d := range el.Descendants() {
		if d.Type == html.ElementNode && !styles(d) {
			return false
		}
	}
	return true
}

// continuesName reports whether el's text is part of the link or heading that it is in. At either end of a name stand its date, its price or its category.
func continuesName(el *html.Node, text string) bool {
	if inSentence(el) {
		return true
	}
	if typ := textType(text); typ == typeDate || typ == typePrice {
		return false
	}
	coloured := !dom.HasAttr(el, "class") && (el.DataAtom == atom.Font || dom.HasAttr(el, "style"))
	return strings.HasSuffix(text, "/") || dom.Emphasis(el) || coloured
}

// inSentence reports whether words, not separators or a label, stand on both sides of el.
func inSentence(el *html.Node) bool {
	before, after := el.PrevSibling, el.NextSibling
	if before == nil || after == nil || before.Type != html.TextNode || after.Type != html.TextNode {
		return false
	}
	lead := strings.TrimSpace(before.Data)
	return hasContent(lead) && !endsWithColon(lead) && strings.TrimSpace(after.Data) != ""
}

// inLongLine reports whether el's own line, between breaks, is long enough to be a passage.
func inLongLine(el *html.Node) bool {
	length := 0
	for _, step := range []func(*html.Node) *html.Node{
		func(n *html.Node) *html.Node { return n.PrevSibling },
		func(n *html.Node) *html.Node { return n.NextSibling },
	} {
		for n := step(el); n != nil && n.DataAtom != atom.Br && length < proseLen; n = step(n) {
			if n.Type == html.TextNode {
				length += len(strings.TrimSpace(n.Data))
			}
		}
	}
	return length >= proseLen && el.Parent.DataAtom != atom.Pre
}

// standsApart reports whether punctuation sets el off from the words on both sides, as it does the title in a citation.
func standsApart(el *html.Node) bool {
	if !inSentence(el) {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(strings.TrimSpace(el.PrevSibling.Data))
	after, _ := utf8.DecodeRuneInString(strings.TrimSpace(el.NextSibling.Data))
	return strings.ContainsRune(`.,)"“`, before) && strings.ContainsRune(`.,("”`, after)
}

// isName reports whether el is a link or a heading, whose text is one name.
func isName(el *html.Node) bool { return el.DataAtom == atom.A || dom.Heading(el) }

// hasContent tells a value from the punctuation between values.
func hasContent(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsNumber(r) || r > unicode.MaxLatin1 && strings.ContainsRune("★☆✓✔✗✘", r)
	})
}

func hasLetter(s string) bool { return strings.ContainsFunc(s, unicode.IsLetter) }
func isDigit(c byte) bool     { return c >= '0' && c <= '9' }

func hasDigit(s string) bool {
	for i := range len(s) {
		if isDigit(s[i]) {
			return true
		}
	}
	return false
}

func endsWithColon(s string) bool { return strings.HasSuffix(s, ":") || strings.HasSuffix(s, "：") }

func classList(el *html.Node) string { return dom.Clip(dom.Attr(el, "class")) }
