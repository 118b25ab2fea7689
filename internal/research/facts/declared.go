package facts

import (
	"cmp"
	"html"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/research/extract/structured"
)

// A thing is an object in a page's structured data that is not a property of another.
type thing struct {
	gjson.Result
	kind string // its type in lower case
	name string
}

// Bounds on the structured data that is read.
const (
	maxThings   = 200
	maxDeclared = 200
	maxNesting  = 4
	maxListed   = 10 // values of one property
)

var (
	// pageKinds describe the page or a list on it, and not a subject.
	pageKinds = setOf("webpage website itempage profilepage aboutpage contactpage collectionpage searchresultspage faqpage breadcrumblist breadcrumb itemlist listitem " +
		"sitenavigationelement wpheader wpfooter wpsidebar imageobject videoobject searchaction review comment")
	// partKinds are properties of the subject, which careless markup leaves on their own.
	partKinds = map[string]string{"offer": "offers", "aggregateoffer": "offers", "postaladdress": "address", "aggregaterating": "aggregateRating"}
	// foreignKeys hold other things, or nothing that a column would ask for.
	foreignKeys = setOf("review reviews comment isRelatedTo isSimilarTo isAccessoryOrSparePartFor hasVariant itemListElement potentialAction breadcrumb " +
		"mainEntityOfPage isPartOf logo articleBody shippingDetails hasMerchantReturnPolicy")
)

func findThings(documents []gjson.Result) (things []thing) {
	var collect func(node gjson.Result, depth int)
	collect = func(node gjson.Result, depth int) {
		if depth > maxNesting || len(things) >= maxThings {
			return
		}
		if node.IsArray() {
			for _, member := range node.Array() {
				collect(member, depth+1)
			}
			return
		}
		kind := first(node.Get(`\@type`)).Str
		t := thing{node, strings.ToLower(kind[strings.LastIndexAny(kind, "/:")+1:]), plain(first(node.Get("[name,headline,title].0")))}
		if t.kind != "" {
			things = append(things, t)
		}
		for _, key := range []string{`\@graph`, "mainEntity"} {
			if inner := node.Get(key); inner.Type == gjson.JSON && t.kind != "faqpage" {
				collect(inner, depth+1)
			}
		}
	}
	for _, document := range documents {
		collect(document, 0)
	}
	return things
}

func first(node gjson.Result) gjson.Result {
	if node.IsArray() {
		return node.Get("0")
	}
	return node
}

// plain returns a value of structured data as text, which templates often escape twice.
// A term of schema.org, such as InStock, loses its address.
func plain(node gjson.Result) string {
	text := node.String()
	if node.Type == gjson.JSON {
		return ""
	}
	if _, term, ok := strings.Cut(text, "schema.org/"); ok {
		return term
	}
	return squeeze(html.UnescapeString(html.UnescapeString(text)))
}

func (t thing) isOrganisation() bool {
	return strings.HasSuffix(t.kind, "organization") || t.kind == "corporation"
}

// isSubjectKind leaves out organisations, because most sites declare their own on every page.
func (t thing) isSubjectKind() bool {
	return !pageKinds[t.kind] && partKinds[t.kind] == "" && !t.isOrganisation()
}

// readDeclared keeps the structured data that is about the subject.
func (p *Page) readDeclared(things []thing) {
	counts, g := map[string]int{}, graph{p.URL, map[string]gjson.Result{}}
	title, likest := wordsOf(p.Title), map[string]float64{}
	for _, t := range things {
		counts[t.kind]++
		likest[t.kind] = max(likest[t.kind], likeness(wordsOf(t.name), title))
		if id := t.Get(`\@id`).Str; id != "" {
			g.byID[id] = t.Result
		}
	}
	for _, t := range things {
		alike := likeness(wordsOf(t.name), title) >= max(likest[t.kind], 0.1) // a related product may differ by one word
		isOnly := counts[t.kind] == 1
		isOffered := t.Get("offers").Exists() || t.Get("hasVariant").Exists()
		switch {
		case t.kind == "webpage":
			for _, key := range []string{"author", "datePublished"} {
				p.credits = g.flatten(p.credits, key, t.Get(key), 1)
			}
		case pageKinds[t.kind]:
		case partKinds[t.kind] != "":
			if isOnly && t.kind != "postaladdress" { // a lone address is usually the footer's
				p.declared = g.flatten(p.declared, partKinds[t.kind], t.Result, 1)
			}
		case alike && !p.isSiteName(t.name), isOnly && (isOffered || t.Get("mainEntityOfPage").Exists() && t.isSubjectKind() && !t.Get("address").Exists()):
			p.kinds, p.declared = append(p.kinds, t.kind), g.flattenVariant(g.flatten(p.declared, "", t.Result, 0), t.Result)
		case isOnly && (t.isOrganisation() || t.Get("address").Exists()):
			p.owner = g.flatten(p.owner, "", t.Result, 0)
		}
	}
	p.kinds = append(p.kinds, strings.ToLower(p.meta["og:type"]))
	p.credits = append(p.credits, Fact{"author", p.meta["author"]})
	for _, key := range slices.Sorted(maps.Keys(p.meta)) {
		prefix, name, _ := strings.Cut(key, ":")
		describesSubject := prefix == "product" || prefix == "article" || prefix == "book" || prefix == "og" && strings.HasPrefix(name, "price")
		isLoose := prefix == "itemprop" && len(things) == 0 // outside any item, and so of the page
		isUndercut := key == "product:price:amount" && strings.Trim(p.meta["product:sale_price:amount"], "0.,") != ""
		if (describesSubject || isLoose) && !isUndercut && p.meta[key] != "" {
			p.declared = append(p.declared, Fact{structured.FieldName(strings.ReplaceAll(name, ":", ".")), p.meta[key]})
		}
	}
}

// A graph holds a page's things by their @id, by which one may point to another.
type graph struct {
	address *url.URL
	byID    map[string]gjson.Result
}

func (g graph) resolve(node gjson.Result) gjson.Result {
	if target, ok := g.byID[node.Get(`\@id`).Str]; ok && !node.Get("name").Exists() {
		return target
	}
	return node
}

// likeness says how much a thing's name is like the page's title, from 0, which is not at all, to 2.
func likeness(name, title []string) float64 {
	ofName, ofTitle := shared(name, title), shared(title, name)
	if ofName > 0.6 && ofTitle > 0.3 || ofTitle > 0.8 {
		return ofName + ofTitle
	}
	return 0
}

// flatten appends a fact for each value under a key.
func (g graph) flatten(facts []Fact, key string, node gjson.Result, depth int) []Fact {
	if depth > maxNesting || len(facts) >= maxDeclared {
		return facts
	}
	add := func(key, text string) {
		if text != "" {
			facts = append(facts, Fact{structured.FieldName(key), text})
		}
	}
	switch {
	case node.IsArray():
		members := node.Array()
		var texts []string
		for _, member := range members[:min(len(members), maxListed)] {
			if text := cmp.Or(plain(member), plain(first(g.resolve(member).Get("name")))); text != "" && !slices.Contains(texts, text) {
				texts = append(texts, text)
			}
		}
		isList := len(texts) > 1 && !hasDigit(texts[0]) && !strings.Contains(texts[0], "/")
		switch {
		case key == "additionalProperty":
			for _, member := range members {
				facts = g.flatten(facts, key, member, depth)
			}
		case isList && key != "offers" && key != "name":
			add(key, strings.Join(texts, ", "))
		case key == "offers" || strings.HasSuffix(key, "priceSpecification"):
			facts = g.flatten(facts, key, g.shown(members), depth)
		case len(members) > 0:
			facts = g.flatten(facts, key, members[0], depth)
		}
	case !node.IsObject():
		add(key, plain(node))
	case key == "additionalProperty":
		add(strings.ReplaceAll(plain(first(node.Get("name"))), ".", " "), plain(first(node.Get("value"))))
	default:
		if key == "offers" {
			node = g.resolve(node)
		}
		if name := plain(first(g.resolve(node).Get("name"))); depth > 0 && !node.Get("name").Exists() {
			add(key+".name", name)
		}
		if parts := joinValues(node, ", ", "streetAddress", "addressLocality", "addressRegion", "postalCode"); parts != "" {
			add(strings.TrimPrefix(key[strings.LastIndexByte(key, '.')+1:], "job"), parts)
		}
		if node.Get("minValue").Exists() {
			add(key, joinValues(node, "-", "minValue", "maxValue"))
		}
		node.ForEach(func(name, child gjson.Result) bool {
			if !strings.HasPrefix(name.Str, "@") && !foreignKeys[name.Str] {
				facts = g.flatten(facts, strings.TrimPrefix(key+"."+name.Str, "."), child, depth+1)
			}
			return true
		})
	}
	return facts
}

func joinValues(node gjson.Result, separator string, keys ...string) string {
	var parts []string
	for _, key := range keys {
		for name, child := range node.ForEach {
			if !strings.EqualFold(name.Str, key) {
				continue
			}
			if text := trimValue(plain(first(child))); text != "" {
				parts = append(parts, text)
			}
		}
	}
	return strings.Join(parts, separator)
}

// valueOf returns the first value with a label, or "".
func valueOf(facts []Fact, label string) string {
	if i := slices.IndexFunc(facts, func(f Fact) bool { return f.Label == label }); i >= 0 {
		return facts[i].Text
	}
	return ""
}
