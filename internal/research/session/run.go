// Package session holds what is stored of a run, and the SQL that reads and writes it.
//
// A Run (run.go, the place to start reading) is one record, with its plan and its progress as JSON. Its rows
// are StoredRows (stored.go), kept in ranked order, and the replies that they were read from are Pages.
// Nothing here fetches or judges: the engine in package run does, and stores the outcome here.
package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"errand/internal/base/money"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research/crawl"
	"errand/internal/research/query"
)

// ErrSuperseded stops a worker whose run was cancelled, or taken up by another.
var ErrSuperseded = errors.New("the run is no longer this worker's")

// Status is where a run stands.
type Status string

// The statuses of a run.
const (
	Running   Status = "running"
	Answered  Status = "answered"
	Abstained Status = "abstained"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"

	Expired Status = "expired" // being deleted, and shown to nobody
)

// What the id of a run starts with.
const (
	SessionPrefix    = "sess"
	ExtractionPrefix = "ext"
)

// A Run is a search or an extraction, with all that is known of it but its rows.
type Run struct {
	Number, ParentNumber int64
	Series               string
	Worker               int64

	ID                string
	Space             op.Space
	Agent             string // whose key or route started it, if an agent's did
	SealedCredentials string // see credentials.go
	Status            Status
	Ceiling           money.USD
	Created, Finished store.Time
	Plan
	Progress
}

// Plan is the part of a run that never changes.
type Plan struct {
	Query      string `json:"query"`
	Parent     string `json:"parent,omitempty"`
	Refresh    bool   `json:"refresh,omitempty"`    // it reads its Parent's sources again; other runs with a Parent start with its rows
	Refinement bool   `json:"refinement,omitempty"` // it judges its Parent's rows again, and reads nothing
	// AsOf is when the oldest rows that a re-aim took over were read.
	AsOf       store.Time `json:"as_of,omitzero"`
	Enrichment `json:"enrichment,omitzero"`
}

// Progress is stored with every commit. It is all that a worker needs to carry on, and all that a digest needs to count.
type Progress struct {
	Stage   string    `json:"stage,omitempty"`
	Reason  string    `json:"reason,omitempty"`
	Spent   money.USD `json:"spent"`
	Aims    []*Aim    `json:"aims"`
	Sources []*Source `json:"sources,omitempty"`
	Search  Usage     `json:"search,omitzero"`
	Model   Usage     `json:"model,omitzero"`
	Filling Filling   `json:"filling,omitzero"`
	Notes   []string  `json:"notes,omitempty"`
	Counts
	// CeilingReached tells that a step was left out for want of money.
	CeilingReached bool `json:"ceiling_reached,omitempty"`

	Build   string `json:"build,omitempty"`    // ThisBuild of the oldest program that read any of the rows
	KeptIDs bool   `json:"kept_ids,omitempty"` // some rows keep the ids that an earlier build gave them

	Advanced  int64     `json:"advanced,omitempty"`  // the last worker to commit anything
	Inherited int64     `json:"inherited,omitempty"` // the last of the parent's stored rows that was looked at
	Recheck   []int64   `json:"recheck,omitzero"`    // the rows that await a second look; nil until they are chosen
	Refining  *Refining `json:"refining,omitempty"`
	Diff      *Diff     `json:"diff,omitempty"`
}

// An Aim is one thing that a run looks for. A re-aim adds another.
type Aim struct {
	Entity   string         `json:"entity"`
	Guidance string         `json:"guidance,omitempty"`
	URLs     []string       `json:"urls,omitempty"`
	Columns  []query.Column `json:"columns,omitempty"`
	Question *query.Parsed  `json:"question,omitempty"` // nil for an extraction, whose rows all qualify
	Refined  bool           `json:"refined,omitempty"`  // the model has had its turn at the question
	Found    bool           `json:"found,omitempty"`    // the search for sources is over
	// SharesLimit tells that its rows and those of the aim before it count towards one limit.
	SharesLimit bool `json:"shares_limit,omitempty"`
}

// Parsed is what a follow-up follows.
func (a *Aim) Parsed() query.Parsed {
	if a.Question == nil {
		return query.Parsed{Query: query.Query{Version: query.Version, Entity: a.Entity}, URLs: a.URLs}
	}
	return *a.Question
}

// Usage is the account of the search provider or of the model.
type Usage struct {
	Calls   int          `json:"calls,omitempty"`
	Spent   money.USD    `json:"spent,omitempty"`
	Pending money.USD    `json:"pending,omitempty"` // the worst case of a call that was sent and not answered
	Status  crawl.Status `json:"status,omitempty"`  // empty while all is well
	Trouble string       `json:"trouble,omitempty"`
}

// RunColumns are the columns that Run.Columns scans.
const RunColumns = `id, name, space, status, ceiling, parent, series, plan, progress, worker, created_at, finished_at, agent, credentials`

func (r *Run) Columns() []any {
	return []any{&r.Number, &r.ID, &r.Space, &r.Status, &r.Ceiling, &r.ParentNumber, &r.Series, store.JSON(&r.Plan), store.JSON(&r.Progress), &r.Worker, &r.Created, &r.Finished,
		&r.Agent, &r.SealedCredentials}
}

// Find loads a run that the caller may see: a key for one agent sees only that agent's runs.
// lock is "" or a transaction's ForUpdate.
func Find(ctx context.Context, q store.Querier, c *op.Caller, id, lock string) (*Run, error) {
	r, err := Load(ctx, q, c.Space, id, lock)
	if err == nil && c.Agent != "" && c.Agent != r.Agent {
		return nil, errNotFound()
	}
	if err == nil && r.OfRecords() { // its rows are records
		err = c.Need(op.CompaniesView)
	}
	return r, err
}

// Load is Find for the server's own work, which sees every run of a space.
func Load(ctx context.Context, q store.Querier, space op.Space, id, lock string) (*Run, error) {
	r, err := store.One(ctx, q, (*Run).Columns, `SELECT `+RunColumns+` FROM runs WHERE name = $1 AND space = $2 AND status <> $3`+lock, id, space, Expired)
	if errors.Is(err, store.ErrNoRows) {
		return nil, errNotFound()
	}
	return &r, err
}

func errNotFound() error { return op.NotFound("Session not found") }

// Insert stores a new run, and gives it its number.
func (r *Run) Insert(ctx context.Context, tx *store.Tx) (err error) {
	r.Number, err = store.Value[int64](ctx, tx, `
		INSERT INTO runs (name, space, status, ceiling, parent, series, plan, progress, worker, created_at, touched_at, finished_at, agent, credentials, origin, layout)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 0, $9, $9, $10, $11, $12,
			COALESCE((SELECT origin FROM runs WHERE id = $5), $1), COALESCE((SELECT layout FROM runs WHERE id = $5), '{}')) RETURNING id`,
		r.ID, r.Space, r.Status, r.Ceiling, r.ParentNumber, r.Series, store.JSON(&r.Plan), store.JSON(&r.Progress), r.Created, r.Finished,
		r.Agent, r.SealedCredentials)
	if err != nil {
		return err
	}
	return r.inheritNarrows(ctx, tx)
}

// Save stores the run's progress and status, unless it has ended or passed to another worker.
func (r *Run) Save(ctx context.Context, tx *store.Tx) error {
	saved, err := tx.Exec(ctx, `
		UPDATE runs SET progress = $1, status = $2, finished_at = $3, touched_at = $4 WHERE id = $5 AND worker = $6 AND status = $7`,
		store.JSON(&r.Progress), r.Status, r.Finished, store.Now(), r.Number, r.Worker, Running)
	if err == nil && saved == 0 {
		return ErrSuperseded
	}
	return err
}

// Prefix tells a search from an extraction.
func (r *Run) Prefix() string {
	prefix, _, _ := strings.Cut(r.ID, "_")
	return prefix
}

// ReaimOf is the run whose rows this one started with and added to, or "".
func (r *Run) ReaimOf() string {
	if r.Refresh || r.Refinement || len(r.Added) > 0 {
		return ""
	}
	return r.Parent
}

// ReadAt is how old a finished run's rows are.
func (r *Run) ReadAt() store.Time { return cmp.Or(r.AsOf, r.Finished) }

// LatestAim is the one that follow-ups are about.
func (r *Run) LatestAim() *Aim { return r.Aims[len(r.Aims)-1] }

// OwnPagesNote starts the note on rows whose own pages left them unchecked.
const OwnPagesNote = "some rows' own pages decided nothing: "

// AddNote records something that the answer must own up to.
func (p *Progress) AddNote(text string) {
	if !slices.Contains(p.Notes, text) {
		p.Notes = append(p.Notes, text)
	}
}

// Unread counts the sources that are still to be read.
func (r *Run) Unread() (count int) {
	for _, src := range r.Sources {
		if !src.Cursor.Done() {
			count++
		}
	}
	return count
}

// FindFinished is Find for a run that can be built on: one that has ended and did not abstain.
func FindFinished(ctx context.Context, q store.Querier, c *op.Caller, id, lock string) (*Run, error) {
	r, err := Find(ctx, q, c, id, lock)
	switch {
	case err != nil:
		return nil, err
	case r.Status == Running:
		return nil, op.Conflict("%s is still running; wait for it with get_session", id)
	case r.Refinement && r.Status != Answered:
		return nil, op.Conflict("%s was cut off before it had all its rows; refine %s again", id, r.Parent)
	case r.Status == Abstained:
		return nil, op.Conflict("%s abstained, so there is nothing to build on; search again", id)
	}
	return r, nil
}

// New makes a run that is not stored yet.
func New(space op.Space, prefix string, ceiling money.USD, p Plan) *Run {
	id := op.NewID(prefix)
	return &Run{ID: id, Series: id, Space: space, Status: Running, Ceiling: ceiling, Created: store.Now(), Plan: p, Progress: Progress{Build: ThisBuild()}}
}

// Child makes a run that builds on r, and may use its credentials.
func (r *Run) Child(prefix string, ceiling money.USD, p Plan) *Run {
	p.Parent = r.ID
	child := New(r.Space, prefix, ceiling, p)
	child.ParentNumber, child.SealedCredentials = r.Number, r.SealedCredentials
	if p.Refresh { // whoever refreshes a run next may be served this one
		child.Agent = r.Agent
	} else { // it starts with r's rows
		child.Build, child.KeptIDs = r.Build, r.KeptIDs
	}
	return child
}
