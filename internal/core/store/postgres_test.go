package store_test

import (
	"context"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"testing"

	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
)

func TestReadsInsideEveryWriteDoNotStarve(t *testing.T) {
	t.Parallel()
	db := storetest.Open(t, storetest.Postgres(t))
	const pool = 10
	var begun, ended sync.WaitGroup
	begun.Add(pool)
	for range pool {
		ended.Go(func() {
			err := db.Write(t.Context(), func(*store.Tx) error {
				begun.Done()
				begun.Wait()
				return db.Read().QueryRowContext(t.Context(), `SELECT 1`).Scan(new(int))
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	ended.Wait()
}

func TestAUserWhoMayNotAddPgvectorIsToldWhoMay(t *testing.T) {
	t.Parallel()
	storetest.EachBlank(t, func(t *testing.T, config store.Config) {
		if config.URL == "" {
			return
		}
		address, _ := url.Parse(config.URL)
		settings := address.Query()
		settings.Set("role", "pg_monitor") // which every server has, and is no superuser
		address.RawQuery = settings.Encode()
		if _, err := store.Open(t.Context(), store.Config{URL: address.String()}); err == nil || !strings.Contains(err.Error(), "CREATE EXTENSION vector in this database") {
			t.Fatalf("got %v", err)
		}
	})
}

func TestBothSidesOfADeadlockCommitWithRetry(t *testing.T) {
	t.Parallel()
	db := storetest.Open(t, storetest.Postgres(t))
	var holding, ended sync.WaitGroup
	holding.Add(2)
	for first, second := range map[string]string{"room": "message", "message": "room"} {
		holds := sync.OnceFunc(holding.Done)
		change := func(tx *store.Tx) error {
			if err := tx.Lock(t.Context(), first); err != nil {
				return err
			}
			holds()
			holding.Wait()
			return tx.Lock(t.Context(), second)
		}
		ended.Go(func() {
			if err := store.Retry(func() error { return db.Write(t.Context(), change) }); err != nil {
				t.Error(err)
			}
		})
	}
	ended.Wait()
}

func TestPostgreSQLIsToldToDropTheWriterOfALostMachine(t *testing.T) {
	t.Parallel()
	storetest.Write(t, storetest.Open(t, storetest.Postgres(t)), func(tx *store.Tx) error {
		var set int
		err := tx.QueryRowContext(t.Context(), `SELECT count(*) FROM pg_settings WHERE name LIKE 'tcp%' AND source = 'session'`).Scan(&set)
		if set != 4 {
			t.Errorf("%d of TCP's 4 limits are set", set)
		}
		return err
	})
}

func TestACommitThatIsUnsureWakesThisNode(t *testing.T) {
	t.Parallel()
	db := storetest.Open(t, storetest.Postgres(t))
	listener := db.Listen("room")
	defer listener.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := db.Write(ctx, func(tx *store.Tx) error {
		tx.Wake("room")
		store.GatherLast(tx, "leave", 0, func(context.Context, *store.Tx, []int) error { cancel(); return nil })
		return nil
	})
	if err == nil {
		t.Fatal("the commit was sure")
	}
	<-listener.C
}

func TestAWakeReachesOnlyItsOwnListenersOnAnotherNode(t *testing.T) {
	t.Parallel()
	config := storetest.Postgres(t)
	here, there := storetest.Open(t, config), storetest.Open(t, config)
	stop, err := there.HearOtherNodes(t.Context(), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	meant, other := there.Listen("room"), there.Listen("another room")
	for _, topic := range []string{"skill:named\n", "room"} {
		storetest.Write(t, here, func(tx *store.Tx) error { tx.Wake(topic); return nil })
	}
	if <-meant.C; other.Woken() {
		t.Error("a topic with a line break woke everyone")
	}
}
