// Package structured finds lists in data that already has a shape: JSON APIs,
// feeds and sheets, and the JSON-LD, microdata and script data inside a page.
//
// Each format is reduced to entries of keyed text. One further step, tabulate,
// names and types them, so that every format gives the same kind of record.
package structured

import (
	"bytes"
	"errors"
	"fmt"
	"mime"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"errand/internal/base/sheet"
)

// The kinds of List.
const (
	JSON      = "json"
	Feed      = "feed"
	Sheet     = "sheet"
	JSONLD    = "jsonld"
	Microdata = "microdata"
	Script    = "script"
)

// Limits on one document.
const (
	MaxRecords    = 200_000
	maxValues     = 4_000_000
	maxContainers = 1_000_000 // objects and arrays in JSON
	maxText       = 128 << 20
	maxUnpacked   = 256 << 20 // a workbook spends about 60 bytes on a cell
	maxLists      = 5
)

// ErrTooLarge is wrapped by the error for a document past a limit.
var ErrTooLarge = errors.New("too many records")

// List is a candidate for a document's main list.
type List struct {
	Kind string
	// Path finds the list again, given its Kind. In JSON it is keys joined by dots,
	// with * for every element; in JSON-LD and microdata, a type; in a workbook, a sheet.
	Path string
	// Name is what the data calls the records, such as "JobPosting" or "products".
	Name    string
	Records []Record
	// Next is the next page that a feed names, as written.
	Next string
	// Note says what was left out or left as text.
	Note string
}

// Record is one item of a List. ID is the data's own key for it, if it has one.
type Record struct {
	Title, URL, ID string
	Fields         []Field
}

// Field is one value of a Record. Its Name depends only on its key in the
// data, and so is the same on every page.
type Field struct {
	Name  string
	Type  string // text, price, number, date, url, image, email or phone
	Value any    // a string, a float64 or a bool
	Raw   string // the data's wording, where that differs
}

// FromHTML returns the lists in a page's data, the schema.org ones first, and the things that it describes singly.
func FromHTML(doc *html.Node, base *url.URL) ([]List, []Subject) {
	e := gather(doc, "")
	linked, marked := groupThings(e.jsonLD), groupThings(e.microdata)
	return slices.Concat(linked.lists(JSONLD, base), marked.lists(Microdata, base), jsonLists(Script, e.scripts, base)),
		append(marked.subjects(), linked.subjects()...)
}

// At returns the list that FromHTML gave that kind and path on a similar page.
// It has no records if this page lacks it.
func At(doc *html.Node, base *url.URL, kind, path string) List {
	e := gather(doc, kind)
	if kind == Script {
		return jsonListAt(kind, e.scripts, path, base)
	}
	return groupThings(slices.Concat(e.jsonLD, e.microdata)).list(kind, path, base)
}

// FromBody returns the lists in a document that is data, the likeliest first.
// Anything else, such as HTML, has none.
func FromBody(body []byte, contentType string, base *url.URL) ([]List, error) {
	return fromBody(body, contentType, base, "")
}

// IsData reports whether FromBody would read the document.
func IsData(body []byte, contentType string, base *url.URL) bool {
	media, _, _ := mime.ParseMediaType(contentType)
	return kindOf(body, media, base) != ""
}

// BodyAt is FromBody for the one list at path. The list has no records if the document lacks it.
func BodyAt(body []byte, contentType string, base *url.URL, path string) (list List, err error) {
	lists, err := fromBody(body, contentType, base, path)
	if len(lists) > 0 {
		list = lists[0]
	}
	return list, err
}

func fromBody(body []byte, contentType string, base *url.URL, path string) ([]List, error) {
	media, parameters, _ := mime.ParseMediaType(contentType)
	switch kindOf(body, media, base) {
	case JSON:
		return readJSON(body, parameters["charset"], base, path)
	case Feed:
		return readFeed(body, base)
	case Sheet:
		return readSheet(body, parameters["charset"], base, path)
	}
	return nil, nil
}

// kindOf goes by content first, because servers label data carelessly.
func kindOf(body []byte, media string, address *url.URL) string {
	head := bytes.TrimLeft(body[:min(len(body), 2048)], "\ufeff \t\r\n")
	named := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(s string) bool {
			return strings.HasSuffix(media, s) || media != "text/html" && strings.HasSuffix(strings.ToLower(address.Path), "."+s)
		})
	}
	switch {
	case sheet.IsZIP(body):
		return Sheet
	case bytes.HasPrefix(head, []byte("<")):
		if isFeed(head) {
			return Feed
		}
		return ""
	case named("csv", "tsv", "tab-separated-values", "ms-excel", "xls", "xlsx"):
		return Sheet
	case named("json", "jsonl", "ndjson") || startsJSON(head):
		return JSON
	case (media == "" || media == "text/plain") && isDelimited(head):
		return Sheet
	}
	return ""
}

// isDelimited reports whether the first lines hold equally many of one separator.
func isDelimited(head []byte) bool {
	lines := bytes.SplitN(head, []byte("\n"), 3)
	return len(lines) == 3 && slices.ContainsFunc([]string{",", ";", "\t"}, func(separator string) bool {
		n := bytes.Count(lines[0], []byte(separator))
		return n > 0 && n == bytes.Count(lines[1], []byte(separator))
	})
}

func errTooMany() error {
	return fmt.Errorf("%w: the limit is %d records, %d JSON objects and arrays, %d cells or %d MB of text",
		ErrTooLarge, MaxRecords, maxContainers, maxValues, maxText>>20)
}
