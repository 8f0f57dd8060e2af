// Command search times the search of documents, access check included, against the bare full-text query.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"parley/internal/app"
	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/store"
	"parley/internal/workspace/document"
)

const page = 20

// The bare queries return the best page of matches with their text. They check nothing, and make no snippet.
const (
	bareSQLite = `SELECT d.id, d.title, r.section_id, r.heading, r.body
		FROM (SELECT rowid, bm25(document_words, 4, 1) AS score FROM document_words WHERE document_words MATCH $1 ORDER BY score LIMIT 20) w
		CROSS JOIN document_index i CROSS JOIN document_revisions r CROSS JOIN documents d
		WHERE i.seq = w.rowid AND r.document_id = i.document_id AND r.section_id = i.section_id AND r.version = i.version AND d.id = i.document_id
		ORDER BY w.score`
	barePostgres = `SELECT d.id, d.title, r.section_id, r.heading, r.body
		FROM (SELECT document_id, section_id, version, ts_rank(words, CAST($1 AS tsquery), 1) AS score FROM document_index
			WHERE words @@ CAST($1 AS tsquery) ORDER BY score DESC LIMIT 20) i
		JOIN document_revisions r USING (document_id, section_id, version) JOIN documents d ON d.id = i.document_id ORDER BY i.score DESC`
)

func main() {
	sections := flag.Int("sections", 100_000, "how many sections to search")
	spell := flag.Duration("time", time.Second, "how long to measure each row")
	postgres := flag.String("postgres", os.Getenv("PARLEY_TEST_POSTGRES"), "a server on which to make a database; without one, only SQLite is measured")
	flag.Parse()
	if err := run(context.Background(), *sections, *spell, *postgres); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, sections int, spell time.Duration, postgres string) (err error) {
	dir, err := os.MkdirTemp("", "parley-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	configs := []store.Config{{Dir: dir, Throwaway: true}}
	if postgres != "" {
		address, bad := url.Parse(postgres)
		if bad != nil {
			return bad
		}
		name := "parley_bench_" + strings.ReplaceAll(store.NewID(), "-", "")
		if err := administer(ctx, postgres, "CREATE DATABASE "+name); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, administer(ctx, postgres, "DROP DATABASE "+name+" WITH (FORCE)")) }()
		address.Path = "/" + name
		configs = append(configs, store.Config{Dir: dir, URL: address.String()})
	}

	corpora, failures := make([]*corpus, len(configs)), make([]error, len(configs))
	var filling sync.WaitGroup
	for i, config := range configs {
		parley, failed := app.Connect(ctx, app.Config{Store: config})
		if failed != nil {
			return failed
		}
		defer func() { err = errors.Join(err, parley.Close()) }()
		corpora[i] = &corpus{App: parley}
	}
	for i, c := range corpora {
		filling.Go(func() { failures[i] = c.fill(ctx, sections) })
	}
	filling.Wait()
	if err := errors.Join(failures...); err != nil {
		return err
	}
	fmt.Println("| Database | Sections with the word | Bare query, ms | Sees 100% | Sees 10% | Sees 1% | Sees 10%, just after a rule changed |\n|---|---|---|---|---|---|---|")
	for _, c := range corpora {
		for _, kind := range c.kinds {
			if err := c.measure(ctx, kind, spell); err != nil {
				return err
			}
		}
	}
	return nil
}

func administer(ctx context.Context, server, statement string) error {
	connection, err := pgx.Connect(ctx, server)
	if err != nil {
		return err
	}
	_, err = connection.Exec(ctx, statement)
	return errors.Join(err, connection.Close(ctx))
}

// measure prints one row. It times the bare query and each reader's search in turn, and compares their medians.
func (c *corpus) measure(ctx context.Context, kind kind, spell time.Duration) error {
	const leastRounds = 15
	times := make([][]time.Duration, 1+len(c.readers))
	for round, end := 0, time.Now().Add(spell); round < leastRounds || time.Now().Before(end); round++ {
		for turn := range times {
			// Each takes another word, so that none finds its pages warmed by the one before.
			word := kind.words[(round+turn*len(kind.words)/len(times))%len(kind.words)]
			var hits []document.Hit
			var err error
			began := time.Now()
			if turn == 0 {
				err = c.bare(ctx, word)
			} else {
				hits, err = c.Documents.Search(ctx, access.Person(c.readers[turn-1].id), document.Query{Text: word, Limit: page})
			}
			if times[turn] = append(times[turn], time.Since(began)); err == nil && turn > 0 {
				err = c.check(c.readers[turn-1], word, hits)
			}
			if err != nil {
				return err
			}
		}
	}
	cold, err := c.afterChanges(ctx, kind, 2*leastRounds)
	if err != nil {
		return err
	}
	name := "SQLite"
	if c.Gate.DB.Postgres() {
		name = "PostgreSQL"
	}
	fmt.Printf("| %s | %d | %.2f |", name, kind.sections, 1000*median(times[0]))
	for _, taken := range times[1:] {
		fmt.Printf(" %.2f× |", median(taken)/median(times[0]))
	}
	fmt.Printf(" %.2f× |\n", cold)
	return nil
}

// afterChanges returns the second reader's ratio when a rule changes before every query, which voids all that Parley remembers.
func (c *corpus) afterChanges(ctx context.Context, kind kind, turns int) (ratio float64, err error) {
	var times [2][]time.Duration
	for turn := range turns {
		if err := c.Gate.DB.Write(ctx, func(tx *store.Tx) error { return acl.Grant(ctx, tx, "nobody", acl.Skill("nothing"), acl.Use) }); err != nil {
			return 0, err
		}
		word, began := kind.words[turn%len(kind.words)], time.Now()
		if turn%2 == 0 {
			err = c.bare(ctx, word)
		} else {
			_, err = c.Documents.Search(ctx, access.Person(c.readers[1].id), document.Query{Text: word, Limit: page})
		}
		if times[turn%2] = append(times[turn%2], time.Since(began)); err != nil {
			return 0, err
		}
	}
	return median(times[1]) / median(times[0]), nil
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds()
}

func (c *corpus) bare(ctx context.Context, word string) error {
	statement := bareSQLite
	if c.Gate.DB.Postgres() {
		statement = barePostgres
	}
	rows, err := c.Gate.DB.Read().QueryContext(ctx, statement, word)
	if err != nil {
		return err
	}
	defer rows.Close()
	found := 0
	for ; rows.Next(); found++ {
		var columns [5]string
		if err := rows.Scan(&columns[0], &columns[1], &columns[2], &columns[3], &columns[4]); err != nil {
			return err
		}
	}
	if found != min(page, len(c.planted[word])) {
		return errors.Join(rows.Err(), fmt.Errorf("the bare query found %d sections with %s", found, word))
	}
	return rows.Err()
}

// check fails if a reader got a hit that is hidden from them, or less than they may see.
func (c *corpus) check(r reader, word string, hits []document.Hit) error {
	visible := 0
	for _, room := range c.planted[word] {
		if room < r.rooms {
			visible++
		}
	}
	hidden := slices.ContainsFunc(hits, func(hit document.Hit) bool { return c.roomOf[hit.DocumentID] >= r.rooms })
	if hidden || len(hits) != min(page, visible) {
		return fmt.Errorf("a reader of %d rooms got %d hits for %s, of %d that they may see; some hidden: %t", r.rooms, len(hits), word, visible, hidden)
	}
	return nil
}
