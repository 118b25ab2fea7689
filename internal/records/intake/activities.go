package intake

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"errand/internal/records/record"
)

// kindOfActivities returns the kind that a file without a column of kinds shows by its headers, or "".
func (p *Plan) kindOfActivities(taken map[string]*Column) string {
	name, date := taken[record.Name], taken["due_at"]
	if taken["kind"] != nil {
		return ""
	}
	if name != nil {
		kinds, _ := p.schema.Object.Field("kind")
		words := headerWords(name.Header)
		if at := slices.IndexFunc(words, func(word string) bool { return slices.Contains(kinds.Choices, word) }); at >= 0 {
			return words[at] // "Call title"
		}
		return ""
	}
	if isDue := date != nil && slices.Contains(headerWords(date.Header), "due"); !isDue && taken["done"] == nil {
		return record.Note // a text with its date is no task
	}
	return ""
}

// joinTimes reads a column such as "Due time" as a part of the dates under "Due date".
func (p *Plan) joinTimes(date *Column) {
	if date == nil {
		return
	}
	wanted := strings.TrimSuffix(spelling(date.Header), "date") + "time"
	isOther := func(text string) bool { _, ok := readClock(text); return !ok }
	for _, c := range p.Columns {
		if !c.corrected && spelling(c.Header) == wanted && !slices.ContainsFunc(p.table.sample(c.index), isOther) {
			date.clock, c.Target, c.Note = c, Skip, "read as the time of day of "+date.Target
		}
	}
}

func readClock(text string) (time.Time, bool) {
	for _, layout := range []string{"15:04", "15:04:05", "3:04PM", "3:04:05PM", "3PM"} {
		if clock, err := time.Parse(layout, strings.ToUpper(strings.Join(strings.Fields(text), ""))); err == nil {
			return clock, true
		}
	}
	return time.Time{}, false
}

func (e *Entry) addDayAndTime(c *Column, dayText, clockText string) error {
	if err := e.addCell(c, dayText, nil); err != nil || clockText == "" || placeholder(clockText) {
		return err
	}
	clock, ok := readClock(clockText)
	if !ok {
		return fmt.Errorf("%.40q under %.80q is no time of day", clockText, c.clock.Header)
	}
	if day := e.Patch.Text(c.field.Key); len(day) == len(time.DateOnly) {
		e.Patch[c.field.Key] = day + clock.Format("T15:04:05Z")
	}
	return nil
}
