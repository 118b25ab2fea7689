package dashboard

import "errand/internal/core/op"

// openRoutes have no mode, and ask for a sign-in themselves if they need one.
func openRoutes() map[string]handler {
	return map[string]handler{
		"GET /login":        loginPage,
		"POST /login":       login,
		"POST /logout":      logout,
		"GET /sso":          startSSO,
		"GET /sso/callback": finishSSO,
		"GET /join":         show("join", "Welcome", "get_invitation", "token"),
		"POST /join":        join,
		"GET /authorize":    signedIn(reviewConsent),
		"POST /authorize":   signedIn(decideConsent),
	}
}

// memberRoutes are served once for each mode. Wildcards and form fields are named as their operations' arguments.
func memberRoutes() map[string]handler {
	return map[string]handler{
		"GET ":     home,
		"GET /{$}": func(v *visit) error { return v.goTo(v.Base) },
		"GET /":    func(*visit) error { return errNoPage() },

		"GET /approvals":                        approvals,
		"GET /approvals/{approval_id}":          eitherMode(approvalCard),
		"POST /approvals/{approval_id}/approve": approve,
		"POST /approvals/{approval_id}/reject":  action{"reject", "approval_id note", "/approvals/{approval_id}", "Rejected. Nothing was changed."}.run,

		"GET /functions":                          show("agents", "Functions", "list_agents", "cursor"),
		"GET /functions/new":                      newFunction,
		"POST /functions/from-curl":               fromCurl,
		"POST /functions/from-openapi":            fromOpenAPI,
		"POST /functions/import":                  saveImported,
		"POST /functions/view":                    switchEditor,
		"POST /functions/check":                   inEditor(checkFunction),
		"POST /functions/test":                    inEditor(testFunction),
		"POST /functions/save":                    inEditor(saveFunction),
		"POST /agents":                            createAgent,
		"GET /functions/{agent_id}":               eitherMode(agentPage),
		"GET /functions/{agent_id}/{name}":        eitherMode(editFunction),
		"POST /agents/{agent_id}":                 updateAgent,
		"GET /agents/{agent_id}/export":           exportAgent,
		"POST /agents/{agent_id}/delete":          action{"delete_agent", "agent_id", "/functions", "Agent deleted."}.run,
		"POST /agents/{agent_id}/remove-function": action{"remove_function", "agent_id name", "/functions/{agent_id}", "Function removed."}.run,

		"GET /research":                         show("research", "Research", "list_sessions", "status", "cursor"),
		"POST /research":                        startResearch,
		"GET /research/{session_id}":            eitherMode(researchRun),
		"GET /research/{session_id}/changes":    eitherMode(show("changes", "What changed", "get_changes", "session_id", "change", "cursor")),
		"GET /research/{session_id}/export":     exportRows,
		"GET /research/{session_id}/recording":  func(v *visit) error { return v.download("get_recording", v.params("session_id")) },
		"POST /research/{session_id}/follow-up": followUp,
		"POST /research/{id}/refresh":           refresh,
		"POST /research/{session_id}/propose":   proposeCompanies,
		"POST /research/{session_id}/cancel":    action{"cancel", "session_id", "/research/{session_id}", "Cancelled. The rest of its reserve is free again."}.run,

		"GET /research/{session_id}/recipe":         sourceRecipes,
		"POST /research/{session_id}/recipe":        correctRecipe,
		"POST /research/{session_id}/forget-recipe": action{"delete_recipe", "recipe_id", "/research/{session_id}", "Recipe forgotten."}.run,

		"GET /monitors":                      show("monitors", "Monitors", "list_monitors", "cursor"),
		"POST /monitors":                     createMonitor,
		"GET /monitors/{monitor_id}":         eitherMode(show("monitor", "Monitor", "get_monitor", "monitor_id")),
		"POST /monitors/{monitor_id}":        updateMonitor,
		"POST /monitors/{monitor_id}/pause":  action{"pause_monitor", "monitor_id", "/monitors/{monitor_id}", "Paused."}.run,
		"POST /monitors/{monitor_id}/resume": action{"resume_monitor", "monitor_id", "/monitors/{monitor_id}", "Resumed."}.run,
		"POST /monitors/{monitor_id}/check":  action{"check_monitor", "monitor_id", "/monitors/{monitor_id}", ""}.run,
		"POST /monitors/{monitor_id}/delete": action{"delete_monitor", "monitor_id", "/monitors", "Monitor deleted."}.run,

		"GET /records":                               func(v *visit) error { return v.goTo(v.Base + "/records/companies") },
		"GET /records/{object}":                      ofObject(recordList),
		"GET /records/{object}/export":               exportRecords,
		"GET /records/{object}/import":               ofObject(importPage),
		"POST /records/{object}/import":              ofObject(importFile),
		"GET /records/{object}/fields":               ofObject(fieldList),
		"POST /records/{object}/fields":              ofObject(createField),
		"POST /records/{object}/delete-field":        action{"delete_field", "object name", "/records/{object}/fields", "Field deleted."}.run,
		"GET /records/{object}/{id}":                 eitherMode(ofObject(oneRecord)),
		"POST /records/{object}":                     ofObject(createRecord),
		"POST /records/{object}/{id}":                ofObject(updateRecord),
		"POST /records/{object}/{id}/delete":         ofObject(deleteRecord),
		"GET /records/segments":                      segments,
		"POST /records/segments":                     createSegment,
		"POST /records/segments/{segment_id}/delete": action{"delete_segment", "segment_id", "/records/segments", "Segment deleted. Its records stay."}.run,

		"GET /desk":                     threads,
		"POST /desk":                    ask,
		"GET /desk/{thread_id}":         eitherMode(thread),
		"POST /desk/{thread_id}/stop":   action{"cancel_answer", "answer_id", "/desk/{thread_id}", ""}.run,
		"POST /desk/{thread_id}/delete": action{"delete_thread", "thread_id", "/desk", "Thread deleted."}.run,

		"GET /connect":               connect,
		"POST /keys":                 createKey,
		"POST /keys/{key_id}/revoke": action{"revoke_key", "key_id", "/connect", "Revoked. Its next call will be refused."}.run,
		"GET /billing":               billing,
		"POST /billing":              action{"add_credit", "amount_usd note", "/billing", "Credit added."}.run,
		"GET /activity":              activity,

		"GET /settings":           account,
		"POST /settings/password": changePassword,
		"GET /settings/providers": providers,

		"GET /settings/members":                     show("members", "Members", "list_members", "cursor"),
		"POST /settings/members":                    reveal("members", "invited", "invite_member", "email", "role"),
		"POST /settings/members/{member_id}":        action{"set_member_role", "member_id role", "/settings/members", "Role changed."}.run,
		"POST /settings/members/{member_id}/remove": action{"remove_member", "member_id", "/settings/members", "Member removed."}.run,

		"GET /settings/telephony":        telephonySettings,
		"POST /settings/telephony":       updateTelephony,
		"POST /settings/opt-outs":        action{"add_opt_out", "number", "/settings/telephony", "That number will get no texts."}.run,
		"POST /settings/opt-outs/remove": action{"remove_opt_out", "number", "/settings/telephony", "Removed from the list."}.run,

		"GET /settings/webhooks":                         webhooks,
		"POST /settings/webhooks":                        reveal("webhooks", "created", "create_webhook", "url", "events"),
		"POST /settings/webhooks/{webhook_id}":           action{"update_webhook", "webhook_id enabled", "/settings/webhooks", "Endpoint changed."}.run,
		"POST /settings/webhooks/{webhook_id}/test":      action{"test_webhook", "webhook_id", "/settings/webhooks", "A test event is on its way."}.run,
		"POST /settings/webhooks/{webhook_id}/delete":    action{"delete_webhook", "webhook_id", "/settings/webhooks", "Endpoint deleted."}.run,
		"POST /settings/deliveries/{delivery_id}/resend": action{"resend_webhook_delivery", "delivery_id", "/settings/webhooks", "Sending it again."}.run,
	}
}

func errNoPage() error { return op.NotFound("There is no page at this address.") }
