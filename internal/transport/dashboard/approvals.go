package dashboard

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"errand/internal/core/approval"
	"errand/internal/core/op"
)

// Waiting counts the cards for the navigation, which must show even if that fails.
func (v *visit) Waiting() int {
	list, _ := call[approval.List](v, "list_approvals", approval.ListInput{Status: approval.Pending, Paging: op.Paging{Limit: 1}})
	return list.Total
}

func approvals(v *visit) error {
	query := approval.ListInput{Status: approval.Status(cmp.Or(v.Value("status"), "pending")), Paging: op.Paging{Cursor: v.Value("cursor")}}
	if query.Status == "all" {
		query.Status = ""
	}
	return v.page("approvals", "Approvals", load[approval.List](v, "list_approvals", query))
}

// approvalCard is never paged or cut: a person must be able to see all that they approve.
func approvalCard(v *visit) error {
	query := v.params("approval_id")
	query.Set("full", "true")
	card := load[approval.Card](v, "get_approval", query)
	return v.page("approval", card.Summary, card)
}

func approve(v *visit) error {
	// A browser sends the boxes that are ticked, and the operation takes the others.
	var skip []int
	offered, _ := strconv.Atoi(v.Value("offered")) // absent for a single change
	for i := range min(offered, approval.MaxItems) {
		if !slices.Contains(v.r.PostForm["keep"], strconv.Itoa(i)) {
			skip = append(skip, i)
		}
	}
	card, err := callWith[approval.Card](v, "approve", map[string][]int{"skip": skip}, "approval_id", "note")
	if err != nil {
		return err
	}
	notice := "Approved."
	if card.Status == approval.Failed {
		notice = "Approved, but it failed."
	}
	return v.done("/approvals/"+v.Value("approval_id"), notice)
}

type fieldChange struct {
	Field         string
	Before, After any
}

// fieldChanges pairs the two sides of a change, with the name first.
func fieldChanges(before, after map[string]any) (changes []fieldChange) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		at := len(changes)
		if name == "name" {
			at = 0
		}
		changes = slices.Insert(changes, at, fieldChange{name, before[name], after[name]})
	}
	return changes
}
