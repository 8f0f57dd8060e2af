package api

func (a *API) radarRoutes() {
	a.expose("GET /api/radar", "read_radar")
	a.expose("POST /api/discovery-runs", "discover_opportunities")
	a.expose("GET /api/discovery-runs/{discoveryRunId}", "get_discovery_run")
	a.expose("POST /api/discovery-runs/{discoveryRunId}/cancel", "cancel_discovery_run")
	a.expose("POST /api/opportunities/{opportunityId}/delivered", "confirm_opportunity_delivery")
}
