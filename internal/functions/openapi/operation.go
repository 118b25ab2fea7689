package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"errand/internal/functions/draft"
	"errand/internal/functions/request"
)

const (
	// maxDescription is what OpenAI accepts.
	maxDescription = 1024
	// schemaBudget is the size that a function's parameters should keep to, and maxSchema what they may reach when
	// there is no nesting left to give up.
	schemaBudget = 24 << 10
	maxSchema    = 120 << 10
)

// convert returns an operation's function, describing its parameters as deeply as the budget allows.
func (im *importer) convert(o operation) (f request.Function, err error) {
	if o.fault != nil {
		return f, o.fault
	}
	for i, attempt := range attempts {
		b := builder{importer: im, operation: o, schemas: schemaWriter{importer: im, depth: attempt.depth, budget: attempt.budget}}
		f, err = b.function()
		if errors.Is(err, errTooLarge) {
			continue
		}
		if err == nil {
			err = f.Validate("function")
		}
		if err == nil && i > 0 {
			im.Warnings.Addf("%s has large parameters: they are described only %d levels deep.", o, attempt.depth+1)
		}
		if err == nil && b.signed != nil && im.Credential == "" {
			im.noteCredential(*b.signed)
		}
		break
	}
	return f, err
}

// attempts give up nesting, and only then raise the budget.
var attempts = []struct{ depth, budget int }{{10, schemaBudget}, {5, schemaBudget}, {3, schemaBudget}, {2, schemaBudget}, {1, maxSchema}, {0, maxSchema}}

// builder turns one operation into a function.
type builder struct {
	importer  *importer
	operation operation
	schemas   schemaWriter
	server    *url.URL

	parameters           draft.Parameters
	value                request.Request
	inPath               map[string]string // each path parameter's template
	query, headers, body request.Object
	note                 string // for the description
	cookies              []string
	filled               map[slot]bool
	signed               *draft.Credential // the stored credential that the function needs
}

func (b *builder) function() (request.Function, error) {
	o := b.operation
	server, err := b.importer.server(o)
	if err != nil {
		return request.Function{}, err
	}
	b.server, err = url.Parse(server + "/")
	if err != nil {
		return request.Function{}, errNoServer
	}
	declared, err := b.declaredParameters()
	if err != nil {
		return request.Function{}, err
	}
	b.value = request.Request{Method: o.method, BodyType: request.BodyNone}
	b.inPath, b.filled = map[string]string{}, map[slot]bool{}
	if err := b.addSecurity(); err != nil {
		return request.Function{}, err
	}
	for _, p := range declared {
		if err := b.addParameter(p); err != nil {
			return request.Function{}, err
		}
	}
	b.value.URL = request.Escape(server) + b.pathTemplate()
	if err := b.addBody(declared); err != nil {
		return request.Function{}, err
	}
	b.askForJSON()
	if b.cookies != nil {
		b.headers.Set("Cookie", request.String(strings.Join(b.cookies, "; ")))
	}
	if b.headers != nil {
		b.value.Headers = b.headers.JSON()
	}
	b.value.Secrets, b.value.Credential = b.parameters.Secrets, b.importer.Credential
	if b.signed != nil && b.value.Credential == "" {
		b.value.Credential = b.signed.Definition.Name
	}
	draft.SetFields(&b.value, b.query, b.body)
	return request.Function{Value: b.value, Tool: request.Tool{
		Name:           o.name,
		Key:            request.CustomTask,
		Description:    o.description(b.note),
		PreCallMessage: draft.PreCallMessage,
		Parameters:     b.parameters.Schema(),
	}}, nil
}

func (o operation) description(note string) string {
	summary := strings.TrimSpace(cmp.Or(o.get("summary"), o.item.get("summary")).text())
	text := strings.TrimSpace(o.get("description").text())
	if !strings.HasPrefix(text, summary) {
		text = strings.TrimSpace(summary + "\n\n" + text)
	}
	text = cmp.Or(text, fmt.Sprintf("Use this function to call %s.", o))
	if o.get("deprecated").isTrue() {
		text = "Deprecated. " + text
	}
	return strings.TrimSpace(clip(text, maxDescription-len(note)-len("\n\n")) + "\n\n" + note)
}

// declaredParameters returns the operation's parameters and those it inherits from its path.
func (b *builder) declaredParameters() ([]*node, error) {
	var declared []*node
	place := map[[2]string]int{}
	for _, written := range slices.Concat(b.operation.item.get("parameters").list(), b.operation.get("parameters").list()) {
		p, err := b.importer.resolve(written)
		if err != nil {
			return nil, err
		}
		id := [2]string{p.get("in").text(), p.get("name").text()}
		if i, overrides := place[id]; overrides {
			declared[i] = p
			continue
		}
		place[id], declared = len(declared), append(declared, p)
	}
	return declared, nil
}

// pathTemplate fills the path's {names}. One that the document forgot to declare is a string.
func (b *builder) pathTemplate() string {
	var template strings.Builder
	path, _, _ := strings.Cut(b.operation.path, "#") // A fragment only tells two operations on one path apart.
	path = "/" + strings.TrimPrefix(path, "/")
	for {
		before, rest, _ := strings.Cut(path, "{")
		name, after, closed := strings.Cut(rest, "}")
		if !closed {
			return template.String() + draft.LiteralURL(path)
		}
		if b.inPath[name] == "" {
			b.inPath[name] = draft.Placeholder(b.parameters.Add(name, []byte(`{"type":"string"}`), true), "string")
		}
		template.WriteString(draft.LiteralURL(before) + b.inPath[name])
		path = after
	}
}

// askForJSON sets Accept where the API has a choice of replies.
func (b *builder) askForJSON() {
	offered := cmp.Or(b.operation.get("produces"), b.importer.get("produces")).texts()
	for status, written := range b.operation.get("responses").members() {
		if response, err := b.importer.resolve(written); err == nil && strings.HasPrefix(status, "2") && offered == nil {
			for mediaType := range response.get("content").members() {
				offered = append(offered, mediaType)
			}
		}
	}
	if len(offered) > 1 && slices.Contains(offered, jsonType) {
		b.headers.Set("Accept", request.String(jsonType))
	}
}
