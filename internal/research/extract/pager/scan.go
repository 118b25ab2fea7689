package pager

import (
	"iter"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/research/extract/dom"
)

// Bounds on the work that one page can ask for.
const (
	maxLabel = 64 // bytes of text that a pager's link may have
	maxLinks = 400
)

// A link is a control that shows some sign of leading on.
type link struct {
	node  *html.Node
	href  string
	signs signs
}

type findings struct {
	links   []link
	numbers []number
	words   int // how many other texts have gone by
}

// scan is the only pass over the tree.
func scan(doc *html.Node) *findings {
	f := &findings{}
	for n := doc; n != nil; {
		if f.visit(n) && n.FirstChild != nil {
			n = n.FirstChild
			continue
		}
		for n != doc && n.NextSibling == nil {
			n = n.Parent
		}
		if n == doc {
			break
		}
		n = n.NextSibling
	}
	return f
}

// visit reports whether n's children are worth a visit.
func (f *findings) visit(n *html.Node) bool {
	if n.Type == html.TextNode {
		f.noteText(n, n.Data, "", false)
		return false
	}
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Svg, atom.Template:
		return false
	case atom.Link:
		if hasToken(dom.Attr(n, "rel"), "next") {
			f.add(n, dom.Attr(n, "href"), relNext)
		}
	case atom.Option:
		if target := dom.Attr(n, "value"); strings.ContainsAny(target, "?/") && n.FirstChild != nil {
			f.noteText(n, n.FirstChild.Data, target, true)
		}
		return false
	case atom.A, atom.Button, atom.Input:
		f.visitControl(n)
		return false
	default:
		for _, a := range n.Attr {
			// Endless lists keep their next address on a sentinel or on the list itself.
			if len(a.Key) > 8 && a.Key[0] == 'd' && strings.Contains(a.Key, "next") && looksLikeAddress(a.Val) {
				f.add(n, a.Val, styledNext)
			} else if a.Key == "hx-get" && strings.Contains(dom.Attr(n, "hx-trigger"), "revealed") {
				f.add(n, a.Val, styledNext)
			}
		}
	}
	return true
}

func (f *findings) add(n *html.Node, href string, s signs) {
	if len(f.links) == maxLinks { // pagers stand above or below a list, so the middle can go
		f.links = append(f.links[:maxLinks/4], f.links[maxLinks*3/4:]...)
	}
	f.links = append(f.links, link{n, strings.TrimSpace(href), s})
}

func (f *findings) visitControl(n *html.Node) {
	var (
		s           signs
		href, other string
		buffer      [maxLabel]byte
	)
	for _, a := range n.Attr {
		switch a.Key {
		case "href":
			href = a.Val
		case "rel":
			if hasToken(a.Val, "next") {
				s |= relNext
			}
		case "class", "id", "data-testid", "data-test":
			s |= styleSigns(a.Val)
		case "title", "aria-label":
			s |= labelSigns(a.Val)
		case "value":
			if kind := dom.Attr(n, "type"); kind == "submit" || kind == "button" {
				s |= labelSigns(a.Val)
			}
		case "data-href", "data-url", "data-link", "data-next", "data-next-url", "data-next-page", "hx-get", "formaction":
			if looksLikeAddress(a.Val) {
				other = a.Val
			}
		case "onclick":
			other = assignedLocation(a.Val)
		}
	}
	if other != "" && isScript(href) {
		href = other
	}
	text, inner, short := label(n, buffer[:0])
	if !short {
		f.words++
		if s&relNext != 0 {
			f.add(n, href, relNext)
		}
		return
	}
	s |= inner | labelSigns(string(text))
	if s&hintsNext != 0 && slices.ContainsFunc(n.Attr, asksForAPage) {
		s |= saysNext
	}
	if p := n.Parent; len(text) < 16 && (p.DataAtom == atom.Li || p.DataAtom == atom.Span || p.FirstChild == p.LastChild) {
		s |= styleSigns(dom.Attr(p, "class"))
	}
	if len(text) > 0 {
		f.noteText(n, string(text), href, true)
	}
	if s != 0 && !leadsElsewhere(string(text), dom.Attr(n, "class")) || s == 0 && hasPageParameter(href) {
		f.add(n, href, s)
	}
}

// asksForAPage tells a "Show more" that fetches from one that unfolds a paragraph.
func asksForAPage(a html.Attribute) bool {
	return a.Key == "hx-get" || a.Key == "data-page" || a.Key == "data-offset" || a.Key == "data-next-page" || a.Key == "data-cursor"
}

// label appends a control's text, and gathers what its icons say. It gives up on a long text.
func label(n *html.Node, text []byte) (_ []byte, s signs, short bool) {
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		if c.Type == html.TextNode {
			piece := strings.TrimSpace(c.Data)
			if len(text)+len(piece) >= maxLabel {
				return nil, 0, false
			}
			if piece != "" && len(text) > 0 {
				text = append(text, ' ')
			}
			text = append(text, piece...)
			continue
		}
		for _, a := range c.Attr {
			switch a.Key {
			case "alt", "title", "aria-label":
				s |= labelSigns(a.Val)
			case "class", "href", "data-icon":
				s |= iconSigns(a.Val)
			case "src":
				if name := a.Val[strings.LastIndexByte(a.Val, '/')+1:]; len(name) < 32 {
					s |= iconSigns(name)
				}
			}
		}
		var inner signs
		text, inner, short = label(c, text)
		if !short {
			return nil, 0, false
		}
		s |= inner
	}
	return text, s, true
}

// surroundings reads the names of a link and of its nearest ancestors.
func surroundings(n *html.Node) (s signs) {
	for depth := 0; n != nil && n.DataAtom != atom.Body && depth < 6; n, depth = n.Parent, depth+1 {
		for _, a := range n.Attr {
			if a.Key != "class" && a.Key != "id" && a.Key != "aria-label" {
				continue
			}
			name := strings.ToLower(dom.Clip(a.Val))
			if containsAny(name, "carousel", "slide", "swiper", "slick", "owl-", "lightbox", "datepicker", "month", "wp-calendar", "post-navigation", "next-post", "comment") {
				return inOtherNav
			}
			if containsAny(name, "pagin", "pager", "paging", "pagenav", "page-nav", "page_nav", "page-num", "pagenum", "page-link", "pagelink", "pages") {
				return inPager
			}
		}
	}
	return 0
}

// wrappers yields n and the ancestors that hold nothing else, on any of which its state may be marked.
func wrappers(n *html.Node) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) {
		for depth := 0; yield(n) && depth < 3 && n.Parent != nil && countElements(n.Parent) <= 1; depth++ {
			n = n.Parent
		}
	}
}

func isDisabled(n *html.Node) bool {
	for element := range wrappers(n) {
		for _, a := range element.Attr {
			if a.Key == "disabled" || a.Key == "aria-disabled" && a.Val == "true" {
				return true
			}
			if a.Key != "class" {
				continue
			}
			for name := range strings.FieldsSeq(a.Val) {
				if strings.HasSuffix(name, "disabled") {
					return true
				}
			}
		}
	}
	return false
}

// assignedLocation returns the address in onclick="location.href='…'".
func assignedLocation(script string) string {
	_, rest, ok := strings.Cut(script, "location")
	open := strings.IndexAny(rest, `'"`)
	if !ok || open < 0 || open > 12 {
		return ""
	}
	address, after, _ := strings.Cut(rest[open+1:], rest[open:open+1])
	if strings.HasPrefix(strings.TrimSpace(after), "+") {
		return ""
	}
	return address
}

func looksLikeAddress(text string) bool {
	return strings.ContainsAny(text, "/?") && !strings.ContainsAny(text, " {<")
}

func hasToken(list, token string) bool {
	for field := range strings.FieldsSeq(list) {
		if strings.EqualFold(field, token) {
			return true
		}
	}
	return false
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
