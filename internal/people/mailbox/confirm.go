package mailbox

import (
	"context"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/outbox"
)

// Token is the end of a mailed link.
type Token struct {
	Token string `json:"token" maxLength:"200"`
}

// Skills returns the two steps of confirming an address.
func (s *Service) Skills() []*skill.Skill {
	step := func(name, description string) skill.Definition {
		return skill.Definition{Name: name, Description: description, Needs: access.Human, Autonomy: access.ManualOnly, Unlisted: true}
	}
	return []*skill.Skill{
		skill.Define(step("request_address_confirmation", "Mail yourself a link that confirms your address."), s.askToConfirm),
		skill.Define(step("confirm_address", "Confirm your address with the token of that link."), s.confirm),
	}
}

func (s *Service) askToConfirm(ctx context.Context, who access.Actor, _ struct{}) (skill.Done, error) {
	return skill.Done{Message: "A mail is on its way. Open its link while you are signed in."}, s.DB.Write(ctx, func(tx *store.Tx) error {
		mail := outbox.Mail{Kind: confirm, UserID: who.Person}
		user, err := account.Details(ctx, tx, who.Person)
		switch {
		case err != nil:
			return err
		case user.Address == account.Confirmed:
			return fault.New(fault.Conflict, "Your address is confirmed already.")
		case !outbox.Deliverable(user.Email):
			return fault.New(fault.Conflict, "Your account has no address that takes mail. Ask this server's admin.")
		}
		if enough, err := flooded(ctx, tx, mail); err != nil {
			return err
		} else if enough {
			return fault.New(fault.Throttled, "Three of these mails have gone to you within an hour. Look among your spam, or try later.")
		}
		return s.outbox.Add(ctx, tx, mail)
	})
}

func writeConfirmation(ctx context.Context, tx *store.Tx, _ outbox.Mail, to account.User) (outbox.Letter, error) {
	path, err := newLink(ctx, tx, confirm, to, "")
	return outbox.Letter{Subject: "Confirm your address for Parley", Parts: []outbox.Part{{
		Heading: "Confirm your address", Text: "Open this link within a day, while you are signed in as " + to.Email + ".",
		Label: "Confirm", Path: path,
	}, {
		Text: "If you have no account there, someone else gave your address. Do nothing, and it stays unconfirmed.",
	}}}, err
}

// confirm takes the account's holder as well as the link. The link alone would let
// someone who signed up with another's address have its owner confirm it with a click.
func (s *Service) confirm(ctx context.Context, who access.Actor, in Token) (skill.Done, error) {
	return skill.Done{Message: "Your address is confirmed."}, s.DB.Write(ctx, func(tx *store.Tx) error {
		arrival, err := find(ctx, tx, tx.Now, in.Token)
		if fault.Is(err, fault.Gone) || err == nil && (arrival.purpose != confirm || arrival.User.ID != who.Person) {
			return fault.New(fault.Gone, "This link is used, too old, or for another account. Ask for a new one under Settings, Mail.")
		}
		if err == nil {
			err = use(ctx, tx, in.Token)
		}
		if err != nil {
			return err
		}
		return s.Accounts.Prove(ctx, tx, who.Person, arrival.User.Email)
	})
}
