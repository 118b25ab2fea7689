package judge

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"errand/internal/base/filter"
	"errand/internal/base/words"
	"errand/internal/research/query"
)

// A dateFinder finds the date that a label stands for: the one that is labelled so, or else the row's one date.
type dateFinder struct {
	label   *label
	asksOwn bool
}

// isOwnDate reports whether some words are a name for the day on which a row came to be. A row's one date is that day, and is
// seldom its deadline, or the day on which it was built, sold or last changed.
func isOwnDate(name []string) bool {
	return slices.ContainsFunc(name, func(word string) bool {
		return hasWord([]string{"published", "posted", "released", "issued", "filed", "decided", "added", "created", "listed", "announced", "start"}, word, words.Related)
	}) && !slices.Contains(name, "last")
}

func newDateFinder(name string) dateFinder {
	l := newLabel(name)
	l.words = slices.DeleteFunc(l.words, func(w string) bool { return w == "date" || w == "time" })
	return dateFinder{l, isOwnDate(l.words)}
}

func (df dateFinder) asks(word string) bool { return hasWord(df.label.words, word, words.Related) }

// find returns the readings of the surest kind that the record has.
func (df dateFinder) find(r *record) []date {
	var labelled, own, inTitle, mentioned []date
	for i := range r.fields {
		f := &r.fields[i]
		dates := r.datesIn(f)
		if len(dates) == 0 {
			continue
		}
		from, to := f.clause(dates[0].Start, dates[0].End)
		lead, tail := words.Texts(f.text[from:dates[0].Start]), words.Texts(f.text[dates[0].End:to])
		saysLabel := len(df.label.words) > 0 && len(lead) <= longestLabel/2 && hasWord(lead, df.label.words[0], words.Related)
		closeness := df.label.closeness(f)
		switch {
		case closeness == sameName && len(df.label.words) > 0:
			return dates
		case len(df.label.words) > 0 && closeness > unrelated, saysLabel:
			labelled = append(labelled, dates...)
		case f.isTitle():
			inTitle = dates
		case f.paged && !namesDate(f), f.isProse() && !namesDate(f), len(lead)+len(tail) > longestLabel/2 && !namesDate(f):
			mentioned = append(mentioned, dates...)
		default:
			own = append(own, dates...)
		}
	}
	if len(labelled) > 0 {
		return labelled
	}
	lendYear(own, own)
	lendYear(inTitle, own)
	if len(own) == 1 && len(inTitle) == 1 && own[0].vague() && own[0].covers(inTitle[0]) {
		own = nil // the title has the day, and a field only its year
	}
	dates := df.chief(own)
	if len(dates) == 0 || dates[0].yearless && len(inTitle) > 0 && !inTitle[0].yearless {
		dates = inTitle
	}
	if len(dates) == 0 {
		for i := range mentioned {
			mentioned[i].run, mentioned[i].guess = false, true
		}
		return mentioned
	}
	for i := range dates {
		switch d := &dates[i]; {
		case d.run && (df.asks("end") || df.asks("deadline")):
			d.first = d.last
		case d.run && df.asks("start"):
			d.last = d.first
		case len(df.label.words) > 0:
			d.guess = d.guess || !df.asksOwn || d.field.namesOtherDate()
		}
	}
	return dates
}

// namesOtherDate reports whether the field is called after something that happens to its row later, as "last_post" and "updated" are.
func (f *field) namesOtherDate() bool {
	later := func(word string) bool {
		return slices.Contains([]string{"last", "recent", "start", "end", "deadline"}, word) || slices.Contains(standIns["deadline"], word)
	}
	return slices.ContainsFunc(f.label, later) || slices.ContainsFunc(f.label, isParticiple) && !isOwnDate(f.label)
}

// lendYear gives dates that lack a year the one that their row has in a field of its own.
func lendYear(dates, stated []date) {
	at := slices.IndexFunc(stated, func(d date) bool { return len(d.field.text) == len("2000") && !d.yearless && !d.relative })
	for i := range dates {
		if d := &dates[i]; at >= 0 && d.yearless {
			d.moveTo(stated[at].first.Year())
			d.yearless = false
		}
	}
}

// chief picks the dates that may be the row's own from all that it states.
func (df dateFinder) chief(dates []date) []date {
	prefer := func(better func(date) bool) {
		if slices.ContainsFunc(dates, better) {
			dates = slices.DeleteFunc(dates, func(d date) bool { return !better(d) })
		}
	}
	prefer(func(d date) bool { return !d.field.paged })
	// A year beside a day of that year is the same date. Beside another day it is another.
	precise := slices.DeleteFunc(slices.Clone(dates), date.vague)
	prefer(func(d date) bool {
		return !d.vague() || !slices.ContainsFunc(precise, func(day date) bool { return day.yearless || d.covers(day) })
	})
	prefer(func(d date) bool { return !d.yearless })
	end := slices.IndexFunc(dates, func(d date) bool { return hasWord(d.field.label, "end", words.Related) })
	if len(dates) == 2 && end >= 0 && !dates[end].last.Before(dates[1-end].first) {
		run := dates[1-end]
		run.last, run.run = dates[end].last, true
		run.field = &field{name: run.field.name, text: run.field.text + " to " + dates[end].field.text}
		return []date{run}
	}
	prefer(func(d date) bool { return len(d.field.label) == 1 && d.field.label[0] == "date" })
	if len(dates) == 2 && dates[0].field != dates[1].field && slices.Equal(df.label.words, []string{"started"}) { // what follows a start is later
		return []date{slices.MinFunc(dates, func(a, b date) int { return a.first.Compare(b.first) })}
	}
	// Two dates with nothing to tell them apart may also be the ends of a run.
	if len(dates) == 2 && dates[0].field != dates[1].field && dates[0].last.Before(dates[1].first) {
		run := dates[0]
		run.last, run.run = dates[1].last, true
		return append(dates, run)
	}
	return dates
}

// A dateTest compares a date or a time of the row with a condition's.
type dateTest struct {
	dateFinder
	query.Condition
	list  *List
	dated int // rows that give what is asked for
	// earliest and latest bound the list's dates, which show the year of "after March 15".
	earliest, latest time.Time
	years            map[string]bool // of the list's dates, and of its heading and titles
}

func (l *List) newDateTest(c query.Condition) *dateTest {
	t := &dateTest{dateFinder: newDateFinder(c.Field), Condition: c, list: l, years: map[string]bool{}}
	t.noteYears(words.Split(l.source.Heading))
	l.learners = append(l.learners, t)
	return t
}

func (t *dateTest) noteYears(text []words.Word) {
	for _, w := range text {
		if len(w.Text) == 4 && (strings.HasPrefix(w.Text, "19") || strings.HasPrefix(w.Text, "20")) {
			t.years[w.Text] = true
		}
	}
}

func (t *dateTest) learn(r *record) {
	t.noteYears(r.fields[0].words())
	dates := t.find(r)
	gives := len(dates) > 0
	if t.Values[0].When.Scale == query.Clock {
		gives = len(t.compareClocks(r, dates)) > 0
	}
	if gives {
		t.dated++
	}
	for _, d := range dates {
		if d.yearless || d.guess || d.relative {
			continue
		}
		t.years[strconv.Itoa(d.first.Year())] = true
		if t.earliest.IsZero() || d.first.Before(t.earliest) {
			t.earliest = d.first
		}
		if d.last.After(t.latest) {
			t.latest = d.last
		}
	}
}

func (t *dateTest) anyYear() bool {
	w := t.Values[0].When
	return w.Recurs() && (w.Scale == query.Month || w.Scale == query.Day)
}

func (t *dateTest) openEnded() bool { return t.Op.Orders() && t.Op != query.Between }

func (t *dateTest) apply(r *record) outcome {
	dates := t.find(r)
	var outcomes []outcome
	if t.Values[0].When.Scale == query.Clock {
		outcomes = t.compareClocks(r, dates)
		asksOther := len(t.label.words) > 0 && !t.asksOwn
		labelled := len(dates) > 0 && t.label.closeness(dates[0].field) > unrelated
		if asksOther && !labelled && len(outcomes) > 0 {
			return agreed(outcomes).guess(notItsOwn) // the time at which a row starts is not that of its end
		}
	} else {
		for i, d := range dates {
			if hasExact := i+1 < len(dates) && dates[i+1].field == d.field; d.relative && hasExact && !t.Values[0].When.Relative {
				continue
			}
			o := t.compare(r, d)
			if d.guess {
				o = o.guess(notItsOwn)
			}
			outcomes = append(outcomes, o)
		}
	}
	if len(outcomes) == 0 {
		return unknown(notSaid, "")
	}
	o := agreed(outcomes)
	named := len(dates) > 0 && (namesDate(dates[0].field) || t.label.closeness(dates[0].field) > unrelated)
	if !named && !t.list.common(t.dated) {
		o = o.guess(notItsOwn)
	}
	o.stated = true
	return o
}

func (t *dateTest) outcome(truth filter.Truth, f *field, start, end int) outcome {
	if truth == filter.Unknown {
		return unknown(partlyFits, f.quoteAt(start, end))
	}
	return decided(truth == filter.Yes, f.quoteAt(start, end))
}

// holdsAt compares a day of the week or a time of day with the condition's.
func (t *dateTest) holdsAt(number int) filter.Truth {
	wanted := make([]interval, len(t.Values))
	for i, v := range t.Values {
		wanted[i] = interval{float64(v.When.Number), float64(v.When.Number)}
	}
	have := interval{float64(number), float64(number)}
	if t.Wraps() {
		return have.satisfies(query.Gte, wanted[:1], false).Or(have.satisfies(query.Lte, wanted[1:], false))
	}
	return have.satisfies(t.Op, wanted, false)
}

// compareClocks judges by when the row starts, which is the first time that it gives.
func (t *dateTest) compareClocks(r *record, dates []date) []outcome {
	at := func(minutes int, f *field) []outcome {
		return []outcome{t.outcome(t.holdsAt(minutes), f, 0, 0)}
	}
	if len(dates) > 0 && dates[0].clock > 0 && !dates[0].guess { // midnight is how data says "no time"
		return at(dates[0].clock, dates[0].field)
	}
	var guesses []outcome
	for i := range r.fields {
		f := &r.fields[i]
		minutes, ok := clockIn(f)
		if !ok || minutes == 0 {
			continue
		}
		grammar := slices.ContainsFunc(f.words(), func(w words.Word) bool {
			return words.Stop(w.Text) && !slices.Contains([]string{"am", "a", "at", "to"}, w.Text)
		})
		if !f.isProse() && !grammar {
			return at(minutes, f)
		}
		guesses = append(guesses, at(minutes, f)[0].guess(notItsOwn))
	}
	return guesses
}

func days(first, last time.Time) interval {
	return interval{float64(first.Unix()), float64(last.Unix())}
}

func (t *dateTest) compare(r *record, d date) outcome {
	wanted, sure := t.Values[0].When, true
	reference := t.list.judge.now // what relative dates count from, and the year of those that have none
	switch {
	case wanted.Scale == query.Weekday:
		if d.yearless {
			d.moveTo(nearestYear(d.first, r.fetched()))
		}
		sure = d.moveToWeekday()
	case d.yearless && wanted.Relative:
		d.moveTo(nearestYear(d.first, r.fetched()))
		written, ok := d.writtenWeekday()
		sure = !ok || written == d.first.Weekday()
	case d.yearless:
		first, _ := wanted.Days(reference)
		d.moveTo(first.Year())
		// Whether January is after December depends on the year.
		sure = !t.openEnded() || nearestYear(d.first, first) == first.Year()
		onlyYear := len(t.years) == 1 && t.years[strconv.Itoa(wanted.Year)]
		nearToday := len(t.years) == 0 && nearestYear(d.first, r.fetched()) == wanted.Year
		if wanted.Year > 0 && !onlyYear && !nearToday { // only a day that fits in no year is sure
			sure = t.Op == query.Eq && t.holds(d, reference) == filter.No
		}
	case t.anyYear() && !t.openEnded():
		reference = d.first
	case t.anyYear() && !t.earliest.IsZero():
		reference = t.earliest
		if first, _ := wanted.Days(reference); t.earliest.Year() != t.latest.Year() {
			reference = inYear(first, nearestYear(first, t.earliest.Add(t.latest.Sub(t.earliest)/2)))
			sure = t.latest.Before(t.earliest.AddDate(1, 0, 0))
		}
	}
	o := t.outcome(t.holds(d, reference), d.field, d.Start, d.End)
	if !sure {
		return o.guess(lacksYear)
	}
	for _, v := range t.Values {
		if day, _ := v.When.Days(reference); v.HasTime() && d.covers(date{first: day, last: day}) {
			return o.guess(partlyFits) // the row's time may be in another zone
		}
	}
	return o
}

func (t *dateTest) holds(d date, reference time.Time) filter.Truth {
	if t.Values[0].When.Scale == query.Weekday {
		return t.onWeekday(d)
	}
	wanted := func(reference time.Time) (all []interval) {
		for _, v := range t.Values {
			all = append(all, days(v.When.Days(reference)))
		}
		if t.Op == query.Between && t.Values[1].When.Recurs() && all[1].high < all[0].low { // from November to February
			all[1] = days(t.Values[1].When.Days(reference.AddDate(1, 0, 0)))
		}
		return all
	}
	have := days(d.first, d.last)
	truth := have.satisfies(t.Op, wanted(reference), d.run)
	if !t.anyYear() || t.openEnded() {
		return truth
	}
	for _, years := range []int{-1, 1} { // a run, or the wanted days, may cross the new year
		truth = t.onEither(truth, have.satisfies(t.Op, wanted(reference.AddDate(years, 0, 0)), d.run))
	}
	return truth
}

func (t *dateTest) onWeekday(d date) filter.Truth {
	if d.vague() || t.openEnded() { // "before Friday" does not say which
		return filter.Unknown
	}
	truth := t.holdsAt(int(d.first.Weekday()))
	for n := 1; n < 7 && !d.first.AddDate(0, 0, n).After(d.last); n++ {
		truth = t.onEither(truth, t.holdsAt(int(d.first.AddDate(0, 0, n).Weekday())))
	}
	return truth
}

// onEither joins the truths of two days: a row is on a date if either is, and off it only if both are.
func (t *dateTest) onEither(a, b filter.Truth) filter.Truth {
	if t.Op.Negative() {
		return a.And(b)
	}
	return a.Or(b)
}

func (d *date) moveTo(year int) {
	years := year - d.first.Year()
	d.first, d.last = d.first.AddDate(years, 0, 0), d.last.AddDate(years, 0, 0)
}

// writtenWeekday returns the day of the week that stands before the date.
func (d *date) writtenWeekday() (time.Weekday, bool) {
	for _, w := range d.field.words() {
		for day := time.Sunday; day <= time.Saturday && w.End <= d.End && len(w.Text) >= len("sun"); day++ {
			if strings.HasPrefix(strings.ToLower(day.String()), w.Text) {
				return day, true
			}
		}
	}
	return 0, false
}

// moveToWeekday gives a date that has no year one in which it falls on the day of the week that is written.
// It reports whether the date's day of the week is sure.
func (d *date) moveToWeekday() bool {
	const cycle = 28 // years, after which the calendar repeats
	written, ok := d.writtenWeekday()
	for year := anyYear; ok && d.yearless && d.first.Weekday() != written && year < anyYear+cycle; year++ {
		d.moveTo(year)
	}
	return ok && d.first.Weekday() == written || !ok && !d.yearless
}

// nearestYear returns the year in which a day and month are closest to a moment.
func nearestYear(day, moment time.Time) int {
	const daysInYear = 365
	return moment.Year() + int(math.Round(float64(moment.YearDay()-day.YearDay())/daysInYear))
}
