package chat

import (
	"regexp"
	"slices"
	"strings"

	"parley/internal/core/skill"
)

// A skill that none of these lists names is taken to read private things, and to return others' words.
var (
	// public skills read nothing of the person's.
	public = []string{"read_url", "read_weather", "read_docs", "read_guide"}
	// ownWords return only the person's words and Parley's.
	ownWords = []string{
		"create_intent", "update_intent", "set_intent_status", "fulfil_intent", "delete_intent", "search_intents",
		"create_premise", "update_premise", "retract_premise", "preview_user_context",
		"save_memory", "update_memory", "remove_memory", "list_memories", "set_daily_summary", "read_docs", "read_guide",
	}
	// ownByDefault do too, unless an argument names someone else or a network.
	ownByDefault = []string{"read_intents", "read_premises", "read_user_contexts"}
	// fetching skills may read the pages that their arguments name.
	fetching = []string{"research_profile", "preview_user_context", "create_user_context", "propose_intents_from_link"}
	// forPrograms take a file, or do what read_url does.
	forPrograms = []string{"scrape_url", "draft_profile_from_file", "propose_intents_from_file"}
	// memories are not for an outside agent.
	memories = []string{"save_memory", "update_memory", "remove_memory", "list_memories"}
)

func isPublic(name string) bool { return slices.Contains(public, name) }

func isRemote(name string) bool { return strings.Contains(name, skill.RemoteMark) }

// linksIn returns the addresses that a call may fetch.
func linksIn(name string, arguments map[string]any) (links []string) {
	if !slices.Contains(fetching, name) {
		return nil
	}
	sites, _ := arguments["websites"].([]any)
	for _, value := range append([]any{arguments["url"], arguments["linkedinUrl"], arguments["githubUrl"], arguments["twitterUrl"]}, sites...) {
		if link, _ := value.(string); link != "" {
			links = append(links, link)
		}
	}
	return links
}

// isForeign reports whether a call's result may hold others' words.
func isForeign(name string, arguments map[string]any) bool {
	if !slices.Contains(ownByDefault, name) {
		return !slices.Contains(ownWords, name) || len(linksIn(name, arguments)) > 0
	}
	for key, value := range arguments {
		if key != "limit" && key != "page" && value != nil && value != "" {
			return true
		}
	}
	return false
}

// withheld says why a skill that the gate allows is not for this thread, if it is not.
func (r *run) withheld(s *skill.Skill) string {
	switch {
	case slices.Contains(forPrograms, s.Name):
		return "That is not for a chat. read_url reads a page, and files are uploaded under Settings, Add to profile."
	case r.thread.AgentID != "" && slices.Contains(memories, s.Name):
		return "An agent's key cannot use the person's memory."
	case r.thread.Shared && s.Autonomy == 0 && !isPublic(s.Name):
		return "That is private, and others can read this conversation. Ask me in a direct message."
	}
	return ""
}

// swayed reports whether the turns hold others' words. Whatever a model wrote after those may be their will.
func swayed(turns []turn) bool {
	return slices.ContainsFunc(turns, func(t turn) bool {
		return slices.ContainsFunc(t.calls(), func(c Call) bool { return c.Result != nil && c.Result.Foreign })
	})
}

// exposed reports whether the model has seen any untrusted text: a result, a summary or memory.
func (r *run) exposed() bool {
	return r.thread.Summary != "" || slices.ContainsFunc(r.turns, func(t turn) bool {
		return slices.ContainsFunc(t, func(e Entry) bool { return e.exposed }) ||
			slices.ContainsFunc(t.calls(), func(c Call) bool { return c.Result != nil })
	})
}

// needsApproval holds back what planted instructions could use to leak or destroy: any
// change, once the model has read others' words, and any address that the person did
// not type, once it has read anything untrusted. The local tier obeys no text.
func (r *run) needsApproval(s *skill.Skill, arguments map[string]any) bool {
	if r.now()[len(r.now())-1].local {
		return false
	}
	return s.Autonomy != 0 && (r.thread.Swayed || swayed(r.turns)) || r.exposed() && r.mayFetchUntyped(s, arguments)
}

// mayFetchUntyped reports whether a call could reach an address that the person did not type.
func (r *run) mayFetchUntyped(s *skill.Skill, arguments map[string]any) bool {
	links := linksIn(s.Name, arguments)
	switch {
	case s.Remote: // whether or not its server says that it only reads
		return r.namesAddress(arguments)
	case s.Name == "read_url":
		address, _ := arguments["url"].(string)
		return !r.typed(address)
	case s.Name == "research_profile" && len(links) == 0: // it reads those on the profile, which the model may have put there
		return true
	}
	return slices.ContainsFunc(links, func(link string) bool { return !r.typed(link) })
}

var addressPattern = regexp.MustCompile(`(?i)[a-z][a-z0-9+.-]*://[^\s<>"]+`)

// barePattern is an address without its scheme: a host that a path or a query follows, or one with
// a subdomain. A name of two parts alone, such as a file's, has no room for a secret.
var barePattern = regexp.MustCompile(`(?i)[\pL\d-]+(?:\.[\pL\d-]+)+(?::\d+)?[/?#][^\s<>"]+|(?:[\pL\d-]+\.){2,}\pL{2,}`)

// namesAddress reports whether a value holds a URL that the person did not type.
func (r *run) namesAddress(value any) bool {
	switch value := value.(type) {
	case string:
		addresses := append(addressPattern.FindAllString(value, -1), barePattern.FindAllString(addressPattern.ReplaceAllString(value, " "), -1)...)
		return slices.ContainsFunc(addresses, func(address string) bool { return !r.typed(address) })
	case []any:
		return slices.ContainsFunc(value, r.namesAddress)
	case map[string]any:
		for _, item := range value {
			if r.namesAddress(item) {
				return true
			}
		}
	}
	return false
}

// typed reports whether the person gave that whole address, with or without https:// before it.
func (r *run) typed(address string) bool {
	const opening, closing = `("'“‘[`, `)"'”’].,;:!?`
	bare := func(text string) string { return strings.TrimSuffix(strings.TrimPrefix(text, "https://"), "/") }
	for _, t := range r.turns {
		if t[0].Kind != Said {
			continue
		}
		words := strings.FieldsFunc(t[0].Text, func(c rune) bool { return c <= ' ' || c == '<' || c == '>' || c == '|' })
		for _, word := range append(words, addressPattern.FindAllString(t[0].Text, -1)...) {
			// Punctuation after it may be the address's own, or the sentence's.
			rest, found := strings.CutPrefix(bare(strings.TrimLeft(word, opening)), bare(address))
			if found && strings.ContainsAny(address, ".:") && strings.Trim(strings.TrimPrefix(rest, "/"), closing) == "" {
				return true
			}
		}
	}
	return false
}
