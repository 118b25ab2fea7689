package question_test

import (
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	"errand/internal/base/filter"
	"errand/internal/research/extract"
	"errand/internal/research/question"
)

var (
	now    = time.Date(2026, 3, 11, 9, 0, 0, 0, time.UTC) // a Wednesday
	update = flag.Bool("update", false, "rewrite testdata/questions.txt with what the parser says now")
)

func parse(tb testing.TB, text string) question.Parsed {
	tb.Helper()
	p, err := question.Parse(question.Input{Text: text, Now: now})
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

const (
	questionsFile = "testdata/questions.txt"
	arrow         = "  =>  "
)

// phrasings returns pairs of a question and its sketch.
func phrasings(tb testing.TB) (pairs [][2]string) {
	tb.Helper()
	file, err := os.ReadFile(questionsFile)
	if err != nil {
		tb.Fatal(err)
	}
	for line := range strings.Lines(string(file)) {
		text, want, _ := strings.Cut(strings.TrimSuffix(line, "\n"), arrow)
		pairs = append(pairs, [2]string{text, want})
	}
	return pairs
}

func TestPhrasings(t *testing.T) {
	var file strings.Builder
	for _, pair := range phrasings(t) {
		got := question.Sketch(parse(t, pair[0]))
		if file.WriteString(pair[0] + arrow + got + "\n"); got != pair[1] && !*update {
			t.Errorf("%s\n got %s\nwant %s", pair[0], got, pair[1])
		}
	}
	if *update {
		if err := os.WriteFile(questionsFile, []byte(file.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCaveats(t *testing.T) {
	for text, want := range map[string]string{
		"kettles under $30":                                     "",
		"kettles that my aunt would like":                       `not understood: "my aunt would like"`,
		"best kettles":                                          `"best" is a matter of opinion`,
		"kettles around $30":                                    "within 10%",
		"events after May 5":                                    "2026 was assumed",
		"I'm moving house, so find me a sofa":                   `"I'm moving house" was taken as background`,
		"I like tea. Any products for me?":                      `not understood: "I like tea"`,
		"I have $20 to spend on my aunt. Which mugs are there?": `was taken as a condition`,
		"headphones by Sony":                                    "",
		"kettles for $30":                                       "exactly that amount",
		"kettles under 30":                                      "read as a price",
		"top 3 kettles":                                         "says no order",
		"cheapest lightest kettles":                             `not understood: "lightest"`,
	} {
		p := parse(t, text)
		if got := strings.Join(p.Caveats(), "\n"); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAGivenEntityIsRequired(t *testing.T) {
	p, err := question.Parse(question.Input{Text: "products under $30", Entity: "kettle"})
	if v := question.NewJudge(p).Page(extract.Page{}, rows("Kettle | price=$5", "Toaster | price=$5")); err != nil || v[0].Truth != filter.Yes || v[1].Truth != filter.No {
		t.Errorf("got %+v, %v", v, err)
	}
}

func TestStructured(t *testing.T) {
	for _, tc := range []struct{ text, entity, criteria, want string }{
		{"kettles", "", `["under $30", "not refurbished", "color is blue"]`, "kettle; <30 USD; not name(refurbished); color name(blue)"},
		{"kettles under $30", "product", `["under $30"]`, "product; <30 USD"},
		{"kettles that my aunt would like", "", `["rating >= 4"]`, "kettle; rating >=4"},
		{"products under $30", "electric kettle", `[]`, "electric kettle; <30 USD"},
		{"why not", "used cars", `[]`, "used cars; name(used)"},
		{"kettles", "", `[{"field":"price","op":"<","value":30}]`, "kettle; price <30"},
		{"kettles", "", `[{"field":"price","op":"between","value":["€10","€20"]}]`, "kettle; price >=10 <=20 EUR"},
		{"kettles", "", `[{"field":"price","op":"between","value":[1900,2000]}]`, "kettle; price >=1900 <=2000"},
		{"kettles", "", `[{"field":"weight","op":"lte","value":"2 kg"},{"field":"seats","op":"ne","value":2}]`, "kettle; weight <=2 kg; not seats >=2 <=2"},
		{"events", "", `[{"field":"starts","op":"gt","value":"2026-03"},{"field":"year","op":"gte","value":2020}]`, "event; starts 2026-04-01..; year 2020-01-01.."},
		{"kettles", "", `[{"field":"brand","op":"in","value":["Aro","Bex"]},{"field":"new","value":true}]`, "kettle; brand in Aro and Bex; new eq true"},
		{"kettles", "", `[{"field":"price","op":"like","value":1}]`, `criteria[0]: unknown op "like"; valid ops: eq, ne, lt`},
		{"kettles", "", `[{"field":"price","op":"lt","value":"cheap"}]`, "lt needs a number or a date"},
		{"kettles", "", `[{"field":"brand","op":"contains"}]`, "value is required"},
		{"kettles", "", `["a", {"name":"price"}]`, "criteria[1]: a criterion is a phrase"},
		{" ", "", `[]`, "the question is empty"},
		{strings.Repeat("a", question.MaxLength+1), "", `[]`, "longer than 2000"},
	} {
		in := question.Input{Text: tc.text, Entity: tc.entity, Now: now}
		if err := json.Unmarshal([]byte(tc.criteria), &in.Criteria); err != nil {
			t.Fatal(err)
		}
		if p, err := question.Parse(in); err != nil && !strings.Contains(err.Error(), tc.want) || err == nil && question.Sketch(p) != tc.want {
			t.Errorf("%.40q %s: got %s, %v; want %s", tc.text, tc.criteria, question.Sketch(p), err, tc.want)
		}
	}
}
