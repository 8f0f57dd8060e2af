package invitation

import (
	"context"
	"errors"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/people/network"
	"parley/internal/people/outbox"
)

// MostAtOnce is the length of the longest List.
const MostAtOnce = 500

type (
	// Row is someone to invite.
	Row struct {
		Email string `json:"email" maxLength:"254"`
		Name  string `json:"name,omitempty" maxLength:"200"`
	}
	// List is many people to invite.
	List struct {
		network.Target
		Members []Row `json:"members" minItems:"1" maxItems:"500"`
		Mail    bool  `json:"mail,omitempty" doc:"Also mail each new invitation"`
	}
	// Outcome is what came of a Row.
	Outcome struct {
		Email   string `json:"email"`
		UserID  string `json:"userId,omitempty"`
		Problem string `json:"problem,omitempty" doc:"Why it was skipped"`
	}
	// Imported is what came of a List.
	Imported struct {
		Imported int       `json:"imported"`
		Skipped  int       `json:"skipped"`
		Mailed   int       `json:"mailed"`
		Rows     []Outcome `json:"rows"`
	}
)

// InviteAll invites each row that can be, and says why not for the others.
func (s *Service) InviteAll(ctx context.Context, who access.Actor, list List) (done Imported, err error) {
	v, err := network.Owned(ctx, s.DB.Read(), who, list.NetworkID)
	if err != nil {
		return done, err
	} else if list.Mail && !s.outbox.On() {
		return done, outbox.ErrNoMail
	}
	for _, row := range list.Members {
		sent, err := s.Networks.Invite(ctx, who, v.ID, network.Guest{Email: row.Email, Name: row.Name, Mail: list.Mail})
		outcome := Outcome{Email: row.Email}
		switch refusal, refused := errors.AsType[*fault.Error](err); {
		case refused:
			outcome.Problem = refusal.Message
		case err != nil:
			return done, err
		case !sent.Member.Invited:
			outcome.Problem = "They are a member already."
		case !sent.NewInvitation:
			outcome.Problem = "They are invited already."
		default:
			outcome.UserID = sent.Member.UserID
			done.Imported++
			if sent.Mailed {
				done.Mailed++
			}
		}
		done.Rows = append(done.Rows, outcome)
	}
	done.Skipped = len(done.Rows) - done.Imported
	return done, nil
}

// Skills returns what an owner does about invitations. An agent needs their yes to mail many people.
func (s *Service) Skills() []*skill.Skill {
	define := func(name, description string, autonomy access.Autonomy) skill.Definition {
		return skill.Definition{Name: name, Description: description, Needs: access.Holding(access.Networks), Autonomy: autonomy, Unlisted: true}
	}
	return []*skill.Skill{
		skill.Define(define("list_network_guests", "List whom a network that you own waits for, and whether each was mailed.", 0), s.Standing),
		skill.Define(define("invite_many_to_network", "Invite a list of addresses to a network that you own.", access.ApproveBeforeExecution).
			Saying("Invite a list of people to the network {networkId}"), s.InviteAll),
		skill.Define(define("mail_network_invitations", "Mail an invitation to everyone whom your network waits for, and who has had none.", access.ApproveBeforeExecution).
			Saying("Mail an invitation to everyone whom the network {networkId} waits for"), s.MailAll),
		skill.Define(define("resend_network_invitation", "Mail one person their invitation again.", access.AutoWithinPolicy).
			Saying("Mail {userId} their invitation to the network {networkId}"), s.Resend),
	}
}
