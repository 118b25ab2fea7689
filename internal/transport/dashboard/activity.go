package dashboard

import (
	"slices"
	"strconv"
	"time"

	"errand/internal/core/audit"
)

type activityPage struct {
	audit.Entries
	// Operations are the choices of the filter: the declared ones, and the functions on this page.
	Operations []string
}

func activity(v *visit) error {
	query := v.params("operation", "outcome", "via", "actor", "key_id", "subject", "request_id", "cursor")
	query.Set("hide_browsing", strconv.FormatBool(v.Value("views") == ""))
	if period, err := time.ParseDuration(v.Value("period")); err == nil {
		query.Set("since", time.Now().Add(-period).UTC().Format(time.RFC3339))
	}
	page := activityPage{Entries: load(v, audit.ListAuditOp, query), Operations: query["operation"]}
	for _, o := range v.Gate.Ops() {
		page.Operations = append(page.Operations, o.Name)
	}
	for _, entry := range page.Entries.Entries {
		page.Operations = append(page.Operations, entry.Operation)
	}
	page.Operations = slices.Compact(slices.Sorted(slices.Values(page.Operations)))
	return v.page("activity", "Activity", page)
}
