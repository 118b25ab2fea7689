package facts

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A property is a common column, with the names that schema.org and pages have for it.
type property struct {
	kind    valueType
	names   string // each means the same
	related string // each will do when none of those is there
}

// properties joins the usual names of columns to schema.org's. Other words come from the caller, as a column's labels.
var properties = []property{
	{nameType, "name, title, headline", ""},
	{priceType, "price, cost, our price, sale price, preis, prix, prezzo, precio, cena", "msrp"},
	{codeType, "sku, item number, product code, product id, product number, item code, item id, article number, stock code, catalogue number, catalog number, reference, ref, art number, artikel number, artikelnummer, bestellnummer, артикул, арт", "mpn, part number, model number, style, gtin 13, gtin, ean, upc, isbn, asin, code, codice, código, cod, kod, код, id"},
	{codeType, "isbn 13", "isbn, ean, gtin 13, gtin"},
	{codeType, "gtin, gtin 13, ean, upc", ""},
	{partyType, "manufacturer, brand, make, maker", "by"},
	{partyType, "author, written by", "by, creator, writer"},
	{partyType, "director", ""},
	{partyType, "publisher", "imprint"},
	{partyType, "company, employer, hiring organization", "organization, posted by, recruiter"},
	{yearType, "founded, founding date, established, year founded", "since, est, incorporated, gegründet"},
	{countType, "employees, number of employees, staff, headcount, company size, team size", "people, mitarbeiter"},
	{dateType, "publication date, date published, published, release date", "publisher, released"},
	{dateType, "date posted, posted", "date published, published, added, updated"},
	{emailType, "email, e mail, contact email, email address", "contact"},
	{phoneType, "phone, telephone, tel, telefon", "call, contact"},
	{urlType, "website, web site, homepage, web", "url, internet address"},
	{addressType, "address, street address, adresse", "location, headquarters"},
	{placeType, "location, job location, headquarters", "city, where, based in, headquartered, address"},
	{placeType, "city, town", ""},
	{textType, "content rating, mpaa rating, mpaa", "rated, rating"},
	{textType, "fuel economy, fuel efficiency, fuel consumption, mpg", "gas mileage, epa mileage"},
	{textType, "cuisine, serves cuisine", "category, food type"},
	{textType, "genre", "category"},
	{textType, "job title", "position, role"},
	{textType, "industry, sector", "category"},
	{"", "salary, base salary, pay, compensation", "pay rate, wage"},
	{textType, "job type, employment type", ""},
	{ratingType, "rating, average rating", ""},
	{"", "availability, stock, stock status", ""},
	{"", "weight", ""},
	{"", "height", ""},
}

// shapes holds, by a property's first name, the form by which its value can be known without a label.
var shapes = map[string]func() *regexp.Regexp{
	"isbn 13":        lazily(`\b97[89](-?\d){10}\b`),
	"content rating": lazily(`\b(G|PG(-?13)?|R|NC-17|NR|TV-[A-Z0-9]+|(?i:not (yet )?rated|unrated))\b`),
	"availability":   lazily(`(?i)\b(in stock|out of stock|sold out)\b`),
	"salary":         lazily(`[$£€]\d[\d.,k]*( ?(-|–|to) ?[$£€]?\d[\d.,k]*)? ?(an? |per |/ ?)(year|yr|annum|hour|hr)\b`),
	"weight":         lazily(`\b\d[\d.,]* ?(lbs?|pounds|kg)\b`),
	"height":         lazily(`\b\d(' ?| ft\.? )\d\d?("| in\b)?`),
}

type knownProperty struct {
	kind           valueType
	names, related [][]string
	shape          func() *regexp.Regexp
}

var knownProperties = sync.OnceValue(func() (known []knownProperty) {
	list := func(names string) (phrases [][]string) {
		for name := range strings.SplitSeq(names, ", ") {
			if name != "" {
				phrases = append(phrases, labelWords(name))
			}
		}
		return phrases
	}
	for _, p := range properties {
		first, _, _ := strings.Cut(p.names, ",")
		known = append(known, knownProperty{p.kind, list(p.names), list(p.related), shapes[first]})
	}
	return known
})

// propertyNamed finds a property by one of its names, with or without words such as "year".
func propertyNamed(name []string) (knownProperty, bool) {
	core := func(words []string) []string { return slices.DeleteFunc(slices.Clone(words), isFormWord) }
	for _, strip := range []func([]string) []string{slices.Clone[[]string], core} {
		mine := strip(name)
		for _, p := range knownProperties() {
			for _, other := range p.names {
				if len(mine) > 0 && slices.EqualFunc(mine, strip(other), sameForm) {
					return p, true
				}
			}
		}
	}
	return knownProperty{}, false
}

// IsOneValue reports whether a name, singular or plural, is that of a common column which counts nothing.
func IsOneValue(name string) bool {
	p, ok := propertyNamed(labelWords(name))
	return ok && p.kind != countType
}
