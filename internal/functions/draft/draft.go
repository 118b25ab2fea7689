// Package draft holds what the importers share: names that every model accepts, and a function's parameters under construction.
package draft

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"errand/internal/functions/request"
)

// PreCallMessage is what an imported function has a voice agent say while it waits.
var PreCallMessage = request.String("One moment please.")

// IsTransportHeader tells whether a header describes one connection or one body, so that the sender must set it.
func IsTransportHeader(name string) bool {
	switch strings.ToLower(name) {
	case "accept-encoding", "connection", "content-length", "keep-alive", "te", "transfer-encoding":
		return true
	}
	return false
}

// Parameters gathers a function's arguments and secrets, which share one set of names. The zero value is ready.
type Parameters struct {
	Secrets map[string]string

	names      Names
	properties request.Object
	required   []string
}

// Add declares an argument for the field that is called wire in the request, and returns the argument's name.
func (p *Parameters) Add(wire string, schema json.RawMessage, required bool) string {
	name := p.names.Take(wire, "field", request.MaxNameLength)
	p.properties = append(p.properties, request.Member{Name: name, Value: schema})
	if required {
		p.required = append(p.required, name)
	}
	return name
}

// Has tells whether a field called wire would clash with an argument or a secret.
func (p *Parameters) Has(wire string) bool {
	return p.names[strings.ToLower(identifier(wire, "field"))] > 0
}

// AddSecret stores a credential, and returns the placeholder that stands for it.
func (p *Parameters) AddSecret(wire, secret string) string {
	if p.Secrets == nil {
		p.Secrets = map[string]string{}
	}
	name := p.Reserve(wire)
	p.Secrets[name] = secret
	return Placeholder(name, "string")
}

// Reserve returns a name that no argument will have, for the secret or call variable that fills the field called wire.
func (p *Parameters) Reserve(wire string) string {
	return p.names.Take(wire, "secret", request.MaxNameLength)
}

// Schema returns the JSON Schema of the arguments.
func (p *Parameters) Schema() json.RawMessage {
	return request.Object{
		{Name: "type", Value: request.String("object")},
		{Name: "properties", Value: p.properties.JSON()},
		{Name: "required", Value: Strings(p.required)},
	}.JSON()
}

// Placeholder returns the template for an argument of a JSON Schema type.
func Placeholder(name, schemaType string) string {
	switch schemaType {
	case "integer":
		return "%(" + name + ")i"
	case "number":
		return "%(" + name + ")f"
	}
	return "%(" + name + ")s"
}

// LiteralURL returns the template for a constant stretch of a URL, with what a URL cannot hold encoded.
func LiteralURL(text string) string {
	var out strings.Builder
	for i := range len(text) {
		c := text[i]
		stray := c == '%' && (i+2 >= len(text) || strings.Trim(text[i+1:i+3], "0123456789abcdefABCDEF") != "")
		if stray || c <= ' ' || c >= 0x7f || strings.IndexByte("\"#<>\\^`{|}", c) >= 0 {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

// List encodes a JSON array.
func List(items []json.RawMessage) json.RawMessage {
	list := []byte{'['}
	for i, item := range items {
		if i > 0 {
			list = append(list, ',')
		}
		list = append(list, item...)
	}
	return append(list, ']')
}

// Strings encodes a JSON array of strings.
func Strings(texts []string) json.RawMessage {
	items := make([]json.RawMessage, len(texts))
	for i, text := range texts {
		items[i] = request.String(text)
	}
	return List(items)
}

// SetFields puts a request's query and body fields into the plainest form that says them. Without body fields, Param
// is left as it is: the body is then absent or not an object.
func SetFields(r *request.Request, query, body request.Object) {
	inBody := map[string]bool{}
	for _, m := range body {
		inBody[m.Name] = true
	}
	clash := slices.ContainsFunc(query, func(m request.Member) bool { return inBody[m.Name] })
	switch hasBody := r.BodyType != request.BodyNone; {
	case len(query) == 0 && len(body) == 0:
	case !hasBody:
		r.Param = query.JSON()
	case len(body) == 0:
		r.Query = query.JSON()
	case clash:
		r.Query, r.Param = query.JSON(), body.JSON()
	default:
		for _, m := range query {
			r.InQuery = append(r.InQuery, m.Name)
		}
		r.Param = slices.Concat(query, body).JSON()
	}
	usual := request.BodyJSON
	switch r.Method {
	case http.MethodGet:
		return // left unsaid, it would get a Content-Type
	case http.MethodDelete:
		usual = request.BodyNone
	}
	if r.BodyType == usual {
		r.BodyType = ""
	}
}
