package audit

import "errand/internal/core/op"

// The operations that Go code calls through the gate.
const (
	GetCallOp   op.Handle[DetailedCall] = "get_call"
	ListAuditOp op.Handle[Entries]      = "list_audit"
	ListCallsOp op.Handle[Calls]        = "list_calls"
)
