package desk

import (
	"regexp"
	"slices"
	"strings"

	"errand/internal/core/model"
	"errand/internal/functions/schema"
)

var sessionID = regexp.MustCompile(`\b(sess|ext)_\w`)

// definitions describes the tools to a model. Those that act on a session are half of the whole, and
// are left out until the conversation names one: a request costs less, and fits a small model's context.
func (b toolbox) definitions(modelName string, conversation []model.Message) (tools []model.Tool) {
	knowsSession := slices.ContainsFunc(conversation, func(m model.Message) bool { return sessionID.MatchString(m.Content) })
	for _, o := range b.tools {
		if _, path := o.Endpoint(); strings.HasPrefix(path, "/sessions/") && !knowsSession {
			continue
		}
		tool := model.Tool{Name: o.Name, Description: o.ToolDescription(), Parameters: o.InputSchema()}
		if isGemini(modelName) {
			tool.Parameters = schema.ForGeminiAsText(tool.Parameters)
		}
		tools = append(tools, tool)
	}
	return tools
}

// isGemini tells a model that takes only a subset of JSON Schema, by whichever route it is reached.
func isGemini(modelName string) bool { return strings.Contains(strings.ToLower(modelName), "gemini") }
