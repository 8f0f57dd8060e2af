package api

func (a *API) auditRoutes() {
	a.expose("GET /api/chains/{chainId}", "read_chain")
}
