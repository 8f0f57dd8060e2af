package api

import (
	"context"
	"crypto/subtle"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"parley/internal/assistant/channel"
	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/surface/channel/imessage"
	"parley/internal/surface/wire"
)

// internalRoutes are for an agent runtime that the operator runs beside Parley.
func (a *API) internalRoutes() {
	if a.Messaging.InternalSecret == "" {
		return
	}
	type (
		byUser struct {
			UserID string `query:"userId" required:"true" maxLength:"100"`
		}
		byPhone struct {
			PhoneNumber string `query:"phoneNumber" required:"true" maxLength:"320"`
		}
		byMember struct {
			TeamID string `query:"teamId" required:"true" maxLength:"100"`
			UserID string `query:"userId" required:"true" maxLength:"100"`
		}
		slackCode struct {
			Code     string `json:"code" maxLength:"100"`
			TeamID   string `json:"slackTeamId" pattern:"^\\w{1,100}$"`
			UserID   string `json:"slackUserId" pattern:"^\\w{1,100}$"`
			UserName string `json:"slackUserName,omitempty" maxLength:"200"`
		}
		identity struct {
			UserID      string `json:"userId"`
			Name        string `json:"name"`
			Email       string `json:"email"`
			Bio         string `json:"bio"`
			Timezone    string `json:"timezone"`
			PhoneNumber string `json:"phoneNumber,omitempty"`
		}
		identified struct {
			Profile identity `json:"profile"`
		}
		knownAddress struct {
			AppUserID   string    `json:"appUserId"`
			LinkedAt    time.Time `json:"linkedAt"`
			PhoneNumber string    `json:"phoneNumber,omitempty"`
			TeamID      string    `json:"slackTeamId,omitempty"`
			UserID      string    `json:"slackUserId,omitempty"`
		}
		resolved struct {
			Link *knownAddress `json:"link" doc:"null if the address is not linked"`
		}
		consumed struct {
			OK        bool   `json:"ok"`
			AppUserID string `json:"appUserId,omitempty"`
			Reason    string `json:"reason,omitempty" enum:"invalid"`
			Message   string `json:"message,omitempty"`
		}
	)
	resolve := func(ctx context.Context, who access.Actor, name, address string, known knownAddress) (*reply[resolved], error) {
		link, err := a.Channels.Find(ctx, who, name, address)
		if fault.Is(err, fault.NotFound) {
			return ok(resolved{}, nil)
		}
		known.AppUserID, known.LinkedAt = link.UserID, link.CreatedAt
		return ok(resolved{&known}, err)
	}
	guard := only(access.Need{}, "internal")

	route(a, "GET /api/internal/profile", "Read who a person is", guard,
		func(ctx context.Context, _ access.Actor, in *byUser) (*reply[identified], error) {
			user, err := account.Details(ctx, a.Gate.DB.Read(), in.UserID)
			if err != nil {
				return nil, err
			}
			profile := identity{UserID: user.ID, Name: user.Name, Email: user.Email, Bio: user.Bio, Timezone: user.Timezone}
			links, err := a.Channels.Links(ctx, access.Person(user.ID))
			if i := slices.IndexFunc(links, func(l channel.Link) bool { return l.Channel == imessage.Name && !strings.Contains(l.Address, "@") }); i >= 0 {
				profile.PhoneNumber = links[i].Address
			}
			return ok(identified{profile}, err)
		}, a.bySecret)
	route(a, "GET /api/internal/phone/link", "Find whose a phone number is", guard,
		func(ctx context.Context, who access.Actor, in *byPhone) (*reply[resolved], error) {
			address := imessage.Address(in.PhoneNumber)
			return resolve(ctx, who, imessage.Name, address, knownAddress{PhoneNumber: address})
		}, a.bySecret)
	route(a, "GET /api/internal/slack/link/member", "Find who a member of Slack is", guard,
		func(ctx context.Context, who access.Actor, in *byMember) (*reply[resolved], error) {
			return resolve(ctx, who, "slack", channel.SlackAddress(in.TeamID, in.UserID), knownAddress{TeamID: in.TeamID, UserID: in.UserID})
		}, a.bySecret)
	route(a, "POST /api/internal/slack/link/consume", "Link a member of Slack by their code", guard,
		func(ctx context.Context, who access.Actor, in *struct{ Body slackCode }) (*reply[consumed], error) {
			link, err := a.Channels.Consume(ctx, who, "slack", channel.SlackAddress(in.Body.TeamID, in.Body.UserID), in.Body.UserName, in.Body.Code)
			if fault.Is(err, fault.Invalid) || fault.Is(err, fault.Conflict) {
				return ok(consumed{Reason: "invalid", Message: err.Error()}, nil)
			}
			return ok(consumed{OK: true, AppUserID: link.UserID}, err)
		}, a.bySecret)
}

// bySecret is the option for a route whose caller is the operator, known by the internal secret alone.
func (a *API) bySecret(operation *huma.Operation) {
	// Digests have one length, so the time taken does not give the secret's away either.
	want := []byte(store.HashSecret(a.Messaging.InternalSecret))
	operation.Security = []map[string][]string{{"session": {}}}
	operation.Middlewares = huma.Middlewares{func(c huma.Context, next func(huma.Context)) {
		r, w := humago.Unwrap(c)
		refusal := &wire.Refusal{Status: http.StatusUnauthorized, Message: "Send the internal API's secret as a bearer token."}
		if subtle.ConstantTimeCompare([]byte(store.HashSecret(wire.Bearer(r))), want) == 1 {
			refusal = a.readyBody(w, r)
		}
		if refusal != nil {
			refusal.Write(w)
			return
		}
		next(huma.WithValue(c, callerKey{}, access.System))
	}}
}
