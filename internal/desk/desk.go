// Package desk answers questions in plain words. A job lets a model call the gate's MCP tools as the asker, and holds
// it to the asker's scopes and to a budget.
//
// The job stores its place before and after everything that costs money or changes something, so it survives a
// restart without paying for a step twice or repeating a change.
package desk

import (
	"context"
	"net/http"

	"errand/internal/base/money"
	"errand/internal/core/ledger"
	"errand/internal/core/model"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

// parallelAnswers is how many answers one server works on; the others wait their turn.
const parallelAnswers = 32

// Config is what the Desk stands on.
type Config struct {
	DB     *store.DB
	Jobs   *store.Jobs
	Gate   *op.Gate
	Ledger *ledger.Ledger
	// Resolve tells what an identity may do at this moment.
	Resolve func(context.Context, op.Identity) (*op.Caller, error)
	// AgentTools gives an agent's tools. For a key that is confined to an agent, the Desk has only the built-ins among them.
	AgentTools func(ctx context.Context, space op.Space, agent string) (op.Toolset, error)
	// Model answers in live mode. It is nil for none.
	Model *model.Client
}

// Service is the Desk.
type Service struct{ Config }

// New makes the Desk and registers its job.
func New(c Config) *Service {
	s := &Service{c}
	store.Work(c.Jobs, parallelAnswers, s.work)
	return s
}

// Ops declares the four tools, and the routes that cancel an answer and delete a thread.
func (s *Service) Ops() []*op.Op {
	read := func(route, description string) op.Spec {
		return op.Spec{
			Route: route, Description: description, Scopes: op.DeskChat,
			Tool: true, Offered: s.isOpen, Provenance: op.CRMRecord, ReadOnly: true, Idempotent: true,
		}
	}
	return []*op.Op{
		op.Declare(AskOp, op.Spec{
			Route: "POST /threads", Status: http.StatusAccepted, Scopes: op.DeskChat,
			Description: "Ask the Desk, an assistant that looks things up and cites records. Follow it with get_answer.",
			Tool:        true, Offered: s.isOpen, Provenance: op.CRMRecord, OpenWorld: true,
		}, s.ask),
		op.Declare(GetAnswerOp, read("GET /answers/{answer_id}", "Get a Desk answer: running (with its progress), answered, failed or cancelled."), s.getAnswer),
		op.Declare(ListThreadsOp, read("GET /threads", "List your Desk threads, newest first."), s.listThreads),
		op.Declare(GetThreadOp, read("GET /threads/{thread_id}", "Read a Desk thread, newest first."), s.getThread),
		op.Declare(CancelAnswerOp, op.Spec{
			Route: "POST /answers/{answer_id}/cancel", Scopes: op.DeskChat, Idempotent: true,
			Description: "Stop one of your Desk answers, and the research that it started. The rest of its reserve is released.",
		}, s.cancel),
		op.Declare(DeleteThreadOp, op.Spec{
			Route: "DELETE /threads/{thread_id}", Scopes: op.DeskChat, Destructive: true,
			Description: "Delete one of your Desk threads, with its answers.",
		}, s.deleteThread),
	}
}

// chatter is a model, or the example that stands in for one in test mode.
type chatter interface {
	Name() string
	MinBudget(model.Request) money.USD
	WorstCase(request model.Request, budget money.USD) money.USD
	Chat(ctx context.Context, request model.Request, budget money.USD) (model.Reply, error)
}

// modelFor returns nil if there is no model.
func (s *Service) modelFor(space op.Space) chatter {
	switch {
	case space.Test():
		return example{}
	case s.Model != nil:
		return s.Model
	}
	return nil
}

func (s *Service) isOpen(c *op.Caller) bool { return s.modelFor(c.Space) != nil }

const noModel = "The Desk needs a model. Start errand serve with --model NAME, and --model-url and --model-key for any " +
	"OpenAI-compatible API. A test key gets a recorded example without one"
