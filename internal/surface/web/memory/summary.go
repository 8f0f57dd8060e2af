package memory

import (
	"fmt"
	"strconv"

	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

const summaryPath = "/settings/summary"

func mountSummary(s *site.Site) {
	s.Handle("GET "+summaryPath, site.Member, func(v *site.Visit) error {
		setting, err := s.Schedule.Get(v, v.Who)
		if err != nil {
			return err
		}
		return v.Show("Daily summary", summaryPage(setting))
	})
	s.Handle("POST "+summaryPath, s.As("set_daily_summary"), func(v *site.Visit) error {
		hour, err := v.Number("hour", "The hour", 0, 23)
		if err != nil {
			return err
		}
		return v.Back("Saved.", v.Call("set_daily_summary", map[string]any{"enabled": v.On("enabled"), "hour": hour}, nil))
	})
}

func hours() (options []ui.Option) {
	for hour := range 24 {
		options = append(options, ui.Option{Value: strconv.Itoa(hour), Label: fmt.Sprintf("%02d:00", hour)})
	}
	return options
}
