package api

func (a *API) contactRoutes() {}
