package question

import (
	"strconv"
	"strings"
	"time"

	"errand/internal/base/value"
)

func (r *reader) today() time.Time { return r.now.Truncate(24 * time.Hour) }

func days(start time.Time, n, end int) period {
	return period{start: start, until: start.AddDate(0, 0, n), end: end}
}

// periodAt reads a date or a stretch of dates. Words that are often no date, such as "may", need to be expected.
func (r *reader) periodAt(i int, expected bool) (period, bool) {
	if p, ok := r.relativeAt(i); ok {
		return p, true
	}
	ts := r.tokens
	t, next := ts.at(i), ts.at(i+1)
	if p, ok := r.writtenAt(i); ok {
		return p, true
	}
	if month, ok := monthOf(t); ok {
		return r.monthAt(i, month, expected)
	}
	if part, n := lookup(ts, i, partsOfYear); n > 0 {
		at := ts.skip(i+n, "of")
		year, ok := ts.yearAt(at)
		if ok && t.is(seasons) {
			r.out.assume("%q was read as the three months from %s", t.raw, part.first)
		}
		return months(year, part.first, part.months, at+1), ok
	}
	n, err := strconv.Atoi(t.text)
	at := ts.skip(i+1, "st|nd|rd|th|of")
	switch month, hasMonth := monthOf(ts.at(at)); {
	case err != nil:
		return period{}, false
	case hasMonth && n >= 1 && n <= 31 && (expected || ts[at].text != "may"):
		return r.day(month, n, at+1), true
	case next.text == "s" && next.glued && n%10 == 0, next.is("'|’") && ts.at(i+2).text == "s":
		if n < 30 {
			n += 2000
		} else if n < 100 {
			n += 1900
		}
		return years(n, 10, ts.skip(i+1, "'|’")+1), n >= 1500 && n <= 2100 && (len(t.text) == 4 || ts.at(i-1).is("the|'|’") || len(r.phrase) == 0)
	case ts.at(at).text == "century" && n >= 1 && n <= 21:
		return years((n-1)*100, 100, at+1), true
	}
	year, ok := ts.yearAt(i)
	if m, err := strconv.Atoi(ts.at(i + 2).text); ok && next.text == "-" && err == nil && len(ts[i+2].text) == 2 && m >= 1 && m <= 12 {
		return months(year, time.Month(m), 1, i+3), true
	}
	p := years(year, 1, i+1)
	p.yearOnly = true
	return p, ok
}

type partOfYear struct {
	first  time.Month
	months int
}

var partsOfYear = []meaning[partOfYear]{
	{"h1|first half", partOfYear{time.January, 6}},
	{"h2|second half", partOfYear{time.July, 6}},
	{"q1|first quarter", partOfYear{time.January, 3}},
	{"q2|second quarter", partOfYear{time.April, 3}},
	{"q3|third quarter", partOfYear{time.July, 3}},
	{"q4|fourth quarter", partOfYear{time.October, 3}},
	{"spring", partOfYear{time.March, 3}},
	{"summer", partOfYear{time.June, 3}},
	{"autumn|fall", partOfYear{time.September, 3}},
}

func months(year int, first time.Month, n, end int) period {
	start := time.Date(year, first, 1, 0, 0, 0, 0, time.UTC)
	return period{start: start, until: start.AddDate(0, n, 0), end: end}
}

func years(first, n, end int) period { return months(first, time.January, 12*n, end) }

// yearAt reads four digits that measure and count nothing.
func (ts tokens) yearAt(i int) (int, bool) {
	a, ok := ts.amountAt(i)
	if _, high, isRange := ts.rangeAt(i, rangeMarks+"|and"); isRange && high.unit != (unit{}) {
		return 0, false
	}
	noun := ts.skip(i+1, "+|or more|or fewer|or less")
	f, _ := ts.fieldAt(noun)
	counts := f.sort == counted && ts[noun].plural()
	suffixed := ts.at(i+1).glued && ts[i+1].kind == word
	plain := ok && ts[i].kind == digits && len(ts[i].text) == 4 && a.end == i+1 && !counts && !suffixed
	return int(a.value), plain && a.value >= 1500 && a.value <= 2100
}

// writtenAt reads a whole date in digits.
func (r *reader) writtenAt(i int) (period, bool) {
	ts := r.tokens
	n := 1
	if ts.at(i+1).is("-|/") && ts.at(i+3).text == ts[i+1].text && ts.at(i+4).kind == digits {
		n = 5
	}
	if ts.at(i).kind != digits {
		return period{}, false
	}
	date, match := value.ParseDate(ts[i:i+n].String(), value.Convention{})
	p := days(date.Time, 1, i+n)
	p.ambiguous = match == value.Ambiguous
	return p, match != value.No
}

func monthOf(t token) (time.Month, bool) {
	for m := time.January; m <= time.December && t.kind == word && len(t.text) >= 3; m++ {
		if name := strings.ToLower(m.String()); t.text == name || t.text == name[:3] || t.text == "sept" && m == time.September {
			return m, true
		}
	}
	return 0, false
}

// monthAt reads "May", "May 2024", "May 5th, 2024" and "May 5-7".
func (r *reader) monthAt(i int, month time.Month, expected bool) (period, bool) {
	ts := r.tokens
	at := ts.skip(i+1, ".|of")
	if year, ok := ts.yearAt(ts.skip(at, ",")); ok {
		return months(year, month, 1, ts.skip(at, ",")+1), true
	}
	if day, err := strconv.Atoi(ts.at(at).text); err == nil && day >= 1 && day <= 31 {
		at = ts.skip(at+1, "st|nd|rd|th")
		_, otherMonth := monthOf(ts.at(at + 2))
		if last, err := strconv.Atoi(ts.at(at + 1).text); err == nil && ts[at].is(rangeMarks+"|and") && last > day && last <= 31 && !otherMonth {
			p := r.day(month, last, ts.skip(at+2, "st|nd|rd|th"))
			p.start = p.start.AddDate(0, 0, day-last)
			return p, true
		}
		return r.day(month, day, at), true
	}
	p := months(r.now.Year(), month, 1, i+1)
	p.anyYear = true
	if n := ts.match(at, "this year|last year|next year"); n > 0 {
		year, _ := r.relativeAt(at)
		p = months(year.start.Year(), month, 1, at+n)
	}
	name := ts.at(i+1).proper() && r.content(i+1) // June Carter
	return p, !name && (expected || len(r.phrase) == 0 && ts[i].text != "may" && len(ts[i].text) > 3)
}

// day reads the year, if there is one at i, of a day.
func (r *reader) day(month time.Month, day, i int) period {
	year, ok := r.tokens.yearAt(r.tokens.skip(i, ","))
	if ok {
		i = r.tokens.skip(i, ",") + 1
	} else {
		year = r.now.Year()
	}
	p := days(time.Date(year, month, day, 0, 0, 0, 0, time.UTC), 1, i)
	p.anyYear, p.ambiguous = !ok, p.start.Day() != day
	return p
}
