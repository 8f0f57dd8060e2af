package chat

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"parley/internal/assistant/chat/internal/query"
	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
)

const (
	// LongestMessage is in characters.
	LongestMessage = 16_000
	mostQueued     = 20
)

// Message is something said to the agent. With neither ThreadID nor Place, it opens a thread.
type Message struct {
	Text     string
	ThreadID string
	// Place is a channel's own name for where it was said. Each person has their
	// own thread there, and the Answer names the place again.
	Place string
	// Shared means that others can read the answer at Place.
	Shared bool
	// Title, if set, is that of a thread that the message opens.
	Title string
}

// Receipt names a message's thread, and the turn that answers it.
type Receipt struct{ ThreadID, TurnID string }

func (m *Message) check(who access.Actor) error {
	switch m.Text = strings.TrimSpace(m.Text); {
	case who.Person == "":
		return fault.New(fault.Forbidden, "Only a person or their agent can chat.")
	case m.Text == "":
		return fault.New(fault.Invalid, "The message is empty.")
	case utf8.RuneCountInString(m.Text) > LongestMessage:
		return fault.New(fault.Invalid, "A message can have at most %d characters.", LongestMessage)
	case m.Place != "" && (m.ThreadID != "" || keyOf(who) != ""), m.Shared && m.Place == "":
		return fault.New(fault.Invalid, "A place takes a person's own message, without a chat's id.")
	}
	return store.CheckText("The message", m.Text+m.Place+m.Title+m.ThreadID)
}

// Say stores a message in tx, and a job answers it after those before it. A
// refusal, which is a fault.Error, leaves tx fit to commit.
func (s *Service) Say(ctx context.Context, tx *store.Tx, who access.Actor, m Message) (Receipt, error) {
	if err := m.check(who); err != nil {
		return Receipt{}, err
	}
	if m.Place != "" {
		if err := tx.Lock(ctx, "chat "+who.Person); err != nil {
			return Receipt{}, err
		}
		row, err := query.New(tx).GetThreadAt(ctx, query.GetThreadAtParams{PersonID: who.Person, Place: m.Place, Shared: m.Shared})
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return Receipt{}, err
		}
		// A place has no way to start a new chat, so it gets one.
		if err := s.checkLength(ctx, tx, row.ID); err == nil {
			m.ThreadID = row.ID
		} else if !fault.Is(err, fault.Conflict) {
			return Receipt{}, err
		}
	}
	receipt := m.receipt()
	return receipt, s.say(ctx, tx, who, m, receipt)
}

func (s *Service) checkLength(ctx context.Context, from store.Querier, threadID string) error {
	turns, err := query.New(from).CountTurns(ctx, threadID)
	if int(turns) >= s.Limits.Length {
		return fault.New(fault.Conflict, "This chat has %d messages, which is the limit. Start a new one.", s.Limits.Length)
	}
	return err
}

func (m Message) receipt() Receipt { return Receipt{cmp.Or(m.ThreadID, store.NewID()), store.NewID()} }

// Send is Say in a transaction of its own.
func (s *Service) Send(ctx context.Context, who access.Actor, m Message) (receipt Receipt, err error) {
	if m.Place != "" {
		err = s.DB.Write(ctx, func(tx *store.Tx) error {
			receipt, err = s.Say(ctx, tx, who, m)
			return err
		})
		return receipt, err
	}
	receipt, feed, err := s.Converse(ctx, who, m)
	if err == nil {
		feed.Close()
	}
	return receipt, err
}

// Converse is Send without a place, and with a Feed that has missed nothing of the answer.
func (s *Service) Converse(ctx context.Context, who access.Actor, m Message) (Receipt, *Feed, error) {
	m.Place = ""
	if err := m.check(who); err != nil {
		return Receipt{}, nil, err
	}
	receipt := m.receipt()
	thread := query.ChatThread{ID: receipt.ThreadID, PersonID: who.Person, AgentID: keyOf(who)}
	if m.ThreadID != "" {
		var err error
		if thread, err = find(ctx, s.DB.Read(), who, m.ThreadID); err == nil {
			err = mayWrite(who, m, thread)
		}
		if err == nil { // before a model is paid for it
			err = s.checkLength(ctx, s.DB.Read(), thread.ID)
		}
		if err != nil {
			return Receipt{}, nil, err
		}
	}
	feed := s.feeds.follow(thread.ID)
	linger := s.startEarly(ctx, who, thread, Entry{Turn: receipt.TurnID, Kind: Said, Text: m.Text})
	// A client that leaves now must not leave its message half sent.
	ctx = context.WithoutCancel(ctx)
	if err := s.writes.write(s.DB, linger, func(tx *store.Tx) error { return s.say(ctx, tx, who, m, receipt) }); err != nil {
		s.running.cancel(receipt.TurnID)
		s.feeds.tell(thread.ID, Piece{Turn: receipt.TurnID, Kind: Ended})
		feed.Close()
		return Receipt{}, nil, err
	}
	s.tail(feed, receipt.TurnID)
	return receipt, feed, nil
}

// mayWrite keeps a person's private words and memory out of a thread that others read.
func mayWrite(who access.Actor, m Message, thread query.ChatThread) error {
	if thread.AgentID != keyOf(who) {
		return fault.New(fault.Forbidden, "This chat is one of your agents', which reads all that is in it. Start a new chat.")
	}
	if thread.Shared && m.Place == "" {
		return fault.New(fault.Forbidden, "This chat is held in a shared channel. Write there, or start a new chat.")
	}
	return nil
}

func (s *Service) say(ctx context.Context, tx *store.Tx, who access.Actor, m Message, receipt Receipt) error {
	ctx = bus.Chained(ctx)
	if m.ThreadID == "" {
		if _, err := s.Conversations.OpenAs(ctx, tx, who, receipt.ThreadID, "chat", access.Person(who.Person)); err != nil {
			return err
		}
		err := query.New(tx).InsertThread(ctx, query.InsertThreadParams{
			ID: receipt.ThreadID, PersonID: who.Person, AgentID: keyOf(who), Place: m.Place, Shared: m.Shared,
			Title: titleOf(cmp.Or(m.Title, m.Text)), Now: tx.Now,
		})
		if err != nil {
			return fmt.Errorf("open a chat: %w", err)
		}
	}
	thread, err := s.lock(ctx, tx, who, receipt.ThreadID)
	if err == nil {
		err = mayWrite(who, m, thread)
	}
	if err != nil {
		return err
	}
	if err := s.checkLength(ctx, tx, thread.ID); err != nil {
		return err
	}
	return s.begin(ctx, tx, who, thread, Entry{Turn: receipt.TurnID, Kind: Said, Text: m.Text}, m.Place != "")
}

// begin opens a turn in a locked thread. Only a thread's first unfinished turn has a job.
func (s *Service) begin(ctx context.Context, tx *store.Tx, who access.Actor, thread query.ChatThread, first Entry, inPlace bool) error {
	queries := query.New(tx)
	ahead, err := queries.ListUnfinished(ctx, thread.ID)
	if err != nil {
		return err
	}
	if first.Kind == Said && len(ahead) >= mostQueued {
		return fault.New(fault.Throttled, "%d messages already wait in this chat. Wait for their answers, or stop them.", mostQueued)
	}
	posted, err := s.Conversations.PostForPerson(ctx, tx, who, thread.ID, first.parts()...)
	if err != nil {
		return err
	}
	// Nobody did anything to make an approval lapse, so no model is asked about it.
	finished, cause := first.State == Lapsed, bus.CauseOf(ctx)
	row := query.InsertTurnParams{
		ID: first.Turn, ThreadID: thread.ID, Position: thread.Version, InPlace: inPlace, Finished: finished,
		ChainID: cause.ChainID, EventID: cause.EventID, FirstOrdinal: posted.Ordinal,
	}
	if finished {
		row.LastOrdinal = posted.Ordinal
	}
	if err := queries.InsertTurn(ctx, row); err != nil {
		return fmt.Errorf("open a turn: %w", err)
	}
	if !finished && len(ahead) == 0 {
		s.turns.Add(tx, first.Turn)
	}
	return nil
}
