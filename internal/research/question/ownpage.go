package question

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"

	"errand/internal/research/extract"
)

func decoded(page extract.Page) io.Reader {
	if utf8.Valid(page.Body) {
		return bytes.NewReader(page.Body)
	}
	encoding, _, _ := charset.DetermineEncoding(page.Body, page.Header.Get("Content-Type"))
	return encoding.NewDecoder().Reader(bytes.NewReader(page.Body))
}

// headings returns the parts of a page's title, and its first heading. It reads no further than that.
func headings(page extract.Page) (found []string) {
	z := html.NewTokenizer(decoded(page))
	var text strings.Builder
	for inside, titled := false, false; ; {
		kind := z.Next()
		if kind == html.ErrorToken {
			return found
		}
		if kind == html.TextToken && inside && text.Len() < 300 {
			text.WriteString(" " + string(z.Text()))
		}
		if kind != html.StartTagToken && kind != html.EndTagToken {
			continue
		}
		name, _ := z.TagName()
		tag := atom.Lookup(name)
		if tag != atom.H1 && (tag != atom.Title || titled) {
			continue
		}
		if inside = kind == html.StartTagToken; inside {
			continue
		}
		whole := strings.NewReplacer(" - ", "|", " – ", "|", " — ", "|", " · ", "|", " » ", "|").Replace(strings.Join(strings.Fields(text.String()), " "))
		parts := strings.Split(whole, "|")
		if text.Reset(); tag == atom.H1 {
			return append(found, parts...)
		}
		// What follows the first part is the site's name and slogan, which "Bike World" prints over its helmets too.
		found, titled = append(found, parts[0]), true
	}
}

const mostLines = 2000

// pageSheet reads a row's own page as lines, less menus, footers and other rows.
func pageSheet(row extract.Row, page extract.Page) *sheet {
	s := &sheet{row: row, list: newList(extract.Page{}, nil), ownPage: true, facts: []fact{{label: labelOf(titleField), value: row.Title, text: row.Title}}}
	root, err := html.Parse(decoded(page))
	if err != nil {
		return s
	}
	for n := range root.Descendants() {
		if n.DataAtom == atom.Main {
			root = n
			break
		}
	}
	l := lines{sheet: s}
	l.walk(root)
	l.end()
	return s
}

// lines gathers text until a block ends. A term or a row's first cell becomes the label of what follows it.
type lines struct {
	sheet *sheet
	text  strings.Builder
	label string
}

func (l *lines) walk(n *html.Node) {
	if n.Type == html.TextNode {
		l.text.WriteString(n.Data)
		return
	}
	if aside(n) || len(l.sheet.facts) >= mostLines {
		return
	}
	inline := slices.Contains([]atom.Atom{atom.Span, atom.B, atom.Strong, atom.I, atom.Em, atom.A, atom.Small, atom.Sup, atom.Sub, atom.Time, atom.Abbr, atom.Label}, n.DataAtom)
	if !inline {
		l.end()
	}
	for child := range n.ChildNodes() {
		if heading := child.DataAtom == atom.H2 || child.DataAtom == atom.H3; heading && child.FirstChild != nil && tokenize(child.FirstChild.Data).match(0, otherRows) > 0 {
			break
		}
		l.walk(child)
	}
	switch {
	case n.DataAtom == atom.Dt, (n.DataAtom == atom.Th || n.DataAtom == atom.Td) && firstOfTwo(n):
		l.label = strings.TrimSuffix(l.take(), ":")
	case !inline:
		l.end()
	case n.DataAtom != atom.Sup:
		l.text.WriteByte(' ')
	}
}

const otherRows = "related|similar|recommended|you may also|you might also|customers also|people also|more like|more from|other|see also|recently viewed|compare with"

func (l *lines) take() string {
	text := strings.Join(strings.Fields(l.text.String()), " ")
	l.text.Reset()
	return text
}

func (l *lines) end() {
	text := l.take()
	if text == "" {
		return
	}
	name := l.label
	if before, after, ok := strings.Cut(text, ":"); ok && name == "" && len(before) < 40 && strings.Count(before, " ") < 3 && strings.HasPrefix(after, " ") {
		name, text = strings.TrimSpace(before), strings.TrimSpace(after)
	}
	if l.label = ""; len(name) > 60 {
		name, text = "", name+" "+text
	}
	l.sheet.facts = append(l.sheet.facts, fact{label: labelOf(name), value: text, text: text})
}

func firstOfTwo(cell *html.Node) bool {
	var cells []*html.Node
	for n := range cell.Parent.ChildNodes() {
		if n.Type == html.ElementNode {
			if cells = append(cells, n); len(cells) > 2 {
				return false
			}
		}
	}
	return len(cells) == 2 && cells[0] == cell
}

// aside reports whether an element is about something other than the page's subject.
func aside(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Head, atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Svg, atom.Nav, atom.Footer, atom.Aside, atom.Select, atom.Button, atom.Dialog, atom.S, atom.Del:
		return true
	case atom.Header:
		return n.Parent.DataAtom == atom.Body
	case atom.A: // a link with no words beside it leads to another row or a category
		return n.Parent.DataAtom != atom.Dd && n.Parent.DataAtom != atom.Td && n.Parent.DataAtom != atom.P && n.Parent.DataAtom != atom.H1
	case atom.Html, atom.Body, atom.Main:
		return false
	default:
	}
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool {
		if a.Key != "class" && a.Key != "id" && a.Key != "role" {
			return a.Key == "hidden"
		}
		return slices.ContainsFunc(tokenize(a.Val), func(t token) bool {
			return t.is("related|similar|recommended|recommendations|upsell|crosssell|breadcrumb|breadcrumbs|navigation|navbar|menu|footer|cookie|cookies|newsletter|comments|reviews")
		})
	})
}
