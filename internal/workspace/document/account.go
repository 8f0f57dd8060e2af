package document

import (
	"context"
	"fmt"
	"slices"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/people/account"
	"parley/internal/people/agent"
	"parley/internal/workspace/document/internal/query"
	"parley/internal/workspace/room"
)

// each holds those of some documents that are still there, in one order, and changes them.
func each(ctx context.Context, tx *store.Tx, ids []string, change func(Document, standing) error) error {
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		d, st, err := holdRules(ctx, tx, access.System, id)
		if fault.Is(err, fault.NotFound) {
			continue
		}
		if err == nil {
			err = change(d, st)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// OnRoomDeleting deletes a room's own documents, and makes its people's private to them.
func (s *Service) OnRoomDeleting(ctx context.Context, tx *store.Tx, event bus.Event) error {
	ids, err := query.New(tx).ListInRoom(ctx, query.ListInRoomParams{RoomID: event.Subject})
	if err != nil {
		return fmt.Errorf("list a room's documents: %w", err)
	}
	return each(ctx, tx, ids, func(d Document, st standing) error {
		if d.RoomID != event.Subject { // moved meanwhile
			return nil
		} else if st.ownerID == d.RoomID {
			return s.remove(ctx, tx, access.System, d)
		}
		for _, rule := range st.rules {
			own, err := agent.Owns(ctx, tx, st.ownerID, rule.Subject)
			if err == nil && !own && rule.Subject != st.ownerID {
				err = acl.Revoke(ctx, tx, rule.Subject, d.Object())
			}
			if err != nil {
				return err
			}
		}
		d, err := rehome(ctx, tx, d, room.Room{}, "", Internal, false)
		if err == nil {
			_, err = s.emit(ctx, tx, access.System, Bound, d, bus.Detail{"binding": "", "visibility": string(Internal)})
		}
		return err
	})
}

func owned(ctx context.Context, from store.Querier, personID string) (ids []string, err error) {
	rules, err := acl.Of(ctx, from, personID)
	for _, rule := range rules {
		if rule.Object.Kind() == objectKind && rule.Operation == acl.Admin && rule.Allow {
			ids = append(ids, rule.Object.ID())
		}
	}
	return ids, err
}

// OnAccountDeleting hands on or deletes a person's documents, and erases what they and their agents wrote in any.
func (s *Service) OnAccountDeleting(ctx context.Context, tx *store.Tx, event bus.Event) error {
	personID := event.Subject
	own, err := owned(ctx, tx, personID)
	if err != nil {
		return err
	}
	written, err := query.New(tx).ListWrittenIn(ctx, store.Null(personID))
	if err != nil {
		return fmt.Errorf("list a person's documents: %w", err)
	}
	// A chain of its own, as the documents' readers are not to see the rest of the deletion.
	ctx = bus.Because(ctx, bus.Cause{})
	err = each(ctx, tx, append(written, own...), func(d Document, st standing) error {
		if slices.Equal(subjects(st.rules, acl.Admin, true), []string{personID}) {
			var kept bool
			if d, kept, err = bequeath(ctx, tx, d, st); err != nil {
				return err
			} else if !kept {
				return s.remove(ctx, tx, access.System, d)
			}
			if _, err := s.emit(ctx, tx, access.System, Shared, d, bus.Detail{"visibility": string(st.visibility)}); err != nil {
				return err
			}
		}
		return s.erase(ctx, tx, d, personID)
	})
	if err != nil {
		return err
	}
	return s.purgeIndex(ctx, tx)
}

// bequeath passes a document to the room that shares it, or else to a writer: a person before a room.
func bequeath(ctx context.Context, tx *store.Tx, d Document, st standing) (Document, bool, error) {
	writers := slices.DeleteFunc(subjects(st.rules, acl.Write, true), func(id string) bool {
		return id == st.ownerID || slices.Contains(subjects(st.rules, acl.Read, false), id)
	})
	if d.RoomID != "" && (st.visibility != Internal || slices.Contains(writers, d.RoomID)) {
		return d, true, nil // with no admin, it is its room's
	}
	people, err := account.List(ctx, tx, writers)
	if err != nil {
		return d, false, err
	} else if len(people) > 0 {
		return d, true, acl.Grant(ctx, tx, people[0].ID, d.Object(), acl.Admin)
	}
	for _, id := range writers {
		if heir, err := room.Find(ctx, tx, id); err == nil {
			d, err = rehome(ctx, tx, d, heir, "", st.visibility, true)
			return d, true, err
		} else if !fault.Is(err, fault.NotFound) {
			return d, false, err
		}
	}
	return d, false, nil
}

// erase blanks a person's words in one document. If that changes its present text, it is a new version.
func (s *Service) erase(ctx context.Context, tx *store.Tx, d Document, personID string) error {
	before, err := load(ctx, tx, d.ID, d.Version)
	if err != nil {
		return err
	}
	queries, person := query.New(tx), store.Null(personID)
	if err := queries.EraseRevisions(ctx, query.EraseRevisionsParams{DocumentID: d.ID, PersonID: person}); err != nil {
		return fmt.Errorf("erase revisions: %w", err)
	}
	if err := queries.EraseProposals(ctx, query.EraseProposalsParams{DocumentID: d.ID, PersonID: person, Now: tx.Now}); err != nil {
		return fmt.Errorf("erase proposals: %w", err)
	}
	if !slices.ContainsFunc(before.texts(), func(section Section) bool { return section.personID == personID }) {
		return nil
	}
	after, err := load(ctx, tx, d.ID, d.Version)
	if err == nil {
		_, err = s.commit(ctx, tx, d, before, after, stamp{action: Erase, author: access.System})
	}
	return err
}

// AccountExport returns a person's documents as they are now, and all that they and their agents wrote or proposed in any.
func (s *Service) AccountExport(ctx context.Context, who access.Actor) (any, error) {
	type revision struct {
		DocumentID string `json:"documentId"`
		SectionID  string `json:"sectionId"`
		Version    int64  `json:"version"`
		Text
	}
	out := struct {
		Owned     []View         `json:"owned"`
		Revisions []revision     `json:"revisions"`
		Proposals []storedChange `json:"proposals"`
	}{[]View{}, []revision{}, []storedChange{}}
	ids, err := owned(ctx, s.DB.Read(), who.Person)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		if view, err := s.Read(ctx, who, id, 0); err == nil {
			out.Owned = append(out.Owned, view)
		} else if !fault.Is(err, fault.NotFound) {
			return nil, err
		}
	}
	queries := query.New(s.DB.Read())
	written, err := queries.ListWritten(ctx, store.Null(who.Person))
	if err != nil {
		return nil, err
	}
	for _, row := range written {
		out.Revisions = append(out.Revisions, revision{row.DocumentID, row.SectionID, row.Version, Text{row.Heading, row.Body}})
	}
	proposed, err := queries.ListProposed(ctx, store.Null(who.Person))
	for _, stored := range proposed {
		out.Proposals = append(out.Proposals, decodeChange(stored))
	}
	return out, err
}
