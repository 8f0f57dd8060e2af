package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"

	"parley/internal/core/fault"
)

// NamePrefix starts every DB's Name.
const NamePrefix = "parley "

// Name tells this DB from the others that are open on a database. On PostgreSQL it is its connections' application_name.
func (db *DB) Name() string { return db.name }

func (db *DB) openPostgres(ctx context.Context, config Config) error {
	pooled, err := pgxpool.ParseConfig(config.URL)
	if err != nil {
		// The driver's own message can repeat the password.
		return fault.New(fault.Invalid, "the database URL is not of the form postgres://user:password@host/database")
	}
	settings := pooled.ConnConfig
	settings.RuntimeParams["application_name"] = db.name
	settings.ConnectTimeout, settings.DialFunc = cmp.Or(settings.ConnectTimeout, 10*time.Second), dial
	// With one pool, transactions that each read outside themselves could hold every connection and wait for another.
	db.readers = newPool(settings)
	settings.AfterConnect = endIfLost // not for the readers, whose rows a backup may be slow to take
	db.writer = newPool(settings)
	db.reading = db.readers
	if err := db.writer.PingContext(ctx); err != nil {
		return fmt.Errorf("reach PostgreSQL: %w", err)
	}
	db.queuePool, err = pgxpool.NewWithConfig(ctx, pooled)
	return err
}

func newPool(settings *pgx.ConnConfig) *sql.DB {
	const size = 10
	pool := stdlib.OpenDB(*settings)
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	return pool
}

// endIfLost has PostgreSQL free a connection's locks within half a minute of losing this machine, where TCP's defaults take
// two hours. Only the nodes that saw this one go end its transactions, and there may be none. A pooler would refuse these at the start-up.
func endIfLost(ctx context.Context, conn *pgconn.PgConn) error {
	return conn.Exec(ctx, `SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4; SET tcp_user_timeout = 30000`).Close()
}

// Connect opens a connection to PostgreSQL outside the pools. Its name is the DB's, and then suffix.
func (db *DB) Connect(ctx context.Context, suffix string) (*pgx.Conn, error) {
	settings := db.queuePool.Config().ConnConfig // a copy
	settings.RuntimeParams["application_name"] += suffix
	return pgx.ConnectConfig(ctx, settings)
}

// dial notices within a quarter of a minute that the server's machine has gone from under a query.
func dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 5 * time.Second, Interval: 2 * time.Second, Count: 5}}
	conn, err := dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return link{conn}, nil
}

var errLink = errors.New("the connection to PostgreSQL broke")

// link marks its failures, which would otherwise look like those of any other server.
type link struct{ net.Conn }

func (l link) Read(p []byte) (int, error)  { return marked(l.Conn.Read(p)) }
func (l link) Write(p []byte) (int, error) { return marked(l.Conn.Write(p)) }

func marked(n int, err error) (int, error) {
	if err == nil || errors.Is(err, os.ErrDeadlineExceeded) { // which is how the driver cancels
		return n, err
	}
	return n, fmt.Errorf("%w: %w", errLink, err)
}
