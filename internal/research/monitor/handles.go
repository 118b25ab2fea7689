package monitor

import "errand/internal/core/op"

// The operations that Go code calls through the gate.
const (
	CreateMonitorOp op.Handle[Monitor]  = "create_monitor"
	GetMonitorOp    op.Handle[Monitor]  = "get_monitor"
	ListChecksOp    op.Handle[Checks]   = "list_checks"
	ListMonitorsOp  op.Handle[Monitors] = "list_monitors"
	UpdateMonitorOp op.Handle[Monitor]  = "update_monitor"
)
