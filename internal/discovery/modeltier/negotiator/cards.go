package negotiator

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"parley/internal/core/access"
	"parley/internal/core/model"
	"parley/internal/core/store"
	"parley/internal/discovery/hearsay"
	"parley/internal/discovery/negotiation"
	"parley/internal/discovery/opportunity"
)

const mostCard = 400

const cardJob = `Two people's agents have agreed to introduce them. Write the card that both will read: one or two plain sentences, in
the third person and by name, on why they should meet and what they could start with. Use only what is given, in the language that they wrote in.
Where someone's words are missing, they are private: do not guess at them. Never say that they have met, attended or belong to anything,
or live somewhere, unless they wrote so. No praise, scores, links or Markdown.`

type (
	cardInput struct {
		Seeker   person `json:"seeker"`
		Provider person `json:"provider"`
	}
	cardAnswer struct {
		Card string `json:"card" doc:"At most 400 characters"`
	}
)

// Cards writes each card from what both people may see. If the model cannot, the local tier's card stands in.
func (a Agent) Cards(ctx context.Context, positions []negotiation.Position) ([]negotiation.Card, error) {
	cards, err := a.Local.Cards(ctx, positions)
	if err != nil {
		return nil, err
	}
	return cards, each(ctx, len(positions), func(ctx context.Context, i int) error {
		at := positions[i]
		in := cardInput{
			onCard(side{at.Seeker, at.Opportunity.SeekerIntent}, at.SeekerGuarded),
			onCard(side{at.Provider, at.Opportunity.ProviderIntent}, at.ProviderGuarded),
		}
		if at.Opportunity.Relation == opportunity.Helps && at.Opportunity.ProviderIntent == "" {
			in.Provider.Intents = nil // taking one back would not end this introduction, so its card would outlive it
		}
		sources := []string{in.Seeker.words(), in.Provider.words()}
		if sources[0]+sources[1] == "" {
			return nil
		}
		answer, err := model.Ask(ctx, a.Models, access.AgentOf(at.Seeker.ID), model.Query{Purpose: "card", Job: cardJob, Data: in, Patience: patience},
			func(answer cardAnswer) error { return checkCard(answer.text(), sources) })
		switch {
		case err == nil:
			cards[i].Text = answer.text()
		case model.Failed(err):
			cards[i].Interim = true
		default:
			return err
		}
		return nil
	})
}

func (c cardAnswer) text() string { return strings.Join(strings.Fields(c.Card), " ") }

// onCard gives only the name of someone who has a disclosure rule, since it may cover anything else.
func onCard(s side, guarded bool) (p person) {
	if !guarded {
		p = s.shown(false)
	}
	p.Name = s.Name
	return p
}

// words is one source for each person, so that a claim about both needs the word of both.
func (p person) words() string {
	words := slices.Clone(p.Background)
	for _, held := range p.Intents {
		words = append(words, held.Text)
	}
	if p.Location != "" {
		words = append(words, "Lives in "+p.Location)
	}
	return strings.Join(words, "\n")
}

// Pages show a quotation as the person's own words.
var quotation = regexp.MustCompile(`“([^”]*)”`)

func checkCard(card string, sources []string) error {
	switch {
	case card == "" || utf8.RuneCountInString(card) > mostCard || store.CheckText("The card", card) != nil:
		return fmt.Errorf("a card is plain text of 1 to %d characters", mostCard)
	case strings.Contains(card, "://"):
		return errors.New("a card has no link")
	case hearsay.In(card, sources...):
		return errors.New("it claims attendance, membership, residence or acquaintance that neither of them wrote of")
	}
	for _, quoted := range quotation.FindAllStringSubmatch(card, -1) {
		if !slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(source, strings.TrimRight(quoted[1], ".,")) }) {
			return errors.New("it quotes words that neither of them wrote")
		}
	}
	return nil
}
