package dashboard

import (
	"slices"
	"strconv"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/core/op"
	"errand/internal/records"
	"errand/internal/records/record"
)

// selectedIDs are the records that are ticked in a list.
func (v *visit) selectedIDs() (ids []int64) {
	words := strings.Fields(strings.Join(v.r.Form["ids"], " "))
	for _, word := range words[:min(len(words), windowSize+1)] {
		if id, err := strconv.ParseInt(word, 10, 64); err == nil && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

func withIDs(ids []int64) records.Criteria {
	return records.Criteria{Filter: filter.Filter{{Field: record.ID, Op: "in", Value: ids}}}
}

// selectedRecords are whole, and oldest first. One that has gone since it was ticked is left out.
func selectedRecords(v *visit, o *record.Object) ([]records.Record, error) {
	ids := v.selectedIDs()
	if len(ids) == 0 {
		return nil, op.Invalid("Select some %s first.", o.Plural)
	}
	found, err := call(v, records.SearchOp(o), records.SearchInput{Criteria: withIDs(ids), Full: true, Paging: records.Paging{Limit: len(ids)}})
	if err == nil && len(found.List) == 0 {
		err = op.Conflict("These %s have been deleted.", o.Plural)
	}
	return found.List, err
}

func editSelected(v *visit, o *record.Object) error {
	schema := recordSchemaOf(v, o).Schema
	edit, err := v.recordEdit(schema)
	if err != nil {
		return err
	}
	if len(edit.Fields) == 0 {
		return op.Invalid("Fill in at least one field.")
	}
	selected, err := selectedRecords(v, o)
	if err != nil {
		return err
	}
	var changes []records.Change
	for _, r := range selected {
		differs := func(f record.Field) bool {
			typed, edited := edit.Fields[f.Name]
			return edited && !f.Equal(valueIn(r, f), typed)
		}
		if slices.ContainsFunc(schema.Fields, differs) {
			changes = append(changes, records.Change{Action: records.Update, ID: r.ID, Fields: edit.Fields})
		}
	}
	if len(changes) == 0 {
		return op.Invalid("The selected %s have these values already.", o.Plural)
	}
	return reviewOnCard(v, o, changes)
}

func deleteSelected(v *visit, o *record.Object) error {
	selected, err := selectedRecords(v, o)
	if err != nil {
		return err
	}
	var changes []records.Change
	for _, r := range selected {
		changes = append(changes, records.Change{Action: records.Delete, ID: r.ID})
	}
	return reviewOnCard(v, o, changes)
}

// reviewOnCard leads to a card, so that a change to several records is seen first, made as a whole, and undone as a whole.
func reviewOnCard(v *visit, o *record.Object, changes []records.Change) error {
	card, err := call(v, records.ProposeChangeOp, records.ProposeInput{
		Object: records.ObjectName(o.Name), Changes: changes, Reason: "Selected in the list of " + o.Plural + ".",
	})
	if err != nil {
		return err
	}
	return v.done("/approvals/"+text(card.ApprovalID), "")
}
