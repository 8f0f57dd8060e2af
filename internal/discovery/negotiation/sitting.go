package negotiation

import (
	"context"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/conversation"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/discovery/intent"
	"parley/internal/discovery/negotiation/internal/query"
	"parley/internal/discovery/notebook"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/account"
	"parley/internal/people/network"
	"parley/internal/people/profile"
)

var errMissing = fault.New(fault.NotFound, "There is no such negotiation.")

// sitting is a negotiation from one person's seat. All that they or their agent
// are shown of it is made by its methods.
type sitting struct {
	query.Negotiation
	Position
	messages []conversation.Message
	// own are this side's parked turns, oldest first. The other side's are never kept.
	own []outsideTurn
	// modelled are those of this side's turns that a model played.
	modelled []query.ModelTurn
	// suggested holds, by turn, the roles that either side suggested there. Only the outcome is drawn from it.
	suggested map[int64]Roles
}

// known returns the negotiations that who knows of, newest first, with only
// their opportunity and seat. An id narrows them to that one.
func (s *Service) known(ctx context.Context, who access.Actor, id string) ([]*sitting, error) {
	rows, err := query.New(s.db.Read()).ListKnownTo(ctx, query.ListKnownToParams{PersonID: who.Person, ID: id})
	if err != nil {
		return nil, fmt.Errorf("read negotiations: %w", err)
	}
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = row.OpportunityID
	}
	found, err := opportunity.ByID(ctx, s.db.Read(), ids)
	if err != nil {
		return nil, err
	}
	pairs := map[string]opportunity.Opportunity{}
	for _, pair := range found {
		pairs[pair.ID] = pair
	}
	var sittings []*sitting
	for _, row := range rows {
		if pair, ok := pairs[row.OpportunityID]; ok && who.Reaches(pair.Network) {
			at := Position{Seat: Counterparty, Opportunity: pair}
			if pair.Seeker == who.Person {
				at.Seat = Initiator
			}
			sittings = append(sittings, &sitting{Negotiation: row, Position: at})
		}
	}
	return sittings, nil
}

// fill adds the turns and the two people.
func (s *Service) fill(ctx context.Context, who access.Actor, sittings []*sitting) error {
	var ids, everyone []string
	people := map[string][]string{}
	for _, at := range sittings {
		pair := at.Opportunity
		ids, people[pair.Network] = append(ids, at.ID), append(people[pair.Network], pair.Seeker, pair.Provider)
		everyone = append(everyone, pair.Seeker, pair.Provider)
	}
	guarded, err := notebook.Guarded(ctx, s.db.Read(), everyone)
	if err != nil {
		return err
	}
	// Before the messages, so that every turn's history is there.
	turns, err := query.New(s.db.Read()).ListTurns(ctx, store.List(ids))
	if err != nil {
		return fmt.Errorf("read turns: %w", err)
	}
	own, suggested := map[string][]outsideTurn{}, map[string]map[int64]Roles{}
	for _, id := range ids {
		suggested[id] = map[int64]Roles{}
	}
	for _, turn := range turns {
		if turn.State == answered {
			suggested[turn.NegotiationID][turn.Number] = Roles{turn.OwnRole, turn.OtherRole}
		}
		if turn.PersonID == who.Person {
			own[turn.NegotiationID] = append(own[turn.NegotiationID], turn)
		}
	}
	messages, err := s.conversations.Messages(ctx, access.System, ids...)
	if err != nil {
		return err
	}
	// After them, so that no turn that is shown lacks its row.
	rows, err := query.New(s.db.Read()).ListModelTurns(ctx, store.List(ids))
	if err != nil {
		return fmt.Errorf("read turns: %w", err)
	}
	modelled := map[string][]query.ModelTurn{}
	for _, row := range rows {
		suggested[row.NegotiationID][row.Number] = Roles{row.OwnRole, row.OtherRole}
		if row.PersonID == who.Person {
			modelled[row.NegotiationID] = append(modelled[row.NegotiationID], row)
		}
	}
	parties := map[string]map[string]*intent.Party{}
	for networkID, ids := range people {
		if parties[networkID], err = intent.PartiesWithPaused(ctx, s.db.Read(), networkID, ids); err != nil {
			return err
		}
	}
	for _, at := range sittings {
		party := func(id string) *intent.Party {
			if member := parties[at.Opportunity.Network][id]; member != nil {
				return member
			}
			return &intent.Party{Person: account.Person{ID: id}} // they have left, and share nothing here now
		}
		at.Seeker, at.Provider = party(at.Opportunity.Seeker), party(at.Opportunity.Provider)
		at.own, at.messages, at.Turns = own[at.ID], messages[at.ID], turnsOf(messages[at.ID])
		at.modelled, at.suggested = modelled[at.ID], suggested[at.ID]
		at.SeekerGuarded, at.ProviderGuarded = guarded[at.Opportunity.Seeker], guarded[at.Opportunity.Provider]
		// An intent may have gone incognito since, and one that has ended no longer says so.
		_, sought := at.Seeker.Intent(at.Opportunity.SeekerIntent)
		_, offered := at.Provider.Intent(at.Opportunity.ProviderIntent)
		ended := !sought && at.Opportunity.SeekerIntent != "" || !offered && at.Opportunity.ProviderIntent != ""
		for i, turn := range at.Turns {
			if !turn.Outside && (ended || at.discreet() || at.veiled()) {
				at.Turns[i].Message = plainly[turn.Action]
			}
		}
	}
	return nil
}

// sit returns one negotiation in full.
func (s *Service) sit(ctx context.Context, who access.Actor, id string) (*sitting, error) {
	if id == "" {
		return nil, errMissing
	}
	sittings, err := s.known(ctx, who, id)
	if err != nil {
		return nil, err
	} else if len(sittings) == 0 {
		return nil, errMissing
	}
	return sittings[0], s.fill(ctx, who, sittings)
}

// veiled reports that this side has no call to read the other's own words, by
// which a fellow member could look them up: it may not see the introduction, and
// has no turn to decide.
func (at *sitting) veiled() bool {
	own, _ := at.parties()
	_, deciding := at.latest(func(turn outsideTurn) bool { return waiting(turn) || turn.State == consulting })
	return !at.Opportunity.VisibleTo(own.ID) && (!deciding || at.Outcome != "")
}

// rewind puts the sitting back to where it stood when a turn was parked.
func (at *sitting) rewind(turn outsideTurn) {
	at.Turns = at.Turns[:min(len(at.Turns), int(turn.Number))]
}

// latest returns the last of this side's parked turns that passes a test.
func (at *sitting) latest(test func(outsideTurn) bool) (outsideTurn, bool) {
	for _, turn := range slices.Backward(at.own) {
		if test(turn) {
			return turn, true
		}
	}
	return outsideTurn{}, false
}

// party is a person at the table, and the intent of theirs that it is about.
type party struct {
	*intent.Party
	concerned intent.Intent
}

func (p Position) parties() (own, other party) {
	own.Party, other.Party = p.Seeker, p.Provider
	own.concerned, _ = p.Seeker.Intent(p.Opportunity.SeekerIntent)
	other.concerned, _ = p.Provider.Intent(p.Opportunity.ProviderIntent)
	if p.Seat == Initiator {
		return own, other
	}
	return other, own
}

// guards reports whether one of the two has a disclosure rule.
func (p Position) guards(personID string) bool {
	return p.SeekerGuarded && personID == p.Seeker.ID || p.ProviderGuarded && personID == p.Provider.ID
}

// Someone is a person as one side knows them.
type Someone struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// people returns the viewer and the other. Until the viewer may see the
// introduction, the other has no name, and an id that holds for this negotiation alone.
func (at *sitting) people() (me, them Someone) {
	own, other := at.parties()
	if at.Opportunity.VisibleTo(own.ID) {
		return Someone{own.ID, own.Name}, Someone{other.ID, other.Name}
	}
	// The user id is no part of it, or a guess could be checked.
	return Someone{own.ID, own.Name}, Someone{ID: "anon-" + store.HashSecret(at.ID + string(at.Seat))[:24]}
}

// Context is what an agent knows of the two people.
type Context struct {
	OwnUser      User `json:"ownUser"`
	OtherUser    User `json:"otherUser"`
	IndexContext struct {
		NetworkID string `json:"networkId"`
		Prompt    string `json:"prompt"`
	} `json:"indexContext"`
	SeedAssessment struct {
		Score       float64 `json:"score"`
		Reasoning   string  `json:"reasoning"`
		ValencyRole string  `json:"valencyRole"`
	} `json:"seedAssessment"`
	IsDiscoverer bool `json:"isDiscoverer"`
}

// User is one of the two people in a Context.
type User struct {
	ID      string       `json:"id"`
	Intents []UserIntent `json:"intents"`
	Profile UserProfile  `json:"profile"`
}

// UserProfile has no Name while its person is unknown to the reader.
type UserProfile struct {
	Name     string `json:"name,omitempty"`
	Bio      string `json:"bio"`
	Location string `json:"location"`
	profile.Attributes
}

// UserIntent is an intent in a Context.
type UserIntent struct {
	ID          string `json:"id"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Side        string `json:"side"`
	Incognito   bool   `json:"incognito,omitempty"`
}

func (p party) user(as Someone) User {
	return User{as.ID, []UserIntent{}, UserProfile{as.Name, p.Bio, p.Location, profile.AttributesOf(p.Premises)}}
}

func shown(id string, held intent.Intent) UserIntent {
	return UserIntent{id, intent.Summarise(held.Text), held.Text, string(held.Side), held.Incognito}
}

func (s *Service) contextOf(ctx context.Context, at *sitting) (*Context, error) {
	own, other := at.parties()
	me, them := at.people()
	c := &Context{OwnUser: own.user(me), OtherUser: other.user(them), IsDiscoverer: at.Seat == Initiator}
	withheld := other.concerned.Incognito || at.guards(other.ID)
	if at.veiled() || them.Name == "" && withheld {
		c.OtherUser.Profile = UserProfile{} // any member could look the bio up, and learn who is asking
	}
	for _, held := range own.Intents {
		if !held.Incognito || held.ID == own.concerned.ID {
			c.OwnUser.Intents = append(c.OwnUser.Intents, shown(held.ID, held))
		}
	}
	if other.concerned.ID != "" && !withheld && !at.veiled() {
		// Its real id could be looked up, and would tell whose it is.
		c.OtherUser.Intents = append(c.OtherUser.Intents, shown(them.ID+"-intent", other.concerned))
	}
	c.SeedAssessment.Score, c.SeedAssessment.Reasoning, c.SeedAssessment.ValencyRole = at.Opportunity.Score, at.reasoning(), at.roles().OwnUser
	c.IndexContext.NetworkID = at.Opportunity.Network
	memberships, err := network.MembershipsOf(ctx, s.db.Read(), own.ID)
	for _, membership := range memberships {
		if membership.Network == at.Opportunity.Network {
			c.IndexContext.Prompt = membership.Prompt
		}
	}
	return c, err
}

// reasoning says why the two were paired. The card is not used, as it names them.
func (at *sitting) reasoning() string {
	switch {
	case at.Opportunity.ByHand():
		return "Someone who knows them both thinks that they should meet."
	case at.Opportunity.Relation == opportunity.Peers:
		return "Both seem to want company for the same thing."
	case at.Opportunity.Relation == opportunity.Mutual:
		return "Each seems to offer something that the other wants."
	case at.Seat == Initiator:
		return "The other person seems to offer what yours wants."
	}
	return "Your person seems to offer what the other wants."
}
