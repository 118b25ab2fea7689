package dashboard

import (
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
		"GET /research/{session_id}/recording":  func(v *visit) error { return download(v, research.GetRecordingOp, v.params("session_id")) },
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
		"POST /research/{session_id}/forget-recipe": action(research.DeleteRecipeOp, "recipe_id", "/research/{session_id}", "Recipe forgotten."),

		"GET /monitors":                      show("monitors", "Monitors", monitor.ListMonitorsOp, "cursor"),
		"POST /monitors":                     createMonitor,
		"GET /monitors/{monitor_id}":         eitherMode(showMonitor),
		"POST /monitors/{monitor_id}":        updateMonitor,
		"POST /monitors/{monitor_id}/pause":  action(monitor.PauseMonitorOp, "monitor_id", "/monitors/{monitor_id}", "Paused."),
		"POST /monitors/{monitor_id}/resume": action(monitor.ResumeMonitorOp, "monitor_id", "/monitors/{monitor_id}", "Resumed."),
		"POST /monitors/{monitor_id}/check":  action(monitor.CheckMonitorOp, "monitor_id", "/monitors/{monitor_id}", ""),
		"POST /monitors/{monitor_id}/delete": action(monitor.DeleteMonitorOp, "monitor_id", "/monitors", "Monitor deleted."),
	}
}
