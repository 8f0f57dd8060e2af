package match

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"parley/internal/core/bus"
	"parley/internal/core/jobs"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/match/internal/query"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/network"
)

// Service keeps the index current and turns searches into opportunities.
type Service struct {
	db            *store.DB
	bus           *bus.Bus
	index         Index
	judge         Judge
	opportunities *opportunity.Service

	indexing, searching *jobs.Kind[due]
}

// due is a member who waits for a job, and the event that they wait because of.
type due struct {
	Member
	Cause bus.Cause `json:"cause"`
}

func New(db *store.DB, events *bus.Bus, queue *jobs.Queue, index Index, judge Judge, opportunities *opportunity.Service) *Service {
	s := &Service{db: db, bus: events, index: index, judge: judge, opportunities: opportunities}
	// A whole roster is indexed before its first search.
	s.indexing = jobs.Register(queue, jobs.Spec{Name: "index", Lane: "discovery", Priority: 2, Batch: 1024}, byNetwork(s.indexMembers))
	s.searching = jobs.Register(queue, jobs.Spec{Name: "search", Lane: "discovery", Priority: 3, Batch: 1024}, byNetwork(s.search))
	return s
}

// batch is the members of one network who wait for the same job.
type batch struct {
	network string
	users   []string
	causes  map[string]bus.Cause
}

func byNetwork(work func(context.Context, *batch) error) func(context.Context, []due) error {
	return func(ctx context.Context, waiting []due) error {
		batches := map[string]*batch{}
		for _, item := range waiting {
			if batches[item.Network] == nil {
				batches[item.Network] = &batch{network: item.Network, causes: map[string]bus.Cause{}}
			}
			b := batches[item.Network]
			if _, listed := b.causes[item.User]; !listed {
				b.users, b.causes[item.User] = append(b.users, item.User), item.Cause
			}
		}
		for _, b := range batches {
			if err := work(ctx, b); err != nil {
				return err
			}
		}
		return nil
	}
}

// OnMemberChanged indexes a member anew after an event that names their network:
// they joined or left it, or shared or withdrew an intent there.
func (s *Service) OnMemberChanged(ctx context.Context, tx *store.Tx, event bus.Event) error {
	member := Member{event.Subject, event.Detail["network"]}
	if owner := event.Detail["user"]; owner != "" {
		member.User = owner
	}
	store.Gather(tx, s, due{member, bus.CauseOf(ctx)}, s.queueOnce)
	return nil
}

// OnProfileChanged indexes a person anew in each of their networks.
func (s *Service) OnProfileChanged(ctx context.Context, tx *store.Tx, event bus.Event) error {
	networks, err := network.Of(ctx, tx, event.Subject)
	for _, id := range networks {
		store.Gather(tx, s, due{Member{event.Subject, id}, bus.CauseOf(ctx)}, s.queueOnce)
	}
	return err
}

func (s *Service) queueOnce(_ context.Context, tx *store.Tx, changes []due) error {
	queued := map[Member]bool{}
	for _, change := range changes {
		if !queued[change.Member] {
			queued[change.Member] = true
			s.indexing.Add(tx, change)
		}
	}
	return nil
}

// Reindex queues everyone who was indexed with another model, or with none,
// and returns how many they are.
func (s *Service) Reindex(ctx context.Context) (count int, err error) {
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		stale, err := query.New(tx).ListOtherModel(ctx, s.judge.Model())
		for _, row := range stale {
			s.indexing.Add(tx, due{Member: Member{row.UserID, row.NetworkID}})
		}
		count = len(stale)
		return err
	})
	return count, err
}

// describe returns those of the batch who are still members, in its order.
func (s *Service) describe(ctx context.Context, b *batch) ([]*intent.Party, []Description, error) {
	byID, err := intent.Parties(ctx, s.db.Read(), b.network, b.users)
	if err != nil {
		return nil, nil, err
	}
	var parties []*intent.Party
	for _, id := range b.users {
		if party := byID[id]; party != nil {
			parties = append(parties, party)
		}
	}
	descriptions, err := s.judge.Describe(ctx, parties)
	return parties, descriptions, err
}

func (s *Service) indexMembers(ctx context.Context, b *batch) error {
	parties, descriptions, err := s.describe(ctx, b)
	if err != nil {
		return err
	}
	passages := map[string][]Passage{}
	for i, party := range parties {
		passages[party.ID] = descriptions[i].Passages
	}
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		for _, id := range b.users {
			member := Member{id, b.network}
			if err := s.index.Replace(ctx, tx, s.judge.Model(), member, passages[id]); err != nil {
				return fmt.Errorf("index member: %w", err)
			}
			err := query.New(tx).MarkIndexed(ctx, query.MarkIndexedParams{UserID: id, NetworkID: b.network, Model: s.judge.Model()})
			if err != nil {
				return fmt.Errorf("index member: %w", err)
			}
			s.searching.Add(tx, due{member, b.causes[id]})
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.searchAgainFor(ctx, b, passages)
}

// searchAgainFor repeats the earlier searches that the changed members may now
// answer, or no longer answer. A search marks itself before it reads the index,
// so either it sees these members or this sees its mark.
func (s *Service) searchAgainFor(ctx context.Context, b *batch, passages map[string][]Passage) error {
	if anyone, err := query.New(s.db.Read()).AnySearched(ctx, b.network); err != nil || !anyone {
		return err
	}
	var queries []Query
	for id, own := range passages {
		for _, passage := range own {
			if passage.Corpus == Supply { // a wish answers nobody but a peer, whom its own search finds
				passage.Corpus = Demand
				queries = append(queries, Query{Passage: passage, Asker: Member{id, b.network}, ByMeaning: 20, ByKeyword: 10})
			}
		}
	}
	hits, err := s.index.Search(ctx, s.judge.Model(), queries)
	if err != nil {
		return err
	}
	causes := map[string]bus.Cause{}
	for i, seekers := range hits {
		for _, id := range seekers {
			causes[id] = b.causes[queries[i].Asker.User]
		}
	}
	providing, err := opportunity.Providing(ctx, s.db.Read(), b.users)
	if err != nil {
		return err
	}
	for _, found := range providing {
		causes[found.Seeker] = b.causes[found.Provider]
	}
	return s.db.Write(ctx, func(tx *store.Tx) error {
		seekers, err := query.New(tx).ListSearchedAmong(ctx, query.ListSearchedAmongParams{
			NetworkID: b.network, UserIds: store.List(slices.Collect(maps.Keys(causes))),
		})
		for _, id := range seekers {
			s.searching.Add(tx, due{Member{id, b.network}, causes[id]})
		}
		return err
	})
}
