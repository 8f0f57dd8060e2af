// Package weather reads forecasts from Open-Meteo.
package weather

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"parley/internal/assistant/lookup"
	"parley/internal/core/fault"
)

// Credit is what the data's licence asks to be shown with it.
const Credit = "Weather data by Open-Meteo.com (CC BY 4.0)"

// Service is the two endpoints. A URL's own query, such as a paid plan's key, is kept.
type Service struct{ ForecastURL, GeocodingURL string }

// Free is Open-Meteo's free service, which is for non-commercial use only.
var Free = Service{"https://api.open-meteo.com/v1/forecast", "https://geocoding-api.open-meteo.com/v1/search"}

// Read returns the weather at a place.
func (s Service) Read(ctx context.Context, name string) (lookup.Forecast, error) {
	const timeout = 15 * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	where, note, err := s.find(ctx, name)
	if err != nil {
		return lookup.Forecast{}, err
	}
	var reply struct {
		Current struct {
			Time        string
			Code        *float64 `json:"weather_code"`
			Temperature *float64 `json:"temperature_2m"`
			Humidity    *float64 `json:"relative_humidity_2m"`
			Wind        *float64 `json:"wind_speed_10m"`
		}
		Daily struct {
			Time  []string
			Codes []*float64 `json:"weather_code"`
			Lows  []*float64 `json:"temperature_2m_min"`
			Highs []*float64 `json:"temperature_2m_max"`
		}
	}
	err = get(ctx, s.ForecastURL, url.Values{
		"latitude": {fmt.Sprintf("%.4f", where.Latitude)}, "longitude": {fmt.Sprintf("%.4f", where.Longitude)},
		"current":  {"temperature_2m,relative_humidity_2m,wind_speed_10m,weather_code"},
		"daily":    {"weather_code,temperature_2m_max,temperature_2m_min"},
		"timezone": {"auto"}, "forecast_days": {"5"},
	}, &reply)
	if err != nil {
		return lookup.Forecast{}, err
	}
	now, daily := reply.Current, reply.Daily
	if now.Time == "" {
		return lookup.Forecast{}, errUnreadable
	}
	forecast := lookup.Forecast{
		Place: where.String(), Note: note, Credit: Credit,
		Now: lookup.Now{Time: now.Time, Sky: sky(now.Code), Temperature: now.Temperature, Humidity: now.Humidity, Wind: now.Wind},
	}
	for i, date := range daily.Time {
		forecast.Days = append(forecast.Days, lookup.Day{Date: date, Sky: sky(at(daily.Codes, i)), Low: at(daily.Lows, i), High: at(daily.Highs, i)})
	}
	return forecast, nil
}

func at(figures []*float64, i int) *float64 {
	if i >= len(figures) {
		return nil
	}
	return figures[i]
}

// skies words the WMO's weather codes.
var skies = map[float64]string{
	0: "clear", 1: "mostly clear", 2: "partly cloudy", 3: "overcast", 45: "fog", 48: "freezing fog",
	51: "light drizzle", 53: "drizzle", 55: "heavy drizzle", 56: "freezing drizzle", 57: "freezing drizzle",
	61: "light rain", 63: "rain", 65: "heavy rain", 66: "freezing rain", 67: "freezing rain",
	71: "light snow", 73: "snow", 75: "heavy snow", 77: "snow grains",
	80: "light showers", 81: "showers", 82: "heavy showers", 85: "snow showers", 86: "heavy snow showers",
	95: "thunderstorms", 96: "thunderstorms with hail", 99: "thunderstorms with hail",
}

func sky(code *float64) string {
	if code == nil || skies[*code] == "" {
		return "unknown"
	}
	return skies[*code]
}

var errUnreadable = fault.New(fault.Unavailable, "The weather service gave an answer that cannot be read.")

// get leaves the URL out of its errors, since it may hold a key.
func get(ctx context.Context, endpoint string, values url.Values, reply any) error {
	const mostBytes = 1 << 20
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint, nil)
	if err != nil {
		return fault.New(fault.Unavailable, "This server's address for the weather service is no URL.")
	}
	query := request.URL.Query()
	maps.Copy(query, values)
	request.URL.RawQuery = query.Encode()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fault.New(fault.Unavailable, "The weather service cannot be reached just now.")
	}
	defer response.Body.Close() //nolint:errcheck // it is only read
	body := json.NewDecoder(io.LimitReader(response.Body, mostBytes))
	switch response.StatusCode {
	case http.StatusOK:
		if body.Decode(reply) != nil {
			return errUnreadable
		}
		return nil
	case http.StatusTooManyRequests:
		return fault.New(fault.Throttled, "This server has used up its allowance at the weather service. Try again later.")
	}
	refusal := struct{ Reason string }{http.StatusText(response.StatusCode)}
	_ = body.Decode(&refusal) // a proxy's error is no JSON
	if key := query.Get("apikey"); key != "" {
		refusal.Reason = strings.ReplaceAll(refusal.Reason, key, "[redacted]")
	}
	return fault.New(fault.Unavailable, "The weather service answered %d: %.200s", response.StatusCode, refusal.Reason)
}
