package monitor

import "errand/internal/core/op"

// The operations that Go code calls through the gate.
const (
	CheckMonitorOp  op.Handle[Check]    = "check_monitor"
	CreateMonitorOp op.Handle[Monitor]  = "create_monitor"
	DeleteMonitorOp op.Handle[op.None]  = "delete_monitor"
	GetMonitorOp    op.Handle[Monitor]  = "get_monitor"
	ListChecksOp    op.Handle[Checks]   = "list_checks"
	ListMonitorsOp  op.Handle[Monitors] = "list_monitors"
	PauseMonitorOp  op.Handle[Monitor]  = "pause_monitor"
	ResumeMonitorOp op.Handle[Monitor]  = "resume_monitor"
	UpdateMonitorOp op.Handle[Monitor]  = "update_monitor"
)
