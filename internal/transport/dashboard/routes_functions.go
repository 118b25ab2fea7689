package dashboard

func functionRoutes() map[string]handler {
	return map[string]handler{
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
	}
}
