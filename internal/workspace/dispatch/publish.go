package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/core/task"
	"parley/internal/workspace/dispatch/internal/query"
)

// Draft is a new message. It goes to its recipient; with none, to the first ready
// of those who serve its role or skill; and with a chooser, to all of them.
type Draft struct {
	RoomID      string         `json:"roomId,omitempty" maxLength:"100" doc:"With none, it reaches only your own agents and universal ones"`
	Type        string         `json:"type" maxLength:"64" doc:"Such as task.summarise"`
	Text        string         `json:"text,omitempty"`
	Data        map[string]any `json:"data,omitempty"`
	RecipientID string         `json:"recipientId,omitempty" maxLength:"100" doc:"An agent, a bureau or a person"`
	Role        string         `json:"role,omitempty" maxLength:"64"`
	Skill       string         `json:"skill,omitempty" maxLength:"64"`
	Chooser     Chooser        `json:"chooser,omitempty" enum:"evaluator,room,acceptance" doc:"Sends it to all who serve the role or skill, and says what picks the best result"`
	Deadline    int            `json:"deadlineSeconds,omitempty" minimum:"1" doc:"How long it waits to be picked up; with a chooser, for the results"`
}

func (d Draft) address() (string, error) {
	switch {
	case d.Role != "" && d.Skill != "", d.Role+d.Skill+d.RecipientID == "":
		return "", fault.New(fault.Invalid, "Say whom the message is for: a recipientId, a role or a skill.")
	case d.Chooser != "" && (d.RecipientID != "" || !slices.Contains([]Chooser{ByEvaluator, ByRoom, ByAcceptance}, d.Chooser)):
		return "", fault.New(fault.Invalid, "A chooser is evaluator, room or acceptance, and goes with a role or a skill, not with a recipientId.")
	case d.Role != "":
		return rolePrefix + d.Role, checkName("role", d.Role)
	case d.Skill != "":
		return skillPrefix + d.Skill, checkName("skill", d.Skill)
	}
	return "", nil
}

// Send is Publish in a transaction of its own.
func (s *Service) Send(ctx context.Context, who access.Actor, draft Draft) (message Message, err error) {
	err = s.sends.Write(ctx, func(ctx context.Context, tx *store.Tx) (err error) {
		message, err = s.Publish(ctx, tx, who, draft)
		return err
	})
	return message, err
}

// Publish sends a message, in the chain of ctx. If nobody can serve it, the refusal is NotFound and nothing
// has been written. Past the hop limit it is stored Dead, and goes to nobody.
func (s *Service) Publish(ctx context.Context, tx *store.Tx, who access.Actor, draft Draft) (Message, error) {
	if draft.Type == Mention || draft.Type == Evaluate {
		return Message{}, fault.New(fault.Invalid, "Only Parley sends messages of the type %s. Choose another.", draft.Type)
	}
	at, err := s.placeFor(ctx, tx, who, draft.RoomID, acl.Write)
	if err == nil {
		err = s.mayAddress(ctx, tx, who, at)
	}
	if err != nil {
		return Message{}, err
	}
	m, err := s.compose(tx, who, at, draft)
	if err != nil {
		return Message{}, err
	}
	from, err := s.origin(ctx, tx, who)
	if err == nil {
		err = from.staysInside(ctx, tx, at)
	}
	if err == nil && s.CheckInput != nil {
		err = s.CheckInput(from.join(ctx), tx, who, draft)
	}
	if err != nil {
		return Message{}, err
	}
	parties, err := s.audience(ctx, tx, who, at, m)
	if err != nil {
		return Message{}, err
	}
	m.Hops, m.CountedIn, m.CauseID = from.hops, from.countedIn, from.messageID
	if ctx, err = s.record(from.join(ctx), tx, who, &m); err == nil && s.Sent != nil {
		err = s.Sent(ctx, tx, who, messageOf(m))
	}
	if err != nil {
		return Message{}, err
	}
	if m.Hops > int64(s.Limits.Hops) {
		err = s.stop(ctx, tx, &m)
	} else {
		err = s.deliver(ctx, tx, m, parties, "")
	}
	return messageOf(m), err
}

// mayAddress refuses a room that a block has closed to new messages.
func (s *Service) mayAddress(ctx context.Context, tx *store.Tx, who access.Actor, at place) error {
	if len(at.path) == 0 {
		return nil
	}
	return s.rooms.MayAddress(ctx, tx, who, at.path[0])
}

func (s *Service) compose(tx *store.Tx, who access.Actor, at place, draft Draft) (m query.BusMessage, err error) {
	if err := checkName("type", draft.Type); err != nil {
		return m, err
	}
	address, err := draft.address()
	if err != nil {
		return m, err
	}
	if draft.Deadline < 0 || draft.Deadline > int(s.Limits.longest().Seconds()) {
		return m, fault.New(fault.Invalid, "A deadline can be at most %d days away.", s.Limits.Days)
	}
	text, err := s.pack("A message", draft.Text, draft.Data)
	m = query.BusMessage{
		ID: store.NewID(), PlaceID: at.id, Object: string(at.object()), SenderID: who.ID, AuthorID: who.Person, Type: draft.Type,
		Text: text.Body, Data: text.Data, Salt: text.Salt, Address: address, RecipientID: draft.RecipientID, Chooser: string(draft.Chooser),
		Patience: int64(draft.Deadline) * time.Second.Milliseconds(), State: string(Open), CreatedAt: tx.Now,
	}
	m.DueAt = s.collectingUntil(tx, m)
	return m, err
}

func (s *Service) collectingUntil(tx *store.Tx, m query.BusMessage) int64 {
	if m.Chooser == "" {
		return 0
	}
	return tx.Now + s.patience(m, access.KindAgent)
}

// patience is how long a message waits for a kind of recipient, in milliseconds.
func (s *Service) patience(m query.BusMessage, kind access.Kind) int64 {
	switch {
	case m.Patience > 0:
		return m.Patience
	case kind == access.KindPerson:
		return s.Limits.longest().Milliseconds()
	}
	return int64(s.Limits.Minutes) * time.Minute.Milliseconds()
}

// audience returns who can serve a message, or a refusal if nobody can. Its sender is not among them, unless named.
func (s *Service) audience(ctx context.Context, from store.Querier, who access.Actor, at place, m query.BusMessage) ([]party, error) {
	route, err := s.routeOf(ctx, from, m)
	if err != nil {
		return nil, err
	}
	if m.RecipientID == "" {
		parties, err := s.routed(ctx, from, route, m, at)
		if err == nil && len(parties) == 0 {
			wanted := "an agent"
			if route.Confined {
				wanted += " at FullAutoSandbox"
			}
			err = fault.New(fault.NotFound, "Nobody serves the %s here. Bring in %s that offers it.", strings.Replace(m.Address, ":", " ", 1), wanted)
		}
		return parties, err
	}
	p, err := s.party(ctx, from, m.RecipientID)
	if err != nil {
		return nil, err
	}
	may, err := s.mayName(ctx, from, who, p, at)
	if err == nil && !may {
		err = fault.New(fault.NotFound, "That recipient cannot be reached here. An agent must be active, in the room, and have it in its scope.")
	} else if err == nil && !route.admits(p) {
		err = fault.New(fault.Forbidden, "That skill is served only by an agent at FullAutoSandbox.")
	}
	return []party{p}, err
}

// record stores a message, and returns a context that follows from its event.
func (s *Service) record(ctx context.Context, tx *store.Tx, who access.Actor, m *query.BusMessage) (context.Context, error) {
	detail := bus.Detail{bus.Digest: textOf(*m).Digest(), "hops": strconv.FormatInt(m.Hops, 10)}
	if m.RecipientID != "" {
		detail["recipient"] = m.RecipientID
	}
	if m.Address != "" {
		detail["address"] = m.Address
	}
	ctx, err := s.emit(ctx, tx, who, Published, *m, detail)
	if err != nil {
		return ctx, err
	}
	m.ChainID, m.EventID = bus.CauseOf(ctx).ChainID, bus.CauseOf(ctx).EventID
	m.CountedIn = cmp.Or(m.CountedIn, m.ChainID)
	return ctx, query.New(tx).InsertMessage(ctx, query.InsertMessageParams{
		ID: m.ID, PlaceID: m.PlaceID, Object: m.Object, SenderID: m.SenderID, AuthorID: m.AuthorID, Type: m.Type, Text: m.Text, Data: m.Data, Salt: m.Salt,
		Address: m.Address, RecipientID: m.RecipientID, Chooser: m.Chooser, Patience: m.Patience, Hops: m.Hops, CauseID: m.CauseID,
		CountedIn: m.CountedIn, ChainID: m.ChainID, EventID: m.EventID, State: m.State, DueAt: m.DueAt, CreatedAt: m.CreatedAt,
	})
}

func forFirstReady(m query.BusMessage) bool { return m.RecipientID == "" && m.Chooser == "" }

// deliver opens a message's tasks: one for each party, or one for the first of them that is ready and not barred.
func (s *Service) deliver(ctx context.Context, tx *store.Tx, m query.BusMessage, parties []party, barred string) error {
	open := func(queue string, assignee access.Actor, barred string) error {
		until := tx.Now + s.patience(m, assignee.Kind)
		tx.Wake(queueTopic(queue, assignee.ID))
		tx.AfterCommit(func() { s.alarm.set(until) })
		err := task.Enqueue(ctx, tx, task.Queued{
			Subject: m.ID, Queue: queue, Assignee: assignee, Barred: barred, Attempts: int64(s.Limits.Attempts), Until: until, Cause: causeOf(m),
		})
		if err != nil {
			return fmt.Errorf("deliver a message: %w", err)
		}
		return nil
	}
	if forFirstReady(m) {
		if slices.ContainsFunc(parties, func(p party) bool { return p.handler != nil }) {
			tx.Wake(hostedTopic)
		}
		return open(parties[0].address, access.Actor{}, bar(barred, m.SenderID))
	}
	for _, p := range parties {
		if err := open(p.queue(), p.Actor, ""); err != nil {
			return err
		}
	}
	return nil
}

// Retry sends a dead message again. It is for a person who may write where it was published, and starts its hops afresh.
func (s *Service) Retry(ctx context.Context, tx *store.Tx, who access.Actor, id string) error {
	m, err := s.lockFor(ctx, tx, who, id, acl.Write)
	switch {
	case err != nil:
		return err
	case !who.Decides():
		return fault.New(fault.Forbidden, "Only a person can retry a message.")
	case State(m.State) != Dead || m.Salt == "" || m.Type == Evaluate:
		return fault.New(fault.Conflict, "Only a dead message can be retried, and not one that is erased or that asks an evaluator.")
	}
	at, err := s.placeOf(ctx, tx, m)
	if err == nil {
		err = s.mayAddress(ctx, tx, who, at)
	}
	if was := messageOf(m); err == nil && s.CheckInput != nil {
		again := Draft{RoomID: was.RoomID, Type: was.Type, Text: was.Text, Data: was.Data, RecipientID: was.RecipientID, Role: was.Role, Skill: was.Skill, Chooser: was.Chooser}
		err = s.CheckInput(bus.Because(ctx, causeOf(m)), tx, who, again)
	}
	if err != nil {
		return err
	}
	parties, err := s.audience(ctx, tx, who, at, m)
	if err != nil {
		return err
	}
	if ctx, err = s.emit(bus.Because(ctx, causeOf(m)), tx, who, Retried, m, bus.Detail{}); err != nil {
		return err
	}
	m.State, m.Reason, m.Hops, m.SettledAt, m.DueAt, m.EventID = string(Open), "", 0, 0, s.collectingUntil(tx, m), bus.CauseOf(ctx).EventID
	if err := save(ctx, tx, m); err != nil {
		return err
	}
	if err := query.New(tx).ForgetStop(ctx, m.CountedIn); err != nil {
		return err
	}
	return s.deliver(ctx, tx, m, parties, "")
}
