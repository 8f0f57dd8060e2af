package api

import "parley/internal/discovery/notebook"

func (a *API) negotiatorRoutes() {
	a.expose("GET /api/negotiator/notes", notebook.ListSkill)
	a.expose("POST /api/negotiator/notes", notebook.AddSkill)
	a.expose("PATCH /api/negotiator/notes/{noteId}", notebook.EditSkill)
	a.expose("DELETE /api/negotiator/notes/{noteId}", notebook.RemoveSkill)
}
