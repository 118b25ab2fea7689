package dashboard

import (
	"strings"
	"time"

	"errand/internal/base/filter"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records"
	"errand/internal/records/record"
)

// A recordTimeline is a record's open tasks, the first due on top, and then its other activities, the newest on top.
type recordTimeline struct {
	Open, Past []timelineEntry
	Kinds      []string
	// All is the page that has every activity, if some are not shown.
	All   string
	Total int64
}

type timelineEntry struct {
	ID                            int64
	Kind, Title, Body, Owner, Due string
	// Done is the task's state as a form spells it.
	Done                    string
	IsTask, IsOpen, Overdue bool
	At                      store.Time
}

const timelineShown = 20

// timelineOf is nil for a record that activities cannot link to.
func timelineOf(v *visit, o *record.Object, r records.Record) *recordTimeline {
	if r.Timeline == nil {
		return nil
	}
	kind, _ := record.Activity.Field("kind")
	timeline := &recordTimeline{Kinds: kind.Choices, Total: r.Timeline.Total}
	if timeline.Total == 0 {
		return timeline
	}
	// The record's own timeline is cut short for a model, so the activities are read whole.
	linked := filter.Condition{Field: o.Name + "_id", Value: r.ID}
	search := func(sort string, conditions ...filter.Condition) []records.Record {
		criteria := records.Criteria{Filter: append(conditions, linked), Sort: sort}
		return load(v, records.SearchOp(record.Activity), records.SearchInput{Criteria: criteria, Full: true, Paging: records.Paging{Limit: timelineShown}}).List
	}
	for _, task := range search("due_at", filter.Condition{Field: "kind", Value: record.Task}, filter.Condition{Field: "done", Op: "ne", Value: true}) {
		timeline.Open = append(timeline.Open, timelineEntryOf(task))
	}
	for _, activity := range search("-created_at,-id") {
		if entry := timelineEntryOf(activity); !entry.IsOpen {
			timeline.Past = append(timeline.Past, entry)
		}
	}
	if int64(len(timeline.Open)+len(timeline.Past)) < timeline.Total {
		timeline.All = linkingPath(record.Activity, linked.Field, r.ID)
	}
	return timeline
}

func timelineEntryOf(r records.Record) timelineEntry {
	field := func(name string) string { return text(r.Fields.Get(name)) }
	entry := timelineEntry{
		ID: r.ID, Kind: field("kind"), Title: field(record.Name), Body: field("body"), Owner: field("owner"), Done: field("done"), Due: writtenDate(field("due_at")),
	}
	entry.At, _ = r.Fields.Get(record.CreatedAt).(store.Time)
	entry.IsTask = entry.Kind == record.Task
	entry.IsOpen = entry.IsTask && entry.Done != text(true)
	// A day has ended for everyone twelve hours after it has in UTC.
	today := time.Now().UTC().Add(-12 * time.Hour).Format(time.DateOnly)
	entry.Overdue = entry.IsOpen && entry.Due != "" && field("due_at") < today
	if namedAfterBody := strings.HasPrefix(strings.Join(strings.Fields(entry.Body), " "), strings.TrimSuffix(entry.Title, "…")); namedAfterBody {
		entry.Title = ""
	}
	return entry
}

func addActivity(v *visit, o *record.Object) error {
	if v.Value("body") == "" {
		return op.Invalid("Write something first.").With("field", "body")
	}
	kind := v.Value("kind")
	fields := map[string]any{"kind": kind, "body": withPlainNewlines(v.Value("body")), "owner": v.Caller.Name, o.Name + "_id": v.Value("id")}
	if kind == record.Task { // the form hides the date for other kinds, but still sends it
		fields["due_at"] = v.Value("due")
	}
	if _, err := call(v, records.CreateOp(record.Activity), records.Setting{Fields: fields}); err != nil {
		return err
	}
	return v.done(recordPath(o.Name, v.Value("id")), label(kind)+" added.")
}
