package op

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"time"
)

// Code is the stable name of a kind of failure.
type Code string

const (
	CodeInvalid            Code = "invalid_request"
	CodeUnauthorized       Code = "unauthorized"
	CodeInsufficientCredit Code = "insufficient_credit"
	CodeCapExceeded        Code = "cap_exceeded"
	CodeInsufficientScope  Code = "insufficient_scope"
	CodeNotFound           Code = "not_found"
	CodeConflict           Code = "conflict"
	CodeTooLarge           Code = "too_large"
	CodeRateLimited        Code = "rate_limited"
	CodeInternal           Code = "internal"
	CodeUpstream           Code = "upstream_error"
	CodeUnavailable        Code = "unavailable"
)

var statuses = map[Code]int{
	CodeInvalid:            http.StatusBadRequest,
	CodeUnauthorized:       http.StatusUnauthorized,
	CodeInsufficientCredit: http.StatusPaymentRequired,
	CodeCapExceeded:        http.StatusPaymentRequired,
	CodeInsufficientScope:  http.StatusForbidden,
	CodeNotFound:           http.StatusNotFound,
	CodeConflict:           http.StatusConflict,
	CodeTooLarge:           http.StatusRequestEntityTooLarge,
	CodeRateLimited:        http.StatusTooManyRequests,
	CodeInternal:           http.StatusInternalServerError,
	CodeUpstream:           http.StatusBadGateway,
	CodeUnavailable:        http.StatusServiceUnavailable,
}

// Status is the code's HTTP status.
func (c Code) Status() int { return statuses[c] }

// Error is a failure that the caller may read. Any other error is logged, and
// shown only as internal.
type Error struct {
	Code    Code
	Message string
	Details map[string]json.RawMessage
	// Missing holds the scopes that an insufficient_scope error asks for.
	Missing Scopes
	// RetryAfter, if set, is when trying again makes sense.
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an Error.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid is a mistake in the request, which the caller can correct.
func Invalid(format string, args ...any) *Error { return Errorf(CodeInvalid, format, args...) }

// NotFound is also the answer for what belongs to another space.
func NotFound(format string, args ...any) *Error { return Errorf(CodeNotFound, format, args...) }

// Conflict is a request that the present state does not allow.
func Conflict(format string, args ...any) *Error { return Errorf(CodeConflict, format, args...) }

// TooLarge is a request past a stated limit.
func TooLarge(format string, args ...any) *Error { return Errorf(CodeTooLarge, format, args...) }

// RateLimited asks the caller to come back after wait.
func RateLimited(wait time.Duration, format string, args ...any) *Error {
	err := Errorf(CodeRateLimited, format, args...)
	err.RetryAfter = (wait + time.Second - 1).Truncate(time.Second)
	return err.With("retry_after_s", err.RetryAfter.Seconds())
}

// With adds a detail beside the code and message.
func (e *Error) With(name string, value any) *Error {
	if e.Details == nil {
		e.Details = map[string]json.RawMessage{}
	}
	e.Details[name] = mustMarshal(value)
	return e
}

// CodeOf gives the code of an Error in err's chain, or "" if there is none.
func CodeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return ""
}

// MarshalJSON gives the body of REST's error envelope.
func (e *Error) MarshalJSON() ([]byte, error) { return Marshal(e.members()) }

// toolText is the text of an MCP result with isError.
func (e *Error) toolText() []byte {
	members := e.members()
	members["status"] = members["code"]
	return mustMarshal(members)
}

func (e *Error) members() map[string]json.RawMessage {
	members := make(map[string]json.RawMessage, len(e.Details)+3)
	maps.Copy(members, e.Details)
	members["code"], members["message"] = mustMarshal(e.Code), mustMarshal(e.Message)
	return members
}
