package value

import (
	"fmt"
	"strings"
	"testing"
)

// show renders a reading for the tables below.
func show(v any, m Match) string {
	return [...]string{No: "no", Yes: fmt.Sprint(v), Ambiguous: "ambiguous"}[m]
}

func found(ok bool) Match {
	if ok {
		return Yes
	}
	return No
}

// check runs a table of "text => want" lines.
func check(t *testing.T, table string, read func(string) string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(table)) {
		text, want, _ := strings.Cut(strings.TrimSpace(line), " => ")
		if got := read(text); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestParseNumber(t *testing.T) {
	check(t, `
		0 => 0
		-12 => -12
		117.0 => 117
		.5 => 0.5
		0,125 => 0.125
		1234.567 => 1234.567
		1,234.5 => 1234.5
		1.234,5 => 1234.5
		1 234,5 => 1234.5
		1'234.50 => 1234.5
		1.234.567 => 1.234567e+06
		12,34,567 => 1.234567e+06
		(1,200.50) => -1200.5
		1200,50- => -1200.5
		1.2E+06 => 1.2e+06
		١٢٣ => 123
		1,234 => ambiguous
		1.234 => ambiguous
		02134 => no
		1.2.3 => no
		1,2,3 => no
		192.168.1.1 => no
		12 34 => no
		5E3 => no
		(12) => no
		12345678901234567 => no
		12 kg => no`, func(s string) string { return show(ParseNumber(s, Convention{})) })
}

func TestFindNumber(t *testing.T) {
	check(t, `
		(1.1k reviews) => 1100
		A4 paper, 500 sheets => 500
		low of -3 today => -3
		10m cable => 10
		2 million people => 2e+06
		none => no`, func(s string) string {
		f, _, m := FindNumber(s, Convention{})
		return show(f, m)
	})
}

func TestParsePrice(t *testing.T) {
	check(t, `
		$12.99 => {12.99 USD}
		$1,299 => {1299 USD}
		$.99 => {0.99 USD}
		US $5 => {5 USD}
		AUD $5 => {5 AUD}
		$5.00 CAD => {5 CAD}
		USD 2,000 => {2000 USD}
		1.299 € => {1299 EUR}
		1.299,00 € => {1299 EUR}
		12€99 => {12.99 EUR}
		1 299,- Kč => {1299 CZK}
		R$ 1.234,56 => {1234.56 BRL}
		Rs. 1,23,456 => {123456 INR}
		Rp1.500.000 => {1.5e+06 IDR}
		CHF 1'250.– => {1250 CHF}
		2 490 руб. => {2490 RUB}
		3,980円 => {3980 JPY}
		1.5万円 => {15000 JPY}
		199 kr => {199 }
		€1.1M => {1.1e+06 EUR}
		-$5 => {-5 USD}
		$-5 => {-5 USD}
		($1,200.50) => {-1200.5 USD}
		$3.499 => ambiguous
		12.99 => no
		PHP 8 => no
		$5 off => no
		12 krona => no`, func(s string) string { return show(ParsePrice(s, Convention{})) })
}

func TestFindPrice(t *testing.T) {
	check(t, `
		Now only £7.50! => {7.5 GBP}
		pack of 2 $5 => {5 USD}
		$10-$20 => {10 USD}
		ab 12,50 € 15,00 € => {12.5 EUR}
		価格1,200円(税込) => {1200 JPY}
		$5 100 sold => {5 USD}
		6 Ft cable for $9 => {9 USD}
		Fr. 12 März => no
		4 990 Ft => {4990 HUF}
		$120-150k a year => {120000 USD}
		€1 – 2 million => {1e+06 EUR}
		$500-2k => {500 USD}
		£40 to £60k => {40000 GBP}
		50–60k € => {50000 EUR}
		10-20 € => {10 EUR}
		Size 42-19 € => {19 EUR}
		1万2000円 => {12000 JPY}
		1億2,500万円 => {1.25e+08 JPY}
		1만 2천원 => {12000 KRW}
		₹1.2 Cr => ambiguous
		₹45 Lac => {4.5e+06 INR}
		Rp 1,5 juta => {1.5e+06 IDR}
		1,2 Mio. € => {1.2e+06 EUR}
		$2 trillion => {2e+12 USD}
		$1.2 M => ambiguous
		R$ 15 mil => ambiguous
		Cars 3 => no`, func(s string) string {
		p, _, m := FindPrice(s, Convention{})
		return show(p, m)
	})
}

func TestParseDate(t *testing.T) {
	check(t, `
		2024-03-05 => 2024-03-05
		2023-11-15 20:09 => 2023-11-15T20:09:00
		2024-03-05T10:00:00.123Z => 2024-03-05T10:00:00Z
		2024-03-05T10:00:00.000+0530 => 2024-03-05T10:00:00+05:30
		Tue, 05 Mar 2024 10:00:00 -0800 => 2024-03-05T10:00:00-08:00
		Tuesday, March 5th, 2024 at 2 p.m. EST => 2024-03-05T14:00:00-05:00
		Sept. 5, 2024 => 2024-09-05
		3/25/2024 12:05 AM => 2024-03-25T00:05:00
		25/3/24 => 2024-03-25
		05.03.2024 => 2024-03-05
		05-Mar-24 => 2024-03-05
		5. März 2024 um 14:30 Uhr => 2024-03-05T14:30:00
		1er août 2024 => 2024-08-01
		5 de marzo de 2024 => 2024-03-05
		5 мая 2024 г. => 2024-05-05
		5 października 2024 => 2024-10-05
		2024. március 5. => 2024-03-05
		2024年3月5日 => 2024-03-05
		2024년 3월 5일 => 2024-03-05
		04/04/2024 => 2024-04-04
		01/02/2024 => ambiguous
		March 5 => ambiguous
		5 Mar 10:30 => ambiguous
		March 2024 => ambiguous
		2023-02-29 => no
		1.2.10 => no
		4 out => no
		Due 2024-03-05 => no`, func(s string) string { return show(ParseDate(s, Convention{})) })
}

func TestFindDate(t *testing.T) {
	check(t, `
		Posted on March 5, 2024 by Ada => 2024-03-05
		May 5, 2024 6:00 - 8:00 pm => 2024-05-05
		2024-05-05 10:00-11:00 => 2024-05-05T10:00:00
		Room 10 March 15, 2024 => 2024-03-15
		Expo 2020 May 5, 2024 => 2024-05-05
		5–7 March 2024 => ambiguous
		25/3/2024 3:00 p. m. => 2024-03-25T15:00:00
		March 5, 2024 10:00 +2 more => 2024-03-05T10:00:00
		5 listopada 2024 => 2024-11-05
		5. listopada 2024. => ambiguous
		5 jui 2024 => no
		5 juil. 2024 => 2024-07-05
		1403/01/05 => no
		10:30 - 7 March 2024 => 2024-03-07
		v10.1.2.2024 => no`, func(s string) string {
		d, _, m := FindDate(s, Convention{})
		return show(d, m)
	})
}

func TestFindRating(t *testing.T) {
	check(t, `
		4.5 out of 5 stars => {4.5 5}
		Rated 8,7/10 => {8.7 10}
		4,5 von 5 Sternen => {4.5 5}
		4 stars => {4 0}
		★★★☆☆ => {3 5}
		1 of 5 => no
		3/5/2024 => no
		7/5 => no`, func(s string) string {
		r, _, ok := FindRating(s)
		return show(r, found(ok))
	})
}

func TestFindContacts(t *testing.T) {
	check(t, `
		Write to o'neil+x@mail.example.org. => o'neil+x@mail.example.org
		logo@2x.png => no
		@ada => no`, func(s string) string {
		email, _, ok := FindEmail(s)
		return show(email, found(ok))
	})
	check(t, `
		Call (415) 555-0100 now => 4155550100
		+44 (0)20 7946 0958 => +442079460958
		1-800-555-0100 => 18005550100
		01.02.03.04.05 => 0102030405
		030 / 1234567 => 0301234567
		05.03.2024 10 => no
		4155550100 => no
		2019-2024 => no`, func(s string) string {
		phone, _, ok := FindPhone(s)
		return show(phone, found(ok))
	})
}

func TestFold(t *testing.T) {
	check(t, `
		Straße => strasse
		İSTANBUL Işık => istanbul isik
		Ελλάδας => ελλαδασ
		Łódź Ørsted => lodz orsted
		ＡＢＣ L’Oréal => abc l'oreal
		Việt => viet
		ガス 한국 हिन्दी => ガス 한국 हिन्दी`, Fold)
}

func TestSurveySettlesAColumn(t *testing.T) {
	for _, tc := range []struct {
		column []string
		want   Convention
	}{
		{[]string{"1.234", "12,5 kg"}, Convention{Decimal: Comma}},
		{[]string{"1,234", "1,234,567"}, Convention{Decimal: Point}},
		{[]string{"1,5", "1.5"}, Convention{}},
		{[]string{"01/02/2024", "25/02/2024"}, Convention{Order: DayFirst}},
		{[]string{"02/25/2024", "25/02/2024"}, Convention{}},
	} {
		var s Survey
		for _, cell := range tc.column {
			s.Add(cell)
		}
		if got := s.Convention(); got != tc.want {
			t.Errorf("%q: got %v, want %v", tc.column, got, tc.want)
		}
	}
	if got := show(ParseNumber("1.234", Locale("de-AT"))) + show(ParseDate("01/02/2024", Locale("en-GB"))); got != "12342024-02-01" {
		t.Errorf("with a locale: got %s", got)
	}
}

func TestALanguageIsOnlyAHint(t *testing.T) {
	check(t, `
		en Rp 15.000 => {15000 IDR}
		en 150.000 ₫ => {150000 VND}
		en €1.299 => ambiguous
		en 1,299 € => {1299 EUR}
		en $3.499 => {3.499 USD}
		de $1,299 => ambiguous
		de 1,799 € => {1.799 EUR}
		de 1.799 € => {1799 EUR}
		de-CH CHF 1.250 => {1250 CHF}
		zh-Hans-CN ¥59 => {59 CNY}
		zh-TW 59元 => {59 TWD}
		zh JP¥59 => {59 JPY}
		ja ¥59 => {59 JPY}
		sv 199 kr => {199 SEK}
		en-CA $5 => {5 CAD}
		en-CA US $5 => {5 USD}
		en-CA $5 USD => {5 USD}
		es-CL $19.990 => {19990 CLP}
		en-PK Rs. 500 => {500 PKR}`, func(s string) string {
		tag, text, _ := strings.Cut(s, " ")
		return show(ParsePrice(text, Locale(tag)))
	})
	check(t, `
		ja 24/03/05 => 2024-03-05
		ko 24.03.05 => 2024-03-05
		zh 03/25/24 => 2024-03-25
		en-GB 24/03/05 => 2005-03-24`, func(s string) string {
		tag, text, _ := strings.Cut(s, " ")
		return show(ParseDate(text, Locale(tag)))
	})
	if got := show(ParsePrice("€1.799", Convention{Decimal: Point}.Or(Locale("de")))); got != "{1.799 EUR}" {
		t.Errorf("a column's own convention: got %s", got)
	}
}
