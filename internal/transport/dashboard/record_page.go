package dashboard

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"

	"errand/internal/base/filter"
	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/records"
	"errand/internal/records/record"
)

type recordPage struct {
	Object *record.Object
	ID     int64
	Name   string
	// Deleted records have only their history.
	Deleted bool
	// Details are the fields that have a value, and Empty those that could.
	Details, Empty []recordDetail
	Edit           recordForm
	Timeline       *recordTimeline
	Linked         []linkedRecords
	History        []historyEntry
	// NextCursor leads to older history.
	NextCursor string
}

// A recordDetail is a field with the form that changes it in place. A read-only field's has no inputs.
type recordDetail struct {
	Cell cell
	Form recordForm
}

// linkedRecords are the first of those that link to a record. All is the page that has the rest.
type linkedRecords struct {
	recordTable
	All string
	New recordForm
}

func oneRecord(v *visit, o *record.Object) error {
	key, id := o.Name+"_id", v.Value("id")
	r, err := call(v, records.GetOp(o), url.Values{key: {id}, "full": {"true"}})
	deleted := op.CodeOf(err) == op.CodeNotFound
	if err != nil && !deleted {
		return err
	}
	if mergedAway := !deleted && text(r.ID) != id; mergedAway && !v.probing {
		return v.goTo(v.Base + recordPath(o.Name, r.ID))
	}
	history := load(v, records.HistoryOp(o), url.Values{key: {id}, "cursor": {v.Value("cursor")}})
	schema := recordSchemaOf(v, o)
	page := recordPage{Object: o, ID: r.ID, Name: recordName(r), Deleted: deleted, History: historyOf(v, schema.Schema, history), NextCursor: history.NextCursor}
	if deleted {
		page.Name = label(o.Name) + " " + id
		if len(history.Events) > 0 {
			page.Name = cmp.Or(text(history.Events[0].Before[record.Name]), page.Name)
		}
		return v.page("record", page.Name, page)
	}
	page.Edit = schema.form("edit", r)
	page.Details, page.Empty = detailsOf(schema.Schema, r, page.Edit)
	page.Timeline = timelineOf(v, o, r)
	for _, other := range record.Objects {
		if link, _ := other.Field(key); link.Link == o && !other.Timeline {
			page.Linked = append(page.Linked, linkedTo(v, r, other, link))
		}
	}
	return v.page("record", page.Name, page)
}

func detailsOf(schema record.Schema, r records.Record, whole recordForm) (filled, empty []recordDetail) {
	for i, f := range schema.Fields {
		detail := recordDetail{Cell: cellOf(r, f), Form: whole.only(fmt.Sprint("detail-", i), f.Name)}
		if f.Name == "domain" && !f.Custom && isWebLink("https://"+detail.Cell.Text) {
			detail.Cell.Text = "https://" + detail.Cell.Text
		}
		standsWithAmount := f.Name == record.Currency && !f.Custom && r.Fields.Get(record.Amount) != nil
		switch {
		case f.Name == record.ID, standsWithAmount:
		case valueIn(r, f) != nil:
			filled = append(filled, detail)
		case isEditable(f):
			empty = append(empty, detail)
		}
	}
	return filled, empty
}

// linkedShown and linkedColumns keep a table of linked records small enough to stand beside the details.
const linkedShown, linkedColumns = 10, 3

func linkedTo(v *visit, r records.Record, other *record.Object, link record.Field) linkedRecords {
	found := load(v, records.SearchOp(other), records.SearchInput{
		Criteria: records.Criteria{Filter: filter.Filter{{Field: link.Name, Value: r.ID}}}, Paging: records.Paging{Limit: linkedShown},
	})
	shown := other.Schema()
	shown.Fields = slices.DeleteFunc(shown.Fields, func(f record.Field) bool { return f.Name == link.Name })
	linked := linkedRecords{recordTable: tableOf(shown, found, nil, linkedColumns), All: linkingPath(other, link.Name, r.ID)}
	if may(v, records.CreateOp(other)) {
		linked.New = recordSchemaOf(v, other).form("new-"+other.Name, records.Record{})
		linked.New.link(link.Name, r.ID, recordName(r))
		linked.New.link(record.CompanyID, r.Fields.Get(record.CompanyID), text(r.Fields.Get("company_name")))
	}
	return linked
}

type historyEntry struct {
	records.Event
	// Title says what happened, as in "Updated".
	Title    string
	Changes  changeTable
	Undoable bool
}

var undoReason = regexp.MustCompile(`^Undid (change|card|import) (\d+)$`)

func historyOf(v *visit, schema record.Schema, history records.History) (entries []historyEntry) {
	undone := map[string]bool{} // the newest come first, so an undo is met before what it undid
	for _, event := range history.Events {
		entry := historyEntry{Event: event, Title: label(event.Action) + "d"}
		if undo := undoReason.FindStringSubmatch(event.Reason); undo != nil && event.ApprovalID == 0 { // a card's reason is its proposer's own text
			undone[undo[1]+" "+undo[2]], entry.Reason = true, "Undid an earlier "+undo[1]
		}
		switch {
		case event.Action == records.Merge && event.Of == 0:
			entry.Title = "Merged into " + v.Names().lookUp(thing{schema.Object.Name, text(event.Into)}).Name
		case event.Action == records.Merge:
			entry.Title = "Merged with " + cmp.Or(text(event.Before[record.Name]), "a duplicate")
		case event.MergedFrom != 0:
			entry.Title = "Filled in from a duplicate"
		case event.Of != 0:
			entry.Title = "Duplicate " + string(event.Action) + "d"
		}
		if event.Action == records.Update {
			entry.Changes = changeTableOf(schema, event.Before, event.After)
		}
		for i, change := range entry.Changes.Fields {
			f, _ := schema.Lookup(change.Field)
			for _, side := range []*cell{&entry.Changes.Fields[i].Before, &entry.Changes.Fields[i].After} {
				if side.Path != "" {
					target := v.Names().lookUp(thing{f.Link.Name, path.Base(side.Path)})
					side.Text, side.Path = target.Name, target.Path
				}
			}
		}
		// Delete takes back a creation, and a merge takes with it what it filled in.
		reversible := event.Action != records.Create && event.Action != records.Restore && event.Of == 0 && event.MergedFrom == 0 || event.Action == records.Merge
		isUndone := undone["change "+text(event.ID)] || undone["card "+text(event.ApprovalID)] || undone["import "+text(event.ImportID)]
		entry.Undoable = reversible && !isUndone && may(v, records.UndoChangeOp) && !approval.UndoUntil(event.At).IsZero()
		entries = append(entries, entry)
	}
	return entries
}
