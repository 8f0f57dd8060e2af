// Package intent holds what people seek and offer, and where they share it.
package intent

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"parley/internal/core/bus"
)

// The subject of these events is the intent; their detail names the user and the network.
const (
	Shared    bus.Type = "intent.shared"
	Withdrawn bus.Type = "intent.withdrawn"
	// Changed means that it must be indexed and judged again there.
	Changed bus.Type = "intent.changed"
	// Retracted means that its words may no longer be quoted: it was reworded, or has turned incognito.
	Retracted bus.Type = "intent.retracted"
)

// The subject of these is the intent too, and their detail names the user. That of Edited also has
// "material" if the fingerprint changed and, from Append, the "cause".
const (
	Created bus.Type = "intent.created"
	Edited  bus.Type = "intent.edited"
	Paused  bus.Type = "intent.paused"
	Resumed bus.Type = "intent.resumed"
	Ended   bus.Type = "intent.ended"
)

// Side is which way an intent points.
type Side string

const (
	Seeks  Side = "seeks"
	Offers Side = "offers"
	// Peer is a wish for company, which the same wish in someone else fulfils.
	Peer Side = "peer"
	// Limit is something that a person rules out. It starts no search, and
	// their agent holds to it.
	Limit Side = "limit"
)

// Wants reports whether an intent of this side searches for someone.
func (s Side) Wants() bool { return s == Seeks || s == Peer }

// Statement is one thing that a person seeks or offers, in their own words.
type Statement struct {
	Text string
	Side Side
}

// Intent is a stored Statement.
type Intent struct {
	ID string
	Statement
	// Incognito means that it is matched, and its text reaches no other person.
	Incognito bool
	// Paused means that it starts nothing new.
	Paused bool
	// Room is how many people it is for, or zero if its person has not said.
	Room int
}

// Answer is free text, and the side that its question asked for, if any.
type Answer struct {
	Text  string
	Asked Side
}

// Reader finds the statements in free text.
type Reader interface {
	// Read returns the statements of each answer.
	Read(ctx context.Context, answers []Answer) ([][]Statement, error)
}

// Fingerprint changes with any material edit.
func (s Statement) Fingerprint() string {
	sum := sha256.Sum256([]byte(string(s.Side) + " " + strings.Join(strings.Fields(strings.ToLower(s.Text)), " ")))
	return hex.EncodeToString(sum[:16])
}
