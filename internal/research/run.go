package research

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
	"errand/internal/research/question"
)

// Status is where a run stands.
type Status string

// The statuses of a run.
const (
	Running   Status = "running"
	Answered  Status = "answered"
	Abstained Status = "abstained"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"

	expired Status = "expired" // being deleted, and shown to nobody
)

// What the id of a run starts with.
const (
	sessionPrefix    = "sess"
	extractionPrefix = "ext"
)

// A run is a search or an extraction, with all that is known of it but its rows.
type run struct {
	number, parent int64
	series         string
	worker         int64

	ID                string
	Space             op.Space
	Status            Status
	Ceiling           money.USD
	Created, Finished store.Time
	plan
	progress
}

// plan is the part of a run that never changes.
type plan struct {
	Query   string `json:"query"`
	Parent  string `json:"parent,omitempty"`
	Refresh bool   `json:"refresh,omitempty"` // with a Parent and without this, the run is a re-aim
	// AsOf is when the oldest rows that a re-aim took over were read.
	AsOf store.Time `json:"as_of,omitzero"`
}

// progress is stored with every commit. It is all that a worker needs to carry on, and all that a digest needs to count.
type progress struct {
	Stage   string    `json:"stage,omitempty"`
	Reason  string    `json:"reason,omitempty"`
	Spent   money.USD `json:"spent"`
	Aims    []*aim    `json:"aims"`
	Sources []*source `json:"sources,omitempty"`
	Search  service   `json:"search,omitzero"`
	Model   service   `json:"model,omitzero"`
	Notes   []string  `json:"notes,omitempty"`
	tally

	Advanced  int64   `json:"advanced,omitempty"`  // the last worker to commit anything
	Inherited int64   `json:"inherited,omitempty"` // the last of the parent's sightings that was looked at
	Recheck   []int64 `json:"recheck,omitzero"`    // the rows that await a second look; nil until they are chosen
	Diff      *Diff   `json:"diff,omitempty"`
}

// An aim is one thing that a run looks for. A re-aim adds another.
type aim struct {
	Entity   string           `json:"entity"`
	Guidance string           `json:"guidance,omitempty"`
	URLs     []string         `json:"urls,omitempty"`
	Question *question.Parsed `json:"question,omitempty"` // nil for an extraction, whose rows all qualify
	Asked    *question.Input  `json:"asked,omitempty"`    // parsed again on refresh, when "next week" has moved
	Refined  bool             `json:"refined,omitempty"`  // the model has had its turn at the question
	Found    bool             `json:"found,omitempty"`    // the search for sources is over
}

// parsed is what a follow-up follows.
func (a *aim) parsed() question.Parsed {
	if a.Question == nil {
		return question.Parsed{Entity: a.Entity, URLs: a.URLs}
	}
	return *a.Question
}

// A source is one address that a run reads.
type source struct {
	URL      string       `json:"url"`
	Aim      int          `json:"aim"`
	MaxPages int          `json:"max_pages,omitempty"`
	Cursor   crawl.Cursor `json:"cursor"`
	Loads    int          `json:"loads,omitempty"`
	Stale    int          `json:"stale,omitempty"`
	Spent    money.USD    `json:"spent,omitempty"`
	history
}

// history is what a source's earlier readings tell a refresh.
type history struct {
	KnownPages int        `json:"known_pages,omitempty"`
	KnownList  string     `json:"known_list,omitempty"`
	Unfinished bool       `json:"unfinished,omitempty"` // each was cut short, so later pages are not known
	Familiar   int        `json:"familiar,omitempty"`   // how many of this reading's rows are on the known pages
	BlankSince store.Time `json:"blank_since,omitzero"` // every one since then found no list, or one that broke off
}

// cutShort tells whether the reading stopped with pages left that it could have read.
func (src *source) cutShort() bool {
	return slices.Contains([]crawl.Status{crawl.Partial, crawl.SkippedBudget, crawl.Pending}, src.Cursor.Status)
}

// service is the account of the search provider or of the model.
type service struct {
	Calls   int          `json:"calls,omitempty"`
	Spent   money.USD    `json:"spent,omitempty"`
	Pending money.USD    `json:"pending,omitempty"` // the worst case of a call that was sent and not answered
	Status  crawl.Status `json:"status,omitempty"`  // empty while all is well
	Trouble string       `json:"trouble,omitempty"`
}

const runColumns = `id, name, space, status, ceiling, parent, series, plan, progress, worker, created_at, finished_at`

func (r *run) columns() []any {
	return []any{&r.number, &r.ID, &r.Space, &r.Status, &r.Ceiling, &r.parent, &r.series, store.JSON(&r.plan), store.JSON(&r.progress), &r.worker, &r.Created, &r.Finished}
}

// findRun loads a run of the space. lock is "" or a transaction's ForUpdate.
func findRun(ctx context.Context, q store.Querier, space op.Space, id, lock string) (*run, error) {
	r, err := store.One(ctx, q, (*run).columns, `SELECT `+runColumns+` FROM runs WHERE name = $1 AND space = $2 AND status <> $3`+lock, id, space, expired)
	if errors.Is(err, store.ErrNoRows) {
		return nil, op.NotFound("Session not found")
	}
	return &r, err
}

// save stores the run's progress and status, unless it has ended or passed to another worker.
func (r *run) save(ctx context.Context, tx *store.Tx) error {
	saved, err := tx.Exec(ctx, `
		UPDATE runs SET progress = $1, status = $2, finished_at = $3, touched_at = $4 WHERE id = $5 AND worker = $6 AND status = $7`,
		store.JSON(&r.progress), r.Status, r.Finished, store.Now(), r.number, r.worker, Running)
	if err == nil && saved == 0 {
		return errSuperseded
	}
	return err
}

func (r *run) prefix() string {
	prefix, _, _ := strings.Cut(r.ID, "_")
	return prefix
}

func (r *run) reaimOf() string {
	if r.Refresh {
		return ""
	}
	return r.Parent
}

// asOf is how old a finished run's rows are.
func (r *run) asOf() store.Time { return cmp.Or(r.AsOf, r.Finished) }

func (r *run) latestAim() *aim { return r.Aims[len(r.Aims)-1] }

// note records something that the answer must own up to.
func (p *progress) note(text string) {
	if !slices.Contains(p.Notes, text) {
		p.Notes = append(p.Notes, text)
	}
}
