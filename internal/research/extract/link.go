package extract

import (
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// addressShape is what the addresses of like pages share: the host, the depth and the first folder.
func addressShape(href string) string {
	path, _, query := strings.Cut(href, "?")
	parts := strings.Split(strings.TrimRight(path, "/"), "/")
	keep := 2
	if strings.Contains(path, "//") {
		keep = 4
	}
	if query && len(parts) <= keep {
		return path
	}
	shape := strings.Join(parts[:max(0, min(keep, len(parts)-1))], "/")
	return shape + string(rune('0'+min(len(parts), utf8.RuneSelf)))
}

// pickLink chooses where the records lead: where their titles do, or else the first link that is each one's own.
func (s *sheet) pickLink() {
	var titled []*column
	best := 0.0
	for _, col := range s.columns {
		if col.typ != typeURL || len(col.cells) == 0 {
			continue
		}
		onTitle := col.share(func(c cell) bool {
			t, ok := s.title.cell(c.record)
			return ok && (t.link == c.el || c.el.Parent == t.el && isOnlyLink(c.el))
		})
		if onTitle > 0.5 {
			titled = append(titled, col)
		}
		spelled := col.share(func(c cell) bool {
			t, ok := s.title.cell(c.record)
			return ok && inAddress(t.text, c.text)
		})
		if onTitle == 0 && spelled < 0.5 && s.worthLinking(col) && col.header == "" && s.linkName(col) != "pdf" && s.linkName(col) != "website" {
			continue // its author's page, say
		}
		variety := col.variety()
		if score := s.coverage(col) * variety * variety * (1 + 4*onTitle + spelled) / (1 + col.order/20); score > best && (variety > 0.6 || onTitle > 0.5) {
			s.link, best = col, score
		}
	}
	for _, col := range titled {
		if col != s.link && col.attr == s.link.attr && col.overlap(s.link) < len(col.cells) {
			s.link.absorb(col)
		}
	}
	s.dropEmpty()
}

func isOnlyLink(a *html.Node) bool {
	for c := a.PrevSibling; c != nil; c = c.PrevSibling {
		if c.DataAtom == atom.A {
			return false
		}
	}
	for c := a.NextSibling; c != nil; c = c.NextSibling {
		if c.DataAtom == atom.A {
			return false
		}
	}
	return true
}

// folderOf is the last folder of an address: "jobs" in /jobs/7.
func folderOf(href string) string {
	address, _, _ := strings.Cut(href, "?")
	return path.Base(path.Dir(strings.TrimRight(address, "/")))
}
