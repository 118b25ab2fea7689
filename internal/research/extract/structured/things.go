package structured

import (
	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
)

// Things returns a page's JSON-LD documents and then its microdata items, written as JSON-LD.
func Things(doc *html.Node) (things []gjson.Result) {
	for _, b := range append(gather(doc, JSONLD).jsonLD, gather(doc, Microdata).microdata...) {
		things = append(things, b.Result)
	}
	return things
}

// ScriptData returns the JSON and the object literals in a page's other scripts.
func ScriptData(doc *html.Node) (data []gjson.Result) {
	for _, b := range gather(doc, Script).scripts {
		data = append(data, b.Result)
	}
	return data
}

// FieldName returns the name of the field for a label or a key with dots: "Unit Price" is unit_price, and "offers.price" is price.
func FieldName(key string) string { return nameFor(key) }
