// Package webtest drives the web app in headless Chromium, as a person would.
package webtest

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"

	"parley/internal/testenv"
)

// One Chromium serves a package's tests, each in a context of its own.
var chromium struct {
	sync.Once
	process *launcher.Launcher
	browser *rod.Browser
	err     error
}

// Main runs a package's tests, and then ends the browser. Call it from TestMain.
func Main(m *testing.M) {
	m.Run()
	if chromium.browser != nil {
		_ = chromium.browser.Close() // it may have crashed
		chromium.process.Kill()
		chromium.process.Cleanup()
	}
}

func browser(t *testing.T) *rod.Browser {
	t.Helper()
	path, err := exec.LookPath(cmp.Or(os.Getenv("PARLEY_TEST_CHROMIUM"), "chromium"))
	if errors.Is(err, exec.ErrNotFound) {
		testenv.Missing(t, "Chromium is not on PATH, nor named by PARLEY_TEST_CHROMIUM")
	}
	chromium.Do(func() {
		// Chromium does not start as root with its sandbox on.
		chromium.process = launcher.New().Bin(path).Leakless(false).NoSandbox(os.Geteuid() == 0).
			Set("hide-scrollbars").Set("disable-gpu").Set("disable-quic").Set("disable-component-update").
			Set("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
		var address string
		if address, chromium.err = chromium.process.Launch(); chromium.err == nil {
			chromium.browser = rod.New().ControlURL(address).NoDefaultDevice()
			chromium.err = chromium.browser.Connect()
		}
	})
	if chromium.err != nil {
		t.Fatal("start Chromium:", chromium.err)
	}
	return chromium.browser
}
