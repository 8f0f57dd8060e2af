package opportunity_test

import (
	"errors"
	"testing"

	"parley/internal/discovery/opportunity"
)

func TestEveryStatusUnderEveryMove(t *testing.T) {
	const (
		latent, negotiating, pending = opportunity.Latent, opportunity.Negotiating, opportunity.Pending
		rejected, stalled, expired   = opportunity.Rejected, opportunity.Stalled, opportunity.Expired
		no                           = opportunity.Status("refused")
	)
	moves := [...]opportunity.Move{opportunity.Begin, opportunity.Agree, opportunity.Decline, opportunity.Stall, opportunity.Expire}
	for from, row := range map[opportunity.Status][len(moves)]opportunity.Status{
		latent:      {negotiating, no, no, no, expired},
		negotiating: {no, pending, rejected, stalled, expired},
		pending:     {no, no, no, no, expired},
		stalled:     {no, no, no, no, expired},
		rejected:    {no, no, no, no, no},
		expired:     {no, no, no, no, no},
	} {
		for i, move := range moves {
			got, err := from.After(move)
			if errors.Is(err, opportunity.ErrMoved) && got == from {
				got = no
			}
			if got != row[i] {
				t.Errorf("%s, %s: got %s, want %s", from, move, got, row[i])
			}
		}
		if want := from != rejected && from != expired; from.Open() != want {
			t.Errorf("%s: Open is %t", from, !want)
		}
	}
}
