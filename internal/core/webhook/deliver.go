package webhook

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/riverqueue/river"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"errand/internal/base/fit"
	"errand/internal/base/retry"
	"errand/internal/core/egress"
	"errand/internal/core/mail"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

// Status is how far a delivery has got.
type Status string

// The statuses. Test mode sends nothing, so its deliveries are Skipped.
const (
	Pending   Status = "pending"
	Delivered Status = "delivered"
	Failed    Status = "failed"
	Skipped   Status = "skipped"
)

// A Delivery is one event on its way to one endpoint.
type Delivery struct {
	ID        int64      `json:"id"`
	Endpoint  string     `json:"webhook_id"`
	Message   string     `json:"message_id" jsonschema:"The webhook-id header: the same on every attempt."`
	Event     string     `json:"event"`
	Body      string     `json:"body,omitempty" jsonschema:"Left out when the caller may not read what it tells of."`
	Status    Status     `json:"status" jsonschema:"pending, delivered, failed, or skipped in test mode."`
	Attempts  int        `json:"attempts"`
	Problem   string     `json:"problem,omitempty" jsonschema:"Why the last attempt failed."`
	CreatedAt store.Time `json:"created_at"`
	NextAt    store.Time `json:"next_attempt_at"`
}

const deliveryColumns = "id, endpoint, message, event, body, status, attempts, problem, created_at, next_at"

func (d *Delivery) columns() []any {
	return []any{&d.ID, &d.Endpoint, &d.Message, &d.Event, &d.Body, &d.Status, &d.Attempts, &d.Problem, &d.CreatedAt, &d.NextAt}
}

// waits are the pauses between attempts: about three days in all.
var waits = []time.Duration{
	2 * time.Second, 10 * time.Second, time.Minute, 5 * time.Minute, 30 * time.Minute,
	2 * time.Hour, 5 * time.Hour, 10 * time.Hour, 14 * time.Hour, 20 * time.Hour, 24 * time.Hour,
}

const (
	attemptTimeout = 20 * time.Second
	longestWait    = 24 * time.Hour
)

type deliveryJob struct {
	Space op.Space `json:"space"`
	ID    int64    `json:"id"`
}

func (deliveryJob) Kind() string { return "webhook_delivery" }

func (s *Service) enqueue(ctx context.Context, tx *store.Tx, space op.Space, d Delivery) (Delivery, error) {
	status, next := Pending, store.Now()
	if space.Test() {
		status, next = Skipped, store.Time{}
	}
	d, err := store.One(ctx, tx, (*Delivery).columns, `
		INSERT INTO webhook_deliveries (space, endpoint, message, event, body, status, attempts, problem, created_at, next_at)
		VALUES ($1, $2, $3, $4, $5, $6, 0, '', $7, $8) RETURNING `+deliveryColumns,
		space, d.Endpoint, d.Message, d.Event, d.Body, status, store.Now(), next)
	if err != nil || status == Skipped {
		return d, err
	}
	return d, s.jobs.Enqueue(ctx, tx, deliveryJob{Space: space, ID: d.ID}, nil)
}

// An outcome is the result of one attempt. The zero value is success.
type outcome struct {
	problem string
	final   bool // another attempt would do no better
	gone    bool // the receiver asks for no more events
	wait    time.Duration
}

func (s *Service) deliver(ctx context.Context, job *river.Job[deliveryJob]) error {
	space := job.Args.Space
	d, err := store.One(ctx, s.db, (*Delivery).columns,
		`SELECT `+deliveryColumns+` FROM webhook_deliveries WHERE space = $1 AND id = $2 AND status = $3`, space, job.Args.ID, Pending)
	if errors.Is(err, store.ErrNoRows) {
		return nil // done before a crash, or deleted with its endpoint
	} else if err != nil {
		return err
	}
	result, err := s.attempt(ctx, space, d)
	if err != nil {
		return err
	}
	if result.problem != "" {
		slog.WarnContext(ctx, "a notification was not delivered", "webhook_id", d.Endpoint, "attempt", d.Attempts+1, "problem", result.problem)
	}
	d.Status, d.NextAt = Delivered, store.Time{}
	switch {
	case result.problem == "":
	case result.final || d.Attempts >= len(waits):
		d.Status = Failed
	default:
		wait := waits[d.Attempts]
		d.Status, d.NextAt = Pending, store.In(max(wait+rand.N(wait/10), min(result.wait, longestWait))) //nolint:gosec // jitter
	}
	err = s.db.Tx(ctx, func(tx *store.Tx) error {
		_, err := tx.Exec(ctx, `UPDATE webhook_deliveries SET status = $1, attempts = attempts + 1, problem = $2, next_at = $3 WHERE id = $4`,
			d.Status, result.problem, d.NextAt, d.ID)
		if err == nil && result.gone {
			_, err = tx.Exec(ctx, `UPDATE webhook_endpoints SET enabled = FALSE WHERE id = $1`, d.Endpoint)
		}
		return err
	})
	if err != nil || d.Status != Pending {
		return err
	}
	return river.JobSnooze(max(time.Until(d.NextAt.Time), 0))
}

// attempt delivers once. Its error is errand's own; the receiver's faults are in the outcome.
func (s *Service) attempt(ctx context.Context, space op.Space, d Delivery) (outcome, error) {
	e, err := store.One(ctx, s.db, func(e *Endpoint) []any { return []any{&e.URL, &e.Format, &e.Secret} },
		`SELECT url, format, secret FROM webhook_endpoints WHERE space = $1 AND id = $2 AND enabled`, space, d.Endpoint)
	if errors.Is(err, store.ErrNoRows) {
		return outcome{problem: "the endpoint is disabled", final: true}, nil
	} else if err != nil {
		return outcome{}, err
	}
	limited, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	if e.Format == Email {
		return s.mailTo(limited, strings.TrimPrefix(e.URL, "mailto:"), d), ctx.Err()
	}
	hidden, err := s.box.Open(e.Secret, d.Endpoint)
	if err != nil {
		return outcome{problem: "the endpoint's secret was dropped with a lost key; add the endpoint again", final: true}, nil
	}
	req, err := requestFor(limited, e, hidden, d)
	if err != nil {
		return outcome{}, err
	}
	return s.post(space, req), ctx.Err()
}

// maxSubjectBytes keeps a subject to about the width of an inbox.
const maxSubjectBytes = 120

func (s *Service) mailTo(ctx context.Context, address string, d Delivery) outcome {
	if s.mail == nil {
		return outcome{problem: "this server has no --smtp-url"}
	}
	firstLine, _, _ := strings.Cut(d.Body, "\n")
	subject, _ := fit.Bytes(firstLine, maxSubjectBytes)
	if err := s.mail.Send(ctx, mail.Message{To: address, Subject: "[errand] " + subject, Text: d.Body, ID: d.Message}); err != nil {
		return outcome{problem: fmt.Sprintf("%.300s", err), final: mail.Refused(err)}
	}
	return outcome{}
}

func (s *Service) post(space op.Space, req *http.Request) outcome {
	resp, err := s.egress.Client(space, egress.Function).Do(req)
	if blocked := egress.Blocked(err); blocked != nil {
		return outcome{problem: blocked.Error(), final: true}
	}
	if err != nil {
		return outcome{problem: fmt.Sprintf("%.300s", egress.Cause(err))}
	}
	_ = resp.Body.Close() // only the status counts
	if resp.StatusCode/100 == 2 {
		return outcome{}
	}
	gone := resp.StatusCode == http.StatusGone
	wait, _ := retry.After(resp.Header, time.Now())
	return outcome{problem: fmt.Sprint("HTTP ", resp.StatusCode), final: gone, gone: gone, wait: wait}
}

func requestFor(ctx context.Context, e Endpoint, hidden []byte, d Delivery) (*http.Request, error) {
	if e.Format == Slack {
		e.URL = string(hidden)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL, strings.NewReader(d.Body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if e.Format == JSON {
		err = sign(req.Header, hidden, d)
	}
	return req, err
}

// sign signs as of now, since receivers refuse old signatures.
func sign(header http.Header, key []byte, d Delivery) error {
	signer, err := standardwebhooks.NewWebhookRaw(key)
	if err != nil {
		return err
	}
	now := time.Now()
	signature, err := signer.Sign(d.Message, now, []byte(d.Body))
	header.Set(standardwebhooks.HeaderWebhookID, d.Message)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return err
}
