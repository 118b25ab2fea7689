package manual

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"

	"errand/internal/base/fit"
)

const (
	maxHits       = 20
	maxQueryWords = 10
	excerptLength = 220
	// headingWeight is how many mentions in the text one in the heading is worth.
	headingWeight = 5
	// maxMentions keeps a long section from winning by its length.
	maxMentions = 4
)

// A hit is the text under one heading.
type hit struct {
	Page, Heading, Link, Excerpt string

	text  string
	score int
}

func (s *Site) searchPage(r *http.Request) ([]byte, error) {
	query := r.FormValue("q")
	hits, err := search(query)
	if err != nil {
		return nil, err
	}
	return render(view{Page: page{Name: indexPage, Title: "Search"}, Searched: true, Query: query, Hits: hits})
}

// search finds the sections that hold every word. The manual is small enough to read each time.
func search(query string) (hits []hit, err error) {
	words := strings.Fields(strings.ToLower(query))
	groups, err := contents()
	if err != nil || len(words) == 0 {
		return nil, err
	}
	for _, group := range groups {
		for _, p := range group.Pages {
			for _, h := range p.byHeading() {
				if h.match(words[:min(len(words), maxQueryWords)]) {
					hits = append(hits, h)
				}
			}
		}
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Compare(b.score, a.score) })
	return hits[:min(len(hits), maxHits)], nil
}

const referenceDiscount = 4

var headingLine = regexp.MustCompile(`^#+ (.+)`)

func (p page) byHeading() (parts []hit) {
	anchors, inCode := parser.NewContext().IDs(), false
	for line := range strings.Lines(string(p.markdown)) {
		if strings.HasPrefix(line, "```") {
			inCode = !inCode
			continue
		}
		heading := headingLine.FindStringSubmatch(line)
		if heading != nil && !inCode {
			anchor := anchors.Generate([]byte(heading[1]), ast.KindHeading)
			parts = append(parts, hit{Page: p.Title, Heading: plainText(heading[1]), Link: "/docs/" + p.Name + "#" + string(anchor)})
		} else if len(parts) > 0 {
			parts[len(parts)-1].text += line
		}
	}
	return parts
}

func (h *hit) match(words []string) bool {
	heading, text := strings.ToLower(h.Page+" "+h.Heading), strings.ToLower(h.text)
	for _, word := range words {
		score := headingWeight*strings.Count(heading, word) + min(strings.Count(text, word), maxMentions)
		if score == 0 {
			return false
		}
		h.score += score
	}
	lines := strings.Split(h.text, "\n")
	first := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(strings.ToLower(line), words[0]) })
	rest := itemStart.ReplaceAllString(strings.Join(lines[max(first, 0):], "\n"), " · ")
	excerpt, cut := fit.Text(plainText(strings.TrimLeft(rest, " ·")), excerptLength)
	if h.Excerpt = excerpt; cut {
		h.Excerpt = excerpt[:strings.LastIndexByte(excerpt, ' ')+1] + "…"
	}
	if strings.HasPrefix(h.Link, "/docs/rest#") { // its hundreds of routes would crowd out the pages that explain
		h.score /= referenceDiscount
	}
	return true
}

// itemStart finds what parts the items of a list, or the cells of a table.
var itemStart = regexp.MustCompile(`(?m)^\s*- |(?:\s*\|(?:-+)?)+\s*`)

var markup = strings.NewReplacer("`", "", "**", "", "|", " ", "---", "")

func plainText(markdown string) string {
	return strings.Join(strings.Fields(markup.Replace(link.ReplaceAllString(markdown, "$1"))), " ")
}
