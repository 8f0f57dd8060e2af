package oauth

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/agent"
	"parley/internal/people/credential"
	"parley/internal/people/oauth/internal/query"
)

// App is what an agent was made for.
type App struct {
	AgentID     string    `json:"agentId"`
	ClientID    string    `json:"clientId"`
	Name        string    `json:"name"`
	Destination string    `json:"destination"`
	ConnectedAt time.Time `json:"connectedAt"`
}

// Apps returns those that a person has let in, the latest first.
func Apps(ctx context.Context, from store.Querier, who access.Actor) ([]App, error) {
	if err := access.Human.Check(who); err != nil {
		return nil, err
	}
	rows, err := query.New(from).ListApps(ctx, who.Person)
	apps := make([]App, len(rows))
	for i, row := range rows {
		apps[i] = App{row.AgentID, row.ClientID, row.ClientName, row.Destination, store.Time(row.ConnectedAt)}
	}
	return apps, err
}

// namesakes returns the person's apps that have a request's name and destination, the latest first.
func namesakes(ctx context.Context, from store.Querier, who access.Actor, r Request) ([]App, error) {
	apps, err := Apps(ctx, from, who)
	return slices.DeleteFunc(apps, func(app App) bool { return app.Name != r.Name || app.Destination != r.Destination }), err
}

// Earlier returns an agent that the person may want a request to take over, or "". It prefers that of
// the same client, then one that has no key, then the latest. Many apps register anew each
// time, but anyone can register under any name: only sameClient says that it is the same app.
func (s *Service) Earlier(ctx context.Context, who access.Actor, r Request) (agentID string, sameClient bool, err error) {
	apps, err := namesakes(ctx, s.DB.Read(), who, r)
	if err != nil {
		return "", false, err
	}
	var keyless, latest string
	for _, app := range apps {
		if app.ClientID == r.clientID {
			return app.AgentID, true, nil
		}
		if keyed, err := credential.AgentHasKey(ctx, s.DB.Read(), s.DB.Now(), app.AgentID); err != nil {
			return "", false, err
		} else if !keyed {
			keyless = app.AgentID
		}
		latest = cmp.Or(latest, app.AgentID)
	}
	return cmp.Or(keyless, latest), false, nil
}

// Allow connects an app as a new agent, or as the earlier one that the person names in takeOver. It
// returns the agent, whose permissions the caller then sets, and the address that hands the app its code.
func (s *Service) Allow(ctx context.Context, tx *store.Tx, who access.Actor, r Request, takeOver string) (agentID, address string, err error) {
	if err := cmp.Or(access.SignedIn.Check(who), r.Flaw); err != nil {
		return "", "", err
	}
	if err := credential.Lock(ctx, tx, who.Person); err != nil {
		return "", "", err
	}
	if err := keepClient(ctx, tx, r.clientID); err != nil {
		return "", "", err
	}
	if agentID, err = s.agentFor(ctx, tx, who, r, takeOver); err != nil {
		return "", "", err
	}
	err = query.New(tx).SetApp(ctx, query.SetAppParams{
		AgentID: agentID, UserID: who.Person, ClientID: r.clientID, ClientName: r.Name, Destination: r.Destination, ConnectedAt: tx.Now,
	})
	if err != nil {
		return "", "", fmt.Errorf("record app: %w", err)
	}
	key, err := credential.Issue(ctx, tx, credential.Key{Kind: access.OAuth, UserID: who.Person, AgentID: agentID, Name: "Connection to " + r.Destination}, codeLife)
	if err != nil {
		return "", "", err
	}
	code, hash := store.NewSecret("parley_code_")
	err = query.New(tx).InsertConnection(ctx, query.InsertConnectionParams{
		KeyID: key.ID, UserID: who.Person, AgentID: agentID, ClientID: r.clientID, Audience: r.audience, Redirect: r.redirect, Challenge: r.challenge, CodeHash: hash,
	})
	if err != nil {
		return "", "", fmt.Errorf("store connection: %w", err)
	}
	return agentID, r.answer(url.Values{"code": {code}}), nil
}

func (s *Service) agentFor(ctx context.Context, tx *store.Tx, who access.Actor, r Request, id string) (string, error) {
	if id == "" {
		made, err := s.Agents.Register(ctx, tx, who, agent.Registration{Name: r.Name, Description: "It connects by OAuth, from " + r.Destination + "."})
		return made.ID, err
	}
	apps, err := namesakes(ctx, tx, who, r)
	if err != nil {
		return "", err
	} else if !slices.ContainsFunc(apps, func(app App) bool { return app.AgentID == id }) {
		return "", fault.New(fault.Conflict, "This app has no such earlier agent to take over. Look at the form again.")
	}
	if _, err := credential.RevokeAll(ctx, tx, who.Person, func(key credential.Key) bool { return key.AgentID == id && key.Kind == access.OAuth }); err != nil {
		return "", err
	}
	// The consent page does not ask about relaying, so a newcomer must not inherit it.
	_, err = s.Agents.Update(ctx, tx, who, id, agent.Edit{Status: "active", Relays: new(false)})
	return id, err
}
