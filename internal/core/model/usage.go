package model

import (
	"cmp"
	"context"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/fault"
	"parley/internal/core/model/internal/query"
	"parley/internal/core/skill"
)

// Line is what one purpose took on one day.
type Line struct {
	Day              string  `json:"day"`
	Purpose          string  `json:"purpose"`
	Calls            int64   `json:"calls"`
	EstimatedCalls   int64   `json:"estimatedCalls"`
	PromptTokens     int64   `json:"promptTokens"`
	CompletionTokens int64   `json:"completionTokens"`
	Cost             float64 `json:"cost"`
}

// Statement is a budget, and what was spent of it. Its lines are newest first.
type Statement struct {
	DailyTokens int64     `json:"dailyTokens"`
	SpentToday  int64     `json:"spentToday"`
	ResetsAt    time.Time `json:"resetsAt"`
	Lines       []Line    `json:"usage"`
}

// UsageQuery says which statement to read.
type UsageQuery struct {
	Days   int  `json:"days,omitempty" minimum:"1" maximum:"366" doc:"How many days to list, 7 by default"`
	Server bool `json:"server,omitempty" doc:"The whole server's use, for an admin"`
}

// Usage returns the statement of who's person, or the server's.
func (s *Service) Usage(ctx context.Context, who access.Actor, in UsageQuery) (Statement, error) {
	if err := access.Anyone.Check(who); err != nil {
		return Statement{}, err
	}
	payer := who.Person
	if in.Server {
		if admin, err := acl.IsAdmin(ctx, s.db.Read(), who); err != nil {
			return Statement{}, err
		} else if !admin {
			return Statement{}, fault.New(fault.Forbidden, "Only an admin can read the whole server's use.")
		}
		payer = wholeServer
	}
	now := s.ledger.now()
	lines, err := s.lines(ctx, payer, dayOf(now.AddDate(0, 0, 1-cmp.Or(in.Days, 7))))
	statement := Statement{DailyTokens: s.ledger.budgets.of(payer), ResetsAt: midnightAfter(now), Lines: lines}
	for _, line := range lines {
		if line.Day == dayOf(now) {
			statement.SpentToday += line.PromptTokens + line.CompletionTokens
		}
	}
	return statement, err
}

// Export returns all the use of who's person.
func (s *Service) Export(ctx context.Context, who access.Actor) (any, error) {
	return s.lines(ctx, who.Person, "")
}

func (s *Service) lines(ctx context.Context, payer, firstDay string) ([]Line, error) {
	if err := s.Sync(ctx); err != nil {
		return nil, err
	}
	lines, q := []Line{}, query.New(s.db.Read())
	if payer == wholeServer {
		rows, err := q.TotalsSince(ctx, firstDay)
		for _, row := range rows {
			lines = append(lines, Line(row))
		}
		return lines, err
	}
	rows, err := q.UsageSince(ctx, query.UsageSinceParams{UserID: payer, Day: firstDay})
	for _, row := range rows {
		lines = append(lines, Line(row))
	}
	return lines, err
}

// Skills returns the reading of usage.
func (s *Service) Skills() []*skill.Skill {
	return []*skill.Skill{skill.Define(skill.Definition{
		Name: "read_usage", Needs: access.Holding(access.Identity),
		Description: "Read how many language model tokens you have used, your daily budget, and when it resets.",
	}, s.Usage)}
}
