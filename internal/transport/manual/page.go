package manual

import (
	"bytes"
	"fmt"
	"html/template"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"errand/docs"
)

// indexPage lists every other page, under headings, and so gives the site its order.
const indexPage = "README"

type page struct {
	Name, Title, Summary string
	markdown             []byte
}

var link = regexp.MustCompile(`\[(.+?)\]\(.+?\)`)

// readPage takes a page's title from its first line, and its summary from its first paragraph.
func readPage(name string) (page, error) {
	markdown, err := fs.ReadFile(docs.Files, name+".md")
	title, body, _ := strings.Cut(string(markdown), "\n\n")
	summary, _, _ := strings.Cut(body, "\n\n")
	summary = link.ReplaceAllString(summary, "$1")
	return page{name, strings.TrimPrefix(title, "# "), strings.Join(strings.Fields(summary), " "), markdown}, err
}

type section struct {
	Title string
	Pages []page
}

var contents = sync.OnceValues(func() (sections []section, err error) {
	index, err := readPage(indexPage)
	if err != nil {
		return nil, err
	}
	for _, match := range regexp.MustCompile(`(?m)^## (.+)|^- \[(.+?)\]\((\S+)\.md\)`).FindAllStringSubmatch(string(index.markdown), -1) {
		if heading := match[1]; heading != "" {
			sections = append(sections, section{Title: heading})
		} else if p, err := readPage(match[3]); err == nil {
			p.Title = match[2]
			last := &sections[len(sections)-1]
			last.Pages = append(last.Pages, p)
		}
	}
	return sections, nil
})

var markdown = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
		goldmark.WithParserOptions(parser.WithAutoHeadingID(), parser.WithASTTransformers(util.Prioritized(siteLinks{}, 0))),
	)
})

func (p page) html() (template.HTML, error) {
	var out bytes.Buffer
	err := markdown().Convert(p.markdown, &out)
	return template.HTML(out.String()), err // goldmark leaves out raw HTML
}

// siteLinks points links between pages at their HTML form.
type siteLinks struct{}

func (siteLinks) Transform(document *ast.Document, _ text.Reader, _ parser.Context) {
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if link, ok := node.(*ast.Link); ok && entering && !bytes.ContainsAny(link.Destination, ":/") {
			if name, anchor, isPage := bytes.Cut(link.Destination, []byte(".md")); isPage {
				link.Destination = fmt.Appendf(nil, "/docs/%s%s", name, anchor)
			}
		}
		return ast.WalkContinue, nil
	})
}
