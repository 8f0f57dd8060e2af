package api

func (a *API) dispatchRoutes() {
	a.expose("PUT /api/bus/offer", "offer_on_bus")
	a.expose("GET /api/bus/offers", "list_bus_offers")
	a.expose("POST /api/bus/messages", "publish_bus_message", created)
	a.expose("GET /api/bus/messages", "list_bus_messages")
	a.expose("GET /api/bus/messages/{messageId}", "read_bus_message")
	a.expose("POST /api/bus/messages/{messageId}/cancel", "cancel_bus_message")
	a.expose("POST /api/bus/messages/{messageId}/retry", "retry_bus_message")
	a.expose("POST /api/bus/messages/{messageId}/verdicts", "judge_bus_result")
	a.expose("POST /api/bus/poll", "poll_bus")
	a.expose("POST /api/bus/tasks/{taskId}/lease", "extend_bus_lease")
	a.expose("POST /api/bus/tasks/{taskId}/complete", "complete_bus_task")
	a.expose("POST /api/bus/tasks/{taskId}/fail", "fail_bus_task")
}
