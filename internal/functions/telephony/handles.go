package telephony

import "errand/internal/core/op"

// The operations that Go code calls through the gate.
const (
	GetTelephonyOp    op.Handle[Shown]   = "get_telephony"
	ListOptOutsOp     op.Handle[OptOuts] = "list_opt_outs"
	ListTextsOp       op.Handle[Texts]   = "list_texts"
	UpdateTelephonyOp op.Handle[Shown]   = "update_telephony"
)
