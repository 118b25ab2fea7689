package records

import (
	"errand/internal/core/approval"
	"errand/internal/core/op"
)

// The operations that Go code calls through the gate.
const (
	DeleteFieldOp     op.Handle[FieldDeleted]     = "delete_field"
	DeleteSegmentOp   op.Handle[Deleted]          = "delete_segment"
	UndoChangeOp      op.Handle[approval.Undo]    = "undo_change"
	UndoImportOp      op.Handle[approval.Undo]    = "undo_import"
	CreateFieldOp     op.Handle[FieldInfo]        = "create_field"
	CreateSegmentOp   op.Handle[Segment]          = "create_segment"
	ExportRecordsOp   op.Handle[*op.Download]     = "export_records"
	GetFieldsSchemaOp op.Handle[FieldsSchema]     = "get_fields_schema"
	GetSegmentOp      op.Handle[SegmentPage]      = "get_segment"
	ImportRecordsOp   op.Handle[ImportReport]     = "import_records"
	ListDuplicatesOp  op.Handle[Duplicates]       = "list_duplicates"
	ListImportsOp     op.Handle[Imports]          = "list_imports"
	ListSegmentsOp    op.Handle[Segments]         = "list_segments"
	ProposeChangeOp   op.Handle[approval.Receipt] = "propose_change"
	UpdateSegmentOp   op.Handle[Segment]          = "update_segment"
)
