package radar

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"parley/internal/core/jobs"
	"parley/internal/core/store"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/network"
)

// consider does the part of a run that is about one person. It runs as a job.
func (s *Service) consider(ctx context.Context, id string) error {
	r, err := s.getRun(ctx, id)
	if errors.Is(err, errNoRun) || err == nil && r.State != queued {
		return nil
	} else if err != nil {
		return err
	}
	finds, err := s.findsOf(ctx, r)
	next := running
	if err != nil && (ctx.Err() != nil || !jobs.LastAttempt(ctx)) {
		return err
	} else if err != nil {
		s.Log.WarnContext(ctx, "a search that was asked for failed", "error", err)
		finds, next = nil, failed
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		if err := opportunity.Lock(ctx, tx); err != nil {
			return err
		}
		if moved, err := move(ctx, tx, r, next); err != nil || !moved {
			return err
		}
		if r.forContact() {
			return s.offer(ctx, tx, r.UserID, finds)
		}
		for _, find := range finds {
			if err := s.Opportunities.Propose(ctx, tx, find); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Service) findsOf(ctx context.Context, r run) (finds []opportunity.Opportunity, err error) {
	if r.forContact() {
		c, err := s.circleOf(ctx, r.UserID, r.TargetID.String, r.NetworkID)
		if err != nil {
			return nil, err
		}
		return s.findIn(ctx, c)
	}
	networks, err := network.Of(ctx, s.DB.Read(), r.UserID)
	for _, id := range networks {
		if err == nil && cmp.Or(r.NetworkID, id) == id {
			var found []opportunity.Opportunity
			found, err = s.Matching.Consider(ctx, id, r.UserID, r.TargetID.String)
			finds = append(finds, found...)
		}
	}
	return slices.DeleteFunc(finds, func(o opportunity.Opportunity) bool { return !slices.Contains(r.intents, o.SeekerIntent) }), err
}
