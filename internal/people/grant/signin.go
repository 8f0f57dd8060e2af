package grant

import (
	"context"
	"fmt"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/credential"
	"parley/internal/people/grant/internal/query"
)

const signInLife = 15 * time.Minute

// signIn travels sealed as OAuth's state, so nothing is stored until it succeeds. It opens only for the session that began it.
type signIn struct {
	Purpose        Purpose
	Verifier, Next string
	Expires        int64
}

func stateRow(who access.Actor) string {
	return "google sign-in " + who.Person + " " + who.CredentialID
}

func (s *Service) ready(who access.Actor) error {
	if !s.Available() {
		return fault.New(fault.Conflict, "This server is not set up for Google. Import a Google CSV for contacts, and give a calendar's secret iCal address for a schedule.")
	}
	return access.SignedIn.Check(who)
}

// Begin returns Google's page on which who can allow something. Finish gives next back.
func (s *Service) Begin(who access.Actor, purpose Purpose, next string) (string, error) {
	if err := s.ready(who); err != nil {
		return "", err
	}
	verifier, _ := store.NewSecret("")
	state, err := s.seal(stateRow(who), signIn{purpose, verifier, next, s.DB.Now() + signInLife.Milliseconds()})
	return s.Provider.ConsentURL(purpose, state, verifier), err
}

// Finish keeps the grant that Google's answer buys. Once the state has held, it returns next, even with an error.
func (s *Service) Finish(ctx context.Context, who access.Actor, state, code string) (next string, err error) {
	if err := s.ready(who); err != nil {
		return "", err
	}
	var begun signIn
	if !s.opens(stateRow(who), state, &begun) || begun.Expires < s.DB.Now() {
		return "", fault.New(fault.Invalid, "This sign-in to Google is too old, or began in another browser. Start again.")
	}
	if code == "" {
		return begun.Next, fault.New(fault.Invalid, "Google gave no permission, so nothing is connected.")
	}
	ctx = context.WithoutCancel(ctx) // the code is good once, so a closed tab must not lose what it buys
	refresh, err := s.Provider.Exchange(ctx, begun.Purpose, code, begun.Verifier)
	if err != nil {
		return begun.Next, err
	}
	sealed, err := s.seal(rowOf(who.Person, string(begun.Purpose)), refresh)
	if err != nil {
		return begun.Next, err
	}
	return begun.Next, s.DB.Write(ctx, func(tx *store.Tx) error {
		if err := credential.Hold(ctx, tx, who); err != nil {
			return err
		}
		if err := query.New(tx).Put(ctx, query.PutParams{UserID: who.Person, Purpose: string(begun.Purpose), Sealed: sealed, CreatedAt: tx.Now}); err != nil {
			return fmt.Errorf("keep grant: %w", err)
		}
		_, err := s.Bus.Emit(ctx, tx, who, Given, who.Person, bus.Detail{"purpose": string(begun.Purpose)})
		return err
	})
}
