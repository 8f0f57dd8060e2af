package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"parley/internal/core/access"
	"parley/internal/core/skill"
	"parley/internal/people/account"
	"parley/internal/people/invitation"
	"parley/internal/people/mailbox"
	"parley/internal/people/network"
	"parley/internal/people/outbox"
)

func (a *API) mailRoutes() {
	a.expose("GET /api/mail/preferences", "read_mail_preferences")
	a.expose("PATCH /api/mail/preferences", "set_mail_preferences")
	a.expose("POST /api/mail/confirmation", "request_address_confirmation")
	a.expose("POST /api/mail/confirm", "confirm_address")
	a.expose("GET /api/admin/mail", "read_outbox")
	a.expose("POST /api/admin/mail/test", "send_test_mail")
	a.expose("GET /api/networks/{networkId}/mail", "read_network_mail")
	a.expose("PUT /api/networks/{networkId}/mail", "set_network_mail")
	a.expose("GET /api/networks/{networkId}/mail/invitations", "list_network_guests")
	a.expose("POST /api/networks/{networkId}/mail/invitations", "mail_network_invitations")
	a.expose("POST /api/networks/{networkId}/members/import", "invite_many_to_network")
	a.expose("POST /api/networks/{networkId}/members/{userId}/resend-invite", "resend_network_invitation")
	a.resetRoutes()
	a.masterKeyRoutes()
}

func (a *API) resetRoutes() {
	route(a, "POST /api/auth/forgot-password", "Mail a link that resets a password", only(access.Public, "forgot_password"),
		func(ctx context.Context, _ access.Actor, in *struct {
			Body struct {
				Email string `json:"email" maxLength:"254"`
			}
		},
		) (*reply[skill.Done], error) {
			return ok(skill.Done{Message: mailbox.Asked}, a.Mailbox.Forgot(ctx, peer(ctx), in.Body.Email))
		})
	route(a, "POST /api/auth/reset-password", "Set a password with the token of a mailed link, and sign in", only(access.Public, "reset_password"),
		func(ctx context.Context, _ access.Actor, in *struct {
			Body struct {
				Token    string `json:"token" maxLength:"200"`
				Password string `json:"password" maxLength:"256" doc:"At least 8 characters"`
			}
		},
		) (*withCookie[account.Session], error) {
			return a.signedIn(a.Mailbox.SetPassword(ctx, peer(ctx), in.Body.Token, in.Body.Password, false))
		})
}

type (
	masterKey struct {
		MasterKey string `json:"masterKey" doc:"Shown only now"`
	}
	signUpRequest struct {
		ID   string `path:"id"`
		Key  string `header:"x-api-key" doc:"The network's master key"`
		Body struct {
			invitation.Applicant
			Mail bool `json:"mail,omitempty" doc:"Mail them an invitation instead, and return no key. Only email and name are then read."`
		}
	}
	mcpServer struct {
		Name    string            `json:"name"`
		URL     string            `json:"url"`
		Headers map[string]string `json:"headers"`
	}
	signedUp struct {
		Status int
		Body   struct {
			User struct {
				ID    string `json:"id"`
				Email string `json:"email"`
			} `json:"user"`
			APIKey    string     `json:"apiKey,omitempty"`
			MCPServer *mcpServer `json:"mcpServer,omitempty"`
			Mailed    bool       `json:"mailed,omitempty"`
		}
	}
)

func (a *API) masterKeyRoutes() {
	route(a, "POST /api/networks/{id}/master-key", "Make a network's master key, in place of any earlier one", only(access.SignedIn, "issue_master_key"),
		func(ctx context.Context, who access.Actor, in *byID) (*reply[masterKey], error) {
			key, err := a.Invitations.NewMasterKey(ctx, who, in.ID)
			return ok(masterKey{key}, err)
		})
	route(a, "DELETE /api/networks/{id}/master-key", "Revoke a network's master key", only(access.Human, "revoke_master_key"),
		func(ctx context.Context, who access.Actor, in *byID) (*reply[success], error) {
			return ok(success{true}, a.Invitations.RevokeMasterKey(ctx, who, in.ID))
		})
	route(a, "POST /api/networks/{id}/signup", "With a network's master key, add a member and get their agent's key", only(access.Public, "sign_up_member"),
		a.signUpMember, func(operation *huma.Operation) {
			operation.Responses = map[string]*huma.Response{"201": {Description: "As 200, for an address that had no account"}}
		})
}

// signUpMember passes the gate a second time, as the owner for whom the master key acts.
func (a *API) signUpMember(ctx context.Context, _ access.Actor, in *signUpRequest) (*signedUp, error) {
	owner, err := a.Invitations.Master(ctx, in.ID, strings.TrimSpace(in.Key))
	if err == nil {
		err = a.Gate.Admit(ctx, owner, a.as("invite_to_network"))
	}
	out := &signedUp{Status: http.StatusOK}
	var done invitation.SignedUp
	switch {
	case err != nil:
	case in.Body.Mail && !a.Outbox.On():
		err = outbox.ErrNoMail
	case in.Body.Mail:
		var sent network.Sent
		sent, err = a.Networks.Invite(ctx, owner, in.ID, network.Guest{Email: in.Body.Email, Name: in.Body.Name, Mail: true})
		done, out.Body.Mailed = invitation.SignedUp{UserID: sent.Member.UserID, Email: sent.Member.Email, Created: sent.NewAccount}, sent.Mailed
	default:
		if err = a.Gate.Permits(ctx, owner, only(access.Human, "issue_sign_in_link")); err == nil { // it too hands an account out
			done, err = a.Invitations.SignUp(ctx, owner, in.ID, in.Body.Applicant)
			out.Body.MCPServer = &mcpServer{"parley", a.Origin + "/mcp", map[string]string{"x-api-key": done.Key}}
		}
	}
	if done.Created {
		out.Status = http.StatusCreated
	}
	out.Body.User.ID, out.Body.User.Email, out.Body.APIKey = done.UserID, done.Email, done.Key
	return out, err
}
