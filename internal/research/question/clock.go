package question

import (
	"strconv"
	"strings"
)

// A time of day is compared as a number of hours, in the page's own time zone.
const clockField = "time of day"

// clockAt reads "6pm", "6:30 p.m.", "18:00" and "noon", and returns the index after it, or 0.
func (ts tokens) clockAt(i int) (hours float64, end int) {
	if ts.at(i).is("noon|midday") {
		return 12, i + 1
	}
	hour, err := strconv.Atoi(ts.at(i).text)
	minute, end := 0, i+1
	if ts.at(end).text == ":" && len(ts.at(end+1).text) == 2 && ts[end+1].glued && err == nil {
		minute, err = strconv.Atoi(ts[end+1].text)
		end += 2
	}
	switch half := ts.at(end); {
	case err != nil || hour > 23 || minute > 59 || ts.at(i-1).text == ":" && ts[i].glued:
		return 0, 0
	case half.is("am|pm") && hour <= 12:
		if hour, end = hour%12, end+1; half.text == "pm" {
			hour += 12
		}
	case end == i+1:
		return 0, 0
	}
	return float64(hour) + float64(minute)/60, end
}

var clockLinks = []meaning[string]{
	{"after|later than", "gt"}, {"from|at or after", "gte"}, {"before|earlier than", "lt"}, {"by|until|at or before", "lte"}, {"at", "eq"}, {"between", "between"},
}

var partsOfDay = []meaning[Bounds]{
	{"morning|mornings", Bounds{Lt: new(12.0)}},
	{"afternoon|afternoons", Bounds{Gte: new(12.0), Lt: new(17.0)}},
	{"evening|evenings", Bounds{Gte: new(17.0)}},
}

// partOfDay reads "in the evening", and "morning" before what takes place.
func (r *reader) partOfDay() bool {
	ts := r.tokens
	at := r.i + ts.match(r.i, "in the|during the")
	bounds, n := lookup(ts, at, partsOfDay)
	afterDay := r.lastIs(Date) && len(r.phrase) == 0 && r.kind == ""
	if n == 0 || at == r.i && !afterDay && !among(singular(ts.at(at+1).text), "event|meeting|session|class|show|concert|flight|appointment|slot") {
		return false
	}
	r.out.assume("a morning ends at noon, and an afternoon at 5pm")
	c := Criterion{Text: ts[at].raw, Kind: Number, Field: clockField, Bounds: bounds}
	if at == r.i {
		r.push(c)
		r.i++
		return true
	}
	r.cutField(func(f field) bool { return f.name == dateField })
	r.dropVerb()
	r.flush()
	r.add(c, at+1)
	return true
}

func (r *reader) clock() bool {
	ts := r.tokens
	op, n := lookup(ts, r.i, clockLinks)
	hours, to := ts.clockAt(r.i + n)
	if n == 0 || to == 0 {
		return r.partOfDay()
	}
	q := quantity{comparison: comparison{op: op}, low: amount{value: hours}, high: amount{value: hours}}
	if last, end := ts.clockAt(to + 1); end > 0 && ts[to].is("and|to|until|-") && last > hours {
		q.op, q.high.value, to = "between", last, end
	} else if op == "between" {
		return false
	} else if ending, n := lookup(ts, to, dateEndings); n > 0 {
		q.op, to = map[string]string{"since": "gte", "until": "lte"}[ending], to+n
	}
	if r.phrase.last().is("open|opened|closed|closing|close|closes|end|ends|ending|finish|finishes|finishing") { // only a start is read from a row
		r.phrase = r.phrase[:len(r.phrase)-1]
		r.i--
		r.flush()
		r.add(Criterion{Kind: Unclear}, to)
		return true
	}
	r.names = false
	r.cutField(func(f field) bool { return f.name == dateField })
	r.flush()
	r.add(q.bound(Criterion{Kind: Number, Field: clockField}), to)
	return true
}

// clocks finds when a row starts: the first time in each short fact.
func (s *sheet) clocks() (found []figure) {
	for _, f := range s.where(func(f *fact) bool { return len(f.text) < 80 && f.field.name != "length" && f.field.name != "deadline" }) {
		if f.numeral && len(found) > 0 { // a second time is an end
			continue
		}
		ts := f.tokens()
		if day, clock, ok := strings.Cut(f.text, "T"); ok && len(day) == len("2006-01-02") && isDigit(rune(day[0])) {
			ts = tokenize(clock)
		}
		for i := range ts {
			if hours, end := ts.clockAt(i); end > 0 {
				if ts.at(i - 1).is("until|till|closes|ends") {
					break
				}
				// In "6:00 - 9:00 pm" the first half of the day is left unsaid.
				if later, to := ts.clockAt(end + 1); hours < 12 && !ts[end-1].is("am") && to > 0 && ts[to-1].is("pm") && hours+12 <= later {
					hours += 12
				}
				found = append(found, figure{low: hours, high: hours, evidence: f.quote()})
				break
			}
		}
	}
	return found
}
