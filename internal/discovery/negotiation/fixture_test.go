package negotiation_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/conversation"
	"parley/internal/core/jobs"
	"parley/internal/core/jobs/jobstest"
	"parley/internal/core/store"
	"parley/internal/core/store/storetest"
	"parley/internal/core/task"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/negotiation"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/account"
	"parley/internal/people/network"
)

// script is an agent that plays both seats.
type script func(negotiation.Position) negotiation.Action

func (s script) Play(_ context.Context, positions []negotiation.Position) ([]negotiation.Move, error) {
	moves := make([]negotiation.Move, len(positions))
	for i, position := range positions {
		action := s(position)
		moves[i] = negotiation.Move{Action: action, Message: fmt.Sprint("I ", action), Reason: fmt.Sprint("why I ", action)}
	}
	return moves, nil
}

func inTurn(actions ...negotiation.Action) script {
	return func(at negotiation.Position) negotiation.Action { return actions[len(at.Turns)] }
}

// node is the services that negotiate, in a network with a cap of one.
type node struct {
	t             *testing.T
	db            *store.DB
	events        *bus.Bus
	queue         *jobs.Queue
	networks      *network.Service
	opportunities *opportunity.Service
	negotiations  *negotiation.Service
	network       string
}

func newNode(t *testing.T, db *store.DB, agent script) *node { return nodeWith(t, db, agent) }

func nodeWith(t *testing.T, db *store.DB, agent negotiation.Negotiator) *node {
	n := &node{t: t, db: db, events: bus.New(db), queue: jobstest.New(db)}
	n.networks = network.New(n.events)
	n.opportunities = opportunity.New(db, n.events, n.queue)
	n.negotiations = negotiation.New(db, task.New(n.events), conversation.New(db, n.events), n.opportunities, agent)
	n.negotiations.Register(n.queue)
	n.events.Subscribe(n.opportunities.OnLeft, network.Left)
	n.events.Subscribe(n.negotiations.OnBegun, opportunity.Begin.Event())
	n.events.Subscribe(n.negotiations.OnExpired, opportunity.Expire.Event())
	jobstest.Connect(t, n.queue)
	storetest.Write(t, db, func(tx *store.Tx) error {
		community, err := n.networks.Ensure(t.Context(), tx, access.System, "club", 1)
		n.network = community.ID
		return err
	})
	return n
}

// join adds a member who seeks something.
func (n *node) join(name string) (id string) {
	ctx := n.t.Context()
	storetest.Write(n.t, n.db, func(tx *store.Tx) (err error) {
		id, _, err = account.New(n.events).Create(ctx, tx, access.System, "", account.Profile{Name: name})
		return errors.Join(err, n.networks.Join(ctx, tx, access.System, n.network, id),
			intent.New(n.events).Replace(ctx, tx, access.System, id, n.network, []intent.Statement{{Text: "help", Side: intent.Seeks}}))
	})
	return id
}

// propose records a find, and returns its id.
func (n *node) propose(seeker, provider string, score float64) (id string) {
	ctx := n.t.Context()
	storetest.Write(n.t, n.db, func(tx *store.Tx) error {
		parties, err := intent.Parties(ctx, tx, n.network, []string{seeker})
		if err := errors.Join(err, opportunity.Lock(ctx, tx)); err != nil {
			return err
		}
		err = n.opportunities.Propose(ctx, tx, opportunity.Opportunity{
			Network: n.network, Seeker: seeker, SeekerIntent: parties[seeker].Intents[0].ID,
			Provider: provider, Relation: opportunity.Helps, Score: score,
		})
		found, listErr := opportunity.Seeking(ctx, tx, []string{seeker})
		for _, o := range found {
			if o.Provider == provider {
				id = o.ID
			}
		}
		return errors.Join(err, listErr)
	})
	return id
}

func (n *node) leave(id string) {
	storetest.Write(n.t, n.db, func(tx *store.Tx) error { return n.networks.Leave(n.t.Context(), tx, access.System, n.network, id) })
}

func (n *node) run() {
	n.t.Helper()
	jobstest.Start(n.t, n.queue)
	jobstest.Drain(n.t, n.queue)
}

func (n *node) turns(who access.Actor, id string) []negotiation.Turn {
	n.t.Helper()
	transcripts, err := n.negotiations.Transcripts(n.t.Context(), who, []string{id})
	if err != nil {
		n.t.Fatal(err)
	}
	return transcripts[id]
}

// want checks an opportunity's status, and that the seats took turns to play actions.
func (n *node) want(id string, status opportunity.Status, actions ...negotiation.Action) opportunity.Opportunity {
	n.t.Helper()
	found, err := opportunity.ByID(n.t.Context(), n.db.Read(), []string{id})
	if err != nil || len(found) != 1 {
		n.t.Fatalf("found %v: %v", found, err)
	}
	var want []negotiation.Turn
	for i, action := range actions {
		seat := []negotiation.Seat{negotiation.Initiator, negotiation.Counterparty}[i%2]
		want = append(want, negotiation.Turn{Seat: seat, Action: action, Message: fmt.Sprint("I ", action)})
	}
	if got := n.turns(access.System, id); found[0].Status != status || !slices.Equal(got, want) {
		n.t.Errorf("%s after %v, want %s after %v", found[0].Status, got, status, want)
	}
	return found[0]
}
