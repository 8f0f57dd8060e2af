// Package notebook is the memory of a person's negotiator: their rules and limits, and what it
// has learnt. It is never quoted to another person, and discovery does not read it.
package notebook

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"parley/internal/core/store"
	"parley/internal/discovery/notebook/internal/query"
)

// Kind is what an entry is for.
type Kind string

const (
	// Rule says what may be disclosed. It outranks reaching a deal, and never fades or is evicted.
	Rule Kind = "disclosure_rule"
	// Limit is a price, a time or a thing that its person rules out.
	Limit Kind = "threshold"
	// Tactic is a way of negotiating.
	Tactic Kind = "playbook"
	// Dossier is about one counterpart, whom its owner has been introduced to.
	Dossier Kind = "counterparty_dossier"
)

// caps is how many entries of each kind a person has at most.
var caps = map[Kind]int{Rule: 50, Limit: 15, Tactic: 25, Dossier: 200}

// Source is where an entry came from.
type Source string

const (
	Dictated Source = "dictated"
	// Answered is what its person wrote when consulted, and Chosen an option that they picked without a word.
	Answered Source = "answered"
	Chosen   Source = "chosen"
	// Reflected is a model's conclusion from a negotiation or a chat.
	Reflected Source = "reflected"
)

// MostText bounds an entry, in characters.
const MostText = 500

const (
	dictated, answered = 0.95, 0.9
	// mostReflected keeps a model's guess below its person's word.
	mostReflected = 0.8
	reinforcement = 0.1
	// An entry that has been idle for idleDays keeps dailyShare of its confidence each day, and is gone below faintest.
	idleDays, dailyShare, faintest = 7, 0.99, 0.05
)

// Entry is one thing remembered.
type Entry struct {
	ID     string `json:"noteId"`
	Kind   Kind   `json:"kind"`
	Source Source `json:"source"`
	Text   string `json:"text"`
	// Question is what the text answers, if it came from consulting.
	Question string `json:"question,omitempty"`
	// Withholds marks a rule under which none of its owner's words are quoted, since code cannot tell what it covers.
	Withholds bool `json:"withholds,omitempty"`
	// Confidence is today's, from 0 to 1.
	Confidence      float64 `json:"confidence"`
	Counterpart     string  `json:"userId,omitempty"`
	CounterpartName string  `json:"userName,omitempty"`
	// Negotiation and Turns are what a reflection cites. Turns count from 0.
	Negotiation string    `json:"negotiationId,omitempty"`
	Turns       []int     `json:"turns,omitempty"`
	UpdatedAt   time.Time `json:"updatedAt"`
}

func (e Entry) faded() bool { return e.Confidence < faintest }

// read returns people's entries as they stand now, newest first, with those that have faded away.
func read(ctx context.Context, from store.Querier, now int64, userIDs ...string) (map[string][]Entry, error) {
	rows, err := query.New(from).ListEntries(ctx, store.List(userIDs))
	if err != nil {
		return nil, fmt.Errorf("read the negotiator's memory: %w", err)
	}
	entries := map[string][]Entry{}
	for _, row := range rows {
		e := Entry{
			ID: row.ID, Kind: Kind(row.Kind), Source: Source(row.Source), Text: row.Text, Question: row.Question, Withholds: row.Withholds, Confidence: row.Confidence,
			Counterpart: row.CounterpartID.String, CounterpartName: row.CounterpartName, Negotiation: row.NegotiationID.String, UpdatedAt: store.Time(row.TouchedAt),
		}
		if days := (now-row.TouchedAt)/(24*time.Hour).Milliseconds() - idleDays; days > 0 && e.Kind != Rule {
			e.Confidence *= math.Pow(dailyShare, float64(days))
		}
		e.Confidence = math.Round(e.Confidence*1000) / 1000
		if err := json.Unmarshal([]byte(row.Turns), &e.Turns); err != nil {
			return nil, fmt.Errorf("read the turns that %s cites: %w", e.ID, err)
		}
		entries[row.UserID] = append(entries[row.UserID], e)
	}
	return entries, nil
}
