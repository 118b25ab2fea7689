package dashboard

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"errand/internal/functions/agent"
)

// An mcpServer is an endpoint, and the name that a client lists it under.
type mcpServer struct{ Name, URL string }

// BuiltIn serves the built-in tools.
func (v *visit) BuiltIn() mcpServer { return mcpServer{"errand", v.Origin() + "/mcp"} }

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// maxServerName leaves room for tool names, since clients put the server's before them.
const maxServerName = 24

// ServerOf serves an agent's tools.
func (v *visit) ServerOf(a agent.Summary) mcpServer {
	name := notInName.ReplaceAllString(strings.ToLower(a.Name), "-")
	name = strings.Trim(name[:min(len(name), maxServerName)], "-")
	return mcpServer{cmp.Or(name, "agent-"+a.ID[:8]), v.Origin() + "/agents/" + a.ID + "/mcp"}
}

// A snippet sets up one client.
type snippet struct{ Client, Where, Code string }

type serverConfig struct {
	Type    string            `json:"type,omitempty"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers,omitempty"`
}

// maxSnippetServers keeps a snippet readable. Each agent's page has its own.
const maxSnippetServers = 10

// snippetsFor connects to one server by OAuth.
func snippetsFor(server mcpServer) []snippet {
	const hosted = "Add a custom connector with this address. They call from their own servers, so it must be public and https."
	return append(snippets([]mcpServer{server}, ""), snippet{"Claude.ai and ChatGPT", hosted, server.URL})
}

// snippets connect with a key, or by OAuth if there is none.
func snippets(servers []mcpServer, key string) []snippet {
	var claude, codex []string
	var claudeKey, codexKey string
	var headers map[string]string
	if key != "" {
		claudeKey, codexKey = " \\\n  --header \"Authorization: Bearer "+key+`"`, " \\\n  --bearer-token-env-var ERRAND_KEY"
		codex, headers = []string{"export ERRAND_KEY=" + key}, map[string]string{"Authorization": "Bearer " + key}
	}
	cursor, vsCode := map[string]serverConfig{}, map[string]serverConfig{}
	for _, s := range servers[:min(len(servers), maxSnippetServers)] {
		for cursor[s.Name].URL != "" {
			s.Name += "-2"
		}
		claude = append(claude, "claude mcp add --transport http "+s.Name+" "+s.URL+claudeKey)
		codex = append(codex, "codex mcp add "+s.Name+" --url "+s.URL+codexKey)
		cursor[s.Name], vsCode[s.Name] = serverConfig{"", s.URL, headers}, serverConfig{"http", s.URL, headers}
	}
	return []snippet{
		{"Claude Code", "Run this in a terminal.", strings.Join(claude, "\n")},
		{"Cursor", "Add this to ~/.cursor/mcp.json.", configFile("mcpServers", cursor)},
		{"VS Code", "Add this to your user mcp.json (MCP: Open User Configuration).", configFile("servers", vsCode)},
		{"Codex", "Run this in a terminal.", strings.Join(codex, "\n")},
	}
}

func configFile(member string, servers map[string]serverConfig) string {
	file, _ := json.MarshalIndent(map[string]map[string]serverConfig{member: servers}, "", "  ") // strings only
	return string(file)
}
