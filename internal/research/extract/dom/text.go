package dom

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Text is the text that a reader sees under el, on one line.
func Text(el *html.Node) string {
	if c := el.FirstChild; c != nil && c.NextSibling == nil && c.Type == html.TextNode {
		return Tidy(c.Data)
	}
	return Tidy(string(AppendText(nil, el)))
}

// AppendText appends the text that a reader sees under el, with a space around each block.
func AppendText(text []byte, el *html.Node) []byte {
	for c := el.FirstChild; c != nil; c = c.NextSibling {
		switch {
		case c.Type == html.TextNode:
			text = append(text, c.Data...)
		case c.Type != html.ElementNode || !Seen(c):
		case Inline(c):
			text = AppendText(text, c)
		default:
			text = append(AppendText(append(text, ' '), c), ' ')
		}
	}
	return text
}

// Inline reports whether el's text runs on with the text around it.
func Inline(el *html.Node) bool {
	switch el.DataAtom {
	case atom.A, atom.Span, atom.Font, atom.Small, atom.Bdi, atom.Time, atom.Ruby, atom.Cite:
		return true
	}
	return Emphasis(el)
}

// Emphasis reports whether el only changes how some words look.
func Emphasis(el *html.Node) bool {
	switch el.DataAtom {
	case atom.B, atom.Strong, atom.Em, atom.I, atom.Mark, atom.U, atom.Sup, atom.Sub, atom.Abbr, atom.Code, atom.Q, atom.Wbr:
		return true
	}
	return false
}

// Heading reports whether el is one of <h1> to <h6>.
func Heading(el *html.Node) bool {
	switch el.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return true
	}
	return false
}

// Tidy collapses white space, and allocates only when there is some to collapse.
func Tidy(s string) string {
	s = strings.TrimFunc(s, blank)
	spaced := false
	for _, r := range s {
		if r > ' ' && r < utf8.RuneSelf || !blank(r) {
			spaced = false
			continue
		}
		if spaced || r != ' ' {
			return strings.Join(strings.FieldsFunc(s, blank), " ")
		}
		spaced = true
	}
	return s
}

func blank(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }
