package agent

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"errand/internal/base/fit"
	"errand/internal/core/approval"
	"errand/internal/core/egress"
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
func (s *Service) propose(ctx context.Context, r *op.Request, f *request.Compiled) (reply request.Reply, err error) {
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
		Kind: cardKind, Scopes: op.FunctionsRun, Summary: "Call " + f.Name,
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

// held opens a card's call. It is a conflict if the function is no longer the one that the card shows.
func (s *Service) held(ctx context.Context, q store.Querier, card *approval.Card) (call heldCall, f request.Function, err error) {
	var sealed string
	if err := json.Unmarshal(card.Payload, &sealed); err != nil {
		return call, f, err
	}
	plain, err := s.Box.Open(sealed, cardKind)
	if err == nil {
		err = json.Unmarshal(plain, &call)
	}
	if err != nil {
		return call, f, err
	}
	a, err := s.read(ctx, q, card.Proposer.Space, call.Agent, "")
	if op.CodeOf(err) == op.CodeNotFound || err == nil && a.indexOf(call.Name) < 0 {
		return call, f, op.Conflict("The function %s has been deleted", call.Name)
	}
	if err != nil {
		return call, f, err
	}
	f = a.APITools[a.indexOf(call.Name)]
	now, err := fingerprint(f)
	if err == nil && now != call.Request {
		err = op.Conflict("The function %s has changed since this call was proposed", call.Name)
	}
	return call, f, err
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
	reply, err := compiled.Send(ctx, s.Egress.Client(card.Proposer.Space, egress.Function), out)
	if err != nil {
		return nil, err
	}
	result, err := op.Marshal(reply.Result(fit.Reply))
	if err == nil && reply.Problem != "" {
		err = reply.Failure()
	}
	return result, err
}
