package request

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"errand/internal/functions/credential"
	"errand/internal/functions/jq"
	"errand/internal/functions/schema"
	"errand/internal/functions/scrub"
)

// How long an exchange may take.
const (
	DefaultTimeout = 10 * time.Second
	MaxTimeout     = 120 * time.Second
)

// Compiled is a valid function with its templates parsed. It is safe for concurrent use.
type Compiled struct {
	Function

	parameters      *schema.Schema
	method          string
	address         address
	header          http.Header
	headerTemplates []headerTemplate
	query           []node
	body            node
	bodyType        BodyType
	textSyntax      BodyType
	timeout         time.Duration
	secrets         scrub.Scrubber
	lent            []string
	// lost are the places that hold a mask where a credential was.
	lost []string
}

// Outgoing is a request ready to send. Its Header may be shared with other calls: clone it before a change.
type Outgoing struct {
	Method string
	URL    string
	Header http.Header
	Body   []byte

	values *values
	lent   scrub.Scrubber // credentials that came as call variables
}

// Compile prepares a function for calls. Errors name places in the editor form.
func Compile(f Function) (*Compiled, error) { return compile(f, "function", "function.value") }

// CompileAt is Compile for a function that someone has just written, with its tool and request at the given places.
// It also refuses misspelt fields. A stored function is spared that: it may be older than the field that it resembles.
func CompileAt(f Function, toolAt, requestAt string) (*Compiled, error) {
	if err := f.checkKept(toolAt, requestAt); err != nil {
		return nil, err
	}
	return compile(f, toolAt, requestAt)
}

func compile(f Function, toolAt, requestAt string) (*Compiled, error) {
	c := &Compiled{Function: f}
	if err := c.compileTool(toolAt); err != nil {
		return nil, err
	}
	steps := []func(where string) error{
		c.compileTarget, c.compileHeaders, c.compileBody, c.markInQuery, c.compileQuery, c.renewFieldKeys,
		c.compileSettings, c.checkCallControl,
	}
	for _, step := range steps {
		if err := step(requestAt); err != nil {
			return nil, err
		}
	}
	credentials := f.Value.Credentials()
	if len(credentials) > maxCredentials {
		return nil, fmt.Errorf("%s holds %d credentials; the limit is %d", requestAt, len(credentials), maxCredentials)
	}
	c.secrets, c.lent = newScrubber(credentials), c.lentNames()
	for _, held := range credentials {
		if held.Value == Mask {
			c.lost = append(c.lost, held.Place)
		}
	}
	return c, nil
}

// Build checks a call's arguments and fills the request with them and the call's variables.
// Both are JSON objects, or empty. Every error is the caller's to correct.
func (c *Compiled) Build(arguments, context json.RawMessage) (*Outgoing, error) {
	vs, err := c.bind(arguments, context)
	if err != nil {
		return nil, err
	}
	return c.fill(vs)
}

func (c *Compiled) fill(vs *values) (_ *Outgoing, err error) {
	out := &Outgoing{Method: c.method, values: vs}
	for _, name := range c.lent {
		out.lent = out.lent.With(plain(vs.lookup(name)))
	}
	if out.URL, err = c.fillURL(vs); err != nil {
		return nil, err
	}
	if err := c.fillHeaders(out, vs); err != nil {
		return nil, err
	}
	return out, c.fillBody(out, vs)
}

// ReadOnly tells whether a call only fetches, so that repeating it is harmless.
func (f Function) ReadOnly() bool {
	return strings.EqualFold(f.Value.Method, "GET") && !f.Kind().ControlsCall() && !f.Value.NeedsApproval
}

func (c *Compiled) compileTarget(where string) (err error) {
	c.method = strings.ToUpper(c.Value.Method)
	if c.Kind().ControlsCall() {
		c.method = cmp.Or(c.method, "POST")
	}
	switch {
	case c.method == "":
		return fmt.Errorf("%s.method is required: one of %s", where, strings.Join(Methods, ", "))
	case !slices.Contains(Methods, c.method):
		return fmt.Errorf("%s.method must be one of %s, not %.20s", where, strings.Join(Methods, ", "), c.Value.Method)
	case c.Value.URL == "" && c.Kind().ControlsCall():
		return nil
	case c.Value.URL == "":
		return fmt.Errorf("%s.url is required: the http or https URL that the function calls", where)
	}
	if c.address, err = parseAddress(c.Value.URL); err != nil {
		return fmt.Errorf("%s.url %w", where, err)
	}
	return nil
}

func (c *Compiled) compileQuery(where string) error {
	query, err := parseTemplate(c.Value.Query, where+".query")
	if err != nil {
		return err
	}
	if !query.holdsFields() {
		return fmt.Errorf("%s.query must be an object", where)
	}
	c.query = append(c.query, query)
	return nil
}

func (c *Compiled) compileSettings(where string) error {
	r := c.Value
	for name, style := range r.Styles {
		if !slices.Contains(styles, style) {
			return fmt.Errorf("%s.styles.%s must be one of %s", where, name, join(styles))
		}
	}
	for name, part := range r.Parts {
		if !httpguts.ValidHeaderFieldValue(part.ContentType) {
			return fmt.Errorf("%s.parts.%s.content_type %w", where, name, errControlCharacter)
		}
	}
	for name := range r.Secrets {
		if c.Declares(name) {
			return fmt.Errorf("%s.secrets.%s has the name of a parameter: rename one of them", where, name)
		}
	}
	if r.Credential != "" && !credential.UsableName(r.Credential) {
		return fmt.Errorf("%s.credential must be the name of a stored credential; a token itself goes in api_token", where)
	}
	if r.TimeoutSeconds < 0 || r.TimeoutSeconds > MaxTimeout.Seconds() {
		return fmt.Errorf("%s.timeout_s must be above 0 and at most %g", where, MaxTimeout.Seconds())
	}
	c.timeout = cmp.Or(time.Duration(r.TimeoutSeconds*float64(time.Second)), DefaultTimeout)
	if r.ResponseFilter == "" {
		return nil
	}
	if err := jq.Check(r.ResponseFilter); err != nil {
		return fmt.Errorf("%s.response_filter is not a jq program: %w", where, err)
	}
	return nil
}

func join[S ~string](list []S) string {
	words := make([]string, len(list))
	for i, word := range list {
		words[i] = string(word)
	}
	return strings.Join(words, ", ")
}
