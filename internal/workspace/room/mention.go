package room

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"parley/internal/core/access"
	"parley/internal/core/store"
)

// Mentionable returns who can be called on in a room: the built-in agents, its members, and the open bureaus directly in it.
func (s *Service) Mentionable(ctx context.Context, from store.Querier, r Room, members []Member) ([]Participant, error) {
	audience := slices.Clone(s.Staff)
	for _, member := range members {
		if !member.Invited {
			audience = append(audience, member.Participant)
		}
	}
	inside, err := children(ctx, from, r)
	for _, inner := range inside {
		bureau := Participant{ID: inner.ID, Name: inner.Title, Kind: access.KindBureau}
		if inner.Kind == Bureau && !inner.Private && !slices.Contains(audience, bureau) {
			audience = append(audience, bureau)
		}
	}
	return audience, err
}

// Called returns those of an audience whom a person's text would call on, themselves included.
func Called(text string, audience []Participant, personID string) []Participant {
	return findMentions(text, audience, access.Actor{Person: personID})
}

// quoted matches code, and quotations of what others said.
var quoted = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`|(?m:^ {0,3}>[^\n]*)")

// findMentions returns whom a text calls on, never its sender. After an @ the longest name wins,
// written in full or run together; a first name does if only one has it. "@agent" is the sender's own.
func findMentions(text string, audience []Participant, sender access.Actor) (found []Participant) {
	handles := handlesOf(audience, sender)
	text = fold(quoted.ReplaceAllString(text, " "))
	for at, c := range text {
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		if c != '@' || inWord(before) || before == '/' {
			continue
		}
		longest := ""
		for handle := range handles {
			rest, is := strings.CutPrefix(text[at+1:], handle)
			if after, _ := utf8.DecodeRuneInString(rest); is && !inWord(after) && len(handle) > len(longest) {
				longest = handle
			}
		}
		for _, called := range handles[longest] {
			if called.ID != sender.ID && !slices.Contains(found, called) {
				found = append(found, called)
			}
		}
	}
	return found
}

func handlesOf(audience []Participant, sender access.Actor) map[string][]Participant {
	handles, firsts := map[string][]Participant{}, map[string][]Participant{}
	for _, p := range audience {
		words := strings.Fields(fold(p.Name))
		if len(words) == 0 {
			continue
		}
		for _, between := range []string{" ", "", "-", "_"} {
			handle := strings.Join(words, between)
			handles[handle] = append(handles[handle], p)
		}
		if p.ID == access.AgentOf(sender.Person).ID {
			firsts["agent"], firsts["my agent"] = []Participant{p}, []Participant{p}
		} else if p.ID != access.AgentOf(p.OwnerID).ID {
			firsts[words[0]] = append(firsts[words[0]], p)
		}
	}
	for first, bearers := range firsts {
		if handles[first] == nil && len(bearers) == 1 {
			handles[first] = bearers
		}
	}
	return handles
}

func fold(text string) string { return strings.ToLower(strings.ReplaceAll(text, "’", "'")) }

// inWord is false for scripts that are written without spaces, where a name ends with no mark.
func inWord(c rune) bool {
	return (unicode.IsLetter(c) || unicode.IsDigit(c) || unicode.IsMark(c)) && !unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}
