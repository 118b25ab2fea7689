package structured

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"errand/internal/base/value"
)

// Names of the columns that have a part to play, in order of preference.
var (
	titleNames = []string{"title", "headline", "name", "full_name", "display_name", "product_name", "product_title", "job_title",
		"company_name", "event_name", "subject", "label", "titel", "titre", "titulo", "nom", "nombre", "nome", "naam"}
	urlNames = []string{"html_url", "web_url", "permalink", "canonical_url", "absolute_url", "url", "link", "href", "uri", "path",
		"main_entity_of_page", "item", "offer_url", "website", "homepage", "web_pages", "id"}
	idNames = []string{"uuid", "guid", "id", "sku", "product_id", "object_id", "identifier", "slug"}
)

// plainNames replaces the long ways in which schema.org and common APIs say plain things.
var plainNames = map[string]string{
	"offers_price": "price", "offers_low_price": "price", "offers_high_price": "high_price", "offers_price_specification_price": "price",
	"offers_price_currency": "currency", "offers_price_specification_price_currency": "currency", "price_currency": "currency",
	"price_currency_code": "currency", "currency_code": "currency", "offers_availability": "availability", "offers_url": "offer_url",
	"aggregate_rating_rating_value": "rating", "review_rating_rating_value": "rating",
	"aggregate_rating_review_count": "reviews", "aggregate_rating_rating_count": "ratings", "aggregate_rating_best_rating": "best_rating",
	"hiring_organization": "company", "image_url": "image", "image_src": "image", "image_content_url": "image", "telephone": "phone",
	"address_street_address": "street", "address_address_locality": "city", "address_address_region": "region",
	"address_postal_code": "postal_code", "address_address_country": "country",
}

// nameFor returns the field name for a key: "hiringOrganization.name" is "company".
func nameFor(key string) string {
	if parent, last, ok := cutLast(key); ok && slices.Contains([]string{"name", "value", "@value", "amount", "rendered", "text"}, last) {
		key = parent
	}
	name := snake(key)
	if _, part, ok := strings.Cut(name, "location_address_"); ok && plainNames["address_"+part] != "" {
		name = "address_" + part
	}
	return cmp.Or(plainNames[name], name, "value")
}

func cutLast(key string) (parent, last string, ok bool) {
	i := strings.LastIndexByte(key, '.')
	return key[:max(i, 0)], key[i+1:], i > 0
}

// snake writes "Unit Price (€)" and "unitPrice" as unit_price.
func snake(key string) string {
	var b strings.Builder
	var last rune
	for _, r := range key {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) {
			if b.Len() > 0 && (last == 0 || unicode.IsUpper(r) && unicode.IsLower(last)) {
				b.WriteByte('_')
			}
			b.WriteRune(unicode.ToLower(r))
			last = r
		} else {
			last = 0
		}
	}
	return b.String()
}

// hasWord reports whether one of the words is a part of a snake_case name.
func hasWord(name string, words ...string) bool {
	for part := range strings.SplitSeq(name, "_") {
		if slices.Contains(words, part) {
			return true
		}
	}
	return false
}

// isCode reports whether a column's digits are labels and not quantities.
func isCode(name string) bool {
	for word := range strings.SplitSeq(name, "_") {
		if value.NamesCode(word) {
			return true
		}
	}
	return false
}

func isImageName(name string) bool {
	return hasWord(name, "image", "images", "img", "thumbnail", "thumb", "photo", "picture", "logo", "avatar", "cover", "icon", "poster")
}

func isLink(text string) bool {
	return (strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "./") || len(text) > 1 && text[0] == '/') &&
		!strings.ContainsAny(text, "\n<")
}

// firstNamed returns the column that has the earliest of names and passes the test.
func firstNamed(columns []*column, names []string, test func(*column) bool) *column {
	for _, name := range names {
		if i := slices.IndexFunc(columns, func(c *column) bool { return c.name == name && test(c) }); i >= 0 {
			return columns[i]
		}
	}
	return nil
}

// titleColumn prefers a column named as a title, then the first whose words tell the records apart.
func titleColumn(columns []*column) *column {
	// In a list of people, "title" is the job.
	if firstNamed(columns, []string{"email", "phone", "first_name", "department", "username"}, (*column).isCommon) != nil {
		if name := firstNamed(columns, []string{"name", "full_name", "display_name", "last_name"}, (*column).isCommon); name != nil {
			return name
		}
	}
	if named := firstNamed(columns, titleNames, (*column).isCommon); named != nil {
		return named
	}
	var best *column
	var bestScore float64
	for _, c := range columns {
		if !c.isCommon() {
			continue
		}
		score := c.share(isWords) * c.variety()
		switch {
		case hasWord(c.name, "name", "title"):
			score *= 2
		case isCode(c.name) || hasWord(c.name, "slug", "key", "hash", "token", "cursor", "symbol", "uuid", "guid"):
			score /= 3
		}
		if score > bestScore*1.2 {
			best, bestScore = c, score
		}
	}
	return best
}

func isWords(text string) bool {
	return len(text) <= 300 && !isLink(text) && text != "true" && text != "false" && !strings.Contains(text, "@") &&
		strings.ContainsFunc(text, unicode.IsLetter) && kindOfText(text) == typeText
}

func urlColumn(columns []*column) *column {
	leadsToRecord := func(c *column) bool { return c.share(isLink) > 0.5 && c.variety() > 0.5 }
	if named := firstNamed(columns, urlNames, leadsToRecord); named != nil {
		return named
	}
	for _, c := range columns {
		if !strings.Contains(c.key, ".") && hasWord(c.name, "url", "link", "href") && !isImageName(c.name) && leadsToRecord(c) {
			return c
		}
	}
	return nil
}

func idColumn(columns []*column) *column {
	return firstNamed(columns, idNames, func(c *column) bool { return len(c.cells) == c.records && c.variety() == 1 })
}
