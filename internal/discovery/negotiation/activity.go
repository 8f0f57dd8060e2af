package negotiation

import (
	"cmp"
	"context"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/question"
	"parley/internal/people/network"
)

type (
	activityQuery struct {
		SinceHours int `json:"sinceHours,omitempty" minimum:"1" maximum:"8760" doc:"24 unless given"`
	}
	// activity leaves out each count for which the caller lacks the permission.
	activity struct {
		SinceHours int            `json:"sinceHours"`
		Watched    *int           `json:"liveSignalsWatched,omitempty"`
		Surfaced   *int           `json:"opportunitiesSurfaced,omitempty"`
		BySignal   []signalCount  `json:"opportunitiesBySignal,omitzero"`
		Pending    map[string]int `json:"pendingQuestionsByDomain"`
		Answered   map[string]int `json:"answeredQuestionsByDomain"`
		Started    *int           `json:"negotiationsStarted,omitempty"`
		Completed  *int           `json:"negotiationsCompleted,omitempty"`
	}
	signalCount struct {
		IntentID string `json:"intentId"`
		Title    string `json:"title"`
		Count    int    `json:"count"`
	}
)

func (s *Service) activity(ctx context.Context, who access.Actor, in activityQuery) (activity, error) {
	sum := activity{SinceHours: cmp.Or(in.SinceHours, 24), Pending: map[string]int{}, Answered: map[string]int{}}
	since := s.db.Now() - (time.Duration(sum.SinceHours) * time.Hour).Milliseconds()
	signals, err := s.signals(ctx, who)
	if err != nil {
		return sum, err
	}
	if who.May(access.Intents) {
		sum.Watched = new(len(signals))
	}
	if who.May(access.Opportunities) {
		byIntent, total, err := s.surfaced(ctx, who, since)
		if err != nil {
			return sum, err
		}
		sum.Surfaced, sum.BySignal = &total, []signalCount{}
		for _, signal := range signals {
			if byIntent[signal.ID] > 0 && who.May(access.Intents) {
				sum.BySignal = append(sum.BySignal, signalCount{signal.ID, intent.Summarise(signal.Text), byIntent[signal.ID]})
			}
		}
	}
	if who.May(access.Negotiations) {
		started, completed, err := s.count(ctx, who, since)
		if err != nil {
			return sum, err
		}
		sum.Started, sum.Completed = &started, &completed
	}
	questions, err := s.Questions.List(ctx, who, "")
	for _, q := range questions {
		switch domain := q.Mode + "s"; {
		case q.State == question.Pending && q.ExpiresAt.UnixMilli() > s.db.Now():
			sum.Pending[domain]++
		case q.State == question.Answered && q.SettledAt.UnixMilli() >= since:
			sum.Answered[domain]++
		}
	}
	return sum, err
}

// signals returns who's active intents in the networks that they reach.
func (s *Service) signals(ctx context.Context, who access.Actor) (signals []intent.Intent, err error) {
	networks, err := network.Of(ctx, s.db.Read(), who.Person)
	if err != nil {
		return nil, err
	}
	for _, id := range slices.DeleteFunc(networks, func(id string) bool { return !who.Reaches(id) }) {
		parties, err := intent.Parties(ctx, s.db.Read(), id, []string{who.Person})
		if err != nil {
			return nil, err
		}
		for _, held := range cmp.Or(parties[who.Person], &intent.Party{}).Intents {
			if held.Side != intent.Limit && !slices.ContainsFunc(signals, func(seen intent.Intent) bool { return seen.ID == held.ID }) {
				signals = append(signals, held)
			}
		}
	}
	return signals, nil
}

// surfaced counts the unexpired introductions that who came to see since a time.
func (s *Service) surfaced(ctx context.Context, who access.Actor, since int64) (byIntent map[string]int, total int, err error) {
	visible, err := opportunity.Visible(ctx, s.db.Read(), who)
	byIntent = map[string]int{}
	for _, pair := range visible {
		seenAt := pair.AgreedAt
		if pair.Provider == who.Person && pair.Relation == opportunity.Helps {
			seenAt = pair.SeekerConsent
		}
		if pair.Status != opportunity.Expired && seenAt >= since {
			byIntent[pair.IntentOf(who.Person)]++
			total++
		}
	}
	return byIntent, total, err
}
