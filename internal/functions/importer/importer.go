// Package importer declares the operations that make functions of cURL commands and OpenAPI documents. They save nothing.
package importer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"errand/internal/base/fair"
	"errand/internal/base/memory"
	"errand/internal/core/op"
	"errand/internal/functions/credential"
	"errand/internal/functions/curl"
	"errand/internal/functions/curl/shell"
	"errand/internal/functions/draft"
	"errand/internal/functions/openapi"
	"errand/internal/functions/request"
)

// parallelImports is low because a small document can make large functions. A workspace gets at most three quarters.
const parallelImports = 3

// Ops returns the two operations.
func Ops() []*op.Op {
	turns := fair.New[op.Space](parallelImports)
	return []*op.Op{
		op.Declare(FromCurlOp, op.Spec{
			Description: "Turns a cURL command, as pasted from any shell, browser or page, into a function in the editor form. Nothing is run, sent or saved.",
			Route:       "POST /tools/from-curl",
			Scopes:      op.FunctionsRun,
			ReadOnly:    true,
			Idempotent:  true,
		}, fromCurl),
		op.Declare(FromOpenAPIOp, op.Spec{
			Description: "Turns the operations of an OpenAPI 2.0, 3.0 or 3.1 document into functions in the editor form. Nothing is fetched or saved.",
			Route:       "POST /tools/from-openapi",
			Scopes:      op.FunctionsRun,
			MaxBody:     openapi.MaxBytes + openapi.MaxBytes/4, // room for the escapes of a document inside a JSON string
			ReadOnly:    true,
			Idempotent:  true,
		}, func(ctx context.Context, c *op.Caller, in OpenAPIIn) (OpenAPIOut, error) {
			if err := turns.Acquire(ctx, c.Space, 1); err != nil {
				return OpenAPIOut{}, err
			}
			defer turns.Release(c.Space, 1)
			return fromOpenAPI(ctx, in)
		}),
	}
}

// CurlIn is a pasted command.
type CurlIn struct {
	// Curl is required all the same: the importer has its own words for an absent one.
	Curl      string            `json:"curl,omitempty" jsonschema:"The command. Required."`
	Variables map[string]string `json:"variables,omitempty" jsonschema:"Values for $NAME, %NAME%, $env:NAME and {{name}}, by name."`
}

// CurlOut is the function that a command became.
type CurlOut struct {
	Function        request.Function   `json:"function"`
	SampleArguments json.RawMessage    `json:"sample_arguments" jsonschema:"With these arguments the function sends what curl would have sent."`
	Credentials     []draft.Credential `json:"credentials,omitempty" jsonschema:"The stored credential that the function names, which is still to be made."`
	Warnings        []string           `json:"warnings" jsonschema:"What was repaired or left out."`
}

func fromCurl(_ context.Context, _ *op.Caller, in CurlIn) (CurlOut, error) {
	result, err := curl.Import(in.Curl, in.Variables)
	if unset, ok := errors.AsType[*shell.UnsetError](err); ok {
		return CurlOut{}, op.Invalid("%v", err).With("variables", unset.Names)
	}
	if err != nil {
		return CurlOut{}, op.Invalid("%v", err)
	}
	return CurlOut{result.Function, result.SampleArguments, result.Credentials, withAdvice(result.Warnings, result.Credentials)}, nil
}

// OpenAPIIn is a document, and what to take from it.
type OpenAPIIn struct {
	Document    json.RawMessage   `json:"document" jsonschema:"The document as JSON or YAML text, or as a JSON object."`
	BaseURL     string            `json:"base_url,omitempty" jsonschema:"Replaces the document's server."`
	Operations  []string          `json:"operations,omitempty" jsonschema:"Which to import, by operationId, tag, or method and path (GET /pets). All if empty."`
	Credentials map[string]string `json:"credentials,omitempty" jsonschema:"Values by security scheme or parameter name. Authorization sets that header on every function. client_id and client_secret are for OAuth."`
	Credential  string            `json:"credential,omitempty" jsonschema:"A stored credential that signs every function."`
	Arguments   []string          `json:"arguments,omitempty" jsonschema:"Fields that are named like credentials, such as token, but are data for a model to supply."`
}

// OpenAPIOut accounts for every chosen operation.
type OpenAPIOut struct {
	Functions   []request.Function `json:"functions"`
	Credentials []draft.Credential `json:"credentials,omitempty" jsonschema:"The stored credentials that the functions name, which are still to be made."`
	Skipped     []openapi.Skipped  `json:"skipped" jsonschema:"The operations that could not become functions, each with the reason."`
	Warnings    []string           `json:"warnings"`
}

func fromOpenAPI(ctx context.Context, in OpenAPIIn) (OpenAPIOut, error) {
	if in.Credential != "" && !credential.UsableName(in.Credential) {
		return OpenAPIOut{}, op.Invalid("credential must be the name of a stored credential; values go in credentials").With("field", "credential")
	}
	var text string
	if json.Unmarshal(in.Document, &text) != nil {
		text = string(in.Document)
	}
	held, err := memory.Reserve(ctx, openapi.Memory(text))
	if err != nil {
		return OpenAPIOut{}, err
	}
	defer held.Release()
	result, err := openapi.Import(ctx, text, openapi.Options{
		BaseURL: in.BaseURL, Operations: in.Operations, Credentials: in.Credentials, Credential: in.Credential, Arguments: in.Arguments,
	})
	if err != nil {
		mistake, _ := errors.AsType[openapi.OptionError](err)
		return OpenAPIOut{}, cmp.Or[error](ctx.Err(), op.Invalid("%v", err).With("field", cmp.Or(mistake.Option, "document")))
	}
	return OpenAPIOut{orEmpty(result.Functions), result.ToStore, orEmpty(result.Skipped), withAdvice(result.Warnings, result.ToStore)}, nil
}

func withAdvice(warnings []string, credentials []draft.Credential) []string {
	for _, c := range credentials {
		warnings = append(warnings, c.Advice())
	}
	return orEmpty(warnings)
}

// orEmpty makes an absent list [] in JSON, not null.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }
