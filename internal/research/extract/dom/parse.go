package dom

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
)

// ErrTooLarge is wrapped by the error for a page past a limit of size or nesting.
var ErrTooLarge = errors.New("page is too large")

const (
	// maxTags bounds memory, which goes by elements rather than by bytes.
	maxTags = 3_000_000
	// maxDepth is the HTML parser's own limit on nesting.
	maxDepth = 512
	// maxBase is the longest <base> that is honoured, since every link copies it.
	maxBase = 2048
)

// A Document is a parsed page. Its readers share it, so none may change it.
type Document struct {
	Root       *html.Node
	URL        *url.URL   // where it was served; empty if that is not known
	Base       *url.URL   // what its links are relative to
	Language   string     // of <html lang>, as written
	Title      string     // its <title>
	ShareTitle string     // its og:title
	Type       string     // its og:type, in lower case, such as "article"
	Frames     []*url.URL // the web addresses of its visible frames, whose content is not in Root
	Tags       int        // about how many tags it has, for sizing buffers
}

// Decode returns a page's text as UTF-8, going by its byte-order mark, its content type and its <meta>.
func Decode(body []byte, contentType string) io.Reader {
	// Only the first kilobyte is sniffed, and other encodings are all but never valid UTF-8.
	encoding, name, _ := charset.DetermineEncoding(body, contentType)
	if name == "utf-8" || name == "windows-1252" && utf8.Valid(body) {
		return bytes.NewReader(bytes.TrimPrefix(body, []byte("\ufeff")))
	}
	return encoding.NewDecoder().Reader(bytes.NewReader(body))
}

// Parse decodes and parses a page that was served at address, which may be nil.
func Parse(body []byte, contentType string, address *url.URL) (*Document, error) {
	tags := bytes.Count(body, []byte("<"))
	if tags > maxTags {
		return nil, fmt.Errorf("%w: it has more than %d tags", ErrTooLarge, maxTags)
	}
	root, err := html.Parse(Decode(body, contentType))
	if err != nil {
		if strings.Contains(err.Error(), "stack of elements") { // the parser has no error value for it
			return nil, fmt.Errorf("%w: its elements are nested more than %d deep", ErrTooLarge, maxDepth)
		}
		return nil, fmt.Errorf("reading the page: %w", err)
	}
	address = cmp.Or(address, &url.URL{})
	d := &Document{Root: root, URL: address, Base: address, Tags: tags}
	s := survey{Document: d}
	s.visit(root)
	s.stream.assemble()
	if s.fallback != nil && showFallback(s.fallback, root) {
		s.visit(s.fallback)
	}
	markUnseen(root, &s.styles)
	for _, frame := range s.frames {
		src := strings.TrimSpace(Attr(frame, "src"))
		target, err := d.Base.Parse(src)
		if err == nil && src != "" && isWeb(target) && !HiddenWithin(frame, root) {
			d.Frames = append(d.Frames, target)
		}
	}
	return d, nil
}

// A survey is the first pass over a page. It completes the tree, and gathers what the page says of itself.
type survey struct {
	*Document
	stream   stream
	styles   styleSheet
	frames   []*html.Node
	fallback *html.Node // the longest <noscript>
}

func (s *survey) visit(parent *html.Node) {
	attachShadow(parent)
	for el := parent.FirstChild; el != nil; el = el.NextSibling {
		s.stream.note(el)
		if el.Type != html.ElementNode || el.DataAtom == atom.Template {
			continue
		}
		revealEmail(el)
		switch el.DataAtom {
		case atom.Html:
			s.Language = Attr(el, "lang")
		case atom.Meta:
			s.readMeta(el)
		case atom.Title:
			if el.Namespace == "" && s.Title == "" && el.FirstChild != nil {
				s.Title = Tidy(Clip(el.FirstChild.Data))
			}
		case atom.Base: // a stray character before it pushes it into the body
			s.readBase(strings.TrimSpace(Attr(el, "href")))
		case atom.Style:
			if el.FirstChild != nil && appliesOnDesktop(Attr(el, "media")) {
				s.styles.read(el.FirstChild.Data)
			}
		case atom.Noscript:
			if el.FirstChild != nil && (s.fallback == nil || len(el.FirstChild.Data) > len(s.fallback.FirstChild.Data)) {
				s.fallback = el
			}
		case atom.Iframe, atom.Frame:
			if inlineFrame(el) {
				continue // frames within it stay closed, so that nesting cannot multiply the work
			}
			s.frames = append(s.frames, el)
		}
		s.visit(el)
	}
}

func (d *Document) readMeta(el *html.Node) {
	switch Attr(el, "property") {
	case "og:type":
		d.Type = strings.TrimPrefix(strings.ToLower(Attr(el, "content")), "og:")
	case "og:title":
		d.ShareTitle = Tidy(Clip(Attr(el, "content")))
	}
}

func (d *Document) readBase(href string) {
	if d.Base != d.URL || href == "" || len(href) > maxBase {
		return
	}
	base, err := d.URL.Parse(href)
	if err == nil && (isWeb(base) || base.Scheme == d.URL.Scheme) {
		d.Base = base
	}
}

func isWeb(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }
