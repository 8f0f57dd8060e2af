package connection

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"parley/internal/assistant/connection/internal/query"
	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/core/store"
)

const signInLife = 15 * time.Minute

var errNoSignIn = fault.New(fault.NotFound, "This sign-in is used up, too old, or not yours. Start again in Settings, under Connections.")

func (s *Service) beginSignIn(ctx context.Context, row query.Connection) error {
	if err := s.Vault.Ready(); err != nil {
		return err
	}
	// By URL: another server that names the same provider must not get the operator's app.
	var app App
	for _, preset := range s.Presets {
		if preset.URL == row.Url {
			app = preset.App
		}
	}
	state, hash := store.NewSecret("")
	brief, cancel := context.WithTimeout(ctx, briefly)
	defer cancel()
	signIn, err := s.Remote.Authorise(brief, row.Url, s.Origin+CallbackPath, state, app)
	if err != nil {
		return credential{}.explain(row, err)
	}
	sealed, err := s.seal(row, forSignIn, signIn)
	if err != nil {
		return err
	}
	return s.change(ctx, row.PersonID, func(tx *store.Tx) error {
		if _, err := find(ctx, tx, row.PersonID, row.ID); err != nil {
			return err
		}
		return query.New(tx).PutSignIn(ctx, query.PutSignInParams{
			ConnectionID: row.ID, PersonID: row.PersonID, StateHash: hash, Sealed: sealed, ExpiresAt: tx.Now + signInLife.Milliseconds(),
		})
	})
}

// SignInURL returns the provider's page for a sign-in that has begun, or "".
func (s *Service) SignInURL(ctx context.Context, who access.Actor, id string) (string, error) {
	row, err := s.own(ctx, who, id)
	if err != nil {
		return "", err
	}
	begun, err := query.New(s.DB.Read()).GetSignIn(ctx, query.GetSignInParams{ConnectionID: id, Now: s.DB.Now()})
	var signIn SignIn
	if errors.Is(err, sql.ErrNoRows) || err == nil && s.unseal(row, forSignIn, begun.Sealed, &signIn) != nil {
		return "", nil
	}
	return signIn.URL, err
}

// Answer is what a provider sends a person back with.
type Answer struct{ State, Code, Issuer, Error string }

// FinishSignIn uses up the sign-in that the answer is for. Once that is known, it
// returns the connection's id, even with an error.
func (s *Service) FinishSignIn(ctx context.Context, who access.Actor, answer Answer) (id string, err error) {
	if err := access.Human.Check(who); err != nil {
		return "", err
	}
	var row query.Connection
	var signIn SignIn
	err = s.change(ctx, who.Person, func(tx *store.Tx) error {
		begun, err := query.New(tx).TakeSignIn(ctx, query.TakeSignInParams{StateHash: store.HashSecret(answer.State), PersonID: who.Person, Now: tx.Now})
		if errors.Is(err, sql.ErrNoRows) {
			return errNoSignIn
		} else if err != nil {
			return err
		}
		if row, err = find(ctx, tx, who.Person, begun.ConnectionID); err != nil {
			return err
		}
		return s.unseal(row, forSignIn, begun.Sealed, &signIn)
	})
	switch {
	case err != nil:
		return "", err
	case answer.Issuer != signIn.Client.Issuer && (answer.Issuer != "" || signIn.NamesIssuer):
		return row.ID, fault.New(fault.Invalid, "The answer did not come from the provider that %s named, so it was not used.", row.Name)
	case answer.Error == "access_denied":
		return row.ID, fault.New(fault.Invalid, "The sign-in to %s was cancelled.", row.Name)
	case answer.Error != "" || answer.Code == "":
		return row.ID, fault.New(fault.Invalid, "%s did not sign you in, and gave the reason %s.", row.Name, skill.Quote(answer.Error))
	}
	// The code is good once, so a closed tab must not lose what it buys.
	kept, cancel := context.WithTimeout(context.WithoutCancel(ctx), briefly)
	defer cancel()
	held := credential{Client: signIn.Client}
	tokens, err := s.Remote.Exchange(kept, signIn, answer.Code)
	if err != nil {
		return row.ID, held.explain(row, err)
	}
	if err := s.adopt(kept, who, row, ByOAuth, held.with(tokens, s.DB.Now()), nil); err != nil {
		return row.ID, err
	}
	return row.ID, s.Test(ctx, who, row.ID)
}
