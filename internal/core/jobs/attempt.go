package jobs

import "context"

type lastKey struct{}

// LastAttempt reports whether a job will not be tried again if it fails now.
func LastAttempt(ctx context.Context) bool { return ctx.Value(lastKey{}) == true }
