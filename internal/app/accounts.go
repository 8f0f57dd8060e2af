package app

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/store"
	"parley/internal/core/throttle"
	"parley/internal/people/account"
	"parley/internal/people/agent"
	"parley/internal/people/credential"
	"parley/internal/people/oauth"
)

// accounts is the part of an App that knows who people and their agents are.
type accounts struct {
	Accounts *account.Service
	Agents   *agent.Service
	OAuth    *oauth.Service
}

func (a *App) wireAccounts() {
	a.Accounts, a.Agents = account.New(a.Bus), agent.New(a.db, a.Bus)
	a.Accounts.DB, a.Accounts.Rules, a.Accounts.OpenSignUp = a.db, a.rules, a.OpenSignUp
	a.Accounts.SignIns = throttle.New(a.db, "attempts", a.Limits.SignInsPerMinute)
	a.Gate.Agent, a.rules.Owns = a.Agents.Actor, agent.Owns
	a.Gate.Add(a.Accounts.Skills()...)
	a.Gate.Add(a.Agents.Skills()...)
	a.Accounts.AddExport("agents", func(ctx context.Context, who access.Actor) (any, error) { return a.Agents.List(ctx, who) })
	a.Accounts.AddExport("keys", func(ctx context.Context, who access.Actor) (any, error) { return a.Accounts.Keys(ctx, who) })
	a.Accounts.AddExport("approvals", func(ctx context.Context, who access.Actor) (any, error) { return a.Gate.Approvals(ctx, who, true) })
	a.Accounts.AddExport("accessRules", a.exportRules)
	a.Accounts.Files = a.Files
	a.Accounts.AddExport("avatarJpeg", a.Accounts.ExportAvatar)
	a.sweeps.Add(a.Accounts.SweepAvatars)
	a.Bus.Subscribe(a.Agents.OnOwnerDeleting, account.Deleting)
	a.sweeps.Add(func(ctx context.Context) error {
		return a.db.Write(ctx, func(tx *store.Tx) error { return credential.Sweep(ctx, tx) })
	})
	a.OAuth = &oauth.Service{DB: a.db, Agents: a.Agents, Origin: a.Origin, Registrations: throttle.New(a.db, "registrations", a.Limits.SignInsPerMinute)}
	a.Accounts.AddExport("connectedApps", func(ctx context.Context, who access.Actor) (any, error) { return oauth.Apps(ctx, a.db.Read(), who) })
	a.sweeps.Add(a.OAuth.Sweep)
}

// exportRules returns the access rules of who's person and of their agents.
func (a *App) exportRules(ctx context.Context, who access.Actor) (any, error) {
	agents, err := a.Agents.List(ctx, who)
	if err != nil {
		return nil, err
	}
	rules, err := acl.Of(ctx, a.db.Read(), who.Person)
	if err != nil {
		return nil, err
	}
	for _, one := range agents {
		if own, err := agent.Owns(ctx, a.db.Read(), who.Person, one.ID); err != nil {
			return nil, err
		} else if !own {
			continue
		}
		more, err := acl.Of(ctx, a.db.Read(), one.ID)
		if err != nil {
			return nil, err
		}
		rules = append(rules, more...)
	}
	return rules, nil
}

// Authenticate returns the actor whose session or key a secret is.
func (a *App) Authenticate(ctx context.Context, secret string) (access.Actor, error) {
	key, err := credential.Find(ctx, a.db.Read(), a.db.Now(), secret)
	if err != nil {
		return access.Actor{}, err
	}
	if key.AgentID != "" {
		who, err := a.Agents.Authenticate(ctx, key)
		if err == nil {
			err = a.Invitations.Arrive(ctx, who)
		}
		if err != nil {
			return access.Actor{}, err
		}
		return who, nil
	}
	who := access.Person(key.UserID)
	who.Via, who.CredentialID = key.Kind, key.ID
	return who, nil
}

// NewUser is an account that the operator makes.
type NewUser struct {
	// Without a Password, only the key reaches the account.
	Email, Name, Password string
	// Key is access.AgentKey, for a new agent with every permission, or access.CLI.
	Key           access.Credential
	Relays, Admin bool
}

// CreateUser makes an account that is ready for use, or claims an unclaimed one, and returns its key.
func (a *App) CreateUser(ctx context.Context, user NewUser) (key credential.Issued, err error) {
	var hash string
	if user.Password != "" {
		if hash, err = a.Accounts.Passwords.Hash(ctx, user.Password); err != nil {
			return key, err
		}
	}
	err = a.db.Write(ctx, func(tx *store.Tx) error {
		id, err := a.Accounts.Provide(ctx, tx, access.System, user.Email, user.Name, hash)
		if err != nil {
			return err
		}
		who := access.Person(id)
		if err := a.Accounts.CompleteOnboarding(ctx, tx, who); err != nil {
			return err
		}
		if user.Admin {
			if err := a.rules.Assign(ctx, tx, access.System, id, acl.Superadmin, acl.Workspace); err != nil {
				return err
			}
		}
		if user.Key == access.CLI {
			key, err = credential.Issue(ctx, tx, credential.Key{Kind: access.CLI, UserID: id}, 0)
			return err
		}
		first, err := a.Agents.Register(ctx, tx, who, agent.Registration{Name: "Personal agent", Permissions: access.AllActions.Names()})
		if err == nil && user.Relays {
			_, err = a.Agents.Update(ctx, tx, who, first.ID, agent.Edit{Relays: &user.Relays})
		}
		if err == nil {
			key, err = a.Agents.NewKey(ctx, tx, who, first.ID, agent.KeyRequest{})
		}
		return err
	})
	return key, err
}
