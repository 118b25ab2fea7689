package dashboard

import (
	"strconv"
	"time"

	"errand/internal/core/audit"
)

func activity(v *visit) error {
	query := v.params("operation", "outcome", "via", "actor", "key_id", "subject", "request_id", "cursor")
	query.Set("hide_browsing", strconv.FormatBool(v.Value("views") == ""))
	if period, err := time.ParseDuration(v.Value("period")); err == nil {
		query.Set("since", time.Now().Add(-period).UTC().Format(time.RFC3339))
	}
	return v.page("activity", "Activity", load[audit.Entries](v, "list_audit", query))
}
