package intents

import (
	"cmp"
	"net/url"
	"strings"
	"time"
	"unicode"

	"parley/internal/discovery/intent"
	"parley/internal/surface/web/ui"
)

var sideWords = map[intent.Side]string{intent.Seeks: "Seeking", intent.Offers: "Offering", intent.Peer: "Together", intent.Limit: "Ruled out"}

var sideTones = map[intent.Side]string{intent.Seeks: "warm", intent.Offers: "cool", intent.Peer: "warm"}

var tierWords = map[string]string{intent.ByModel: "Read by the language model.", intent.ByLocal: "Read on this server, without a language model."}

func sourceOf(source intent.Source) string {
	switch {
	case source.Type == intent.FromRoster:
		return "From your answers to an organiser"
	case source.Type == intent.FromFile && source.Title != "":
		return "From the file “" + source.Title + "”"
	}
	return "From " + cmp.Or(source.Title, "what you gave your agent to read")
}

// addressOf returns a source's address if it is on the web.
func addressOf(source intent.Source) string {
	address, err := url.Parse(source.Title)
	if source.Type != intent.FromLink || err != nil || address.Scheme != "http" && address.Scheme != "https" {
		return ""
	}
	return source.Title
}

func effectOf(effect intent.Effect) string {
	switch quoted := "“" + effect.Summary + "”"; effect.Relation {
	case intent.Extends:
		return "This adds to your intent " + quoted + "."
	case intent.Replaces:
		return "This replaces your intent " + quoted + ", which will end."
	default:
		return "You have this already, as " + quoted + "."
	}
}

// sides are what a side can be corrected to. Only the wording can make a limit.
func sides(read intent.Side) []ui.Option {
	options := []ui.Option{
		{Value: string(intent.Seeks), Label: "I seek this"},
		{Value: string(intent.Offers), Label: "I offer this"},
		{Value: string(intent.Peer), Label: "I want company for this"},
	}
	if read == intent.Limit {
		return append(options, ui.Option{Value: string(intent.Limit), Label: "I rule this out"})
	}
	return options
}

func firstName(name string) string {
	for word := range strings.FieldsSeq(name) {
		if strings.ContainsFunc(word, unicode.IsLetter) {
			return word
		}
	}
	return name
}

// greeting goes by the hour, unless the time zone is the default and so probably not theirs.
func greeting(now time.Time, name string) string {
	words := "Good evening"
	switch hour := now.Hour(); {
	case now.Location().String() == "UTC", hour < 5:
		words = "Hello"
	case hour < 12:
		words = "Good morning"
	case hour < 18:
		words = "Good afternoon"
	}
	return words + ", " + firstName(name)
}

// standing says where an intent stands. Its tone is "busy" while agents work, "good" or "".
func (t tracked) standing() (text, tone string) {
	switch {
	case t.Status == intent.StatusFulfilled:
		return "Fulfilled", "good"
	case !t.Live():
		return "Ended", ""
	case !t.active():
		return "Paused. No new introductions start.", ""
	case len(t.Networks) == 0:
		return "Shared in no network, so nobody can find it.", ""
	case t.Side == intent.Limit:
		return "Your agent holds to this.", ""
	case t.searching():
		return "Searching your networks…", "busy"
	case t.Open+t.Met > 0:
		return t.tally(), "good"
	case t.Talking > 0:
		return "Your agent is talking with " + ui.Count(t.Talking, "other agent", "other agents") + "…", "busy"
	case t.Side == intent.Offers:
		return "On offer. You will hear when someone who needs it wants to meet you.", ""
	case t.Unplaced:
		return "No introduction could start yet. Your agent keeps looking.", ""
	}
	return "Nobody fits yet. Your agent keeps looking as people join.", ""
}

func (t tracked) searching() bool {
	return t.Searching && t.active() && t.Side.Wants() && len(t.Networks) > 0
}

func (t tracked) tally() string {
	var parts []string
	if t.Open > 0 {
		parts = append(parts, ui.Count(t.Open, "open introduction", "open introductions"))
	}
	if t.Met > 0 {
		parts = append(parts, ui.Count(t.Met, "person met", "people met"))
	}
	if t.Talking > 0 {
		parts = append(parts, "agents are talking about "+ui.Number(t.Talking)+" more")
	}
	if t.Room > 0 && t.Open+t.Met >= t.Room {
		parts = append(parts, "no room left")
	}
	return strings.Join(parts, " · ")
}
