package records

import "errand/internal/core/op"

// The operations that Go code calls through the gate.
const (
	CreateFieldOp   op.Handle[FieldInfo]    = "create_field"
	CreateSegmentOp op.Handle[Segment]      = "create_segment"
	ExportRecordsOp op.Handle[*op.Download] = "export_records"
	GetSegmentOp    op.Handle[SegmentPage]  = "get_segment"
	ImportRecordsOp op.Handle[ImportReport] = "import_records"
	ListSegmentsOp  op.Handle[Segments]     = "list_segments"
)
