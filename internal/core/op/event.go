package op

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"errand/internal/base/fit"
)

// Unfinished is the outcome of a call that is still running, or that the server's end cut off.
const Unfinished Code = "unfinished"

// Event is the record of one call. It holds no arguments, which may be secret.
type Event struct {
	Identity
	RequestID string
	At        time.Time
	Took      time.Duration
	Name      string
	Actor     string
	Via       Via
	Subject   string
	// Code is empty on success.
	Code Code
	// Message says why the call failed, without the values that the caller sent.
	Message string
	// OwnTool is set for a tool that a user defined. Subject is then its agent.
	OwnTool bool
	// ToolOf is the agent whose tool was called, if this was such a call. Status and Detail are then from [AuditCall].
	ToolOf string
	Status int
	Detail []byte
	// DryRun is set if the input's dry_run was.
	DryRun bool
	// Durable asks for the event to be stored before the call is answered.
	Durable bool
	// Supersedes is set if the call was recorded ahead: this event replaces that one.
	Supersedes bool
}

// Outcome is "ok", or the code of the failure.
func (e Event) Outcome() string { return cmp.Or(string(e.Code), "ok") }

// Recorder is told of every call, refused ones included, when it ends.
type Recorder interface {
	Record(context.Context, Event)
}

// AheadRecorder is a Recorder that is also told of the calls that use [AuditAhead], before they end.
type AheadRecorder interface {
	RecordAhead(context.Context, Event)
}

// auditing is what the gate and a handler note about a call for its Event.
type auditing struct {
	gate    *Gate
	name    string
	started time.Time
	ownTool bool
	toolOf  string
	status  int
	detail  []byte
	// ahead waits for the unfinished event, if one is being recorded, and tells whether there is one.
	ahead func() bool
	// failure is that of a call that answers normally all the same.
	failure *Error
}

// AuditFailure audits the call as failed although its handler returns a result, as a test of a function does.
func AuditFailure(ctx context.Context, failure *Error) {
	if r := RequestFrom(ctx); r != nil {
		r.audit.failure = failure
	}
}

// AuditCall notes for the call log the HTTP status that a tool got, and JSON with whatever else is to be kept.
func AuditCall(ctx context.Context, status int, detail []byte) {
	if r := RequestFrom(ctx); r != nil {
		r.audit.status, r.audit.detail = status, detail
	}
}

// AuditAhead is for a handler that is about to act outside the database. If the call has not ended after delay, it is
// audited as Unfinished, so that even a crash leaves an entry. With no delay that is stored before AuditAhead returns.
func AuditAhead(ctx context.Context, delay time.Duration) {
	r := RequestFrom(ctx)
	if r == nil || r.audit.ahead != nil {
		return
	}
	gate, event := r.audit.gate, r.event(r.audit.name, r.audit.started)
	event.Code, event.Durable = Unfinished, true
	recorded := make(chan struct{})
	record := func() {
		defer close(recorded)
		for _, recorder := range gate.Recorders {
			if ahead, ok := recorder.(AheadRecorder); ok {
				ahead.RecordAhead(ctx, event)
			}
		}
	}
	if delay == 0 {
		record()
		r.audit.ahead = func() bool { return true }
		return
	}
	timer := time.AfterFunc(delay, record)
	r.audit.ahead = func() bool {
		if timer.Stop() {
			return false
		}
		<-recorded
		return true
	}
}

func (r *Request) event(name string, started time.Time) Event {
	c := cmp.Or(r.concerns, r.Caller)
	return Event{
		Identity: c.Identity, RequestID: r.id(), At: started, Took: time.Since(started),
		Name: label(name), Actor: c.Name, Via: r.Via, Subject: label(cmp.Or(r.subject, r.Agent)), OwnTool: r.audit.ownTool,
		ToolOf: r.audit.toolOf, Status: r.audit.status, Detail: r.audit.detail,
	}
}

func (g *Gate) record(ctx context.Context, name string, r *Request, started time.Time, failure *Error, durable bool) {
	event := r.event(name, started)
	event.Durable, event.DryRun = durable, durable && g.isDryRun(name, r)
	event.Supersedes = r.audit.ahead != nil && r.audit.ahead()
	failure = cmp.Or(failure, r.audit.failure)
	if failure != nil {
		event.Code, event.Message = failure.Code, Storable(r.Redact(failure.Message), maxAuditMessage)
	}
	r.audit = auditing{}
	for _, recorder := range g.Recorders {
		recorder.Record(ctx, event)
	}
}

// isDryRun goes by the argument's name, which every operation that has a dry run shares.
// A user's function may have such an argument too, but errand cannot vouch for what it means.
func (g *Gate) isDryRun(name string, r *Request) bool {
	if g.byName[name] == nil {
		return false
	}
	return r.Params.Get("dry_run") == "true" || gjson.GetBytes(r.Input, "dry_run").Bool()
}

const (
	maxAuditLabel   = 128
	maxAuditMessage = 500
)

func label(text string) string { return Storable(text, maxAuditLabel) }

// Storable cuts a caller's text to a number of bytes, and makes it safe to store on either engine.
func Storable(text string, limit int) string {
	text, _ = fit.Bytes(text, limit)
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "")
}
