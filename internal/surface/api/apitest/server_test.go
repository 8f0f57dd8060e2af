package apitest_test

import (
	"testing"

	"parley/internal/surface/api/apitest"
)

func TestClientsOutliveARestart(t *testing.T) {
	apitest.Each(t, func(_ *testing.T, s *apitest.Server) {
		ana := s.User("ana")
		relay := ana.NewAgent(apitest.AgentSpec{Relays: true})
		s.Restart()
		s.Sweep()
		ana.Browser.MustTool("list_approvals", nil).Is("approvals", []any{})
		ana.CLI.Do("GET", "/api/approvals", nil).Want(200)
		relay.Tool("list_approvals", nil).Refused("Only a person")
		s.Nobody.Do("GET", "/api/approvals", nil).Want(401)
	}, apitest.NoEncoder)
}
