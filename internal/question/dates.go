package question

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"errand/internal/value"
)

// A period is the days from start up to, but without, until.
type period struct {
	start, until time.Time
	anyYear      bool // "March": the year is a stand-in
	yearOnly     bool
	instant      bool // "3 days ago"
	ambiguous    bool // 03/04/2025
	end          int  // the index of the token after it
}

var dateLinks = []meaning[string]{
	{"in|on|during|from|for|of|within|over|at|=|==|is", "in"},
	{"after|later than|newer than|more recent than|post|>", "after"},
	{"since|on or after|in or after|starting|starting from|starting in|as of|>=|≥|no earlier than|not earlier than|no older than|not older than", "since"},
	{"before|earlier than|older than|prior to|pre|<", "before"},
	{"until|till|through|by|up to|up until|on or before|in or before|<=|≤|no later than|not later than", "until"},
	{"between", "between"},
}

var dateEndings = []meaning[string]{
	{"or later|or newer|or after|and later|and newer|and after|onwards|onward|+", "since"},
	{"or earlier|or older|or before|and earlier|and older|and before", "until"},
}

func (r *reader) date() bool {
	c, to, ok := r.dateAt(r.i)
	if !ok {
		return false
	}
	named, _ := r.phrase.trailingField()
	if named.sort != 0 && named.sort != dated && named.sort != textual && !r.inEntity() || named.name == priceField {
		if _, isAmount := r.tokens.amountAt(to - 1); isAmount && r.tokens[to-1].kind == digits && r.tokens.at(to-2).text != "-" {
			return false // "priced between 1900 and 2000"
		}
	}
	if r.inEntity() && !slices.ContainsFunc(r.phrase, token.plural) && r.content(to) && named.sort != dated {
		c.Text = r.textOf(r.i, to) // "upcoming events"
		r.push(c)
		r.i = to
		return true
	}
	r.names = false
	if f := r.cutField(func(f field) bool { return f.sort == dated }); c.Kind == Date && f.name != dateField {
		c.Field = f.name
	}
	r.dropVerb()
	r.flush()
	if r.joiner == "or" && r.lastIs(Date) && r.kind == "" && !r.not {
		r.not = r.previous.not != r.previous.negates
	}
	r.add(c, to)
	return true
}

func (r *reader) dateAt(i int) (c Criterion, to int, ok bool) {
	ts := r.tokens
	today := r.today()
	c.Kind = Date
	if n := ts.match(i, "upcoming|future|forthcoming|in the future|coming up"); n > 0 && !ts[i].proper() || n > 0 && i == 0 {
		c.From = today.Format(time.DateOnly)
		return c, i + n, true
	}
	if f, _ := r.phrase.trailingField(); f.sort == dated {
		i = ts.skip(i, "is|was|:")
	}
	op, n := lookup(ts, i, dateLinks)
	if days, to := r.weekdaysAt(i + n); to > 0 && op == "in" || to > 0 && n == 0 && r.lastIs(Date) {
		c.Weekdays = days
		return c, to, true
	}
	if age, ok := r.ageAt(i); ok {
		return age.bound(map[bool]string{true: "since", false: "before"}[age.instant]), age.end, true
	}
	p, ok := r.periodAt(ts.skip(i+n, "the|year|month of"), n > 0 || r.joiner != "" && r.lastIs(Date))
	switch {
	case !ok && ts.match(i+n, "past|the past") > 0 && (n > 0 || r.inEntity() && len(r.phrase) == 0):
		return period{start: today}.bound("before"), i + n + ts.match(i+n, "past|the past"), true
	case !ok, p.yearOnly && n == 0 && len(r.phrase) > 0 && !ts.at(i-1).is("year") && !(r.phrase.last().is(verbs) || r.phrase.last().plural() && !r.phrase.last().proper()):
		return c, 0, false // "RTX 2080"
	}
	marks := rangeMarks + "|until|through|till"
	if op == "between" {
		marks += "|and"
	}
	if m := ts.match(p.end, marks); m > 0 {
		if last, ok := r.periodAt(ts.skip(p.end+m, "the"), true); ok {
			p, op = span(p, last), "in"
		}
	}
	if ending, m := lookup(ts, p.end, dateEndings); m > 0 {
		if _, another := r.periodAt(p.end+m, true); !another {
			op, p.end = ending, p.end+m
		}
	}
	switch {
	case op == "between" && p.yearOnly:
		return c, 0, false
	case p.ambiguous || op == "between" || !p.until.After(p.start):
		return Criterion{Kind: Unclear}, p.end, true
	case p.anyYear && op != "in" && op != "":
		if op == "since" && p.start.After(today) {
			p.start = p.start.AddDate(-1, 0, 0)
		}
		p.anyYear = false
		r.out.assume("%q names no year, so %d was assumed", r.textOf(i, p.end), p.start.Year())
	}
	return p.bound(op), p.end, true
}

// span joins two periods. The first borrows the year of the second: "March to May 2024".
func span(first, last period) period {
	switch {
	case first.anyYear && !last.anyYear:
		if first.start = first.start.AddDate(last.start.Year()-first.start.Year(), 0, 0); first.start.After(last.start) {
			first.start = first.start.AddDate(-1, 0, 0)
		}
	case last.anyYear && !first.anyYear:
		last.until, last.anyYear = last.until.AddDate(first.start.Year()-last.start.Year(), 0, 0), false
	}
	last.start, last.ambiguous = first.start, first.ambiguous || last.ambiguous
	return last
}

func (p period) bound(op string) Criterion {
	layout := time.DateOnly
	if p.anyYear {
		layout = "--01-02"
	}
	first, last := p.start.Format(layout), p.until.AddDate(0, 0, -1).Format(layout)
	if p.anyYear && last == "--02-28" && p.start.Day() == 1 {
		last = "--02-29"
	}
	switch op {
	case "after":
		return Criterion{Kind: Date, From: p.until.Format(layout)}
	case "since":
		return Criterion{Kind: Date, From: first}
	case "before":
		return Criterion{Kind: Date, To: p.start.AddDate(0, 0, -1).Format(layout)}
	case "until":
		return Criterion{Kind: Date, To: last}
	}
	return Criterion{Kind: Date, From: first, To: last}
}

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
	n, err := strconv.Atoi(t.text)
	at := ts.skip(i+1, "st|nd|rd|th|of")
	month, hasMonth := monthOf(ts.at(at))
	switch year, hasYear := ts.yearAt(ts.skip(i+1, "of")); {
	case t.is("q1|q2|q3|q4") && hasYear:
		start := time.Date(year, time.Month(3*int(t.text[1]-'1')+1), 1, 0, 0, 0, 0, time.UTC)
		return period{start: start, until: start.AddDate(0, 3, 0), end: ts.skip(i+1, "of") + 1}, true
	case err != nil:
		return period{}, false
	case hasMonth && n >= 1 && n <= 31 && (expected || ts[at].text != "may"):
		return r.day(month, n, at+1), true
	case next.text == "s" && next.glued && n%10 == 0, next.is("'|’") && ts.at(i+2).text == "s":
		if n < 100 {
			n += map[bool]int{true: 2000, false: 1900}[n < 30]
		}
		return years(n, 10, ts.skip(i+1, "'|’")+1), n >= 1500 && n <= 2100 && (len(t.text) == 4 || ts.at(i-1).is("the|'|’") || len(r.phrase) == 0)
	case ts.at(at).text == "century" && n >= 1 && n <= 21:
		return years((n-1)*100, 100, at+1), true
	}
	year, ok := ts.yearAt(i)
	if m, err := strconv.Atoi(ts.at(i + 2).text); ok && next.text == "-" && err == nil && len(ts[i+2].text) == 2 && m >= 1 && m <= 12 {
		start := time.Date(year, time.Month(m), 1, 0, 0, 0, 0, time.UTC)
		return period{start: start, until: start.AddDate(0, 1, 0), end: i + 3}, true
	}
	p := years(year, 1, i+1)
	p.yearOnly = true
	return p, ok
}

func years(first, n, end int) period {
	start := time.Date(first, 1, 1, 0, 0, 0, 0, time.UTC)
	return period{start: start, until: start.AddDate(n, 0, 0), end: end}
}

// yearAt reads four digits that measure and count nothing.
func (ts tokens) yearAt(i int) (int, bool) {
	a, ok := ts.amountAt(i)
	if _, high, isRange := ts.rangeAt(i, rangeMarks+"|and"); isRange && high.unit != (unit{}) {
		return 0, false
	}
	noun := ts.skip(i+1, "+|or more|or fewer|or less")
	f, _ := ts.fieldAt(noun)
	return int(a.value), ok && len(ts[i].text) == 4 && ts[i].kind == digits && a.end == i+1 && a.value >= 1500 && a.value <= 2100 &&
		(f.sort != counted || !ts[noun].plural()) && !(ts.at(i+1).glued && ts[i+1].kind == word)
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
		start := time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
		return period{start: start, until: start.AddDate(0, 1, 0), end: ts.skip(at, ",") + 1}, true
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
	start := time.Date(r.now.Year(), month, 1, 0, 0, 0, 0, time.UTC)
	p := period{start: start, until: start.AddDate(0, 1, 0), anyYear: true, end: i + 1}
	if n := ts.match(at, "this year|last year|next year"); n > 0 {
		year, _ := r.relativeAt(at)
		shift := year.start.Year() - start.Year()
		p = period{start: start.AddDate(shift, 0, 0), until: p.until.AddDate(shift, 0, 0), end: at + n}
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
