package facts

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"
)

// maxVariants is more than shops allow one product.
const maxVariants = 2500

// variantKeys are what a group of products leaves to its variants, and a shopper is quoted before choosing one.
var variantKeys = []string{"offers", "sku", "mpn", "gtin", "gtin12", "gtin13"}

// flattenVariant appends the price and the codes of the variant that the page shows, where its group states none.
func (g graph) flattenVariant(facts []Fact, group gjson.Result) []Fact {
	variant := g.resolve(g.shown(group.Get("hasVariant").Array()))
	for _, key := range variantKeys {
		if !group.Get(key).Exists() {
			facts = g.flatten(facts, key, variant.Get(key), 1)
		}
	}
	return facts
}

// shown chooses among variants, offers or prices: the one that the page's address selects, or else the first that is no list price.
func (g graph) shown(members []gjson.Result) gjson.Result {
	rank := func(member gjson.Result) int {
		priceType := plain(first(member.Get("priceType")))
		switch {
		case g.selects(member), g.selects(first(member.Get("offers"))):
			return 2
		case priceType == "" || priceType == "SalePrice":
			return 1
		}
		return 0
	}
	if len(members) == 0 {
		return gjson.Result{}
	}
	return slices.MaxFunc(members[:min(len(members), maxVariants)], func(a, b gjson.Result) int { return cmp.Compare(rank(a), rank(b)) })
}

// selects reports whether the page has the path and all the parameters of a member's address.
func (g graph) selects(member gjson.Result) bool {
	link := first(member.Get("url")).Str
	u, err := g.address.Parse(link)
	if link == "" || err != nil || u.Path != g.address.Path {
		return false
	}
	theirs, ours := u.Query(), g.address.Query()
	for name := range theirs {
		if theirs.Get(name) != ours.Get(name) {
			return false
		}
	}
	return true
}
