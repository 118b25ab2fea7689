package value_test

import (
	"fmt"
	"strings"
	"testing"

	"errand/internal/base/value"
)

func TestPriceRanges(t *testing.T) {
	for text, want := range map[string]string{
		"$60,000 – $80,000":           "60000 80000",
		"$120-150k a year":            "120000 150000",
		"£30k to £45k":                "30000 45000",
		"50-60k €":                    "50000 60000",
		"50k - 60k EUR":               "50000 60000",
		"60.000 – 80.000 €":           "60000 80000",
		"von 10 bis 20 €":             "10 20",
		"10 € - 20 €":                 "10 20",
		"$20/hr - $30/hr":             "20 30",
		"Between $5 and $9":           "5 9",
		"USD 1,000 - 2,000 per month": "1000 2000",
		"$5 - 20% off":                "",
		"$30 - $20":                   "",
		"$5, was $9":                  "",
		"Pack of 2 - 15 €":            "",
		"$5 - save $9":                "",
	} {
		got := ""
		if bottom, top, ok := value.FindPriceRange(text, value.Convention{}); ok {
			got = fmt.Sprint(bottom.Amount, top.Amount)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestDateRanges(t *testing.T) {
	for text, want := range map[string]string{
		"10 Jan 2026 – 20 Sep 2026":           "2026-01-10 2026-09-20",
		"Sat 10 Jan 2026 to Sun, 11 Jan 2026": "2026-01-10 2026-01-11",
		"January 10 – September 20, 2026":     "2026-01-10 2026-09-20",
		"20 December - 4 January 2027":        "2026-12-20 2027-01-04",
		"5-7 March 2024":                      "2024-03-05 2024-03-07",
		"March 5-7, 2024":                     "2024-03-05 2024-03-07",
		"5 May 2026, 10:00 - 12:30":           "2026-05-05T10:00:00 2026-05-05T12:30:00",
		"May 5, 2026 6:00 - 8:00 pm":          "2026-05-05T18:00:00 2026-05-05T20:00:00",
		"May 5, 2026, 11:30 - 1:00 pm":        "2026-05-05T11:30:00 2026-05-05T13:00:00",
		"May 5, 2026 9 pm to 1 am":            "2026-05-05T21:00:00 2026-05-06T01:00:00",
		"5 May 2026 - 10:00":                  "",
		"5 May 2026 - updated 6 May 2026":     "",
		"5 May - 7 May":                       "",
	} {
		got := ""
		if start, end, ok := value.FindDateRange(text, value.Convention{}); ok {
			got = fmt.Sprint(start, end)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

// BenchmarkLongText shows whether a reader's time grows faster than the text.
func BenchmarkLongText(b *testing.B) {
	for _, unit := range []string{"x", "1", "1 ", "1,", "1.1", "$1-", "a@", "1 - ", "May 1 ", "1万", "(1) ", "★", " "} {
		for _, n := range []int{20_000, 200_000} {
			text := strings.Repeat(unit, n) + "1"
			b.Run(fmt.Sprintf("%q/%d", unit, n), func(b *testing.B) {
				for b.Loop() {
					value.FindPriceRange(text, value.Convention{})
					value.FindDateRange(text, value.Convention{})
					value.FindNumber(text, value.Convention{})
					value.FindEmail(text)
					value.FindPhone(text)
					value.FindRating(text)
					value.Fold(text)
				}
			})
		}
	}
}
