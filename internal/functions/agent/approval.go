package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/base/fit"
	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/functions/request"
	"errand/internal/functions/schema"
)

const (
	cardKind = "function_call"
	// cardReader is the built-in tool that an agent with a gated tool gets without listing it.
	cardReader = "get_approval"
	// reasonArgument is added to a gated tool's parameters. It goes on the card, and never to the tool's source.
	reasonArgument = "approval_reason"
	maxReasonBytes = 2000
)

// heldCall is what a card keeps, sealed, until a person decides.
type heldCall struct {
	Agent string `json:"agent"`
	Name  string `json:"name"`
	Values
	// Request is the fingerprint of the tool's source, so that what runs is what was shown.
	Request string `json:"request"`
}

// key is the same for calls that would do the same.
func (call heldCall) key(from source) string {
	used := slices.DeleteFunc(request.Members(call.Context), func(m request.Member) bool { return !from.uses(m.Name) })
	arguments := request.Members(call.Arguments).JSON()
	_, declared := from.definition()
	if parameters, err := schema.Parse(declared, ""); err == nil { // "5" is sent as 5 where a number is wanted
		if typed, mismatch := parameters.Accept(gjson.ParseBytes(arguments)); mismatch == nil {
			arguments = json.RawMessage(typed.Raw)
		}
	}
	return fmt.Sprintf("%s %s %s %s", call.Name, call.Request, canonical(arguments), canonical(used.JSON()))
}

// CardKind carries out the calls that people approve.
func (s *Service) CardKind() approval.Kind {
	return approval.Kind{
		Name: cardKind,
		Apply: func(ctx context.Context, tx *store.Tx, card *approval.Card) (json.RawMessage, error) {
			_, _, err := s.held(ctx, tx, card)
			return nil, err
		},
		Run: s.runApproved,
	}
}

// ownCardReader is get_approval for an agent that does not list it. Whatever key is used, it reads only that agent's cards.
func (s *Service) ownCardReader() *op.Op {
	spec := op.Spec{
		Tool: true, Scopes: op.FunctionsRun, Provenance: op.APIResponse, ReadOnly: true, Idempotent: true,
		Description: "Read the card of a call that needed approval: its status (pending, approved, rejected, expired, stale or failed) and, once it has run, its result.",
	}
	return op.Declare(approval.GetApprovalOp, spec, func(ctx context.Context, c *op.Caller, in approval.GetInput) (approval.Card, error) {
		confined := *c
		confined.Agent = op.RequestFrom(ctx).Agent
		return s.Approvals.Get(ctx, &confined, in)
	})
}

func declaresReason(parameters json.RawMessage) bool {
	return gjson.GetBytes(parameters, "properties."+reasonArgument).Exists()
}

func withReason(parameters json.RawMessage) json.RawMessage {
	if declaresReason(parameters) {
		return parameters
	}
	members := request.Members(parameters)
	properties := request.Members(members.Get("properties"))
	properties.Set(reasonArgument, json.RawMessage(`{"type":"string","description":"Why this call is needed, for the person who approves it."}`))
	members.Set("properties", properties.JSON())
	return members.JSON()
}

// takeReason parts a model's reason from the arguments. One that the tool itself declares stays among them too.
func takeReason(from source, arguments json.RawMessage) (reason string, rest json.RawMessage) {
	members := request.Members(arguments)
	written := members.Get(reasonArgument)
	reason = op.Storable(strings.TrimSpace(gjson.ParseBytes(written).Str), maxReasonBytes)
	if _, parameters := from.definition(); written == nil || declaresReason(parameters) {
		return reason, arguments
	}
	return reason, members.Without(reasonArgument).JSON()
}

// propose answers a call with a card in place of its source's reply.
func (s *Service) propose(ctx context.Context, t *tool, r *op.Request) (reply []byte, card int64, err error) {
	reason, arguments := takeReason(t.source, r.Input)
	call := heldCall{Agent: t.agent.ID, Name: t.Name, Values: Values{arguments, r.Variables}, Request: t.source.fingerprint()}
	shown, err := t.source.show(call.Values)
	if err != nil {
		return nil, 0, err
	}
	plain, err := json.Marshal(call)
	if err != nil {
		return nil, 0, err
	}
	receipt, err := s.Approvals.Propose(ctx, r.Caller, approval.Proposal{
		Kind: cardKind, Scopes: op.FunctionsRun, Summary: "Call " + t.Name, Key: call.key(t.source),
		Reason:  cmp.Or(reason, "This tool is marked as needing approval. Nothing has been sent."),
		Items:   []approval.Item{{Action: "call", Object: "function", Title: t.Name, After: shown}},
		Payload: request.String(s.Box.Seal(plain, cardKind)),
	})
	if err != nil {
		return nil, 0, err
	}
	reader := cardReader
	if t.agent.OnDemand {
		reader += " (through " + callToolName + ")"
	}
	reply, err = op.Marshal(struct {
		approval.Receipt
		Message string `json:"message"`
	}{receipt, "Nothing has been done yet: a person must approve this call first. Do not repeat it. The tool " + reader + " gives the decision and the result."})
	return reply, receipt.ApprovalID, err
}

func (s *Service) openCall(card *approval.Card) (call heldCall, err error) {
	var sealed string
	if err := json.Unmarshal(card.Payload, &sealed); err != nil {
		return call, err
	}
	err = s.open(sealed, cardKind, &call)
	return call, err
}

func errAgentDeleted() error { return op.Conflict("The agent has been deleted") }

// sourceFor gives the source of a held call, or a conflict if that is no longer the one that its card shows.
func (c config) sourceFor(call heldCall) (source, error) {
	switch from := c.source(call.Name); {
	case from == nil:
		return nil, op.Conflict("The function %s has been deleted", call.Name)
	case from.fingerprint() != call.Request:
		return nil, op.Conflict("The function %s has changed since this call was proposed", call.Name)
	default:
		return from, nil
	}
}

// markStale shows at once which of an agent's pending cards its new version has made void.
func (s *Service) markStale(ctx context.Context, tx *store.Tx, a *saved) error {
	return s.Approvals.MarkStale(ctx, tx, a.space, a.ID, cardKind, func(card *approval.Card) error {
		call, err := s.openCall(card)
		if err == nil {
			_, err = a.sourceFor(call)
		}
		return err
	})
}

// held opens a card's call, and finds its tool.
func (s *Service) held(ctx context.Context, q store.Querier, card *approval.Card) (heldCall, *tool, error) {
	call, err := s.openCall(card)
	if err != nil {
		return call, nil, err
	}
	a, err := s.read(ctx, q, card.Proposer.Space, call.Agent, "")
	if op.CodeOf(err) == op.CodeNotFound {
		err = errAgentDeleted()
	}
	if err != nil {
		return call, nil, err
	}
	from, err := a.sourceFor(call)
	if err != nil {
		return call, nil, err
	}
	return call, s.newTool(a, from), nil
}

// runApproved makes the call in the approver's name.
func (s *Service) runApproved(ctx context.Context, card *approval.Card) (json.RawMessage, error) {
	call, t, err := s.held(ctx, s.DB, card)
	if err != nil {
		return nil, err
	}
	approving := op.RequestFrom(ctx)
	r := &op.Request{Caller: approving.Caller, Via: approving.Via, ID: approving.ID, Agent: call.Agent, Input: call.Arguments, Variables: call.Context}
	result, err := s.runWhole(ctx, t, r, card.ID)
	if err != nil {
		return nil, err
	}
	shown := result.Result(fit.Reply)
	shown.Picture = nil // a card is read as text; its body describes the picture
	encoded, err := op.Marshal(shown)
	if err == nil && result.Problem != "" {
		err = result.Failure()
	}
	return encoded, err
}
