package question_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"errand/internal/base/filter"
	"errand/internal/research/extract"
	"errand/internal/research/question"
)

func init() {
	_ = flag.Set("rapid.seed", "1") // the command line may choose another
}

func verdict(tb interface{ Fatal(...any) }, text, row string) filter.Truth {
	p, err := question.Parse(question.Input{Text: text, Now: now})
	if err != nil {
		tb.Fatal(err)
	}
	return question.NewJudge(p).Page(extract.Page{}, rows(row))[0].Truth
}

func TestEveryWayOfComparingAPriceAgreesWithArithmetic(t *testing.T) {
	type form struct {
		text  string
		holds []int // the signs of price minus bound
	}
	forms := []form{
		{"under %s", []int{-1}}, {"cheaper than %s", []int{-1}}, {"< %s", []int{-1}}, {"no more than %s", []int{-1, 0}}, {"for %s or less", []int{-1, 0}},
		{"up to %s", []int{-1, 0}}, {"not over %s", []int{-1, 0}}, {"over %s", []int{1}}, {"at least %s", []int{0, 1}}, {"for %s and up", []int{0, 1}},
		{"not less than %s", []int{0, 1}}, {"exactly %s", []int{0}}, {"!= %s", []int{-1, 1}},
	}
	rapid.Check(t, func(t *rapid.T) {
		f, bound, sign := rapid.SampledFrom(forms).Draw(t, "form"), rapid.IntRange(2, 3000).Draw(t, "bound"), rapid.IntRange(-1, 1).Draw(t, "sign")
		amount := fmt.Sprintf(rapid.SampledFrom([]string{"$%d", "$%d.00", "%d dollars", "USD %d", "%d USD", "%d$", "US$%d"}).Draw(t, "spelling"), bound)
		text := rapid.SampledFrom([]string{"items ", "Find me items that cost ", "items with a price ", "Which items are priced "}).Draw(t, "opening") + fmt.Sprintf(f.text, amount)
		if got, want := verdict(t, text, fmt.Sprintf("A | price=$%d", bound+sign)), filter.Is(slices.Contains(f.holds, sign)); got != want {
			t.Fatalf("%q at $%d: got %s, want %s", text, bound+sign, got, want)
		}
		if got := verdict(t, text, fmt.Sprintf("A | price=£%d", bound+sign)); got != filter.Unknown {
			t.Fatalf("%q at £%d: got %s", text, bound+sign, got)
		}
	})
}

// Wherever a word that nobody knows is put, the parsed question must still show it.
func TestNoWordIsDropped(t *testing.T) {
	questions := phrasings(t)
	rapid.Check(t, func(t *rapid.T) {
		words := strings.Fields(rapid.SampledFrom(questions).Draw(t, "question")[0])
		stranger := rapid.SampledFrom([]string{"zorbl", "Zorbl", "zorbls"}).Draw(t, "stranger")
		text := strings.Join(slices.Insert(words, rapid.IntRange(0, len(words)).Draw(t, "at"), stranger), " ")
		p, err := question.Parse(question.Input{Text: text, Now: now})
		if shown := strings.ToLower(question.Sketch(p) + fmt.Sprint(p.Caveats())); err != nil || p.Abstain == "" && !strings.Contains(shown, "zorbl") {
			t.Fatalf("%q: got %s, %v", text, shown, err)
		}
	})
}

// exercise runs a text through everything that reads one, and checks that storing a question changes nothing.
func exercise(tb interface{ Fatalf(string, ...any) }, text, row string) {
	list := rows(row, "Blue Kettle | price=$12 | date=2026-03-14 | location=Plano, TX")
	p, err := question.Parse(question.Input{Text: text, Criteria: []any{"new"}, Now: now})
	if err != nil {
		return
	}
	var again question.Parsed
	if stored, err := json.Marshal(p); err != nil || json.Unmarshal(stored, &again) != nil {
		tb.Fatalf("%q cannot be stored: %v", text, err)
	}
	j := question.NewJudge(p)
	first, second := j.Page(html(row), list)[0], question.NewJudge(again).Page(html(row), list)[0]
	if _, err := json.Marshal(j.Look(list[0], first, html(row))); err != nil || first.Truth != second.Truth {
		tb.Fatalf("%q on %q: got %+v, and after storing %+v (%v)", text, row, first, second, err)
	}
	if a := question.ParseFollowUp(text, p, now).Answer(slices.Values(list)); a.Text == "" || len(a.Rows) > len(list) {
		tb.Fatalf("%q as a follow-up: got %+v", text, a)
	}
}

func TestShuffledQuestions(t *testing.T) {
	var words []string
	for _, pair := range phrasings(t) {
		words = append(words, strings.Fields(pair[0])...)
	}
	words = append(words, strings.Fields("average total per each group count max range also too only ones instead ago um point half for my")...)
	sentence := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(words), 1, 9), func(w []string) string { return strings.Join(w, " ") })
	rapid.Check(t, func(t *rapid.T) {
		exercise(t, sentence.Draw(t, "question"), sentence.Draw(t, "title")+" | text="+sentence.Draw(t, "text"))
	})
}

func FuzzQuestion(f *testing.F) {
	for _, pair := range phrasings(f) {
		f.Add(pair[0], "A 16GB | price=$5 - $9 | date=May 3")
	}
	f.Fuzz(func(t *testing.T, text, row string) { exercise(t, strings.ToValidUTF8(text, ""), row) })
}
