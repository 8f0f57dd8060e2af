package app

import (
	"cmp"

	"parley/internal/adapter/format"
	"parley/internal/people/account"
	"parley/internal/workspace/document"
	"parley/internal/workspace/room"
)

type documents struct {
	Documents *document.Service
	converter format.Converter
}

// wireDocuments comes after wireRooms, so that a deleted account's documents pass only to rooms that outlast it.
func (a *App) wireDocuments() {
	given, usual := a.DocumentLimits, document.DefaultLimits
	a.Documents = &document.Service{
		DB: a.db, Bus: a.Bus, Gate: a.Gate, Rooms: a.Rooms, Converter: &a.converter, Origin: a.Origin,
		Limits: document.Limits{
			Bytes: cmp.Or(given.Bytes, usual.Bytes), Sections: cmp.Or(given.Sections, usual.Sections),
			Proposals: cmp.Or(given.Proposals, usual.Proposals), PerMaker: cmp.Or(given.PerMaker, usual.PerMaker),
		},
	}
	a.Gate.Add(a.Documents.Skills()...)
	a.Gate.Name("documentId", a.Documents.Name)
	for _, list := range []string{"readers", "writers", "restrictions", "readOnly", "remove"} {
		a.Gate.Name(list, a.Rooms.NameMember)
	}
	a.Bus.Keeps(document.SectionText, document.SectionWritten)
	a.Bus.Keeps(document.ProposalText, document.Proposed)
	a.Bus.Subscribe(a.Documents.OnRoomDeleting, room.Deleting)
	a.Bus.Subscribe(a.Documents.OnAccountDeleting, account.Deleting)
	a.Accounts.AddExport("documents", a.Documents.AccountExport)
}
