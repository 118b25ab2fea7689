package run

import (
	"path"
	"reflect"
	"slices"
	"strings"

	"errand/internal/research/crawl"
	"errand/internal/research/session"
)

// sameRecord holds for one link under like titles, or for one title when the fields that both
// have agree. The same product at two prices is two offers, and stays two rows.
func sameRecord(a, b *session.Row, entity string, numbering []string) bool {
	titleA, titleB := session.PlainText(a.Title), session.PlainText(b.Title)
	if link := session.PlainLink(a.URL); link != "" && link == session.PlainLink(b.URL) {
		return strings.Contains(titleA, titleB) || strings.Contains(titleB, titleA)
	}
	if titleA != titleB || leadApart(a, b) {
		return false
	}
	var agreed []string
	for name, mine := range a.Fields {
		theirs, both := b.Fields[name]
		text, isText := mine.(string)
		other, _ := theirs.(string)
		switch {
		case !both, slices.Contains(numbering, name):
		case strings.HasPrefix(text, "http"): // each site has its own images and links
			if name == "website" && session.HostOf(other) != "" && session.HostOf(text) != session.HostOf(other) {
				return false
			}
		case isText && session.PlainText(text) != session.PlainText(other), !isText && !reflect.DeepEqual(mine, theirs):
			return false
		case name != "currency" && name != "availability":
			agreed = append(agreed, name)
		}
	}
	if titledByRole(entity) {
		return slices.Contains(agreed, "company") || slices.Contains(agreed, "employer")
	}
	return len(agreed) > 0 || len(a.Fields)+len(b.Fields) == 0
}

// leadApart tells whether two rows' links name two things: two pages of one site, or each a site of its own.
func leadApart(a, b *session.Row) bool {
	hostA, hostB := session.HostOf(a.URL), session.HostOf(b.URL)
	if hostA == "" || hostB == "" {
		return false
	}
	if hostA == hostB { // a shop may show one product under several folders
		return path.Base(session.PlainLink(a.URL)) != path.Base(session.PlainLink(b.URL))
	}
	return hostA != session.HostOf(a.Source.URL) && hostB != session.HostOf(b.Source.URL)
}

// titledByRole tells whether an entity's titles are shared by strangers, as "Sales Manager" is.
func titledByRole(entity string) bool {
	roles := crawl.Keywords("job vacancy role position opening internship")
	return slices.ContainsFunc(crawl.Keywords(entity), func(word string) bool { return slices.Contains(roles, word) })
}
