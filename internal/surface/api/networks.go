package api

import (
	"context"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/skill"
	"parley/internal/people/network"
)

type (
	wireNetwork struct {
		ID          string       `json:"id"`
		Key         *string      `json:"key" doc:"Always null: a network is known by its id"`
		Title       string       `json:"title"`
		Prompt      string       `json:"prompt"`
		ImageURL    string       `json:"imageUrl"`
		Personal    bool         `json:"isPersonal"`
		Role        network.Role `json:"role,omitempty"`
		MemberCount int          `json:"memberCount"`
		Count       struct {
			Members int `json:"members"`
		} `json:"_count"`
		Permissions struct {
			Policy network.Policy  `json:"joinPolicy"`
			Link   *invitationLink `json:"invitationLink,omitempty"`
		} `json:"permissions"`
		Owner        network.Person `json:"user"`
		Cap          int            `json:"introductionCap"`
		AutoAssign   bool           `json:"autoAssign"`
		MemberPrompt string         `json:"memberPrompt"`
		CreatedAt    time.Time      `json:"createdAt"`
	}
	invitationLink struct {
		Code string `json:"code"`
	}
	oneNetwork struct {
		Network wireNetwork `json:"network"`
	}
	networkList struct {
		Networks []wireNetwork `json:"networks"`
	}
)

func networkOnWire(v network.View) wireNetwork {
	n := wireNetwork{
		ID: v.ID, Title: v.Title, Prompt: v.Prompt, ImageURL: v.ImageURL, Personal: v.Personal, Role: v.Role, MemberCount: v.MemberCount,
		Owner: v.Owner, Cap: v.Cap, AutoAssign: v.AutoAssign, MemberPrompt: v.MemberPrompt, CreatedAt: v.CreatedAt,
	}
	n.Count.Members, n.Permissions.Policy = v.MemberCount, v.Policy
	if v.LinkCode != "" {
		n.Permissions.Link = &invitationLink{v.LinkCode}
	}
	return n
}

func networkReply(v network.View, err error) (*reply[oneNetwork], error) {
	return ok(oneNetwork{networkOnWire(v)}, err)
}

func networksReply(views []network.View, err error) (*reply[networkList], error) {
	list := make([]wireNetwork, len(views))
	for i, v := range views {
		list[i] = networkOnWire(v)
	}
	return ok(networkList{list}, err)
}

func (a *API) networkRoutes() {
	route(a, "GET /api/networks", "List your networks", a.as("read_networks"),
		func(ctx context.Context, who access.Actor, _ *struct{}) (*reply[networkList], error) {
			return networksReply(a.Networks.Mine(ctx, who))
		})
	route(a, "GET /api/networks/discovery/public", "List the open networks that you have not joined", a.as("read_networks"),
		func(ctx context.Context, who access.Actor, _ *struct{}) (*reply[networkList], error) {
			return networksReply(a.Networks.Public(ctx, who))
		})
	route(a, "GET /api/networks/{id}", "Read a network", a.as("read_networks"),
		func(ctx context.Context, who access.Actor, in *byID) (*reply[oneNetwork], error) {
			return networkReply(a.Networks.Get(ctx, who, in.ID))
		})
	route(a, "POST /api/networks", "Create a network", a.as("create_network"),
		func(ctx context.Context, who access.Actor, in *struct{ Body network.Draft }) (*reply[oneNetwork], error) {
			made, err := skill.Invoke[network.Creation](ctx, a.Gate, who, "create_network", in.Body)
			return networkReply(made.View, err)
		})
	update := func(ctx context.Context, who access.Actor, in *toID[network.Settings]) (*reply[oneNetwork], error) {
		return networkReply(a.updateNetwork(ctx, who, in.ID, in.Body))
	}
	route(a, "PUT /api/networks/{id}", "Change a network", a.as("update_network"), update)
	route(a, "PATCH /api/networks/{id}/permissions", "Change who may join a network", a.as("update_network"), update)
	route(a, "PATCH /api/networks/{id}/regenerate-invitation", "Replace a network's link code", a.as("rotate_network_code"),
		func(ctx context.Context, who access.Actor, in *byID) (*reply[oneNetwork], error) {
			return networkReply(skill.Invoke[network.View](ctx, a.Gate, who, "rotate_network_code", network.Target{NetworkID: in.ID}))
		})
	route(a, "DELETE /api/networks/{id}", "Delete a network", a.as("delete_network"), a.deleteNetwork)

	a.joinRoutes()
	a.memberRoutes()
	a.networkRequestRoutes()
}

func (a *API) updateNetwork(ctx context.Context, who access.Actor, id string, settings network.Settings) (network.View, error) {
	in := network.UpdateInput{Target: network.Target{NetworkID: id}, Settings: settings}
	update, err := skill.Invoke[network.Update](ctx, a.Gate, who, "update_network", in)
	return update.Network, err
}

func (a *API) deleteNetwork(ctx context.Context, who access.Actor, in *byID) (*reply[success], error) {
	_, err := skill.Invoke[skill.Done](ctx, a.Gate, who, "delete_network", network.Target{NetworkID: in.ID})
	return ok(success{true}, err)
}

func (a *API) removeMember(ctx context.Context, who access.Actor, id, userID string) (*reply[success], error) {
	in := network.RemoveInput{Target: network.Target{NetworkID: id}, UserID: userID}
	_, err := skill.Invoke[network.Removal](ctx, a.Gate, who, "delete_network_membership", in)
	return ok(success{true}, err)
}

// joinRoutes are what people do about their own membership.
func (a *API) joinRoutes() {
	type invitationList struct {
		Invitations []network.Invitation `json:"invitations"`
	}
	join := func(ctx context.Context, who access.Actor, entry network.Entry) (*reply[oneNetwork], error) {
		joining, err := skill.Invoke[network.Joining](ctx, a.Gate, who, "create_network_membership", network.JoinInput{Entry: entry})
		return networkReply(joining.Network, err)
	}
	route(a, "POST /api/networks/{id}/join", "Join a network that is open, or that invited you", a.as("create_network_membership"),
		func(ctx context.Context, who access.Actor, in *toID[network.Sharing]) (*reply[oneNetwork], error) {
			return join(ctx, who, network.Entry{NetworkID: in.ID, Sharing: in.Body})
		})
	route(a, "POST /api/networks/join", "Join a network by its link code", a.as("create_network_membership"),
		func(ctx context.Context, who access.Actor, in *struct{ Body network.Entry }) (*reply[oneNetwork], error) {
			return join(ctx, who, in.Body)
		})
	route(a, "PATCH /api/networks/{id}/sharing", "Change what you share in a network", a.as("set_network_sharing"),
		func(ctx context.Context, who access.Actor, in *toID[network.Sharing]) (*reply[oneNetwork], error) {
			change := network.SharingInput{Target: network.Target{NetworkID: in.ID}, Sharing: in.Body}
			return networkReply(skill.Invoke[network.View](ctx, a.Gate, who, "set_network_sharing", change))
		})
	route(a, "POST /api/networks/{id}/leave", "Leave a network", a.as("delete_network_membership"),
		func(ctx context.Context, who access.Actor, in *byID) (*reply[success], error) {
			return a.removeMember(ctx, who, in.ID, who.Person)
		})
	route(a, "GET /api/networks/invitations", "List the invitations that wait for you", a.as("read_networks"),
		func(ctx context.Context, who access.Actor, _ *struct{}) (*reply[invitationList], error) {
			invitations, err := a.Networks.Invitations(ctx, who)
			return ok(invitationList{invitations}, err)
		})
	route(a, "POST /api/networks/{id}/decline", "Decline an invitation", a.as("decline_network_invitation"),
		func(ctx context.Context, who access.Actor, in *byID) (*reply[success], error) {
			_, err := skill.Invoke[network.Removal](ctx, a.Gate, who, "decline_network_invitation", network.Target{NetworkID: in.ID})
			return ok(success{true}, err)
		})
}

// networkRequestRoutes serve clients that ask for a network to be made. Anyone
// may make one, so a request is the network itself, approved at once.
func (a *API) networkRequestRoutes() {
	type (
		networkRequest struct {
			ID     string `json:"id"`
			Title  string `json:"title"`
			Status string `json:"status" enum:"approved"`
		}
		oneNetworkRequest struct {
			Request networkRequest `json:"request"`
		}
		networkRequestList struct {
			Requests  []networkRequest `json:"requests"`
			CanReview bool             `json:"canReview"`
		}
		networkRequestBody struct {
			Name     string         `json:"name" minLength:"1" maxLength:"200"`
			Purpose  *string        `json:"purpose,omitempty" maxLength:"4000"`
			Policy   network.Policy `json:"joinPolicy,omitempty" enum:"anyone,invite_only"`
			ImageURL *string        `json:"imageUrl,omitempty" maxLength:"2000"`
		}
	)
	approved := func(v network.View, err error) (*reply[oneNetworkRequest], error) {
		return ok(oneNetworkRequest{networkRequest{v.ID, v.Title, "approved"}}, err)
	}
	route(a, "GET /api/network-requests", "List the requests that wait, of which there are never any", a.as("read_networks"),
		func(context.Context, access.Actor, *struct{}) (*reply[networkRequestList], error) {
			return ok(networkRequestList{Requests: []networkRequest{}}, nil)
		})
	route(a, "POST /api/network-requests", "Ask for a network, which is created at once", a.as("create_network"),
		func(ctx context.Context, who access.Actor, in *struct{ Body networkRequestBody }) (*reply[oneNetworkRequest], error) {
			draft := network.Draft{Title: in.Body.Name, Policy: in.Body.Policy}
			if in.Body.Purpose != nil {
				draft.Prompt = *in.Body.Purpose
			}
			if in.Body.ImageURL != nil {
				draft.ImageURL = *in.Body.ImageURL
			}
			made, err := skill.Invoke[network.Creation](ctx, a.Gate, who, "create_network", draft)
			return approved(made.View, err)
		})
	route(a, "PATCH /api/network-requests/{id}", "Change the network that a request created", a.as("update_network"),
		func(ctx context.Context, who access.Actor, in *struct {
			ID   string `path:"id"`
			Body networkRequestBody
		},
		) (*reply[oneNetworkRequest], error) {
			return approved(a.updateNetwork(ctx, who, in.ID,
				network.Settings{Title: &in.Body.Name, Prompt: in.Body.Purpose, Policy: in.Body.Policy, ImageURL: in.Body.ImageURL}))
		})
	route(a, "DELETE /api/network-requests/{id}", "Delete the network that a request created", a.as("delete_network"), a.deleteNetwork)
}
