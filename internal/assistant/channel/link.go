package channel

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"strings"
	"time"

	"parley/internal/assistant/channel/internal/query"
	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/credential"
)

// The subject of these events is the link, and their detail names the user and the channel.
const (
	Linked   bus.Type = "channel.linked"
	Unlinked bus.Type = "channel.unlinked"
)

// CodeLife is how long a link code works.
const CodeLife = 10 * time.Minute

const (
	codeLength = 6
	digits     = "0123456789"
	mostLinks  = 10
)

// The refusals of a link.
var (
	ErrBadCode = fault.New(fault.Invalid, "That code is wrong, used or too old.")
	ErrTaken   = fault.New(fault.Conflict, "This address is linked to an account already. To change that, send “unlink” first.")
	errNoLink  = fault.New(fault.NotFound, "There is no such link.")
)

// Link is an address in a channel that is known to be a person's.
type Link struct {
	ID      string `json:"id"`
	UserID  string `json:"-"`
	Channel string `json:"channel"`
	Address string `json:"address"`
	Name    string `json:"name"`
	// Notices means that introductions, approvals, questions and summaries come there.
	Notices   bool      `json:"notices"`
	CreatedAt time.Time `json:"createdAt"`
}

func linkOf(row query.ChannelLink) Link {
	return Link{row.ID, row.UserID, row.Channel, row.Address, cmp.Or(row.Name, row.Address), row.Notices, store.Time(row.CreatedAt)}
}

// actorOf returns the person who speaks through a link.
func actorOf(p party) access.Actor {
	who := access.Person(p.UserID)
	who.Via, who.CredentialID = access.Channel, p.ID
	return who
}

// Linkable reports whether a code is of any use on this server.
func (s *Service) Linkable() bool { return len(s.channels) > 0 || s.Outside }

// NewCode returns a code that links one address to who, and voids their last.
func (s *Service) NewCode(ctx context.Context, who access.Actor) (code string, err error) {
	if err := access.SignedIn.Check(who); err != nil {
		return "", err
	}
	if !s.Linkable() {
		return "", fault.New(fault.Conflict, "This server has no channel to link.")
	}
	// Every code has a digit, so that "link those" is not taken for one.
	for !strings.ContainsAny(code, digits) || strings.ContainsAny(code, "IO") {
		code = rand.Text()[:codeLength]
	}
	return code, s.DB.Write(ctx, func(tx *store.Tx) error {
		if err := credential.Hold(ctx, tx, who); err != nil {
			return err
		}
		return query.New(tx).PutCode(ctx, query.PutCodeParams{UserID: who.Person, Hash: store.HashSecret(code), ExpiresAt: tx.Now + CodeLife.Milliseconds()})
	})
}

// HasCode reports whether who's last code still works.
func (s *Service) HasCode(ctx context.Context, who access.Actor) (bool, error) {
	return query.New(s.DB.Read()).HasCode(ctx, query.HasCodeParams{UserID: who.Person, Now: s.DB.Now()})
}

// takeCode uses a code up, and returns whose it was, or "".
func takeCode(ctx context.Context, tx *store.Tx, code string) (userID string, err error) {
	return optional(query.New(tx).TakeCode(ctx, query.TakeCodeParams{Hash: store.HashSecret(strings.ToUpper(code)), Now: tx.Now}))
}

var codeLike = regexp.MustCompile(fmt.Sprintf(`[A-Za-z0-9]{%d,}`, codeLength))

// voidCodes ends the codes in a text that others can read.
func (s *Service) voidCodes(ctx context.Context, tx *store.Tx, text string) (voided bool, err error) {
	const most = 20 // or one message could hold thousands of guesses
	tried := 0
	for _, word := range codeLike.FindAllString(text, -1) {
		if len(word) != codeLength || !strings.ContainsAny(word, digits) {
			continue
		}
		owner, err := takeCode(ctx, tx, word)
		if err != nil {
			return false, err
		}
		if owner != "" {
			voided = true
			tx.Wake(owner)
		}
		if tried++; tried == most {
			break
		}
	}
	return voided, nil
}

// link gives a stranger's address to the owner of a code.
func (s *Service) link(ctx context.Context, tx *store.Tx, p party, code string) (party, error) {
	queries := query.New(tx)
	if held, err := optional(queries.FindLink(ctx, query.FindLinkParams{Channel: p.Channel, Address: p.Address})); err != nil {
		return p, err
	} else if held.ID != "" {
		return p, ErrTaken
	}
	if err := s.guesses.take(digest(p.Channel, p.Address)); err != nil {
		return p, err
	}
	owner, err := takeCode(ctx, tx, code)
	if err != nil || owner == "" {
		return p, cmp.Or(err, ErrBadCode)
	}
	if others, err := queries.ListLinks(ctx, owner); err != nil {
		return p, err
	} else if len(others) >= mostLinks {
		return p, fault.New(fault.Conflict, "An account can have at most %d links. Remove one in its settings first.", mostLinks)
	}
	made := p
	made.ID, made.UserID, made.Notices, made.CreatedAt = store.NewID(), owner, true, tx.Now
	added, err := queries.InsertLink(ctx, query.InsertLinkParams{
		ID: made.ID, UserID: owner, Channel: p.Channel, Address: p.Address, Name: p.Name, Place: p.Place, CreatedAt: tx.Now,
	})
	if err != nil || added == 0 {
		return p, cmp.Or(err, ErrTaken)
	}
	return made, s.announce(ctx, tx, actorOf(made), Linked, made)
}

func (s *Service) announce(ctx context.Context, tx *store.Tx, who access.Actor, kind bus.Type, p party) error {
	tx.Wake(p.UserID)
	_, err := s.Bus.Emit(ctx, tx, who, kind, p.ID, bus.Detail{"user": p.UserID, "channel": p.Channel})
	return err
}

// Consume links an address for a program that has heard the code from it.
func (s *Service) Consume(ctx context.Context, who access.Actor, channel, address, name, code string) (Link, error) {
	if who != access.System {
		return Link{}, errNoLink
	}
	p := party{Channel: channel, Address: address, Name: name}
	err := s.DB.Write(ctx, func(tx *store.Tx) (err error) {
		p, err = s.link(ctx, tx, p, code)
		return err
	})
	return linkOf(p), err
}

// Find returns the link of an address, to the system or to its own person.
func (s *Service) Find(ctx context.Context, who access.Actor, channel, address string) (Link, error) {
	row, err := optional(query.New(s.DB.Read()).FindLink(ctx, query.FindLinkParams{Channel: channel, Address: address}))
	if err != nil || row.ID == "" || !who.ActsFor(row.UserID) {
		return Link{}, cmp.Or(err, errNoLink)
	}
	return linkOf(row), nil
}

// Links returns who's links, oldest first.
func (s *Service) Links(ctx context.Context, who access.Actor) ([]Link, error) {
	if err := access.Human.Check(who); err != nil {
		return nil, err
	}
	rows, err := query.New(s.DB.Read()).ListLinks(ctx, who.Person)
	links := make([]Link, len(rows))
	for i, row := range rows {
		links[i] = linkOf(row)
	}
	return links, err
}

// SetNotices says whether notices come to one of who's links.
func (s *Service) SetNotices(ctx context.Context, who access.Actor, id string, on bool) error {
	if err := access.Human.Check(who); err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		changed, err := query.New(tx).SetNotices(ctx, query.SetNoticesParams{ID: id, UserID: who.Person, Notices: on})
		if err == nil && changed == 0 {
			return errNoLink
		}
		return err
	})
}

// Unlink ends one of who's links, and with it all that waits to be sent there.
func (s *Service) Unlink(ctx context.Context, who access.Actor, id string) error {
	if err := access.Human.Check(who); err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error { return s.unlink(ctx, tx, who, id) })
}

func (s *Service) unlink(ctx context.Context, tx *store.Tx, who access.Actor, id string) error {
	gone, err := optional(query.New(tx).DeleteLink(ctx, query.DeleteLinkParams{ID: id, UserID: who.Person}))
	if err != nil || gone.ID == "" {
		return cmp.Or(err, errNoLink)
	}
	return s.announce(ctx, tx, who, Unlinked, gone)
}

// OnTakenBack ends the links that an account's earlier holder made, each of which speaks as its person, and their code for another.
func (s *Service) OnTakenBack(ctx context.Context, tx *store.Tx, event bus.Event) error {
	if err := query.New(tx).DeleteCode(ctx, event.Subject); err != nil {
		return err
	}
	links, err := query.New(tx).ListLinks(ctx, event.Subject)
	for _, link := range links {
		if err == nil {
			err = s.unlink(ctx, tx, access.Person(event.Subject), link.ID)
		}
	}
	return err
}
