// Package webhook delivers events: to programs by the Standard Webhooks specification, and to people by chat or email.
//
// An event is stored in the transaction of the change that it tells of, so it
// is sent if and only if that change commits. A job then delivers it at least once.
package webhook

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	netmail "net/mail"
	"net/url"
	"slices"
	"strings"
	"time"

	"errand/internal/core/egress"
	"errand/internal/core/mail"
	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
)

// An Endpoint receives events.
type Endpoint struct {
	ID        string     `json:"id"`
	URL       string     `json:"url"`
	Format    Format     `json:"format"`
	Events    []string   `json:"events"`
	Enabled   bool       `json:"enabled" jsonschema:"Turned off when the receiver answers 410."`
	CreatedAt store.Time `json:"created_at"`
	Secret    string     `json:"secret,omitempty" jsonschema:"Verifies signatures. Shown only when the endpoint is made."`
}

const endpointColumns = "id, url, format, events, enabled, created_at"

func (e *Endpoint) columns() []any {
	return []any{&e.ID, &e.URL, &e.Format, store.JSON(&e.Events), &e.Enabled, &e.CreatedAt}
}

// Service keeps endpoints and delivers to them.
type Service struct {
	db     *store.DB
	jobs   *store.Jobs
	box    *secret.Box
	egress *egress.Egress
	mail   *mail.Sender
}

const (
	parallelDeliveries = 16
	retention          = 30 * 24 * time.Hour
	maxURLBytes        = 2000
)

// New registers the delivery job. The sender may be nil.
func New(db *store.DB, jobs *store.Jobs, box *secret.Box, out *egress.Egress, sender *mail.Sender) *Service {
	s := &Service{db: db, jobs: jobs, box: box, egress: out, mail: sender}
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
			if _, err := s.send(ctx, tx, space, e, event); err != nil {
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
	e, err := find(ctx, tx, space, endpoint)
	if err == nil {
		_, err = s.send(ctx, tx, space, e, event)
	}
	return err
}

func (s *Service) send(ctx context.Context, tx *store.Tx, space op.Space, to Endpoint, event Event) (Delivery, error) {
	body, err := event.body(to.Format)
	if err != nil {
		return Delivery{}, err
	}
	return s.enqueue(ctx, tx, space, Delivery{Endpoint: to.ID, Message: op.NewID("msg"), Event: event.Type, Body: body})
}

func (s *Service) insert(ctx context.Context, tx *store.Tx, space op.Space, e Endpoint, attached bool) (Endpoint, error) {
	e.ID, e.Enabled, e.CreatedAt, e.Format = op.NewID("hook"), true, store.Now(), cmp.Or(e.Format, formatOf(e.URL))
	hidden, err := s.prepare(&e)
	if err != nil {
		return Endpoint{}, err
	}
	_, err = tx.Exec(ctx, `INSERT INTO webhook_endpoints (`+endpointColumns+`, space, attached, secret) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		e.ID, e.URL, e.Format, store.JSON(&e.Events), e.Enabled, e.CreatedAt, space, attached, s.box.Seal(hidden, e.ID))
	return e, err
}

func formatOf(target string) Format {
	switch {
	case strings.HasPrefix(target, "mailto:"):
		return Email
	case strings.HasPrefix(target, "https://hooks.slack.com/"):
		return Slack
	}
	return JSON
}

// prepare checks a new endpoint, and returns the part to store sealed: a signing key, or a chat's URL, which is its password.
func (s *Service) prepare(e *Endpoint) (hidden []byte, err error) {
	if e.Format == Email {
		return nil, s.checkMailbox(e.URL)
	}
	if err := checkURL(e.URL); err != nil {
		return nil, err
	}
	if e.Format == Slack {
		u, _ := url.Parse(e.URL) // it has just been checked
		hidden, e.URL = []byte(e.URL), u.Scheme+"://"+u.Host+"/"+secret.Mask
		return hidden, nil
	}
	key := make([]byte, 32)
	_, _ = rand.Read(key) // it never fails
	e.Secret = "whsec_" + base64.StdEncoding.EncodeToString(key)
	return key, nil
}

func (s *Service) checkMailbox(target string) error {
	address, isMailto := strings.CutPrefix(target, "mailto:")
	if parsed, err := netmail.ParseAddress(address); !isMailto || err != nil || parsed.Address != address {
		return op.Invalid("An email endpoint's url must be like mailto:ada@example.com").With("field", "url")
	}
	if s.mail == nil {
		return op.Invalid("This server cannot send email; start it with --smtp-url and --smtp-from").With("field", "url")
	}
	return nil
}

// DropSecrets turns off the endpoints that can no longer be signed for or reached.
func DropSecrets(ctx context.Context, tx *store.Tx, _ *secret.Box) error {
	_, err := tx.Exec(ctx, `UPDATE webhook_endpoints SET enabled = FALSE, secret = '' WHERE format <> $1`, Email)
	return err
}

func checkURL(target string) error {
	u, err := url.Parse(target)
	switch {
	case len(target) > maxURLBytes:
		return op.Invalid("The webhook's url is longer than %d bytes", maxURLBytes)
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return op.Invalid("The webhook's url must be an http(s) URL, or mailto: and an address")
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
