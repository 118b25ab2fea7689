package facts_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"errand/internal/research/extract/dom"
	"errand/internal/research/facts"
	"errand/internal/research/query"
)

// A savedCase is some pages of one site, with the right values of some columns for each.
type savedCase struct {
	ID, Set, URL, Entity string
	Columns              []string
	Want                 []map[string][]string
}

// productLabels are the model-labelled prices and SKUs of some pages of the text set, by id.
//
//go:embed testdata/wcxb-products.json
var productLabels []byte

func savedCases(t testing.TB) (cases []savedCase) {
	t.Helper()
	if os.Getenv("ERRAND_CASES") == "" {
		t.Skip("set ERRAND_CASES to the folder of saved pages; see docs/accuracy.md")
	}
	data, err := os.ReadFile(filepath.Join(os.Getenv("ERRAND_CASES"), "pages", "cases.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var labels map[string]map[string][]string
	if err := json.Unmarshal(productLabels, &labels); err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var c savedCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		if want, ok := labels[c.ID]; ok {
			c.Entity, c.Columns, c.Want = "product", slices.Sorted(maps.Keys(want)), []map[string][]string{want}
		}
		if len(c.Want) > 0 {
			cases = append(cases, c)
		}
	}
	return cases
}

func (c savedCase) read(t testing.TB) (pages []*facts.Page) {
	t.Helper()
	address, _ := url.Parse(cmp.Or(c.URL, "https://site.example.test/"))
	for n := range c.Want {
		data, err := os.ReadFile(filepath.Join(os.Getenv("ERRAND_CASES"), "pages", "html", fmt.Sprintf("%s-%d.html.gz", c.ID, n)))
		if err != nil {
			t.Fatal(err)
		}
		text, err := gzip.NewReader(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(text)
		if err != nil {
			t.Fatal(err)
		}
		doc, err := dom.Parse(body, "text/html; charset=utf-8", address)
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, facts.Read(doc))
	}
	return pages
}

var word = regexp.MustCompile(`[\pL\pN_]+`)

// isRight wants a product's value exactly. A site's labels are whole text nodes, so there one may be a part of the other.
func (c savedCase) isRight(column string, got facts.Value, label string) bool {
	if c.Set != "site" {
		amount, _ := strconv.ParseFloat(label, 64)
		return column == "price" && got.Value == amount || got.Value == label
	}
	spell := func(text string) string { return strings.Join(word.FindAllString(strings.ToLower(text), -1), " ") }
	short, long := spell(got.Text), spell(label)
	if len(short) > len(long) {
		short, long = long, short
	}
	return short != "" && strings.Contains(" "+long+" ", " "+short+" ") && len(long) <= 4*len(short)+40
}

type tally struct{ given, labelled, right float64 }

func (t tally) f1() float64 { return 2 * t.right / (t.given + t.labelled) }

func (t *tally) add(other tally) {
	t.given, t.labelled, t.right = t.given+other.given, t.labelled+other.labelled, t.right+other.right
}

func (c savedCase) score(t *testing.T, pages []*facts.Page, name string) (count tally) {
	column, subject := query.Column{Name: name}, facts.Subject{Entity: c.Entity}
	recipe := facts.Learn(pages[:min(len(pages), facts.SamplePages)], column, subject)
	for n, page := range pages {
		labels := c.Want[n][name]
		got, given := page.Find(column, subject, recipe)
		right := given && slices.ContainsFunc(labels, func(label string) bool { return c.isRight(name, got, label) })
		count.add(tally{one(given), one(len(labels) > 0), one(right)})
		if !right && (given || len(labels) > 0) {
			t.Logf("%s-%d %s: got %.60q from %.70q, want %.60q", c.ID, n, name, got.Text, got.Quote, labels)
		}
	}
	return count
}

func TestAccuracy(t *testing.T) {
	tallies := map[string]tally{}
	var sumOfF1, columns float64
	for _, c := range savedCases(t) {
		pages := c.read(t)
		for _, name := range c.Columns {
			count, key := c.score(t, pages, name), c.Set+" "+name
			if c.Set == "site" {
				if count.labelled == 0 {
					continue
				}
				key, sumOfF1, columns = "site", sumOfF1+count.f1(), columns+1
			}
			count.add(tallies[key])
			tallies[key] = count
		}
	}
	for _, figure := range []struct {
		name       string
		got, floor float64
	}{
		{"Zyte's price", tallies["product price"].f1(), 0.94},
		{"Zyte's SKU", tallies["product sku"].f1(), 0.98},
		{"WCXB's price", tallies["text price"].f1(), 0.96},
		{"WCXB's SKU", tallies["text sku"].f1(), 0.98},
		{"columns", sumOfF1 / columns, 0.965},
		{"precision", tallies["site"].right / tallies["site"].given, 0.965},
	} {
		t.Logf("%s: %.3f", figure.name, figure.got)
		if figure.got < figure.floor {
			t.Errorf("%s fell below %.3f", figure.name, figure.floor)
		}
	}
}

func one(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
