package english_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"errand/internal/research/english"
	"errand/internal/research/query"
)

var (
	now    = time.Date(2026, 3, 11, 15, 0, 0, 0, time.UTC)
	update = flag.Bool("update", false, "rewrite testdata with today's readings")
)

// sketch spells a query in one line.
func sketch(p query.Parsed) string {
	if p.Abstain != "" {
		return "abstain"
	}
	parts := []string{p.Entity}
	for _, c := range p.Criteria {
		parts = append(parts, sketchTest(c.Test))
	}
	if p.Sort != "" {
		parts = append(parts, "sort "+string(p.Sort))
	}
	if p.Limit > 0 {
		parts = append(parts, fmt.Sprint("limit ", p.Limit))
	}
	return strings.Join(append(parts, p.URLs...), "; ")
}

func sketchTest(test query.Test) string {
	each := func(name string, criteria []query.Criterion) string {
		var parts []string
		for _, c := range criteria {
			parts = append(parts, sketchTest(c.Test))
		}
		return name + "(" + strings.Join(parts, ", ") + ")"
	}
	switch t := test.(type) {
	case query.Any:
		return each("any", t)
	case query.All:
		return each("all", t)
	case query.Meaning:
		if len(t.Words) == 0 {
			return "?" + t.Means
		}
		return strings.TrimSpace(map[bool]string{true: "not "}[t.Not]+t.Field+" "+string(t.Role)) + "(" + t.Means + ")"
	}
	return query.Criterion{Test: test}.String()
}

// golden checks each line of a file that has a text, "=>" and its reading.
func golden(t *testing.T, file string, read func(text string) string) {
	t.Helper()
	lines, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var fresh strings.Builder
	for line := range strings.Lines(string(lines)) {
		text, want, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "  =>  ")
		got := read(text)
		if fmt.Fprintf(&fresh, "%s  =>  %s\n", text, got); got != want && !*update {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
	if *update {
		if err := os.WriteFile(file, []byte(fresh.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func parse(t testing.TB, text string) query.Parsed {
	t.Helper()
	p, err := english.Parse(english.Question{Text: text, Now: now})
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return p
}

// sentBack returns a query's criteria as they are after a trip through JSON and a second reading.
func sentBack(t testing.TB, p query.Parsed) string {
	t.Helper()
	stored, err := json.Marshal(p)
	var back query.Parsed
	if err == nil {
		err = json.Unmarshal(stored, &back)
	}
	if err != nil {
		t.Fatalf("%s: %v", stored, err)
	}
	return sketch(back)
}

func TestQuestions(t *testing.T) {
	golden(t, "testdata/questions.txt", func(text string) string {
		p := parse(t, text)
		if back := sentBack(t, p); back != sketch(p) {
			t.Errorf("%q came back as %s", text, back)
		}
		return sketch(p)
	})
}

func TestFollowUps(t *testing.T) {
	asked := parse(t, "electric kettles under $30")
	golden(t, "testdata/followups.txt", func(text string) string {
		turn := english.FollowUp(text, asked, now)
		summary, _ := json.Marshal(turn.Summary)
		return strings.TrimSuffix(fmt.Sprintf("%s%s: %s %s", turn.Intent, map[bool]string{true: " instead"}[turn.Instead], sketch(turn.Parsed), summary), " {}")
	})
}

func TestPhrasesAreReadWhereverTheyStand(t *testing.T) {
	var criteria []query.Criterion
	if err := json.Unmarshal([]byte(`["not refurbished", {"any": ["blue and under $5", {"field": "weight", "op": "lt", "value": "1 kg"}]}]`), &criteria); err != nil {
		t.Fatal(err)
	}
	p, err := english.Parse(english.Question{Text: "kettles my aunt would like", Criteria: criteria})
	if want := "kettle; kind(kettles); not(refurbished); any(all((blue), price lt $5), weight lt 1 kg)"; err != nil || sketch(p) != want {
		t.Errorf("got %s, %v", sketch(p), err)
	}
}

// Whatever is read is stored, so it must be readable again.
func FuzzParse(f *testing.F) {
	for _, text := range []string{"the 3 cheapest red or blue kettles between $15 and $30", `I'm moving in May 2026, which flats "A" are not under 2 pounds?`, "average price per brand of those from March 14-16 or later"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := english.Parse(english.Question{Text: text, Now: now})
		if err == nil {
			sentBack(t, p)
			sentBack(t, english.FollowUp(text, p, now).Parsed)
		}
	})
}
