package negotiation

import (
	"context"

	"parley/internal/discovery/intent"
	"parley/internal/discovery/opportunity"
	"parley/internal/people/network"
	"parley/internal/people/profile"
)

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
