package server_test

import (
	"testing"

	"parley/internal/app"
	"parley/internal/core/store"
	"parley/internal/surface/api/apitest"
)

func TestAResultTooLargeForMCPSaysThatItsChangeStands(t *testing.T) {
	t.Parallel()
	small := apitest.Configure(func(config *app.Config) { config.Limits.RequestBytes = 250 })
	ana := apitest.Start(t, store.Config{Dir: t.TempDir()}, apitest.NoEncoder, small).User("Ana")
	ana.Agent.Tool("create_intent", apitest.M{"description": "I need a plumber in Lisbon"}).Refused("do not repeat it").Is("code", "TOOL_OUTPUT_TOO_LARGE")
	ana.CLI.Do("POST", "/api/intents/list", nil).Want(200).Is("pagination.totalCount", 1)
}
