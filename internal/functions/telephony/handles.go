package telephony

import "errand/internal/core/op"

// The operations that Go code calls through the gate.
const (
	AddOptOutOp       op.Handle[OptOut]  = "add_opt_out"
	GetTelephonyOp    op.Handle[Shown]   = "get_telephony"
	ListOptOutsOp     op.Handle[OptOuts] = "list_opt_outs"
	ListTextsOp       op.Handle[Texts]   = "list_texts"
	RemoveOptOutOp    op.Handle[op.None] = "remove_opt_out"
	UpdateTelephonyOp op.Handle[Shown]   = "update_telephony"
)
