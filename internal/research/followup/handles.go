package followup

import "errand/internal/core/op"

// The operations that Go code calls through the gate.
const (
	FollowUpOp op.Handle[Reply] = "follow_up"
)
