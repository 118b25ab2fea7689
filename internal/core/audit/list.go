package audit

import (
	"context"

	"errand/internal/core/op"
	"errand/internal/core/store"
)

// Entry is one call.
type Entry struct {
	ID        int64      `json:"id"`
	At        store.Time `json:"at"`
	RequestID string     `json:"request_id"`
	Operation string     `json:"operation" jsonschema:"The operation's or the function's name."`
	Via       op.Via     `json:"via"`
	Actor     string     `json:"actor" jsonschema:"The key's name or the person's email address."`
	Member    int64      `json:"member_id"`
	Key       int64      `json:"key_id,omitempty"`
	Subject   string     `json:"subject,omitempty" jsonschema:"The id of what the call was about."`
	Outcome   string     `json:"outcome" jsonschema:"ok, the error's code, or unfinished for a call that is running or was cut off."`
	Message   string     `json:"message,omitempty" jsonschema:"Why it failed, without the values that the caller sent."`
	DryRun    bool       `json:"dry_run,omitempty" jsonschema:"The call was asked to change nothing."`
	Took      float64    `json:"duration_ms"`
}

func (e *Entry) columns() []any {
	return []any{&e.ID, &e.At, &e.RequestID, &e.Operation, &e.Via, &e.Actor, &e.Member, &e.Key, &e.Subject, &e.Outcome, &e.Message, &e.DryRun, &e.Took}
}

// Query picks entries. Every condition given must hold.
type Query struct {
	Operation    string     `json:"operation,omitempty"`
	Outcome      string     `json:"outcome,omitempty" jsonschema:"ok, failed for any error, or an error's code."`
	Via          op.Via     `json:"via,omitempty" enum:"mcp,rest,dashboard,desk,cli"`
	Actor        string     `json:"actor,omitempty"`
	Key          int64      `json:"key_id,omitempty"`
	Subject      string     `json:"subject,omitempty"`
	RequestID    string     `json:"request_id,omitempty"`
	Since        store.Time `json:"since,omitzero"`
	Until        store.Time `json:"until,omitzero"`
	HideBrowsing bool       `json:"hide_browsing,omitempty" jsonschema:"Leave out the reads that the dashboard makes to show its pages, unless they were forbidden or broke."`
	op.Paging
}

func (q Query) conditions(args *store.Args) string {
	where := args.AndEqual("operation", q.Operation) + args.AndEqual("via", string(q.Via)) + args.AndEqual("actor", q.Actor) +
		args.AndEqual("subject", q.Subject) + args.AndEqual("request_id", q.RequestID)
	if q.Outcome != "" && q.Outcome != "ok" {
		where += " AND outcome <> 'ok'" // failures have an index
	}
	if q.Outcome != "failed" {
		where += args.AndEqual("outcome", q.Outcome)
	}
	if q.HideBrowsing {
		where += " AND (writes OR outcome NOT IN ('ok', 'invalid_request', 'conflict', 'not_found') OR via <> " + args.Add(op.ViaDashboard) + ")"
	}
	if q.Key != 0 {
		where += " AND key_id = " + args.Add(q.Key)
	}
	if !q.Since.IsZero() {
		where += " AND at >= " + args.Add(q.Since)
	}
	if !q.Until.IsZero() {
		where += " AND at < " + args.Add(q.Until)
	}
	return where
}

// Entries is one page of the log.
type Entries struct {
	Entries []Entry `json:"entries"`
	op.More
}

// Ops declares the operations that read the log.
func (l *Log) Ops() []*op.Op {
	return []*op.Op{
		op.Declare(ListAuditOp, op.Spec{
			Route: "GET /audit", Scopes: op.AuditView, ReadOnly: true,
			Description: "List the calls made in this mode, refused ones included, newest first.",
		}, l.list),
		op.Declare(ListCallsOp, op.Spec{
			Route: "GET /calls", Scopes: op.AgentsManage, ReadOnly: true,
			Description: "List the calls of agents' tools, newest first.",
		}, l.listCalls),
		op.Declare(GetCallOp, op.Spec{
			Route: "GET /calls/{call_id}", Scopes: op.AgentsManage, ReadOnly: true,
			Description: "Read a call of an agent's tool. A failure has its method, its URL's template and the start of the reply.",
		}, l.getCall),
	}
}

func (l *Log) list(ctx context.Context, c *op.Caller, in Query) (out Entries, err error) {
	l.Flush()
	out.Entries, out.More, err = op.Page(in.Paging, func(e Entry) int64 { return e.ID }, func(below int64, limit int) ([]Entry, error) {
		var args store.Args
		where := "space = " + args.Add(c.Space) + " AND id < " + args.Add(below) + in.conditions(&args)
		return store.All(ctx, l.db, (*Entry).columns, `
			SELECT id, at, request_id, operation, via, actor, member, key_id, subject, outcome, message, dry_run, took_us / 1000.0
			FROM audit WHERE `+where+` ORDER BY id DESC LIMIT `+args.Add(limit), args...)
	})
	return out, err
}
