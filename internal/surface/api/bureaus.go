package api

func (a *API) bureauRoutes() {
	const task = "/api/bureaus/{roomId}/tasks/{task}"
	a.expose("GET /api/bureaus/{roomId}/tasks", "list_bureau_tasks")
	a.expose("GET "+task, "read_bureau_task")
	a.expose("PUT "+task+"/split", "propose_split")
	a.expose("POST "+task+"/agree", "agree_to_split")
	a.expose("POST "+task+"/subtasks/{subtask}", "redirect_subtask")
	a.expose("POST "+task+"/answer", "answer_bureau_task")
}
