package openapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"errand/internal/functions/request"
)

const (
	// maxYAMLBytes is lower than MaxBytes because YAML is parsed whole, into some thirty times its size.
	maxYAMLBytes = 16 << 20
	maxYAMLDepth = 200
)

// yamlToJSON keeps the order of keys and the spelling of numbers and dates, which decoding into maps would lose.
func yamlToJSON(text string) (string, error) {
	if len(text) > maxYAMLBytes {
		return "", fmt.Errorf("YAML may be up to %d MB, JSON up to %d MB", maxYAMLBytes>>20, MaxBytes>>20)
	}
	if yamlCost.of(text) > maxMemory {
		return "", errTooManyValues
	}
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil {
		return "", errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if len(root.Content) == 0 {
		return "null", nil
	}
	var w jsonWriter
	w.value(root.Content[0], 0)
	return w.String(), w.err
}

type jsonWriter struct {
	strings.Builder
	visited int
	err     error
}

// exhausted stops aliases that contain themselves or multiply without end.
func (w *jsonWriter) exhausted(depth int) bool {
	w.visited++
	if depth > maxYAMLDepth || w.Len()+w.visited > MaxBytes {
		w.err = fmt.Errorf("with its aliases written out it is over %d MB or %d levels deep", MaxBytes>>20, maxYAMLDepth)
	}
	return w.err != nil
}

func (w *jsonWriter) value(n *yaml.Node, depth int) {
	switch {
	case w.exhausted(depth):
	case n.Kind == yaml.AliasNode:
		w.value(n.Alias, depth+1)
	case n.Kind == yaml.MappingNode:
		w.WriteByte('{')
		w.members(n, map[string]bool{}, depth)
		w.WriteByte('}')
	case n.Kind == yaml.SequenceNode:
		w.WriteByte('[')
		for i, item := range n.Content {
			if i > 0 {
				w.WriteByte(',')
			}
			w.value(item, depth+1)
		}
		w.WriteByte(']')
	case n.Tag == "!!null":
		w.WriteString("null")
	case (n.Tag == "!!bool" || n.Tag == "!!int" || n.Tag == "!!float") && json.Valid([]byte(strings.ToLower(n.Value))):
		w.WriteString(strings.ToLower(n.Value))
	default:
		w.Write(request.String(n.Value))
	}
}

// members writes a mapping's own keys, then those that it merges in with <<.
func (w *jsonWriter) members(n *yaml.Node, written map[string]bool, depth int) {
	var merged []*yaml.Node
	switch {
	case w.exhausted(depth):
	case n.Kind == yaml.AliasNode:
		merged = append(merged, n.Alias)
	case n.Kind == yaml.SequenceNode:
		merged = n.Content
	default:
		for i := 0; i+1 < len(n.Content) && !w.exhausted(depth); i += 2 {
			key, value := n.Content[i], n.Content[i+1]
			if key.Tag == "!!merge" {
				merged = append(merged, value)
			} else if !written[key.Value] {
				if len(written) > 0 {
					w.WriteByte(',')
				}
				written[key.Value] = true
				w.Write(request.String(key.Value))
				w.WriteByte(':')
				w.value(value, depth+1)
			}
		}
	}
	for _, other := range merged {
		w.members(other, written, depth+1)
	}
}
