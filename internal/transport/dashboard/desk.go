package dashboard

import (
	"cmp"
	"slices"
	"strings"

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

// A passage is a stretch of an answer, and the citation that follows it, if any.
type passage struct {
	Text   string
	Number int
	Name   string
	// Path is a page of the dashboard; URL is a page of the web.
	Path, URL string
}

// Passages splits an answer at its citations' markers.
func (threadPage) Passages(a desk.Answer) (passages []passage) {
	for piece := range strings.SplitAfterSeq(a.Text, "]") {
		p := passage{Text: piece}
		for i, c := range a.Citations {
			id := strings.Trim(string(c.ID), `"`)
			if before, cited := strings.CutSuffix(piece, "["+c.Object+":"+id+"]"); cited {
				p = passage{Text: before, Number: i + 1, Name: cmp.Or(c.Name, c.Object), Path: citedPath(c.Object, id), URL: c.URL}
			}
		}
		passages = append(passages, p)
	}
	return passages
}

func citedPath(object, id string) string {
	switch object {
	case "segment":
		return segmentPath(id)
	case "approval":
		return "/approvals/" + id
	}
	return recordPath(object, id)
}
