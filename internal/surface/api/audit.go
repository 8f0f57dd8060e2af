package api

func (a *API) auditRoutes() {
	a.expose("GET /api/chains/{chainId}", "read_chain")
	a.expose("GET /api/documents/{documentId}/sections/{sectionId}/trail", "trace_section")
	a.expose("GET /api/access/{object}", "who_can_access")
	a.expose("GET /api/access/{object}/explanation", "explain_access")
}
