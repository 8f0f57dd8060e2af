package outbox

import (
	"context"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/outbox/internal/query"
)

// Topic is something that a person can turn off.
type Topic string

const (
	Introductions Topic = "introductions"
	Digest        Topic = "digest"
	Invitations   Topic = "invitations"
)

// Preferences say what a person wants by mail.
type Preferences struct {
	Introductions bool `json:"introductions" doc:"The same as notificationPreferences.connectionUpdates"`
	Digest        bool `json:"digest" doc:"The same as notificationPreferences.weeklyNewsletter"`
	Invitations   bool `json:"invitations"`
}

// Wants reports whether a topic is on.
func (p Preferences) Wants(topic Topic) bool {
	return topic == Introductions && p.Introductions || topic == Digest && p.Digest || topic == Invitations && p.Invitations
}

// Choice changes the preferences that it sets.
type Choice struct {
	Introductions *bool `json:"introductions,omitempty" doc:"A mail for each new introduction, and when both have said yes"`
	Digest        *bool `json:"digest,omitempty" doc:"A weekly mail of what waits for you"`
	Invitations   *bool `json:"invitations,omitempty" doc:"A mail when a network invites you"`
}

func preferencesOf(ctx context.Context, from store.Querier, user account.User) (Preferences, error) {
	refuses, err := query.New(from).RefusesInvitations(ctx, user.ID)
	return Preferences{user.NotificationPreferences.ConnectionUpdates, user.NotificationPreferences.WeeklyNewsletter, !refuses}, err
}

// Preferences returns those of who's person.
func (s *Service) Preferences(ctx context.Context, who access.Actor) (Preferences, error) {
	user, err := s.Accounts.Me(ctx, who)
	if err != nil {
		return Preferences{}, err
	}
	return preferencesOf(ctx, s.DB.Read(), user)
}

func (s *Service) choose(ctx context.Context, who access.Actor, choice Choice) (Preferences, error) {
	return store.Returning(ctx, s.DB, func(tx *store.Tx) (now Preferences, err error) {
		if err := account.Lock(ctx, tx, who.Person); err != nil {
			return now, err
		}
		user, err := account.Details(ctx, tx, who.Person)
		if err != nil {
			return now, err
		}
		if choice.Introductions != nil {
			user.NotificationPreferences.ConnectionUpdates = *choice.Introductions
		}
		if choice.Digest != nil {
			user.NotificationPreferences.WeeklyNewsletter = *choice.Digest
		}
		if choice.Invitations != nil && *choice.Invitations {
			err = query.New(tx).AllowInvitations(ctx, user.ID)
		} else if choice.Invitations != nil {
			err = query.New(tx).RefuseInvitations(ctx, user.ID)
		}
		if err == nil {
			err = s.Accounts.SetDetails(ctx, tx, who, user.ID, user.Settings)
		}
		if err != nil {
			return now, err
		}
		return preferencesOf(ctx, tx, user)
	})
}

// An unsubscribe token is its person and topic, sealed: it takes no row, and never runs out.
const unsubscribeRow = "unsubscribe"

var toPath, fromPath = strings.NewReplacer("+", "-", "/", "_"), strings.NewReplacer("-", "+", "_", "/")

func (s *Service) unsubscribeToken(userID string, topic Topic) (string, error) {
	sealed, err := s.Vault.Seal(unsubscribeRow, []byte(userID+" "+string(topic)))
	return toPath.Replace(sealed), err
}

var errBadToken = fault.New(fault.Gone, "This link is cut short, or its account is gone. You can also choose your mails under Settings, Mail.")

// Subscription returns whose and which topic an unsubscribe token is for. It changes nothing.
func (s *Service) Subscription(ctx context.Context, token string) (who access.Actor, topic Topic, err error) {
	plain, err := s.Vault.Open(unsubscribeRow, fromPath.Replace(token))
	if err != nil {
		return who, "", errBadToken
	}
	id, name, _ := strings.Cut(string(plain), " ")
	if _, err = account.Details(ctx, s.DB.Read(), id); fault.Is(err, fault.NotFound) {
		err = errBadToken
	}
	return access.Person(id), Topic(name), err
}

// Unsubscribe turns off the topic of a token, or all of them. It can turn nothing on.
func (s *Service) Unsubscribe(ctx context.Context, token string, all bool) (Topic, error) {
	who, topic, err := s.Subscription(ctx, token)
	if err != nil {
		return "", err
	}
	off := func(this Topic) *bool {
		if all || this == topic {
			return new(false)
		}
		return nil
	}
	_, err = s.choose(ctx, who, Choice{off(Introductions), off(Digest), off(Invitations)})
	return topic, err
}

// Skills returns a person's preferences, and an admin's view of the outbox.
func (s *Service) Skills() []*skill.Skill {
	own := access.Holding(access.Identity)
	own.Unscoped = true
	return []*skill.Skill{
		skill.Define(skill.Definition{Name: "read_mail_preferences", Description: "Show which mails you get.", Needs: own},
			func(ctx context.Context, who access.Actor, _ struct{}) (Preferences, error) {
				return s.Preferences(ctx, who)
			}),
		skill.Define(skill.Definition{
			Name: "set_mail_preferences", Description: "Turn the mails of introductions, the weekly digest or invitations on or off.",
			Needs: own, Autonomy: access.AutoWithinPolicy,
		}.Saying("Change which mails you get"), s.choose),
		skill.Define(skill.Definition{
			Name: "read_outbox", Description: "Count this server's mails, and list the latest that met trouble. For admins.", Needs: access.Human, Unlisted: true,
		}, func(ctx context.Context, who access.Actor, _ struct{}) (Report, error) { return s.Report(ctx, who) }),
		skill.Define(skill.Definition{
			Name: "send_test_mail", Description: "Send a mail to your own address. For admins.", Needs: access.Human, Autonomy: access.ManualOnly, Unlisted: true,
		}, func(ctx context.Context, who access.Actor, _ struct{}) (skill.Done, error) {
			return skill.Done{Message: "A test mail is on its way."}, s.sendTest(ctx, who)
		}),
	}
}
