// Package dom parses a fetched page, once, into the tree that a browser would
// show without running a script, and tells which of its text a reader sees.
//
// Start at Parse (parse.go). It puts shadow trees and inline frames in place
// (shadow.go), and marks what the page's styles hide (style.go) and what is only
// a footnote's mark (footnote.go). Seen (seen.go) and Text (text.go) read those marks.
package dom

import (
	"slices"

	"golang.org/x/net/html"
)

// maxNames is more than any real class list needs.
const maxNames = 1024

// Attr returns the value of an attribute, or "".
func Attr(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

// HasAttr reports whether n has an attribute, which may be empty.
func HasAttr(n *html.Node, key string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == key })
}

// Clip bounds a class list or an id. An ancestor's is read once for each element under it.
func Clip(names string) string { return names[:min(len(names), maxNames)] }
