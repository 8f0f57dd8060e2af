package api

func (a *API) mailRoutes() {}
