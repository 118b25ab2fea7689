package research

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"errand/internal/base/money"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research/crawl"
	"errand/internal/research/question"
)

// Search asks a question.
type Search struct {
	Query    string    `json:"query" min:"1" max:"2000" jsonschema:"The list that you want, in plain words, such as: kettles under $30."`
	MaxSpend money.USD `json:"max_spend_usd" jsonschema:"The ceiling. All of it is reserved until the run ends."`
	Entity   string    `json:"entity,omitempty" max:"200" jsonschema:"What one row is, if the query leaves it unclear."`
	Criteria []any     `json:"criteria,omitempty" max:"30" jsonschema:"Further conditions: each a phrase, or {field, op, value}."`
	URLs     []string  `json:"urls,omitempty" max:"20" jsonschema:"Read these sources and look for no others."`
}

// Extraction names one list to read.
type Extraction struct {
	URL      string    `json:"url" jsonschema:"The list's first page."`
	Entity   string    `json:"entity" min:"1" max:"200" jsonschema:"What one row is, such as: product."`
	Guidance string    `json:"guidance,omitempty" max:"500" jsonschema:"Words that tell the wanted list from others on the page."`
	MaxSpend money.USD `json:"max_spend_usd" jsonschema:"The ceiling. All of it is reserved until the run ends."`
	MaxPages int       `json:"max_pages,omitempty" min:"1"`
}

// Started is the immediate answer to a search or an extraction.
type Started struct {
	SessionID     string           `json:"session_id"`
	ExtractionID  string           `json:"extraction_id,omitempty"`
	Status        Status           `json:"status" jsonschema:"running or abstained."`
	EstimatedWait string           `json:"estimated_wait,omitempty"`
	Reason        string           `json:"reason,omitempty"`
	Parsed        *question.Parsed `json:"parsed,omitempty"`
	Spend         money.USD        `json:"spend_usd"`
}

// StatusCode makes an abstention a plain 200: nothing was accepted for later.
func (s Started) StatusCode() int {
	if s.Status == Abstained {
		return http.StatusOK
	}
	return http.StatusAccepted
}

// AuditSubject is the new run.
func (s Started) AuditSubject() string { return s.SessionID }

func (s *Service) search(ctx context.Context, c *op.Caller, in Search) (Started, error) {
	asked := question.Input{Text: in.Query, Entity: in.Entity, Criteria: in.Criteria, URLs: in.URLs, Now: time.Now()}
	parsed, err := question.Parse(asked)
	if err != nil {
		return Started{}, op.Invalid("%v", err)
	}
	a, err := aimAt(parsed)
	if err != nil {
		return Started{}, err
	}
	a.Asked = &asked
	r := newRun(c.Space, sessionPrefix, in.MaxSpend, plan{Query: in.Query})
	r.Aims, r.Reason = []*aim{a}, parsed.Abstain
	return s.start(ctx, c, r)
}

func aimAt(parsed question.Parsed) (*aim, error) {
	a := &aim{Entity: parsed.Entity, Question: &parsed}
	for _, address := range parsed.URLs {
		address, err := checkURL("urls", address)
		if err != nil {
			return nil, err
		}
		a.URLs = append(a.URLs, address)
	}
	return a, nil
}

func (s *Service) extract(ctx context.Context, c *op.Caller, in Extraction) (Started, error) {
	address, err := checkURL("url", in.URL)
	if err != nil {
		return Started{}, err
	}
	r := newRun(c.Space, extractionPrefix, in.MaxSpend, plan{Query: address})
	r.Aims = []*aim{{Entity: in.Entity, Guidance: in.Guidance, URLs: []string{address}, Found: true}}
	r.addSource(0, address, in.MaxPages)
	return s.start(ctx, c, r)
}

// checkURL gives an address in the form that it is crawled and stored under. It may lack its scheme.
func checkURL(field, address string) (string, error) {
	if host, _, _ := strings.Cut(address, "/"); !strings.Contains(address, "://") && strings.Contains(host, ".") {
		address = "https://" + strings.TrimSpace(address)
	}
	u, err := crawl.ParseURL(address)
	if err != nil {
		return "", op.Invalid("%s: %v", field, err).With("field", field)
	}
	if address = u.String(); len(address) > maxURLBytes {
		return "", op.Invalid("%s must be at most %d bytes", field, maxURLBytes).With("field", field)
	}
	return address, nil
}

func checkCeiling(ceiling money.USD) error {
	if ceiling <= 0 {
		return op.Invalid("max_spend_usd must be above 0: at least %s", money.Micro).With("field", "max_spend_usd")
	}
	return nil
}

func newRun(space op.Space, prefix string, ceiling money.USD, p plan) *run {
	id := op.NewID(prefix)
	return &run{ID: id, series: id, Space: space, Status: Running, Ceiling: ceiling, Created: store.Now(), plan: p}
}

// start launches r, or records that it abstains: for the Reason that it has, or because its ceiling buys nothing.
func (s *Service) start(ctx context.Context, c *op.Caller, r *run) (Started, error) {
	if err := checkCeiling(r.Ceiling); err != nil {
		return Started{}, err
	}
	out := Started{SessionID: r.ID, Parsed: r.latestAim().Question, EstimatedWait: "seconds to minutes — poll get_session"}
	if r.prefix() == extractionPrefix {
		out.ExtractionID = r.ID
	}
	if r.Reason == "" {
		r.Reason = s.buysNothing(r)
	}
	if r.Reason != "" {
		r.Status, r.Finished, r.Sources, out.EstimatedWait = Abstained, r.Created, nil, ""
	}
	out.Status, out.Reason = r.Status, r.Reason
	return out, s.DB.Tx(ctx, func(tx *store.Tx) error { return s.launch(ctx, tx, c, r) })
}

// buysNothing says why r's ceiling cannot pay for one page, or returns "".
func (s *Service) buysNothing(r *run) string {
	least, what := s.FetchPrice, "one page"
	if price := s.live.provider.Price(); price > 0 && len(r.latestAim().URLs) == 0 && !r.latestAim().Found {
		least, what = least+price, "one search and one page"
	}
	if r.Ceiling >= least {
		return ""
	}
	return fmt.Sprintf("a ceiling of %s buys nothing: %s would cost %s", r.Ceiling, what, least)
}

// launch stores a run and, unless it abstains, reserves its ceiling and queues its job.
func (s *Service) launch(ctx context.Context, tx *store.Tx, c *op.Caller, r *run) (err error) {
	if r.Status == Running {
		r.Stage = stageReading
		if !r.latestAim().Found {
			r.Stage = stageFinding
		}
		if err := s.Ledger.Reserve(ctx, tx, c, r.ID, r.Ceiling, "Research"); err != nil {
			return err
		}
		if err := s.Jobs.Enqueue(ctx, tx, runJob{r.Space, r.ID}, nil); err != nil {
			return err
		}
	}
	r.number, err = store.Value[int64](ctx, tx, `
		INSERT INTO runs (name, space, status, ceiling, parent, series, plan, progress, worker, created_at, touched_at, finished_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 0, $9, $9, $10) RETURNING id`,
		r.ID, r.Space, r.Status, r.Ceiling, r.parent, r.series, store.JSON(&r.plan), store.JSON(&r.progress), r.Created, r.Finished)
	return err
}
