package api

func (a *API) workshopRoutes() {
	a.expose("GET /api/skills", "list_declared_skills")
	a.expose("POST /api/skills", "declare_skills")
	a.expose("DELETE /api/skills/{skill}", "remove_declared_skill")
	a.expose("POST /api/skills/{skill}/calls", "call_declared_skill", created)
	a.expose("GET /api/constructed-agents", "list_constructed_agents")
	a.expose("POST /api/constructed-agents", "construct_agent", created)
	a.expose("PUT /api/constructed-agents/{agentId}/instructions", "instruct_agent")
}
