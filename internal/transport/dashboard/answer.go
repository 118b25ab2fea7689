package dashboard

import (
	"bytes"
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	mdtext "github.com/yuin/goldmark/text"

	"errand/internal/desk"
)

// answerMarkdown leaves out raw HTML, as goldmark does unless told otherwise.
var answerMarkdown = sync.OnceValue(func() goldmark.Markdown {
	table := extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))
	return goldmark.New(goldmark.WithExtensions(table), goldmark.WithRendererOptions(html.WithHardWraps()))
})

// AnswerHTML renders what a model wrote. A page that it read may have steered it into writing a link that
// carries data out, so the only links that stay are those to what the answer cites.
func (v *visit) AnswerHTML(a desk.Answer) (template.HTML, error) {
	text := a.Text
	for i, c := range a.Citations {
		text = strings.ReplaceAll(text, c.Marker(), fmt.Sprintf("[%d](%s)", i+1, citationTarget(i)))
	}
	source := []byte(text)
	document := answerMarkdown().Parser().Parse(mdtext.NewReader(source))
	var uncited []ast.Node
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		isLink := node.Kind() == ast.KindLink || node.Kind() == ast.KindImage || node.Kind() == ast.KindAutoLink
		if entering && isLink && !v.pointAtCitation(node, a.Citations) {
			uncited = append(uncited, node)
		}
		return ast.WalkContinue, nil
	})
	for _, node := range uncited {
		keepOnlyText(node, source)
	}
	var out bytes.Buffer
	err := answerMarkdown().Renderer().Render(&out, source, document)
	return template.HTML(out.String()), err
}

func citationTarget(index int) string { return fmt.Sprint("cite:", index) }

// pointAtCitation tells whether the node is a link to a citation, which it then makes lead there.
func (v *visit) pointAtCitation(node ast.Node, citations []desk.Citation) bool {
	link, isLink := node.(*ast.Link)
	if !isLink {
		return false
	}
	for i, c := range citations {
		isMarker := string(link.Destination) == citationTarget(i)
		if !isMarker && (c.URL == "" || string(link.Destination) != c.URL) {
			continue
		}
		if isMarker {
			link.SetAttributeString("class", "cite")
		}
		link.Title = []byte(cmp.Or(c.Name, c.Object))
		link.Destination = []byte(v.citedAddress(c))
		link.SetAttributeString("rel", "noreferrer nofollow")
		return true
	}
	return false
}

func (v *visit) citedAddress(c desk.Citation) string {
	switch {
	case c.Object == "segment":
		return v.Base + segmentPath(c.PlainID())
	case c.Object == "approval":
		return v.Base + "/approvals/" + c.PlainID()
	case recordPath(c.Object, c.PlainID()) != "":
		return v.Base + recordPath(c.Object, c.PlainID())
	case isWebLink(c.URL):
		return c.URL
	}
	return "#"
}

func keepOnlyText(link ast.Node, source []byte) {
	parent := link.Parent()
	if bare, ok := link.(*ast.AutoLink); ok {
		parent.InsertBefore(parent, link, ast.NewString(bare.URL(source)))
	}
	for link.HasChildren() {
		parent.InsertBefore(parent, link, link.FirstChild())
	}
	parent.RemoveChild(parent, link)
}

// ProposedCards are the addresses of the cards that an answer cites.
func (v *visit) ProposedCards(a desk.Answer) (addresses []string) {
	for _, c := range slices.DeleteFunc(slices.Clone(a.Citations), func(c desk.Citation) bool { return c.Object != "approval" }) {
		addresses = append(addresses, v.citedAddress(c))
	}
	return addresses
}
