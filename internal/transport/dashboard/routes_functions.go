package dashboard

import (
	"errand/internal/functions/agent"
	"errand/internal/functions/credential"
)

func functionRoutes() map[string]handler {
	return map[string]handler{
		"GET /functions":                   show("agents", "Functions", agent.ListAgentsOp, "cursor"),
		"GET /functions/new":               newFunction,
		"POST /functions/from-curl":        fromCurl,
		"POST /functions/from-openapi":     listOperations,
		"POST /functions/import":           saveOperations,
		"GET /functions/{agent_id}/{name}": eitherMode(editFunction),
		"POST /functions/view":             switchEditor,
		"POST /functions/check":            inEditor(checkFunction),
		"POST /functions/test":             inEditor(testFunction),
		"POST /functions/save":             inEditor(saveFunction),

		"POST /agents":                            createAgent,
		"GET /functions/{agent_id}":               eitherMode(agentPage),
		"GET /functions/{agent_id}/-/connect":     connectAgent,
		"GET /functions/{agent_id}/-/settings":    editAgent,
		"POST /agents/{agent_id}":                 updateAgent,
		"GET /agents/{agent_id}/export":           exportAgent,
		"POST /agents/{agent_id}/delete":          action(agent.DeleteAgentOp, "agent_id", "/functions", "Agent deleted."),
		"POST /agents/{agent_id}/remove-function": action(agent.RemoveFunctionOp, "agent_id name", "/functions/{agent_id}", "Function removed."),

		"GET /functions/{agent_id}/-/versions":    listVersions,
		"POST /agents/{agent_id}/preview-restore": previewRestore,
		"POST /agents/{agent_id}/restore":         restoreVersion,

		"GET /functions/{agent_id}/-/new-server":     editServer,
		"GET /functions/{agent_id}/-/servers/{name}": editServer,
		"POST /agents/{agent_id}/list-server-tools":  listServerTools,
		"POST /agents/{agent_id}/save-server":        saveServer,
		"POST /agents/{agent_id}/check-server":       checkServer,
		"POST /agents/{agent_id}/accept-tools":       acceptServerTools,
		"POST /agents/{agent_id}/remove-server":      action(agent.RemoveServerOp, "agent_id name", "/functions/{agent_id}", "Server removed."),

		"GET /functions/calls":              listCalls,
		"GET /functions/{agent_id}/-/calls": listCalls,
		"GET /functions/calls/{call_id}":    eitherMode(showCall),

		"GET /functions/credentials":                 listCredentials,
		"GET /functions/credentials/new":             newCredential,
		"GET /functions/credentials/{credential_id}": eitherMode(showCredential),
		"POST /credentials":                          createCredential,
		"POST /credentials/{credential_id}":          updateCredential,
		"POST /credentials/{credential_id}/connect":  connectCredential,
		"POST /credentials/{credential_id}/delete":   action(credential.DeleteCredentialOp, "credential_id", credentialsPath, "Credential deleted."),
	}
}
