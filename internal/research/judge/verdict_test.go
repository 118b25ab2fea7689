package judge_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"errand/internal/base/filter"
	"errand/internal/research/english"
	"errand/internal/research/extract"
	"errand/internal/research/facts"
	"errand/internal/research/judge"
	"errand/internal/research/query"
)

func typed(t testing.TB, criteria string) query.Query {
	t.Helper()
	var sent []query.Criterion
	var p query.Parsed
	err := json.Unmarshal([]byte("["+criteria+"]"), &sent)
	if err == nil {
		err = english.Resolve(&p, sent, now)
	}
	if err != nil {
		t.Fatal(err)
	}
	return p.Query
}

func verdicts(q query.Query, lines ...string) []judge.Verdict {
	return judge.New(q, now).List(judge.Source{}).Judge(rows(lines...))
}

func marks(all []judge.Verdict) (s string) {
	for _, v := range all {
		s += mark(v)
	}
	return s
}

func TestTypedCriteria(t *testing.T) {
	list := []string{
		"Ridge GTX | price=$150 | weight=900 g | tag=trail | tag_2=Road", "Fell Gore Tex | price=$90 | weight=3 lb | year=2024",
		"Dachgeschosswohnung | price=€80 | size=4K | open=yes",
	}
	for criteria, want := range map[string]string{
		`{"op":"contains","value":["gtx","Gore-Tex"]}`:                   "yyn",
		`{"op":"not_contains","value":"Wohnung"}`:                        "yy?",
		`{"field":"price","op":"lt","value":100}`:                        "nyy",
		`{"field":"price","op":"between","value":[80,"$100"]}`:           "ny?",
		`{"field":"Weight","op":"lte","value":"0.9 kg"}`:                 "yn?",
		`{"op":"gt","value":"1 kg"}`:                                     "ny?",
		`{"field":"tag","value":"road"}`:                                 "y??",
		`{"field":"tag","op":"not_in","value":["road","gym"]}`:           "n??",
		`{"field":"year","op":"gte","value":2024}`:                       "?y?",
		`{"field":"size","value":"4k"}`:                                  "??y",
		`{"field":"open","value":true}`:                                  "??y",
		`{"field":"title","op":"starts_with","value":"f"}`:               "nyn",
		`{"field":"weight","op":"missing"}`:                              "nny",
		`{"means":"waterproof"}`:                                         "???",
		`{"means":"waterproof","words":["GTX"]}`:                         "y??",
		`{"any":[{"means":"a flat"},{"all":["under $100","Gore-Tex"]}]}`: "?y?",
	} {
		if got := marks(verdicts(typed(t, criteria), list...)); got != want {
			t.Errorf("%s: got %s, want %s", criteria, got, want)
		}
	}
}

func TestTypedValuesAreReadWhole(t *testing.T) {
	list := []string{"1984 | date=2026-03-14T09:00:00 | weight=2000 g | venue=Tempodrom", "Dune (1984) | date=2026-03-11 | weight=3 g | brand_name=Aro"}
	for criteria, want := range map[string]string{
		`{"field":"weight","op":"between","value":["1 kg",5]}`:           "yn",
		`{"field":"date","op":"between","value":["friday","monday"]}`:    "yn",
		`{"field":"date","op":"in","value":["saturday","2026-03-11"]}`:   "yy",
		`{"field":"date","op":"not_in","value":["2026-03","monday"]}`:    "nn",
		`{"field":"date","op":"between","value":["2026-03-01","09:00"]}`: "??",
		`{"field":"date","op":"gt","value":"2026-03-14T08:00:00Z"}`:      "?n",
		`{"field":"title","value":1984}`:                                 "yn",
		`{"field":"name","op":"contains","value":"dune"}`:                "ny",
		`{"field":"location","op":"contains","value":"Berlin"}`:          "??",
	} {
		if got := marks(verdicts(typed(t, criteria), list...)); got != want {
			t.Errorf("%s: got %s, want %s", criteria, got, want)
		}
	}
}

func TestARulingLeavesStatedFiguresAlone(t *testing.T) {
	q := typed(t, `{"means":"waterproof"}, "under $100", {"op":"contains","value":"boot"}`)
	for qualified, want := range map[bool]string{true: "ynyy", false: "nnnn"} {
		all := verdicts(q, "A boot | price=$90", "B boot | price=$120", "C boot", "D shoe | price=$90")
		for i := range all {
			all[i].Rule(qualified, "Ada")
		}
		if got := marks(all); got != want || all[0].Checks[0].By != "Ada" {
			t.Errorf("ruled %v: got %s, %+v", qualified, got, all[0])
		}
	}
}

func TestUncheckedRowsLean(t *testing.T) {
	all := verdicts(parse(t, "waterproof items"), "A | description=Keeps gear dry and is fully waterproof too.", "B", "C | description=It is a waterproof look alike.")
	if marks(all) != "???" || all[0].Distance() >= all[1].Distance() || all[1].Distance() >= all[2].Distance() {
		t.Errorf("got %+v", all)
	}
}

func TestARowOfAnotherMakerOrKindCostsNoPage(t *testing.T) {
	all := verdicts(parse(t, "Aro kettles"), "Aro Kettle", "Bex Kettle", "Aro Toaster")
	if marks(all) != "y??" || all[1].WorthOpening() || all[2].WorthOpening() || all[1].Contends() {
		t.Errorf("got %+v", all)
	}
}

func TestOrderAndLimit(t *testing.T) {
	lines := []string{
		"b | price=$9 | date=2024-01-02 | weight=1 kg | rating=4", "C | price=$10 | date=2025-01-01 | weight=3 lb | rating=4",
		"a | price=$8 | date=2023-05-05 | weight=900 g | rating=3", "d | price=€1",
	}
	for sort, want := range map[query.Sort]string{"price": "a b C d", "-date": "C b a d", "-weight": "C b a d", "title": "a b C d", "-rating,-price": "C b a d"} {
		all, order := verdicts(query.Query{Sort: sort}, lines...), []int{0, 1, 2, 3}
		slices.SortStableFunc(order, func(a, b int) int { return judge.Compare(all[a], all[b]) })
		var got []string
		for _, i := range order {
			got = append(got, lines[i][:1])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s, want %s", sort, got, want)
		}
	}
	// A row whose weight is a guess may be the lightest.
	light := verdicts(parse(t, "the lightest item"), "A | description=Its lid weighs about 80 g.", "B | weight=1 kg")
	one := judge.Cutoff{Limit: 1}
	for i := range light {
		one.Place(&light[i])
	}
	if got := marks(light); got != "??" || judge.Compare(light[0], light[1]) >= 0 {
		t.Errorf("got %s", got)
	}
	// The second might be quiet too, and would then push the third out.
	all := verdicts(parse(t, "the 2 cheapest quiet items"), "Quiet A | price=$1", "B | price=$2 | description=It is so very quiet at night.", "Quiet C | price=$3", "Quiet D | price=$4", "Quiet E")
	cutoff := judge.Cutoff{Limit: 2}
	for i := range all {
		cutoff.Place(&all[i])
	}
	if got := marks(all); got != "y??n?" {
		t.Errorf("got %s", got)
	}
}

func TestOwnPage(t *testing.T) {
	const around = `<nav><a href="/">Steel, dishwasher safe, 1 g</a></nav><main><h1>Aro</h1>%s<h2>Related products</h2><p>Steel kettle, dishwasher safe, 200 g</p></main>`
	for _, tc := range []struct{ criteria, body, want string }{
		{`"lighter than 1 kg"`, `<table><tr><th>Weight</th><td>0.9 kg</td></tr></table>`, "y"},
		{`"lighter than 1 kg"`, `<dl><dt>Weight:</dt><dd>3 lb</dd><dt>Cable weight</dt><dd>20 g</dd></dl>`, "n"},
		{`"lighter than 1 kg"`, `<p>Its lid weighs just 80 g.</p>`, "?"},
		{`"capacity of at least 1.5 litres"`, `<ul><li><b>Capacity:</b> 1700 ml</li></ul>`, "y"},
		{`"made of steel"`, `<p>A brushed stainless steel body.</p>`, "Y"},
		{`"dishwasher safe"`, `<p>It is dishwasher-safe.</p>`, "Y"},
		{`"dishwasher safe"`, `<p>Not dishwasher safe.</p>`, "n"},
		{`"dishwasher safe"`, `<p>Dishwasher safe: No</p>`, "n"},
		{`"dishwasher safe"`, `<p>Safe for children. Keep out of the dishwasher.</p>`, "?"},
		{`"under $30"`, `<p>Free shipping over $20</p><span class="price">$35.00</span>`, "n"},
		{`"over $30"`, `<p class="price">Up to $35.00</p>`, "?"},
		{`"under $1,300 a month"`, `<p class="price">$400 per week</p>`, "n"},
		{`"with a pool"`, strings.Repeat("near pool ", 20_000), "?"},
		{`{"field":"website","op":"missing"}`, `<p>Website: <a href="https://aro.test/">aro.test</a></p>`, "n"},
		{`{"field":"website","op":"missing"}`, `<p>We make kettles.</p>`, "y"},
		{`{"field":"phone","op":"exists"}`, `<p>Call <a href="tel:+12025550100">+1 202 555 0100</a></p>`, "y"},
	} {
		page := extract.Page{Body: fmt.Appendf(nil, around, tc.body)}
		doc, err := page.HTML()
		if err != nil {
			t.Fatal(err)
		}
		j, row := judge.New(typed(t, tc.criteria), now), rows("Aro")
		row[0].URL = "https://list.test/aro"
		before := j.List(judge.Source{}).Judge(row)[0]
		if after := j.Look(row[0], before, facts.Read(doc)); !before.WorthOpening() || mark(after) != tc.want || after.WorthOpening() {
			t.Errorf("%s on %.80s: got %+v, then %+v", tc.criteria, tc.body, before, after)
		}
	}
}

func TestAnswers(t *testing.T) {
	kettles := rows(
		"Blue Kettle | price=$12 | brand=Aro | rating=4.5 | reviews=10", "Red Kettle | price=$10 | brand=Bex | rating=3.9 | reviews=250",
		"Steel Kettle | price=$29 | brand=Aro | rating=4.8 | reviews=7", "Travel Kettle | price=$21 | brand=Cyl", "Jug GTX | price=€5",
	)
	for text, want := range map[string]string{
		"which is the cheapest?":                  "Of 4 rows: lowest price: Red Kettle (price: $10). Not counted: 1 row",
		"which one has the most reviews?":         "Red Kettle (reviews: 250). Left out: 1 row",
		"How many kettles cost less than $20?":    `2 of 4 rows matching "cost less than $20".`,
		"what's the average price?":               "the average price is 18.00 USD",
		"average rating of the Aro ones":          "the average rating is 4.65",
		"average price of the 2 cheapest":         "the average price of the first 2 is 11.00 USD",
		"median price":                            "16.50 USD",
		"what's the price range?":                 "10.00 USD to 29.00 USD",
		"how many by brand?":                      "3 groups by brand: Aro: 2; Bex: 1; Cyl: 1.",
		"which brand is the cheapest on average?": "brand: Bex: the average price is 10.00 USD",
		"cheapest for each brand":                 "Aro: lowest price: Blue Kettle (price: $12); Bex",
		"how much is the Travel Kettle?":          "Travel Kettle (price: $21)",
		"total number of reviews":                 "the total reviews is 267",
		"which is the lightest?":                  "The rows do not say (weight).",
		"only those with GTX":                     `1 of 1 row matching "with GTX". These rows are unchecked`,
	} {
		turn := english.FollowUp(text, query.Parsed{Query: parse(t, "kettles")}, now)
		reply := judge.Answer(turn.Parsed.Query, turn.Summary, now, func(yield func(extract.Row, filter.Truth) bool) {
			for _, row := range kettles {
				yield(row, filter.Unknown.Or(filter.Is(strings.Contains(row.Title, "Kettle"))))
			}
		})
		if !strings.Contains(reply.Text, want) {
			t.Errorf("%q: got %q, want %q", text, reply.Text, want)
		}
	}
}

func TestAnswersKeepCurrenciesApart(t *testing.T) {
	reply := judge.Answer(query.Query{}, query.Summary{Measure: query.Average, Of: "price"}, now, func(yield func(extract.Row, filter.Truth) bool) {
		for _, row := range rows("A | price=$10 - $20", "B | price=€9", "C | price=$25", "D | price=€20") {
			yield(row, filter.Yes)
		}
	})
	if want := "20.00 USD (2 rows); the average price is 14.50 EUR (2 rows). Amounts in different currencies or units are not compared. For 1 row"; !strings.Contains(reply.Text, want) {
		t.Errorf("got %q", reply.Text)
	}
}

// No row passes both a criterion and its opposite, and none fails both.
func TestOppositesNeverAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		a, b := random.IntN(28)+1, random.IntN(28)+1
		line := fmt.Sprintf("Blue K%d %d g | price=$%d - $%d | date=March %d - %d, 2026", a, 100*a, a, a+b/8, a, a+b/14)
		for _, phrase := range []string{"under $%d", "between $5 and $%d5", "heavier than %d00 g", "on March %d", "after March %d, 2026", "mentioning K%d"} {
			q := typed(t, fmt.Sprintf(`"`+phrase+`"`, b))
			opposite := query.Query{Criteria: []query.Criterion{{Test: query.Not(q.Criteria[0].Test)}}}
			if is, isNot := verdicts(q, line)[0].Truth, verdicts(opposite, line)[0].Truth; is != isNot.Not() {
				t.Fatalf("%s on %s is %s, and its opposite %s", q.Criteria, line, is, isNot)
			}
		}
	}
}

func FuzzJudge(f *testing.F) {
	f.Add("the 2 cheapest blue kettles in Texas under 2 kg after 6pm in May", "Blue Kettle 2 lb | price=$5/mo | date=May 3 - 7, 2026 7pm | location=Plano, TX | text=3 days ago")
	f.Fuzz(func(t *testing.T, question, line string) {
		if p, err := english.Parse(english.Question{Text: question, Now: now}); err == nil {
			if v := verdicts(p.Query, line)[0]; len(v.Checks) < len(p.Criteria) {
				t.Errorf("%+v for %s", v, p.Criteria)
			}
		}
	})
}

func BenchmarkJudge(b *testing.B) {
	var lines []string
	for i := range 100 {
		lines = append(lines, fmt.Sprintf("Aro Blue Electric Kettle K%d | price=$%d.00 | brand=Aro | rating=4.5 | date=2026-03-01", i, 10+i))
	}
	list := rows(lines...)
	for _, text := range []string{"items under $30", "kettles under $30", "items since May 2025", "blue kettles by Aro rated over 4, cheapest first"} {
		b.Run(text, func(b *testing.B) {
			l := judge.New(parse(b, text), now).List(judge.Source{Heading: "Kettles"})
			for b.Loop() {
				l.Judge(list)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(list)), "ns/row")
		})
	}
}
