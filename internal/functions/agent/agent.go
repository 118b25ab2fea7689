// Package agent keeps agents, and runs their calls: over MCP, over REST, and from the webhooks of voice platforms.
//
// An agent is a named set of tools: functions, the tools of MCP servers, and built-ins. It is stored whole and sealed,
// and each edit makes a new version (change.go). For calls, the latest version is cached as a toolset (toolset.go).
// Start with run.go, which wraps every call in approval and the call log, whatever its source (source.go).
// workbench.go has the operations that help to build a function before it is saved.
package agent

import (
	"context"

	"errand/internal/core/access"
	"errand/internal/core/approval"
	"errand/internal/core/once"
	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
	"errand/internal/core/webhook"
	"errand/internal/functions/credential"
	"errand/internal/functions/request"
	"errand/internal/functions/telephony"
	"errand/internal/functions/upstream"
)

// Service keeps and runs agents. Set its fields before the first call.
type Service struct {
	DB          *store.DB
	Box         *secret.Box
	Gate        *op.Gate
	Upstream    *upstream.Pool
	Announce    func(context.Context, *store.Tx, op.Space, webhook.Event) error
	Credentials *credential.Service
	Effects     once.Effects
	Telephony   *telephony.Service
	Approvals   *approval.Service
	Access      *access.Service
	PublicURL   string

	cache cache
}

// Summary is an agent without its tools.
type Summary struct {
	ID        string     `json:"id"`
	Name      string     `json:"name"`
	Version   int64      `json:"version" jsonschema:"Goes up with each change."`
	ToolCount int        `json:"tool_count"`
	MCPURL    string     `json:"mcp_url"`
	CreatedAt store.Time `json:"created_at"`
	UpdatedAt store.Time `json:"updated_at"`

	position int64
}

// Agent is an agent as it is shown: every credential in it is masked.
type Agent struct {
	Summary
	ToolsConfig ToolsConfig `json:"tools_config"`
	Servers     []Server    `json:"servers,omitempty" jsonschema:"The MCP servers whose tools it has."`
	Options
	RetellAPIKey string   `json:"retell_api_key,omitempty"`
	Warnings     []string `json:"warnings,omitempty" jsonschema:"After a change: what is allowed but probably not meant."`
	Changes      []Change `json:"changes,omitempty" jsonschema:"After a change: what differs, field by field."`
}

func (a Agent) AuditSubject() string { return a.ID }

// ToolsConfig is an agent's tools.
type ToolsConfig struct {
	APITools     request.Set `json:"api_tools" jsonschema:"The functions, as {tools, tools_params}."`
	BuiltinTools []string    `json:"builtin_tools"`
}

// Options are an agent's switches.
type Options struct {
	OnDemand  bool `json:"on_demand,omitempty" jsonschema:"List only find_tools and call_tool, which lead to the others."`
	LogValues bool `json:"log_values,omitempty" jsonschema:"Keep arguments and successful replies in the call log."`
}

// config is the sealed part of a stored agent.
type config struct {
	ToolsConfig
	Servers []Server `json:"servers,omitempty"`
	Options
	Retell retell `json:"retell,omitzero"`
}

// retell is the key that signs Retell's webhooks, and the caller on whose behalf they then run.
type retell struct {
	APIKey string      `json:"api_key"`
	SetBy  op.Identity `json:"set_by"`
}

// saved is a stored agent, credentials included.
type saved struct {
	Summary
	config
	space op.Space
}

// Ref names an agent.
type Ref struct {
	ID string `json:"agent_id"`
}

// MaxBody admits the functions of the largest real OpenAPI documents.
const MaxBody = 32 << 20

// Ops declares the operations on functions and agents.
func (s *Service) Ops() []*op.Op {
	return []*op.Op{
		op.Declare(GetToolCatalogOp, op.Spec{
			Route: "GET /tools/catalog", Scopes: op.AgentsView, ReadOnly: true,
			Description: "List the templates to start a function from, the tool keys and the HTTP methods.",
		}, catalog),
		op.Declare(ValidateFunctionOp, op.Spec{
			Route: "POST /tools/validate", Scopes: op.FunctionsRun, ReadOnly: true, MaxBody: MaxBody,
			Hint:        whereAFunctionGoes + ".",
			Description: "Check a function, or a whole api_tools object, by the rules for saving an agent. Saves nothing.",
		}, validate),
		op.Declare(TestFunctionOp, op.Spec{
			Route: "POST /tools/test", Scopes: op.FunctionsRun, OpenWorld: true, Hint: whereAFunctionGoes + ".",
			Description: "Send a function's request once, for real, and show what was sent and what came back.",
		}, s.test),
		op.Declare(CreateAgentOp, op.Spec{
			Route: "POST /agents", Status: 201, Scopes: op.AgentsManage, MaxBody: MaxBody,
			Description: "Save an agent: a name, its functions and the built-in tools that it may use.",
		}, s.create),
		op.Declare(ListAgentsOp, op.Spec{
			Route: "GET /agents", Scopes: op.AgentsView, ReadOnly: true,
			Description: "List agents, newest first, without their tools.",
		}, s.list),
		op.Declare(GetAgentOp, op.Spec{
			Route: "GET /agents/{agent_id}", Scopes: op.AgentsView, ReadOnly: true,
			Description: "Read an agent, with its credentials masked.",
		}, s.get),
		op.Declare(UpdateAgentOp, op.Spec{
			Route: "PATCH /agents/{agent_id}", Scopes: op.AgentsManage, MaxBody: MaxBody,
			Description: "Replace the parts of an agent that are given. A masked credential keeps its stored value.",
		}, s.update),
		op.Declare(DeleteAgentOp, op.Spec{
			Route: "DELETE /agents/{agent_id}", Status: 204, Scopes: op.AgentsManage, Destructive: true,
			Description: "Delete an agent with its credentials and its versions, and revoke its keys.",
		}, s.delete),
		op.Declare(SaveFunctionsOp, op.Spec{
			Route: "POST /agents/{agent_id}/functions", Scopes: op.AgentsManage, MaxBody: MaxBody,
			Description: "Add functions in the editor form to an agent, or replace them, leaving its others as they are.",
		}, s.saveFunctions),
		op.Declare(RemoveFunctionOp, op.Spec{
			Route: "DELETE /agents/{agent_id}/functions/{name}", Scopes: op.AgentsManage, Destructive: true,
			Description: "Remove one function from an agent.",
		}, s.removeFunction),
		op.Declare(AddServerOp, op.Spec{
			Route: "POST /agents/{agent_id}/servers", Status: 201, Scopes: op.AgentsManage, OpenWorld: true, MaxBody: MaxBody,
			Description: "Add an MCP server's tools to an agent, and pin their definitions.",
		}, s.addServer),
		op.Declare(ListServersOp, op.Spec{
			Route: "GET /agents/{agent_id}/servers", Scopes: op.AgentsView, ReadOnly: true,
			Description: "List an agent's MCP servers with their tools, and the differences last found. It asks no server.",
		}, s.listServers),
		op.Declare(CheckServerOp, op.Spec{
			Route: "POST /agents/{agent_id}/servers/{name}/check", Scopes: op.AgentsManage, OpenWorld: true, Idempotent: true,
			Description: "Ask an MCP server for its tools now, and show how they differ from those pinned.",
		}, s.checkServer),
		op.Declare(AcceptServerToolsOp, op.Spec{
			Route: "POST /agents/{agent_id}/servers/{name}/accept", Scopes: op.AgentsManage, OpenWorld: true,
			Description: "Pin what an MCP server offers now, so that the tools which were held back can be used.",
		}, s.acceptTools),
		op.Declare(RemoveServerOp, op.Spec{
			Route: "DELETE /agents/{agent_id}/servers/{name}", Scopes: op.AgentsManage, Destructive: true,
			Description: "Remove an MCP server and its tools from an agent.",
		}, s.removeServer),
		op.Declare(ListAgentVersionsOp, op.Spec{
			Route: "GET /agents/{agent_id}/versions", Scopes: op.AgentsView, ReadOnly: true,
			Description: "List an agent's versions, newest first: who changed what, field by field.",
		}, s.listVersions),
		op.Declare(RestoreAgentVersionOp, op.Spec{
			Route: "POST /agents/{agent_id}/versions/{version}/restore", Scopes: op.AgentsManage,
			Description: "Save an earlier version of an agent, with the credentials that it had, as the newest.",
		}, s.restoreVersion),
		op.Declare(ExportAgentOp, op.Spec{
			Route: "GET /agents/{agent_id}/export", Scopes: op.AgentsView, ReadOnly: true,
			Description: "Write an agent as a file for version control, with a variable's name in place of each credential.",
		}, s.export),
		op.Declare("get_tool_definitions", op.Spec{
			Route: "GET /agents/{agent_id}/tools", Scopes: op.AgentsView, ReadOnly: true,
			Description: "List an agent's tools as OpenAI, Anthropic or Gemini takes them.",
		}, s.definitions),
		op.Declare("call_tool", op.Spec{
			Route: "POST /agents/{agent_id}/tools/{name}", Scopes: op.FunctionsRun, Carrier: true, OpenWorld: true,
			Hint:        `Send the tool's own values under "arguments".`,
			Description: "Run one of an agent's tools. The status is 200 even when the function's own API fails; ok is then false.",
		}, s.call),
		op.Declare("vapi_webhook", op.Spec{
			Route: "POST /agents/{agent_id}/webhooks/vapi", Scopes: op.FunctionsRun, Carrier: true, OpenWorld: true,
			MaxBody: maxWebhookBody, Description: "Run the tool calls in a Vapi server message. A repeated message runs a write once.",
		}, s.vapi),
		op.Declare("retell_webhook", op.Spec{
			Route: "POST /agents/{agent_id}/webhooks/retell", Public: true, Carrier: true, OpenWorld: true,
			MaxBody: maxWebhookBody, Description: "Run a Retell custom function, given a key or Retell's signature. A retry runs a write once.",
		}, s.retell),
	}
}

// invalid makes the function package's plain errors, which are all the caller's to correct, readable by the caller.
func invalid(err error) error {
	if err == nil || op.CodeOf(err) != "" {
		return err
	}
	return op.Invalid("%v", err)
}
