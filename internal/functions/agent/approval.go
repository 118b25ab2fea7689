package agent

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"errand/internal/base/fit"
	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/functions/request"
)

const cardKind = "function_call"

// heldCall is what a card keeps, sealed, until a person decides.
type heldCall struct {
	Agent string `json:"agent"`
	Name  string `json:"name"`
	Values
	// Request fingerprints the function's request, so that what runs is what was shown.
	Request string `json:"request"`
}

// fingerprint leaves credentials out: rotating one does not void a card.
func fingerprint(f request.Function) (string, error) {
	encoded, err := json.Marshal(f.Masked().Value)
	return fmt.Sprintf("%x", sha256.Sum256(encoded)), err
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

// propose answers a call with a card in place of the API's reply.
func (s *Service) propose(ctx context.Context, r *op.Request, a *saved, f *request.Compiled) (reply request.Reply, err error) {
	shown, err := f.Show(r.Input, r.Variables)
	if err != nil {
		return reply, invalid(err)
	}
	call := heldCall{Agent: r.Agent, Name: f.Name, Values: Values{r.Input, r.Variables}}
	if call.Request, err = fingerprint(f.Function); err != nil {
		return reply, err
	}
	plain, err := json.Marshal(call)
	if err != nil {
		return reply, err
	}
	sent := map[string]any{"method": shown.Method, "url": shown.URL, "headers": shown.Headers}
	if given(shown.Body) {
		sent["body"] = shown.Body
	}
	receipt, err := s.Approvals.Propose(ctx, r.Caller, approval.Proposal{
		Kind: cardKind, Scopes: op.FunctionsRun, Summary: "Call " + f.Name, Key: a.keyOf(call),
		Reason:  "This function is marked as needing approval. Nothing has been sent.",
		Items:   []approval.Item{{Action: "call", Object: "function", Title: f.Name, After: sent}},
		Payload: request.String(s.Box.Seal(plain, cardKind)),
	})
	if err == nil {
		reply.Body, err = op.Marshal(struct {
			approval.Receipt
			Message string `json:"message"`
		}{receipt, "Nothing has been done yet: a person must approve this call first. Do not repeat it."})
	}
	return reply, err
}

// keyOf is the same for calls that would do the same. Of the call variables, only those that the function names count.
func (a *saved) keyOf(call heldCall) string {
	var used request.Object
	if i := a.indexOf(call.Name); i >= 0 {
		function, _ := op.Marshal(a.APITools[i]) // it was read from JSON
		used = slices.DeleteFunc(request.Members(call.Context), func(m request.Member) bool { return !bytes.Contains(function, []byte(m.Name)) })
	}
	return fmt.Sprintf("%s %s %s %s", call.Name, call.Request, canonical(request.Members(call.Arguments).JSON()), canonical(used.JSON()))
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

// check gives a conflict if the call's function is no longer the one that its card shows.
func (a *saved) check(call heldCall) error {
	i := a.indexOf(call.Name)
	if i < 0 {
		return op.Conflict("The function %s has been deleted", call.Name)
	}
	now, err := fingerprint(a.APITools[i])
	if err == nil && now != call.Request {
		err = op.Conflict("The function %s has changed since this call was proposed", call.Name)
	}
	return err
}

// markStale shows at once which of an agent's pending cards its new version has made void.
func (s *Service) markStale(ctx context.Context, tx *store.Tx, a *saved) error {
	return s.Approvals.MarkStale(ctx, tx, a.space, a.ID, cardKind, func(card *approval.Card) error {
		call, err := s.openCall(card)
		if err != nil {
			return err
		}
		return a.check(call)
	})
}

// held opens a card's call, and checks it.
func (s *Service) held(ctx context.Context, q store.Querier, card *approval.Card) (call heldCall, f request.Function, err error) {
	if call, err = s.openCall(card); err != nil {
		return call, f, err
	}
	a, err := s.read(ctx, q, card.Proposer.Space, call.Agent, "")
	if op.CodeOf(err) == op.CodeNotFound {
		return call, f, errAgentDeleted()
	}
	if err != nil {
		return call, f, err
	}
	if err := a.check(call); err != nil {
		return call, f, err
	}
	return call, a.APITools[a.indexOf(call.Name)], nil
}

func (s *Service) runApproved(ctx context.Context, card *approval.Card) (json.RawMessage, error) {
	call, f, err := s.held(ctx, s.DB, card)
	if err != nil {
		return nil, err
	}
	compiled, err := request.Compile(f)
	if err != nil {
		return nil, invalid(err)
	}
	out, err := compiled.Build(call.Arguments, call.Context)
	if err != nil {
		return nil, invalid(err)
	}
	reply, err := compiled.Send(ctx, s.Credentials.Transport(card.Proposer.Space, compiled.Value.Credential), out)
	if err != nil {
		return nil, err
	}
	result, err := op.Marshal(reply.Result(fit.Reply))
	if err == nil && reply.Problem != "" {
		err = reply.Failure()
	}
	return result, err
}
