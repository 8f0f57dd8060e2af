package schedule

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/model"
	"parley/internal/core/outline"
	"parley/internal/core/skill"
)

// Pile is one kind of thing that waits. Its lines are plain text, and may hold others' words.
type Pile struct {
	// Title is in the plural, and Path is its page.
	Title, Path string
	Lines       []string
}

// write returns a summary, and the tier that wrote it. The model gets one call and
// no tools, since nobody is there to approve anything.
func (s *Service) write(ctx context.Context, userID string, now time.Time) (text, tier string, err error) {
	piles, err := s.Waiting(ctx, access.Person(userID))
	if err != nil {
		return "", "", err
	}
	plain, agent := plainly(piles), access.AgentOf(userID)
	if !s.Models.Available() {
		return plain, "local", nil
	}
	remembered, err := s.Recall(ctx, agent, "How I like my daily summary written")
	if err != nil {
		return "", "", err
	}
	// A slow model must not use up the job's time, which the plain summary needs too.
	limited, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	reply, err := s.Models.Complete(limited, agent, "summary", model.Request{Messages: []model.Message{
		{Role: model.System, Text: "You are a person's agent in Parley. Write their daily summary now, by this guide. You have no tools here.\n\n" +
			s.Guide + "\n\nFor them it is " + now.Format("Monday, 2 January 2006, 15:04") + "."},
		model.Untrusted("What waits, and what you remember of the person", map[string]string{"waiting": plain, "remembered": remembered}),
	}})
	if text = strings.TrimSpace(reply.Text); err != nil || reply.Cut || text == "" || leadsOutside(text) {
		return plain, "local", ctx.Err()
	}
	return text, "model", nil
}

var (
	ownLink = regexp.MustCompile(`\]\(/[a-z]+\)`)
	anyLink = regexp.MustCompile(`(?i)\]\(|\]:|//|www\.|[\pL\pN]\.\pL{2,}`)
)

// leadsOutside finds an address, in which planted words could have a model carry memory to a link's preview.
func leadsOutside(text string) bool { return anyLink.MatchString(ownLink.ReplaceAllString(text, "")) }

// plainly writes a summary without a model.
func plainly(piles []Pile) string {
	const mostLines = 5
	var parts []string
	for _, pile := range piles {
		if len(pile.Lines) == 0 {
			continue
		}
		part := fmt.Sprintf("[%s](%s) (%d)\n", pile.Title, pile.Path, len(pile.Lines))
		for _, line := range pile.Lines[:min(mostLines, len(pile.Lines))] {
			part += "\n- " + literal(line)
		}
		if more := len(pile.Lines) - mostLines; more > 0 {
			part += fmt.Sprintf("\n- and %d more", more)
		}
		parts = append(parts, part)
	}
	if len(parts) == 0 {
		return "Nothing waits for you today."
	}
	return "Here is what waits for you.\n\n" + strings.Join(parts, "\n\n")
}

// markup is each character that could start some, with the dot or colon of an address or a numbered list.
var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>&~|#@]|^[-+]|:/|\\.\\pL|^\\d+[.)]")

// literal shortens a line, and keeps it text in Markdown.
func literal(line string) string {
	const longest = 200
	return markup.ReplaceAllStringFunc(outline.Clip(skill.Plain(line), longest), func(found string) string {
		if rest, dotted := strings.CutPrefix(found, "."); dotted { // a phone would link it, even escaped
			return `\[.\]` + rest
		}
		mark := strings.TrimLeft(found, "0123456789")
		return found[:len(found)-len(mark)] + `\` + mark
	})
}
