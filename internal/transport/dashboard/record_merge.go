package dashboard

import (
	"net/url"
	"slices"
	"strconv"

	"errand/internal/core/op"
	"errand/internal/records"
	"errand/internal/records/record"
)

type duplicatesPage struct {
	Object     *record.Object
	Sets       []duplicateSet
	NextCursor string
}

type duplicateSet struct {
	recordTable
	Same string
}

func duplicateList(v *visit, o *record.Object) error {
	if o.Identity == "" {
		return errNoPage()
	}
	found := load(v, records.ListDuplicatesOp, records.DuplicatesInput{Object: o.Name, Paging: records.Paging{Cursor: v.Value("cursor")}})
	page := duplicatesPage{Object: o, NextCursor: found.NextCursor}
	for _, set := range found.Sets {
		table := tableOf(o.Schema(), records.Page{List: set.Records}, nil, recordColumns)
		table.Total = int64(set.Total)
		page.Sets = append(page.Sets, duplicateSet{table, set.Same})
	}
	return v.page("duplicates", "Likely duplicates", page)
}

// A mergePage shows records side by side, with a row for each field that any of them has.
type mergePage struct {
	Object  *record.Object
	Records []records.Record
	Rows    []comparedField
}

type comparedField struct {
	Label string
	Cells []cell
	// Conflicts is set if the records have several values, of which a merge keeps one.
	Conflicts bool
}

// compareWithNamed leads from one record to its comparison with the one that the person names.
func compareWithNamed(v *visit, o *record.Object) error {
	other, err := v.linkedID(o, v.Value("with"))
	if err == nil && (other == "" || other == v.Value("id")) {
		err = op.Invalid("Choose another %s than this one.", o.Name)
	}
	if op.CodeOf(err) == op.CodeInvalid {
		return op.Invalid("%v", err).With("field", "with")
	}
	if err != nil {
		return err
	}
	return v.done("/records/"+o.Plural+"/merge?"+url.Values{"ids": {v.Value("id"), other}}.Encode(), "")
}

func compareRecords(v *visit, o *record.Object) error {
	if o.Identity == "" {
		return errNoPage()
	}
	if err := need(v, records.MergeOp(o)); err != nil {
		return err
	}
	selected, err := selectedRecords(v, o)
	if err != nil {
		return err
	}
	if len(selected) < 2 {
		return op.Invalid("A merge needs two different %s.", o.Plural)
	}
	page := mergePage{Object: o, Records: selected}
	for _, f := range recordSchemaOf(v, o).Fields {
		row, values := comparedField{Label: fieldLabel(f.Name)}, map[any]bool{}
		for _, r := range selected {
			row.Cells = append(row.Cells, cellOf(r, f))
			values[valueIn(r, f)] = true
		}
		delete(values, nil)
		row.Conflicts = len(values) > 1 && !f.ReadOnly
		if len(values) > 0 && f.Name != record.ID {
			page.Rows = append(page.Rows, row)
		}
	}
	return v.page("merge", "Merge "+o.Plural, page)
}

func mergeRecords(v *visit, o *record.Object) error {
	into, _ := strconv.ParseInt(v.Posted("into"), 10, 64) // anything else is not among the ids
	ids := v.selectedIDs()
	if !slices.Contains(ids, into) {
		return op.Invalid("The %s that stays must be one of those that are ticked.", o.Name)
	}
	others := slices.DeleteFunc(ids, func(id int64) bool { return id == into })
	if len(others) == 0 {
		return op.Invalid("Tick at least two %s.", o.Plural)
	}
	for merged, id := range others {
		_, err := call(v, records.MergeOp(o), map[string]int64{o.Name + "_id": id, "into": into})
		if err != nil && merged == 0 {
			return err
		}
		if err != nil {
			cause := v.Gate.Public(v.r.Context(), &op.Request{}, err).Message
			return v.done(recordPath(o.Name, into), "", "Only "+number(merged)+" of "+number(len(others))+" could be merged. "+v.Worded(cause))
		}
	}
	return v.done(recordPath(o.Name, into), "Merged. You can undo it under History.")
}
