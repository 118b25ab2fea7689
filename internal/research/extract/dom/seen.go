package dom

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Parse records why a reader does not see an element in one last attribute, of a namespace that markup cannot name.
const (
	markSpace    = "errand"
	markHidden   = "not-displayed"
	markSpoken   = "screen-reader-only"
	markFootnote = "footnote-mark"
)

func markOf(n *html.Node) string {
	if last := len(n.Attr) - 1; last >= 0 && n.Attr[last].Namespace == markSpace {
		return n.Attr[last].Key
	}
	return ""
}

func setMark(el *html.Node, mark string) {
	el.Attr = append(el.Attr, html.Attribute{Namespace: markSpace, Key: mark})
}

// Seen reports whether a reader takes n as part of the text around it. Like
// the functions that it sums up, it looks at n alone and not at its ancestors.
func Seen(n *html.Node) bool { return !NotText(n) && markOf(n) == "" }

// Hidden reports whether a desktop browser would not display n, going by its attributes and the page's own styles.
// A large hidden block may still be worth reading: a closed tab, or the rest of a list behind "show more".
func Hidden(n *html.Node) bool { return markOf(n) == markHidden }

// HiddenWithin reports whether n, or an ancestor of it below outer, is hidden.
func HiddenWithin(n, outer *html.Node) bool {
	for ; n != nil && n != outer; n = n.Parent {
		if Hidden(n) {
			return true
		}
	}
	return false
}

// ScreenReaderOnly reports whether n is spoken but not drawn. It often labels the value beside it.
func ScreenReaderOnly(n *html.Node) bool { return markOf(n) == markSpoken }

// FootnoteMark reports whether n only points to a note, as the 2 does in $799<sup>2</sup>.
func FootnoteMark(n *html.Node) bool { return markOf(n) == markFootnote }

// NotText reports whether n holds code, drawings or a control's options rather than the page's text.
func NotText(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Svg, atom.Select, atom.Datalist,
		atom.Textarea, atom.Iframe, atom.Head, atom.Title, atom.Rt, atom.Rp, atom.Annotation, atom.Noframes, atom.Noembed:
		return true
	}
	return false
}

// leastContent is the least text, in bytes, that can be a page's content and not a notice.
const leastContent = 500

// markUnseen marks the elements that a reader does not see. A hidden one
// with most of the page's text is the content, waiting for a script to show it.
func markUnseen(root *html.Node, styles *styleSheet) {
	type block struct {
		el   *html.Node
		text int
	}
	var hidden []block
	var visit func(*html.Node) int
	visit = func(el *html.Node) (text int) {
		for c := el.FirstChild; c != nil; c = c.NextSibling {
			if c.Type == html.TextNode {
				text += len(strings.TrimSpace(c.Data))
			} else if c.Type == html.ElementNode && (!NotText(c) || c.DataAtom == atom.Iframe) {
				text += visit(c)
			}
		}
		switch mark := styles.markFor(el); {
		case el.DataAtom == atom.Html || el.DataAtom == atom.Body:
		case mark == markHidden:
			hidden = append(hidden, block{el, text})
		case mark != "":
			setMark(el, mark)
		case el.DataAtom == atom.Sup:
			readRaised(el)
		}
		return text
	}
	total := visit(root)
	for _, b := range hidden {
		if b.text < leastContent || 2*b.text <= total {
			setMark(b.el, markHidden)
		}
	}
}

func (s *styleSheet) markFor(el *html.Node) string {
	var classes, id, style string
	for _, a := range el.Attr {
		switch a.Key {
		case "class":
			classes = Clip(a.Val)
		case "id":
			id = a.Val
		case "style":
			style = strings.ToLower(a.Val)
		case "hidden":
			if a.Val != "until-found" {
				return markHidden
			}
		}
	}
	display, _ := declared(style, "display")
	visibility, _ := declared(style, "visibility")
	if display == "none" || visibility == "hidden" {
		return markHidden
	}
	mark := conventionalMark(classes)
	decisive := s.winner(el, classes, id)
	if decisive != nil && decisive.hides && (display == "" || decisive.important) {
		return markHidden
	}
	if mark == markHidden && display != "" {
		return ""
	}
	return mark
}

// conventionalMark reads the class names that CSS frameworks share, whose style sheets are seldom in the page.
func conventionalMark(classes string) (mark string) {
	if !strings.Contains(classes, "idden") && !strings.Contains(classes, "hide") && !strings.Contains(classes, "-none") &&
		!strings.Contains(classes, "-only") && !strings.Contains(classes, "reader") {
		return ""
	}
	for class := range strings.FieldsSeq(classes) {
		switch class {
		case "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text":
			mark = markSpoken
		case "hidden", "hide", "d-none", "is-hidden", "ng-hide":
			mark = markHidden
		}
		if showsOnWideScreens(class) {
			return ""
		}
	}
	return mark
}

// showsOnWideScreens reports whether a class undoes hiding from some width up, as "md:flex" and "d-lg-block" do.
func showsOnWideScreens(class string) bool {
	width, display, found := strings.Cut(class, ":")
	if !found {
		width, display, _ = strings.Cut(strings.TrimPrefix(class, "d-"), "-")
	}
	switch width {
	case "sm", "md", "lg", "xl":
		kind, _, _ := strings.Cut(display, "-")
		return kind == "block" || kind == "inline" || kind == "flex" || kind == "grid" || kind == "table" || display == "not-sr-only"
	}
	return false
}
