package value

import (
	"math/rand/v2"
	"testing"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

func TestPricesSurviveEveryLocale(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, tag := range []string{"en", "de", "fr", "de-CH", "en-IN", "ru", "pt-BR", "ar-EG", "sv"} {
		printer := message.NewPrinter(language.MustParse(tag))
		for range 500 {
			want := float64(random.Int64N(1<<random.IntN(40))) / 100
			text := printer.Sprintf("%.2f €", want)
			if got, match := ParsePrice(text, Convention{}); match != Yes || got.Amount != want {
				t.Fatalf("%s %q: got %s, want %v", tag, text, show(got, match), want)
			}
		}
	}
}

func TestDatesAreNeverMisread(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, layout := range []string{time.RFC1123Z, time.RFC3339, "1/2/2006", "02/01/06", "2.1.2006", "Jan 2, 2006 3:04 PM", "Monday 2 January 2006"} {
		for range 500 {
			text := time.Unix(random.Int64N(2e9), 0).UTC().Format(layout)
			want, _ := time.Parse(layout, text)
			got, match := ParseDate(text, Convention{})
			if match == No || match == Yes && !got.Time.Equal(want) {
				t.Fatalf("%q: got %s", text, show(got, match))
			}
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, seed := range []string{"AUD $1,299.00 CAD", "Tue, 5 März 2024 10:00 pm +01:00", "4.5 out of 5 ★", "1億2,500万円 50-60k € $1 to 2m", "+44 (0)20 7946 0958 a@b.co"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		inside := func(span Span, ok bool) {
			if ok && (span.Start < 0 || span.Start >= span.End || span.End > len(text)) {
				t.Fatalf("span %v is not in %q", span, text)
			}
		}
		var c Convention
		_, span, match := FindNumber(text, c)
		inside(span, match != No)
		_, span, match = FindPrice(text, c)
		inside(span, match != No)
		_, span, match = FindDate(text, c)
		inside(span, match != No)
		_, span, ok := FindRating(text)
		inside(span, ok)
		_, span, ok = FindEmail(text)
		inside(span, ok)
		_, span, ok = FindPhone(text)
		inside(span, ok)
		ParseNumber(text, c)
		ParsePrice(text, c)
		ParseDate(text, c)
	})
}

func BenchmarkRejectProse(b *testing.B) {
	const text = "Stainless steel kettle, 1.7 litres, with 2 filters"
	for b.Loop() {
		ParseNumber(text, Convention{})
		FindPrice(text, Convention{})
		FindDate(text, Convention{})
		FindRating(text)
		FindPhone(text)
	}
}
