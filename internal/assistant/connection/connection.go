// Package connection joins a person's accounts elsewhere to their agent: the
// tools of each remote MCP server become skills of that person.
package connection

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"parley/internal/assistant/connection/internal/query"
	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/jobs"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/core/vault"
)

// The events of a connection, which is their subject.
const (
	Connected    bus.Type = "connection.connected"
	Broke        bus.Type = "connection.broke"
	ModesChosen  bus.Type = "connection.modes_chosen"
	Disconnected bus.Type = "connection.disconnected"
)

// The states of a connection. One that is Waiting has never been signed in to.
const Waiting, Ready, Broken = "waiting", "ready", "broken"

// How a connection proves itself.
const ByNothing, ByToken, ByOAuth = "none", "token", "oauth"

const (
	// Path is the page of a person's connections, and CallbackPath where a provider sends them back.
	Path         = "/settings/connections"
	CallbackPath = Path + "/callback"

	mostConnections = 10
	// patience bounds a visit to a server, and briefly one to a provider.
	patience, briefly = time.Minute, 20 * time.Second
)

// Service keeps people's connections. Set its fields while wiring, then call Register.
type Service struct {
	DB      *store.DB
	Bus     *bus.Bus
	Vault   vault.Vault
	Remote  Remote
	Origin  string
	Presets []Preset

	revocations *jobs.Kind[string]
}

// Preset is a server that people can choose by name.
type Preset struct {
	Name, About, URL string
	// TokenHint says where a person gets a token.
	TokenHint string
	// Registers means that its provider takes new OAuth clients. Otherwise signing in needs App.
	Registers bool
	App       App
}

// SignsIn reports whether a person can do without a token.
func (p Preset) SignsIn() bool { return p.Registers || p.App.ID != "" }

// Connection is what a person sees of one. It holds no credential.
type Connection struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Address is the URL without its query, where some servers put a key.
	Address   string    `json:"address"`
	Method    string    `json:"method"`
	State     string    `json:"state"`
	Tools     []Tool    `json:"tools"`
	LeftOut   int       `json:"toolsLeftOut"`
	CheckedAt time.Time `json:"checkedAt,omitzero"`
	CreatedAt time.Time `json:"createdAt"`
}

var errMissing = fault.New(fault.NotFound, "There is no such connection.")

// List returns a person's connections.
func (s *Service) List(ctx context.Context, who access.Actor) ([]Connection, error) {
	if err := access.Human.Check(who); err != nil {
		return nil, err
	}
	rows, err := query.New(s.DB.Read()).List(ctx, who.Person)
	connections := make([]Connection, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		connections[i], err = s.show(ctx, rows[i])
	}
	return connections, err
}

// Get returns one of a person's connections.
func (s *Service) Get(ctx context.Context, who access.Actor, id string) (Connection, error) {
	row, err := s.own(ctx, who, id)
	if err != nil {
		return Connection{}, err
	}
	return s.show(ctx, row)
}

func (s *Service) own(ctx context.Context, who access.Actor, id string) (query.Connection, error) {
	if err := access.Human.Check(who); err != nil {
		return query.Connection{}, err
	}
	return find(ctx, s.DB.Read(), who.Person, id)
}

func find(ctx context.Context, q store.Querier, personID, id string) (query.Connection, error) {
	row, err := query.New(q).Get(ctx, query.GetParams{ID: id, PersonID: personID})
	if errors.Is(err, sql.ErrNoRows) {
		err = errMissing
	}
	return row, err
}

func (s *Service) show(ctx context.Context, row query.Connection) (Connection, error) {
	c := Connection{ID: row.ID, Name: row.Name, Method: row.Method, State: row.State, LeftOut: int(row.LeftOut), CreatedAt: store.Time(row.CreatedAt)}
	c.Address, _, _ = strings.Cut(row.Url, "?")
	if row.CheckedAt != 0 {
		c.CheckedAt = store.Time(row.CheckedAt)
	}
	// Not stored, so that the right key mends it.
	if _, err := s.credentialOf(row); err != nil {
		c.State = Broken
	}
	tools, err := query.New(s.DB.Read()).Tools(ctx, row.ID)
	for _, t := range tools {
		c.Tools = append(c.Tools, Tool{t.Skill, t.Name, t.Description, t.ReadOnly, Mode(t.Mode), t.Changed, t.Digest})
	}
	return c, err
}

// change runs a transaction that has the person's connections to itself.
func (s *Service) change(ctx context.Context, personID string, work func(*store.Tx) error) error {
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		if err := lock(ctx, tx, personID); err != nil {
			return err
		}
		return work(tx)
	})
}

func lock(ctx context.Context, tx *store.Tx, personID string) error {
	return tx.Lock(ctx, "connections "+personID)
}

func (s *Service) emit(ctx context.Context, tx *store.Tx, who access.Actor, event bus.Type, row query.Connection) error {
	_, err := s.Bus.Emit(ctx, tx, who, event, row.ID, bus.Detail{"user": row.PersonID})
	return err
}

// Disconnect forgets a connection, and asks its provider to revoke the tokens.
// It reports whether a credential may still be good there.
func (s *Service) Disconnect(ctx context.Context, who access.Actor, id string) (lingers bool, err error) {
	row, err := s.own(ctx, who, id)
	if err != nil {
		return false, err
	}
	err = s.change(ctx, who.Person, func(tx *store.Tx) error {
		row, err = s.forget(ctx, tx, who, id)
		return err
	})
	if err != nil || row.Sealed == "" {
		return false, err
	}
	held, err := s.credentialOf(row)
	return err != nil || !s.revoke(ctx, held), nil
}

func (s *Service) forget(ctx context.Context, tx *store.Tx, who access.Actor, id string) (query.Connection, error) {
	row, err := query.New(tx).Delete(ctx, query.DeleteParams{ID: id, PersonID: who.Person})
	if errors.Is(err, sql.ErrNoRows) {
		return row, errMissing
	} else if err != nil {
		return row, fmt.Errorf("delete connection: %w", err)
	}
	// Or a yes could reach the next server of this name.
	err = skill.LapseIf(ctx, tx, s.Bus, who.Person, func(name string, _ map[string]any) bool {
		return strings.HasPrefix(name, row.Prefix+skill.RemoteMark)
	})
	if err != nil {
		return row, err
	}
	return row, s.emit(ctx, tx, who, Disconnected, row)
}

// checkURL returns a server's URL as it is stored.
func checkURL(given string) (string, error) {
	const longest = 2000
	u, err := url.Parse(strings.TrimSpace(given))
	switch {
	case err != nil || len(given) > longest || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "":
		return "", fault.New(fault.Invalid, "The address must be like https://mcp.example.org/mcp, in at most %d characters.", longest)
	case u.User != nil:
		return "", fault.New(fault.Invalid, "Take the name and password out of the address. A token has its own field, which is stored encrypted.")
	}
	u.Fragment, u.Host = "", strings.ToLower(u.Host)
	return u.String(), nil
}
