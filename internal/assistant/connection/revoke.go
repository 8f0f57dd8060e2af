package connection

import (
	"context"
	"errors"

	"parley/internal/assistant/connection/internal/query"
	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/jobs"
	"parley/internal/core/store"
)

// forRevoking binds a credential whose row is gone.
const forRevoking = "revoking"

// Register adds the job that revokes the tokens of connections whose person is not there to disconnect them.
func (s *Service) Register(queue *jobs.Queue) {
	spec := jobs.Spec{Name: "revoke_connection", Lane: jobs.Outside, Workers: jobs.OutsideWorkers, Priority: 3, Batch: 1}
	s.revocations = jobs.Register(queue, spec, func(ctx context.Context, sealed []string) error { return s.revokeSealed(ctx, sealed[0]) })
}

// OnAccountDeleting erases a person's connections, and has their tokens revoked.
func (s *Service) OnAccountDeleting(ctx context.Context, tx *store.Tx, event bus.Event) error {
	return s.dropAll(ctx, tx, event.Subject, func(id string) (query.Connection, error) {
		return query.New(tx).Delete(ctx, query.DeleteParams{ID: id, PersonID: event.Subject})
	})
}

// OnTakenBack does so for an account's earlier holder: the new one's chats would call their servers, with their tokens.
func (s *Service) OnTakenBack(ctx context.Context, tx *store.Tx, event bus.Event) error {
	return s.dropAll(ctx, tx, event.Subject, func(id string) (query.Connection, error) {
		return s.forget(ctx, tx, access.Person(event.Subject), id)
	})
}

// dropAll revokes each credential as drop returns it, since a refresh may have replaced the one that was listed.
func (s *Service) dropAll(ctx context.Context, tx *store.Tx, personID string, drop func(id string) (query.Connection, error)) error {
	if err := lock(ctx, tx, personID); err != nil {
		return err
	}
	rows, err := query.New(tx).List(ctx, personID)
	for i := 0; i < len(rows) && err == nil; i++ {
		if rows[i], err = drop(rows[i].ID); err == nil {
			err = s.revokeLater(tx, rows[i])
		}
	}
	return err
}

// revokeLater seals the credential anew, so that the job's record names neither its person nor its server.
func (s *Service) revokeLater(tx *store.Tx, row query.Connection) error {
	held, unreadable := s.credentialOf(row)
	if unreadable != nil || held.Client.RevokeURL == "" {
		return nil
	}
	sealed, err := s.seal(query.Connection{}, forRevoking, held)
	if err == nil {
		s.revocations.Add(tx, sealed)
	}
	return err
}

// revokeSealed gives up quietly, as the record of a failed job would keep the tokens for a week.
func (s *Service) revokeSealed(ctx context.Context, sealed string) error {
	var held credential
	if s.unseal(query.Connection{}, forRevoking, sealed, &held) != nil || s.revoke(ctx, held) || jobs.LastAttempt(ctx) {
		return nil
	}
	return errors.New("a provider did not take its tokens back")
}

// revoke reports whether the provider took the tokens back.
func (s *Service) revoke(ctx context.Context, held credential) bool {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), briefly)
	defer cancel()
	return held.Client.RevokeURL != "" && s.Remote.Revoke(ctx, held.Client, held.Tokens) == nil
}
