package lookup_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"parley/internal/adapter/fetch"
	"parley/internal/adapter/weather"
	"parley/internal/app"
	"parley/internal/core/store"
	"parley/internal/surface/api/apitest"
)

type M = apitest.M

// outside plays Open-Meteo, where a place's latitude picks the forecast, and one long page.
func outside(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	status, body := http.StatusOK, `{"generationtime_ms":0.5}` // a miss has no results
	switch r.URL.Path + " " + query.Get("name") + query.Get("latitude") {
	case "/page ":
		body = "<html><p>" + strings.Repeat("é", 8000) + "end"
	case "/search London":
		body = `{"results":[{"name":"London","latitude":1,"country":"United Kingdom","country_code":"GB","admin1":"England"},
			{"name":"London","latitude":1,"country":"Canada","country_code":"CA","admin1":"Ontario"}]}`
	case "/search Bad & Sons":
		body = `{"results":[{"name":"Bad","latitude":2}]}`
	case "/search Busy":
		status = http.StatusTooManyRequests
	case "/search Portal":
		body = "<html>Sign in"
	case "/forecast 1.0000":
		body = `{"current":{"time":"2026-03-02T09:15","temperature_2m":0,"relative_humidity_2m":81,"wind_speed_10m":12.5,"weather_code":61},
			"daily":{"time":["2026-03-02","2026-03-03"],"weather_code":[95,null],"temperature_2m_max":[7.5,null],"temperature_2m_min":[-1]}}`
	case "/forecast 2.0000":
		status, body = http.StatusBadRequest, `{"error":true,"reason":"Key `+query.Get("apikey")+` is unknown"}`
	}
	w.WriteHeader(status)
	_, _ = fmt.Fprint(w, body)
}

func TestPeopleLookThingsUpAndKeysDoNot(t *testing.T) {
	fake := httptest.NewServer(http.HandlerFunc(outside))
	defer fake.Close()
	s := apitest.Start(t, store.Config{}, apitest.NoEncoder, apitest.Configure(func(c *app.Config) {
		c.Fetch.Allow, _ = fetch.ParseAllowed(fake.Listener.Addr().String())
		c.Assistant.Weather = weather.Service{ForecastURL: fake.URL + "/forecast?apikey=hush", GeocodingURL: fake.URL + "/search"}
		c.Assistant.LookupsPerMinute = 12
	}))
	ana := s.User("ana")
	at := func(place string) *apitest.Reply { return ana.Browser.Tool("read_weather", M{"place": place}) }
	at("London").Is("data.place", "London, England, United Kingdom").Is("data.now.sky", "light rain").Is("data.now.temperatureC", 0).
		Is("data.days.0.sky", "thunderstorms").Is("data.days.0.lowC", -1).Is("data.days.1.highC", nil).Is("data.days.1.sky", "unknown").Is("data.credit", weather.Credit)
	at("London, U.K.").Is("data.place", "London, England, United Kingdom").Is("data.note", nil)
	at("London, ontario").Is("data.place", "London, Ontario, Canada")
	at("London, Mars").Str("data.note")
	at("Atlantis").Refused("no place called")
	at("Bad & Sons").Refused("400: Key [redacted] is unknown")
	at("Busy").Refused("allowance")
	at("Portal").Refused("cannot be read")

	page := fake.URL + "/page"
	ana.Browser.MustTool("read_url", M{"url": page}).Is("content", strings.Repeat("é", 8000)).Is("nextOffset", 8000)
	ana.Browser.MustTool("read_url", M{"url": page, "offset": 8000}).Is("content", "end").Is("nextOffset", nil)
	ana.Browser.Tool("read_url", M{"url": page, "offset": 9000}).Refused("only 8003 characters")
	ana.Browser.Tool("read_url", M{"url": s.URL + "/health"}).Refused("not on the public internet")
	for i := 0; !strings.Contains(at("London").Text, "the limit is 12 a minute"); i++ {
		if i > 20 {
			t.Fatal("look-ups have no limit")
		}
	}

	for _, tool := range []string{"read_url", "read_weather"} {
		ana.Agent.Tool(tool, M{"url": page, "place": "London"}).Refused("not for an agent's key")
		if strings.Contains(ana.Agent.Do("GET", "/api/tools", nil).Want(200).Text, tool) {
			t.Errorf("a key is offered %s", tool)
		}
	}
}
