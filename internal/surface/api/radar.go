package api

func (a *API) radarRoutes() {}
