package question_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"errand/internal/research/extract"
	"errand/internal/research/question"
)

var kettles = rows(
	`Blue Kettle | price=$12 | brand=Aro | rating=4.5 | reviews=10`,
	`Red Kettle | price=$10 | brand=Bex | rating=3.9 | reviews=250`,
	`Steel Kettle | price=$29 | brand=Aro | rating=4.8 | reviews=7`,
	`Travel Kettle | price=$21 | brand=Cyl`,
)

func followUp(t *testing.T, text string) question.FollowUp {
	t.Helper()
	return question.ParseFollowUp(text, parse(t, "electric kettles under $30"), now)
}

func titles(rows []extract.Row) string {
	var names []string
	for _, row := range rows {
		names = append(names, strings.Fields(row.Title)[0])
	}
	return strings.Join(names, " ")
}

func TestNarrow(t *testing.T) {
	for text, want := range map[string]string{
		"only those under $15":                    "Blue Red",
		"under $15":                               "Blue Red",
		"just the blue ones":                      "Blue",
		"Only blue kettles, please":               "Blue",
		"which ones are rated 4.5 or higher?":     "Blue Steel",
		"which of them cost more than $20?":       "Steel Travel",
		"which have more than 100 reviews":        "Red",
		"show me the ones from Aro":               "Blue Steel",
		"get rid of the blue ones":                "Red Steel Travel",
		"only Aro":                                "Blue Steel",
		"exclude Aro":                             "Red Travel",
		"also drop the red one":                   "Blue Steel Travel",
		"remove anything over $20":                "Blue Red",
		"not the red ones":                        "Blue Steel Travel",
		"between $11 and $25":                     "Blue Travel",
		"sort by price":                           "Red Blue Travel Steel",
		"sort them by price, highest first":       "Steel Travel Blue Red",
		"the 2 cheapest":                          "Red Blue",
		"top 2 by rating":                         "Steel Blue",
		"what about only those by Bex or Cyl?":    "Red Travel",
		"filter to price <= 12 and brand is Aro":  "Blue",
		"keep the kettles with at least 4 stars.": "Blue Steel",
	} {
		f := followUp(t, text)
		if a := f.Answer(slices.Values(kettles)); f.Intent != question.Narrow || titles(a.Rows) != want || len(a.Citations) != len(a.Rows) {
			t.Errorf("%q: got %s of %q (%s), want %q", text, f.Intent, titles(a.Rows), a.Text, want)
		}
	}
}

func TestAsk(t *testing.T) {
	for text, want := range map[string]string{
		"which is the cheapest?":                        "Of 4 rows: cheapest: Red Kettle (price: $10).",
		"What's the most expensive kettle":              "Steel Kettle (price: $29)",
		"which one has the most reviews?":               "Red Kettle (reviews: 250). Left out: 1 row",
		"what is the lowest price?":                     "Red Kettle (price: $10)",
		"tell me more about the first one":              "Of 4 rows: Blue Kettle.",
		"max price":                                     "Steel Kettle (price: $29)",
		"cheapest from Aro?":                            "Blue Kettle (price: $12)",
		"which is the best?":                            "is a matter of opinion",
		"how many are there?":                           "4 of 4 rows.",
		"How many kettles cost less than $20?":          `2 of 4 rows matching "cost less than $20".`,
		"are there any over $50?":                       "0 of 4 rows",
		"count":                                         "4 of 4 rows.",
		"what's the average price?":                     "the average price is 18.00 USD",
		"how much do they cost on average?":             "the average price is 18.00 USD",
		"average rating of the Aro ones":                "the average rating is 4.65",
		"which costs the least?":                        "Red Kettle (price: $10)",
		"average price of the 2 cheapest":               "the average price of the first 2 is 11.00 USD",
		"average price by number of reviews":            "10: the average price is 12.00 USD",
		"what percentage are under $20?":                "2 of 4 rows",
		"median price":                                  "16.50 USD",
		"what is the total cost?":                       "72.00 USD",
		"what's the price range?":                       "10.00 USD to 29.00 USD",
		"how many by brand?":                            "3 groups by brand: Aro: 2; Bex: 1; Cyl: 1.",
		"group by brand":                                "Aro: 2; Bex: 1",
		"which brands are there?":                       "Aro: 2; Bex: 1",
		"how many different brands are there":           "3 groups by brand",
		"which brand has the most kettles?":             "Aro: 2",
		"average price per brand":                       "Aro: the average price is 20.50 USD (2 rows)",
		"cheapest for each brand":                       "Aro: cheapest: Blue Kettle (price: $12); Bex",
		"how much is the Travel Kettle?":                "Travel Kettle (price: $21)",
		"what is the rating of the blue one?":           "Blue Kettle (rating: 4.5)",
		"which is the lightest?":                        "The rows do not say (weight).",
		"average weight":                                "The rows do not say (weight).",
		"how many by country":                           "The rows do not say (country).",
		"how many would my aunt like?":                  "was not understood",
		"which brand is the cheapest on average?":       "brand: Bex: the average price is 10.00 USD",
		"which brand is the most expensive on average?": "brand: Cyl: the average price is 21.00 USD",
		"how many reviews does the red one have?":       "Red Kettle (reviews: 250)",
		"total number of reviews":                       "the total reviews is 267",
		"how many reviews in total?":                    "the total reviews is 267",
		"what time does the blue one start?":            "Blue Kettle (no date given)",
		"how many are out of stock?":                    `The rows do not say ("out of stock")`,
		"which district is the cheapest on average?":    "The rows do not say (district",
		"how many are not from Aro or Bex?":             `"not from Aro" and "not Bex"`,
	} {
		f := followUp(t, text)
		if a := f.Answer(slices.Values(kettles)); f.Intent != question.Ask || !strings.Contains(a.Text, want) {
			t.Errorf("%q: got %s %q, want %q", text, f.Intent, a.Text, want)
		}
	}
}

func TestReaim(t *testing.T) {
	for text, want := range map[string]string{
		"also search for teapots":              "teapot; <30 USD",
		"Can you look for toasters under $50?": "toaster; <50 USD",
		"teapots too":                          "teapot; <30 USD",
		"now find glass teapots as well":       "teapot; feature(glass); <30 USD",
		"what about under $50?":                "kettle; <50 USD; name(electric)",
		"raise the budget to $40":              "kettle; <=40 USD; name(electric)",
		"also try https://shop.test/kettles":   "kettle; name(electric); <30 USD; https://shop.test/kettles",
		"find more":                            "kettle; name(electric); <30 USD",
		"find toasters":                        "toaster; <30 USD",
	} {
		if f := followUp(t, text); f.Intent != question.Reaim || question.Sketch(f.Parsed) != want {
			t.Errorf("%q: got %s %q, want %q", text, f.Intent, question.Sketch(f.Parsed), want)
		}
	}
	if f := followUp(t, "also search for teapots"); !strings.Contains(fmt.Sprint(f.Parsed.Caveats()), `"under $30" carries over`) {
		t.Errorf("the caveats are %q", f.Parsed.Caveats())
	}
}

func TestConfusion(t *testing.T) {
	for _, text := range []string{"thanks", "why?", "write me a poem", "", "also", "show me more", "yes", "ok, go ahead!"} {
		f := followUp(t, text)
		if a := f.Answer(slices.Values(kettles)); f.Intent != question.Confused || len(a.Rows) > 0 || !strings.Contains(a.Text, "not understood") {
			t.Errorf("%q: got %s %+v", text, f.Intent, a)
		}
	}
}

func TestAnswersReadScalesAndRanges(t *testing.T) {
	mixed := rows(`A | rating=8/10 | salary=$40,000 - $60,000`, `B | rating=4.9/5 | salary=$70,000`)
	for text, want := range map[string]string{
		"which is the highest rated?": "highest rated: B",
		"average rating":              "is 4.45",
		"average salary":              "is 60000.00 USD. For 1 row, the middle of a range was taken.",
	} {
		if a := followUp(t, text).Answer(slices.Values(mixed)); !strings.Contains(a.Text, want) {
			t.Errorf("%q: got %q, want %q", text, a.Text, want)
		}
	}
}

func TestAnswersKeepCurrenciesApart(t *testing.T) {
	mixed := rows(`A | price=$12`, `B | price=€9`, `C | price=$12`, `D | price=€20`)
	for text, want := range map[string]string{
		"cheapest":      "cheapest: A (price: $12), tied with 1 more; cheapest: B (price: €9). Amounts in different currencies or units are not compared.",
		"average price": "12.00 USD (2 rows); the average price is 14.50 EUR (2 rows)",
		"under $15":     "2 of 4 rows matching \"under $15\". Left out: 2 rows that could not be checked.",
	} {
		if a := followUp(t, text).Answer(slices.Values(mixed)); !strings.Contains(a.Text, want) {
			t.Errorf("%q: got %q, want %q", text, a.Text, want)
		}
	}
}
