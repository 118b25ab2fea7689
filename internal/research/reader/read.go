// Package reader reads one page for its text: it is behind read_page and "errand read".
//
// Read (read.go) turns HTML, a PDF or plain text into a Page. Fetch (fetch.go) gets the page first, in a browser if it
// must. The Service (service.go) adds the money, keeps the passages that were asked for (find.go), and stores what does
// not fit one reply as parts (parts.go). Start at Fetch.
package reader

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"

	"errand/internal/base/value"
	"errand/internal/research/crawl"
	"errand/internal/research/extract"
	"errand/internal/research/extract/dom"
	"errand/internal/research/extract/wall"
	"errand/internal/research/facts"
	"errand/internal/research/page"
	"errand/internal/research/pdf"
)

const (
	// littleText is the size, in bytes, under which a page may only stand in for another, or be a shell for scripts.
	littleText = 1500
	maxFrames  = 5
)

// Format is how an HTML page's text is written.
type Format int

// The formats.
const (
	MarkdownAndFacts Format = iota
	Markdown
	PlainText
)

// A Page is what was read.
type Page struct {
	URL     string         `json:"url"`
	Title   string         `json:"title"`
	Content string         `json:"markdown"`
	Facts   map[string]any `json:"facts"`
	// Frames are the addresses of pages that are shown within this one, and were not read.
	Frames []string `json:"frames,omitempty"`
	// Note says what is missing from Content, if anything is known to be.
	Note string `json:"note,omitempty"`

	needsBrowser bool
}

// Read gives the main content of a page that is already at hand. A bot check or a login is a *crawl.Failure.
func Read(ctx context.Context, source *extract.Page, format Format) (Page, error) {
	if len(source.Body) > extract.MaxBytes {
		return Page{}, fmt.Errorf("the page is larger than the limit of %d MB", extract.MaxBytes>>20)
	}
	var err error
	read := Page{URL: source.URL.String(), Facts: map[string]any{}}
	switch kind := kindOf(source); {
	case kind == "application/pdf":
		err = read.fromPDF(ctx, source.Body, format)
	case kind == "text/html":
		err = read.fromHTML(source, format)
	case strings.HasPrefix(kind, "text/"):
		err = read.fromText(source)
	default:
		err = fmt.Errorf("it is a file of type %s; errand reads HTML, PDF and text", kind)
	}
	read.Content = strings.ToValidUTF8(read.Content, "\ufffd")
	return read, err
}

// kindOf believes the content before the declared type, which servers often get wrong for files.
func kindOf(source *extract.Page) string {
	declared, _, _ := mime.ParseMediaType(source.Header.Get("Content-Type"))
	sniffed, _, _ := strings.Cut(http.DetectContentType(source.Body), ";")
	undeclared := declared == "" || strings.HasSuffix(declared, "/octet-stream") || declared == "application/pdf"
	startsWithTag := bytes.HasPrefix(bytes.TrimLeft(source.Body, "\ufeff \t\r\n"), []byte("<"))
	switch {
	case pdf.Is(source.Body):
		return "application/pdf"
	case !strings.HasPrefix(sniffed, "text/") && (sniffed != "application/octet-stream" || !strings.HasPrefix(declared, "text/")):
		return sniffed
	case strings.Contains(declared, "html"), undeclared && startsWithTag:
		return "text/html"
	}
	return "text/plain"
}

func (p *Page) fromText(source *extract.Page) error {
	text, err := io.ReadAll(dom.Decode(source.Body, source.Header.Get("Content-Type")))
	p.Content = strings.TrimPrefix(string(text), "\ufeff")
	firstLine, _, _ := strings.Cut(p.Content, "\n")
	if heading, isHeading := strings.CutPrefix(firstLine, "# "); isHeading {
		p.Title = dom.Tidy(heading)
	}
	return err
}

func (p *Page) fromHTML(source *extract.Page, format Format) error {
	doc, err := source.HTML()
	if err != nil {
		return err
	}
	p.Title = cmp.Or(doc.Title, doc.ShareTitle)
	for _, frame := range doc.Frames[:min(len(doc.Frames), maxFrames)] {
		p.Frames = append(p.Frames, frame.String())
	}
	if content := page.Main(doc.Root); format == PlainText {
		p.Content = content.Text()
	} else {
		p.Content, err = content.Markdown(doc.Base)
	}
	if format == MarkdownAndFacts {
		p.Facts = facts.Read(doc).Fields()
	}
	if err != nil || len(p.Content) >= littleText {
		return err
	}
	verdict := wall.Check(doc.Root)
	if verdict.Blocked {
		return &crawl.Failure{Status: crawl.Blocked, Reason: verdict.Reason}
	}
	if verdict.NeedsBrowser {
		p.needsBrowser, p.Note = true, "Scripts may add to this page, and they were not run."
	}
	return nil
}

func (p *Page) fromPDF(ctx context.Context, file []byte, format Format) error {
	doc, err := pdf.Read(ctx, file)
	if err != nil {
		return err
	}
	var content strings.Builder
	var notes []string
	blank := 0
	for i, text := range doc.Pages {
		if text == "" {
			blank++
		}
		switch {
		case format != PlainText:
			fmt.Fprintf(&content, pageMark+"%d]\n\n%s\n\n", i+1, notMarkdown.Replace("\n" + text)[1:])
		case i > 0:
			content.WriteString("\n\f" + text)
		default:
			content.WriteString(text)
		}
	}
	if blank > 0 {
		notes = append(notes, fmt.Sprintf("No text was found on %s, which may be blank, scanned or damaged.", value.Counted(blank, "page")))
	}
	if len(doc.Pages) < doc.Total {
		notes = append(notes, fmt.Sprintf("Only the first %d of %d pages were read: the PDF passes a limit of size or time.", len(doc.Pages), doc.Total))
	}
	p.Title, p.Content, p.Note = doc.Title, strings.TrimRight(content.String(), "\n"), strings.Join(notes, " ")
	p.Facts["pages"] = doc.Total
	return nil
}

// pageMark starts the line that stands before each page of a PDF.
const pageMark = "[Page "

// notMarkdown keeps a line of a PDF from passing for a heading, a fence or a page mark.
var notMarkdown = strings.NewReplacer("\n#", "\n\\#", "\n```", "\n\\```", "\n"+pageMark, "\n\\"+pageMark)
