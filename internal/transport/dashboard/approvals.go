package dashboard

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/records"
	"errand/internal/records/record"
)

// Waiting counts the cards for the navigation, which must show even if that fails.
func (v *visit) Waiting() int {
	list, _ := call(v, approval.ListApprovalsOp, approval.ListInput{Status: approval.Pending, Paging: op.Paging{Limit: 1}})
	return list.Total
}

func approvals(v *visit) error {
	query := approval.ListInput{Status: approval.Status(cmp.Or(v.Value("status"), "pending")), Paging: op.Paging{Cursor: v.Value("cursor")}}
	if query.Status == "all" {
		query.Status = ""
	}
	return v.page("approvals", "Approvals", load(v, approval.ListApprovalsOp, query))
}

var warningCount = regexp.MustCompile(`(?s)^(.*)[:,] [\d,]+ warnings?(.*)$`)

// cardTitle is a card's summary with its fields' labels, and without the count of warnings, which has a badge.
func cardTitle(card approval.Card) string {
	if card.Kind == "function_call" {
		return card.Summary
	}
	title := card.Summary
	if card.Warnings > 0 {
		title = warningCount.ReplaceAllString(title, "$1$2")
	}
	// Only an update of one record lists fields. In any other title, a colon may be part of a name.
	colon := strings.LastIndex(title, ": ")
	if colon < 0 || !strings.HasPrefix(title, "Update the ") {
		return title
	}
	fields := strings.Split(title[colon+len(": "):], ", ")
	for i, field := range fields {
		fields[i] = spaced(fieldName(field))
	}
	return title[:colon] + ": " + strings.Join(fields, ", ")
}

type cardPage struct {
	approval.Card
	// Rows have those that need a look first.
	Rows []cardRow
	// Deciding is set if the person can decide the card now.
	Deciding bool
	// Refused is set after an approval that did nothing, since more of the card had gone stale.
	Refused bool
}

type cardRow struct {
	approval.Item
	// Index is the change's place on the card, by which it is left out.
	Index  int
	Ticked bool
	// Changes are those to the record, or in a merge to the one that stays. Goes is the other.
	Changes, Goes changeTable
	// Linking counts the records that link to one that is deleted or merged, as in "3 contacts".
	Linking []string
}

// concern ranks a row by how much it needs a look.
func (r cardRow) concern() int {
	reasons := []bool{r.Action == string(records.Delete) || r.Action == string(records.Merge), len(r.Warnings) > 0, r.Stale != ""}
	for rank, applies := range slices.Backward(reasons) {
		if applies {
			return rank + 1
		}
	}
	return 0
}

// loadCard is never paged or cut: a person must be able to see all that they approve.
func loadCard(v *visit, leftOut []int) cardPage {
	query := v.params("approval_id")
	query.Set("full", "true")
	page := cardPage{Card: load(v, approval.GetApprovalOp, query)}
	page.Deciding = page.Status == approval.Pending && may(v, approval.ApproveOp)
	for i, item := range page.Items {
		row := cardRowOf(item)
		row.Stale, row.Warnings = v.WordedWhole(item.Stale), nil
		for _, warning := range item.Warnings {
			row.Warnings = append(row.Warnings, v.WordedWhole(warning))
		}
		row.Index, row.Ticked = i, item.Stale == "" && !slices.Contains(leftOut, i)
		page.Rows = append(page.Rows, row)
	}
	slices.SortStableFunc(page.Rows, func(a, b cardRow) int { return cmp.Compare(b.concern(), a.concern()) })
	return page
}

func cardRowOf(item approval.Item) cardRow {
	var schema record.Schema // a function's call has none
	if o, err := record.Find(item.Object); err == nil {
		schema = o.Schema()
	}
	row := cardRow{Item: item, Changes: changeTableOf(schema, item.Before, item.After), Goes: changeTableOf(schema, item.Merged, nil)}
	for i := range row.Changes.Fields {
		change := &row.Changes.Fields[i]
		linked := item.Links[change.Field]
		change.Before.Text, change.After.Text = cmp.Or(linked.Before, change.Before.Text), cmp.Or(linked.After, change.After.Text)
		change.Source = item.Sources[change.Field]
	}
	for _, o := range record.Objects {
		if n := item.Affects[o.Plural]; n > 0 {
			row.Linking = append(row.Linking, count(n, o.Name, o.Plural))
		}
	}
	return row
}

func approvalCard(v *visit) error {
	card := loadCard(v, nil)
	return v.page("approval", cardTitle(card.Card), card)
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
	if offered > 0 && len(skip) == offered {
		return op.Invalid("Tick at least one change, or reject the card.")
	}
	path := "/approvals/" + v.Value("approval_id")
	card, err := callWith(v, approval.ApproveOp, map[string][]int{"skip": skip}, "approval_id", "note")
	refusal, refused := errors.AsType[*op.Error](err)
	switch {
	case refused && refusal.Details["stale"] != nil:
		page := loadCard(v, skip) // in place, so that the person's ticks and note stay
		page.Refused = true
		return v.fragment("approval", "card-rows", page)
	case refused && refusal.Details["card_status"] != nil:
		return v.done(path, "", refusal.Message)
	case err != nil:
		return err
	case card.Status == approval.Failed:
		return v.done(path, "", "Approved, but the call failed.")
	}
	return v.done(path, "Approved.")
}
