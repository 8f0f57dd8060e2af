package model

import (
	"cmp"
	"context"
	"log/slog"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
)

// Service is the only way to a model: it keeps to the budgets, and records what each call took.
type Service struct {
	db      *store.DB
	backend Backend
	log     *slog.Logger
	ledger  *ledger
	meter   meter
}

// New returns a Service that knows what today has cost so far. The backend may be nil.
func New(ctx context.Context, db *store.DB, backend Backend, budgets Budgets, log *slog.Logger) (*Service, error) {
	budgets = Budgets{cmp.Or(budgets.Person, DefaultBudgets.Person), cmp.Or(budgets.Server, DefaultBudgets.Server)}
	s := &Service{db: db, backend: backend, log: log, ledger: newLedger(db, budgets, log), meter: meter{byPurpose: map[string]Tally{}}}
	return s, s.Sync(ctx)
}

// Available reports whether a model is set. A nil Service has none.
func (s *Service) Available() bool { return s != nil && s.backend != nil }

// Complete asks the model, at the expense of who's person. The purpose is a word for the record, such as "chat".
// A spent budget is fault.Throttled, and a server that fails is fault.Unavailable. It never waits for the database.
func (s *Service) Complete(ctx context.Context, who access.Actor, purpose string, request Request) (Reply, error) {
	if err := access.Anyone.Check(who); err != nil {
		return Reply{}, err
	}
	if !s.Available() {
		return Reply{}, ErrNoModel
	}
	request.MaxTokens = cmp.Or(request.MaxTokens, DefaultMaxTokens)
	most := int64(request.EstimateTokens() + request.MaxTokens)
	if err := s.ledger.hold(ctx, who.Person, most); err != nil {
		return Reply{}, err
	}
	var reply Reply
	defer func() { s.ledger.settle(who.Person, purpose, most, reply.Usage) }()
	reply, err := s.backend.Complete(ctx, request)
	s.meter.add(purpose, oneCall(reply.Usage))
	if fault.Is(err, fault.Unavailable) {
		s.log.WarnContext(ctx, "a model call failed", "purpose", purpose, "error", WithoutQuote(err))
	}
	return reply, err
}

// Sync stores the latest calls, and learns of those that other nodes made.
func (s *Service) Sync(ctx context.Context) error { return s.ledger.sync(ctx) }

// Close stores the last calls.
func (s *Service) Close(ctx context.Context) error { return s.ledger.close(ctx) }

// Quote starts the part of a failure that is in the server's own words.
const Quote = " It said: "

// WithoutQuote is a failure for the log, or for others to read: a server may repeat people's text.
func WithoutQuote(err error) string {
	ours, _, _ := strings.Cut(err.Error(), Quote)
	return ours
}
