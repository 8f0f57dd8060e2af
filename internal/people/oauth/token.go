package oauth

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/oauth2"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/agent"
	"parley/internal/people/credential"
	"parley/internal/people/oauth/internal/query"
)

// AccessPrefix starts every access token.
const AccessPrefix = "parley_access_"

// mostTokens is how many a connection keeps, however often it refreshes.
const mostTokens = 100

// Tokens is the token endpoint's answer.
type Tokens struct {
	Access    string `json:"access_token"`
	Type      string `json:"token_type"`
	ExpiresIn int    `json:"expires_in"`
	Refresh   string `json:"refresh_token"`
	Scope     string `json:"scope"`
}

// Redemption is what an app gives for its first tokens. Redirect and Resource may be empty.
type Redemption struct{ Code, Verifier, Redirect, Resource string }

var (
	errEnded  = Refusal("invalid_grant", "That code or refresh token is wrong, revoked or too old. Connect again.")
	errReused = Refusal("invalid_grant", "That code or refresh token has been used before, so its connection is ended. Connect again.")
)

// Redeem gives tokens for a code, once. A second use ends the connection, but only
// with the verifier: whoever merely finds a code in a browser's history can do nothing.
func (s *Service) Redeem(ctx context.Context, client Client, in Redemption) (Tokens, error) {
	const shortestVerifier = 43
	c, err := query.New(s.DB.Read()).ConnectionOfCode(ctx, store.HashSecret(in.Code))
	switch err := s.held(ctx, client, c, err); {
	case err != nil:
		return Tokens{}, err
	case len(in.Verifier) < shortestVerifier || oauth2.S256ChallengeFromVerifier(in.Verifier) != c.Challenge:
		return Tokens{}, Refusal("invalid_grant", "The code_verifier does not match the code_challenge, or is under %d characters.", shortestVerifier)
	case in.Redirect != "" && in.Redirect != c.Redirect:
		return Tokens{}, Refusal("invalid_grant", "The redirect_uri is not the one that the code was sent to.")
	}
	family, hash := store.NewSecret("parley_refresh_")
	return s.issue(ctx, c, in.Resource, family, "", func(tx *store.Tx) (bool, error) {
		first, err := query.New(tx).UseCode(ctx, query.UseCodeParams{KeyID: c.KeyID, FamilyHash: store.Null(hash)})
		return first == 1, err
	})
}

// Refresh gives new tokens for a refresh token. That one works on until a later one is
// used, since the reply may be lost, and for a grace beyond, since requests may cross. After
// that, two parties must hold the connection, and it ends. A token names its family,
// so an old one is recognised without being kept.
func (s *Service) Refresh(ctx context.Context, client Client, token, resource string) (Tokens, error) {
	family, hash := familyOf(token), store.HashSecret(token)
	c, err := query.New(s.DB.Read()).ConnectionOfFamily(ctx, store.Null(store.HashSecret(family)))
	if err := s.held(ctx, client, c, err); err != nil {
		return Tokens{}, err
	}
	return s.issue(ctx, c, resource, family, hash, func(tx *store.Tx) (bool, error) {
		expiry, err := query.New(tx).RefreshTokenExpiry(ctx, query.RefreshTokenExpiryParams{Hash: hash, Now: tx.Now})
		if errors.Is(err, sql.ErrNoRows) {
			return false, nil
		} else if err != nil || expiry <= after(tx, 2*grace) { // in its grace it displaces none; twice, as clocks differ
			return true, err
		}
		return true, query.New(tx).RetireOthers(ctx, query.RetireOthersParams{KeyID: c.KeyID, Hash: hash, Until: after(tx, grace)})
	})
}

func familyOf(token string) string {
	family, _, _ := strings.Cut(token, ".")
	return family
}

// held checks a client, and then that the look-up of a connection found one of its own.
func (s *Service) held(ctx context.Context, client Client, c query.OauthConnection, lookup error) error {
	if err := s.verify(ctx, client); err != nil {
		return err
	}
	if errors.Is(lookup, sql.ErrNoRows) || lookup == nil && c.ClientID != client.ID {
		return errEnded
	}
	return lookup
}

// issue mints tokens if spend finds the app's proof still good, and otherwise ends the connection.
func (s *Service) issue(ctx context.Context, c query.OauthConnection, resource, family, parentHash string, spend func(*store.Tx) (bool, error)) (tokens Tokens, err error) {
	if c.Audience, err = s.audience(resource, c.Audience); err != nil {
		return tokens, err
	}
	var good bool
	err = s.DB.Write(ctx, func(tx *store.Tx) (err error) {
		if err := credential.Lock(ctx, tx, c.UserID); err != nil {
			return err
		}
		if live, err := credential.Extend(ctx, tx, c.KeyID, idleLife); err != nil {
			return err
		} else if !live {
			return errEnded
		}
		if good, err = spend(tx); err != nil {
			return err
		} else if !good {
			return s.end(ctx, tx, c)
		}
		tokens, err = mint(ctx, tx, c, family, parentHash)
		return err
	})
	if err == nil && !good {
		err = errReused
	}
	return tokens, err
}

func mint(ctx context.Context, tx *store.Tx, c query.OauthConnection, family, parentHash string) (Tokens, error) {
	queries := query.New(tx)
	if err := queries.TrimTokens(ctx, query.TrimTokensParams{KeyID: c.KeyID, Spared: parentHash, Now: tx.Now, Most: mostTokens}); err != nil {
		return Tokens{}, fmt.Errorf("trim tokens: %w", err)
	}
	tokens := Tokens{Type: "Bearer", ExpiresIn: int(accessLife.Seconds())}
	short := query.InsertTokenParams{KeyID: c.KeyID, ParentHash: parentHash, Audience: c.Audience, ExpiresAt: after(tx, accessLife), CreatedAt: tx.Now}
	long := short
	long.Refresh, long.ExpiresAt = true, after(tx, idleLife)
	tokens.Access, short.Hash = store.NewSecret(AccessPrefix)
	tokens.Refresh, long.Hash = store.NewSecret(family + ".")
	for _, row := range []query.InsertTokenParams{short, long} {
		if err := queries.InsertToken(ctx, row); err != nil {
			return Tokens{}, fmt.Errorf("store token: %w", err)
		}
	}
	who, err := agent.Active(ctx, tx, c.AgentID) // a paused one may refresh, so that resuming it is enough
	if err != nil {
		return Tokens{}, err
	}
	tokens.Scope = strings.Join(who.Actions.Names(), " ")
	return tokens, keepClient(ctx, tx, c.ClientID)
}

func (s *Service) end(ctx context.Context, tx *store.Tx, c query.OauthConnection) error {
	if err := s.Agents.RevokeKey(ctx, tx, access.System, c.AgentID, c.KeyID); !fault.Is(err, fault.NotFound) {
		return err
	}
	return nil
}

// Revoke ends the connection of an access or a refresh token. One that is unknown, or another client's, is no error.
func (s *Service) Revoke(ctx context.Context, client Client, token string) error {
	c, err := query.New(s.DB.Read()).ConnectionOfFamily(ctx, store.Null(store.HashSecret(familyOf(token))))
	if errors.Is(err, sql.ErrNoRows) {
		c, err = query.New(s.DB.Read()).ConnectionOfToken(ctx, store.HashSecret(token))
	}
	if err := s.held(ctx, client, c, err); errors.Is(err, errEnded) {
		return nil
	} else if err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		if err := credential.Lock(ctx, tx, c.UserID); err != nil {
			return err
		}
		return s.end(ctx, tx, c)
	})
}

// Authenticate returns the agent, as it now stands, that an access token is for at a path of this server.
func (s *Service) Authenticate(ctx context.Context, token, path string) (access.Actor, error) {
	row, err := query.New(s.DB.Read()).FindAccessToken(ctx, query.FindAccessTokenParams{Hash: store.HashSecret(token), Now: s.DB.Now()})
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return access.Actor{}, fault.New(fault.Unauthorized, "That access token is wrong, revoked or too old. Refresh it, or connect again.")
	case err != nil:
		return access.Actor{}, fmt.Errorf("read access token: %w", err)
	case !covers(row.Audience, path):
		return access.Actor{}, fault.New(fault.Unauthorized, "That access token is only for %s%s.", s.Origin, row.Audience)
	}
	return s.Agents.Authenticate(ctx, credential.Key{ID: row.KeyID, Kind: access.OAuth, AgentID: row.AgentID})
}
