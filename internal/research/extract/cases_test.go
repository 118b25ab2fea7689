package extract_test

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"hash/crc32"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/cascadia"

	"errand/internal/research/extract"
	"errand/internal/research/extract/dom"
)

// The sets of saved pages, which are scored apart.
const (
	setLists   = "lists"    // lists/cases.jsonl
	setLearnt  = "learnt"   // the part of testdata/labels.tsv that rules were written from
	setHeldOut = "held-out" // the rest: a quarter of the sites, by a hash of their names
	setUnseen  = "unseen"   // testdata/unseen.tsv, which is held out too
	setTexts   = "texts"    // articles, manuals and firms' pages, asked for what they do not list
)

// A savedCase is a real page with what should be read from it.
type savedCase struct {
	ID, URL, Encoding, Entity, Kind string
	Records                         [][]string // the name of each, then its other values
	Next                            *[]string  // if set, only the next link is scored

	set, file string
	selectors []string // that give Records
	askedAs   string   // the entity to ask for, in place of the labelled one
}

// savedCases reads the cases under $ERRAND_CASES, or skips.
func savedCases(t testing.TB) []savedCase {
	dir := os.Getenv("ERRAND_CASES")
	if dir == "" {
		t.Skip("set ERRAND_CASES to a folder of saved pages; docs/accuracy.md describes it")
	}
	cases := readCases(t, filepath.Join(dir, "lists", "cases.jsonl"))
	for i, c := range cases {
		cases[i].set, cases[i].file = setLists, filepath.Join(dir, "lists", "pages", c.ID+".html.gz")
	}
	var others []savedCase
	for _, c := range readCases(t, filepath.Join(dir, "pages", "cases.jsonl")) {
		c.file, c.Encoding = filepath.Join(dir, "pages", "html", c.ID+"-0.html.gz"), "utf-8"
		others = append(others, c)
	}
	labels, unseen := readLabels(t, "testdata/labels.tsv"), readLabels(t, "testdata/unseen.tsv")
	for _, c := range slices.Concat(cases, others) {
		site := crc32.ChecksumIEEE([]byte(c.address().Host))
		switch label := append(labels[c.ID], unseen[c.ID]...); {
		case unseen[c.ID] != nil:
			c.set, c.Entity, c.selectors = setUnseen, label[0], label[1:]
		case label != nil:
			c.set, c.Entity, c.selectors = []string{setLearnt, setLearnt, setLearnt, setHeldOut}[site%4], label[0], label[1:]
		case c.Kind == "article" || c.Kind == "documentation" || c.Kind == "service":
			c.set, c.Entity = setTexts, []string{"product", "job", "event"}[site%3]
		default:
			continue
		}
		c.Next = nil
		cases = append(cases, c)
	}
	return cases
}

// readLabels returns, by page, the entity and then the selectors.
func readLabels(t testing.TB, name string) map[string][]string {
	labels := map[string][]string{}
	for line := range strings.Lines(string(readFile(t, name))) {
		columns := strings.Split(strings.TrimSpace(line), "\t")
		labels[columns[0]] = columns[1:]
	}
	return labels
}

// heldOut reports whether the case's result may be seen only as part of a total.
func (c *savedCase) heldOut() bool { return c.set == setHeldOut || c.set == setUnseen }

func readFile(t testing.TB, name string) []byte {
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func readCases(t testing.TB, name string) (cases []savedCase) {
	for lines := json.NewDecoder(bufio.NewReader(bytes.NewReader(readFile(t, name)))); lines.More(); {
		var c savedCase
		if err := lines.Decode(&c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

func (c *savedCase) address() *url.URL {
	address, err := url.Parse(cmp.Or(c.URL, "https://site.example.test/"))
	if err != nil {
		return &url.URL{}
	}
	return address
}

// load parses the case's page, and completes its records from their selectors.
func (c *savedCase) load(t testing.TB) extract.Page {
	unpacked, err := gzip.NewReader(bytes.NewReader(readFile(t, c.file)))
	if err != nil {
		t.Fatal(err)
	}
	p := extract.Page{URL: c.address(), Header: http.Header{"Content-Type": {"text/html; charset=" + c.Encoding}}}
	if p.Body, err = io.ReadAll(unpacked); err != nil {
		t.Fatal(err)
	}
	doc, err := p.HTML()
	if err != nil {
		t.Fatal(err)
	}
	if c.selectors != nil {
		c.Records = selectRecords(doc, c.selectors, c.Entity != "post" && c.Entity != "job")
	}
	return p
}

var leadingRank = regexp.MustCompile(`^(\w+ #|#)?\d+[.):]\s`)

// selectRecords pairs the names with the values of each selector that picks as many. Pages often draw a list
// twice, for two widths of screen, so a name counts once; but posts and vacancies do share names.
func selectRecords(doc *dom.Document, selectors []string, distinct bool) (records [][]string) {
	for column, selector := range selectors {
		found := cascadia.QueryAll(doc.Root, cascadia.MustCompile(selector))
		if column == 0 {
			records = make([][]string, len(found))
		}
		for i := range found {
			if len(found) == len(records) {
				records[i] = append(records[i], leadingRank.ReplaceAllString(dom.Text(found[i]), ""))
			}
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(records, func(record []string) bool {
		repeated := seen[record[0]]
		seen[record[0]] = true
		return record[0] == "" || repeated && distinct
	})
}
