package desk

import (
	"context"
	"fmt"
	"slices"

	"errand/internal/core/model"
	"errand/internal/core/op"
)

// noteReading records whose text the next request shows the model. The calls of its last turn were
// written before that, so none of them is judged by what another returned.
func (r *run) noteReading() {
	for call := range r.results() {
		if tool := r.Gate.Tool(call.Name); tool != nil && tool.Provenance != "" {
			r.answer.learn(tool.Provenance)
		}
	}
}

func (a *Answer) learn(read ...op.Provenance) {
	a.Read = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.Read, read))))
}

// withheld gives the scopes that the model has lost by reading text that could steer it: all but those that only
// read. A record leaves it the proposing of changes, since none can be proposed without looking the record up.
func (r *run) withheld() (lost op.Scopes) {
	for _, read := range r.answer.Read {
		kept := op.Viewer.Scopes()
		if read == op.CRMRecord {
			kept |= op.ChangesPropose
		}
		lost |= ^kept
	}
	return lost &^ r.Allowed
}

// hold tells the model and the asker that a call needed scopes which are withheld.
func (r *run) hold(ctx context.Context, call model.ToolCall, needed op.Scopes) error {
	r.answer.Held |= needed
	r.note(fmt.Sprintf("A call of %s was held back, since text that the Desk had read may have steered it. If you want that done, ask again and allow %s.",
		call.Function.Name, needed))
	return r.record(ctx, call, stepHeld, "Not done: this needs the asker's permission. Do not try again. Say what you would have done.")
}
