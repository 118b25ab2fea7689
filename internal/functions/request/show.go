package request

import (
	"encoding/json"
	"strings"

	"errand/internal/core/secret"
)

// Shown is a request with its credentials masked.
type Shown struct {
	Method     string            `json:"method"`
	URL        string            `json:"url"`
	Headers    map[string]string `json:"headers"`
	Body       json.RawMessage   `json:"body" jsonschema:"JSON as it is, any other body as text, and null for none."`
	Credential string            `json:"credential,omitempty" jsonschema:"The stored credential that signs it."`
}

// Show gives the request that a call will make. A value that is made when it is sent appears as its name, such as $uuid.
func (c *Compiled) Show(arguments, context json.RawMessage) (*Shown, error) {
	vs, err := c.bind(arguments, context)
	if err != nil {
		return nil, err
	}
	return c.show(*vs)
}

// ShowBuilt gives a request that Build has made.
func (c *Compiled) ShowBuilt(out *Outgoing) (*Shown, error) { return c.show(*out.values) }

// show fills the masked function, so that no credential is ever in the result.
func (c *Compiled) show(vs values) (*Shown, error) {
	masked, err := Compile(c.Masked())
	if err != nil {
		return nil, err
	}
	vs.secrets, vs.showing = masked.Value.Secrets, true
	out, err := masked.fill(&vs)
	if err != nil {
		return nil, err
	}
	shown := &Shown{
		Method: out.Method, URL: string(out.lent.Scrub([]byte(out.URL))), Headers: map[string]string{},
		Body: json.RawMessage("null"), Credential: c.Value.Credential,
	}
	for name, values := range out.Header {
		switch {
		case len(values) == 0:
		case secret.IsCredential(name):
			shown.Headers[name] = Mask
		default:
			shown.Headers[name] = string(out.lent.Scrub([]byte(strings.Join(values, ", "))))
		}
	}
	switch body := out.lent.Scrub(out.Body); {
	case c.bodyType == BodyJSON && json.Valid(body):
		shown.Body = body
	case len(body) > 0:
		shown.Body = String(string(body))
	}
	return shown, nil
}
