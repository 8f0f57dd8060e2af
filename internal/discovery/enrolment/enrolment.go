// Package enrolment turns a roster into a network of people with intents.
package enrolment

import (
	"context"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/roster"
	"parley/internal/people/account"
	"parley/internal/people/network"
)

// Service enrols rosters.
type Service struct {
	DB       *store.DB
	Accounts *account.Service
	Networks *network.Service
	Intents  *intent.Service
	Reader   intent.Reader
}

// Enrol makes the network of that title hold exactly the roster's people and
// answers, all at once or not at all. Someone who is there already is known by
// their address, or else by their name, and keeps what has not changed.
//
// A roster speaks only for those who have not claimed their account. Anyone who
// has is at most invited, and is never changed or removed.
func (s *Service) Enrol(ctx context.Context, who access.Actor, title string, limit int, people []roster.Person) (network.Network, error) {
	rows, err := s.read(ctx, people)
	if err != nil {
		return network.Network{}, err
	}
	var community network.Network
	err = s.DB.Write(ctx, func(tx *store.Tx) error {
		// Two rosters may hold the same new person, whom only one may create.
		if err := tx.Lock(ctx, "enrolment"); err != nil {
			return err
		}
		if community, err = s.Networks.Ensure(ctx, tx, who, title, limit); err != nil {
			return err
		}
		gone, err := identify(ctx, tx, community.ID, rows)
		if err != nil {
			return err
		}
		for _, row := range rows {
			if err := s.enrol(ctx, tx, who, community.ID, row); err != nil {
				return err
			}
		}
		for _, id := range gone {
			if err := s.Networks.Leave(ctx, tx, who, community.ID, id); err != nil {
				return err
			}
		}
		return nil
	})
	return community, err
}

// row is a person as the roster has them. Their ID is empty if they are new.
type row struct {
	account.Person
	statements []intent.Statement
	claimed    bool
}

func (s *Service) enrol(ctx context.Context, tx *store.Tx, who access.Actor, networkID string, r row) (err error) {
	if r.claimed {
		return s.Networks.InviteListed(ctx, tx, who, networkID, r.ID, r.Email)
	}
	if r.ID == "" {
		var created bus.Cause
		r.ID, created, err = s.Accounts.Create(ctx, tx, who, r.Email, r.Profile)
		ctx = bus.Because(ctx, created)
	} else {
		err = s.Accounts.Update(ctx, tx, who, r.ID, r.Profile)
	}
	if err != nil {
		return err
	}
	if err := s.Networks.Join(ctx, tx, who, networkID, r.ID); err != nil {
		return err
	}
	return s.Intents.Replace(ctx, tx, who, r.ID, networkID, r.statements)
}

// read returns each person's profile and statements.
func (s *Service) read(ctx context.Context, people []roster.Person) ([]row, error) {
	rows, host := make([]row, len(people)), hostOrganisation(people)
	var (
		answers []intent.Answer
		owners  []int
	)
	for i, person := range people {
		if strings.EqualFold(person.Organisation, host) {
			person.Organisation = ""
		}
		rows[i].Email, rows[i].Profile = person.Email, account.Profile{
			Name: person.Name, Bio: strings.Join(person.Bio, "\n"), Location: person.Location, Organisation: person.Organisation,
		}
		add := func(asked intent.Side, cells []roster.Answer) {
			for _, cell := range cells {
				answers, owners = append(answers, intent.Answer{Text: cell.Text, Asked: asked}), append(owners, i)
			}
		}
		add(intent.Seeks, person.LookingFor)
		add(intent.Offers, person.Offering)
		add("", person.Intent)
	}
	read, err := s.Reader.Read(ctx, answers)
	if err != nil {
		return nil, err
	}
	for i, owner := range owners {
		rows[owner].statements = append(rows[owner].statements, read[i]...)
	}
	return rows, nil
}

// hostOrganisation returns the employer of most of a sizeable roster, if there
// is one. Such a roster is that employer's own, so sharing it is no more than
// sharing the network, and must not make everyone a colleague.
func hostOrganisation(people []roster.Person) string {
	const sizeable = 6
	counts := map[string]int{}
	for _, person := range people {
		name := strings.ToLower(person.Organisation)
		if counts[name]++; len(people) >= sizeable && 2*counts[name] > len(people) {
			return name
		}
	}
	return ""
}
