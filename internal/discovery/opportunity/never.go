package opportunity

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/opportunity/internal/query"
	"parley/internal/people/account"
	"parley/internal/people/network"
)

// The subject of these is the entry. They name neither person, since a trail has more readers than a list.
const (
	NeverAdded   bus.Type = "never_pair.added"
	NeverRemoved bus.Type = "never_pair.removed"
)

// mostNever is the length of one list.
const mostNever = 1000

// Never is two people who are not introduced. On a person's own list, the first is that person.
type Never struct {
	ID        string    `json:"entryId"`
	First     Listed    `json:"first"`
	Second    Listed    `json:"second"`
	CreatedAt time.Time `json:"createdAt"`
}

// Listed is a person whom the list's keeper knows, or else an address, which need not have an account.
type Listed struct {
	ID    string `json:"userId,omitempty"`
	Name  string `json:"name,omitempty"`
	Email string `json:"email,omitempty"`
}

// Label is what a page calls them.
func (l Listed) Label() string { return l.Name + l.Email }

func (l Listed) is(other Listed) bool {
	return l.ID != "" && l.ID == other.ID || l.Email != "" && l.Email == other.Email
}

func (n Never) names(person Listed) bool { return n.First.is(person) || n.Second.is(person) }

// NeverInput is the input of add_never_pair.
type NeverInput struct {
	Person  string `json:"person" minLength:"1" maxLength:"320" doc:"A user id, an email address or a member's whole name"`
	Network string `json:"networkId,omitempty" maxLength:"100" doc:"For the list of a network that you own. Without it, the entry goes on your own list"`
	Other   string `json:"otherPerson,omitempty" maxLength:"320" doc:"The second of the pair, on a network's list"`
}

// NeverPairs returns who's own list, or that of a network which they own, newest first.
// An owner is not shown the entries that name them.
func (s *Service) NeverPairs(ctx context.Context, who access.Actor, networkID string) ([]Never, error) {
	return neverPairs(ctx, s.db.Read(), who, networkID)
}

func neverPairs(ctx context.Context, from store.Querier, who access.Actor, networkID string) ([]Never, error) {
	if err := access.Human.Check(who); err != nil {
		return nil, err
	}
	asked := query.ListNeverParams{OwnerID: store.Null(who.Person)}
	if networkID != "" {
		if _, err := network.Organised(ctx, from, who, networkID); err != nil {
			return nil, err
		}
		asked = query.ListNeverParams{NetworkID: store.Null(networkID)}
	}
	rows, rowsErr := query.New(from).ListNever(ctx, asked)
	me, meErr := account.Details(ctx, from, who.Person)
	list := []Never{}
	for _, row := range rows {
		entry := Never{
			row.ID, Listed{row.FirstID.String, row.FirstName, row.FirstEmail},
			Listed{row.SecondID.String, row.SecondName, row.SecondEmail}, store.Time(row.CreatedAt),
		}
		if networkID == "" || !entry.names(Listed{ID: me.ID, Email: me.Email}) {
			list = append(list, entry)
		}
	}
	return list, errors.Join(rowsErr, meErr)
}

// Avoided returns the people whom a person's own list names by id. It leaves out
// its addresses, or trying them would tell whose they are. It checks no permission.
func Avoided(ctx context.Context, from store.Querier, userID string) (ids []string, err error) {
	rows, err := query.New(from).ListNever(ctx, query.ListNeverParams{OwnerID: store.Null(userID)})
	for _, row := range rows {
		if row.SecondID.Valid {
			ids = append(ids, row.SecondID.String)
		}
	}
	return ids, err
}

// AddNever puts a pair on a list, and ends what is open between them as if it had run out. Repeating it changes nothing.
func (s *Service) AddNever(ctx context.Context, who access.Actor, in NeverInput) (Never, error) {
	return store.Returning(ctx, s.db, func(tx *store.Tx) (Never, error) {
		if err := Lock(ctx, tx); err != nil {
			return Never{}, err
		}
		list, err := neverPairs(ctx, tx, who, in.Network)
		if err != nil {
			return Never{}, err
		}
		entry := Never{ID: store.NewID(), CreatedAt: store.Time(tx.Now)}
		if entry.First, entry.Second, err = namedIn(ctx, tx, who, in); err != nil {
			return Never{}, err
		}
		if at := slices.IndexFunc(list, func(n Never) bool { return n.names(entry.First) && n.names(entry.Second) }); at >= 0 {
			return list[at], nil
		}
		if len(list) >= mostNever {
			return Never{}, fault.New(fault.Conflict, "A never-pair list holds %d entries. Remove one first.", mostNever)
		}
		err = query.New(tx).InsertNever(ctx, query.InsertNeverParams{
			ID: entry.ID, NetworkID: store.Null(in.Network), CreatedAt: tx.Now,
			FirstID: store.Null(entry.First.ID), FirstEmail: entry.First.Email, SecondID: store.Null(entry.Second.ID), SecondEmail: entry.Second.Email,
		})
		if err != nil {
			return Never{}, fmt.Errorf("add to a never-pair list: %w", err)
		}
		if _, err := s.bus.Emit(ctx, tx, who, NeverAdded, entry.ID, nil); err != nil {
			return Never{}, err
		}
		return entry, s.part(ctx, tx, entry, in.Network)
	})
}

// part ends what is open between an entry's two people. An address does not end
// what the list's keeper can see, or trying addresses would tell them whose it is.
func (s *Service) part(ctx context.Context, tx *store.Tx, entry Never, networkID string) error {
	first, second, err := entry.accounts(ctx, tx)
	if err != nil || first == "" || second == "" {
		return err
	}
	all, err := between(ctx, tx, pairOf(first, second))
	for _, o := range all {
		ends := o.Network == networkID || networkID == "" && (entry.Second.ID != "" || !o.VisibleTo(first))
		if err == nil && ends && o.Status.Open() {
			err = s.runOut(ctx, tx, o)
		}
	}
	return err
}

// accounts returns the ids of the two. One is empty for an address with no account.
func (n Never) accounts(ctx context.Context, from store.Querier) (first, second string, err error) {
	ids := [2]string{n.First.ID, n.Second.ID}
	for i, person := range []Listed{n.First, n.Second} {
		if person.ID == "" && err == nil {
			ids[i], err = account.IDByEmail(ctx, from, person.Email)
		}
	}
	return ids[0], ids[1], err
}

// RemoveNever takes an entry off a list, and has the two people's searches run again.
func (s *Service) RemoveNever(ctx context.Context, who access.Actor, networkID, id string) error {
	return s.db.Write(ctx, func(tx *store.Tx) error {
		if err := Lock(ctx, tx); err != nil {
			return err
		}
		list, err := neverPairs(ctx, tx, who, networkID)
		if err != nil {
			return err
		}
		at := slices.IndexFunc(list, func(n Never) bool { return n.ID == id })
		if at < 0 {
			return fault.New(fault.NotFound, "There is no such entry on this list.")
		}
		if err := query.New(tx).DeleteNever(ctx, id); err != nil {
			return fmt.Errorf("remove from a never-pair list: %w", err)
		}
		first, second, err := list[at].accounts(ctx, tx)
		if err == nil && first != "" && second != "" && s.SearchAgain != nil {
			err = errors.Join(s.SearchAgain(ctx, tx, first), s.SearchAgain(ctx, tx, second))
		}
		if err == nil {
			_, err = s.bus.Emit(ctx, tx, who, NeverRemoved, id, nil)
		}
		return err
	})
}

// namedIn reads the two people of a new entry.
func namedIn(ctx context.Context, from store.Querier, who access.Actor, in NeverInput) (first, second Listed, err error) {
	me, err := account.Details(ctx, from, who.Person)
	if err != nil {
		return first, second, err
	}
	self := Listed{ID: me.ID, Email: me.Email}
	if (in.Network == "") != (strings.TrimSpace(in.Other) == "") {
		return first, second, fault.New(fault.Invalid, "Name one person for your own list, or two and a network for that network's.")
	}
	known, err := knownTo(ctx, from, who, in.Network)
	if err != nil {
		return first, second, err
	}
	if first, err = whoIs(in.Person, known); err != nil {
		return first, second, err
	}
	if in.Network == "" {
		if first.is(self) {
			err = fault.New(fault.Invalid, "That is you. Name someone else.")
		}
		return Listed{ID: me.ID, Name: me.Name}, first, err
	}
	switch second, err = whoIs(in.Other, known); {
	case err != nil:
	case first.is(second):
		err = fault.New(fault.Invalid, "Name two different people.")
	case first.is(self) || second.is(self):
		err = fault.New(fault.Invalid, "A pair with you in it goes on your own never-pair list, not on the network's.")
	}
	return first, second, err
}

// knownTo returns the people whom who can name: a network's members with their addresses,
// or else, with none, their fellow members and those whom they were introduced to.
func knownTo(ctx context.Context, from store.Querier, who access.Actor, networkID string) (known []Listed, err error) {
	if networkID != "" {
		rows, err := query.New(from).ListMemberNames(ctx, networkID)
		for _, row := range rows {
			known = append(known, Listed{row.ID, row.Name, row.Email.String})
		}
		return known, err
	}
	fellows, fellowsErr := network.Named(ctx, from, who, "")
	visible, visibleErr := Visible(ctx, from, who)
	ids := []string{who.Person}
	for _, o := range visible {
		ids = append(ids, o.Other(who.Person))
	}
	met, metErr := account.List(ctx, from, ids)
	for _, person := range met {
		known = append(known, Listed{ID: person.ID, Name: person.Name})
	}
	for _, person := range fellows {
		if !slices.Contains(ids, person.ID) {
			known = append(known, Listed{ID: person.ID, Name: person.Name})
		}
	}
	return known, errors.Join(fellowsErr, visibleErr, metErr)
}

// whoIs reads an id, a name or an address. It looks no address up but among the known.
func whoIs(text string, known []Listed) (Listed, error) {
	text = oneLine(text)
	email, notAddress := account.ParseEmail(text)
	var found []Listed
	for _, person := range known {
		if notAddress == nil && person.Email == email || notAddress != nil && (person.ID == text || strings.EqualFold(oneLine(person.Name), text)) {
			found = append(found, Listed{ID: person.ID, Name: person.Name})
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return Listed{}, fault.New(fault.Conflict, "%d people are called “%s”. Give an email address, or the id that ends their profile's address.", len(found), text)
	case notAddress == nil:
		return Listed{Email: email}, nil
	}
	return Listed{}, fault.New(fault.NotFound, "No member is called “%s”. Give a whole name, or an email address.", text)
}
