package agents

import (
	"net/http"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/store"
	"parley/internal/people/agent"
	"parley/internal/surface/web/site"
)

func mountConsent(s *site.Site) {
	s.Handle("GET /oauth/authorize", s.As("register_agent"), showConsent)
	s.Handle("POST /oauth/authorize", s.As("register_agent"), allow)
}

// offer is what the consent page starts from.
type offer struct {
	name, autonomy string
	reach          agent.Reach
	// earlier is an agent that the app may take over, if it has an ID.
	earlier agent.Agent
	// again means that this very client was that agent, so these are its terms.
	again bool
}

// showConsent never redirects by itself, even for an error: anyone can register an address.
func showConsent(v *site.Visit) error {
	request, err := v.Site.OAuth.Read(v, v.R.URL.Query())
	if err != nil {
		return err
	} else if request.Flaw != nil {
		return v.ShowAlone("This app cannot connect", flawPage(request))
	}
	start := offer{name: request.Name, autonomy: access.AutoWithinPolicy.String(), reach: agent.Reach{Actions: request.Actions}}
	id, again, err := v.Site.OAuth.Earlier(v, v.Who, request)
	if err == nil && id != "" {
		start.earlier, err = v.Site.Agents.Get(v, v.Who, id)
	}
	if err != nil {
		return err
	} else if earlier := start.earlier; again {
		start = offer{earlier.Name, earlier.Autonomy, earlier.Reach(), earlier, true}
	}
	places, err := placesFor(v, start.reach.Network)
	if err != nil {
		return err
	}
	// Chromium holds every redirect that follows a form to form-action, and an app's callback may redirect anywhere.
	v.W.Header().Set("Content-Security-Policy", strings.Replace(site.Policy, "form-action 'self'; ", "", 1))
	return v.ShowAlone("Connect an app", consentPage(v.R.URL.RequestURI(), v.Me.Email, request, start, places))
}

func allow(v *site.Visit) error {
	request, err := v.Site.OAuth.Read(v, v.R.URL.Query())
	if err != nil {
		return err
	}
	if err := v.Permits(createKey); err != nil {
		return err
	}
	apply, err := terms(v)
	if err != nil {
		return err
	}
	var agentID, address string
	err = v.Write(func(tx *store.Tx) (err error) {
		if agentID, address, err = v.Site.OAuth.Allow(v, tx, v.Who, request, v.Text("takeOver")); err != nil {
			return err
		}
		return apply(tx, agentID)
	})
	if err != nil {
		return err
	}
	v.W.Header().Set("Location", address)
	v.W.WriteHeader(http.StatusSeeOther)
	return nil
}
