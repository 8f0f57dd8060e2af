package intent

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/discovery/intent/internal/query"
)

// Skills returns the intent tools, and the unlisted skill of a route.
func (s *Service) Skills() []*skill.Skill {
	reads := func(name, description string) skill.Definition {
		return skill.Definition{Name: name, Description: description, Needs: access.Anyone}
	}
	writes := func(name, description string) skill.Definition {
		return skill.Definition{Name: name, Description: description, Needs: access.Holding(access.Intents), Autonomy: access.AutoWithinPolicy}
	}
	confirm := writes("confirm_intent", "Make a proposal an intent.")
	confirm.Unlisted = true
	confirm.Phrase = func(arguments map[string]any) string {
		delete(arguments, "description") // it can only repeat the proposal
		return "Post the proposed intent {proposalId}"
	}
	return []*skill.Skill{
		skill.Define(reads("read_intents", "With no arguments, list your active intents. With networkId or userId, list what other members share."), s.Read),
		skill.Define(reads("search_intents", "Find your own active and paused intents by the words of a query, or its meaning."), s.search),
		skill.Define(reads("read_intent_indexes", "List the networks that intents are shared in: one of yours, all of yours, or those of a network."), s.readLinks),
		skill.Define(writes("create_intent", "Say what your person seeks or offers, and matching starts by itself. "+
			`One text may hold several intents. "I no longer need X" closes one. A text that is too general is refused with needsClarification.`).
			Saying("Post the intent {description}"), s.Create),
		skill.Define(confirm, s.Confirm),
		skill.Define(writes("update_intent", "Replace an intent's text, correct its side, turn incognito on or off, or set how many people it has room for.").Saying("Change the intent {intentId}"),
			func(ctx context.Context, who access.Actor, in Edit) (edited, error) {
				v, err := s.Update(ctx, who, in)
				return edited{v.ID, v}, err
			}),
		skill.Define(writes("set_intent_status", "Pause an intent, which keeps its introductions and starts no new ones, or resume it.").
			Saying("Set the intent {intentId} to {status}"), s.SetStatus),
		skill.Define(writes("fulfil_intent", "End an intent that has been met. Its open introductions expire.").
			Saying("Mark {intentId} as fulfilled"), s.Fulfil),
		skill.Define(writes("delete_intent", "Archive an intent. Its open introductions expire.").Saying("Archive {intentId}"), s.Archive),
		skill.Define(writes("create_intent_index", "Share one of your intents in a network that you have joined.").
			Saying("Share {intentId} in the network {networkId}"),
			func(ctx context.Context, who access.Actor, in Link) (map[string]bool, error) {
				changed, err := s.SetShared(ctx, who, in, true)
				return map[string]bool{"created": changed}, err
			}),
		skill.Define(writes("delete_intent_index", "Take one of your intents out of a network. Its open introductions there expire.").
			Saying("Take {intentId} out of the network {networkId}"),
			func(ctx context.Context, who access.Actor, in Link) (map[string]bool, error) {
				changed, err := s.SetShared(ctx, who, in, false)
				return map[string]bool{"deleted": changed}, err
			}),
	}
}

type (
	edited struct {
		IntentID string `json:"intentId"`
		View
	}
	linksInput struct {
		IntentID string `json:"intentId,omitempty" maxLength:"100" doc:"One of your own"`
		Filter
	}
	shownLink struct {
		IntentID  string `json:"intentId"`
		NetworkID string `json:"networkId"`
		Title     string `json:"intentTitle"`
		// Relevancy is how well it fitted the prompts when it was shared, or 1 if its person put it there.
		Relevancy float64 `json:"relevancyScore"`
		Reason    string  `json:"reason,omitempty" doc:"Why a model put it there. Only its own person gets it."`
	}
	links struct {
		Links []shownLink `json:"links"`
		Count int         `json:"count"`
		Mode  string      `json:"mode"`
	}
)

func (s *Service) readLinks(ctx context.Context, who access.Actor, in linksInput) (links, error) {
	var (
		found   = links{Links: []shownLink{}, Mode: "networks_for_intent"}
		listing = Listing{Intents: make([]View, 1)}
		err     error
	)
	if in.IntentID != "" {
		listing.Intents[0], err = get(ctx, s.DB.Read(), who, in.IntentID)
	} else {
		found.Mode = "intents_in_network"
		listing, err = s.Read(ctx, who, in.Filter)
	}
	if err != nil {
		return found, err
	}
	fits, err := s.fits(ctx, listing.Intents)
	for _, v := range listing.Intents {
		if v.Networks == nil && in.NetworkID != "" { // from a network's list, which does not say where else it is
			v.Networks = []string{in.NetworkID}
		}
		for _, id := range v.Networks {
			if in.NetworkID == "" || id == in.NetworkID {
				fit := fits[v.ID][id]
				if v.UserID != who.Person || who.Network != "" { // the model saw their other networks and intents
					fit.Reason = ""
				}
				found.Links = append(found.Links, shownLink{v.ID, id, v.Summary, fit.Score, fit.Reason})
			}
		}
	}
	found.Count = len(found.Links)
	return found, err
}

// fits returns those of the intents' assignments, by intent and network.
func (s *Service) fits(ctx context.Context, views []View) (map[string]map[string]Fit, error) {
	ids := make([]string, len(views))
	for i, v := range views {
		ids[i] = v.ID
	}
	rows, err := query.New(s.DB.Read()).ListScores(ctx, store.List(ids))
	fits := make(map[string]map[string]Fit, len(views))
	for _, row := range rows {
		if fits[row.IntentID] == nil {
			fits[row.IntentID] = map[string]Fit{}
		}
		fits[row.IntentID][row.NetworkID] = Fit{Score: row.Score, Reason: row.Reason}
	}
	return fits, err
}
