package crawl

import (
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/research/extract"
	"errand/internal/research/extract/dom"
	"errand/internal/research/extract/pager"
)

// landing is what a page says about itself and where it leads.
type landing struct {
	url   *url.URL
	title string // with its main headings
	texts []string
	links []link
	moved *url.URL // where a meta refresh sends its reader
}

type link struct {
	url  *url.URL
	text string
}

// How surely a link leads to the wanted list.
const (
	unrelated = iota
	anyCatalog
	mentionsEntity
	namesEntity
	namesAllOfEntity
)

var (
	catalogWords = Keywords("shop store catalog catalogue products directory listings browse")
	allWords     = Keywords("all full complete every")
	fillerWords  = Keywords("view see show browse shop our the list of more")
)

func readLanding(doc *Document) landing {
	const maxTitles = 3
	page := landing{url: doc.URL}
	parsed, err := doc.HTML()
	if err != nil {
		return page
	}
	var titles []string
	for node := range parsed.Root.Descendants() {
		if node.Type == html.TextNode {
			page.texts = append(page.texts, node.Data)
		}
		switch node.DataAtom {
		case atom.Title, atom.H1:
			if node.Namespace == "" && len(titles) < maxTitles {
				titles = append(titles, textOf(node))
			}
		case atom.Meta:
			if refresh := promptRefresh.FindStringSubmatch(attribute(node, "content")); refresh != nil && strings.EqualFold(attribute(node, "http-equiv"), "refresh") {
				page.moved = resolve(refresh[1], parsed.Base)
			}
		case atom.A:
			if target := resolve(attribute(node, "href"), parsed.Base); target != nil && pager.SameSite(target, doc.URL) && target.String() != doc.URL.String() {
				page.links = append(page.links, link{target, textOf(node)})
			}
		}
	}
	page.title = strings.Join(slices.Compact(titles), " | ")
	return page
}

func (p landing) linksTo(address string) bool {
	return slices.ContainsFunc(p.links, func(l link) bool { return l.url.String() == address })
}

// listLink returns the link to the list of entity, or "" when the page is best taken as it is.
// A page that has rows is left only when they are categories, or a few that tease the whole list.
// An inner page that somebody named is never taken for a teaser: a wider list is not what they meant.
func (p landing) listLink(entity string, found extract.Result, named bool) string {
	const largestTeaser = 12
	mayTease := len(found.Rows) <= largestTeaser && (!named || strings.Trim(p.url.Path, "/") == "")
	wanted := Keywords(entity)
	if len(wanted) == 0 {
		return ""
	}
	best, bestScore := "", unrelated
	for _, link := range p.links {
		score, target := link.score(wanted), link.url.String()
		if len(found.Rows) > 0 {
			isCategory := score >= namesEntity && slices.ContainsFunc(found.Rows, func(row extract.Row) bool { return row.URL == target })
			isElsewhere := score >= namesEntity && !mentions(p.title+" "+p.url.Path, wanted) &&
				!slices.ContainsFunc(found.Rows, func(row extract.Row) bool { return mentions(row.Title, wanted) })
			isTeaser := mayTease && (isElsewhere || score == namesAllOfEntity)
			if found.Next != "" || !isCategory && !isTeaser {
				continue
			}
		}
		if score > bestScore {
			best, bestScore = target, score
		}
	}
	return best
}

func (l link) score(wanted []string) int {
	words := Keywords(l.text)
	among := func(set []string) func(string) bool {
		return func(word string) bool { return slices.Contains(set, word) }
	}
	others := slices.DeleteFunc(slices.Clone(words), among(slices.Concat(wanted, allWords, fillerWords)))
	onlyEntity := len(others) == 0 && mentions(l.text, wanted)
	saysAll := len(others) == 0 && slices.ContainsFunc(words, among(allWords))
	switch {
	case saysAll && (onlyEntity || mentions(l.url.Path, wanted)):
		return namesAllOfEntity
	case onlyEntity:
		return namesEntity
	case mentions(l.text+" "+l.url.Path, wanted):
		return mentionsEntity
	case saysAll || len(words) <= 3 && slices.ContainsFunc(words, among(catalogWords)), l.isCatalog():
		return anyCatalog
	}
	return unrelated
}

// isCatalog reports whether the link's address is that of a whole catalog, such as /shop, whatever its words are.
func (l link) isCatalog() bool {
	path := Keywords(l.url.Path)
	return len(path) > 0 && l.url.RawQuery == "" && !slices.ContainsFunc(path, func(word string) bool {
		return !slices.Contains(catalogWords, word) && !slices.Contains(allWords, word)
	})
}

// mentions looks for the head of the wanted phrase, which in English is its last word.
func mentions(text string, wanted []string) bool {
	return slices.Contains(Keywords(text), wanted[len(wanted)-1])
}

// Keywords returns the words of text in a form that singular and plural share.
func Keywords(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, word := range words {
		if len(word) > 3 {
			word = strings.TrimSuffix(strings.TrimRight(word, "s"), "e")
		}
		if stem, ok := strings.CutSuffix(word, "y"); ok {
			word = stem + "i"
		}
		words[i] = word
	}
	return words
}

func attribute(node *html.Node, name string) string { return strings.TrimSpace(dom.Attr(node, name)) }

// resolve returns nil unless reference leads to a page that can be crawled.
func resolve(reference string, base *url.URL) *url.URL {
	target, err := base.Parse(reference)
	if err != nil || reference == "" {
		return nil
	}
	target, _ = ParseURL(target.String())
	return target
}

func textOf(node *html.Node) string {
	const maxWords = 40
	var words []string
	for child := range node.Descendants() {
		if child.Type == html.TextNode {
			words = append(words, strings.Fields(child.Data)...)
		}
		if len(words) >= maxWords {
			break
		}
	}
	return strings.Join(words[:min(len(words), maxWords)], " ")
}
