// Package research turns a question or a URL into cited rows, under a ceiling.
//
// This package holds the operations that callers see: those that start a run (start.go, refresh.go) and
// those that read one (digest.go, rows.go, export.go, changes.go). Start reading at ops.go, which declares them.
// The work is done below it:
//
//	session   what is stored of a run: its plan, progress, rows, pages and recipes
//	run       the engine that takes a run to its end, under its budget
//	crawl     polite fetching, and walking a list from page to page
//	extract   finding the list on a page
//
// The packages followup and monitor are built on top of it.
package research

import (
	"time"

	"errand/internal/records"
	"errand/internal/research/run"
	"errand/internal/research/session"
)

// The stored types that the operations' replies hold.
type (
	Status       = session.Status
	Row          = session.Row
	Diff         = session.Diff
	StoredRecipe = session.StoredRecipe
)

// The statuses of a run.
const (
	Running   = session.Running
	Answered  = session.Answered
	Abstained = session.Abstained
	Failed    = session.Failed
	Cancelled = session.Cancelled
)

// Service offers the operations of research.
type Service struct {
	*run.Engine
	Records *records.Service
}

// New makes the service and registers its chores.
func New(engine *run.Engine, records *records.Service) *Service {
	s := &Service{Engine: engine, Records: records}
	s.Jobs.Every(time.Hour, "purge research", s.Purge)
	return s
}
