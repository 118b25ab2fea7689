package dashboard

import (
	"slices"

	"errand/internal/core/op"
	"errand/internal/desk"
)

type deskPage struct {
	desk.Threads
	// Closed is set if the Desk has no model.
	Closed bool
}

func threads(v *visit) error {
	list, err := call(v, desk.ListThreadsOp, v.params("cursor"))
	if err != nil && op.CodeOf(err) != op.CodeConflict {
		return err
	}
	return v.page("desk", "Desk", deskPage{list, err != nil})
}

func ask(v *visit) error {
	asked, err := call(v, desk.AskOp, v.params("question", "thread_id", "max_spend_usd", "allow"))
	if err != nil {
		return err
	}
	return v.done("/desk/"+asked.Thread, "")
}

type threadPage struct{ desk.Conversation }

func thread(v *visit) error {
	page := threadPage{load(v, desk.GetThreadOp, v.params("thread_id", "cursor"))}
	for i, m := range page.Messages {
		if m.Status == desk.Running {
			page.Messages[i] = load(v, desk.GetAnswerOp, desk.AnswerQuery{ID: m.ID})
		}
	}
	slices.Reverse(page.Messages)
	return v.page("thread", page.Title, page)
}
