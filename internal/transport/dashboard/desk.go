package dashboard

import (
	"slices"

	"errand/internal/core/op"
	"errand/internal/desk"
)

type deskPage struct {
	desk.Threads
	// Closed says how to set the model that the Desk lacks.
	Closed error
}

func threads(v *visit) error {
	list, err := call[desk.Threads](v, "list_threads", v.params("cursor"))
	if err != nil && op.CodeOf(err) != op.CodeConflict {
		return err
	}
	return v.page("desk", "Desk", deskPage{list, err})
}

func ask(v *visit) error {
	asked, err := call[desk.Asked](v, "ask", v.params("question", "thread_id", "max_spend_usd", "allow"))
	if err != nil {
		return err
	}
	return v.done("/desk/"+asked.Thread, "")
}

type threadPage struct{ desk.Conversation }

func thread(v *visit) error {
	page := threadPage{load[desk.Conversation](v, "get_thread", v.params("thread_id", "cursor"))}
	for i, m := range page.Messages {
		if m.Status == desk.Running {
			page.Messages[i] = load[desk.Answer](v, "get_answer", desk.AnswerQuery{ID: m.ID})
		}
	}
	slices.Reverse(page.Messages)
	return v.page("thread", page.Title, page)
}
