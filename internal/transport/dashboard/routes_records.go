package dashboard

func recordRoutes() map[string]handler {
	return map[string]handler{
		"GET /approvals":                        approvals,
		"GET /approvals/{approval_id}":          eitherMode(approvalCard),
		"POST /approvals/{approval_id}/approve": approve,
		"POST /approvals/{approval_id}/reject":  action{"reject", "approval_id note", "/approvals/{approval_id}", "Rejected. Nothing was changed."}.run,

		"GET /records":                               func(v *visit) error { return v.goTo(v.Base + "/records/companies") },
		"GET /records/{object}":                      ofObject(recordList),
		"GET /records/{object}/export":               exportRecords,
		"GET /records/{object}/import":               ofObject(importPage),
		"POST /records/{object}/import":              ofObject(importFile),
		"GET /records/{object}/fields":               ofObject(fieldList),
		"POST /records/{object}/fields":              ofObject(createField),
		"POST /records/{object}/delete-field":        action{"delete_field", "object name", "/records/{object}/fields", "Field deleted."}.run,
		"GET /records/{object}/{id}":                 eitherMode(ofObject(oneRecord)),
		"POST /records/{object}":                     ofObject(createRecord),
		"POST /records/{object}/{id}":                ofObject(updateRecord),
		"POST /records/{object}/{id}/delete":         ofObject(deleteRecord),
		"GET /records/segments":                      segments,
		"POST /records/segments":                     createSegment,
		"POST /records/segments/{segment_id}/delete": action{"delete_segment", "segment_id", "/records/segments", "Segment deleted. Its records stay."}.run,
	}
}
