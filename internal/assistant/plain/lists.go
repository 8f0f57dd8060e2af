package plain

import (
	"fmt"
	"strings"

	"parley/internal/core/outline"
)

// mostShown keeps a list short enough for a text message.
const mostShown = 12

const noIntroductions, noSuggestions = "No introduction waits for your answer.", "No suggestion waits for your approval."

// item is an entry of a list. Only its line is Markdown.
type item struct {
	id, name, detail, line string
	// beyond are the requests that would change nothing about it.
	beyond []Kind
}

var pages = map[Kind]string{Intents: "/intents", Introductions: "/introductions", Memories: "/settings/memory"}

// numbered writes a list, whose numbers then hold until that list is shown again.
func (s *step) numbered(list Kind, items []item) string {
	shown := items[:min(len(items), mostShown)]
	s.now.Numbered[list] = idsOf(shown)
	lines := make([]string, len(shown))
	for i, one := range shown {
		lines[i] = fmt.Sprintf("%d. %s", i+1, one.line)
	}
	return strings.Join(lines, "\n") + s.more(list, len(items)-len(shown))
}

func (s *step) more(list Kind, count int) string {
	if count <= 0 {
		return ""
	}
	return "\n\n" + s.link(fmt.Sprintf("And %d more", count), pages[list])
}

func (s *step) intents() (items []item, err error) {
	// The tool leaves out those that are paused, but it is what the gate rules on.
	if err := s.look("read_intents", arguments{"limit": 1}, &struct{}{}); err != nil {
		return nil, err
	}
	live, err := s.Intents.Live(s, s.Who)
	for _, one := range live {
		next := item{id: one.ID, name: one.Summary, line: "**" + sides[one.Side] + ":** " + outline.Escape(one.Summary), beyond: []Kind{Resume}}
		if one.Status == paused {
			next.line, next.beyond = next.line+" (paused)", []Kind{Pause, Search}
		} else if one.Side != "seeks" && one.Side != "peer" {
			next.beyond = append(next.beyond, Search)
		}
		if one.Incognito {
			next.line, next.beyond = next.line+" (incognito)", append(next.beyond, Hide)
		}
		items = append(items, next)
	}
	return items, err
}

func (s *step) listIntents() (string, error) {
	items, err := s.intents()
	if err != nil || len(items) == 0 {
		return "You have no intents yet. Tell me what you seek or offer, such as “I need a plumber”.", err
	}
	return "Your intents:\n\n" + s.numbered(Intents, items) + "\n\nYou can say “pause 1” or “resume 1”.", nil
}

// introductions returns the best of those that wait for an answer, and a sentence that counts them all.
func (s *step) introductions() (items []item, count string, err error) {
	var out struct {
		Summary       string
		Opportunities []struct {
			OpportunityID, Reason string
			Counterpart           struct{ Name string }
		}
	}
	err = s.look("list_opportunities", arguments{}, &out)
	for _, one := range out.Opportunities {
		items = append(items, item{
			id: one.OpportunityID, name: one.Counterpart.Name, detail: one.Reason,
			line: "**" + outline.Escape(one.Counterpart.Name) + "**: " + outline.Escape(brief(one.Reason)) + " " + s.link("Details", "/o/"+one.OpportunityID),
		})
	}
	return items, out.Summary, err
}

func (s *step) listIntroductions() (string, error) {
	items, count, err := s.introductions()
	if err != nil || len(items) == 0 {
		return noIntroductions, err
	}
	return count + "\n\n" + s.numbered(Introductions, items) + "\n\nSay “accept 1” or “pass on 1”.", nil
}

func (s *step) memories(about string) (items []item, certain bool, err error) {
	var out struct {
		Memories []struct{ MemoryID, Text string }
		Certain  bool
	}
	err = s.look("list_memories", arguments{"query": about}, &out)
	for _, one := range out.Memories {
		items = append(items, item{id: one.MemoryID, name: one.Text, line: quote(one.Text)})
	}
	if out.Certain {
		items = items[:1]
	}
	return items, out.Certain, err
}

func (s *step) listMemories(about string) (string, error) {
	if len(scan(about).stems()) == 0 { // "about me"
		about = ""
	}
	items, _, err := s.memories(about)
	if err != nil || len(items) == 0 && about == "" {
		return "I remember nothing yet. Say “remember that …”, and I will.", err
	} else if len(items) == 0 {
		return "I remember nothing about that.", nil
	}
	return "I remember:\n\n" + s.numbered(Memories, items) + "\n\nSay “forget 1” to have one erased.", nil
}
