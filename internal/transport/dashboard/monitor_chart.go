package dashboard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"errand/internal/core/op"
	"errand/internal/research"
	"errand/internal/research/monitor"
	"errand/internal/research/session"
)

const (
	// chartedChecks is how many of the latest checks with a change a chart goes back.
	chartedChecks = 30
	// chartedRows bounds the changed rows that are read from one check, and the numbers that are offered.
	chartedRows = 100
)

// A watchedNumber is one field of one row, with each value that it has had, oldest first.
type watchedNumber struct {
	Key, Name string
	Readings  []reading
}

// A reading is a value from the moment that a check first saw it.
type reading struct {
	At    time.Time
	Value float64
	Text  string
}

// A numberChart draws one of the numbers that a monitor has seen change.
type numberChart struct {
	watchedNumber
	Choices []*watchedNumber
	Until   time.Time
}

// numberChartOf gives the chart that the address asks for, or else that of the number that changed most often. It is nil if none has.
func numberChartOf(v *visit, m monitor.Monitor) *numberChart {
	if m.LastChange == nil {
		return nil
	}
	in := monitor.CheckQuery{Ref: monitor.Ref{ID: m.ID}, Changed: true, Paging: op.Paging{Limit: chartedChecks}}
	checks := load(v, monitor.ListChecksOp, in)
	since, numbers := m.CreatedAt.Time, map[string]*watchedNumber{}
	for i, check := range slices.Backward(checks.Checks) {
		if checks.Truncated && i == len(checks.Checks)-1 { // what came before it is not known
			since = check.At.Time
		}
		for _, change := range changedRows(v, check) {
			noteNumbers(numbers, change, since, check.At.Time)
		}
	}
	choices := slices.SortedFunc(maps.Values(numbers), func(a, b *watchedNumber) int {
		return cmp.Or(len(b.Readings)-len(a.Readings), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Key, b.Key))
	})
	if len(choices) == 0 {
		return nil
	}
	chosen := cmp.Or(numbers[v.Value("number")], choices[0])
	until := checks.Checks[0].At.Time
	if i := slices.IndexFunc(m.Checks, func(c monitor.Check) bool { return c.Status == research.Answered }); i >= 0 { // a failed check saw no value
		until = slices.MaxFunc([]time.Time{until, m.Checks[i].At.Time}, time.Time.Compare)
	}
	return &numberChart{*chosen, choices[:min(len(choices), chartedRows)], until}
}

// changedRows gives a check's changed rows: its sample if that has them all, or if its run has expired.
func changedRows(v *visit, check monitor.Check) []session.Change {
	sample := slices.DeleteFunc(slices.Clone(check.Diff.Sample), func(c session.Change) bool { return c.Kind != "changed" })
	if len(sample) == check.Diff.Changed {
		return sample
	}
	in := research.ChangeQuery{SessionRef: research.SessionRef{SessionID: check.SessionID}, Kind: "changed", Limit: chartedRows}
	all, err := call(v, research.GetChangesOp, in)
	if err != nil {
		return sample
	}
	return all.Changes
}

func noteNumbers(numbers map[string]*watchedNumber, change session.Change, since, at time.Time) {
	for field := range change.After {
		before, wasNumber := numberIn(change.Before[field])
		after, isNumber := numberIn(change.After[field])
		if !wasNumber || !isNumber {
			continue
		}
		key := change.RowID + " " + field
		if numbers[key] == nil {
			first := reading{since, before, cmp.Or(change.RawBefore[field], amount(before))}
			numbers[key] = &watchedNumber{key, label(field) + " of " + change.Title, []reading{first}}
		}
		numbers[key].Readings = append(numbers[key].Readings, reading{at, after, cmp.Or(change.RawAfter[field], amount(after))})
	}
}

func numberIn(stored any) (float64, bool) {
	digits, _ := stored.(json.Number) // anything else is no number
	n, err := digits.Float64()
	return n, err == nil
}

func byValue(a, b reading) int { return cmp.Compare(a.Value, b.Value) }

func (c numberChart) Lowest() reading  { return slices.MinFunc(c.Readings, byValue) }
func (c numberChart) Highest() reading { return slices.MaxFunc(c.Readings, byValue) }
func (c numberChart) First() reading   { return c.Readings[0] }
func (c numberChart) Latest() reading  { return c.Readings[len(c.Readings)-1] }

// Path draws the values as steps, in a square of 100. It leaves room at the right, so that the latest value has a length too.
func (c numberChart) Path() string {
	const drawn = 95
	low, high := c.Lowest().Value, c.Highest().Value
	span := max(c.Until.Sub(c.First().At), time.Millisecond)
	var path strings.Builder
	for i, r := range c.Readings {
		x, y := drawn*float64(r.At.Sub(c.First().At))/float64(span), 100*(high-r.Value)/cmp.Or(high-low, 1)
		if i == 0 {
			fmt.Fprintf(&path, "M0 %.1f", y)
		} else {
			fmt.Fprintf(&path, "H%.1fV%.1f", x, y)
		}
	}
	return path.String() + "H100"
}
