package app

import "parley/internal/workspace/staff"

func (a *App) wireStaff() {
	a.Staff = &staff.Service{
		DB: a.db, Bus: a.Bus, Rooms: a.Rooms, Dispatch: a.Dispatch, Bureaus: a.Bureaus, Documents: a.Documents, Audit: a.Audit, Models: a.Models, Origin: a.Origin,
	}
	for _, member := range a.Staff.Members() {
		a.Dispatch.Serve(member)
	}
	a.Dispatch.ServeStored(staff.IsPersonal, a.Staff.AnswerPersonal)
	a.wireBrief()
}
