package measure_test

import (
	"fmt"
	"strings"
	"testing"

	"errand/internal/base/measure"
)

var texts = map[string]string{
	"down to −5":                   "-5",
	`27" 240Hz, 1ms`:               "27 inch; 240 Hz; 1 ms",
	"16GB RAM 1TB SSD 5G":          "16 GB; 1 TB; 5",
	"2 lb 8 oz":                    "2.5 lb",
	"at 1:40, 31 1/2":              "31; 1",
	"4-in-1":                       "4; 1",
	"1h 30min":                     "1.5 hour",
	"$40-55k a year":               "USD 40000 per year..55000",
	"50-60 € or €5/mo":             "EUR 50..60; EUR 5 per month",
	"$100,000+":                    "USD 100000..+Inf",
	"120x60 cm":                    "60 cm..120",
	"4.3 out of 5 stars, 8/10":     "4.3/5; 8/10",
	"3 in stock, 1,500 sq ft":      "3; 1500 sq ft",
	"K200 of the 90's, 12.5k fans": "90; 12500",
	"1,7 L, 15.6-inch, -5%":        "1.7 l; 15.6 inch; -5%",
}

func TestFind(t *testing.T) {
	for text, want := range texts {
		var got []string
		for _, f := range measure.Find(text, measure.English) {
			got = append(got, strings.TrimSuffix(fmt.Sprint(f.Amount, "..", f.High), fmt.Sprint("..", f.Number)))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAnAmountIsReadBackAsItIsSpelt(t *testing.T) {
	for _, text := range []string{"30", "-4.5", "$3.499", "PHP 8.00", "¥5,000", "C$40/hour", "1.125 kg", "4/5", "20%", `14"`, "50 m²", "£1.5m"} {
		a, ok := measure.Parse(text)
		if back, again := measure.Parse(a.String()); !ok || !again || back != a {
			t.Errorf("%q is %v, and then %v", text, a, back)
		}
	}
}

func FuzzFind(f *testing.F) {
	for text := range texts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, found := range measure.Find(text, measure.English) {
			if found.Start < end || found.End <= found.Start || found.End > len(text) || found.High < found.Number {
				t.Fatalf("%+v after %d", found, end)
			}
			end = found.End
		}
	})
}
