package admin

import (
	"fmt"

	"parley/internal/discovery/drift"
	"parley/internal/surface/web/site"
)

func showDrift(v *site.Visit) error {
	report, err := v.Site.Drifts.Read(v, v.Who, drift.Day{Day: v.Query("day")})
	if err != nil {
		return err
	}
	return v.Show("Frame drift", driftPage(report, v.Paging("networks", 30), v.Paging("pairs", 30)))
}

func figure(format string, value *float64) string {
	if value == nil {
		return "No earlier figure"
	}
	return fmt.Sprintf(format, *value)
}
