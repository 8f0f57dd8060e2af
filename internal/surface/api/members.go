package api

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"parley/internal/core/access"
	"parley/internal/core/skill"
	"parley/internal/people/network"
)

type (
	wireMember struct {
		ID          string         `json:"id"`
		UserID      string         `json:"userId"`
		Name        string         `json:"name"`
		Email       string         `json:"email"`
		Avatar      string         `json:"avatar"`
		Permissions []network.Role `json:"permissions"`
		Invited     bool           `json:"invited" doc:"They have yet to join"`
		CreatedAt   time.Time      `json:"createdAt"`
	}
	memberList struct {
		Members []wireMember `json:"members"`
		Invited []wireMember `json:"invited"`
	}
	oneMember struct {
		Member  wireMember `json:"member"`
		Message string     `json:"message"`
	}
	signInToken struct {
		Token string `json:"token" doc:"For POST /api/auth/claim"`
	}
	byMember struct {
		ID     string `path:"id"`
		UserID string `path:"userId"`
	}
)

func membersOnWire(members ...network.Member) []wireMember {
	list := make([]wireMember, len(members))
	for i, m := range members {
		list[i] = wireMember{m.UserID, m.UserID, m.Name, m.Email, m.Avatar, m.Permissions, m.Invited, m.JoinedAt}
	}
	return list
}

func memberReply(member network.Member, err error) (*reply[oneMember], error) {
	message := "They are a member."
	if member.Invited {
		message = "They are invited, and become a member when they join."
	}
	return ok(oneMember{membersOnWire(member)[0], message}, err)
}

func networkRole(permissions []string) network.Role {
	if slices.Contains(permissions, string(network.RoleOwner)) {
		return network.RoleOwner
	}
	return network.RoleMember
}

// memberRoutes are what people do about the membership of others.
func (a *API) memberRoutes() {
	type foundUsers struct {
		Users []network.Found `json:"users"`
	}
	route(a, "GET /api/networks/{id}/members", "List the members and invitees of a network that you own",
		only(access.Holding(access.Networks), "list_network_members"),
		func(ctx context.Context, who access.Actor, in *byID) (*reply[memberList], error) {
			members, invited, err := a.Networks.Roll(ctx, who, in.ID)
			return ok(memberList{membersOnWire(members...), membersOnWire(invited...)}, err)
		})
	route(a, "GET /api/networks/search-users", "Find people to invite, by name or by their whole address",
		only(access.Holding(access.Networks), "search_users"),
		func(ctx context.Context, who access.Actor, in *struct {
			Text      string `query:"q" maxLength:"254"`
			NetworkID string `query:"networkId" maxLength:"100" doc:"Leave out its members"`
		},
		) (*reply[foundUsers], error) {
			found, err := a.Networks.Search(ctx, who, in.Text, in.NetworkID)
			return ok(foundUsers{found}, err)
		})
	route(a, "POST /api/networks/{id}/members", "Invite a user", a.as("invite_to_network"),
		func(ctx context.Context, who access.Actor, in *struct {
			ID   string `path:"id"`
			Body struct {
				UserID      string   `json:"userId" minLength:"1" maxLength:"100"`
				Permissions []string `json:"permissions,omitempty" maxItems:"2" enum:"owner,member"`
			}
		},
		) (*reply[oneMember], error) {
			sent, err := a.invite(ctx, who, in.ID, network.Guest{UserID: in.Body.UserID, Role: networkRole(in.Body.Permissions)})
			return memberReply(sent.Member, err)
		})
	route(a, "PATCH /api/networks/{id}/members/{userId}", "Make someone an owner, or a plain member", a.as("set_network_role"),
		func(ctx context.Context, who access.Actor, in *struct {
			ID     string `path:"id"`
			UserID string `path:"userId"`
			Body   struct {
				Permissions []string `json:"permissions" minItems:"1" maxItems:"2" enum:"owner,member"`
			}
		},
		) (*reply[oneMember], error) {
			change := network.RoleInput{Target: network.Target{NetworkID: in.ID}, UserID: in.UserID, Role: networkRole(in.Body.Permissions)}
			return memberReply(skill.Invoke[network.Member](ctx, a.Gate, who, "set_network_role", change))
		})
	route(a, "DELETE /api/networks/{id}/members/{userId}", "Remove a member, or withdraw an invitation", a.as("delete_network_membership"),
		func(ctx context.Context, who access.Actor, in *byMember) (*reply[success], error) {
			return a.removeMember(ctx, who, in.ID, in.UserID)
		})
	route(a, "POST /api/networks/{id}/members/{userId}/sign-in-link", "Get the token with which a member claims their account",
		only(access.Human, "issue_sign_in_link"),
		func(ctx context.Context, who access.Actor, in *byMember) (*reply[signInToken], error) {
			token, err := a.Networks.SignInLink(ctx, who, in.ID, in.UserID)
			return ok(signInToken{token}, err)
		})
	route(a, "POST /api/networks/{id}/members/invite", "Invite someone by email", a.as("invite_to_network"), a.inviteByEmail,
		func(operation *huma.Operation) {
			operation.Responses = map[string]*huma.Response{"201": {Description: "As 200, for an address that had no account"}}
		})
}

func (a *API) invite(ctx context.Context, who access.Actor, id string, guest network.Guest) (network.Sent, error) {
	return skill.Invoke[network.Sent](ctx, a.Gate, who, "invite_to_network", network.InviteInput{Target: network.Target{NetworkID: id}, Guest: guest})
}

type (
	emailInvitation struct {
		Email string `json:"email" minLength:"3" maxLength:"254"`
		Name  string `json:"name,omitempty" maxLength:"200"`
	}
	emailInvited struct {
		Status int
		Body   struct {
			User struct {
				ID    string `json:"id"`
				Email string `json:"email"`
			} `json:"user"`
			Created          bool `json:"created"`
			AlreadyMember    bool `json:"alreadyMember"`
			AgentProvisioned bool `json:"agentProvisioned" doc:"Their mail holds an agent key, which is never returned here"`
			Mailed           bool `json:"mailed"`
		}
	}
)

func (a *API) inviteByEmail(ctx context.Context, who access.Actor, in *toID[emailInvitation]) (*emailInvited, error) {
	sent, err := a.invite(ctx, who, in.ID, network.Guest{Email: in.Body.Email, Name: in.Body.Name, Mail: true})
	out := &emailInvited{Status: http.StatusOK}
	if sent.NewAccount {
		out.Status = http.StatusCreated
	}
	out.Body.User.ID, out.Body.User.Email = sent.Member.UserID, sent.Member.Email
	out.Body.Created, out.Body.AlreadyMember = sent.NewAccount, !sent.Member.Invited
	out.Body.AgentProvisioned, out.Body.Mailed = sent.Keyed, sent.Mailed
	return out, err
}
