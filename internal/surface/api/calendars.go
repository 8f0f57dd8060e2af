package api

func (a *API) calendarRoutes() {}
