package english

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"errand/internal/research/query"
)

// A number outside these is no year.
const earliestYear, latestYear = 1400, 2100

// takePeriod reads a date that has no preposition.
func (r *reader) takePeriod(c *cursor) (period, bool) {
	for _, take := range []func(*cursor) (period, bool){takeRelative, takeTime, takeCalendar, takePartOfYear} {
		for _, article := range []bool{false, true} {
			n := *c
			if article && !n.take("the") {
				continue
			}
			if p, ok := take(&n); ok {
				*c = n
				return p, true
			}
		}
	}
	return period{}, false
}

// takeNext reads a later date of a list or a range, which may be a bare day: "March 5 and 20".
func (r *reader) takeNext(c *cursor, before period) (period, bool) {
	if p, ok := r.takePeriod(c); ok {
		return p, true
	}
	n, next := *c, before.last
	n.take("the")
	day, ok := n.takeDay()
	if !ok || next.Scale != query.Day || next.Relative || r.content(n.peek(0)) {
		return period{}, false
	}
	next.Day, next.Year = day, cmp.Or(n.takeYear(), next.Year)
	*c = n
	return at(next), exists(next)
}

func takeRelative(c *cursor) (period, bool) {
	if days, ok := takeOne(c, []choice[int]{{"yesterday|yesterdays", -1}, {"today|todays|tonight", 0}, {"tomorrow|tomorrows", 1}}); ok {
		return at(daysFromNow(days)), true
	}
	if c.take("upcoming") {
		return period{first: daysFromNow(0)}, true
	}
	rolling := c.peek(-1).is("the") || c.peek(0).is("past")
	step, ok := takeOne(c, []choice[int]{{"last|past|previous", -1}, {"this", 0}, {"next|coming", 1}})
	if !ok {
		return period{}, false
	}
	if c.peek(1).is("of") { // "the last week of March" is not relative
		return period{}, false
	}
	unit := query.Scale(strings.TrimSuffix(c.peek(0).text, "s"))
	if unit == query.Weekend || !rolling && slices.Contains([]query.Scale{query.Week, query.Month, query.Year}, unit) {
		c.at++
		return at(query.When{Scale: unit, Relative: true, Number: step}), true
	}
	days, ok := c.takeDays(true)
	return period{first: daysFromNow(min(0, step*days)), last: daysFromNow(max(0, step*days))}, ok && step != 0
}

func takeTime(c *cursor) (period, bool) {
	weekday := func(d time.Weekday) query.When { return query.When{Scale: query.Weekday, Number: int(d)} }
	inName := c.peek(0).proper() && c.peek(1).proper() && c.peek(0).is("morning|afternoon|evening|weekend")
	if inName || c.match("weekend of") > 0 { // the weekend of a date is no day of the week
		return period{}, false
	}
	afterDay := strings.HasSuffix(c.peek(-1).text, "day")
	if p, ok := takeOne(c, []choice[period]{
		{"morning|mornings", period{first: clock(0, 0), last: clock(11, 59), needsLink: !c.peek(1).plural() && !afterDay}},
		{"afternoon|afternoons", period{first: clock(12, 0), last: clock(16, 59)}},
		{"evening|evenings", period{first: clock(17, 0), last: clock(23, 59), needsLink: !generic(c.peek(1).text) && !afterDay}},
		{"noon|midday", at(clock(12, 0))},
		{"weekend|weekends|a weekend", period{first: weekday(time.Saturday), last: weekday(time.Sunday)}},
		{"weekday|weekdays|a weekday", period{first: weekday(time.Monday), last: weekday(time.Friday)}},
	}); ok {
		return p, true
	}
	c.take("a")
	text := strings.NewReplacer(" ", "", ".", "").Replace(c.peek(0).text)
	for _, layout := range []string{"3pm", "3:04pm", "15:04"} {
		eitherHalf := len(text) == len("7:30") && layout == "15:04" // of the day
		if t, err := time.Parse(layout, text); err == nil && !eitherHalf {
			c.at++
			return at(clock(t.Hour(), t.Minute())), true
		}
	}
	if w := query.Read(strings.TrimSuffix(text, "s")).When; w != nil && w.Scale == query.Weekday && !c.peek(-1).is("black|cyber") {
		c.at++
		// The weekday of "Monday, March 14" adds nothing.
		n := *c
		n.take(",")
		if p, ok := takeCalendar(&n); ok && p.first.Scale == query.Day {
			*c = n
			return p, true
		}
		return at(*w), true
	}
	return period{}, false
}

func (c *cursor) takeMonth() int {
	text := c.peek(0).text
	for month := time.January; month <= time.December && c.peek(0).kind == word; month++ {
		if name := strings.ToLower(month.String()); text == name || text == name[:3] || text == "sept" && month == time.September {
			if c.at++; text != name && c.peek(1).kind == figure {
				c.take(".")
			}
			return int(month)
		}
	}
	return 0
}

func (c *cursor) takeYear() int {
	n := *c
	n.take(",|of")
	year, ok := n.peek(0).integer()
	if !ok || year < earliestYear || year > latestYear {
		return 0
	}
	c.at = n.at + 1
	return year
}

var ordinals = strings.Fields("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth")

// takeDay reads "14", "14th" or "fourteenth".
func (c *cursor) takeDay() (int, bool) {
	t := c.peek(0)
	day, err := strconv.Atoi(strings.TrimRight(t.text, "stndrh"))
	if err != nil {
		tens, units, _ := strings.Cut(t.text, "-")
		day = max(slices.Index(ordinals, t.text)+1, 0)
		if n := slices.Index(ordinals[:9], units); n >= 0 {
			day = smallNumber(tens) + n + 1
		} else if t.text == "thirtieth" {
			day = 30
		}
	}
	if day < 1 || day > 31 {
		return 0, false
	}
	if c.at++; day%10 == 0 && slices.Contains(ordinals[:9], c.peek(0).text) { // "twenty first", whose twenty is in digits by now
		day += slices.Index(ordinals, c.peek(0).text) + 1
		c.at++
	}
	return day, true
}

// takeDayRange reads a day, or days such as "14-16".
func (c *cursor) takeDayRange() (first, last int) {
	if f := c.peek(0).figure; f.High > f.Number && f.High <= 31 && f.Number >= 1 && f.Unit.Symbol == "" {
		c.at++
		return int(f.Number), int(f.High)
	}
	day, _ := c.takeDay()
	return day, day
}

// takeCalendar reads "2026-03-14", "March 14-16, 2026", "14 March" and "March 2026".
func takeCalendar(c *cursor) (period, bool) {
	if t := c.peek(0); t.kind == word && stampPattern().MatchString(t.text) {
		c.at++
		return stamp(t.text)
	}
	first, last := c.takeDayRange()
	if first > 0 {
		c.take("of")
	}
	month := c.takeMonth()
	if n := *c; month == 0 && first > 0 && n.take("and|or|to|through") { // "the 10th to the 15th of June"
		if n.take("the"); n.peek(0).kind != word || n.peek(1).is("of") {
			later, _ := n.takeDayRange()
			if n.take("of"); later > first {
				month = n.takeMonth()
			}
		}
	}
	if month == 0 {
		return period{}, false
	}
	if first == 0 {
		n := *c
		n.take("the")
		if first, last = n.takeDayRange(); first > 0 {
			*c = n
		}
	}
	p := at(query.When{Scale: query.Month, Month: month, Year: c.takeYear()})
	if p.needsLink = first == 0 && p.first.Year == 0 && !generic(c.peek(0).text); first > 0 {
		p.first.Scale, p.first.Day, p.last.Scale, p.last.Day = query.Day, first, query.Day, last
	}
	return p, exists(p.first) && exists(p.last)
}

func exists(w query.When) bool { return query.Read(w.String()).When != nil }

// stamp reads a date in digits, unless it could be two.
func stamp(text string) (period, bool) {
	if w := query.Read(text).When; w != nil && w.Year > 0 {
		return at(*w), true
	}
	text = strings.ReplaceAll(text, ".", "/")
	monthFirst, errMonth := time.Parse("1/2/2006", text)
	dayFirst, errDay := time.Parse("2/1/2006", text)
	switch {
	case errMonth == nil && (errDay != nil || monthFirst.Equal(dayFirst)):
		return at(query.On(monthFirst)), true
	case errDay == nil && errMonth != nil:
		return at(query.On(dayFirst)), true
	}
	return period{}, false
}

// takePartOfYear reads "2024", "2020-2023", "the 1950s", "Q2 2026" and "the first half of 2018".
func takePartOfYear(c *cursor) (period, bool) {
	years := func(first, last int) period {
		return period{first: query.When{Scale: query.Year, Year: first}, last: query.When{Scale: query.Year, Year: last}}
	}
	c.take("the year")
	t := c.peek(0)
	decade, err := strconv.Atoi(strings.TrimSuffix(t.text, "s"))
	inFull, short := decade >= earliestYear && decade <= latestYear, decade >= 30 && decade < 100 // "the 20s" are of two centuries
	if err == nil && t.kind == word && decade%10 == 0 && (inFull || short) {
		if c.at++; decade < 100 {
			decade += 1900
		}
		return years(decade, decade+9), true
	}
	if f := t.figure; f.Number >= earliestYear && f.High <= latestYear && f.High > f.Number && f.Unit.Symbol == "" && !strings.Contains(t.text, ",") {
		c.at++
		p := years(int(f.Number), int(f.High))
		p.needsLink = true
		return p, true
	}
	months, isPart := takeOne(c, []choice[[2]int]{
		{"first quarter", [2]int{1, 3}}, {"second quarter", [2]int{4, 6}}, {"third quarter", [2]int{7, 9}}, {"fourth quarter|last quarter", [2]int{10, 12}},
		{"first half", [2]int{1, 6}}, {"second half", [2]int{7, 12}},
	})
	if quarter := slices.Index([]string{"q1", "q2", "q3", "q4"}, t.text); quarter >= 0 {
		c.at, months, isPart = c.at+1, [2]int{3*quarter + 1, 3*quarter + 3}, true
	}
	if t.kind != figure && !isPart {
		return period{}, false
	}
	year := c.takeYear()
	if isPart {
		return period{first: query.When{Scale: query.Month, Year: year, Month: months[0]}, last: query.When{Scale: query.Month, Year: year, Month: months[1]}}, year > 0
	}
	p := years(year, year)
	p.needsLink = true
	return p, year > 0
}
