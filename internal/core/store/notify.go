package store

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// Wakes cross nodes as PostgreSQL's notifications: the sender's name and then topics, one to a line.
const wakeChannel = "parley_wake"

func (db *DB) notify(ctx context.Context, by Querier, topics []string) error {
	const longest = 7900 // PostgreSQL takes 8,000 bytes
	for db.Postgres() && len(topics) > 0 {
		payload := []byte(db.name)
		for first := true; len(topics) > 0 && (first || len(payload)+len(topics[0]) < longest); first = false {
			payload, topics = append(append(payload, '\n'), topics[0]...), topics[1:]
		}
		if _, err := by.ExecContext(ctx, `SELECT pg_notify($1, $2)`, wakeChannel, string(payload)); err != nil {
			return fmt.Errorf("wake the other nodes: %w", err)
		}
	}
	return nil
}

// HearOtherNodes lets their wakes reach this node's listeners, until stop.
// It outlasts a lost connection, and then wakes every listener, since PostgreSQL keeps nothing for the absent.
func (db *DB) HearOtherNodes(ctx context.Context, log *slog.Logger) (stop func(), err error) {
	if !db.Postgres() {
		return func() {}, nil
	}
	connection, err := db.subscribe(ctx)
	if err != nil {
		return nil, fmt.Errorf("listen to the other nodes: %w", err)
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for connection != nil {
			err := db.hear(ctx, connection)
			_ = connection.Close(ctx) // it is broken, or no longer wanted
			if ctx.Err() != nil {
				return
			}
			log.Warn("lost the connection that hears the other nodes; connecting again", "error", err)
			connection = db.resubscribe(ctx)
			db.WakeHere(everyone)
		}
	}()
	return func() { cancel(); <-stopped }, nil
}

// listenerPatience is how long the listening connection may be silent before it is tried, and how long it has to answer.
const listenerPatience = 5 * time.Second

func (db *DB) subscribe(ctx context.Context) (*pgx.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*listenerPatience)
	defer cancel()
	connection, err := db.Connect(ctx, " wakes")
	if err != nil {
		return nil, err
	}
	if _, err := connection.Exec(ctx, "LISTEN "+wakeChannel); err != nil {
		_ = connection.Close(ctx) // the first error says more
		return nil, err
	}
	return connection, nil
}

// resubscribe returns nil once ctx has ended.
func (db *DB) resubscribe(ctx context.Context) *pgx.Conn {
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
		if connection, err := db.subscribe(ctx); err == nil {
			return connection
		}
	}
}

func (db *DB) hear(ctx context.Context, connection *pgx.Conn) error {
	for {
		waiting, cancel := context.WithTimeout(ctx, listenerPatience)
		news, err := connection.WaitForNotification(waiting)
		silent := err != nil && waiting.Err() != nil
		cancel()
		if silent { // as a connection to a server that has vanished would be for ever
			trying, cancel := context.WithTimeout(ctx, listenerPatience)
			err = connection.Ping(trying)
			cancel()
		}
		if err != nil {
			return err
		} else if news == nil {
			continue
		}
		if sender, topics, _ := strings.Cut(news.Payload, "\n"); sender != db.name {
			// An empty line, from a topic that holds a line break, would name everyone.
			db.WakeHere(strings.FieldsFunc(topics, func(r rune) bool { return r == '\n' })...)
		}
	}
}
