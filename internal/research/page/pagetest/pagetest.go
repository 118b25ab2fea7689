// Package pagetest loads labelled pages and scores text against them, for tests and benchmarks.
package pagetest

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"hash/crc32"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
)

// A Case is a saved page, with the text that is its main content.
type Case struct {
	ID, Set, Kind, URL, Text string

	Body []byte `json:"-"`
	Site uint32 `json:"-"` // the same for all pages of a host
}

// HeldOut is true for a third of the sites. No choice of features, rules or settings may be made by looking at their pages.
func (c Case) HeldOut() bool { return c.Site%3 == 0 }

// Load reads pages/cases.jsonl and pages/html/ID-0.html.gz in the directory ERRAND_CASES, and skips the test without one.
func Load(t testing.TB) (cases []Case) {
	if os.Getenv("ERRAND_CASES") == "" {
		t.Skip("set ERRAND_CASES to a directory of labelled pages; see docs/accuracy.md")
	}
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := filepath.Join(os.Getenv("ERRAND_CASES"), "pages")
	list, err := os.ReadFile(filepath.Join(dir, "cases.jsonl"))
	check(err)
	for line := range bytes.Lines(list) {
		var c Case
		check(json.Unmarshal(line, &c))
		if c.Set != "text" {
			continue
		}
		packed, err := os.ReadFile(filepath.Join(dir, "html", c.ID+"-0.html.gz"))
		check(err)
		body, err := gzip.NewReader(bytes.NewReader(packed))
		check(err)
		c.Body, err = io.ReadAll(body)
		check(err)
		address, err := url.Parse(c.URL)
		check(err)
		c.Site = crc32.ChecksumIEEE([]byte(address.Host))
		cases = append(cases, c)
	}
	return cases
}

// WordF1 is the harmonic mean of precision and recall over the words of two texts, in any order.
func WordF1(got, want string) float64 {
	gotWords, wantWords := words(got), words(want)
	if len(gotWords)+len(wantWords) == 0 {
		return 1
	}
	left, shared := map[string]int{}, 0
	for _, word := range wantWords {
		left[word]++
	}
	for _, word := range gotWords {
		if left[word] > 0 {
			left[word]--
			shared++
		}
	}
	return 2 * float64(shared) / float64(len(gotWords)+len(wantWords))
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_' })
}
