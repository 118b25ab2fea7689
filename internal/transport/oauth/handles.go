package oauth

import "errand/internal/core/op"

// The operations that Go code calls through the gate.
const (
	DecideConsentOp op.Handle[Redirect] = "decide_consent"
	ReviewConsentOp op.Handle[Review]   = "review_consent"
)
