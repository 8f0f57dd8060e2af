package agent

import (
	"context"
	"fmt"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/agent/internal/query"
)

// Transport records a way in which an agent connects. Agents call Parley, never the reverse.
type Transport struct {
	ID        string    `json:"id"`
	AgentID   string    `json:"agentId"`
	Channel   string    `json:"channel"`
	Priority  int64     `json:"priority"`
	CreatedAt time.Time `json:"createdAt"`
}

// Channel asks for a transport.
type Channel struct {
	Channel  string `json:"channel" enum:"mcp,rest"`
	Priority int64  `json:"priority,omitempty" minimum:"0" maximum:"1000"`
}

func transportOf(row query.AgentTransport) Transport {
	return Transport{row.ID, row.AgentID, row.Channel, row.Priority, store.Time(row.CreatedAt)}
}

func transports(ctx context.Context, from store.Querier, agentID string) ([]Transport, error) {
	rows, err := query.New(from).ListTransports(ctx, agentID)
	found := make([]Transport, len(rows))
	for i, row := range rows {
		found[i] = transportOf(row)
	}
	return found, err
}

// AddTransport records a channel, or changes its priority.
func (s *Service) AddTransport(ctx context.Context, tx *store.Tx, who access.Actor, agentID string, in Channel) (Transport, error) {
	agent, err := own(ctx, tx, who, agentID)
	if err != nil {
		return Transport{}, err
	}
	row, err := query.New(tx).SetTransport(ctx, query.SetTransportParams{
		ID: store.NewID(), AgentID: agentID, Channel: in.Channel, Priority: in.Priority, CreatedAt: tx.Now,
	})
	if err != nil {
		return Transport{}, fmt.Errorf("add transport: %w", err)
	}
	return transportOf(row), s.changed(ctx, tx, who, agent, "transport_added")
}

// RemoveTransport forgets a channel.
func (s *Service) RemoveTransport(ctx context.Context, tx *store.Tx, who access.Actor, agentID, transportID string) error {
	agent, err := own(ctx, tx, who, agentID)
	if err != nil {
		return err
	}
	if removed, err := query.New(tx).DeleteTransport(ctx, query.DeleteTransportParams{ID: transportID, AgentID: agentID}); err != nil {
		return fmt.Errorf("remove transport: %w", err)
	} else if removed == 0 {
		return fault.New(fault.NotFound, "This agent has no such transport.")
	}
	return s.changed(ctx, tx, who, agent, "transport_removed")
}
