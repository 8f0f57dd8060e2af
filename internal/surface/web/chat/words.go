package chat

import (
	"strings"

	"parley/internal/assistant/chat"
	"parley/internal/core/skill"
)

// doings word the skills whose own names would say little to a member.
var doings = map[string]string{
	"find_skills": "Choosing a tool", "read_guide": "Reading a guide", "read_docs": "Reading how Parley works",
	"create_intent": "Posting an intent", "read_intents": "Looking at intents", "search_intents": "Searching your intents",
	"update_intent": "Changing an intent", "set_intent_status": "Pausing or resuming an intent", "delete_intent": "Archiving an intent",
	"create_intent_index": "Sharing an intent", "delete_intent_index": "Taking an intent out of a network",
	"list_opportunities": "Looking at your introductions", "update_opportunity": "Answering an introduction",
	"read_radar": "Looking at your radar", "discover_opportunities": "Searching", "get_discovery_run": "Checking on the search",
	"cancel_discovery_run": "Cancelling the search", "introduce_people": "Introducing two people", "decide_suggestion": "Answering a suggestion",
	"read_networks": "Looking at your networks", "read_network_memberships": "Looking at who is in a network",
	"read_pending_questions": "Checking for questions", "answer_pending_question": "Answering a question",
	"save_memory": "Saving to memory", "remove_memory": "Forgetting", "list_memories": "Looking through memory",
	"read_daily_summary": "Checking what waits for you", "set_daily_summary": "Setting your daily summary",
	"read_url": "Reading a web page", "read_weather": "Checking the weather",
}

// plainly puts the words of pages in the place of those of tools.
var plainly = strings.NewReplacer("_", " ", "-", " ", "user_context", "profile", "premise", "fact", "intent_indexes", "where intents are shared")

// doing says in plain words what a call is for.
func doing(call chat.Call) string {
	if words, known := doings[call.Name]; known {
		return words
	}
	if service, tool, remote := strings.Cut(call.Name, skill.RemoteMark); remote {
		return "Using " + service + ": " + strings.ReplaceAll(tool, "_", " ")
	}
	return "Working: " + plainly.Replace(call.Name)
}
