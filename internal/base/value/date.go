package value

import (
	"cmp"
	"strings"
	"time"
)

// Date is a day, perhaps with a time. Without a zone, Time holds the wall clock in UTC.
type Date struct {
	Time             time.Time
	HasTime, HasZone bool
}

// String returns the date in ISO 8601, saying no more than its text did.
func (d Date) String() string {
	switch {
	case d.HasZone:
		return d.Time.Format(time.RFC3339)
	case d.HasTime:
		return d.Time.Format("2006-01-02T15:04:05")
	}
	return d.Time.Format(time.DateOnly)
}

// A dateSpelling is a date as written, before a Convention has been applied.
type dateSpelling struct {
	match            Match
	year, month, day int
	swappable        bool   // month and day may be the other way round
	usual            Order  // the order that a swappable spelling has by custom
	shows            Order  // the order that the spelling proves
	short            [3]int // the numbers of 24/03/05, whose year may stand at either end
	clock            clock
}

func (d dateSpelling) read(c Convention) (Date, Match) {
	if d.match != Yes {
		return Date{}, d.match
	}
	if other := whole(d.short[0], d.short[1], d.short[2]); other.match == Yes && c.yearLeads() {
		d.year, d.month, d.day = other.year, other.month, other.day
	} else if d.swappable {
		switch cmp.Or(c.order(), d.usual) {
		case "":
			return Date{}, Ambiguous
		case DayFirst:
			d.month, d.day = d.day, d.month
		}
	}
	zone := time.UTC
	if d.clock.offset != 0 {
		zone = time.FixedZone("", d.clock.offset)
	}
	t := time.Date(d.year, time.Month(d.month), d.day, 0, 0, d.clock.seconds, 0, zone)
	return Date{t, d.clock.set, d.clock.zoned}, Yes
}

// ParseDate reads a text that is one date, such as "2024-03-05T10:00Z",
// "Tue, March 5th, 2024 at 2 pm", "5 марта 2024 г." or "2024年3月5日". A date that
// lacks its year or its day is Ambiguous.
func ParseDate(text string, c Convention) (Date, Match) {
	s := trim(text)
	if len(s) > 80 {
		return Date{}, No
	}
	d, span := findDate(s)
	if d.match == No || skip(s, span.End, ".,") != len(s) {
		return Date{}, No
	}
	if span.Start > 0 && !isWeekday(s[:skipBack(s, span.Start, ".,")]) {
		return Date{}, No
	}
	return d.read(c)
}

// FindDate returns the first date in text.
func FindDate(text string, c Convention) (Date, Span, Match) {
	d, span := findDate(text)
	date, match := d.read(c)
	return date, span, match
}

func findDate(s string) (dateSpelling, Span) {
	d, span := findDay(s)
	if d.match != No {
		d.clock, span.End = clockAfter(s, span.End)
	}
	return d, span
}

func findDay(s string) (dateSpelling, Span) {
	for i := nextDigit(s, 0); i >= 0; i = nextDigit(s, i) {
		run := digitsAt(s, i)
		if run.count <= 4 && run.count != 3 {
			if d, span := dateAround(s, i, run); d.match != No {
				return d, span
			}
		}
		i = run.end
	}
	return dateSpelling{}, Span{}
}

// dateAround tries each way in which the run at s[i] can be a date's first number.
func dateAround(s string, i int, run digitRun) (dateSpelling, Span) {
	before, width := runeBefore(s, i)
	// The middle of 10.1.2.2024 or of 10:30 starts nothing.
	inside := width > 0 && strings.ContainsRune(".:/", before) && i > 1 && isDigitAt(s, i-2)
	if !inside && startsToken(s, i) {
		if d, end := digitDate(s, run); d.match != No {
			return d, Span{i, end}
		}
		if d, end := numberThenMonth(s, run); d.match != No {
			if from, ok := rangeStart(s, i); ok {
				return dateSpelling{match: Ambiguous}, Span{from, end}
			}
			return d, Span{i, end}
		}
	}
	nameEnd := skipBack(s, i, ".,-/")
	start := wordStart(s, nameEnd)
	if name := monthOf(s[start:nameEnd]); name.month != 0 && i-nameEnd <= 3 {
		d, end := afterMonth(s, name, run)
		return d, Span{start, end}
	}
	return dateSpelling{}, Span{}
}

// rangeStart finds the 5 of "5-7 March 2024", given the place of the 7.
func rangeStart(s string, i int) (start int, ok bool) {
	dash := skipBack(s, i, "")
	end := skipBack(s, dash, "-–.")
	for start = end; start > 0 && isDigitAt(s, start-1); {
		start--
	}
	isDay := start < end && end-start <= 2 && (start == 0 || s[start-1] != ':') && startsToken(s, start)
	return start, isDay && strings.ContainsAny(s[end:dash], "-–")
}

// whole returns the spelling of a complete date, or none if there is no such day.
func whole(year, month, day int) dateSpelling {
	if year < 1000 || year > 2400 || month < 1 || month > 12 || day < 1 ||
		day > 28 && day > time.Date(year, time.Month(month)+1, 0, 0, 0, 0, 0, time.UTC).Day() {
		return dateSpelling{}
	}
	return dateSpelling{match: Yes, year: year, month: month, day: day}
}

// partial returns the spelling of a date that lacks a part.
func partial(name monthName, day int) dateSpelling {
	if name.weak || day < 1 || day > 31 {
		return dateSpelling{}
	}
	return dateSpelling{match: Ambiguous}
}

// fullYear puts two digits in the century that spreadsheets and POSIX roughly agree on.
func fullYear(run digitRun) int {
	switch {
	case run.count == 4:
		return run.value
	case run.count != 2:
		return 0
	case run.value < 50:
		return 2000 + run.value
	}
	return 1900 + run.value
}

// digitDate reads 2024-03-05, 5/3/24, 5. 3. 2024 and 2024年3月5日.
func digitDate(s string, first digitRun) (dateSpelling, int) {
	if at := skip(s, first.end, ""); first.count == 4 && skipRune(s, at, "年년") > at {
		month := digitsAt(s, skip(s, at, "年년"))
		at = skip(s, month.end, "")
		day := digitsAt(s, skip(s, at, "月월"))
		if end := skip(s, day.end, ""); skipRune(s, at, "月월") > at && skipRune(s, end, "日일号") > end {
			return whole(first.value, month.value, day.value), skipRune(s, end, "日일号")
		}
		return dateSpelling{}, 0
	}
	sep, width := runeAt(s, first.end)
	if sep != '-' && sep != '/' && sep != '.' && sep != '‑' {
		return dateSpelling{}, 0
	}
	second := digitsAt(s, skipRune(s, first.end+width, " "))
	if next, _ := runeAt(s, second.end); next != sep || second.count == 0 || second.count > 2 {
		return dateSpelling{}, 0
	}
	third := digitsAt(s, skipRune(s, second.end+width, " "))
	if next, _ := runeAt(s, third.end); next == sep && digitsAt(s, third.end+width).count > 0 && sep != '-' {
		return dateSpelling{}, 0
	}
	if first.count == 4 {
		if third.count > 2 || first.value < 1500 { // 1403/01/05 is of the Persian or the Islamic calendar
			return dateSpelling{}, 0
		}
		return whole(first.value, second.value, third.value), third.end
	}
	// 1.2.10 is a version.
	if third.count == 2 && sep == '.' && (first.count < 2 || second.count < 2) {
		return dateSpelling{}, 0
	}
	d := eitherOrder(first.value, second.value, fullYear(third))
	if sep == '.' {
		d.usual = DayFirst
	}
	if third.count == 2 {
		d.short = [3]int{fullYear(first), second.value, third.value}
	}
	return d, third.end
}

// eitherOrder returns the spelling of a date whose day is one of its first two numbers.
func eitherOrder(first, second, year int) dateSpelling {
	monthFirst, dayFirst := whole(year, first, second), whole(year, second, first)
	switch {
	case monthFirst.match == No:
		dayFirst.shows = DayFirst
		return dayFirst
	case dayFirst.match == No:
		monthFirst.shows = MonthFirst
	default:
		monthFirst.swappable = first != second
	}
	return monthFirst
}

// afterDay skips the ending of "5th", "1er" or "1º".
func afterDay(s string, day digitRun) int {
	return skipRune(s, skipWord(s, day.end, "st nd rd th er e º"), "°")
}

// numberThenMonth reads "5 March 2024", "5 de marzo de 2024", "05-Mar-24" and "2024. március 5".
func numberThenMonth(s string, first digitRun) (dateSpelling, int) {
	at := skip(s, afterDay(s, first), ".-/")
	at = skip(s, skipWord(s, at, "of de d"), "'’")
	end := wordEnd(s, at)
	name := monthOf(s[at:end])
	if name.month == 0 {
		return dateSpelling{}, 0
	}
	// Croatian, which puts a point after the day, gives these names to other months than Polish and Czech do.
	clashes := s[first.end] == '.' && listed("lip srp lis listopad listopada", strings.ToLower(s[at:end]))
	at = skip(s, end, ".,-/")
	last := digitsAt(s, skip(s, skipWord(s, at, "de del"), "'’"))
	if later, _ := afterMonth(s, name, last); later.match == Yes {
		return dateSpelling{}, 0 // the 10 of "Room 10 March 15, 2024" is no part of the date
	}
	if first.count == 4 {
		if last.count > 2 {
			return dateSpelling{}, 0
		}
		return whole(first.value, int(name.month), last.value), last.end
	}
	// In "5 Mar 10:30" and "5 Mar, 10 am" the number after the month is no year.
	_, isClock := clockAt(s, skip(s, at, "'’"))
	if year := fullYear(last); year != 0 && (last.count == 4 || isClock == 0 && endsPhrase(s, last.end)) {
		if clashes {
			return dateSpelling{match: Ambiguous}, last.end
		}
		return whole(year, int(name.month), first.value), afterYear(s, last.end)
	}
	return partial(name, first.value), end
}

// endsPhrase reports whether no word follows, as one does in "5 May 20 tickets".
func endsPhrase(s string, i int) bool {
	i = skip(s, i, "")
	return wordEnd(s, i) == i
}

// afterYear skips the abbreviation for "year" that Slavic languages add.
func afterYear(s string, i int) int {
	at := skip(s, i, "")
	if end := skipWord(s, at, "г года р року r"); end > at {
		return skipRune(s, end, ".")
	}
	return i
}

// afterMonth reads the rest of "March 5th, 2024", "March 5" and "March 2024".
func afterMonth(s string, name monthName, first digitRun) (dateSpelling, int) {
	if first.count == 4 {
		if whole(first.value, 1, 1).match == No {
			return dateSpelling{}, 0
		}
		return partial(name, 1), first.end
	}
	end := afterDay(s, first)
	if r, _ := runeAt(s, end); isWordRune(r) {
		return dateSpelling{}, 0
	}
	at := skip(s, end, ".,-/'’")
	year := digitsAt(s, at)
	if year.count == 4 || year.count == 2 && strings.ContainsAny(s[end:at], "'’") {
		return whole(fullYear(year), int(name.month), first.value), year.end
	}
	return partial(name, first.value), end
}
