package extract_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"errand/internal/research/extract"
)

// An ownPage is one of the small pages whose right reading another test asserts.
type ownPage struct {
	html string
	opts extract.Options
}

func ownPages() map[string]ownPage {
	pages := map[string]ownPage{}
	add := func(name, entity, html string) { pages[name] = ownPage{site(html), extract.Options{Entity: entity}} }
	for _, l := range allLayouts {
		add(l.name, l.entity, l.html)
	}
	for name, p := range pagesWithoutList() {
		add(name, p.entity, p.html)
	}
	for name, p := range topicPages() {
		add(name, p.entity, p.html)
	}
	for name, p := range doubtedPages() {
		add(name+", doubted", p.entity, p.doubted)
		add(name+", trusted", p.entity, p.trusted)
	}
	pages["guided"] = ownPage{site(pastAndUpcoming), extract.Options{Entity: "event", Guidance: "only the upcoming ones"}}
	return pages
}

// TestEveryRuleIsGuarded switches off each rule, and expects its page to be misread.
func TestEveryRuleIsGuarded(t *testing.T) {
	pages, right := ownPages(), map[string][]extract.Row{}
	for rule, name := range guards {
		p, ok := pages[name]
		if !ok {
			t.Fatalf("%s: there is no page called %q", rule, name)
		}
		right[rule] = read(t, p.html, p.opts).Rows
	}
	for rule := range extract.WithoutEachRule() {
		p, ok := pages[guards[rule]]
		if !ok || cmp.Equal(read(t, p.html, p.opts).Rows, right[rule]) {
			t.Errorf("no page needs the rule %s: add one to guards, or delete the rule", rule)
		}
	}
}

// guards names, for each rule, a page that is misread without it.
var guards = map[string]string{
	"placed-by-tag":             "jobs above many figures",
	"placed-by-name":            "a menu known by its class",
	"placed-by-heading":         "related box with the same cards",
	"placed-at-side":            "side column",
	"placed-outside-main":       "outside the content",
	"placed-hidden":             "a copy for small screens",
	"under-table-header":        "a table after a story",
	"richer-for-link":           "a date that leads a link",
	"unnamed-records":           "jobs above many figures",
	"unlinked-records":          "a table after a menu",
	"form-labels":               "jobs above a longer filter",
	"lists-of-links":            "goods above columns of links",
	"rows-of-links":             "goods above a table of links",
	"withdrawn":                 "a withdrawn product",
	"parts-of-ranked":           "a ranking with a table in each card",
	"distant-members":           "a box that shares the cards",
	"past-the-pager":            "a box after the page numbers",
	"parts-of-links":            "dates beside talk of the entity",
	"full-despite-name":         "a restaurant's menu",
	"names-entity":              "three firms on a page of firms",
	"mixed-lists":               "jobs above events",
	"other-entity":              "outside the content",
	"follows-headline":          "three goods in an article",
	"above-headline":            "a wordy menu above the heading",
	"dated-lines":               "a dated heading with its papers",
	"has-prices":                "three goods in an article",
	"lacks-prices":              "links with no prices",
	"has-dates":                 "two events above a table",
	"lacks-dates":               "two events above a table",
	"likely-goods":              "kettles above teasers",
	"matches-guidance":          "guided",
	"off-topic":                 "jobs under See also",
	"boilerplate":               "cards in a menu",
	"undeclared-menu":           "a menu known by its entries",
	"menu-above-headline":       "a wordy menu above the heading",
	"weak-aside":                "outside the content",
	"not-found":                 "error page",
	"passage":                   "chapters with no entries",
	"sentences":                 "dates beside talk of the entity",
	"code":                      "snippets of code",
	"form":                      "a form of check boxes",
	"specification":             "a specification",
	"minor-in-text":             "teasers amid a long text",
	"no-results":                "events after the word that there are none",
	"in-place-of-results":       "consolation",
	"no-values":                 "bare links, doubted",
	"bare-links":                "bare links, doubted",
	"only-two":                  "two remarks",
	"not-first":                 "a table after a menu",
	"out-of-content":            "remarks in a side box",
	"named-twice":               "three firms on a page of firms",
	"entity-unnamed":            "two teasers under a text",
	"unannounced":               "services not jobs, doubted",
	"piece-of-text":             "declared article, doubted",
	"small-share-of-page":       "two teasers under a text",
	"declared-and-priced":       "declared product and many more",
	"page-of-one-thing":         "vacancy and more jobs",
	"page-of-one-story":         "story and teasers",
	"declared-article":          "story asked for articles",
	"long-story":                "teasers after a long story",
	"asked-for-beside-story":    "three goods in an article",
	"asked-for-within-story":    "two jobs after a story",
	"records-within-sections":   "a menu by course",
	"records-within-columns":    "a table for each day",
	"records-in-closed-tabs":    "tables in closed tabs",
	"records-after-text":        "shelves between banners",
	"siblings-between-records":  "headings with what follows them",
	"similar-records":           "results of two kinds",
	"featured-item":             "featured first item",
	"numbered-headings":         "a ranking above related posts",
	"counted-headings":          "a ranking without numbers",
	"date-and-name-on-one-line": "a bold date, then the name",
	"map-pins":                  "cards beside a map",
	"not-words":                 "a code in a heading",
	"attribute":                 "a name and a picture's long text",
	"summary-of-card":           "a name and a summary for screen readers",
	"short":                     "utility classes",
	"long":                      "a name and a long link",
	"prose":                     "a name after a paragraph",
	"hidden-or-control":         "a name after hidden text",
	"late-in-record":            "books with a linked author",
	"author-or-place":           "a byline in bold",
	"names-may-repeat":          "a series at many venues",
	"headed-as-name":            "one meeting's name on every date",
	"headed-as-code":            "a name after a column of types",
	"classed-as-name":           "a classed name and a bold maker",
	"classed-otherwise":         "a name after a classed label",
	"in-heading":                "a heading after a link",
	"top-heading":               "the company in the heading",
	"bold":                      "utility classes",
	"first-plain-text":          "an address beside the name",
	"names-two-parties":         "a case after its subject",
	"repeated-by-picture":       "a link drawn over the card",
	"spelt-in-link":             "a name that its link spells",
	"ends-link":                 "a name that ends its link",
	"links-to-entity":           "a link into the entity's folder",
	"own-link":                  "a code in a heading",
}
