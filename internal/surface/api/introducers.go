package api

func (a *API) introducerRoutes() {}
