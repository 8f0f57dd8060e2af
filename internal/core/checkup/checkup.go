// Package checkup holds what 'parley doctor' finds out about a set-up.
package checkup

import "fmt"

// Level is how bad a finding is.
type Level string

const (
	OK Level = "ok"
	// Warning means that Parley runs, but not as well as it could.
	Warning Level = "warn"
	Failure Level = "FAIL"
)

// Report takes each finding as it is made. One that is not OK says what to fix.
type Report func(level Level, topic, text string)

// OK reports that all is well.
func (r Report) OK(topic, format string, args ...any) { r(OK, topic, fmt.Sprintf(format, args...)) }

// Warn reports what Parley can run with.
func (r Report) Warn(topic, format string, args ...any) {
	r(Warning, topic, fmt.Sprintf(format, args...))
}

// Fail reports what must be fixed.
func (r Report) Fail(topic, format string, args ...any) {
	r(Failure, topic, fmt.Sprintf(format, args...))
}
