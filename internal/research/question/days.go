package question

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"errand/internal/base/filter"
	"errand/internal/base/value"
)

// Days are compared as the numbers YYYYMMDD, so that a year is a range like any other. One with no year is MMDD.
const firstDay = 1e4

func dayNumber(iso string) float64 {
	n, _ := strconv.Atoi(strings.ReplaceAll(iso, "-", ""))
	return float64(n)
}

func dayOf(t time.Time) float64 { return float64(t.Year()*1e4 + int(t.Month())*100 + t.Day()) }

func (t *test) date(s *sheet) outcome {
	days := t.days(s)
	if len(days) == 0 {
		return unknown("the row gives no " + cmp.Or(t.Field, "date that can be read in only one way"))
	}
	first := t.onDay(days[0])
	for _, day := range days[1:] {
		if t.onDay(day).truth != first.truth {
			return unknown("the row gives several dates: " + first.evidence + "; " + day.evidence)
		}
	}
	return first
}

func (t *test) onDay(day figure) outcome {
	vague := unknown("the date is not precise enough: " + day.evidence)
	anyYear := strings.HasPrefix(t.From, "--")
	low, high, truth := day.low, day.high, filter.Unknown
	if anyYear && high-low < firstDay {
		low, high = math.Mod(low, firstDay), math.Mod(high, firstDay)
	}
	var b Bounds
	if t.From != "" {
		b.Gte = new(dayNumber(t.From))
	}
	if t.To != "" {
		b.Lte = new(dayNumber(t.To))
	}
	switch {
	case len(t.Weekdays) > 0:
		if n := int(low); low == high && low > firstDay {
			truth = filter.Is(slices.Contains(t.Weekdays, time.Date(n/1e4, time.Month(n/100%100), n%100, 0, 0, 0, 0, time.UTC).Weekday()))
		}
	case anyYear != (low < firstDay) || low > high:
	default:
		if truth = b.hold(low, high); truth == filter.Unknown && day.lasts && b.Gte != nil && b.Lte != nil {
			truth = filter.Yes
		}
	}
	if truth == filter.Unknown {
		return vague
	}
	return outcome{truth: truth, evidence: day.evidence, presumed: day.presumed}
}

// days finds a row's dates: the named one, else its main one, else any.
func (t *test) days(s *sheet) []figure {
	other := func(f *fact) bool {
		return f.field.sort == dated && f.field.name != dateField && f.field.name != yearField
	}
	for _, pick := range []func() []*fact{
		func() []*fact { return s.named(t.Field, t.field) },
		func() []*fact { return s.named(dateField, labelOf(dateField).field) },
		func() []*fact { return s.named(yearField, labelOf(yearField).field) },
		func() []*fact {
			return s.where(func(f *fact) bool {
				return f.name != titleField && len(f.text) < 80 && (t.Field == "" || t.Field == dateField || !other(f)) && (f.field.sort <= textual || other(f))
			})
		},
		func() []*fact { return []*fact{&s.facts[0]} },
	} {
		var found []figure
		for _, f := range pick() {
			// The day that a row was posted is not its deadline.
			if day, ok := s.dayIn(f); ok && (f.field.name != dateField || !among(t.field.name, "deadline|founded")) {
				if f.field.sort != dated && (t.Field != "" && t.Field != dateField && t.field.name != yearField || f.name == titleField && day.low != day.high && !strings.Contains(f.text, "(")) {
					day.presumed = byFigure
				}
				day.evidence = f.quote()
				found = append(found, day)
			}
		}
		if len(found) > 0 {
			return s.sharpen(found)
		}
	}
	return nil
}

// sharpen replaces a lone year with a day in it that another date field gives, or adds the years that contradict it.
func (s *sheet) sharpen(days []figure) []figure {
	if len(days) > 1 || days[0].low == days[0].high {
		return days
	}
	for _, f := range s.where(func(f *fact) bool { return f.field.name == dateField }) {
		if day, ok := s.dayIn(f); ok && day.low == day.high && days[0].low <= day.low && day.low <= days[0].high {
			day.evidence = f.quote()
			return []figure{day}
		}
	}
	for _, f := range s.named(yearField, labelOf(yearField).field) {
		if year, ok := s.dayIn(f); ok && year.low != days[0].low {
			year.evidence = f.quote()
			days = append(days, year)
		}
	}
	return days
}

func (s *sheet) dayIn(f *fact) (figure, bool) {
	if f.text == "" { // a link's folders are no date
		return figure{}, false
	}
	typed, _ := f.value.(string)
	for _, text := range []string{typed, f.text} {
		switch date, span, match := value.FindDate(text, value.Convention{}); match {
		case value.Yes:
			return figure{low: dayOf(date.Time), high: dayOf(date.Time)}, true
		case value.Ambiguous:
			return vagueDay(text, span)
		case value.No:
		}
	}
	if day, ok := agoIn(f, s.row.Source.FetchedAt); ok {
		return day, true
	}
	// A year alone counts in a field of its own, in brackets, or at the start of a title: not in "RTX 2080".
	ts := f.tokens()
	for i := range ts {
		own := f.field.sort == dated || f.name != titleField && len(ts.stems()) == 1 && !strings.ContainsAny(f.text, "$€£")
		if year, ok := ts.yearAt(i); ok && (own || ts.at(i-1).text == "(" || f.name == titleField && i == 0 && year >= 1900 && ts.at(1).kind == word) {
			return figure{low: float64(year*1e4 + 101), high: float64(year*1e4 + 1231)}, true
		}
	}
	return figure{}, false
}

// agoIn reads "2 days ago" and "yesterday" from the time that the page was fetched. "2 weeks ago" is any day up to three.
func agoIn(f *fact, fetched time.Time) (figure, bool) {
	if fetched.IsZero() || f.name == titleField || len(f.text) > len("reposted about 11 months ago") {
		return figure{}, false
	}
	ts, now := f.tokens(), fetched.UTC()
	if last := ts.last(); last.is("today|yesterday") && (len(ts) == 1 || len(ts) == 2 && ts[0].is(verbs+"|added|updated")) {
		day := dayOf(now.AddDate(0, 0, map[string]int{"yesterday": -1}[last.text]))
		return figure{low: day, high: day}, true
	}
	for i := range ts {
		a, ok := ts.amountAt(i)
		open := ok && ts.at(a.end).text == "+" // "30+ days ago"
		if open {
			a.unit, _ = ts.unitAt(a.end + 1)
			a.end += 2
		}
		if !ok || a.unit.dimension != "duration" || ts.at(a.end).text != "ago" {
			continue
		}
		latest := now.Add(-time.Duration(min(a.value*a.unit.factor, 100*365*86400)) * time.Second)
		day := figure{low: dayOf(latest), high: dayOf(latest)}
		if open {
			day.low = firstDay
		} else if a.unit.factor > 86400 {
			day.low = dayOf(latest.Add(-time.Duration(a.unit.factor-86400) * time.Second))
		}
		return day, true
	}
	return figure{}, false
}

// vagueDay reads a date that lacks its day or its year, or whose day and month may be swapped.
func vagueDay(text string, span value.Span) (figure, bool) {
	a, _, match := value.FindDate(text, value.Convention{Order: value.DayFirst})
	if b, _, _ := value.FindDate(text, value.Convention{Order: value.MonthFirst}); match == value.Yes {
		return figure{low: min(dayOf(a.Time), dayOf(b.Time)), high: max(dayOf(a.Time), dayOf(b.Time))}, true
	}
	p, ok := newReader(text[span.Start:], time.Time{}, &Parsed{}).periodAt(0, true)
	if !ok || p.ambiguous {
		return figure{}, false
	}
	day := figure{low: dayOf(p.start), high: dayOf(p.until.AddDate(0, 0, -1)), lasts: p.until.Sub(p.start) < 28*24*time.Hour}
	if p.anyYear {
		day.low, day.high = math.Mod(day.low, firstDay), math.Mod(day.high, firstDay)
	}
	return day, true
}
