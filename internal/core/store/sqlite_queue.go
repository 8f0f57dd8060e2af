package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riversqlite"
)

// quietDriver is River's driver for SQLite, with a listener that looks for news after a
// commit. River's own looks twenty times a second, which costs an idle server 1.5% of a core.
type quietDriver struct {
	*riversqlite.Driver
	db *DB
}

func (d quietDriver) GetListener(params *riverdriver.GetListenenerParams) riverdriver.Listener {
	return &quietListener{Listener: d.Driver.GetListener(params), db: d.db}
}

type quietListener struct {
	riverdriver.Listener
	db   *DB
	last int64
}

func (l *quietListener) Connect(ctx context.Context) error {
	if err := l.Listener.Connect(ctx); err != nil {
		return err
	}
	return l.db.Read().QueryRowContext(ctx, `SELECT coalesce(max(id), 0) FROM river_notification`).Scan(&l.last)
}

func (l *quietListener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	// River announces only the first of the jobs that come close together, so the others get time to commit.
	const settle = 25 * time.Millisecond
	for ctx.Err() == nil {
		var news riverdriver.Notification
		err := l.db.Read().QueryRowContext(context.WithoutCancel(ctx),
			`SELECT id, topic, payload FROM river_notification WHERE id > $1 ORDER BY id LIMIT 1`, l.last).Scan(&l.last, &news.Topic, &news.Payload)
		if !errors.Is(err, sql.ErrNoRows) {
			return &news, err
		}
		select {
		case <-ctx.Done():
		case <-l.db.committed:
			time.Sleep(settle)
		case <-time.After(time.Second): // River itself and other processes write too
		}
	}
	return nil, ctx.Err()
}
