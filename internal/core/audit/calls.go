package audit

import (
	"context"
	"encoding/json"
	"time"

	"errand/internal/core/op"
	"errand/internal/core/store"
)

// A Call is one call of an agent's tool.
type Call struct {
	ID         int64      `json:"id"`
	At         store.Time `json:"at"`
	Agent      string     `json:"agent_id"`
	Tool       string     `json:"tool"`
	Actor      string     `json:"actor" jsonschema:"The key's name or the person's email address."`
	Via        op.Via     `json:"via"`
	OK         bool       `json:"ok"`
	Outcome    string     `json:"outcome" jsonschema:"ok, the error's code, proposed for a call that only made an approval card, or unfinished for a call that is running or was cut off."`
	StatusCode *int       `json:"status_code" jsonschema:"The HTTP status of the API's reply, if there was one."`
	Error      *string    `json:"error" jsonschema:"Why ok is false, without the values that the caller sent."`
	Took       float64    `json:"duration_ms"`
	RequestID  string     `json:"request_id"`
}

const callColumns = `id, at, agent, operation, actor, via, outcome = 'ok', outcome, NULLIF(status_code, 0),
	CASE WHEN outcome <> 'ok' THEN COALESCE(NULLIF(message, ''), outcome) END, took_us / 1000.0, request_id`

func (c *Call) columns() []any {
	return []any{&c.ID, &c.At, &c.Agent, &c.Tool, &c.Actor, &c.Via, &c.OK, &c.Outcome, &c.StatusCode, &c.Error, &c.Took, &c.RequestID}
}

// Detail is what is kept of a call beyond its line in the list.
type Detail struct {
	Method     string          `json:"method,omitempty"`
	URL        string          `json:"url,omitempty" jsonschema:"As the function has it, with its placeholders unfilled and its credentials masked."`
	Server     string          `json:"server,omitempty" jsonschema:"The MCP server that the tool belongs to."`
	ApprovalID int64           `json:"approval_id,omitempty" jsonschema:"The card that the call made, or that let it run."`
	Proposed   bool            `json:"proposed,omitempty" jsonschema:"The call made the card, and sent nothing."`
	Arguments  json.RawMessage `json:"arguments,omitempty" jsonschema:"Kept only if the agent has log_values."`
	Reply      string          `json:"reply,omitempty" jsonschema:"Its start, without credentials. For a success, kept only if the agent has log_values."`
	Truncated  bool            `json:"truncated,omitempty" jsonschema:"Whether arguments or reply was cut."`
}

// DetailedCall is a call with its detail.
type DetailedCall struct {
	Call
	Detail
}

func (c *DetailedCall) columns() []any { return append(c.Call.columns(), store.JSON(&c.Detail)) }

// line is the call as it is listed. A card that was asked for three times must not read as three refunds.
func (c DetailedCall) line() Call {
	if c.OK && c.Proposed {
		c.Outcome = "proposed"
	}
	return c.Call
}

// CallQuery picks calls. Every condition given must hold.
type CallQuery struct {
	Agent     string `json:"agent_id,omitempty"`
	Tool      string `json:"tool,omitempty"`
	OK        *bool  `json:"ok,omitempty"`
	RequestID string `json:"request_id,omitempty"`
	op.Paging
}

// Calls is one page of the call log.
type Calls struct {
	Calls []Call `json:"calls"`
	op.More
}

// CallRef names a call.
type CallRef struct {
	ID int64 `json:"call_id"`
}

// oldestCall is where the call log begins.
func (l *Log) oldestCall() store.Time {
	if l.settings.CallLogDays == 0 {
		return store.At(time.UnixMilli(0))
	}
	return daysAgo(l.settings.CallLogDays)
}

func daysAgo(days uint) store.Time { return store.At(time.Now().AddDate(0, 0, -int(days))) }

func (l *Log) listCalls(ctx context.Context, c *op.Caller, in CallQuery) (out Calls, err error) {
	l.Flush()
	out.Calls, out.More, err = op.Page(in.Paging, func(c Call) int64 { return c.ID }, func(below int64, limit int) ([]Call, error) {
		args := store.Args{c.Space, below, l.oldestCall(), limit}
		where := args.AndEqual("agent", in.Agent) + args.AndEqual("operation", in.Tool) + args.AndEqual("request_id", in.RequestID)
		switch {
		case in.OK == nil:
		case *in.OK:
			where += ` AND outcome = 'ok'`
		default:
			where += ` AND outcome <> 'ok'`
		}
		calls, err := store.All(ctx, l.db, (*DetailedCall).columns,
			`SELECT `+callColumns+`, detail FROM audit WHERE space = $1 AND id < $2 AND at >= $3 AND agent <> ''`+where+` ORDER BY id DESC LIMIT $4`, args...)
		lines := make([]Call, len(calls))
		for i, call := range calls {
			lines[i] = call.line()
		}
		return lines, err
	})
	return out, err
}

func (l *Log) getCall(ctx context.Context, c *op.Caller, in CallRef) (DetailedCall, error) {
	call, err := store.One(ctx, l.db, (*DetailedCall).columns,
		`SELECT `+callColumns+`, detail FROM audit WHERE space = $1 AND id = $2 AND at >= $3 AND agent <> ''`, c.Space, in.ID, l.oldestCall())
	call.Call = call.line()
	return call, store.OrNotFound(err, "Call not found")
}

// purgeDetails erases the replies and arguments that are past the call log's retention. The audit entries stay.
func (l *Log) purgeDetails(ctx context.Context) error {
	const batch = 2000
	for {
		erased, err := l.db.Exec(ctx,
			`UPDATE audit SET detail = NULL WHERE id IN (SELECT id FROM audit WHERE detail IS NOT NULL AND at < $1 LIMIT $2)`, l.oldestCall(), batch)
		if err != nil || erased < batch {
			return err
		}
	}
}
