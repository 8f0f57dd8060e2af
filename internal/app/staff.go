package app

import "parley/internal/workspace/staff"

func (a *App) wireStaff() {
	a.Staff = &staff.Service{DB: a.db, Rooms: a.Rooms, Documents: a.Documents, Audit: a.Audit, Models: a.Models, Origin: a.Origin}
	a.Dispatch.ServeStored(staff.IsPersonal, a.Staff.AnswerPersonal)
}
