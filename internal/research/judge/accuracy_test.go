package judge_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"errand/internal/base/filter"
	"errand/internal/research/english"
	"errand/internal/research/extract"
	"errand/internal/research/judge"
)

// A score counts questions. One is right if exactly the labelled rows qualify, and wrong if another qualifies or one of them is rejected.
type score struct{ questions, right, wrong, figures, figuresRight int }

// floors are the scores so far.
var floors = map[string]score{
	"set1.txt": {101, 80, 0, 48, 41},
	"set2.txt": {68, 46, 0, 31, 26},
	"set3.txt": {61, 39, 2, 29, 20},
	"set4.txt": {44, 22, 0, 24, 13},
	"set5.txt": {46, 35, 0, 26, 22},
	"set6.txt": {100, 67, 0, 40, 34},
	"set7.txt": {98, 66, 0, 48, 38},
	"set8.txt": {100, 73, 0, 46, 39},
	"set9.txt": {100, 59, 0, 44, 36},
}

// fallsBelow compares what was missed, since a change to extraction can take a page's questions out of the score. It may take a tenth.
func (s score) fallsBelow(floor score) bool {
	return s.questions*10 < floor.questions*9 || s.wrong > floor.wrong ||
		s.questions-s.right > floor.questions-floor.right || s.figures-s.figuresRight > floor.figures-floor.figuresRight
}

// TestAccuracy fails if a figure of docs/accuracy.md falls. With -v it shows each question that was not right.
func TestAccuracy(t *testing.T) {
	dir := os.Getenv("ERRAND_CASES")
	if dir == "" {
		t.Skip("set ERRAND_CASES to a folder of saved pages; docs/accuracy.md describes it")
	}
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			got := scoreQuestions(t, dir, file)
			floor, hasFloor := floors[filepath.Base(file)]
			t.Logf("%+v", got)
			if !hasFloor || got.fallsBelow(floor) {
				t.Errorf("got %+v, and had %+v", got, floor)
			}
		})
	}
}

func scoreQuestions(t *testing.T, dir, file string) (s score) {
	var page extract.Page
	var name string
	var length int
	for line := range strings.Lines(string(readFile(t, file))) {
		if _, err := fmt.Sscanf(line, "@ %s %d", &name, &length); err == nil {
			page = savedPage(t, dir, name)
		}
		parts := strings.Split(strings.TrimSpace(line), " | ")
		if len(parts) != 3 {
			continue
		}
		verdicts, rows := ask(t, page, parts[1])
		if len(rows) != length { // the labels are places, which now mean other rows
			t.Logf("NOT SCORED %s: %q has %d rows, not %d", name, parts[1], len(rows), length)
			continue
		}
		var wrong, undecided []string
		wanted := places(parts[2])
		for i, v := range verdicts {
			note := fmt.Sprintf("\n\t%d %.50s: %.400v", i+1, rows[i].Title, v.Checks)
			switch want := slices.Contains(wanted, i+1); {
			case v.Truth == filter.Is(!want):
				wrong = append(wrong, note)
			case want && v.Truth == filter.Unknown:
				undecided = append(undecided, note)
			}
		}
		isFigure := parts[0] == "figure"
		if s.questions++; isFigure {
			s.figures++
		}
		switch {
		case len(wrong) > 0:
			s.wrong++
			t.Logf("WRONG %s: %q, %d rows %s", name, parts[1], len(wrong), wrong[0])
		case len(undecided) > 0:
			t.Logf("undecided %s: %q, %d rows %s", name, parts[1], len(undecided), undecided[0])
		case isFigure:
			s.figuresRight++
			fallthrough
		default:
			s.right++
		}
	}
	return s
}

// ask does what a search of one named page does, without a model and without the rows' own pages.
func ask(t *testing.T, page extract.Page, question string) ([]judge.Verdict, []extract.Row) {
	p, err := english.Parse(english.Question{Text: question, URLs: []string{page.URL.String()}, Now: now})
	if err != nil {
		t.Fatal(err)
	}
	list, err := extract.Read(t.Context(), page, extract.Options{Entity: p.Entity})
	if err != nil {
		t.Fatal(err)
	}
	verdicts := judge.New(p.Query, now).List(judge.Source{Heading: judge.Heading(&page), Named: true}).Judge(list.Rows)
	var ranked []*judge.Verdict
	for i := range verdicts {
		if p.Abstain != "" {
			verdicts[i].Truth = filter.Unknown
		} else if verdicts[i].Truth != filter.No {
			ranked = append(ranked, &verdicts[i])
		}
	}
	slices.SortStableFunc(ranked, func(a, b *judge.Verdict) int { return judge.Compare(*a, *b) })
	cutoff := judge.Cutoff{Limit: p.Limit}
	for _, v := range ranked {
		cutoff.Place(v)
	}
	return verdicts, list.Rows
}

// places reads "1 3-5".
func places(text string) (all []int) {
	for part := range strings.FieldsSeq(text) {
		from, to, _ := strings.Cut(part, "-")
		first, _ := strconv.Atoi(from)
		last, _ := strconv.Atoi(cmp.Or(to, from))
		for place := first; place <= last; place++ {
			all = append(all, place)
		}
	}
	return all
}

// savedPage finds a page among the lists, or else among the single pages.
func savedPage(t *testing.T, dir, id string) extract.Page {
	set, file := "lists", filepath.Join("pages", id+".html.gz")
	if _, err := os.Stat(filepath.Join(dir, set, file)); err != nil {
		set, file = "pages", filepath.Join("html", id+"-0.html.gz")
	}
	type savedCase struct{ ID, URL, Encoding string }
	var saved savedCase
	for cases := json.NewDecoder(bytes.NewReader(readFile(t, filepath.Join(dir, set, "cases.jsonl")))); saved.ID != id; {
		saved = savedCase{}
		if err := cases.Decode(&saved); err != nil {
			t.Fatalf("%s: %v", id, err)
		}
	}
	page := extract.Page{Header: http.Header{"Content-Type": {"text/html; charset=" + cmp.Or(saved.Encoding, "utf-8")}}, FetchedAt: now}
	unpacked, err := gzip.NewReader(bytes.NewReader(readFile(t, filepath.Join(dir, set, file))))
	if err == nil {
		page.Body, err = io.ReadAll(unpacked)
	}
	if err == nil {
		page.URL, err = url.Parse(cmp.Or(saved.URL, "https://site.example.test/"))
	}
	if err == nil {
		_, err = page.HTML()
	}
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func readFile(t *testing.T, name string) []byte {
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return content
}
