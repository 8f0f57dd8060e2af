package agents

import (
	"net/url"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/agent"
	"parley/internal/people/credential"
	"parley/internal/surface/web/cliauth"
	"parley/internal/surface/web/site"
)

// connectKey names the keys that this page makes, so that each ends the one before it.
const connectKey = "parley connect"

var hostNames = map[string]string{"hermes": "Hermes", "claude": "Claude Code", "codex": "Codex"}

func mountConnect(s *site.Site) {
	s.Handle("GET /agents/connect", s.As("list_agents"), showConnect)
	s.Handle("POST /agents/connect", createKey, connect)
}

// connecting is what the command "parley connect" asks for.
type connecting struct {
	cliauth.Callback
	host string
	// agent has no id if it is yet to be made.
	agent agent.Agent
}

// mayRelay is true of the one host that has buttons for its owner to press, and of
// an agent that already relays, whose key must not be handed out without a word of that.
func (c connecting) mayRelay() bool { return c.host == hostNames["hermes"] || c.agent.Relays }

func readConnecting(v *site.Visit) (c connecting, err error) {
	if c.Callback, err = cliauth.ReadCallback(v); err != nil {
		return c, err
	}
	if c.host = hostNames[v.Query("host")]; c.host == "" {
		return c, fault.New(fault.Invalid, "This link does not say what to connect. Run the command again, and copy all of the link.")
	}
	c.agent, err = v.Site.Agents.Get(v, v.Who, v.Query("agent"))
	if fault.Is(err, fault.NotFound) || err == nil && c.agent.OwnerID == "" {
		c.agent, err = agent.Agent{Name: c.host, Autonomy: access.AutoWithinPolicy.String()}, nil
	}
	return c, err
}

func showConnect(v *site.Visit) error {
	c, err := readConnecting(v)
	if err != nil {
		return err
	}
	reach := c.agent.Reach()
	if c.agent.ID == "" {
		reach.Actions = access.AllActions
	}
	places, err := placesFor(v, reach.Network)
	if err != nil {
		return err
	}
	c.agent.Relays = c.agent.Relays || c.mayRelay() && v.Query("relay") != ""
	return v.ShowAlone("Connect "+c.host, connectPage(c, v.Me, reach, places, v.R.URL.RequestURI()))
}

func connect(v *site.Visit) error {
	c, err := readConnecting(v)
	if err != nil {
		return err
	}
	apply, err := terms(v)
	if err != nil {
		return err
	}
	change := agent.Edit{Status: "active"}
	if c.mayRelay() {
		change.Relays = new(v.On("relay"))
	}
	var earlier []credential.Key
	if c.agent.ID == "" {
		err = v.Permits(v.Site.As("register_agent"))
	} else {
		earlier, err = v.Site.Agents.Keys(v, v.Who, c.agent.ID)
	}
	if err != nil {
		return err
	}
	var key credential.Issued
	err = v.Write(func(tx *store.Tx) (err error) {
		agents, own := v.Site.Agents, c.agent
		if own.ID == "" {
			if own, err = agents.Register(v, tx, v.Who, agent.Registration{Name: v.Text("name")}); err != nil {
				return err
			}
		}
		if err := apply(tx, own.ID); err != nil {
			return err
		}
		if _, err := agents.Update(v, tx, v.Who, own.ID, change); err != nil {
			return err
		}
		for _, old := range earlier {
			if old.Name == connectKey {
				if err := agents.RevokeKey(v, tx, v.Who, own.ID, old.ID); err != nil {
					return err
				}
			}
		}
		key, err = agents.NewKey(v, tx, v.Who, own.ID, agent.KeyRequest{Name: connectKey})
		return err
	})
	if err != nil {
		return err
	}
	return c.Send(v, url.Values{"api_key": {key.Secret}})
}
