package dom

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A stream is a page that React sent in parts. A late part is a hidden <div id="S:1"> at the page's end,
// which a script moves to where <template id="B:1"> or "P:1" holds its place.
type stream struct {
	places map[string]*html.Node // by the id without its letter
	moves  []move
}

type move struct{ part, place *html.Node }

func (s *stream) note(el *html.Node) {
	if el.DataAtom != atom.Template && el.DataAtom != atom.Div {
		return
	}
	kind, number, _ := strings.Cut(Attr(el, "id"), ":")
	switch {
	case el.DataAtom == atom.Template && (kind == "B" || kind == "P"):
		if s.places == nil {
			s.places = map[string]*html.Node{}
		}
		s.places[number] = el
	case kind == "S" && s.places[number] != nil && HasAttr(el, "hidden"):
		s.moves = append(s.moves, move{el, s.places[number]})
		delete(s.places, number)
	}
}

// assemble does what the scripts would. A place comes before its part, so no part is moved into itself.
func (s *stream) assemble() {
	for _, m := range s.moves {
		depth := 0
		for range m.place.Ancestors() {
			depth++
		}
		if depth == 0 || depth > maxDepth/2 {
			continue
		}
		if strings.HasPrefix(Attr(m.place, "id"), "B") {
			removeStandIn(m.place)
		}
		for _, child := range takeChildren(m.part) {
			m.place.Parent.InsertBefore(child, m.place)
		}
	}
}

// removeStandIn removes what is shown until a part arrives, such as "Loading…". Comments mark its ends, and may nest.
func removeStandIn(place *html.Node) {
	for open := 1; place.NextSibling != nil; place.Parent.RemoveChild(place.NextSibling) {
		if isComment(place.NextSibling, "$") {
			open++
		}
		if isComment(place.NextSibling, "/$") {
			if open--; open == 0 {
				return
			}
		}
	}
}

func isComment(n *html.Node, start string) bool {
	return n != nil && n.Type == html.CommentNode && strings.HasPrefix(n.Data, start)
}
