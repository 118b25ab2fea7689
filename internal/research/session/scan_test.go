package session

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"errand/internal/research/extract"
)

func TestScanningAgreesWithDecoding(t *testing.T) {
	source := extract.Source{URL: "https://a.example/?a=1&b=2", FetchedAt: time.Date(2027, 3, 1, 8, 0, 0, 0, time.UTC)}
	full := extract.Row{
		ID: "row_1", Title: "\"Q\" \\ é 😀\u2028\n", URL: "https://a.example/p", Source: source,
		Fields: map[string]any{"price": 1e-7, "a.b": true, "tags": []any{"x", 2.0}, "verdict": "none", "sources": map[string]any{"url": nil}},
		Raw:    map[string]string{"price": "<$1>"},
		Cells:  map[string]extract.Cell{"price": {URL: "https://a.example/p", Quote: "$1"}}, Missing: map[string]string{"phone": "not found"},
	}
	for field, value := range reflect.ValueOf(full).Fields() {
		if value.IsZero() {
			t.Errorf("give %s a value here, and a case in Extracted", field.Name)
		}
	}
	for _, row := range []*Row{{Row: full, Findings: Findings{Verdict: "qualified", Sources: []Attribution{{Source: source}}}}, {Row: full}, {}} {
		s, err := NewStoredRow(0, row, 0)
		if err != nil {
			t.Fatal(err)
		}
		decoded, err := s.Decode()
		if err != nil || !reflect.DeepEqual(decoded, row) || !reflect.DeepEqual(s.Extracted(), row.Row) {
			t.Errorf("%s is read as %+v and as %+v: %v", s.Data, decoded, s.Extracted(), err)
		}
		if want := slices.Repeat([]string{source.URL}, len(row.Sources)); !slices.Equal(s.SourceURLs(), want) {
			t.Errorf("the sources of %s are %q", s.Data, s.SourceURLs())
		}
	}
}

func TestEveryFindingIsKnownToOnlyJudged(t *testing.T) {
	judgement := []string{"Verdict", "Criteria", "SortKeys"}
	for field := range reflect.TypeFor[Findings]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if !slices.Contains(judgement, field.Name) && !slices.Contains(otherFindings, `"`+name+`":`) {
			t.Errorf("add %s to otherFindings, or refining will drop it", name)
		}
	}
}
