package pager

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A number is a short text that may be an entry of a numbered pager.
type number struct {
	node        *html.Node
	first, last int // equal, except in a range such as "21-40"
	href        string
	control     bool
	words       int // how many other texts came before it
}

// noteText keeps text if it is a page number.
func (f *findings) noteText(n *html.Node, text, href string, control bool) {
	text = strings.TrimSpace(text)
	if text == "" {
		return
	}
	first, last, ok := pageNumber(text)
	if !ok {
		if len(text) > 6 { // more than a bar or dots between numbers
			f.words++
		}
		return
	}
	// Only neighbours matter, so a number that nothing follows is overwritten.
	entry := number{n, first, last, strings.TrimSpace(href), control, f.words}
	if at := len(f.numbers) - 1; at >= 0 && !f.numbers[at].precedes(entry) && (at == 0 || !f.numbers[at-1].precedes(f.numbers[at])) {
		f.numbers = f.numbers[:at]
	}
	f.numbers = append(f.numbers, entry)
}

func (a number) precedes(b number) bool {
	return a.last+1 == b.first && b.words-a.words <= 1 && (a.control || b.control)
}

// pageNumber reads "2", "[2]", "Page 2", "2 (current)" and "21-40".
func pageNumber(text string) (first, last int, ok bool) {
	if len(text) > 24 || !strings.ContainsAny(text, "0123456789") {
		return 0, 0, false
	}
	text = strings.TrimSuffix(text, "(current)")
	if label := strings.LastIndexByte(text, ' '); label > 0 && containsAny(strings.ToLower(text[:label]), "page", "seite", "gina", "стр") {
		if _, err := strconv.Atoi(text[label+1:]); err == nil && !strings.ContainsAny(text[:label], "0123456789") {
			text = text[label+1:]
		}
	}
	from, to, isRange := strings.Cut(strings.Trim(text, " \u00a0\n\t[]()|,.·-第页頁"), "-")
	first, ok = smallNumber(from)
	if !ok || !isRange {
		return first, first, ok
	}
	last, ok = smallNumber(to)
	return first, last, ok && last > first
}

func smallNumber(text string) (n int, ok bool) {
	text = strings.TrimSpace(text)
	for _, c := range []byte(text) {
		if c < '0' || c > '9' {
			return 0, false
		}
		n = n*10 + int(c-'0')
	}
	return n, text != "" && len(text) <= 6
}

// numberedLinks returns each link whose number follows the current page's.
func numberedLinks(numbers []number, base *url.URL, here address) (links []link) {
	for start := 0; start < len(numbers) && len(links) < maxLinks; {
		end := start + 1
		for end < len(numbers) && numbers[end-1].precedes(numbers[end]) {
			end++
		}
		run := numbers[start:end]
		start = end
		if len(run) < 2 || len(run) > 1000 || isCalendar(run[0].node) {
			continue
		}
		if at := currentPage(run, base, here); at >= 0 && at+1 < len(run) && run[at+1].control {
			links = append(links, link{run[at+1].node, run[at+1].href, nextNumber})
		}
	}
	return links
}

// currentPage returns the index of the page we are on in a run of consecutive numbers, or -1.
func currentPage(run []number, base *url.URL, here address) int {
	for _, isCurrent := range []func(number) bool{
		func(n number) bool { return isMarkedCurrent(n.node) },
		func(n number) bool { return !n.control },
		func(n number) bool {
			u, err := base.Parse(n.href)
			return err == nil && parseAddress(u).key == here.key
		},
	} {
		if at := slices.IndexFunc(run, isCurrent); at >= 0 {
			return at
		}
	}
	if _, paged := here.page(); !paged && run[0].first == 1 && surroundings(run[0].node) == inPager {
		return 0
	}
	return -1
}

func isMarkedCurrent(n *html.Node) bool {
	for element := range wrappers(n) {
		for _, a := range element.Attr {
			if a.Key == "selected" || a.Key == "aria-current" && a.Val != "false" {
				return true
			}
			if a.Key != "class" {
				continue
			}
			for name := range strings.FieldsSeq(strings.ToLower(a.Val)) {
				if name == "on" || containsAny(name, "current", "active", "selected") && !containsAny(name, "inactive", ":") {
					return true
				}
			}
		}
	}
	return false
}

// isCalendar reports whether n is in a row of seven cells, in a table of several weeks.
func isCalendar(n *html.Node) bool {
	for depth := 0; n != nil && depth < 5; n, depth = n.Parent, depth+1 {
		if n.DataAtom == atom.Tr {
			return countElements(n.Parent) >= 4 && countElements(n) <= 8
		}
	}
	return false
}

// countElements counts n's children, up to nine.
func countElements(n *html.Node) (count int) {
	for c := n.FirstChild; c != nil && count < 9; c = c.NextSibling {
		if c.Type == html.ElementNode {
			count++
		}
	}
	return count
}
