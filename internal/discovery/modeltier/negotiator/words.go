package negotiator

import (
	"fmt"

	"parley/internal/discovery/negotiation"
	"parley/internal/discovery/terms"
	"parley/internal/discovery/wording"
)

// ground is what a move turns on, in words.
type ground struct {
	// subject is for the agent's own person, and against tells them why it said no.
	subject, against string
	// open means that the other side may hear the subject.
	open bool
}

var grounds = map[string]ground{
	"fit":   {"how well the two fit", "The offer does not meet the request.", false},
	"role":  {"who would do what", "One of the two is not the kind of person whom the other needs.", true},
	"scope": {"the scope of the work", "The work is of another size or kind than my person has in mind.", true},
	"price": {"the price", "The price and the budget do not meet.", true},
	"time":  {"the timing", "The times do not meet.", true},
	"place": {"the place", "The place does not suit.", true},
	"limit": {"one of your limits", "It goes against one of my person's limits.", false},
	"rule":  {"one of your disclosure rules", "Going on would break one of my person's disclosure rules.", false},
	"worth": {"whether it is worth your attention", "It fits on paper, but is not worth my person's attention.", false},
}

var doubts = map[string]string{
	"preference": negotiation.OpenPreference, "disclosure": negotiation.Disclosure,
	"commitment": negotiation.Commitment, "stuck": negotiation.NoConvergence,
}

// moveOf puts a choice into words. An accept has no card yet.
func (t *turn) moveOf(c choice) negotiation.Move {
	action, why := negotiation.Action(c.Action), grounds[c.Ground]
	move := negotiation.Move{Action: action, Message: action.Plainly(), Modelled: true}
	move.Roles, _ = negotiation.Aligned(c.Roles)
	switch action {
	case negotiation.Outreach:
		move.Message, move.Reasoning = t.move.Message, "It seemed worth asking, and no limit stood in the way."
	case negotiation.Accept:
		move.Reasoning = "It seemed worth my person's attention, and no limit stood in the way."
	case negotiation.AskUser:
		move.Doubt, move.Subject = doubts[c.Doubt], why.subject
	case negotiation.Question:
		if move.Reasoning = "I wanted to know more before judging " + why.subject + "."; why.open {
			move.Message = "Can you say more about " + why.subject + "?"
		}
	case negotiation.Counter:
		move.Reasoning = "I stood by what my person wrote, because of " + why.subject + "."
		if stated := t.stated(c.Ground); stated != "" {
			move.Message = fmt.Sprintf("On %s, my person wrote %s. Does that work?", why.subject, wording.Quote(stated))
		}
	default:
		move.Reasoning, move.Reason = why.against, fmt.Sprintf("%s and %s came close, but one of their agents said no.", t.Seeker.Name, t.Provider.Name)
		if why.open {
			move.Reason = fmt.Sprintf("%s and %s came close, but their agents did not agree on %s.", t.Seeker.Name, t.Provider.Name, why.subject)
		}
	}
	return move
}

// stated returns the price or the times in the intent concerned, which the network can read anyway.
func (t *turn) stated(ground string) string {
	own, _ := t.sides()
	held, _ := own.Intent(own.concerned)
	if held.Incognito {
		return ""
	}
	read, _ := terms.Read(held.Text)
	return map[string]string{"price": read.Money.Quote, "time": read.Time.Quote}[ground]
}
