package radar

import (
	"cmp"
	"fmt"
	"strings"

	"parley/internal/discovery/opportunity"
)

// Kind is what a card asks of its viewer.
type Kind string

const (
	// Connection waits for their yes or no.
	Connection Kind = "connection"
	// Introduction is a suggestion that they introduce two others.
	Introduction Kind = "introduction"
	// Lapsed ran out, for an intent that still searches.
	Lapsed Kind = "expired"
)

// Card says why, and what next. Its text holds no ids and no scores.
type Card struct {
	Kind     Kind               `json:"kind" enum:"connection,introduction,expired"`
	ID       string             `json:"opportunityId"`
	Status   opportunity.Status `json:"status"`
	IntentID string             `json:"intentId,omitempty" doc:"Your own"`
	// UserID is the counterpart or, in a suggestion, the one who seeks.
	UserID   string `json:"userId"`
	Name     string `json:"name"`
	Avatar   string `json:"avatar"`
	Headline string `json:"headline"`
	Why      string `json:"reason"`
	Next     string `json:"next"`

	// View is what it was made from, unless it is a suggestion.
	View *opportunity.View `json:"-"`
}

func cardOf(v opportunity.View) Card {
	card := Card{
		Kind: Connection, ID: v.ID, Status: v.Status, IntentID: v.Intent, UserID: v.Other.ID, Name: v.Other.Name, Avatar: v.Other.Avatar,
		Headline: v.Headline(), Why: cmp.Or(v.Reason, "Your agents agreed that you should meet."), View: &v,
	}
	switch {
	case v.Status == opportunity.Expired:
		card.Kind, card.Next = Lapsed, "If you still fit, a later search can bring you together again."
	case v.Other.ConsentedAt != nil:
		card.Next = "Accept, and your conversation opens."
	case v.Me.Role == opportunity.RoleSeeker:
		card.Next = "Accept or pass. They are asked only if you accept."
	default:
		card.Next = "Accept or pass. If you both accept, your conversation opens."
	}
	return card
}

func suggestionCard(r opportunity.Referral) Card {
	verbs := map[opportunity.Role]string{opportunity.RoleSeeker: "asks", opportunity.RoleProvider: "offers", opportunity.RolePeer: "says"}
	var why []string
	for _, side := range r.Sides {
		if side.Words == "" {
			why = append(why, side.Name+"’s profile fits.")
		} else {
			why = append(why, fmt.Sprintf("%s %s: “%s”.", side.Name, verbs[side.Role], strings.TrimRight(side.Words, ". ")))
		}
	}
	return Card{
		Kind: Introduction, ID: r.ID, Status: r.Status, UserID: r.Sides[0].ID, Name: r.Sides[0].Name + " and " + r.Sides[1].Name, Avatar: r.Sides[0].Avatar,
		Headline: r.Headline(), Why: strings.Join(why, " "), Next: "Approve it, and their agents talk. If you drop it, neither is told.",
	}
}

// text lays cards out as list_opportunities does. Clients read the labelled lines, so nobody's own words may start a line.
func (s *Service) text(summary string, cards []Card) string {
	oneLine := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	var text strings.Builder
	text.WriteString(oneLine(summary))
	for i, c := range cards {
		fmt.Fprintf(&text, "\n\n%d. %s\n   Why: %s\n   Next: %s\n   status: %s\n   appUrl: %[6]s/o/%[7]s\n   profileUrl: %[6]s/u/%[8]s\n   opportunityId: %[7]s",
			i+1, oneLine(c.Name), oneLine(c.Why), c.Next, c.Status, s.Origin, c.ID, c.UserID)
	}
	return text.String()
}
