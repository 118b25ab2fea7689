package research

import (
	"net/http"

	"errand/internal/core/op"
)

const sessionPage = "/app/research/{session_id}"

// Ops declares the operations of research.
func (s *Service) Ops() []*op.Op {
	return []*op.Op{
		op.Declare(SearchOp, op.Spec{
			Route: "POST /sessions", Status: http.StatusAccepted, Tool: true, Scopes: op.ResearchRun, OpenWorld: true,
			Description: "Find a list on the web, or at urls, and check each row against the question. " +
				"Returns at once: call get_session with wait_s.",
		}, s.search),
		op.Declare(ExtractOp, op.Spec{
			Route: "POST /extractions", Status: http.StatusAccepted, Tool: true, Scopes: op.ResearchRun, OpenWorld: true,
			Description: "Read every page of the list at a URL into rows. Returns at once: poll get_session.",
		}, s.extract),
		op.Declare(EnrichOp, op.Spec{
			Route: "POST /enrichments", Status: http.StatusAccepted, Tool: true, Scopes: op.ResearchRun, OpenWorld: true,
			Description: "Fill columns for a finished session's rows, a segment or companies, from their own pages and sites, as a new session. Poll get_session.",
		}, s.enrich),
		op.Declare(GetSessionOp, op.Spec{
			Route: "GET /sessions/{session_id}", Page: sessionPage, Tool: true,
			Scopes: op.ResearchView, Provenance: op.WebPage, ReadOnly: true, Idempotent: true,
			Description: "Get a search's or an extraction's progress, then its answer and top 25 rows. " +
				"Rows that errand cannot decide are unchecked, and may belong in the answer: do what next says. Free.",
		}, s.getSession),
		op.Declare(RefineOp, op.Spec{
			Route: "POST /sessions/{session_id}/refine", Tool: true, Scopes: op.ResearchRun, Provenance: op.WebPage,
			Description: "Judge a finished session's rows again, free, as a new session. errand knows figures, dates and literal words; " +
				"you know meanings. Give exact criteria, or rule: name the unchecked rows that qualify, with rest: rejected.",
		}, s.refine),
		op.Declare(GetRowsOp, op.Spec{
			Route: "GET /sessions/{session_id}/rows", Page: sessionPage, Tool: true,
			Scopes: op.ResearchView, Provenance: op.WebPage, ReadOnly: true, Idempotent: true,
			Description: "Page through a session's rows. Free.",
		}, s.getRows),
		op.Declare(RefreshOp, op.Spec{
			Route: "POST /sessions/{id}/refresh", Tool: true, Scopes: op.ResearchRun, Provenance: op.WebPage, OpenWorld: true,
			Description: "Read a session's sources again, as a new run with a diff.",
		}, s.refresh),
		op.Declare(GetChangesOp, op.Spec{
			Route: "GET /sessions/{session_id}/changes", Page: sessionPage, Tool: true,
			Scopes: op.ResearchView, Provenance: op.WebPage, ReadOnly: true, Idempotent: true,
			Description: "Page through what a refresh found changed, with values before and after. Free.",
		}, s.getChanges),
		op.Declare(CancelOp, op.Spec{
			Route: "POST /sessions/{session_id}/cancel", Tool: true, Scopes: op.ResearchRun, Idempotent: true,
			Description: "Stop a run. It keeps the rows that it paid for.",
		}, s.cancel),
		op.Declare(ListSessionsOp, op.Spec{
			Route: "GET /sessions", Tool: true, Scopes: op.ResearchView, ReadOnly: true, Idempotent: true,
			Description: "List searches and extractions, newest first.",
		}, s.listSessions),
		op.Declare(ProposeCompaniesOp, op.Spec{
			Route: "POST /sessions/{session_id}/propose-companies", Status: http.StatusCreated, Tool: true,
			Scopes:      op.ResearchView | op.ChangesPropose,
			Provenance:  op.WebPage,
			Description: "Propose a session's qualified rows as companies or contacts, on one card for a person to approve. Known ones are filled in. Changes nothing by itself.",
		}, s.proposeCompanies),
		op.Declare(GetRecordingOp, op.Spec{
			Route: "GET /sessions/{session_id}/recording", Scopes: op.ResearchView, ReadOnly: true,
			Description: "Download the pages of a run as a HAR file without credentials, for test mode to replay.",
		}, s.recording),
		op.Declare(ArrangeColumnsOp, op.Spec{
			Route: "PATCH /sessions/{session_id}/layout", Scopes: op.ResearchRun, Idempotent: true,
			Description: "Rename, show or hide columns in the dashboard, for a session and all that build on the same search. The rows keep their fields.",
		}, s.arrangeColumns),
		op.Declare(TryColumnOp, op.Spec{
			Route: "POST /sessions/{session_id}/try-column", Scopes: op.ResearchView, Provenance: op.WebPage, ReadOnly: true,
			Description: "See what a column's example would teach enrich, on the first rows and the pages that are stored. Free, and saves nothing.",
		}, s.tryColumn),
		op.Declare(TryRecipeOp, op.Spec{
			Route: "POST /sessions/{session_id}/try-recipe", Scopes: op.ResearchView, Provenance: op.WebPage, ReadOnly: true,
			Description: "See what a recipe reads from a stored page of one of a session's sources. Free, and saves nothing.",
		}, s.tryRecipe),
		op.Declare(ListRecipesOp, op.Spec{
			Route: "GET /recipes", Scopes: op.ResearchView, ReadOnly: true,
			Description: "List the stored recipes, which say how each list is read.",
		}, s.listRecipes),
		op.Declare(CorrectRecipeOp, op.Spec{
			Route: "PUT /recipes", Scopes: op.ResearchRun, Idempotent: true,
			Description: "Set how the list at a URL is read. Later runs use this recipe, and never replace it.",
		}, s.correctRecipe),
		op.Declare(DeleteRecipeOp, op.Spec{
			Route: "DELETE /recipes/{recipe_id}", Scopes: op.ResearchRun, Destructive: true,
			Description: "Forget a recipe, and its URL as an earlier source. The next extraction learns afresh.",
		}, s.deleteRecipe),
	}
}
