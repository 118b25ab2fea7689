package desk

import (
	"encoding/json"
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
		tools = append(tools, model.Tool{Name: o.Name, Description: o.ToolDescription(), Parameters: parametersFor(modelName, o.InputSchema())})
	}
	return tools
}

// parametersFor keeps to the subset of JSON Schema that every route to Gemini accepts.
func parametersFor(modelName string, parameters json.RawMessage) json.RawMessage {
	if !strings.Contains(strings.ToLower(modelName), "gemini") {
		return parameters
	}
	if converted, ok := schema.ForGemini(parameters); ok {
		return converted
	}
	return parameters
}
