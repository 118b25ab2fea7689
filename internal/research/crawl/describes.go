package crawl

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// Describes tells whether doc, which a row's link led to, is about that row. For a thing that is gone, sites answer
// with their home page, a category, another thing, or "not found" under status 200, and none of those is evidence.
func Describes(doc *Document, title, entity string) bool {
	asked, err := url.Parse(doc.Requested)
	if err != nil || sentHome(doc) {
		return false
	}
	kind := Keywords(entity)
	name := slices.DeleteFunc(Keywords(title), func(word string) bool { return slices.Contains(kind, word) })
	if len(name) == 0 || strings.Trim(asked.RequestURI(), "/") == "" { // a site of its own may go by a shorter name
		return true
	}
	page := readLanding(doc)
	if !strings.Contains(doc.URL.Path, strings.Trim(path.Base(asked.Path), "/")) {
		return 2*countIn(page.title, name) > len(name)
	}
	return 2*countIn(page.title, name) >= len(name) || 2*countIn(strings.Join(page.texts, " "), name) >= len(name)
}

// countIn counts the keywords that text has. Other scripts than Latin may put no space around a word.
func countIn(text string, keywords []string) (count int) {
	words, lower := Keywords(text), strings.ToLower(text)
	for _, keyword := range keywords {
		if slices.Contains(words, keyword) || utf8.RuneCountInString(keyword) < len(keyword) && strings.Contains(lower, keyword) {
			count++
		}
	}
	return count
}
