package research

import (
	"errand/internal/core/op"
	"errand/internal/records"
	"errand/internal/research/session"
)

// The operations that Go code calls through the gate.
const (
	ExtractOp          op.Handle[Started]              = "extract"
	ArrangeColumnsOp   op.Handle[session.Layout]       = "arrange_columns"
	CancelOp           op.Handle[Summary]              = "cancel"
	CorrectRecipeOp    op.Handle[session.StoredRecipe] = "correct_recipe"
	DeleteRecipeOp     op.Handle[op.None]              = "delete_recipe"
	EnrichOp           op.Handle[Started]              = "enrich"
	GetChangesOp       op.Handle[Changes]              = "get_changes"
	GetRecordingOp     op.Handle[*op.Download]         = "get_recording"
	GetRowsOp          op.Handle[Rows]                 = "get_rows"
	GetSessionOp       op.Handle[Digest]               = "get_session"
	ListRecipesOp      op.Handle[Recipes]              = "list_recipes"
	ListSessionsOp     op.Handle[Sessions]             = "list_sessions"
	ProposeCompaniesOp op.Handle[records.LeadsReceipt] = "propose_companies"
	RefineOp           op.Handle[Digest]               = "refine"
	RefreshOp          op.Handle[Refreshed]            = "refresh"
	SearchOp           op.Handle[Started]              = "search"
	TryColumnOp        op.Handle[TriedColumn]          = "try_column"
	TryRecipeOp        op.Handle[TriedRecipe]          = "try_recipe"
)
