package dashboard

import (
	"cmp"
	"slices"
	"strconv"

	"errand/internal/base/filter"
	"errand/internal/core/op"
	"errand/internal/records"
	"errand/internal/records/record"
)

func segmentPath(id any) string { return "/records/segments?segment_id=" + text(id) }

func segments(v *visit) error {
	if v.Value("segment_id") != "" {
		return segmentRecords(v)
	}
	return v.page("segments", "Segments", load(v, records.ListSegmentsOp, v.params("cursor")))
}

// A segmentPage shows a segment as it would be with the changes in its address, which are not saved yet:
// filters to add, the numbers of stored filters to drop, and a sort.
type segmentPage struct {
	Segment records.Segment
	Table   searchedTable
	// Stored are the saved filters that remain.
	Stored  []chip
	Changed bool
}

func changedCriteria(v *visit, stored records.Criteria) (records.Criteria, error) {
	changed := records.Criteria{Query: stored.Query, Sort: cmp.Or(v.Value("sort"), stored.Sort)}
	for i, condition := range stored.Filter {
		if !dropsFilter(v, i) {
			changed.Filter = append(changed.Filter, condition)
		}
	}
	added, err := v.recordFilter()
	changed.Filter = append(changed.Filter, added...)
	return changed, err
}

func dropsFilter(v *visit, index int) bool {
	return slices.Contains(v.r.Form["drop"], strconv.Itoa(index))
}

func segmentRecords(v *visit) error {
	found, err := call(v, records.GetSegmentOp, v.params("segment_id"))
	if err != nil {
		return err
	}
	o, err := record.Find(found.Object)
	if err != nil {
		return err
	}
	page := segmentPage{Segment: found.Segment, Changed: len(v.Only("drop", "field", "sort")) > 0}
	criteria := func() (records.Criteria, error) { return changedCriteria(v, found.Criteria) }
	if page.Table, err = searchedTableOf(v, recordSchemaOf(v, o), criteria); err != nil {
		return err
	}
	if !page.Changed && found.Total == 0 { // a saved filter may name a stage that has since gone out of use
		page.Table.Problem = ""
	}
	for i, condition := range found.Filter {
		if !dropsFilter(v, i) {
			query := v.Kept()
			query.Add("drop", strconv.Itoa(i))
			page.Stored = append(page.Stored, chip{v.Describe(condition), v.here(query)})
		}
	}
	return v.page("segment", found.Name, page)
}

func createSegment(v *visit) error {
	criteria, err := v.criteria()
	if err != nil {
		return err
	}
	made, err := call(v, records.CreateSegmentOp, records.SegmentDefinition{
		Name: v.Value("name"), Description: v.Value("description"), Object: v.Value("object"), Criteria: criteria,
	})
	if err != nil {
		return err
	}
	return v.done(segmentPath(made.ID), "Segment saved.")
}

func editSegment(v *visit) error {
	patch := map[string]any{}
	for name := range v.edited("name", "description", "query") {
		patch[name] = v.Value(name)
	}
	return saveSegment(v, patch)
}

func saveSegmentFilters(v *visit) error {
	stored, err := call(v, records.GetSegmentOp, v.params("segment_id"))
	if err != nil {
		return err
	}
	if v.Posted("stored") != text(stored.Filter) { // the numbers to drop would then be those of other filters
		return op.Conflict("Someone has just changed this segment's filters. Discard your changes to see theirs.")
	}
	changed, err := changedCriteria(v, stored.Criteria)
	if err != nil {
		return err
	}
	// An empty list clears the filters, where null would leave them.
	return saveSegment(v, map[string]any{"filter": append(filter.Filter{}, changed.Filter...), "sort": changed.Sort})
}

func saveSegment(v *visit, patch map[string]any) error {
	saved, err := callWith(v, records.UpdateSegmentOp, patch, "segment_id")
	if err != nil {
		return err
	}
	return v.done(segmentPath(saved.ID), "Segment saved.")
}
