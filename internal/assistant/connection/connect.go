package connection

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"parley/internal/assistant/connection/internal/query"
	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	keys "parley/internal/people/credential"
)

// A shorter token could not be told from a result's own words, to be taken out of them.
var tokenShape = regexp.MustCompile(`^[!-~]{8,}$`)

const longestName, longestToken = 60, 8000

// Connect adds a server and returns the connection's id. With no token, a server
// that wants a credential leaves it Waiting, for the person to follow SignInURL.
func (s *Service) Connect(ctx context.Context, who access.Actor, name, url, token string) (id string, err error) {
	if err := access.Human.Check(who); err != nil {
		return "", err
	}
	row := query.Connection{ID: store.NewID(), PersonID: who.Person, Name: skill.Plain(name)}
	if row.Name == "" || utf8.RuneCountInString(row.Name) > longestName {
		return "", fault.New(fault.Invalid, "Give the connection a name of at most %d characters.", longestName)
	}
	if row.Url, err = checkURL(url); err != nil {
		return "", err
	}
	if _, err := freePrefix(ctx, s.DB.Read(), row); err != nil { // before any server is troubled
		return "", err
	}
	return row.ID, s.establish(store.Along(ctx, func(tx *store.Tx) error { return insert(ctx, tx, who, row) }), who, row, token)
}

func insert(ctx context.Context, tx *store.Tx, who access.Actor, row query.Connection) error {
	if err := keys.Hold(ctx, tx, who); err != nil {
		return err
	}
	if err := lock(ctx, tx, row.PersonID); err != nil {
		return err
	}
	prefix, err := freePrefix(ctx, tx, row)
	if err != nil {
		return err
	}
	return query.New(tx).Insert(ctx, query.InsertParams{ID: row.ID, PersonID: row.PersonID, Name: row.Name, Prefix: prefix, Url: row.Url, CreatedAt: tx.Now})
}

var notInPrefix = regexp.MustCompile(`^[^a-z]+|[^a-z0-9]`)

// freePrefix returns what a new connection's skills can begin with, or why there is no room for it.
func freePrefix(ctx context.Context, q store.Querier, row query.Connection) (string, error) {
	const longest = 16
	others, err := query.New(q).List(ctx, row.PersonID)
	switch {
	case err != nil:
		return "", err
	case len(others) >= mostConnections:
		return "", fault.New(fault.Conflict, "You can have at most %d connections. Disconnect one first.", mostConnections)
	case slices.ContainsFunc(others, func(c query.Connection) bool { return strings.EqualFold(c.Name, row.Name) }):
		return "", fault.New(fault.Conflict, "You already have a connection named %s. Choose another name.", skill.Quote(row.Name))
	}
	stem := notInPrefix.ReplaceAllString(strings.ToLower(row.Name), "")
	if stem = stem[:min(longest, len(stem))]; stem == "" {
		stem = "server"
	}
	prefix := stem
	for n := 2; slices.ContainsFunc(others, func(c query.Connection) bool { return c.Prefix == prefix }); n++ {
		prefix = fmt.Sprint(stem, n)
	}
	return prefix, nil
}

// Reconnect gives a connection a new token or, with none, begins a sign-in. The person's choices stay.
func (s *Service) Reconnect(ctx context.Context, who access.Actor, id, token string) error {
	row, err := s.own(ctx, who, id)
	if err != nil {
		return err
	}
	if token == "" {
		return s.beginSignIn(ctx, row)
	}
	return s.establish(ctx, who, row, token)
}

// establish stores nothing unless the server takes the token, or a sign-in can begin.
func (s *Service) establish(ctx context.Context, who access.Actor, row query.Connection, token string) error {
	method, held := ByNothing, credential{}
	if token != "" {
		method, held.Tokens.Access = ByToken, strings.TrimPrefix(token, "Bearer ")
		if len(token) > longestToken || !tokenShape.MatchString(held.Tokens.Access) {
			return fault.New(fault.Invalid, "A token has 8 to %d plain characters and no spaces. Copy it again.", longestToken)
		}
		if err := s.Vault.Ready(); err != nil {
			return err
		}
	}
	found, err := s.survey(ctx, row, held)
	switch {
	case errors.Is(err, ErrRefused) && token == "":
		return s.beginSignIn(ctx, row)
	case errors.Is(err, ErrRefused):
		return fault.New(fault.Invalid, "%s refused that token.", row.Name)
	case err != nil:
		return held.explain(row, err)
	}
	return s.adopt(ctx, who, row, method, held, &found)
}

// survey lists a server's tools with a credential that is not stored yet.
func (s *Service) survey(ctx context.Context, row query.Connection, held credential) (catalogue, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	session, found, err := s.dial(ctx, row, held)
	if err == nil {
		session.Close()
	}
	return found, err
}

// adopt stores a new credential, with the tools if they are known, and revokes the one before it.
func (s *Service) adopt(ctx context.Context, who access.Actor, row query.Connection, method string, held credential, found *catalogue) (err error) {
	var sealed string
	if method != ByNothing {
		if sealed, err = s.seal(row, forCredential, held); err != nil {
			return err
		}
	}
	err = s.change(ctx, row.PersonID, func(tx *store.Tx) error {
		if row, err = find(ctx, tx, row.PersonID, row.ID); err != nil {
			return err
		}
		if err := query.New(tx).SetCredential(ctx, query.SetCredentialParams{ID: row.ID, Method: method, Sealed: sealed}); err != nil {
			return fmt.Errorf("store credential: %w", err)
		}
		if err := query.New(tx).DropSignIn(ctx, row.ID); err != nil {
			return fmt.Errorf("end sign-in: %w", err)
		}
		if found != nil {
			if err := s.record(ctx, tx, row, *found); err != nil {
				return err
			}
		}
		return s.emit(ctx, tx, who, Connected, row)
	})
	// For one and the same client, a provider may take the new tokens back with the old.
	if former, unreadable := s.credentialOf(row); err == nil && unreadable == nil && former.Client.ID != held.Client.ID {
		s.revoke(ctx, former)
	}
	return err
}

// Test reaches the server with the stored credential, and reads its tools again.
func (s *Service) Test(ctx context.Context, who access.Actor, id string) error {
	row, err := s.own(ctx, who, id)
	if err != nil {
		return err
	}
	if row.State == Waiting {
		return fault.New(fault.Conflict, "Sign in to %s first.", row.Name)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	v, err := s.open(ctx, row)
	if err != nil {
		return err
	}
	v.Close()
	return s.change(ctx, who.Person, func(tx *store.Tx) error {
		if v.row.State == Broken {
			if _, err := advance(ctx, tx, v.row, v.row.Sealed, Ready); err != nil {
				return err
			}
		}
		return s.record(ctx, tx, v.row, v.found)
	})
}
