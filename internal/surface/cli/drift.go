package cli

import (
	"github.com/spf13/pflag"

	"parley/internal/app"
	"parley/internal/core/fault"
	"parley/internal/discovery/drift"
)

func driftFlags(flags *pflag.FlagSet, config *app.Config) {
	flags.BoolVar(&config.Drift.On, "frame-drift", false, "measure each day how the networks' topics move")
	atLeast(flags, &config.Drift.People, "frame-drift-people", drift.LeastPeople, drift.DefaultPeople, "store no such measure of fewer than `N` people")
}

func tidyDrift(config *app.Config) error {
	if config.Drift.People > drift.MostPeople {
		return fault.New(fault.Invalid, "--frame-drift-people must be from %d to %d", drift.LeastPeople, drift.MostPeople)
	}
	return nil
}
