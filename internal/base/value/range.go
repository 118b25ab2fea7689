package value

import (
	"strings"
	"time"
)

// rangeLink returns the index after the dash or the word that joins two ends of a range at s[i], or i if there is none.
func rangeLink(s string, i int) int {
	at := skip(s, i, "")
	end := skipRune(s, at, "-‐‑–—−~～〜")
	if end == at {
		end = skipWord(s, at, "to until through thru till bis à au a al tot до")
	}
	if end == at {
		return i
	}
	return skip(s, end, "")
}

// OpensRangeTop reports whether text starts with what joins the top of a range to its bottom: "– $80".
func OpensRangeTop(text string) bool { return rangeLink(text, 0) > 0 }

// FindPriceRange reads both ends of the first price in text, if that is a range
// such as "$60,000 – $80,000", "$120-150k" or "10 to 20 €".
func FindPriceRange(text string, c Convention) (bottom, top Price, ok bool) {
	bottom, span, match := FindPrice(text, c)
	if match != Yes {
		return Price{}, Price{}, false
	}
	first, _ := findNumeral(text, span.Start)
	if last, found := findNumeral(text, first.End); found && last.Start < span.End { // the ends share what follows them
		top, _, match = priceAround(text, last, c)
		return bottom, top, match == Yes && top.Amount > bottom.Amount
	}
	end := skipPeriod(text, span.End)
	at := rangeLink(text, end)
	if and := skip(text, end, ""); at == end && strings.Contains(strings.ToLower(text[:span.Start]), "between") {
		at = skip(text, skipWord(text, and, "and"), "")
	}
	last, found := findNumeral(text, at)
	if at == end || !found {
		return Price{}, Price{}, false
	}
	top, topSpan, match := priceAround(text, last, c)
	if match == No && last.Start == at { // the ends share the sign before them
		scale, _ := scaleAt(text, last.End)
		top.Amount, match = last.read(decimalInPrice(last.open, bottom.Currency, true, scale, c))
		top, topSpan = Price{scaled(top.Amount, scale), bottom.Currency}, last.Span
		if strings.HasPrefix(text[skip(text, last.End, ""):], "%") {
			match = No
		}
	}
	return bottom, top, match == Yes && topSpan.Start <= at && top.Amount > bottom.Amount
}

// skipPeriod skips the "/hr" of "$20/hr - $30/hr".
func skipPeriod(s string, i int) int {
	at := skip(s, i, "")
	if slash := skipRune(s, at, "/"); slash > at {
		return wordEnd(s, skip(s, slash, ""))
	}
	return i
}

// opensRange reports whether a bare number is the bottom of a range whose top starts at s[top]. With
// spaces around the link it must open the text, since "Pack of 2 - 15 €" is no range.
func opensRange(s string, bottom numeral, top int) bool {
	_, end := scaleAt(s, bottom.End)
	if !bottom.valid || end >= top || rangeLink(s, end) != top || !startsToken(s, bottom.Start) {
		return false
	}
	lead := strings.ToLower(trim(s[:bottom.Start]))
	return skipRune(s, end, "-–") == top || lead == "" || strings.HasSuffix(lead, ":") || listed("from von de da van от", lead)
}

// FindDateRange reads both ends of the first date in text, if that is a range such as
// "10 Jan 2026 – 20 Sep 2026", "January 10 – September 20, 2026" or "5 May 2026, 6:00 - 8:00 pm".
func FindDateRange(text string, c Convention) (start, end Date, ok bool) {
	first, span := findDate(text)
	if first.match != Yes {
		return datesSharingYear(text, span, c)
	}
	start, match := first.read(c)
	if match != Yes {
		return Date{}, Date{}, false
	}
	if at := rangeLink(text, span.End); at > span.End {
		rest := text[at:]
		end, next, match := FindDate(rest, c)
		if match == Yes && (next.Start == 0 || isWeekday(rest[:skipBack(rest, next.Start, ".,")])) {
			return start, end, end.Time.After(start.Time)
		}
	}
	return hoursOfDay(text, start, span.End)
}

// datesSharingYear reads a range whose start, at span, leaves its year, or its month too, to the other end.
func datesSharingYear(text string, span Span, c Convention) (start, end Date, ok bool) {
	if span.End == 0 {
		return Date{}, Date{}, false
	}
	opening := text[span.Start:span.End]
	day := digitsAt(opening, 0)
	dayEnd := skipRune(opening, day.end, ".")
	if second := rangeLink(opening, dayEnd); day.count > 0 && second > dayEnd { // 5-7 March 2024
		end, _, match := FindDate(opening[second:], c)
		start = Date{Time: time.Date(end.Time.Year(), end.Time.Month(), day.value, 0, 0, 0, 0, time.UTC)}
		return start, end, match == Yes && day.value > 0 && start.Time.Before(end.Time)
	}
	at := rangeLink(text, span.End)
	if at == span.End {
		return Date{}, Date{}, false
	}
	end, next, match := FindDate(text[at:], c)
	if match != Yes { // March 5-7, 2024
		end, next, match = FindDate(opening[:wordEnd(opening, 0)]+" "+text[at:], c)
	}
	if match != Yes || next.Start > 0 {
		return Date{}, Date{}, false
	}
	start, match = ParseDate(opening+" "+end.Time.Format("2006"), c)
	if start.Time.After(end.Time) {
		start.Time = start.Time.AddDate(-1, 0, 0)
	}
	return start, end, match == Yes
}

// hoursOfDay reads the range of hours that follows a day, or goes on from its time, at s[i].
func hoursOfDay(s string, start Date, i int) (_, end Date, ok bool) {
	const halfDay = 12 * time.Hour
	midnight := time.Date(start.Time.Year(), start.Time.Month(), start.Time.Day(), 0, 0, 0, 0, start.Time.Location())
	borrows := !start.HasTime // the 6:00 of "6:00 - 8:00 pm" takes its half of the day from the end
	if borrows {
		at := skip(s, i, ",-–—|@·•")
		hour := digitsAt(s, skip(s, skipWord(s, at, "at from"), ""))
		minute := digitsAt(s, skipRune(s, hour.end, ":"))
		if hour.count == 0 || hour.value > 12 || minute.value > 59 {
			return Date{}, Date{}, false
		}
		start.Time, start.HasTime = midnight.Add(time.Duration(hour.value%12*60+minute.value)*time.Minute), true
		i = minute.end
	}
	at := rangeLink(s, i)
	until, after := clockAt(s, at)
	if at == i || after == 0 {
		return Date{}, Date{}, false
	}
	end = start
	end.Time = midnight.Add(time.Duration(until.seconds) * time.Second)
	if borrows && end.Time.Sub(start.Time) > halfDay {
		start.Time = start.Time.Add(halfDay)
	}
	if !end.Time.After(start.Time) {
		end.Time = end.Time.AddDate(0, 0, 1)
	}
	return start, end, true
}

// FindDay returns the place of the first day or range of days in text, with
// its weekday and without its time. The span is empty if there is none.
func FindDay(text string) Span {
	for from := 0; ; {
		d, span := findDay(text[from:])
		span = Span{span.Start + from, span.End + from}
		if d.match == No {
			return Span{}
		}
		from = span.End
		if monthOfYear := d.match == Ambiguous && digitsAt(text, nextDigit(text, span.Start)).count == 4; monthOfYear {
			continue
		}
		if at := rangeLink(text, span.End); at > span.End {
			next, end := findDay(text[at:])
			if next.match != No && end.Start == 0 {
				span.End = at + end.End
			} else if _, _, ok := datesSharingYear(text, span, Convention{}); ok && d.match == Ambiguous {
				span.End = digitsAt(text, skip(text, digitsAt(text, at).end, ",")).end // March 5-7, 2024
			}
		}
		weekdayEnd := skipBack(text, span.Start, ".,")
		if start := wordStart(text, weekdayEnd); isWeekday(text[start:weekdayEnd]) {
			span.Start = start
		}
		return span
	}
}

// FindHours returns the place of the first time of day or range of hours in text. The span is empty if there is none.
func FindHours(text string) Span {
	for i := nextDigit(text, 0); i >= 0; i = nextDigit(text, digitsAt(text, i).end) {
		if r, _ := runeBefore(text, i); !startsToken(text, i) || r == ':' || r == '/' || r == '.' {
			continue
		}
		_, end := clockAt(text, i)
		linkFrom := end
		if end == 0 { // the 6:00 of "6:00 - 8:00 pm", or the 6 of "6-8 pm"
			hour := digitsAt(text, i)
			linkFrom = digitsAt(text, skipRune(text, hour.end, ":")).end
			if hour.value > 12 || skipRune(text, hour.end, ":-–") == hour.end {
				continue
			}
		}
		if at := rangeLink(text, linkFrom); at > linkFrom {
			if _, until := clockAt(text, at); until > 0 {
				end = until
			}
		}
		if end > 0 {
			return Span{i, end}
		}
	}
	return Span{}
}
