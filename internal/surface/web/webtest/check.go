package webtest

import (
	"os"
	"path/filepath"

	"github.com/go-rod/rod/lib/proto"
)

type screen struct {
	name, scheme  string
	width, height int
}

var (
	wide   = screen{"wide", "light", 1280, 860}
	narrow = screen{"narrow", "dark", 360, 740}
)

func (tab *Tab) resize(to screen) {
	tab.t.Helper()
	tab.must(tab.Page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: to.width, Height: to.height, DeviceScaleFactor: 1}))
	tab.must(proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{
		{Name: "prefers-color-scheme", Value: to.scheme}, {Name: "prefers-reduced-motion", Value: "reduce"},
	}}.Call(tab.Page))
}

const (
	overflow = `() => document.documentElement.scrollWidth > innerWidth ? "it scrolls sideways" : ""`
	audit    = `async () => (await axe.run({resultTypes: ["violations"], preload: false})).violations
		.filter((v) => ["serious", "critical"].includes(v.impact))
		.map((v) => v.id + ": " + v.nodes[0].html + " " + v.nodes[0].failureSummary).join("\n")`
)

// Check looks at the page on a phone in the dark, and on a desktop in the light.
// It must fit, and axe-core, whose script PARLEY_TEST_AXE names, must find nothing
// serious. If PARLEY_TEST_SHOTS names a folder, screenshots go there.
func (tab *Tab) Check(name string) *Tab {
	tab.t.Helper()
	checks := []string{overflow}
	if axe, err := os.ReadFile(os.Getenv("PARLEY_TEST_AXE")); err == nil {
		_, err = proto.RuntimeEvaluate{Expression: string(axe)}.Call(tab.Page)
		tab.must(err)
		checks = append(checks, audit)
	} else if os.Getenv("CI") == "true" {
		tab.t.Fatal("PARLEY_TEST_AXE:", err)
	}
	for _, screen := range []screen{narrow, wide} {
		tab.resize(screen)
		for _, check := range checks {
			if found := tab.Eval(check); found != "" {
				tab.t.Errorf("%s, %s: %s", name, screen.name, found)
			}
		}
		if folder := os.Getenv("PARLEY_TEST_SHOTS"); folder != "" {
			picture, err := tab.Page.Screenshot(true, nil)
			tab.must(err)
			tab.must(os.WriteFile(filepath.Join(folder, name+"-"+screen.name+".png"), picture, 0o600))
		}
	}
	return tab
}
