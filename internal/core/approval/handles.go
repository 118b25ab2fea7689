package approval

import "errand/internal/core/op"

// The operations that Go code calls through the gate.
const (
	RejectOp        op.Handle[Card] = "reject"
	UndoApprovalOp  op.Handle[Undo] = "undo_approval"
	ApproveOp       op.Handle[Card] = "approve"
	GetApprovalOp   op.Handle[Card] = "get_approval"
	ListApprovalsOp op.Handle[List] = "list_approvals"
)
