package outbox

import (
	"context"
	"errors"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/outbox/internal/query"
)

// Entry is a mail, without what it said.
type Entry struct {
	Kind      string    `json:"kind"`
	State     State     `json:"state"`
	To        string    `json:"to,omitempty"`
	Attempts  int64     `json:"attempts,omitempty"`
	Problem   string    `json:"problem,omitempty"`
	CreatedAt time.Time `json:"createdAt"`
}

// Report is the outbox as an admin sees it.
type Report struct {
	On     bool            `json:"mailIsSetUp"`
	Counts map[State]int64 `json:"counts"`
	Latest []Entry         `json:"latest" doc:"The last 50 that were tests, or met trouble"`
}

func (s *Service) forAdmin(ctx context.Context, who access.Actor) error {
	admin, err := acl.IsAdmin(ctx, s.DB.Read(), who)
	if err == nil && !admin {
		err = fault.New(fault.Forbidden, "Only an admin of the server can see or test its mail.")
	}
	return err
}

// Report is for admins.
func (s *Service) Report(ctx context.Context, who access.Actor) (Report, error) {
	if err := s.forAdmin(ctx, who); err != nil {
		return Report{}, err
	}
	counts, countsErr := query.New(s.DB.Read()).CountStates(ctx)
	rows, rowsErr := query.New(s.DB.Read()).ListNotable(ctx)
	report := Report{On: s.On(), Counts: map[State]int64{}, Latest: make([]Entry, len(rows))}
	for _, count := range counts {
		report.Counts[State(count.State)] = count.Mails
	}
	for i, row := range rows {
		report.Latest[i] = Entry{row.Kind, State(row.State), row.Email.String, row.Attempts, row.Problem, store.Time(row.CreatedAt)}
	}
	return report, errors.Join(countsErr, rowsErr)
}

const testKind = "test"

func (s *Service) sendTest(ctx context.Context, who access.Actor) error {
	if err := s.forAdmin(ctx, who); err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error { return s.Add(ctx, tx, Mail{Kind: testKind, UserID: who.Person}) })
}

func (s *Service) writeTest(context.Context, *store.Tx, Mail, account.User) (Letter, error) {
	return Letter{"Parley's mail works", []Part{{
		Heading: "Mail works", Text: "You asked for this test. If the link leads to your server, other mails' links will too.",
		Label: "Open the outbox", Path: "/admin/mail",
	}}}, nil
}

// Export returns a person's preferences, and which mails went to them.
func (s *Service) Export(ctx context.Context, who access.Actor) (any, error) {
	preferences, preferencesErr := s.Preferences(ctx, who)
	rows, err := query.New(s.DB.Read()).ListTo(ctx, who.Person)
	mails := make([]Entry, len(rows))
	for i, row := range rows {
		mails[i] = Entry{Kind: row.Kind, State: State(row.State), CreatedAt: store.Time(row.CreatedAt)}
	}
	return map[string]any{"preferences": preferences, "mails": mails}, errors.Join(preferencesErr, err)
}
