package agent

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"errand/internal/base/fit"
	"errand/internal/core/op"
	"errand/internal/functions/request"
	"errand/internal/functions/upstream"
)

const (
	// auditAheadAfter spares a quick write a second audit entry. A slower one is on record before it ends, in case the server ends first.
	auditAheadAfter = 20 * time.Millisecond
	// maxLoggedBytes is how much the call log keeps of a reply, and of arguments.
	maxLoggedBytes = 4000
	// maxNoteBytes is the part of a result that a reply's headers may take.
	maxNoteBytes = 8000
)

// run is the one way that a tool's call reaches its source, whichever interface it came through. It holds the call for
// approval, or sends it, and logs it. Approved is the card that lets it run, or 0.
func (s *Service) run(ctx context.Context, t *tool, r *op.Request, approved int64) (result upstream.Result, err error) {
	card, proposes := approved, t.gated && approved == 0
	if proposes {
		result.Body, card, err = s.propose(ctx, t, r)
	} else {
		if !t.ReadOnly {
			op.AuditAhead(ctx, auditAheadAfter)
		}
		result, err = t.source.send(ctx, s, r)
	}
	failed := err != nil || result.Problem != ""
	var detail []byte
	if failed || card != 0 || t.agent.LogValues {
		detail = t.detail(r.Input, result.Body, failed, card, proposes)
	}
	op.AuditCall(ctx, result.Status, detail)
	return result, err
}

// detail is what the call log keeps of a call.
func (t *tool) detail(arguments, reply []byte, failed bool, card int64, proposes bool) []byte {
	detail := t.source.address()
	detail.ApprovalID, detail.Proposed = card, proposes && !failed
	if t.agent.LogValues && fit.Valid(arguments) {
		detail.Arguments, detail.Truncated = fit.JSON(arguments, maxLoggedBytes, "")
	}
	if t.agent.LogValues || failed {
		detail.Reply = op.Storable(string(reply[:min(len(reply), maxLoggedBytes+1)]), maxLoggedBytes)
		detail.Truncated = detail.Truncated || len(reply) > maxLoggedBytes
	}
	encoded, _ := op.Marshal(detail) // the arguments are valid
	return encoded
}

// runWhole is a call through the gate for a caller that wants the whole result, also of a failure.
// It fails only if the call was not made.
func (s *Service) runWhole(ctx context.Context, t *tool, r *op.Request, approved int64) (result upstream.Result, _ error) {
	_, failure := s.Gate.Call(ctx, op.Dynamic(t.Spec, nil, func(ctx context.Context, r *op.Request) (_ op.Content, err error) {
		if result, err = s.run(ctx, t, r, approved); err == nil && result.Problem != "" {
			err = result.Failure()
		}
		return op.Content{}, err
	}), r)
	if failure != nil && result.Problem == "" {
		return result, failure
	}
	return result, nil
}

// contentOf is a result as a model reads it. A function's reply stays a block of its own, so that JSON stays JSON.
func contentOf(result upstream.Result) (op.Content, error) {
	text, err := result.Text()
	content := op.Content{Text: text, Blocks: result.Blocks, Structured: result.Structured}
	if err != nil || result.Headers == nil && result.Media == nil {
		return content, err
	}
	note := op.BoundText(op.Text(result.Note()), maxNoteBytes)
	content.Text = op.BoundText(text, fit.Reply-len(note)-len("\n"))
	content.Blocks = []json.RawMessage{op.TextBlock(content.Text)}
	if len(note) > 0 {
		content.Text, content.Blocks = slices.Concat(content.Text, op.Text("\n"), note), append(content.Blocks, op.TextBlock(note))
	}
	if picture := result.Media; picture != nil {
		block := fmt.Appendf(nil, `{"type":"image","mimeType":%s,"data":"%s"}`, request.String(picture.Type), base64.StdEncoding.EncodeToString(picture.Data))
		content.Blocks = append(content.Blocks, block)
	}
	return content, nil
}
