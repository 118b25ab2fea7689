package research

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"errand/internal/base/money"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research/crawl"
	"errand/internal/research/english"
	"errand/internal/research/query"
	"errand/internal/research/session"
)

const estimatedWait = "seconds to minutes — poll get_session"

// Search asks a question.
type Search struct {
	Query    string            `json:"query" min:"1" max:"2000" jsonschema:"Such as: kettles under $30."`
	MaxSpend money.USD         `json:"max_spend_usd"`
	Entity   string            `json:"entity,omitempty" max:"200" jsonschema:"What one row is."`
	Criteria []query.Criterion `json:"criteria,omitempty" max:"30"`
	URLs     []string          `json:"urls,omitempty" max:"20" jsonschema:"Read only these."`
	Columns  []query.Column    `json:"columns,omitempty" jsonschema:"Values to get for each row, from its own pages if need be."`
}

// Extraction names one list to read.
type Extraction struct {
	URL      string         `json:"url"`
	Entity   string         `json:"entity" min:"1" max:"200" jsonschema:"What one row is, such as: product."`
	Guidance string         `json:"guidance,omitempty" max:"500" jsonschema:"Which of the page's lists."`
	MaxSpend money.USD      `json:"max_spend_usd"`
	MaxPages int            `json:"max_pages,omitempty" min:"1"`
	Columns  []query.Column `json:"columns,omitempty"`
}

// Started is the immediate answer to a search or an extraction.
type Started struct {
	SessionID     string         `json:"session_id"`
	ExtractionID  string         `json:"extraction_id,omitempty"`
	Status        session.Status `json:"status" jsonschema:"running or abstained."`
	EstimatedWait string         `json:"estimated_wait,omitempty"`
	Reason        string         `json:"reason,omitempty"`
	Parsed        *query.Parsed  `json:"parsed,omitempty"`
	Spend         money.USD      `json:"spend_usd"`
}

// StatusCode makes an abstention a plain 200: nothing was accepted for later.
func (s Started) StatusCode() int {
	if s.Status == session.Abstained {
		return http.StatusOK
	}
	return http.StatusAccepted
}

// AuditSubject is the new run.
func (s Started) AuditSubject() string { return s.SessionID }

func (s *Service) search(ctx context.Context, c *op.Caller, in Search) (Started, error) {
	var credentials crawl.Credentials
	if err := RefuseMasked(append(in.URLs, in.Query)...); err != nil {
		return Started{}, err
	}
	in.Query = credentials.TakeFromText(in.Query)
	for i, address := range in.URLs {
		in.URLs[i] = credentials.Take(address)
	}
	parsed, err := english.Parse(english.Question{Text: in.Query, Entity: in.Entity, Criteria: in.Criteria, URLs: in.URLs, Now: time.Now()})
	if err != nil {
		return Started{}, op.Invalid("%v", err)
	}
	a, err := AimAt(parsed)
	if err != nil {
		return Started{}, err
	}
	a.AddColumns(in.Columns)
	if err := checkColumns(a.Columns); err != nil {
		return Started{}, err
	}
	r := session.New(c.Space, session.SessionPrefix, in.MaxSpend, session.Plan{Query: in.Query})
	r.Aims, r.Reason = []*session.Aim{a}, parsed.Abstain
	if err := r.SetCredentials(s.Box, credentials); err != nil {
		return Started{}, err
	}
	return s.start(ctx, c, r)
}

// AimAt makes the aim of a search.
func AimAt(parsed query.Parsed) (*session.Aim, error) {
	a := &session.Aim{Entity: parsed.Entity, Question: &parsed}
	a.AddColumns(parsed.Columns)
	for _, address := range parsed.URLs {
		address, err := session.CheckURL("urls", address)
		if err != nil {
			return nil, err
		}
		a.URLs = append(a.URLs, address)
	}
	return a, nil
}

func (s *Service) extract(ctx context.Context, c *op.Caller, in Extraction) (Started, error) {
	address, err := session.CheckURL("url", in.URL)
	if err = cmp.Or(err, RefuseMasked(in.URL), checkColumns(in.Columns)); err != nil {
		return Started{}, err
	}
	var credentials crawl.Credentials
	address = credentials.Take(address)
	r := session.New(c.Space, session.ExtractionPrefix, in.MaxSpend, session.Plan{Query: address})
	r.Aims = []*session.Aim{{Entity: in.Entity, Guidance: in.Guidance, URLs: []string{address}, Found: true, Columns: in.Columns}}
	r.AddSource(0, address, in.MaxPages)
	if err := r.SetCredentials(s.Box, credentials); err != nil {
		return Started{}, err
	}
	return s.start(ctx, c, r)
}

// RefuseMasked refuses texts that name an address as a reply shows it, without its credential.
func RefuseMasked(texts ...string) error {
	if slices.ContainsFunc(texts, crawl.Masked) {
		return op.Invalid("An address holds a masked credential. Give the real one, or refresh the session that has it")
	}
	return nil
}

// CheckCeiling refuses a max_spend_usd that is not above 0.
func CheckCeiling(ceiling money.USD) error {
	if ceiling <= 0 {
		return op.Invalid("max_spend_usd must be above 0: at least %s", money.Micro).With("field", "max_spend_usd")
	}
	return nil
}

// start launches r, or records that it abstains: for the Reason that it has, or because its ceiling buys nothing.
func (s *Service) start(ctx context.Context, c *op.Caller, r *session.Run) (Started, error) {
	if err := CheckCeiling(r.Ceiling); err != nil {
		return Started{}, err
	}
	out := Started{SessionID: r.ID, Parsed: r.LatestAim().Question, EstimatedWait: estimatedWait}
	if r.Prefix() == session.ExtractionPrefix {
		out.ExtractionID = r.ID
	}
	if r.Reason == "" {
		r.Reason = s.BuysNothing(r)
	}
	if r.Reason != "" {
		r.Status, r.Finished, r.Sources, out.EstimatedWait = session.Abstained, r.Created, nil, ""
	}
	out.Status, out.Reason = r.Status, r.Reason
	return out, s.DB.Tx(ctx, func(tx *store.Tx) error { return s.Launch(ctx, tx, c, r) })
}

// SessionRef names a run of either kind.
type SessionRef struct {
	SessionID string `json:"session_id"`
}

func (s *Service) cancel(ctx context.Context, c *op.Caller, in SessionRef) (Summary, error) {
	if _, err := session.Find(ctx, s.DB, c, in.SessionID, ""); err != nil {
		return Summary{}, err
	}
	if err := s.Stop(ctx, c.Space, in.SessionID, session.Cancelled, "the run was cancelled"); err != nil {
		return Summary{}, err
	}
	r, err := session.Find(ctx, s.DB, c, in.SessionID, "")
	if err != nil {
		return Summary{}, err
	}
	return summaryOf(r), nil
}
