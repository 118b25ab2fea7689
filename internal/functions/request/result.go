package request

import (
	"bytes"
	"encoding/json"
	"slices"

	"errand/internal/base/fit"
	"errand/internal/core/op"
)

const (
	// MaxTextCharacters is how much a Result shows of a reply that is not JSON.
	MaxTextCharacters = 5000
	// A failure's body leaves room for the error around it.
	maxFailureBytes = 8000

	cutAdvice = "Ask the API for less, or give the function a response_filter."
)

// Result is a Reply as REST shows it.
type Result struct {
	OK         bool              `json:"ok"`
	StatusCode *int              `json:"status_code" jsonschema:"Null when no reply came."`
	Headers    map[string]string `json:"headers,omitempty" jsonschema:"Those that say more than the body, such as Location and paging."`
	Body       json.RawMessage   `json:"body" jsonschema:"The reply's JSON, or else its text."`
	Truncated  bool              `json:"truncated,omitempty" jsonschema:"Whether body was cut."`
	Picture    *Media            `json:"picture,omitempty" jsonschema:"Set when the reply is a picture."`
	Error      *string           `json:"error" jsonschema:"Why ok is false, such as HTTP 404."`
	DurationMS int64             `json:"duration_ms"`
	Request    *Shown            `json:"request,omitempty" jsonschema:"What a test sent, with credentials masked."`
	Warnings   []string          `json:"warnings,omitempty"`
}

// Result bounds the reply, and shows at most so many characters of one that is not JSON.
func (r Reply) Result(characters int) Result {
	result := Result{OK: r.Problem == "", Headers: r.Headers, Picture: r.Media, DurationMS: r.Took.Milliseconds()}
	result.Body, result.Truncated = r.Value(fit.Reply, characters)
	if r.Status != 0 {
		result.StatusCode = &r.Status
	}
	if !result.OK {
		result.Error = new(r.message())
	}
	return result
}

// EncodeJSON puts the body in as it is: it has been found valid, and a second scan would be a fifth of a call's cost.
func (r Result) EncodeJSON() ([]byte, error) {
	const member = `"body":`
	type fields Result
	body := r.Body
	r.Body = nil
	encoded, err := op.Marshal(fields(r))
	if err != nil || body == nil {
		return encoded, err
	}
	before, after, _ := bytes.Cut(encoded, []byte(member+"null"))
	return slices.Concat(before, []byte(member), body, after), nil
}

// Value is the body as a JSON value of about limit bytes at most: its own JSON, or a string of its first characters.
func (r Reply) Value(limit, characters int) (value json.RawMessage, cut bool) {
	switch {
	case len(r.Body) == 0:
		return json.RawMessage("null"), false
	case fit.Valid(r.Body):
		value, cut = fit.JSON(r.Body, limit, cutAdvice)
		return value, cut || r.cut
	}
	text, _ := fit.Bytes(string(r.Body[:min(len(r.Body), limit+1)]), limit)
	text, _ = fit.Text(text, characters)
	return String(text), len(text) < len(r.Body)
}

// Text is what a model reads: the API's reply as it came, or an error with the status and the reason.
func (r Reply) Text() (op.Text, error) {
	switch {
	case r.Problem != "":
		return nil, r.Failure()
	case r.isEmpty(): // some clients take an empty result for an error
		return op.Marshal(struct {
			OK      bool              `json:"ok"`
			Status  int               `json:"status_code"`
			Headers map[string]string `json:"headers,omitempty"`
		}{true, r.Status, r.Headers})
	case len(r.Body) > fit.Reply && fit.Valid(r.Body):
		cut, _ := fit.JSON(r.Body, fit.Reply, cutAdvice)
		return cut, nil
	}
	return r.Body, nil
}

// message is the Problem, with a warning for whoever might take it to mean that nothing was done.
func (r Reply) message() string {
	if r.Unknown {
		return r.Problem + "; the request may have arrived all the same"
	}
	return r.Problem
}

// Failure is the error of a Reply that has a Problem.
func (r Reply) Failure() *op.Error {
	failure := op.Errorf(op.CodeUpstream, "%s", r.message())
	if r.Status != 0 {
		failure = failure.With("status_code", r.Status)
	}
	if len(r.Headers) > 0 {
		failure = failure.With("headers", r.Headers)
	}
	if body, cut := r.Value(maxFailureBytes, MaxTextCharacters); cut {
		failure = failure.With("body", body).With("truncated", true)
	} else if len(r.Body) > 0 {
		failure = failure.With("body", body)
	}
	return failure
}
