package dashboard

import (
	"errand/internal/core/approval"
	"errand/internal/records"
)

func recordRoutes() map[string]handler {
	return map[string]handler{
		"GET /approvals":                        approvals,
		"GET /approvals/{approval_id}":          eitherMode(approvalCard),
		"POST /approvals/{approval_id}/approve": approve,
		"POST /approvals/{approval_id}/reject":  action(approval.RejectOp, "approval_id note", "/approvals/{approval_id}", "Rejected. Nothing was changed."),
		"POST /approvals/{approval_id}/undo":    undoApproval,

		"GET /records":                           func(v *visit) error { return v.goTo(v.Base + "/records/companies") },
		"GET /records/{object}":                  ofObject(recordList),
		"GET /records/{object}/suggestions":      ofObject(suggestLinks),
		"POST /records/{object}/compare":         ofObject(compareWithNamed),
		"GET /records/{object}/export":           exportRecords,
		"POST /records/{object}/columns":         ofObject(chooseRecordColumns),
		"POST /records/{object}/edit-selected":   ofObject(editSelected),
		"POST /records/{object}/delete-selected": ofObject(deleteSelected),
		"GET /records/{object}/duplicates":       ofObject(duplicateList),
		"GET /records/{object}/merge":            ofObject(compareRecords),
		"POST /records/{object}/merge":           ofObject(mergeRecords),

		"GET /records/{object}/import":        ofObject(importPage),
		"POST /records/{object}/import":       ofObject(importFile),
		"POST /records/{object}/undo-import":  ofObject(undoImport),
		"GET /records/{object}/fields":        ofObject(fieldList),
		"POST /records/{object}/fields":       ofObject(createField),
		"POST /records/{object}/delete-field": ofObject(deleteField),

		"POST /records/{object}":                 ofObject(createRecord),
		"GET /records/{object}/{id}":             eitherMode(ofObject(oneRecord)),
		"POST /records/{object}/{id}":            ofObject(updateRecord),
		"GET /records/{object}/{id}/cell":        ofObject(editCell),
		"POST /records/{object}/{id}/cell":       ofObject(saveCell),
		"POST /records/{object}/{id}/delete":     ofObject(deleteRecord),
		"POST /records/{object}/{id}/undo":       ofObject(undoChange),
		"POST /records/{object}/{id}/activities": ofObject(addActivity),

		"GET /records/pipeline":         pipelineBoard,
		"POST /records/pipeline":        moveDeal,
		"POST /records/pipeline/stages": arrangeStages,

		"GET /records/segments":                       segments,
		"POST /records/segments":                      createSegment,
		"POST /records/segments/{segment_id}/edit":    editSegment,
		"POST /records/segments/{segment_id}/filters": saveSegmentFilters,
		"POST /records/segments/{segment_id}/delete":  action(records.DeleteSegmentOp, "segment_id", "/records/segments", "Segment deleted. Its records stay."),
	}
}
