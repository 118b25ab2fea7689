package agent

import (
	"context"
	"encoding/json"

	"github.com/tidwall/gjson"

	"errand/internal/core/op"
	"errand/internal/functions/schema"
)

// DefinitionsQuery picks the shape of an agent's tool definitions.
type DefinitionsQuery struct {
	Ref
	Format   string `json:"format,omitempty" enum:"openai,openai-responses,anthropic,gemini" jsonschema:"Default: openai, for Chat Completions."`
	Language string `json:"language,omitempty" max:"35" jsonschema:"Picks among pre_call_message texts, such as hi or pt-BR. Default: en."`
}

// Definitions is an agent's tools as a model API takes them.
type Definitions struct {
	Tools           []Definition      `json:"tools" jsonschema:"The value for the model request's tools."`
	PreCallMessages map[string]string `json:"pre_call_messages,omitempty" jsonschema:"What to say while each tool runs, by its name."`
}

// Definition has the members of every format; each sets its own.
type Definition struct {
	Type                 string          `json:"type,omitempty"`
	Function             *Definition     `json:"function,omitempty"`
	FunctionDeclarations []Definition    `json:"functionDeclarations,omitempty"`
	Name                 string          `json:"name,omitempty"`
	Description          string          `json:"description,omitempty"`
	Parameters           json.RawMessage `json:"parameters,omitempty"`
	ParametersJSONSchema json.RawMessage `json:"parametersJsonSchema,omitempty"`
	InputSchema          json.RawMessage `json:"input_schema,omitempty"`
	Strict               *bool           `json:"strict,omitempty"`
}

func (s *Service) definitions(ctx context.Context, c *op.Caller, in DefinitionsQuery) (Definitions, error) {
	set, err := s.load(ctx, c.Space, in.ID)
	if err != nil {
		return Definitions{}, err
	}
	out := Definitions{Tools: []Definition{}, PreCallMessages: map[string]string{}}
	for _, t := range set.listed {
		if !t.OfferedTo(c) {
			continue
		}
		description := t.Description
		if set.byName[t.Name].source == nil {
			description = t.ToolDescription()
		}
		out.Tools = append(out.Tools, define(in.Format, Definition{Name: t.Name, Description: description}, t.InputSchema()))
	}
	if in.Format == "gemini" && len(out.Tools) > 0 {
		out.Tools = []Definition{{FunctionDeclarations: out.Tools}}
	}
	for _, f := range set.APITools {
		if message := f.Message(in.Language); message != "" {
			out.PreCallMessages[f.Name] = message
		}
	}
	return out, nil
}

func define(format string, d Definition, parameters json.RawMessage) Definition {
	switch format {
	case "anthropic":
		d.InputSchema = parameters
	case "gemini":
		// Gemini refuses an object with no properties, so a tool without parameters declares none.
		if converted, ok := schema.ForGemini(parameters); ok {
			d.Parameters = converted
		} else if len(gjson.GetBytes(parameters, "properties").Map()) > 0 {
			d.ParametersJSONSchema = parameters
		}
	case "openai-responses":
		// That API is strict unless told otherwise, and strict schemas have no optional parameters.
		d.Type, d.Parameters, d.Strict = "function", parameters, new(false)
	default:
		d.Parameters = parameters
		return Definition{Type: "function", Function: &d}
	}
	return d
}
