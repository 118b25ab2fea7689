package judge

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"errand/internal/base/measure"
	"errand/internal/base/value"
)

// A date is the days that a field gives.
type date struct {
	first, last time.Time
	run         bool // it lasts from first to last; without this, it is some day between them
	yearless    bool // the page gives no year, and the days are in anyYear
	relative    bool // it was counted from when the page was fetched
	clock       int  // minutes since midnight, or noClock
	value.Span
	field *field
	guess bool
}

const (
	noClock = -1
	anyYear = 2000 // a leap year, so that it has every day
)

// vague reports whether the date is only known to the month or the year.
func (d date) vague() bool { return !d.run && !d.first.Equal(d.last) }

func (d date) covers(other date) bool {
	return !other.first.Before(d.first) && !other.last.After(d.last)
}

func onDay(d value.Date) date {
	day := time.Date(d.Time.Year(), d.Time.Month(), d.Time.Day(), 0, 0, 0, 0, time.UTC)
	found := date{first: day, last: day, clock: noClock}
	if d.HasTime {
		found.clock = d.Time.Hour()*60 + d.Time.Minute()
	}
	return found
}

// datesIn returns a field's date, or both readings of one such as 05/06/2024.
func (r *record) datesIn(f *field) []date {
	if !f.dated && !f.link {
		f.dates, f.dated = r.readDates(f), true
	}
	return slices.Clone(f.dates)
}

func (r *record) readDates(f *field) []date {
	written := writtenDates(f.text, r.list.convention)
	iso, _ := f.value.(string)
	if len(written) == 0 {
		written = r.relativeDate(f)
	}
	// The typed value may come from an attribute, in another time zone. It completes what a reader sees, and does not overrule it.
	typed, match := value.ParseDate(iso, value.Convention{})
	complete := len(written) == 1 && !written[0].yearless && !written[0].vague()
	if match == value.Yes && iso != f.text && (!complete || written[0].relative) {
		exact := onDay(typed)
		exact.End = len(f.text)
		if len(written) == 1 && written[0].clock != noClock {
			exact.clock = written[0].clock
		}
		switch {
		case len(written) == 1 && written[0].relative && exact.first.Before(written[0].first.AddDate(0, 0, -1)):
			written = append(written, exact) // "2 days ago" on an old copy of the page
		case len(written) == 1 && written[0].run:
			written[0].moveTo(exact.first.Year())
			written[0].yearless = false
		default:
			written = []date{exact}
		}
	}
	if len(written) == 0 {
		written = yearIn(f)
	}
	if len(written) == 0 && len(f.text) <= len("12/31") && !slices.Contains(f.label, ratingField) { // "3/15", whose order shows
		if day, match := value.ParseDate(f.text+"/"+strconv.Itoa(anyYear), value.Convention{}); match == value.Yes && day.Time.Day() > 12 && strings.Contains(f.text, "/") {
			written = []date{onDay(day)}
			written[0].yearless, written[0].End = true, len(f.text)
		}
	}
	for i := range written {
		written[i].field = f
	}
	return written
}

// rangeLink matches what joins two dates, and a bare day with its year: the " - 20, 2026" of "March 17 - 20, 2026".
var rangeLink = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(?:[-–—~]|to|until|through)\s*(?:(\d{1,2})(?:st|nd|rd|th)?(?:,? (\d{4}))?(?:$|[^\w:.]))?`)
})

func writtenDates(text string, c value.Convention) []date {
	d, span, match := value.FindDate(text, c)
	if match == value.No {
		return nil
	}
	found := onDay(d)
	if match == value.Ambiguous {
		readings := completed(text[span.Start:span.End], c)
		for i := range readings {
			readings[i].Span = span
		}
		if len(readings) != 1 {
			return readings
		}
		found = readings[0]
	}
	found.Span = span
	found.extend(text, c)
	found.guess = found.isPartial(text, c)
	return []date{found}
}

var (
	openRun  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\b(?:from|until|through):? (?:\w+day,? )?$`) })
	listLink = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ ?(?:[,;&]|and) (\d\d?(?:$|,| &| and))?`) })
)

// isPartial reports whether the text gives the row other days too: "Until April 1", "March 13 & 20".
func (d *date) isPartial(text string, c value.Convention) bool {
	const near = len("through Wednesday, September 30th, 2026")
	if !d.run && openRun().MatchString(text[max(0, d.Start-near):d.Start]) {
		return true
	}
	link := listLink().FindStringSubmatch(text[d.End:])
	if link == nil || link[1] != "" {
		return link != nil
	}
	rest := text[d.End+len(link[0]):]
	_, next, match := value.FindDate(rest[:min(len(rest), near)], c)
	return match != value.No && next.Start == 0
}

// completed reads a date that lacks its year, its day or the order of its numbers, by trying it with each.
func completed(text string, c value.Convention) []date {
	if d, match := value.ParseDate(text, value.Convention{Order: value.DayFirst}); match == value.Yes {
		other, _ := value.ParseDate(text, value.Convention{Order: value.MonthFirst})
		return []date{onDay(d), onDay(other)}
	}
	if from, rest, isRange := strings.Cut(strings.ReplaceAll(text, "–", "-"), "-"); isRange { // "5-7 March 2024"
		day, err := strconv.Atoi(strings.Trim(from, " ."))
		if until := writtenDates(strings.TrimSpace(rest), c); err == nil && len(until) == 1 && day < until[0].last.Day() {
			until[0].first, until[0].run = until[0].last.AddDate(0, 0, day-until[0].last.Day()), true
			return until
		}
	}
	if d, match := value.ParseDate("1 "+text, c); match == value.Yes && !isNumber(text) && strings.Contains(text, strconv.Itoa(d.Time.Year())) {
		month := onDay(d)
		month.last = month.first.AddDate(0, 1, -1)
		return []date{month}
	}
	// The year goes after the day and the month, which a time may follow.
	parts := strings.Fields(text)
	for at := 1; at <= len(parts); at++ {
		withYear := slices.Insert(slices.Clone(parts), at, strconv.Itoa(anyYear))
		if d, match := value.ParseDate(strings.Join(withYear, " "), c); match == value.Yes && d.Time.Year() == anyYear {
			day := onDay(d)
			day.yearless = true
			return []date{day}
		}
	}
	return nil
}

// extend makes a date into a run, if the text goes on to its last day.
func (d *date) extend(text string, c value.Convention) {
	rest := text[d.End:]
	link := rangeLink().FindStringSubmatch(rest)
	if link == nil {
		return
	}
	until := *d
	bare := strings.TrimLeft(strings.TrimLeft(rest, " \u00a0"), "-–—~")
	if next := writtenDates(bare[:min(len(bare), len(" through Wednesday, September 30th, 2026"))], c); len(next) == 1 && next[0].Start <= len(" through Wednesday, ") {
		until = next[0]
		until.End += len(text) - len(bare)
	} else if day, err := strconv.Atoi(link[1]); err == nil && d.yearless && d.clock == noClock && day > d.first.Day() {
		until.last, until.End = d.first.AddDate(0, 0, day-d.first.Day()), d.End+len(link[0])
		if year, err := strconv.Atoi(link[2]); err == nil {
			until.last, until.yearless = inYear(until.last, year), false
		}
	}
	switch {
	case d.yearless && !until.yearless:
		d.first, d.yearless = inYear(d.first, until.last.Year()), false
		if d.first.After(until.last) {
			d.first = d.first.AddDate(-1, 0, 0)
		}
	case until.yearless:
		if until.last = inYear(until.last, d.first.Year()); until.last.Before(d.first) {
			until.last = until.last.AddDate(1, 0, 0)
		}
	}
	if d.last = d.first; until.last.After(d.first) {
		d.last, d.run, d.End = until.last, true, until.End
	}
}

func inYear(day time.Time, year int) time.Time { return day.AddDate(year-day.Year(), 0, 0) }

var agoPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:(\d{1,3}|an?)(\+?) ?([a-z]+) ago|(today|yesterday|tomorrow))\b`)
})

// relativeDate reads "3 days ago" or "yesterday", which count from when the page was fetched.
func (r *record) relativeDate(f *field) []date {
	const longest = 60 // bytes; in a longer text "today" is a word like any other
	if len(f.text) > longest || f.isTitle() || !strings.ContainsAny(f.text, "oOyYd") {
		return nil
	}
	text := f.text
	if isAge := namesDate(f) && isNumber(text) && strings.TrimLeft(text, "0123456789") == "d"; isAge { // "18d"
		text += " ago"
	}
	m := agoPattern().FindStringSubmatchIndex(text)
	if m == nil {
		return nil
	}
	part := func(n int) string { return strings.ToLower(text[max(m[2*n], 0):max(m[2*n+1], 0)]) }
	fetched := r.fetched()
	var least, most time.Time
	if day := part(4); day != "" {
		if len(f.words()) > 1 && !slices.Contains(f.label, "date") {
			return nil // "399 stars today"
		}
		least = fetched.AddDate(0, 0, slices.Index([]string{"yesterday", "today", "tomorrow"}, day)-1)
		most = least
	} else {
		spelt := map[string]string{"m": "min", "d": "day", "w": "week", "y": "year"}[part(3)]
		unit, _ := measure.Named(spelt + part(3)[min(len(spelt), 1):])
		if unit.Dimension != measure.Duration {
			return nil
		}
		count, err := strconv.Atoi(part(1))
		if err != nil {
			count = 1
		}
		ago := func(n int) time.Time { return time.Unix(fetched.Unix()-int64(unit.Base(float64(n))), 0).UTC() }
		least, most = ago(count), ago(count)
		if day, _ := measure.Named("day"); part(2) == "+" {
			most = time.Time{}
		} else if unit.Factor > day.Factor { // "1 week ago" is anything up to two
			most = ago(count+1).AddDate(0, 0, 1)
		}
	}
	return []date{{first: most.Truncate(24 * time.Hour), last: least.Truncate(24 * time.Hour), relative: true, clock: noClock, Span: value.Span{Start: m[0], End: min(m[1], len(f.text))}}}
}

func (r *record) fetched() time.Time {
	if r.row.Source.FetchedAt.IsZero() {
		return r.list.judge.now
	}
	return r.row.Source.FetchedAt.UTC()
}

// yearIn reads a year that is a field's whole text, or stands in brackets in the title.
func yearIn(f *field) []date {
	const earliest, latest = 1400, 2100
	for _, w := range f.words() {
		if len(w.Text) != 4 || !isNumber(w.Text) {
			continue
		}
		year, err := strconv.Atoi(w.Text)
		bracketed := (f.isTitle() || len(f.words()) == 1) && strings.HasSuffix(f.text[:w.Start], "(") && strings.HasPrefix(f.text[w.End:], ")")
		_, typed := f.value.(float64)
		alone := len(f.text) == 4 && !f.isTitle() && (!typed || namesDate(f))
		if err == nil && year >= earliest && year <= latest && !f.isProse() && (bracketed || alone || namesDate(f)) {
			first := time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)
			return []date{{first: first, last: first.AddDate(1, 0, -1), clock: noClock, Span: value.Span{Start: w.Start, End: w.End}}}
		}
	}
	return nil
}

// namesDate reports whether a field is called a date or a year, or by a participle such as "founded".
func namesDate(f *field) bool {
	return slices.ContainsFunc(f.label, func(w string) bool {
		return w == "date" || w == "deadline" || w == "year" || isParticiple(w)
	})
}

func isParticiple(word string) bool { return strings.HasSuffix(word, "ed") }

// clockIn returns the first time of day in a field.
func clockIn(f *field) (minutes int, ok bool) {
	const someDay = "2000-01-01 " // package value reads a time only after a date
	for _, w := range f.words() {
		if !isNumber(w.Text) || strings.HasSuffix(f.text[:w.Start], ":") {
			continue
		}
		if d, _, _ := value.FindDate(someDay+f.text[w.Start:min(len(f.text), w.Start+len("10:00 - 11:00 p.m. "))], value.Convention{}); d.HasTime {
			endsRange := strings.HasSuffix(strings.TrimSpace(strings.ReplaceAll(f.text[:w.Start], "–", "-")), "-") && strings.ContainsAny(f.text[:w.Start], "0123456789")
			return onDay(d).clock, !endsRange // the 8 pm of "6 - 8 pm" is no start
		}
	}
	return 0, false
}
