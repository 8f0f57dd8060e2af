package api

func (a *API) enrichmentRoutes() {}
