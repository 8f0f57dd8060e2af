package api

func (a *API) calendarRoutes() {
	const event = "/api/networks/{networkId}/event"
	a.expose("GET "+event, "read_network_event")
	a.expose("PUT "+event, "set_network_event")
	a.expose("DELETE "+event, "remove_network_event")
	a.expose("PUT "+event+"/calendar", "connect_network_calendar")
	a.expose("DELETE "+event+"/calendar", "disconnect_network_calendar")
	a.expose("POST "+event+"/calendar/sync", "sync_network_calendar")
}
