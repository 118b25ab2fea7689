package page

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/base/value"
	"errand/internal/research/extract/dom"
)

const (
	// maxColumns and maxCellBytes are more than a table of data has. Past them, the table lays the page out.
	maxColumns   = 64
	maxCellBytes = 1500
)

// holdsText tells whether a browser shows the text within an element as part of the page.
func holdsText(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Object, atom.Canvas, atom.Video, atom.Audio, atom.Img, atom.Input, atom.Meta, atom.Link, atom.Source, atom.Noscript:
		return false
	}
	return !dom.NotText(n) && !dom.FootnoteMark(n)
}

func isBlock(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Button, atom.Caption, atom.Center, atom.Dd,
		atom.Details, atom.Dialog, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure, atom.Footer,
		atom.Form, atom.Header, atom.Hgroup, atom.Hr, atom.Html, atom.Legend, atom.Li, atom.Main, atom.Menu, atom.Nav,
		atom.Ol, atom.P, atom.Pre, atom.Section, atom.Summary, atom.Table, atom.Tbody, atom.Td, atom.Tfoot,
		atom.Th, atom.Thead, atom.Tr, atom.Ul:
		return true
	}
	return dom.Heading(n)
}

func hasBlocks(n *html.Node) bool {
	for below := range n.Descendants() {
		if isBlock(below) {
			return true
		}
	}
	return false
}

func isCell(n *html.Node) bool { return n.DataAtom == atom.Td || n.DataAtom == atom.Th }

// isIconCell tells whether a picture that says yes or no is all that a cell holds, as in a table of features.
func isIconCell(n *html.Node) bool {
	if n.DataAtom != atom.Img || n.Parent.DataAtom != atom.Td {
		return false
	}
	if _, isAnswer := value.ParseBool(dom.Attr(n, "alt")); !isAnswer {
		return false
	}
	for sibling := range n.Parent.ChildNodes() {
		if sibling != n && strings.TrimSpace(sibling.Data) != "" {
			return false
		}
	}
	return true
}

// opensOnClick tells whether a hidden element is a tab or a fold, which is content that a reader can open.
func opensOnClick(n *html.Node) bool {
	role := dom.Attr(n, "role")
	return role == "tabpanel" || role == "region"
}

// isDataTable tells a grid of values from a table that lays out a page.
func isDataTable(table *html.Node) bool {
	var wideRows, columns, cellBytes int
	for n := range table.Descendants() {
		switch {
		case n.DataAtom == atom.Table, n.DataAtom == atom.Pre, n.DataAtom == atom.H1:
			return false
		case n.DataAtom == atom.Tr:
			columns = 0
		case isCell(n):
			wideRows += btoi(columns == 1)
			columns, cellBytes = columns+cellSpan(n, "colspan"), 0
		case n.Type == html.TextNode && holdsText(n.Parent):
			cellBytes += len(strings.TrimSpace(n.Data))
		}
		if columns > maxColumns || cellBytes > maxCellBytes {
			return false
		}
	}
	return wideRows > 0 && dom.Attr(table, "role") != "presentation"
}

// cellSpan bounds a span, since a writer makes a cell for each place that it covers.
func cellSpan(cell *html.Node, attribute string) int {
	n, _ := strconv.Atoi(dom.Attr(cell, attribute))
	return min(max(n, 1), maxColumns/2)
}
