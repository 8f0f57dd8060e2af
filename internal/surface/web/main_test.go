package web_test

import (
	"testing"

	"parley/internal/core/store"
	"parley/internal/surface/api/apitest"
	"parley/internal/surface/web/webtest"
)

func TestMain(m *testing.M) { webtest.Main(m) }

// start runs a server on SQLite alone, for a test in a browser. Tests of rules use apitest.Each.
func start(t *testing.T, options ...apitest.Option) *apitest.Server {
	t.Parallel()
	return apitest.Start(t, store.Config{Dir: t.TempDir()}, options...)
}
