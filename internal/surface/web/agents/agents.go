// Package agents holds the pages on which a person connects agents of their own, and keeps them.
package agents

import (
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/people/agent"
	"parley/internal/people/credential"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

var createKey = site.Named("create_agent_key")

// Mount adds the pages.
func Mount(s *site.Site) {
	mountConnect(s)
	mountConsent(s)
	s.Link(site.Link{Label: "Connected agents", Path: "/agents", Icon: "agent", Order: 70})
	s.Handle("GET /agents", s.As("list_agents"), showAgents)
	s.Handle("GET /agents/new", s.As("register_agent"), showNew)
	s.Handle("POST /agents", s.As("register_agent"), create)
	s.Handle("GET /agents/{id}", s.As("list_agents"), showAgent)
	s.Handle("POST /agents/{id}", s.As("update_agent"), save)
	s.Handle("POST /agents/{id}/pause", s.As("update_agent"), edit(agent.Edit{Status: "inactive"}, "Paused. Its keys do not work until you resume it."))
	s.Handle("POST /agents/{id}/resume", s.As("update_agent"), edit(agent.Edit{Status: "active"}, "It is working again."))
	s.Handle("POST /agents/{id}/relay", s.As("update_agent"), edit(agent.Edit{Relays: new(true)}, "Its yes or no now counts as yours."))
	s.Handle("POST /agents/{id}/stop-relaying", s.As("update_agent"), edit(agent.Edit{Relays: new(false)}, "You decide for yourself again."))
	s.Handle("POST /agents/{id}/delete", s.As("delete_agent"), remove)
	s.Handle("POST /agents/{id}/keys", createKey, addKey)
	s.Handle("POST /agents/{id}/keys/{key}/revoke", site.Named("revoke_agent_key"), revokeKey)
}

func showAgents(v *site.Visit) error {
	all, err := v.Site.Agents.List(v, v.Who)
	if err != nil {
		return err
	}
	keys, err := v.Site.Accounts.Keys(v, v.Who)
	if err != nil {
		return err
	}
	made, err := v.Site.Constructor.List(v, v.Who, "")
	if err != nil {
		return err
	}
	var own, builtIn []entry
	for _, one := range all {
		if e := entryOf(one, keys, made, v.Now()); e.builtIn() {
			builtIn = append(builtIn, e)
		} else {
			own = append(own, e)
		}
	}
	return v.Show("Connected agents", agentsPage(v.Site.Origin, own, builtIn, v.Paging("page", 20)))
}

func showNew(v *site.Visit) error {
	places, err := placesFor(v, "")
	if err != nil {
		return err
	}
	return v.Show("Connect an agent", newPage(places))
}

func showAgent(v *site.Visit) error {
	found, err := v.Site.Agents.Get(v, v.Who, v.Path("id"))
	if err != nil {
		return err
	}
	keys, err := v.Site.Agents.Keys(v, v.Who, found.ID)
	if err != nil {
		return err
	}
	made, err := v.Site.Constructor.List(v, v.Who, "")
	if err != nil {
		return err
	}
	e := entryOf(found, keys, made, v.Now())
	if e.builtIn() {
		return v.Show(e.Name, builtInPage(e))
	}
	places, err := placesFor(v, found.Reach().Network)
	if err != nil {
		return err
	}
	return v.Show(e.Name, agentPage(e, places, v.Paging("keys", 10)))
}

// placesFor lists where an agent can work. It keeps the present choice, so that saving never widens it unasked.
func placesFor(v *site.Visit, bound string) ([]ui.Option, error) {
	networks, err := v.Site.Networks.Mine(v, v.Who)
	places := []ui.Option{{Label: "All my networks"}}
	for _, n := range networks {
		if !n.Personal {
			places = append(places, ui.Option{Value: n.ID, Label: "Only " + n.Title})
		}
	}
	if !slices.ContainsFunc(places, func(o ui.Option) bool { return o.Value == bound }) {
		places = append(places, ui.Option{Value: bound, Label: "Only a network that I have left"})
	}
	return places, err
}

// terms reads the fields that both forms have, and returns the change that applies them to an agent.
func terms(v *site.Visit) (func(tx *store.Tx, agentID string) error, error) {
	// The form does these skills' jobs, so their access rules hold here too.
	for _, name := range []string{"update_agent", "grant_agent_permission", "revoke_agent_permission"} {
		if err := v.Permits(v.Site.As(name)); err != nil {
			return nil, err
		}
	}
	actions, err := access.ParseActions(v.All("may"))
	if err != nil {
		return nil, err
	}
	change := agent.Edit{Name: new(v.Text("name")), Autonomy: v.Text("autonomy")}
	return func(tx *store.Tx, agentID string) error {
		if _, err := v.Site.Agents.Update(v, tx, v.Who, agentID, change); err != nil {
			return err
		}
		return v.Site.Agents.SetReach(v, tx, v.Who, agentID, agent.Reach{Actions: actions, Network: v.Text("network")})
	}, site.Valid(change)
}

func create(v *site.Visit) error {
	apply, err := terms(v)
	if err != nil {
		return err
	}
	var key credential.Issued
	err = v.Write(func(tx *store.Tx) error {
		made, err := v.Site.Agents.Register(v, tx, v.Who, agent.Registration{Name: v.Text("name")})
		if err == nil {
			err = apply(tx, made.ID)
		}
		if err == nil {
			key, err = v.Site.Agents.NewKey(v, tx, v.Who, made.ID, agent.KeyRequest{})
		}
		return err
	})
	if err != nil {
		return err
	}
	return showKey(v, key)
}

func showKey(v *site.Visit, key credential.Issued) error {
	return v.ShowOnce("Your agent's key", "/agents/"+key.AgentID, keyPage(key, setups(v.Site.Origin, key.Secret)))
}

func save(v *site.Visit) error {
	apply, err := terms(v)
	if err != nil {
		return err
	}
	return v.Back("Saved.", v.Write(func(tx *store.Tx) error { return apply(tx, v.Path("id")) }))
}

func edit(change agent.Edit, notice string) func(*site.Visit) error {
	return func(v *site.Visit) error {
		return v.Back(notice, v.Write(func(tx *store.Tx) error {
			_, err := v.Site.Agents.Update(v, tx, v.Who, v.Path("id"), change)
			return err
		}))
	}
}

func remove(v *site.Visit) error {
	if err := v.Write(func(tx *store.Tx) error { return v.Site.Agents.Delete(v, tx, v.Who, v.Path("id")) }); err != nil {
		return err
	}
	return v.Go("/agents", "The agent is deleted, and its keys no longer work.")
}

func addKey(v *site.Visit) error {
	var key credential.Issued
	err := v.Write(func(tx *store.Tx) (err error) {
		key, err = v.Site.Agents.NewKey(v, tx, v.Who, v.Path("id"), agent.KeyRequest{})
		return err
	})
	if err != nil {
		return err
	}
	return showKey(v, key)
}

func revokeKey(v *site.Visit) error {
	return v.Back("That key no longer works.", v.Write(func(tx *store.Tx) error {
		return v.Site.Agents.RevokeKey(v, tx, v.Who, v.Path("id"), v.Path("key"))
	}))
}
