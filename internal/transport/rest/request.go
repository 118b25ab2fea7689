package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"errand/internal/base/memory"
	"errand/internal/core/op"
)

// Authenticate finds the caller behind a bearer token. It returns a caller even when it refuses.
type Authenticate func(ctx context.Context, token string) (*op.Caller, error)

// Headers that every HTTP interface shares.
const (
	// RequestIDHeader is on every reply to a call.
	RequestIDHeader = "X-Request-Id"
	// ModeHeader puts a signed-in person in test mode.
	ModeHeader = "Errand-Mode"
	// ContextHeader holds a JSON object of call variables for an agent's functions.
	ContextHeader = "Errand-Context"
)

// Begin reads who is calling, and on which agent's route. The request is never nil.
func Begin(w http.ResponseWriter, r *http.Request, via op.Via, authenticate Authenticate) (*op.Request, error) {
	request := &op.Request{Via: via, ID: op.NewID("req"), Agent: r.PathValue("agent_id")}
	w.Header()[RequestIDHeader] = []string{request.ID}
	token := r.Header.Get("Authorization")
	if scheme, rest, ok := strings.Cut(token, " "); ok && strings.EqualFold(scheme, "Bearer") {
		token = strings.TrimSpace(rest)
	}
	var err error
	if request.Caller, err = authenticate(r.Context(), token); err != nil {
		return request, err
	}
	if mode := r.Header.Get(ModeHeader); mode != "" && request.Caller.Kind != op.Anonymous {
		if request.Caller = request.Caller.InMode(mode == "test"); request.Caller.Space.Mode() != mode {
			return request, op.Invalid("%s must be live or test, and a key has only its own mode", ModeHeader)
		}
	}
	if variables := r.Header.Get(ContextHeader); variables != "" {
		if request.Variables = json.RawMessage(variables); variables[0] != '{' || !json.Valid(request.Variables) {
			return request, op.Invalid("%s must be a JSON object", ContextHeader)
		}
	}
	return request, nil
}

// bodyGrowth is the memory that a JSON body takes while it is decoded and used, for each of its bytes.
const bodyGrowth = 4

// ReadBody reads a request's body, refusing one past limit without reading it where it can. A large one counts against the budget in ctx.
func ReadBody(ctx context.Context, w http.ResponseWriter, r *http.Request, limit int64) ([]byte, *memory.Reservation, error) {
	if r.ContentLength == 0 {
		return nil, nil, nil
	}
	body, held, err := memory.ReadAll(ctx, http.MaxBytesReader(w, r.Body, limit), memory.Input{Size: r.ContentLength, Limit: limit, Growth: bodyGrowth})
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case tooLarge, errors.Is(err, memory.ErrTooLarge):
		err = &http.MaxBytesError{Limit: limit}
	case err != nil && !errors.Is(err, memory.ErrBusy):
		err = op.Invalid("The request body could not be read to its end")
	}
	return bytes.TrimPrefix(body, []byte("\ufeff")), held, err
}
