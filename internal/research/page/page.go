// Package page finds the main content of an HTML page, and writes it as Markdown or as plain text.
//
// One walk cuts the page into blocks: paragraphs, headings, list items, table rows (outline.go). Each block is
// described by numbers (features.go, with names.go and sections.go), from which a small trained model tells content
// from furniture (model.go), and does so again in the light of its first ratings (review.go).
// A few rules keep tables and headings with what they belong to (choose.go). The chosen blocks are copied into a
// clean tree (copy.go), which the two writers read. The caller's tree is never changed. Start at Main.
package page

import "golang.org/x/net/html"

// Content is the main content of a page.
type Content struct {
	outline *outline
	kept    []bool // by block
}

// Main finds what a reader came to the page for, without its menus, banners and footers. The tree is one from dom.Parse.
func Main(root *html.Node) *Content {
	o := newOutline(root)
	return &Content{o, o.choose(trained().rate(o))}
}
