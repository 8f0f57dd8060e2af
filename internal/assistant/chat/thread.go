package chat

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"parley/internal/assistant/chat/internal/query"
	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/conversation"
	"parley/internal/core/fault"
	"parley/internal/core/store"
)

const longestTitle = 200

var errNoThread = fault.New(fault.NotFound, "There is no such chat.")

// keyOf returns the id of the outside agent that who is, or "" for the person and their built-in agent.
func keyOf(who access.Actor) string {
	if who.Kind != access.KindAgent || who.ID == access.AgentOf(who.Person).ID {
		return ""
	}
	return who.ID
}

// visible lets a person see all their threads, and an outside agent those that it opened.
func visible(who access.Actor, row query.ChatThread) bool {
	return who.ActsFor(row.PersonID) && (keyOf(who) == "" || keyOf(who) == row.AgentID)
}

func find(ctx context.Context, from store.Querier, who access.Actor, id string) (query.ChatThread, error) {
	row, err := query.New(from).GetThread(ctx, id)
	if errors.Is(err, sql.ErrNoRows) || err == nil && !visible(who, row) {
		return row, errNoThread
	}
	return row, err
}

// lock holds a thread until tx ends, and counts a change to it.
func (s *Service) lock(ctx context.Context, tx *store.Tx, who access.Actor, id string) (query.ChatThread, error) {
	row, err := query.New(tx).LockThread(ctx, query.LockThreadParams{ID: id, Now: tx.Now})
	if errors.Is(err, sql.ErrNoRows) || err == nil && !visible(who, row) {
		return row, errNoThread
	} else if err != nil {
		return row, fmt.Errorf("lock a chat: %w", err)
	}
	tx.Wake(row.PersonID)
	return row, nil
}

func threadOf(row query.ChatThread, running bool) Thread {
	return Thread{
		ID: row.ID, Title: row.Title, Place: row.Place, Shared: row.Shared, AgentID: row.AgentID, Running: running,
		CreatedAt: store.Time(row.CreatedAt), UpdatedAt: store.Time(row.UpdatedAt),
	}
}

func load(ctx context.Context, from store.Querier, threadID, since string) ([]turn, error) {
	messages, err := conversation.Since(ctx, from, threadID, since)
	if err != nil {
		return nil, err
	}
	return fold(messages)
}

// List returns who's threads, the latest first.
func (s *Service) List(ctx context.Context, who access.Actor) ([]Thread, error) {
	rows, err := query.New(s.DB.Read()).ListThreads(ctx, who.Person)
	threads := []Thread{}
	for _, row := range rows {
		if visible(who, row.ChatThread) {
			threads = append(threads, threadOf(row.ChatThread, row.Running))
		}
	}
	return threads, err
}

// Transcript is a thread with all that is in it, turn by turn.
type Transcript struct {
	Thread
	Entries []Entry `json:"entries"`
	// Unfinished are the turn that runs, and then those that are queued.
	Unfinished []string `json:"unfinishedTurnIds"`
}

// Read returns a thread whole.
func (s *Service) Read(ctx context.Context, who access.Actor, id string) (Transcript, error) {
	row, err := find(ctx, s.DB.Read(), who, id)
	if err != nil {
		return Transcript{}, err
	}
	// Before the entries, so that a turn that reads as finished has them all.
	unfinished, err := query.New(s.DB.Read()).ListUnfinished(ctx, id)
	if err != nil {
		return Transcript{}, err
	}
	turns, err := load(ctx, s.DB.Read(), id, "")
	read := Transcript{threadOf(row, len(unfinished) > 0), append([]Entry{}, slices.Concat(turns...)...), []string{}}
	for _, t := range unfinished {
		read.Unfinished = append(read.Unfinished, t.ID)
	}
	return read, err
}

// loadTurn reads one turn, and no more of its thread than lies among its messages.
func loadTurn(ctx context.Context, from store.Querier, row query.ChatTurn) (turn, error) {
	messages, err := conversation.Between(ctx, from, row.ThreadID, row.FirstOrdinal, cmp.Or(row.LastOrdinal, math.MaxInt64))
	if err != nil {
		return nil, err
	}
	turns, err := fold(messages)
	if i := indexOf(turns, row.ID); i >= 0 {
		return turns[i], nil
	}
	return nil, cmp.Or(err, errNoThread)
}

func indexOf(turns []turn, id string) int {
	return slices.IndexFunc(turns, func(t turn) bool { return t[0].Turn == id })
}

// titleOf makes a title of a first message, cut between words.
func titleOf(text string) string {
	const most = 60
	line := strings.Join(strings.Fields(clip(text, longestTitle*4)), " ")
	letters := []rune(line)
	if len(letters) <= most {
		return line
	}
	cut := string(letters[:most])
	if space := strings.LastIndexByte(cut, ' '); space > len(cut)/2 {
		cut = cut[:space]
	}
	return cut + "…"
}

// Rename gives a thread another title.
func (s *Service) Rename(ctx context.Context, who access.Actor, id, title string) error {
	title = strings.Join(strings.Fields(title), " ")
	if length := len([]rune(title)); length == 0 || length > longestTitle {
		return fault.New(fault.Invalid, "A title needs 1 to %d characters.", longestTitle)
	}
	if err := store.CheckText("The title", title); err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		if _, err := s.lock(ctx, tx, who, id); err != nil {
			return err
		}
		return query.New(tx).SetTitle(ctx, query.SetTitleParams{ID: id, Title: title})
	})
}

// Delete erases a thread and ends its run. Approvals that it asked for still wait in the inbox.
func (s *Service) Delete(ctx context.Context, who access.Actor, id string) error {
	return s.DB.Write(ctx, func(tx *store.Tx) error { return s.erase(ctx, tx, who, id) })
}

func (s *Service) erase(ctx context.Context, tx *store.Tx, who access.Actor, id string) error {
	if _, err := s.lock(ctx, tx, who, id); err != nil {
		return err
	}
	unfinished, err := query.New(tx).ListUnfinished(ctx, id)
	if err != nil {
		return err
	}
	for _, t := range unfinished {
		s.afterTurn(tx, t)
	}
	return conversation.Erase(ctx, tx, id)
}

// OnAccountDeleting erases the threads of the person who is the event's subject.
func (s *Service) OnAccountDeleting(ctx context.Context, tx *store.Tx, event bus.Event) error {
	rows, err := query.New(tx).ListThreads(ctx, event.Subject)
	for i := 0; i < len(rows) && err == nil; i++ {
		err = s.erase(ctx, tx, access.System, rows[i].ChatThread.ID)
	}
	return err
}

// Export returns all of who's threads, each with the summary that a model has of its start.
func (s *Service) Export(ctx context.Context, who access.Actor) (any, error) {
	type exported struct {
		Transcript
		Summary string `json:"summary,omitempty"`
	}
	rows, err := query.New(s.DB.Read()).ListThreads(ctx, who.Person)
	all := make([]exported, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		all[i].Summary = rows[i].ChatThread.Summary
		all[i].Transcript, err = s.Read(ctx, who, rows[i].ChatThread.ID)
	}
	return all, err
}
