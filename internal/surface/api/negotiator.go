package api

func (a *API) negotiatorRoutes() {}
