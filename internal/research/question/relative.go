package question

import (
	"strings"
	"time"
)

// relativeAt reads dates that depend on today. "Last week" is the calendar's,
// from Monday; "the last week" and "the past week" end today.
func (r *reader) relativeAt(i int) (period, bool) {
	ts, today := r.tokens, r.today()
	if shift, n := lookup(ts, i, []meaning[int]{{"today|todays|tonight|tonights", 0}, {"tomorrow|tomorrows", 1}, {"yesterday|yesterdays", -1}}); n > 0 {
		return days(today.AddDate(0, 0, shift), 1, i+n), true
	}
	if a, ok := ts.amountAt(i); ok && a.unit.dimension == "duration" {
		switch {
		case ts.at(a.end).text == "ago":
			return days(shifted(today, a, -1), 1, a.end+1), true
		case ts.at(i-1).text == "within": // either way, since posts lie behind and events ahead
			return period{start: shifted(today, a, -1), until: shifted(today, a, 1).AddDate(0, 0, 1), end: a.end}, a.unit.factor >= 86400
		}
	}
	direction, n := lookup(ts, i, []meaning[int]{{"this|current|this coming", 0}, {"last|past|previous", -1}, {"next|coming|following", 1}})
	if n == 0 {
		return period{}, false
	}
	a, counted := ts.amountAt(i + n)
	if u, length := ts.unitAt(i + n); !counted && length > 0 && (ts.at(i-1).text == "the" || ts[i].text == "past") {
		a, counted = amount{value: 1, unit: u, end: i + n + length}, true
	}
	if counted && a.unit.dimension == "duration" && direction != 0 {
		other := shifted(today, a, direction)
		if direction < 0 {
			return period{start: other, until: today.AddDate(0, 0, 1), end: a.end}, true
		}
		return period{start: today, until: other.AddDate(0, 0, 1), end: a.end}, true
	}
	return r.calendarAt(i+n, direction)
}

// calendarAt reads the "week" of "next week".
func (r *reader) calendarAt(i, direction int) (period, bool) {
	today := r.today()
	monday := today.AddDate(0, 0, -(int(today.Weekday())+6)%7+7*direction)
	first := today.AddDate(0, 0, 1-today.Day())
	switch t := r.tokens.at(i); singular(t.text) {
	case "week":
		return days(monday, 7, i+1), true
	case "weekend":
		return days(monday.AddDate(0, 0, 5), 2, i+1), true
	case "month":
		return period{start: first.AddDate(0, direction, 0), until: first.AddDate(0, direction+1, 0), end: i + 1}, true
	case "quarter":
		start := first.AddDate(0, 3*direction-(int(today.Month())-1)%3, 0)
		return period{start: start, until: start.AddDate(0, 3, 0), end: i + 1}, true
	case "year":
		return years(today.Year()+direction, 1, i+1), true
	}
	weekdays, end := r.weekdaysAt(i)
	if len(weekdays) != 1 {
		return period{}, false
	}
	ahead := (int(weekdays[0]-today.Weekday()) + 7) % 7
	if direction < 0 || direction > 0 && ahead == 0 {
		ahead += 7 * direction
	}
	p := days(today.AddDate(0, 0, ahead), 1, end)
	r.out.assume("%q was read as %s", r.textOf(i-1, end), p.start.Format(time.DateOnly))
	return p, true
}

func shifted(day time.Time, a amount, direction int) time.Time {
	const farthest = 1000 * 366
	n := int(min(a.value, farthest)) * direction
	switch whole := a.value == float64(int(a.value)) && a.value < 1000; {
	case whole && a.unit.symbol == "year":
		return day.AddDate(n, 0, 0)
	case whole && a.unit.symbol == "month":
		return day.AddDate(0, n, 0)
	}
	return day.AddDate(0, 0, int(min(a.value*a.unit.factor/86400, farthest))*direction)
}

// ageAt reads "less than 3 days old", "more than a year ago" and "older than
// 2 weeks", and returns the index after it, or 0.
func (r *reader) ageAt(i int) (Criterion, int) {
	ts := r.tokens
	c, n := lookup(ts, i, comparators)
	younger := c.op == "lt" || c.op == "lte"
	by := ts.match(i, "older than|newer than|younger than|no older than|not older than")
	if by > 0 {
		n, younger = by, ts[i].text != "older"
	}
	a, ok := ts.amountAt(i + n)
	end := ts.skip(a.end, "old|ago")
	if !ok || n == 0 || a.unit.dimension != "duration" || by == 0 && (end == a.end || c.op == roughly || c.op == "eq") {
		return Criterion{}, 0
	}
	p := days(shifted(r.today(), a, -1), 1, end)
	if younger {
		return p.bound("since"), end
	}
	return p.bound("before"), end
}

// weekdaysAt reads "Friday" or "weekends", and returns the index after it, or 0.
func (r *reader) weekdaysAt(i int) ([]time.Weekday, int) {
	i = r.tokens.skip(i, "a|the")
	name := singular(r.tokens.at(i).text)
	switch name {
	case "weekend":
		return []time.Weekday{time.Saturday, time.Sunday}, i + 1
	case "weekday":
		return []time.Weekday{time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday}, i + 1
	}
	for day := time.Sunday; day <= time.Saturday; day++ {
		if strings.EqualFold(name, day.String()) {
			return []time.Weekday{day}, i + 1
		}
	}
	return nil, 0
}
