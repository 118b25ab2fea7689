package structured

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/mmcdole/gofeed"
	"golang.org/x/net/html"

	"errand/internal/research/extract/dom"
)

// isFeed goes by the first element.
func isFeed(head []byte) bool {
	z := html.NewTokenizer(bytes.NewReader(head))
	for kind := z.Next(); kind != html.ErrorToken; kind = z.Next() {
		if kind == html.StartTagToken {
			name, _ := z.TagName()
			return string(name) == "rss" || string(name) == "feed" || string(name) == "rdf:rdf"
		}
	}
	return false
}

func readFeed(body []byte, base *url.URL) ([]List, error) {
	feed, err := gofeed.NewParser().Parse(bytes.NewReader(body))
	if err != nil {
		return nil, fmt.Errorf("the feed is invalid: %w", err)
	}
	if len(feed.Items) > MaxRecords {
		return nil, errTooMany()
	}
	entries := make([]entry, len(feed.Items))
	for i, item := range feed.Items {
		e := &entries[i]
		e.add("title", item.Title)
		if link, err := base.Parse(item.Link); err == nil && item.Link != "" {
			e.add("url", link.String())
		}
		e.add("guid", item.GUID)
		e.add("date", cmp.Or(item.Published, item.Updated))
		if item.Published != "" && item.Updated != item.Published {
			e.add("updated", item.Updated)
		}
		var authors []string
		for _, author := range item.Authors {
			authors = append(authors, cmp.Or(author.Name, author.Email))
		}
		e.add("author", strings.Join(authors, ", "))
		e.add("category", strings.Join(item.Categories, ", "))
		e.add("description", cmp.Or(item.Description, item.Content))
		if item.Image != nil {
			e.add("image", item.Image.URL)
		}
		if len(item.Enclosures) > 0 {
			e.add("enclosure", item.Enclosures[0].URL)
		}
		addExtensions(e, item)
	}
	if len(entries) == 0 {
		return nil, nil
	}
	return []List{{Kind: Feed, Path: "item", Name: feed.Title, Records: tabulate(entries, reading{base: base, markup: true}), Next: nextFeed(body)}}, nil
}

// addExtensions keeps what job and product feeds add, such as <g:price> or <location>.
func addExtensions(e *entry, item *gofeed.Item) {
	var extra entry
	for name, text := range item.Custom {
		extra.add(name, text)
	}
	for prefix, elements := range item.Extensions {
		for name, values := range elements {
			if prefix != "dc" && prefix != "content" && prefix != "atom" && len(values) > 0 && name != "title" {
				extra.add(name, values[0].Value)
			}
		}
	}
	slices.SortFunc(extra, func(a, b cell) int { return cmp.Or(strings.Compare(a.key, b.key), strings.Compare(a.text, b.text)) })
	*e = append(*e, extra...)
}

// nextFeed returns the feed's own link to its next page (RFC 5005), which stands before the items.
func nextFeed(body []byte) string {
	z := html.NewTokenizer(bytes.NewReader(body))
	for z.Next() != html.ErrorToken {
		tag := z.Token()
		if tag.Data == "item" || tag.Data == "entry" {
			break
		}
		if n := (&html.Node{Attr: tag.Attr}); strings.HasSuffix(tag.Data, "link") && dom.Attr(n, "rel") == "next" {
			return dom.Attr(n, "href")
		}
	}
	return ""
}
