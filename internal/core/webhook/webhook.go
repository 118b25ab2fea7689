// Package webhook delivers events by the Standard Webhooks specification.
//
// An event is stored in the transaction of the change that it tells of, so it
// is sent if and only if that change commits. A job then delivers it at least once.
package webhook

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"errand/internal/core/egress"
	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
)

// The types of event that an endpoint can subscribe to.
const (
	ApprovalCreated = "approval.created"
	MonitorChanged  = "monitor.changed"
)

// An Event is something that happened. Data is encoded as JSON; keep it under about 20 kB.
type Event struct {
	Type string
	Data any
}

// An Endpoint is a URL that receives events.
type Endpoint struct {
	ID        string     `json:"id"`
	URL       string     `json:"url"`
	Events    []string   `json:"events"`
	Enabled   bool       `json:"enabled" jsonschema:"Turned off when the receiver answers 410."`
	CreatedAt store.Time `json:"created_at"`
	Secret    string     `json:"secret,omitempty" jsonschema:"Verifies signatures. Shown only when the endpoint is made."`
}

const endpointColumns = "id, url, events, enabled, created_at"

func (e *Endpoint) columns() []any {
	return []any{&e.ID, &e.URL, store.JSON(&e.Events), &e.Enabled, &e.CreatedAt}
}

// Service keeps endpoints and delivers to them.
type Service struct {
	db     *store.DB
	jobs   *store.Jobs
	box    *secret.Box
	egress *egress.Egress
}

const (
	parallelDeliveries = 16
	retention          = 30 * 24 * time.Hour
	maxURLBytes        = 2000
)

// New registers the delivery job.
func New(db *store.DB, jobs *store.Jobs, box *secret.Box, out *egress.Egress) *Service {
	s := &Service{db: db, jobs: jobs, box: box, egress: out}
	store.Work(jobs, parallelDeliveries, s.deliver)
	jobs.Every(time.Hour, "purge webhook deliveries", func(ctx context.Context) error {
		return db.Purge(ctx, "webhook_deliveries", "created_at < $1", store.In(-retention))
	})
	return s
}

// Announce sends an event to every endpoint of the space that subscribes to its type.
func (s *Service) Announce(ctx context.Context, tx *store.Tx, space op.Space, event Event) error {
	endpoints, err := subscribers(ctx, tx, space)
	if err != nil {
		return err
	}
	for _, e := range endpoints {
		if e.Enabled && slices.Contains(e.Events, event.Type) {
			if err := s.Send(ctx, tx, space, e.ID, event); err != nil {
				return err
			}
		}
	}
	return nil
}

// Attach makes an endpoint that receives only what is sent to it by id, such
// as one monitor's changes. The result holds the secret, for showing once.
func (s *Service) Attach(ctx context.Context, tx *store.Tx, space op.Space, target string) (Endpoint, error) {
	return s.insert(ctx, tx, space, Endpoint{URL: target, Events: []string{}}, true)
}

// Detach deletes an endpoint with its deliveries, made or not.
func (*Service) Detach(ctx context.Context, tx *store.Tx, space op.Space, id string) error {
	if _, err := tx.Exec(ctx, `DELETE FROM webhook_deliveries WHERE space = $1 AND endpoint = $2`, space, id); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `DELETE FROM webhook_endpoints WHERE space = $1 AND id = $2`, space, id)
	return err
}

// Send sends an event to one endpoint.
func (s *Service) Send(ctx context.Context, tx *store.Tx, space op.Space, endpoint string, event Event) error {
	d, err := newDelivery(endpoint, event)
	if err == nil {
		_, err = s.enqueue(ctx, tx, space, d)
	}
	return err
}

func newDelivery(endpoint string, event Event) (Delivery, error) {
	body, err := op.Marshal(struct {
		Type      string     `json:"type"`
		Timestamp store.Time `json:"timestamp"`
		Data      any        `json:"data"`
	}{event.Type, store.Now(), event.Data})
	if err != nil {
		return Delivery{}, fmt.Errorf("encoding the event %s: %w", event.Type, err)
	}
	return Delivery{Endpoint: endpoint, Message: op.NewID("msg"), Event: event.Type, Body: string(body)}, nil
}

func (s *Service) insert(ctx context.Context, tx *store.Tx, space op.Space, e Endpoint, attached bool) (Endpoint, error) {
	if err := checkURL(e.URL); err != nil {
		return Endpoint{}, err
	}
	key := make([]byte, 32)
	_, _ = rand.Read(key) // it never fails
	e.ID, e.Enabled, e.CreatedAt, e.Secret = op.NewID("hook"), true, store.Now(), "whsec_"+base64.StdEncoding.EncodeToString(key)
	_, err := tx.Exec(ctx, `INSERT INTO webhook_endpoints (`+endpointColumns+`, space, attached, secret) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		e.ID, e.URL, store.JSON(&e.Events), e.Enabled, e.CreatedAt, space, attached, s.box.Seal(key, e.ID))
	return e, err
}

func checkURL(target string) error {
	u, err := url.Parse(target)
	switch {
	case len(target) > maxURLBytes:
		return op.Invalid("The webhook's url is longer than %d bytes", maxURLBytes)
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return op.Invalid("The webhook's url must be an http(s) URL")
	case u.User != nil:
		return op.Invalid("The webhook's url must not hold a user or password; verify its signature instead")
	}
	return nil
}

func subscribers(ctx context.Context, q store.Querier, space op.Space) ([]Endpoint, error) {
	return store.All(ctx, q, (*Endpoint).columns,
		`SELECT `+endpointColumns+` FROM webhook_endpoints WHERE space = $1 AND NOT attached ORDER BY created_at, id`, space)
}

func find(ctx context.Context, q store.Querier, space op.Space, id string) (Endpoint, error) {
	e, err := store.One(ctx, q, (*Endpoint).columns, `SELECT `+endpointColumns+` FROM webhook_endpoints WHERE space = $1 AND id = $2`, space, id)
	if errors.Is(err, store.ErrNoRows) {
		return e, op.NotFound("Webhook not found")
	}
	return e, err
}
