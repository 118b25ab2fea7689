package research

import (
	"maps"
	"net/url"
	"path"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"errand/internal/base/value"
	"errand/internal/research/crawl"
)

// sameRecord holds for one link under like titles, or for one title when the fields that both
// have agree. The same product at two prices is two offers, and stays two rows.
func sameRecord(a, b *Row, entity string) bool {
	titleA, titleB := plainText(a.Title), plainText(b.Title)
	if link := plainLink(a.URL); link != "" && link == plainLink(b.URL) {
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
		case !both, crawl.Positional(name):
		case strings.HasPrefix(text, "http"): // each site has its own images and links
			if name == "website" && hostOf(other) != "" && hostOf(text) != hostOf(other) {
				return false
			}
		case isText && plainText(text) != plainText(other), !isText && !reflect.DeepEqual(mine, theirs):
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
func leadApart(a, b *Row) bool {
	hostA, hostB := hostOf(a.URL), hostOf(b.URL)
	if hostA == "" || hostB == "" {
		return false
	}
	if hostA == hostB { // a shop may show one product under several folders
		return path.Base(plainLink(a.URL)) != path.Base(plainLink(b.URL))
	}
	return hostA != hostOf(a.Source.URL) && hostB != hostOf(b.Source.URL)
}

// titledByRole tells whether an entity's titles are shared by strangers, as "Sales Manager" is.
func titledByRole(entity string) bool {
	roles := crawl.Keywords("job vacancy role position opening internship")
	return slices.ContainsFunc(crawl.Keywords(entity), func(word string) bool { return slices.Contains(roles, word) })
}

func hostOf(link string) string {
	u, err := url.Parse(link)
	if err != nil {
		return ""
	}
	return strings.TrimPrefix(strings.ToLower(u.Host), "www.")
}

// plainText is text without case, accents and punctuation, with a space around each word.
func plainText(text string) string {
	words := strings.FieldsFunc(value.Fold(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '+' && r != '#' })
	if len(words) == 0 {
		return ""
	}
	return " " + strings.Join(words, " ") + " "
}

// plainLink is a link without what does not change where it leads.
func plainLink(link string) string {
	u, err := url.Parse(link)
	if err != nil || u.Host == "" {
		return ""
	}
	query := u.Query()
	maps.DeleteFunc(query, func(name string, _ []string) bool {
		return strings.HasPrefix(name, "utm_") || name == "ref" || name == "gclid" || name == "fbclid"
	})
	return hostOf(link) + strings.TrimSuffix(u.Path, "/") + "?" + query.Encode() + "#" + u.Fragment
}
