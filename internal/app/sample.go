package app

import (
	"context"
	"errors"

	"parley/examples"
	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/skill"
	"parley/internal/core/store"
	"parley/internal/discovery/opportunity"
	"parley/internal/discovery/roster"
	"parley/internal/people/account"
	"parley/internal/people/contact"
	"parley/internal/people/direct"
	"parley/internal/people/network"
)

// Sample fills a store that has no admin with the example roster, as if it had been
// in use for a while. It returns the ids of the people who are left of it, the organiser first.
func (a *App) Sample(ctx context.Context) ([]string, error) {
	sheet, err := roster.Read([]roster.File{{Name: "roster.csv", Data: examples.Roster}}, roster.Options{})
	if err != nil {
		return nil, err
	}
	admins, err := acl.Admins(ctx, a.db.Read())
	if err != nil {
		return nil, err
	}
	if len(admins) == 0 {
		if err := a.settle(ctx, sheet.People); err != nil {
			return nil, err
		}
	}
	return a.sampleIDs(ctx, sheet.People)
}

func (a *App) sampleIDs(ctx context.Context, people []roster.Person) (ids []string, err error) {
	for _, person := range people {
		if id, err := account.IDByEmail(ctx, a.db.Read(), person.Email); err != nil {
			return nil, err
		} else if id != "" {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

func (a *App) settle(ctx context.Context, people []roster.Person) error {
	// The roster fills the default cap, under which a visitor's own searches would find nobody.
	const roomyCap = 8
	makers, err := a.Enrolment.Enrol(ctx, access.System, "Bristol Makers", roomyCap, people)
	if err != nil {
		return err
	}
	if err := a.Jobs.Drain(ctx); err != nil {
		return err
	}
	ids, err := a.sampleIDs(ctx, people)
	if err != nil {
		return err
	}
	// The first few keep their introductions unanswered, for the visitor to play.
	const untouched = 5
	for i := untouched; i < len(ids); i += 3 {
		if err := a.meet(ctx, access.Person(ids[i])); err != nil {
			return err
		}
	}
	err = a.db.Write(ctx, func(tx *store.Tx) error {
		for i, person := range people {
			if _, err := a.Accounts.Provide(ctx, tx, access.System, person.Email, person.Name, ""); err != nil {
				return err
			}
			if err := a.Accounts.CompleteOnboarding(ctx, tx, access.Person(ids[i])); err != nil {
				return err
			}
		}
		return a.rules.Assign(ctx, tx, access.System, ids[0], acl.Superadmin, acl.Workspace)
	})
	if err != nil {
		return err
	}
	organiser, purpose := access.Person(ids[0]), "People who make, mend and sell things in and around Bristol."
	_, _, purposeErr := a.Networks.Update(ctx, organiser, makers.ID, network.Settings{Prompt: &purpose})
	_, roleErr := a.Networks.SetRole(ctx, organiser, makers.ID, ids[0], network.RoleOwner)
	_, openErr := a.Networks.Create(ctx, access.Person(ids[untouched]), network.Draft{
		Title: "Sunday Runners", Prompt: "Slow miles along the harbour, and coffee afterwards.", Policy: network.Open,
	})
	var known []contact.Entry
	for _, person := range people[1:untouched] {
		known = append(known, contact.Entry{Name: person.Name, Emails: []string{person.Email}})
	}
	_, contactsErr := a.Contacts.Import(ctx, organiser, known)
	_, eventErr := a.Calendars.Set(ctx, organiser, makers.ID, nextFair(store.Time(a.db.Now())))
	return errors.Join(purposeErr, roleErr, openErr, contactsErr, eventErr, a.planFair(ctx, organiser, access.Person(ids[1]), access.Person(ids[2])))
}

// meet has a person and the other side of their best introduction say yes, and hello.
func (a *App) meet(ctx context.Context, who access.Actor) error {
	waiting, _, err := a.Opportunities.List(ctx, who, opportunity.Filter{Awaited: true, BestFirst: true, Limit: 1})
	if err != nil || len(waiting) == 0 {
		return err
	}
	met, other := waiting[0], access.Person(waiting[0].Other.ID)
	for _, person := range []access.Actor{who, other} {
		if met, err = a.Opportunities.Decide(ctx, person, met.ID, opportunity.Accepted); err != nil {
			return err
		}
	}
	say := func(speaker access.Actor, text string) error {
		draft := direct.Draft{ConversationID: met.ConversationID, Parts: []direct.Part{{Text: text}}}
		_, err := skill.Invoke[direct.Message](ctx, a.Gate, speaker, "send_direct_message", draft)
		return err
	}
	return errors.Join(
		say(who, "Hello! Our agents think we should talk. Have you time for a coffee next week?"),
		say(other, "Gladly. Tuesday or Thursday morning would suit me best."),
	)
}
