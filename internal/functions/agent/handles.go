package agent

import (
	"errand/internal/core/op"
	"errand/internal/functions/request"
)

// The operations that Go code calls through the gate.
const (
	AcceptServerToolsOp   op.Handle[Agent]           = "accept_server_tools"
	AddServerOp           op.Handle[Agent]           = "add_server"
	CheckServerOp         op.Handle[ServerState]     = "check_server"
	CreateAgentOp         op.Handle[Agent]           = "create_agent"
	DeleteAgentOp         op.Handle[op.None]         = "delete_agent"
	ExportAgentOp         op.Handle[File]            = "export_agent"
	GetAgentOp            op.Handle[Agent]           = "get_agent"
	GetToolCatalogOp      op.Handle[request.Catalog] = "get_tool_catalog"
	ListAgentVersionsOp   op.Handle[Versions]        = "list_agent_versions"
	ListAgentsOp          op.Handle[List]            = "list_agents"
	ListServersOp         op.Handle[Servers]         = "list_servers"
	RemoveFunctionOp      op.Handle[Agent]           = "remove_function"
	RemoveServerOp        op.Handle[Agent]           = "remove_server"
	RestoreAgentVersionOp op.Handle[Agent]           = "restore_agent_version"
	SaveFunctionsOp       op.Handle[Agent]           = "save_functions"
	TestFunctionOp        op.Handle[request.Result]  = "test_function"
	UpdateAgentOp         op.Handle[Agent]           = "update_agent"
	ValidateFunctionOp    op.Handle[Validated]       = "validate_function"
)
