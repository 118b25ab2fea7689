package dashboard

import (
	"errand/internal/core/op"
	"errand/internal/research"
	"errand/internal/research/monitor"
)

func researchRoutes() map[string]handler {
	return map[string]handler{
		"GET /research":                         researchRuns,
		"POST /research":                        startResearch,
		"GET /research/{session_id}":            eitherMode(researchRun),
		"GET /research/{session_id}/history":    eitherMode(runHistory),
		"GET /research/{session_id}/changes":    eitherMode(show("changes", "What changed", research.GetChangesOp, "session_id", "change", "cursor")),
		"GET /research/{session_id}/export":     exportRows,
		"GET /research/{session_id}/recording":  func(v *visit) error { return download[*op.Download](v, "get_recording", v.params("session_id")) },
		"POST /research/{session_id}/follow-up": followUp,
		"POST /research/{id}/refresh":           refresh,
		"POST /research/{session_id}/propose":   proposeCompanies,
		"POST /research/{session_id}/cancel":    action(research.CancelOp, "session_id", "/research/{session_id}", "Cancelled. The rest of its reserve is free again."),

		"POST /research/{session_id}/criteria":   editCriterion,
		"POST /research/{session_id}/no-limit":   removeLimit,
		"POST /research/{session_id}/rulings":    settleRows,
		"POST /research/{session_id}/add-column": addColumn,
		"POST /research/{session_id}/column":     editColumn,
		"POST /research/{session_id}/columns":    chooseColumns,

		"GET /research/{session_id}/correct":        correction,
		"POST /research/{session_id}/try-example":   tryExample,
		"POST /research/{session_id}/correct":       saveExample,
		"GET /research/{session_id}/recipe":         sourceRecipe,
		"POST /research/{session_id}/try-recipe":    tryRecipe,
		"POST /research/{session_id}/recipe":        correctRecipe,
		"POST /research/{session_id}/forget-recipe": action[any]("delete_recipe", "recipe_id", "/research/{session_id}", "Recipe forgotten."),

		"GET /monitors":                      show("monitors", "Monitors", monitor.ListMonitorsOp, "cursor"),
		"POST /monitors":                     createMonitor,
		"GET /monitors/{monitor_id}":         eitherMode(showMonitor),
		"POST /monitors/{monitor_id}":        updateMonitor,
		"POST /monitors/{monitor_id}/pause":  action[any]("pause_monitor", "monitor_id", "/monitors/{monitor_id}", "Paused."),
		"POST /monitors/{monitor_id}/resume": action[any]("resume_monitor", "monitor_id", "/monitors/{monitor_id}", "Resumed."),
		"POST /monitors/{monitor_id}/check":  action[any]("check_monitor", "monitor_id", "/monitors/{monitor_id}", ""),
		"POST /monitors/{monitor_id}/delete": action[any]("delete_monitor", "monitor_id", "/monitors", "Monitor deleted."),
	}
}
