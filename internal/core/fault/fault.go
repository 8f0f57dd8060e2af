// Package fault holds the errors that are safe to show to people. Any other
// error is for the log.
package fault

import (
	"errors"
	"fmt"
)

// Code tells a program what kind of refusal an Error is.
type Code string

const (
	Invalid   Code = "invalid"
	NotFound  Code = "not_found"
	Forbidden Code = "forbidden"
	Conflict  Code = "conflict"
)

// Error is a refusal: a code for programs and a sentence for people.
type Error struct {
	Code    Code
	Message string
}

func (e *Error) Error() string { return e.Message }

// New returns an Error whose message says what to do next.
func New(code Code, format string, args ...any) error {
	return &Error{code, fmt.Sprintf(format, args...)}
}

// Is reports whether err is, or wraps, an Error with that code.
func Is(err error, code Code) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Code == code
}
