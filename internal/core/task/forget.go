package task

import (
	"context"

	"parley/internal/core/store"
	"parley/internal/core/task/internal/query"
)

// Forget removes the tasks of a person who is being deleted, and with them their approvals.
func Forget(ctx context.Context, tx *store.Tx, personID string) error {
	return query.New(tx).DeleteTasksOf(ctx, personID)
}

// ForgetAbout removes everyone's tasks about subjects that are being deleted.
func ForgetAbout(ctx context.Context, tx *store.Tx, subjects []string) error {
	return query.New(tx).DeleteTasksAbout(ctx, store.List(subjects))
}
