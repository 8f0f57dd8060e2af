package plain

import (
	"fmt"
	"math"
	"strings"
	"time"

	"parley/internal/core/outline"
)

func (s *step) weather(place string) (string, error) {
	var out struct {
		Place, Note, Credit string
		Now                 struct {
			Sky          string
			TemperatureC *float64
		}
		Days []struct {
			Date, Sky   string
			LowC, HighC *float64
		}
	}
	if err := s.look("read_weather", arguments{"place": place}, &out); err != nil {
		return "", err
	}
	text := "**" + outline.Escape(out.Place) + "** now: " + conditions(out.Now.Sky, out.Now.TemperatureC) + "\n"
	for _, day := range out.Days {
		if date, err := time.Parse(time.DateOnly, day.Date); err == nil {
			text += "\n- " + date.Format("Monday") + ": " + conditions(day.Sky, day.LowC, day.HighC)
		}
	}
	return text + "\n\n" + outline.Escape(out.Note+" "+out.Credit), nil
}

// conditions writes "rain, 8 to 13 °C", less what the service lacks.
func conditions(sky string, degrees ...*float64) string {
	var figures []string
	for _, figure := range degrees {
		if figure != nil {
			figures = append(figures, fmt.Sprint(int(math.Round(*figure))))
		}
	}
	if len(figures) == 0 {
		return outline.Escape(sky)
	}
	return outline.Escape(sky) + ", " + strings.Join(figures, " to ") + " °C"
}

func (s *step) summary() (string, error) {
	var out struct{ Text string }
	err := s.look("read_daily_summary", arguments{}, &out)
	return out.Text, err
}
