package desk

import "errand/internal/core/op"

// The operations that Go code calls through the gate.
const (
	AskOp          op.Handle[Asked]        = "ask"
	CancelAnswerOp op.Handle[Answer]       = "cancel_answer"
	DeleteThreadOp op.Handle[ThreadID]     = "delete_thread"
	GetAnswerOp    op.Handle[Answer]       = "get_answer"
	GetThreadOp    op.Handle[Conversation] = "get_thread"
	ListThreadsOp  op.Handle[Threads]      = "list_threads"
)
