// Package app wires Parley together. It is the only package that knows all the others.
package app

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"parley/internal/adapter/vector"
	"parley/internal/core/bus"
	"parley/internal/core/conversation"
	"parley/internal/core/jobs"
	"parley/internal/core/store"
	"parley/internal/core/task"
	"parley/internal/discovery/enrolment"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/local"
	"parley/internal/discovery/match"
	"parley/internal/discovery/negotiation"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/summary"
	"parley/internal/people/account"
	"parley/internal/people/network"
)

// Config says what to run on.
type Config struct {
	Store store.Config
	// Encoder may be nil, to match by keywords alone.
	Encoder local.Encoder
	// Log may be nil.
	Log *slog.Logger
}

// App is a running Parley.
type App struct {
	Bus       *bus.Bus
	Jobs      *jobs.Queue
	Enrolment *enrolment.Service
	Matching  *match.Service
	Summaries *summary.Service

	db *store.DB
}

// Open opens the store and starts the workers.
func Open(ctx context.Context, config Config) (*App, error) {
	if config.Log == nil {
		config.Log = slog.New(slog.DiscardHandler)
	}
	judge, err := local.New(ctx, config.Encoder)
	if err != nil {
		return nil, err
	}
	db, err := store.Open(ctx, config.Store)
	if err != nil {
		return nil, err
	}
	app := wire(db, judge, config.Log)
	if err := app.Jobs.Connect(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	if err := app.Jobs.Start(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return app, nil
}

func wire(db *store.DB, judge *local.Judge, log *slog.Logger) *App {
	var (
		events        = bus.New(db)
		queue         = jobs.New(db, log)
		intents       = intent.New(events)
		opportunities = opportunity.New(db, events, queue)
		matching      = match.New(db, events, queue, vector.New(db), judge, opportunities)
		negotiations  = negotiation.New(db, queue, task.New(events), conversation.New(db, events), opportunities, judge)
	)
	// Each of these runs in the transaction of its event.
	events.Subscribe(matching.OnProfileChanged, account.Updated)
	events.Subscribe(matching.OnMemberChanged, network.Joined, network.Left, intent.Shared, intent.Withdrawn)
	events.Subscribe(intents.OnLeft, network.Left)
	events.Subscribe(opportunities.OnLeft, network.Left)
	events.Subscribe(opportunities.OnCapChanged, network.CapChanged)
	events.Subscribe(opportunities.OnIntentWithdrawn, intent.Withdrawn)
	events.Subscribe(negotiations.OnBegun, opportunity.Begin.Event())
	events.Subscribe(negotiations.OnExpired, opportunity.Expire.Event())

	judgedBy := "keywords only"
	if judge.Model() != "" {
		judgedBy = judge.Model()
	}
	return &App{
		Bus: events, Jobs: queue, Matching: matching, db: db,
		Enrolment: &enrolment.Service{DB: db, Accounts: account.New(events), Networks: network.New(events), Intents: intents, Reader: judge},
		Summaries: &summary.Service{DB: db, Negotiations: negotiations, Judge: judgedBy},
	}
}

// Close stops the workers and closes the store. Unfinished work resumes at the next Open.
func (a *App) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	return errors.Join(a.Jobs.Stop(ctx), a.db.Close())
}
