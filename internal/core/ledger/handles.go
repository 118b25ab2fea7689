package ledger

import "errand/internal/core/op"

// The operations that Go code calls through the gate.
const (
	AddCreditOp  op.Handle[Account] = "add_credit"
	GetSpendOp   op.Handle[Spend]   = "get_spend"
	ListLedgerOp op.Handle[Entries] = "list_ledger"
	WhoamiOp     op.Handle[Account] = "whoami"
)
