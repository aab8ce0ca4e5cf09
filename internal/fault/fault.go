// Package fault is the one error type that callers may see: a stable code and a
// message that says what to do next. Any other error reads as internal.
// It imports only the standard library.
package fault

import (
	"errors"
	"fmt"
)

// Code is the stable, wire-visible name of a refusal.
type Code string

// Codes that more than one package raises or that the transport maps to a status.
const (
	InvalidArguments  Code = "invalid_arguments"
	LimitExceeded     Code = "limit_exceeded"
	OAuthRequired     Code = "oauth_required"
	InvalidToken      Code = "invalid_token"
	InsufficientScope Code = "insufficient_scope"
	RateLimited       Code = "rate_limited"
	PlanNotFound      Code = "plan_not_found"
	PlanForbidden     Code = "plan_forbidden"
	NotFound          Code = "not_found"
	Conflict          Code = "conflict"
	Unavailable       Code = "unavailable"
	Internal          Code = "internal"
)

// Error is a refusal that is safe to show to the caller.
type Error struct {
	Code    Code   `json:"error"`
	Message string `json:"message"`
	// Detail is a struct whose fields go on the wire beside the code and the message.
	Detail any `json:"-"`
	// Cause is for the log only.
	Cause error `json:"-"`
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }

func (e *Error) Unwrap() error { return e.Cause }

// New formats a refusal.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Is reports whether err is a refusal with this code.
func Is(err error, code Code) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Code == code
}

// Down reports that a service could not answer in time.
func Down(service string, cause error) *Error {
	return &Error{Code: Unavailable, Message: service + " did not answer; retrying the same call is safe", Cause: cause}
}

// Of returns the refusal in err, or one that hides an unexpected error.
func Of(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return &Error{Code: Internal, Message: "the server failed and has logged why; retrying the same call is safe", Cause: err}
}
