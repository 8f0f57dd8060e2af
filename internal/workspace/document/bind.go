package document

import (
	"cmp"
	"context"
	"fmt"

	"parley/internal/core/access"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
	"parley/internal/workspace/document/internal/query"
	"parley/internal/workspace/room"
)

// Placing puts a document into a room, or takes it out.
type Placing struct {
	DocumentID string     `json:"documentId" maxLength:"100"`
	RoomID     string     `json:"roomId,omitempty" maxLength:"100" doc:"Leave it out to take the document out of its room"`
	Binding    Binding    `json:"binding,omitempty" enum:"working,result,memory"`
	Visibility Visibility `json:"visibility,omitempty" enum:"internal,bureau,project,public" doc:"By default internal for working and memory, project for a result outside private rooms, and otherwise bureau"`
}

// Bind sets a document's room and binding. A room's own document stays in that room.
func (s *Service) Bind(ctx context.Context, tx *store.Tx, who access.Actor, placing Placing) error {
	home, err := homeFor(ctx, tx, who, placing.RoomID, placing.Binding)
	if err != nil {
		return err
	}
	d, st, err := holdRules(ctx, tx, who, placing.DocumentID)
	if err != nil {
		return err
	}
	widest, err := widestUnasked(ctx, tx, who, home)
	if err != nil {
		return err
	}
	visibility, roomOwns := cmp.Or(placing.Visibility, usual(home, placing.Binding, widest)), st.ownerID == d.RoomID
	if err := s.checkSharing(ctx, tx, who, home, Sharing{Visibility: visibility}); err != nil {
		return err
	}
	moves := home.ID != d.RoomID
	if moves && roomOwns {
		return fault.New(fault.Conflict, "This document is its room's own, and stays there. Make a copy for another room.")
	}
	// A room's agents may make of their own work what they could have made anew.
	widens := moves && home.ID != "" || wider(visibility, st.visibility) || !roomOwns && d.Binding == "" && placing.Binding != ""
	if own := roomOwns && who.Room == d.RoomID && !d.touched && !wider(visibility, widest); widens && automated(who) && !who.Approved && !own {
		return ErrNeedsPerson
	}
	if d, err = rehome(ctx, tx, d, home, placing.Binding, visibility, roomOwns); err != nil {
		return err
	}
	_, err = s.emit(ctx, tx, who, Bound, d, bus.Detail{"binding": string(d.Binding), "visibility": string(visibility)})
	return err
}

func rehome(ctx context.Context, tx *store.Tx, d Document, home room.Room, binding Binding, visibility Visibility, roomOwns bool) (Document, error) {
	if d.RoomID != "" {
		former, err := room.Find(ctx, tx, d.RoomID)
		if err == nil {
			_, err = unshow(ctx, tx, d, former)
		}
		if err != nil {
			return d, err
		}
	}
	d.RoomID, d.Binding = home.ID, binding
	if err := query.New(tx).SetPlace(ctx, query.SetPlaceParams{ID: d.ID, RoomID: d.RoomID, Binding: string(d.Binding)}); err != nil {
		return d, fmt.Errorf("move a document: %w", err)
	}
	if err := place(ctx, tx, d, home); err != nil {
		return d, err
	}
	return d, show(ctx, tx, d, home, visibility, roomOwns)
}
