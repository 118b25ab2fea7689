package structured

import (
	"cmp"
	"html"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// furniture lists the schema.org types that describe a page and not its records.
var furniture = []string{"BreadcrumbList", "Breadcrumb", "SiteNavigationElement", "WPHeader", "WPFooter", "WPSideBar", "ImageObject", "SearchAction",
	"ContactPoint", "OpeningHoursSpecification", "PostalAddress", "PropertyValue"}

// containers lists the types that hold a page's records.
var containers = []string{"", "WebPage", "WebSite", "CollectionPage", "SearchResultsPage", "ItemList", "OfferCatalog", "Blog", "FAQPage", "DataFeed", "AggregateOffer"}

// things holds a page's schema.org objects by type. The members of an ItemList stay together whatever their types.
type things struct{ groups }

func groupThings(blobs []blob) *things {
	t := &things{}
	for _, b := range blobs {
		t.collect(b.Result, 0)
	}
	return t
}

func typeOf(thing gjson.Result) string {
	kind := thing.Get(`\@type`)
	if kind.IsArray() {
		kind = kind.Get("0")
	}
	name := kind.Str[strings.LastIndexAny(kind.Str, "/:")+1:]
	switch {
	case strings.HasSuffix(name, "Event") || name == "Festival":
		return "Event"
	case strings.HasSuffix(name, "Article") || name == "BlogPosting":
		return "Article"
	}
	return name
}

func (t *things) collect(node gjson.Result, depth int) {
	if node.Type != gjson.JSON || depth > maxDepth {
		return
	}
	kind := ""
	if node.IsObject() {
		kind = typeOf(node)
	}
	if slices.Contains(furniture, kind) {
		return
	}
	isContainer := slices.Contains(containers, kind)
	if !isContainer {
		t.add(kind, node)
	}
	node.ForEach(func(key, child gjson.Result) bool {
		switch {
		case key.Str == "itemListElement":
			for _, member := range child.Array() {
				if member.IsObject() && !slices.Contains(furniture, typeOf(member)) {
					t.add("ItemList", member)
				}
			}
		// A record's author or offer is one of its fields; only several of a kind make a list.
		case isContainer && key.Str != "publisher" && key.Str != "author", child.IsArray() && child.Get("2").Exists(), key.Str == "offers" && child.Get("offers").Exists():
			t.collect(child, depth+1)
		}
		return true
	})
}

func (t *things) list(kind, path string, base *url.URL) List {
	nodes := t.nodes[path]
	list := List{Kind: kind, Path: path, Name: path}
	if path == "ItemList" && len(nodes) > 0 {
		list.Name = cmp.Or(typeOf(nodes[0].Get("item")), typeOf(nodes[0]))
	}
	// Pages repeat their data, once for each plugin or layout.
	seen := map[string]bool{}
	nodes, list.Note = bounded(nodes)
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(node gjson.Result) bool {
		again := seen[node.Raw]
		seen[node.Raw] = true
		return again
	})
	entries := flattenAll(nodes)
	for i, e := range entries {
		entries[i] = slices.DeleteFunc(e, func(c cell) bool { return c.key == "@type" })
	}
	list.Records = tabulate(entries, reading{base: base, markup: true, convention: pointByCustom})
	return list
}

// A Subject is the only thing of its kind in a page's data, and so perhaps what the page is about.
type Subject struct {
	Kind string // article, product, job, event or recipe
	Name string
}

func (t *things) subjects() (subjects []Subject) {
	for _, path := range t.keys {
		switch path {
		case "Article", "Product", "ProductGroup", "JobPosting", "Event", "Recipe":
			if nodes := t.nodes[path]; len(nodes) == 1 {
				kind := strings.ToLower(strings.TrimSuffix(strings.TrimSuffix(path, "Posting"), "Group"))
				subjects = append(subjects, Subject{kind, html.UnescapeString(nodes[0].Get("[headline,title,name].0").Str)})
			}
		}
	}
	return subjects
}

func (t *things) lists(kind string, base *url.URL) (lists []List) {
	slices.SortStableFunc(t.keys, func(a, b string) int { return len(t.nodes[b]) - len(t.nodes[a]) })
	for _, path := range t.keys[:min(len(t.keys), maxLists)] {
		if path == "Offer" && len(t.keys) > 1 && !t.nodes[path][0].Get("[name,itemOffered].0").Exists() || len(t.nodes[path]) < 2 {
			continue
		}
		if list := t.list(kind, path, base); len(list.Records) > 1 && hasTitles(list) {
			lists = append(lists, list)
		}
	}
	return lists
}
