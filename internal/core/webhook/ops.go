package webhook

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"errand/internal/core/op"
	"errand/internal/core/store"
)

// MaxEndpoints is how many endpoints a workspace may have in each mode, apart from monitors' own.
const MaxEndpoints = 20

// Ops declares the operations on endpoints and deliveries.
func (s *Service) Ops() []*op.Op {
	return []*op.Op{
		op.Declare(CreateWebhookOp, op.Spec{
			Route: "POST /webhooks", Status: 201, Scopes: op.MonitorsManage,
			Description: "Add an endpoint that is told of events: a program, a Slack channel or a mailbox. A program's signing secret is shown once.",
		}, s.create),
		op.Declare(ListWebhooksOp, op.Spec{
			Route: "GET /webhooks", Scopes: op.MonitorsManage, ReadOnly: true,
			Description: "List the workspace's webhook endpoints.",
		}, s.list),
		op.Declare(UpdateWebhookOp, op.Spec{
			Route: "PATCH /webhooks/{webhook_id}", Scopes: op.MonitorsManage, Idempotent: true,
			Description: "Turn an endpoint on or off.",
		}, s.update),
		op.Declare(DeleteWebhookOp, op.Spec{
			Route: "DELETE /webhooks/{webhook_id}", Scopes: op.MonitorsManage, Destructive: true,
			Description: "Delete an endpoint and its deliveries.",
		}, s.remove),
		op.Declare(TestWebhookOp, op.Spec{
			Route: "POST /webhooks/{webhook_id}/test", Status: 202, Scopes: op.MonitorsManage, OpenWorld: true,
			Description: "Send an endpoint an event of the type webhook.test.",
		}, s.test),
		op.Declare(ListWebhookDeliveriesOp, op.Spec{
			Route: "GET /webhooks/deliveries", Scopes: op.MonitorsManage, ReadOnly: true,
			Description: "List the last 30 days' deliveries, monitors' included, newest first.",
		}, s.deliveries),
		op.Declare(ResendWebhookDeliveryOp, op.Spec{
			Route: "POST /webhooks/deliveries/{delivery_id}/resend", Status: 202,
			Scopes: op.MonitorsManage, OpenWorld: true,
			Description: "Send a delivery again now, with the same webhook-id.",
		}, s.resend),
	}
}

// NewEndpoint asks for an endpoint.
type NewEndpoint struct {
	URL    string   `json:"url" jsonschema:"An http(s) URL, or mailto: and an address."`
	Format Format   `json:"format,omitempty" enum:"json,slack,email" jsonschema:"Default: email for mailto:, slack for hooks.slack.com, otherwise json."`
	Events []string `json:"events,omitempty" max:"10" jsonschema:"Of approval.created, approval.decided, monitor.changed, monitor.failed, monitor.paused, balance.low, credential.needs_person and mcp_tool.changed. Default: approval.created and monitor.changed for json, all for the others."`
}

func (s *Service) create(ctx context.Context, c *op.Caller, in NewEndpoint) (out Endpoint, err error) {
	types := slices.Sorted(maps.Keys(readers))
	in.Format = cmp.Or(in.Format, formatOf(in.URL))
	switch {
	case len(in.Events) > 0:
	case in.Format == JSON: // a program gets no type of event that it was not written for
		in.Events = []string{ApprovalCreated, MonitorChanged}
	default:
		in.Events = types
	}
	var needed op.Scopes
	for _, event := range in.Events {
		if !slices.Contains(types, event) {
			return out, op.Invalid("Unknown event %.80q; valid events: %s", event, strings.Join(types, ", "))
		}
		needed |= readers[event]
	}
	if err := c.Need(needed); err != nil {
		return out, err
	}
	err = s.db.Tx(ctx, func(tx *store.Tx) error {
		have, err := subscribers(ctx, tx, c.Space)
		if err != nil {
			return err
		}
		if len(have) >= MaxEndpoints {
			return op.Conflict("A workspace may have %d webhook endpoints; delete one first", MaxEndpoints)
		}
		out, err = s.insert(ctx, tx, c.Space, Endpoint{URL: in.URL, Format: in.Format, Events: slices.Compact(slices.Sorted(slices.Values(in.Events)))}, false)
		return err
	})
	return out, err
}

// Endpoints are all of a workspace's, oldest first.
type Endpoints struct {
	Webhooks []Endpoint `json:"webhooks"`
}

func (s *Service) list(ctx context.Context, c *op.Caller, _ op.None) (Endpoints, error) {
	all, err := subscribers(ctx, s.db, c.Space)
	return Endpoints{all}, err
}

// Ref names an endpoint.
type Ref struct {
	ID string `json:"webhook_id"`
}

// Switch turns an endpoint on or off.
type Switch struct {
	Ref
	Enabled bool `json:"enabled"`
}

func (s *Service) update(ctx context.Context, c *op.Caller, in Switch) (Endpoint, error) {
	if _, err := s.db.Exec(ctx, `UPDATE webhook_endpoints SET enabled = $1 WHERE space = $2 AND id = $3`, in.Enabled, c.Space, in.ID); err != nil {
		return Endpoint{}, err
	}
	return find(ctx, s.db, c.Space, in.ID)
}

func (s *Service) remove(ctx context.Context, c *op.Caller, in Ref) (op.None, error) {
	return op.None{}, s.db.Tx(ctx, func(tx *store.Tx) error {
		e, err := find(ctx, tx, c.Space, in.ID)
		if err != nil {
			return err
		}
		if len(e.Events) == 0 {
			return op.Conflict("This webhook belongs to a monitor; change or delete the monitor")
		}
		return s.Detach(ctx, tx, c.Space, in.ID)
	})
}

func (s *Service) test(ctx context.Context, c *op.Caller, in Ref) (out Delivery, err error) {
	err = s.db.Tx(ctx, func(tx *store.Tx) error {
		e, err := find(ctx, tx, c.Space, in.ID)
		if err == nil {
			out, err = s.send(ctx, tx, c.Space, e, Event{Type: "webhook.test", Data: in, Summary: "This is a test. Notifications will arrive here."})
		}
		return err
	})
	return out, err
}

// DeliveryQuery picks deliveries.
type DeliveryQuery struct {
	Endpoint string `json:"webhook_id,omitempty"`
	Status   Status `json:"status,omitempty" enum:"pending,delivered,failed,skipped"`
	op.Paging
}

// Deliveries is one page of deliveries.
type Deliveries struct {
	Deliveries []Delivery `json:"deliveries"`
	op.More
}

func (s *Service) deliveries(ctx context.Context, c *op.Caller, in DeliveryQuery) (out Deliveries, err error) {
	out.Deliveries, out.More, err = op.Page(in.Paging, func(d Delivery) int64 { return d.ID }, func(below int64, limit int) ([]Delivery, error) {
		var args store.Args
		where := "space = " + args.Add(c.Space) + " AND id < " + args.Add(below) +
			args.AndEqual("endpoint", in.Endpoint) + args.AndEqual("status", string(in.Status))
		return store.All(ctx, s.db, (*Delivery).columns,
			`SELECT `+deliveryColumns+` FROM webhook_deliveries WHERE `+where+` ORDER BY id DESC LIMIT `+args.Add(limit), args...)
	})
	for i, d := range out.Deliveries {
		out.Deliveries[i] = d.shownTo(c)
	}
	return out, err
}

func (d Delivery) shownTo(c *op.Caller) Delivery {
	if c.Need(readers[d.Event]) != nil {
		d.Body = ""
	}
	return d
}

// DeliveryRef names a delivery.
type DeliveryRef struct {
	ID int64 `json:"delivery_id"`
}

func (s *Service) resend(ctx context.Context, c *op.Caller, in DeliveryRef) (out Delivery, err error) {
	err = s.db.Tx(ctx, func(tx *store.Tx) error {
		d, err := store.One(ctx, tx, (*Delivery).columns, `SELECT `+deliveryColumns+` FROM webhook_deliveries WHERE space = $1 AND id = $2`, c.Space, in.ID)
		if errors.Is(err, store.ErrNoRows) {
			return op.NotFound("Delivery not found")
		} else if err != nil {
			return err
		}
		out, err = s.enqueue(ctx, tx, c.Space, d)
		return err
	})
	return out.shownTo(c), err
}
