package question

import (
	"slices"
	"time"
)

// A period is the days from start up to, but without, until.
type period struct {
	start, until time.Time
	anyYear      bool // "March": the year is a stand-in
	yearOnly     bool
	ambiguous    bool // 03/04/2025
	end          int  // the index of the token after it
}

var dateLinks = []meaning[string]{
	{"in|on|during|from|for|of|within|over|at|=|==|is", "in"},
	{"after|later than|newer than|more recent than|post|>", "after"},
	{"since|on or after|in or after|starting|starting from|as of|>=|≥|no earlier than|not earlier than|no older than|not older than", "since"},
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
	if days, to := r.weekdaysAt(i + n); to > 0 && op == "in" || to > 0 && n == 0 && (r.lastIs(Date) || len(r.phrase) == 0 && r.inEntity() && !ts[i].is("weekend|a|the") || r.phrase.last().plural()) {
		if c.Weekdays = days; len(days) == 1 && !ts[to-1].plural() {
			r.out.assume("%q was read as any %s", ts[to-1].raw, days[0])
		}
		return c, to, true
	}
	if age, to := r.ageAt(i); to > 0 {
		return age, to, true
	}
	p, ok := r.periodAt(ts.skip(i+n, "the|year|month of"), n > 0 || r.joiner != "" && r.lastIs(Date))
	switch {
	case !ok && ts.match(i+n, "past|the past") > 0 && (n > 0 || r.inEntity() && len(r.phrase) == 0):
		return period{start: today}.bound("before"), i + n + ts.match(i+n, "past|the past"), true
	case !ok, p.yearOnly && n == 0 && r.inName():
		return c, 0, false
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

// inName reports whether a number here would continue a name, as in "RTX 2080".
func (r *reader) inName() bool {
	last := r.phrase.last()
	return last.kind != end && !last.is("year|"+verbs) && (last.proper() || !last.plural())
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
