package facts_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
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

// heldOut matches the sites whose pages were not looked at until the first rules had been scored on them.
var heldOut = regexp.MustCompile(`booksamillion|camera-buy|monster|opentable|emag\.|eduscho|gomaji|bestseller|elkor|amazon\.it`)

func savedCases(t testing.TB) (cases []savedCase) {
	t.Helper()
	if os.Getenv("ERRAND_CASES") == "" {
		t.Skip("set ERRAND_CASES to the folder of saved pages; see docs/accuracy.md")
	}
	data, err := os.ReadFile(filepath.Join(os.Getenv("ERRAND_CASES"), "pages", "cases.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var c savedCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		if c.Set != "text" {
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
	if c.Set == "product" {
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

type scores struct {
	products map[string]*tally
	columns  []tally
}

func (s *scores) figures() map[string]float64 {
	var all tally
	var sum float64
	for _, column := range s.columns {
		all.add(column)
		sum += column.f1()
	}
	return map[string]float64{"price": s.products["price"].f1(), "sku": s.products["sku"].f1(), "columns": sum / float64(len(s.columns)), "precision": all.right / all.given}
}

func TestAccuracy(t *testing.T) {
	parts := map[string]*scores{}
	for _, name := range []string{"all", "held out"} {
		parts[name] = &scores{products: map[string]*tally{"price": {}, "sku": {}}}
	}
	for _, c := range savedCases(t) {
		pages, counted := c.read(t), []*scores{parts["all"]}
		isHeldOut := heldOut.MatchString(c.ID + c.URL)
		if isHeldOut {
			counted = append(counted, parts["held out"])
		}
		for _, name := range c.Columns {
			column, subject := query.Column{Name: name}, facts.Subject{Entity: c.Entity}
			recipe := facts.Learn(pages[:min(len(pages), facts.SamplePages)], column, subject)
			var count tally
			for n, page := range pages {
				labels := c.Want[n][name]
				got, given := page.Find(column, subject, recipe)
				right := given && slices.ContainsFunc(labels, func(label string) bool { return c.isRight(name, got, label) })
				count.add(tally{one(given), one(len(labels) > 0), one(right)})
				if !right && (given || len(labels) > 0) {
					t.Logf("%s-%d %s: got %.60q from %.70q, want %.60q", c.ID, n, name, got.Text, got.Quote, labels)
				}
			}
			for _, s := range counted {
				if c.Set == "product" {
					s.products[name].add(count)
				} else if count.labelled > 0 {
					s.columns = append(s.columns, count)
				}
			}
		}
	}
	figures := parts["all"].figures()
	t.Log("all:", figures, "held out:", parts["held out"].figures())
	for name, floor := range map[string]float64{"price": 0.94, "sku": 0.97, "columns": 0.96, "precision": 0.96} {
		if figures[name] < floor {
			t.Errorf("%s fell to %.3f, below %.3f", name, figures[name], floor)
		}
	}
}

func one(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
