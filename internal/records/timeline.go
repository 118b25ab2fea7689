package records

import (
	"context"

	"errand/internal/base/filter"
	"errand/internal/base/fit"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// A Timeline is what has happened to a record, and what is still to do. search_activities has the rest.
type Timeline struct {
	Latest         []Record `json:"activities" jsonschema:"The newest few."`
	Total          int64    `json:"activities_total"`
	OpenTasks      []Record `json:"open_tasks" jsonschema:"The few that are due first."`
	OpenTasksTotal int64    `json:"open_tasks_total"`
}

// What each of a timeline's two lists may take of a reply.
const (
	timelineRows  = 5
	timelineText  = 200
	timelineBytes = 3400
)

// timeline is nil for a record that activities cannot link to.
func (s *Service) timeline(ctx context.Context, c *op.Caller, r *row) (*Timeline, error) {
	link, ok := record.Activity.Field(r.object.Name + "_id")
	if !ok {
		return nil, nil
	}
	t := &Timeline{Latest: []Record{}, OpenTasks: []Record{}}
	// Most records have none, and this spares them a transaction.
	some, err := store.Value[bool](ctx, s.DB, `SELECT EXISTS (SELECT 1 FROM records WHERE `+ownedBy+` AND `+link.Key+` = $3)`, c.Space, record.Activity.Code, r.ID)
	if err != nil || !some {
		return t, err
	}
	linked := filter.Condition{Field: link.Name, Value: float64(r.ID)}
	list := func(in Criteria) ([]Record, int64, error) {
		page, err := s.search(ctx, c, record.Activity, SearchInput{Criteria: in, Paging: Paging{Limit: timelineRows}})
		for i := range page.List {
			page.List[i].Fields = page.List[i].Fields.filled()
			page.List[i].shorten(timelineText)
		}
		return page.List[:fit.Count(page.List, timelineBytes)], page.Total, err
	}
	if t.Latest, t.Total, err = list(Criteria{Filter: filter.Filter{linked}, Sort: "-created_at"}); err != nil {
		return nil, err
	}
	open := filter.Filter{linked, {Field: "kind", Value: record.Task}, {Field: "done", Op: "ne", Value: true}}
	t.OpenTasks, t.OpenTasksTotal, err = list(Criteria{Filter: open, Sort: "due_at"})
	return t, err
}
