package extract

import (
	"regexp"
	"sync"

	"golang.org/x/net/html"

	"errand/internal/base/value"
	"errand/internal/research/extract/dom"
)

// perMeasure matches what follows a price for a quantity: "/ kg", "per 100 ml", "je Liter".
var perMeasure = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\W{0,3}(/|per\b|pro\b|je\b|par\b|por\b|al\b|le\b)\s*[\d.,]*\s*(k?g|[mcd]?l|lbs?|oz|fl|ct|count|m[23²³]?|kilo\w*|lit[er]+|ounce|pound|sq|unit)(\PL|$)`)
})

// isUnitPrice reports whether an amount is for a kilogram, a litre or the like, going by the words after it or its markup.
func isUnitPrice(r reading) bool {
	if classes := classList(r.el); hasWord(classes, "unit") && hasWord(classes, "price") {
		return true
	}
	_, span, found := value.FindPrice(r.text, value.Convention{})
	if found == value.No {
		return false
	}
	after := r.text[span.End:]
	if after == "" {
		after = textAfter(r.el)
	}
	return after != "" && perMeasure().MatchString(after)
}

// textAfter is a little of the text that follows el on its line.
func textAfter(el *html.Node) string {
	for up := 0; el.NextSibling == nil && el.Parent != nil && dom.Inline(el) && up < 2; up++ {
		el = el.Parent
	}
	var text []byte
	for n := el.NextSibling; n != nil && dom.Inline(el) && len(text) < maxAround; n = n.NextSibling {
		switch {
		case n.Type == html.TextNode:
			text = append(text, dom.Tidy(dom.Clip(n.Data))...)
		case n.Type != html.ElementNode || !dom.Seen(n):
			continue
		case !dom.Inline(n):
			return string(text)
		default:
			text = append(text, dom.Text(n)...)
		}
	}
	return string(text)
}

// priceToPay finds the first amount in text, or the second if the first is for a kilogram or the like.
func priceToPay(text string, c value.Convention) (value.Price, value.Match) {
	price, span, match := value.FindPrice(text, c)
	if rest := text[span.End:]; match != value.No && hasDigit(rest) && perMeasure().MatchString(rest) {
		if next, span, m := value.FindPrice(rest, c); m == value.Yes && !perMeasure().MatchString(rest[span.End:]) {
			return next, m
		}
	}
	return price, match
}
