package intent

import (
	"strings"
	"time"

	"parley/internal/core/outline"
	"parley/internal/core/store"
	"parley/internal/discovery/intent/internal/query"
)

// Status is where an intent stands. An archived one is expired, with a time.
type Status string

const (
	StatusActive    Status = "ACTIVE"
	StatusPaused    Status = "PAUSED"
	StatusFulfilled Status = "FULFILLED"
	StatusExpired   Status = "EXPIRED"
)

// View is an intent as a caller sees it.
type View struct {
	ID        string `json:"id"`
	Text      string `json:"description"`
	Summary   string `json:"summary"`
	Side      Side   `json:"side"`
	Status    Status `json:"status"`
	Incognito bool   `json:"incognito"`
	UserID    string `json:"userId"`
	UserName  string `json:"userName,omitempty"`
	// Room and Networks are given only among one's own intents.
	Room int `json:"room,omitempty" doc:"How many people it is for, if that has been set"`
	// No Networks means the personal network.
	Networks   []string   `json:"networkIds,omitzero"`
	CreatedAt  time.Time  `json:"createdAt"`
	UpdatedAt  time.Time  `json:"updatedAt"`
	ArchivedAt *time.Time `json:"archivedAt,omitempty"`
	// Reading is given only to its own person: by Get, Create, Update and Explain.
	Reading *Understanding `json:"reading,omitempty"`
	// Source comes with Reading, unless the intent was typed.
	Source   Source `json:"source,omitzero"`
	ByRoster bool   `json:"-"`

	source Source
	found  *Finding
	pinned bool
	// beyond means that it is also shared where the caller does not reach.
	beyond bool
}

func viewOf(row query.Intent) View {
	return View{
		ID: row.ID, Text: row.Text, Summary: Summarise(row.Text), Side: Side(row.Side), Status: Status(strings.ToUpper(row.State)),
		Incognito: row.Incognito, UserID: row.UserID, ByRoster: row.ByRoster, pinned: row.Pinned,
		CreatedAt: store.Time(row.CreatedAt), UpdatedAt: store.Time(row.UpdatedAt), ArchivedAt: store.OptionalTime(row.ArchivedAt),
	}
}

// Summarise cuts an intent's text to the length of a title.
func Summarise(text string) string { return outline.Clip(text, 119) }

func (v View) statement() Statement { return Statement{v.Text, v.Side} }

// Live reports whether it has not ended.
func (v View) Live() bool { return v.Status == StatusActive || v.Status == StatusPaused }
