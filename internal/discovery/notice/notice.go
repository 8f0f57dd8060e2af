// Package notice mails people their introductions, once a network's organiser has said
// so. A mail is written from the view that its reader has of them, and from nothing else.
package notice

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/discovery/notice/internal/query"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/account"
	"parley/internal/people/mailbox"
	"parley/internal/people/network"
	"parley/internal/people/outbox"
)

// The kinds of mail.
const (
	introduction = "introduction"
	bothYes      = "both-yes"
	digest       = "digest"
)

// Switched is the event of a network's mail going "on" or off. Its subject is the network.
const Switched bus.Type = "network.mail_switched"

// Service decides who is told of what.
type Service struct {
	DB            *store.DB
	Bus           *bus.Bus
	Opportunities *opportunity.Service

	outbox *outbox.Service
}

func New(mails *outbox.Service) *Service {
	s := &Service{outbox: mails}
	one := outbox.Kind{Topic: outbox.Introductions, Wanted: s.current, Write: s.write}
	mails.Define(introduction, one)
	mails.Define(bothYes, one)
	mails.Define(digest, outbox.Kind{Topic: outbox.Digest, Wanted: s.newsworthy, Write: s.writeDigest})
	return s
}

// Setting is whether a network's introductions are mailed.
type Setting struct {
	network.Target
	On bool `json:"introductions" doc:"Mail members their new introductions, and a weekly digest"`
}

// Setting is for a network's owners.
func (s *Service) Setting(ctx context.Context, who access.Actor, in network.Target) (Setting, error) {
	v, err := network.Owned(ctx, s.DB.Read(), who, in.NetworkID)
	if err != nil {
		return Setting{}, err
	}
	on, err := query.New(s.DB.Read()).IsMailing(ctx, v.ID)
	return Setting{network.Target{NetworkID: v.ID}, on}, err
}

// set makes the first digest due at once, so that what already waits is told too.
func (s *Service) set(ctx context.Context, who access.Actor, in Setting) (Setting, error) {
	return store.Returning(ctx, s.DB, func(tx *store.Tx) (Setting, error) {
		v, err := network.Owned(ctx, tx, who, in.NetworkID)
		var changed int64
		switch {
		case err != nil:
		case !in.On:
			changed, err = query.New(tx).StopMailing(ctx, v.ID)
		case !s.outbox.On():
			err = outbox.ErrNoMail
		default:
			changed, err = query.New(tx).StartMailing(ctx, query.StartMailingParams{NetworkID: v.ID, DigestAt: tx.Now})
		}
		if err == nil && changed > 0 {
			_, err = s.Bus.Emit(ctx, tx, who, Switched, v.ID, bus.Detail{"on": strconv.FormatBool(in.On)})
		}
		return Setting{network.Target{NetworkID: v.ID}, in.On}, err
	})
}

// Skills returns the organiser's switch.
func (s *Service) Skills() []*skill.Skill {
	return []*skill.Skill{
		skill.Define(skill.Definition{
			Name: "read_network_mail", Description: "Show whether a network that you own mails its introductions.",
			Needs: access.Holding(access.Networks), Unlisted: true,
		}, s.Setting),
		skill.Define(skill.Definition{
			Name: "set_network_mail", Description: "Start or stop mailing the members of a network that you own their introductions.",
			Needs: access.Holding(access.Networks), Autonomy: access.ApproveBeforeExecution, Unlisted: true,
		}.Saying("Change whether the network {networkId} mails its members"), s.set),
	}
}

// OnMoved tells each person once that an introduction waits for them, and whoever said yes first that both have.
func (s *Service) OnMoved(ctx context.Context, tx *store.Tx, event bus.Event) error {
	found, err := opportunity.ByID(ctx, tx, []string{event.Subject})
	if err != nil || len(found) == 0 {
		return err
	}
	o, kind := found[0], introduction
	if on, err := query.New(tx).IsMailing(ctx, o.Network); err != nil || !on {
		return err
	}
	if o.Status == opportunity.Accepted {
		kind = bothYes
	}
	for _, id := range []string{o.Seeker, o.Provider} {
		if !o.VisibleTo(id) || id == event.ActorID {
			continue
		}
		// A row that has expired may be agreed on again, which is news.
		mail := outbox.Mail{Kind: kind, UserID: id, NetworkID: o.Network, SubjectID: o.ID, Once: fmt.Sprintln(kind, o.ID, id, o.AgreedAt)}
		if err := s.add(ctx, tx, mail); err != nil {
			return err
		}
	}
	return nil
}

// add leaves out someone on a roster whom its invitation has not reached. An address
// that nobody has vouched for may be a stranger's, and hears of few introductions a day.
func (s *Service) add(ctx context.Context, tx *store.Tx, mail outbox.Mail) error {
	user, err := account.Details(ctx, tx, mail.UserID)
	if err != nil {
		return err
	}
	if open, err := outbox.Open(ctx, tx, user, mail.NetworkID); err != nil || !open {
		return err
	}
	if !user.Vouched {
		if flooded, err := outbox.Flooded(ctx, tx, mail, 24*time.Hour); err != nil || flooded {
			return err
		}
	}
	return s.outbox.Add(ctx, tx, mail)
}

func (s *Service) current(ctx context.Context, from store.Querier, mail outbox.Mail, to account.User) (bool, error) {
	view, err := s.Opportunities.Get(ctx, access.Person(to.ID), mail.SubjectID)
	if fault.Is(err, fault.NotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	on, err := query.New(from).IsMailing(ctx, mail.NetworkID)
	return on && (mail.Kind == introduction && view.Awaited || mail.Kind == bothYes && view.Status == opportunity.Accepted), err
}

func (s *Service) write(ctx context.Context, tx *store.Tx, mail outbox.Mail, to account.User) (outbox.Letter, error) {
	view, err := s.Opportunities.Get(ctx, access.Person(to.ID), mail.SubjectID)
	if err != nil {
		return outbox.Letter{}, err
	}
	return address(ctx, tx, mail, to, outbox.Letter{Subject: view.Headline(), Parts: []outbox.Part{partOf(view)}})
}

func partOf(view opportunity.View) outbox.Part {
	if view.Status == opportunity.Accepted {
		return outbox.Part{Heading: view.Headline(), Text: "Your conversation is open.", Label: "Say hello", Path: "/chat/" + view.ConversationID}
	}
	return outbox.Part{Heading: view.Headline(), Text: view.Reason, Label: "Say yes, or pass", Path: "/o/" + view.ID}
}

// address fits a letter to its reader. One who has yet to sign in gets a way in. An address
// that its account's holder merely typed may be a stranger's, and is told nothing of anyone.
func address(ctx context.Context, tx *store.Tx, mail outbox.Mail, to account.User, letter outbox.Letter) (outbox.Letter, error) {
	switch {
	case to.Unclaimed:
		for i := range letter.Parts {
			letter.Parts[i].Path = ""
		}
		claim, err := mailbox.ClaimPart(ctx, tx, to, mail.NetworkID)
		letter.Parts = append(letter.Parts, claim)
		return letter, err
	case !to.Vouched:
		const subject = "There is news of your introductions"
		return outbox.Letter{Subject: subject, Parts: []outbox.Part{
			{Heading: subject, Label: "See them", Path: "/introductions"},
			{Text: "Once you have confirmed your address, these mails say who it is and why.", Label: "Confirm your address", Path: "/settings/mail"},
		}}, nil
	}
	return letter, nil
}
