package dom

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// attachShadow puts a declarative shadow tree in place of its host's children,
// and those children into the tree's slots.
func attachShadow(host *html.Node) {
	shadow := host.FirstChild
	for shadow != nil && !isShadowRoot(shadow) {
		shadow = shadow.NextSibling
	}
	if shadow == nil {
		return
	}
	host.RemoveChild(shadow)
	slotted := map[string][]*html.Node{}
	for _, child := range takeChildren(host) {
		if child.Type == html.ElementNode || child.Type == html.TextNode && strings.TrimSpace(child.Data) != "" {
			name := Attr(child, "slot")
			slotted[name] = append(slotted[name], child)
		}
	}
	for _, slot := range appendSlots(nil, shadow) {
		name := Attr(slot, "name")
		if len(slotted[name]) > 0 {
			setChildren(slot, slotted[name])
			delete(slotted, name)
		}
		for _, child := range takeChildren(slot) {
			slot.Parent.InsertBefore(child, slot)
		}
		slot.Parent.RemoveChild(slot)
	}
	setChildren(host, takeChildren(shadow))
}

func isShadowRoot(n *html.Node) bool {
	return n.DataAtom == atom.Template && (HasAttr(n, "shadowrootmode") || HasAttr(n, "shadowroot"))
}

// appendSlots leaves out the slots of shadow trees further down, which their own hosts fill.
func appendSlots(slots []*html.Node, parent *html.Node) []*html.Node {
	for n := range parent.ChildNodes() {
		switch n.DataAtom {
		case atom.Slot:
			slots = append(slots, n)
		case atom.Template:
		default:
			slots = appendSlots(slots, n)
		}
	}
	return slots
}

// inlineFrame turns a frame that carries its own markup into a <div> that holds it, and reports whether it did.
func inlineFrame(frame *html.Node) bool {
	markup := Attr(frame, "srcdoc")
	if markup == "" {
		return false
	}
	becomeDiv(frame, parseFragment(markup))
	return true
}

// showFallback turns a <noscript> into a <div> if it holds most of the page's text, as some forums' do, and reports whether it did.
func showFallback(noscript, root *html.Node) bool {
	markup := noscript.FirstChild.Data
	if len(markup) < leastContent || noscript.Parent.DataAtom == atom.Head {
		return false
	}
	content := parseFragment(markup)
	if length := len(Text(content)); length < leastContent || length < len(Text(root)) {
		return false
	}
	becomeDiv(noscript, content)
	return true
}

// parseFragment returns a <div> that holds some markup. It is empty if the markup nests too deep.
func parseFragment(markup string) *html.Node {
	div := &html.Node{Type: html.ElementNode, Data: "div", DataAtom: atom.Div}
	content, _ := html.ParseFragment(strings.NewReader(markup), div)
	setChildren(div, content)
	return div
}

func becomeDiv(el, div *html.Node) {
	el.Data, el.DataAtom = div.Data, div.DataAtom
	setChildren(el, takeChildren(div))
}

func takeChildren(parent *html.Node) []*html.Node {
	children := slices.Collect(parent.ChildNodes())
	for _, child := range children {
		parent.RemoveChild(child)
	}
	return children
}

func setChildren(parent *html.Node, children []*html.Node) {
	takeChildren(parent)
	for _, child := range children {
		parent.AppendChild(child)
	}
}
