package query

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A When is a stretch of time that a condition names. Like a date in a filter, it stands for all that it covers.
//
//	2026  2026-03  2026-03-31       a year, a month, a day
//	--03  --03-14                   a month or a day of any year
//	today  today-30  week+1         counted from the moment of judging, so that a monitor moves on;
//	weekend  month-1  year          a week starts on Monday
//	saturday  18:30                 a day of the week, a time of day
type When struct {
	Scale Scale
	// Year is 0 for any year. Month and Day are set as far as the scale needs them.
	Year, Month, Day int
	// Number is a Weekday's [time.Weekday], a Clock's minutes since midnight, or how many of its scale a Relative one is from now.
	Number   int
	Relative bool
}

// A Scale is how long a [When] lasts.
type Scale string

// The scales. The first five are also how a relative [When] is written.
const (
	Day     Scale = "today"
	Week    Scale = "week"
	Weekend Scale = "weekend"
	Month   Scale = "month"
	Year    Scale = "year"
	Weekday Scale = "weekday"
	Clock   Scale = "clock"
)

// On returns the day of t.
func On(t time.Time) When {
	return When{Scale: Day, Year: t.Year(), Month: int(t.Month()), Day: t.Day()}
}

func (w When) String() string {
	year := "-"
	if w.Year > 0 {
		year = strconv.Itoa(w.Year)
	}
	switch {
	case w.Relative && w.Number == 0:
		return string(w.Scale)
	case w.Relative:
		return fmt.Sprintf("%s%+d", w.Scale, w.Number)
	case w.Scale == Weekday:
		return strings.ToLower(time.Weekday(w.Number).String())
	case w.Scale == Clock:
		return fmt.Sprintf("%02d:%02d", w.Number/60, w.Number%60)
	case w.Scale == Month:
		return fmt.Sprintf("%s-%02d", year, w.Month)
	case w.Scale == Day:
		return fmt.Sprintf("%s-%02d-%02d", year, w.Month, w.Day)
	}
	return year
}

// Recurs reports whether it comes again each day, week or year.
func (w When) Recurs() bool { return w.Year == 0 && !w.Relative }

// Comparable reports whether both are dates, both times of day, or both days of the week.
func (w When) Comparable(other When) bool {
	isDate := func(w When) bool { return w.Scale != Clock && w.Scale != Weekday }
	return w.Scale == other.Scale || isDate(w) && isDate(other)
}

// after reports whether it starts after the other has ended. Neither is relative.
func (w When) after(other When) bool {
	if w.Scale == Weekday {
		return w.Number > other.Number
	}
	return w.String() > other.String() && !strings.HasPrefix(w.String(), other.String())
}

// Days returns the first and the last day that a date covers. One of any year is put into the year of now.
func (w When) Days(now time.Time) (first, last time.Time) {
	first = time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC)
	if !w.Relative {
		year := w.Year
		if year == 0 {
			year = now.Year()
		}
		first = time.Date(year, time.Month(max(w.Month, 1)), max(w.Day, 1), 0, 0, 0, 0, time.UTC)
	}
	monday := first.AddDate(0, 0, 7*w.Number-(int(first.Weekday())+6)%7)
	switch w.Scale {
	case Week:
		return monday, monday.AddDate(0, 0, 6)
	case Weekend:
		return monday.AddDate(0, 0, 5), monday.AddDate(0, 0, 6)
	case Month:
		first = time.Date(first.Year(), first.Month()+time.Month(w.Number), 1, 0, 0, 0, 0, time.UTC)
		return first, first.AddDate(0, 1, -1)
	case Year:
		first = time.Date(first.Year()+w.Number, 1, 1, 0, 0, 0, 0, time.UTC)
		return first, first.AddDate(1, 0, -1)
	default:
		first = first.AddDate(0, 0, w.Number)
		return first, first
	}
}

func parseWhen(text string) (When, bool) {
	text = strings.ToLower(text)
	for day := range 7 {
		if w := (When{Scale: Weekday, Number: day}); text == w.String() {
			return w, true
		}
	}
	for _, scale := range []Scale{Day, Weekend, Week, Month, Year} {
		if offset, ok := strings.CutPrefix(text, string(scale)); ok {
			n, err := strconv.ParseInt(offset, 10, 20)
			return When{Scale: scale, Relative: true, Number: int(n)}, offset == "" || err == nil && strings.ContainsAny(offset, "+-")
		}
	}
	if t, err := time.Parse("15:04", text); err == nil {
		return When{Scale: Clock, Number: t.Hour()*60 + t.Minute()}, true
	}
	day, _, _ := strings.Cut(text, "t") // rows are compared by the day
	for layout, scale := range map[string]Scale{time.DateOnly: Day, "--01-02": Day, "2006-01": Month, "--01": Month, "2006": Year} {
		t, err := time.Parse(layout, day)
		if err != nil || t.Year() == 0 && layout[0] != '-' || day != text && layout != time.DateOnly {
			continue
		}
		w := On(t)
		if w.Scale = scale; scale != Day {
			w.Day = 0
		}
		if scale == Year {
			w.Month = 0
		}
		return w, true
	}
	return When{}, false
}
