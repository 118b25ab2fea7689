// Package reference describes the declared operations: as an OpenAPI document, and as the manual's reference pages.
package reference

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"errand/internal/core/op"
	"errand/internal/transport/rest"
)

type operation struct {
	ID          string                `json:"operationId"`
	Tags        []string              `json:"tags"`
	Description string                `json:"description"`
	Security    []map[string][]string `json:"security"`
	Parameters  []parameter           `json:"parameters,omitempty"`
	Body        *body                 `json:"requestBody,omitempty"`
	Responses   map[string]body       `json:"responses"`
}

type parameter struct {
	Name        string             `json:"name"`
	In          string             `json:"in"`
	Description string             `json:"description,omitempty"`
	Required    bool               `json:"required,omitempty"`
	Schema      *jsonschema.Schema `json:"schema,omitempty"`
	Content     content            `json:"content,omitempty"`
}

type body struct {
	Description string  `json:"description,omitempty"`
	Required    bool    `json:"required,omitempty"`
	Content     content `json:"content,omitempty"`
}

// content maps a media type to its schema.
type content map[string]media

type media struct {
	Schema json.RawMessage `json:"schema,omitempty"`
}

func jsonContent(schema *jsonschema.Schema) content {
	encoded, _ := json.Marshal(schema) // derived from our own types
	return content{"application/json": {encoded}}
}

const components = `{
	"securitySchemes": {"key": {"type": "http", "scheme": "bearer", "description": "An API key, or a person's sign-in token."}},
	"schemas": {"Error": {"type": "object", "required": ["error"], "properties": {"error": {
		"type": "object", "required": ["code", "message"], "properties": {"code": {"type": "string"}, "message": {"type": "string"}}}}}}}`

// OpenAPI describes every operation that has a route, in OpenAPI 3.1.
func OpenAPI(ops []*op.Op, publicURL, version string) ([]byte, error) {
	paths := map[string]map[string]operation{}
	for _, o := range routed(ops) {
		method, path := o.Endpoint()
		if paths[path] == nil {
			paths[path] = map[string]operation{}
		}
		paths[path][strings.ToLower(method)] = describe(o)
	}
	return op.Marshal(struct {
		OpenAPI    string                          `json:"openapi"`
		Info       map[string]string               `json:"info"`
		Servers    []map[string]string             `json:"servers"`
		Paths      map[string]map[string]operation `json:"paths"`
		Components json.RawMessage                 `json:"components"`
	}{"3.1.0", map[string]string{"title": "errand", "version": version}, []map[string]string{{"url": publicURL}}, paths, json.RawMessage(components)})
}

func routed(ops []*op.Op) []*op.Op {
	return slices.DeleteFunc(slices.Clone(ops), func(o *op.Op) bool { return o.Route == "" })
}

// area is the first segment of the route.
func area(o *op.Op) string {
	_, path := o.Endpoint()
	return strings.Split(path, "/")[1]
}

// placeOf tells where a request carries a field: in the path, the query or the body.
func placeOf(o *op.Op, field string) string {
	switch method, _ := o.Endpoint(); {
	case slices.Contains(rest.Wildcards(o.Route), field):
		return "path"
	case method == http.MethodGet, method == http.MethodDelete, o.TakesUpload():
		return "query"
	}
	return "body"
}

func describe(o *op.Op) operation {
	out := operation{
		ID: o.Name, Tags: []string{area(o)}, Description: o.Description,
		Security: []map[string][]string{{"key": o.Scopes.Names()}}, Responses: responses(o),
	}
	if o.Public {
		out.Security = append(out.Security, map[string][]string{})
	}
	input := o.RESTSchema()
	for _, name := range slices.Clone(input.PropertyOrder) {
		if place := placeOf(o, name); place != "body" {
			out.Parameters = append(out.Parameters, takeParameter(input, name, place))
		}
	}
	switch {
	case o.TakesUpload():
		out.Body = &body{Required: true, Content: content{"*/*": {}}}
	case len(input.Properties) > 0:
		out.Body = &body{Required: len(input.Required) > 0, Content: jsonContent(input)}
	}
	return out
}

// takeParameter moves a field out of the body's schema.
func takeParameter(input *jsonschema.Schema, name, place string) parameter {
	schema := input.Properties[name]
	p := parameter{Name: name, In: place, Description: schema.Description, Required: place == "path" || slices.Contains(input.Required, name), Schema: schema}
	if schema.Type == "object" || schema.Items != nil && schema.Items.Type != "string" {
		p.Schema, p.Content = nil, jsonContent(schema)
	}
	named := func(other string) bool { return other == name }
	delete(input.Properties, name)
	input.Required, input.PropertyOrder = slices.DeleteFunc(input.Required, named), slices.DeleteFunc(input.PropertyOrder, named)
	return p
}

func responses(o *op.Op) map[string]body {
	success := body{Description: "The result.", Content: content{"application/json": {o.OutputSchema()}}}
	if o.MayDownload() {
		success.Content["*/*"] = media{}
	}
	if o.Status == http.StatusNoContent {
		success.Content = nil
	}
	status := strconv.Itoa(cmp.Or(o.Status, http.StatusOK))
	if o.PicksStatus() {
		status = "2XX"
	}
	return map[string]body{
		status:    success,
		"default": {Description: "A failure.", Content: jsonContent(&jsonschema.Schema{Ref: "#/components/schemas/Error"})},
	}
}
