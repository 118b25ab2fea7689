package upstream

import (
	"bytes"
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"

	"errand/internal/core/op"
)

// A Tool is the definition of a server's tool, with the members' names that MCP gives them.
type Tool struct {
	Name         string          `json:"name"`
	Description  string          `json:"description,omitempty"`
	InputSchema  json.RawMessage `json:"inputSchema,omitempty"`
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
	Hints        Hints           `json:"annotations,omitzero"`
}

// Hints are what a server says of a tool's effects. A nil one is true.
type Hints struct {
	ReadOnly    bool  `json:"readOnlyHint,omitempty"`
	Idempotent  bool  `json:"idempotentHint,omitempty"`
	Destructive *bool `json:"destructiveHint,omitempty"`
	OpenWorld   *bool `json:"openWorldHint,omitempty"`
}

// A Definition is a Tool in a form that is equal for equal tools, however their JSON was laid out.
type Definition []byte

// Definition gives the tool's comparable form.
func (t Tool) Definition() Definition {
	encoded, _ := op.Marshal(t) // it was read from JSON
	value := jsontext.Value(encoded)
	_ = value.Canonicalize() // what cannot be put in order is compared as it is
	return Definition(value)
}

// Equal tells whether two tools are the same.
func (d Definition) Equal(other Definition) bool { return bytes.Equal(d, other) }
