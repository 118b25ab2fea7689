package page

import (
	"bytes"
	"cmp"
	"net/url"
	"unicode"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Markdown writes the content with its headings, lists, links, tables and code. Links are resolved against address.
func (c *Content) Markdown(address *url.URL) (string, error) {
	markdown, err := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false)),
		strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal)),
	)).ConvertNode(c.copy(cmp.Or(address, &url.URL{Scheme: "file"})))
	return string(markdown), err
}

// Text writes the content without marks: a line for each block, and tabs between the cells of a row.
func (c *Content) Text() string {
	var w textWriter
	w.write(c.copy(nil), false)
	return string(bytes.Trim(w.Bytes(), "\n"))
}

type textWriter struct {
	bytes.Buffer
	pending string // the space that is due before the next word
}

func (w *textWriter) write(n *html.Node, verbatim bool) {
	if n.Type == html.TextNode {
		w.writeText(n.Data, verbatim)
		return
	}
	separate := func() {
		switch {
		case isCell(n):
		case n.DataAtom == atom.Br, n.DataAtom == atom.Li, n.DataAtom == atom.Tr:
			w.pending = max(w.pendingBreak(), "\n")
		case isBlock(n):
			w.pending = "\n\n"
		}
	}
	separate()
	if isCell(n) && n.PrevSibling != nil {
		w.flush()
		w.WriteByte('\t')
	}
	for child := range n.ChildNodes() {
		w.write(child, verbatim || n.DataAtom == atom.Pre)
	}
	separate()
}

func (w *textWriter) pendingBreak() string {
	if w.pending == " " {
		return ""
	}
	return w.pending
}

// flush writes the line break that is due, and drops a space.
func (w *textWriter) flush() {
	w.WriteString(w.pendingBreak())
	w.pending = ""
}

func (w *textWriter) writeText(text string, verbatim bool) {
	for _, r := range text {
		switch {
		case r == '\u00ad' || r == '\u200b': // soft hyphens and spaces without width only say where a line may break
		case unicode.IsSpace(r) && !verbatim:
			atCellStart := w.Len() == 0 || w.Bytes()[w.Len()-1] == '\t'
			if w.pending == "" && !atCellStart {
				w.pending = " "
			}
		default:
			w.WriteString(w.pending)
			w.pending = ""
			w.WriteRune(r)
		}
	}
}
