// Package curl turns a pasted cURL command into a function. It runs nothing, sends nothing and reads no file.
//
// Package shell splits the text into arguments, interpret works out the request that curl would make of them, and a
// builder decides which of its values become parameters. Called with the sample arguments, the function sends that request.
package curl

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"errand/internal/core/secret"
	"errand/internal/functions/curl/shell"
	"errand/internal/functions/draft"
	"errand/internal/functions/request"
)

// MaxBytes is the size of the longest command.
const MaxBytes = 256 << 10

// Result is an imported command.
type Result struct {
	Function request.Function
	// SampleArguments holds the command's own values. A path template has none.
	SampleArguments json.RawMessage
	// Credentials holds the stored credential that the function names, if it names one.
	Credentials []draft.Credential
	// Warnings says what was repaired or left out.
	Warnings []string
}

// Import reads a command, with values for its variables. Every error is the command's fault, and written for its author.
func Import(text string, variables map[string]string) (Result, error) {
	if strings.TrimSpace(text) == "" {
		return Result{}, errors.New("curl is required: paste a cURL command")
	}
	if len(text) > MaxBytes {
		return Result{}, fmt.Errorf("The command is longer than %d KB", MaxBytes>>10)
	}
	command, err := shell.Read(text, variables)
	if err != nil {
		return Result{}, err
	}
	if slices.ContainsFunc(command.Args, isBinary) || command.Stdin != nil && isBinary(*command.Stdin) {
		return Result{}, errors.New("The command holds binary data, and a function sends only UTF-8 text")
	}
	sent, err := interpret(command)
	if err != nil {
		return Result{}, err
	}
	b := builder{transfer: sent, known: knownSecrets(sent, command.Variables)}
	if body := sent.body; body != nil {
		b.asksForGrant, b.setsValue = strings.Contains(*body, "grant_type"), strings.Contains("&"+*body, "&value=")
	}
	f, err := b.function()
	if err != nil {
		return Result{}, err
	}
	compiled, err := request.Compile(f)
	if err != nil {
		return Result{}, err
	}
	for _, frozen := range compiled.FrozenValues() {
		b.warnings.Addf("%s.", frozen)
	}
	b.warnOfPlaceholders(command.Args)
	result := Result{Function: f, SampleArguments: b.samples.JSON(), Warnings: b.warnings}
	if sent.credential != nil {
		result.Function.Value.Credential, result.Credentials = sent.credential.Definition.Name, []draft.Credential{*sent.credential}
	}
	return result, nil
}

func isBinary(text string) bool { return !utf8.ValidString(text) || strings.Contains(text, "\x00") }

// builder turns a request into a function.
type builder struct {
	transfer
	known        []string // credentials, which may recur under other names
	asksForGrant bool     // the body asks for an OAuth token
	setsValue    bool     // the body is a form with a field called value

	parameters draft.Parameters
	samples    request.Object
	value      request.Request
}

func (b *builder) function() (request.Function, error) {
	b.value.Method = b.method
	path, shown, subject := b.pathTemplate()
	query, kept := b.queryFields()
	b.value.URL = b.address.scheme + "://" + request.Escape(b.address.host) + path + kept
	body, err := b.bodyFields()
	if err != nil {
		return request.Function{}, err
	}
	bodyType := b.value.BodyType
	draft.SetFields(&b.value, query, body)
	if bodyType == request.BodyJSON && strings.Contains(b.headers.get("Content-Type"), "form") {
		b.value.BodyType = bodyType // Left unsaid, it would follow the header.
	}
	b.setHeaders()
	b.value.Secrets = b.parameters.Secrets

	var names draft.Names
	verb := strings.ToLower(b.method) + " "
	return request.Function{Value: b.value, Tool: request.Tool{
		Name:           names.Take(verb+strings.TrimPrefix(draft.Words(subject), verb), "call", request.ShortNameLength),
		Key:            request.CustomTask,
		Description:    fmt.Sprintf("Use this function to call %s %.200s on %s. Describe when to call it.", b.method, shown, b.address.host),
		PreCallMessage: draft.PreCallMessage,
		Parameters:     b.parameters.Schema(),
	}}, nil
}

// parameter declares an argument, and returns its placeholder. The sample may be nil.
func (b *builder) parameter(wire string, sample json.RawMessage) string {
	schema, kind := schemaOf(sample)
	description := cmp.Or(draft.Words(wire), "value")
	if string(sample) == "null" {
		description += ", or null"
	}
	// Package request gives a key that is left out a new value. A model that had to make one up would repeat itself.
	isKey := request.IsIdempotencyKey(wire) && kind == "string" && b.method != http.MethodGet
	if isKey {
		description = "Leave this out: a new one is made for each call."
	}
	schema.Set("description", request.String(description))
	name := b.parameters.Add(wire, schema.JSON(), !isKey)
	if sample != nil {
		b.samples = append(b.samples, request.Member{Name: name, Value: sample})
	}
	return draft.Placeholder(name, kind)
}

func (b *builder) setHeaders() {
	var headers request.Object
	for _, h := range b.headers {
		if strings.EqualFold(h.name, "Authorization") && h.value != "" {
			b.value.APIToken = h.value
			continue
		}
		template := request.Escape(h.value)
		switch generated := postmanValues[h.value]; {
		case generated != "":
			template = draft.Placeholder(generated, "string")
		case request.IsIdempotencyKey(h.name) && h.value != "":
			template = draft.Placeholder(request.UUID, "string")
			b.warnings.Addf("%s gets a new value for each call: with the pasted one, the API would take every call for a repeat of the first.", h.name)
		case !secret.IsCredential(h.name) && b.isSecret(h.name, h.value):
			template = b.parameters.AddSecret(h.name, h.value)
		}
		headers = append(headers, request.Member{Name: request.Escape(h.name), Value: request.String(template)})
	}
	for _, name := range b.withheld {
		headers = append(headers, request.Member{Name: name, Value: json.RawMessage("null")})
	}
	if headers != nil {
		b.value.Headers = headers.JSON()
	}
}

// postmanValues are the variables that Postman fills anew for each request.
var postmanValues = map[string]string{
	"{{$guid}}": request.UUID, "{{$randomUUID}}": request.UUID, "{{$timestamp}}": request.Timestamp, "{{$isoTimestamp}}": request.DateTime,
}

func (b *builder) warnOfPlaceholders(args []string) {
	for _, arg := range args {
		for _, found := range secret.Placeholder.FindAllString(arg, 3) {
			isTag, isFilled := strings.Contains(arg, "</"+found[1:]), postmanValues[found] != "" && strings.HasSuffix(arg, ": "+found)
			if !strings.Contains(b.address.path, found) && !isTag && !isFilled {
				b.warnings.Addf("%.60s looks like a placeholder, and is kept as written: replace it before use.", found)
			}
		}
	}
}
