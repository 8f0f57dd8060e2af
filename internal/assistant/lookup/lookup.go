// Package lookup lets a person and their built-in agent read a web page and the weather.
package lookup

import (
	"context"
	"strings"

	"parley/internal/core/access"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/core/throttle"
)

// partLength is how many characters of a page one call returns, so that a small model can hold them.
const partLength = 8000

// Page is a web page as Markdown, or another text as it came. It is untrusted.
type Page struct {
	// URL is where any redirects ended.
	URL     string `json:"url"`
	Title   string `json:"title,omitempty"`
	Content string `json:"content"`
}

// Forecast is the weather at a place, in °C, km/h and its local time.
type Forecast struct {
	Place string `json:"place"`
	// Note says so if Place may not be the one that was meant.
	Note   string `json:"note,omitempty"`
	Now    Now    `json:"now"`
	Days   []Day  `json:"days"`
	Credit string `json:"credit"`
}

// Now is the weather at present. A figure that the service lacks is nil.
type Now struct {
	Time        string   `json:"time"`
	Sky         string   `json:"sky"`
	Temperature *float64 `json:"temperatureC,omitempty"`
	Humidity    *float64 `json:"humidityPercent,omitempty"`
	Wind        *float64 `json:"windKmh,omitempty"`
}

// Day is one day's forecast.
type Day struct {
	Date string   `json:"date"`
	Sky  string   `json:"sky"`
	Low  *float64 `json:"lowC,omitempty"`
	High *float64 `json:"highC,omitempty"`
}

// Service holds the ways out.
type Service struct {
	ReadPage func(ctx context.Context, address string) (Page, error)
	// ReadWeather is nil if the operator has switched it off.
	ReadWeather func(ctx context.Context, place string) (Forecast, error)
	// Lookups limits each person.
	Lookups *throttle.Limiter
}

// insiders leaves out agents' keys, for which the server would be an open proxy.
var insiders = access.Need{Browser: true, CLI: true, Agent: true, BuiltIn: true}

type (
	pageRequest struct {
		URL    string `json:"url" minLength:"1" maxLength:"2000"`
		Offset int    `json:"offset,omitempty" minimum:"0" doc:"An earlier call's nextOffset, to read on"`
	}
	part struct {
		Page
		NextOffset int `json:"nextOffset,omitempty"`
	}
	weatherRequest struct {
		Place string `json:"place" maxLength:"200" doc:"A town, such as Paris, France"`
	}
)

// Skills returns read_url and, unless it is off, read_weather.
func (s *Service) Skills() []*skill.Skill {
	skills := []*skill.Skill{skill.Define(skill.Definition{
		Name: "read_url", Description: "Read a public web page or link, as Markdown.", Needs: insiders,
	}, s.readURL)}
	if s.ReadWeather == nil {
		return skills
	}
	return append(skills, skill.Define(skill.Definition{
		Name: "read_weather", Description: "Read the weather now and the forecast for five days. Pass on its credit.", Needs: insiders,
	}, s.readWeather))
}

func (s *Service) readURL(ctx context.Context, who access.Actor, in pageRequest) (out part, err error) {
	if err := s.Lookups.Take(who.Person); err != nil {
		return out, err
	}
	if out.Page, err = s.ReadPage(ctx, in.URL); err != nil {
		return out, err
	}
	letters := []rune(out.Content)
	if in.Offset >= len(letters) {
		return part{}, fault.New(fault.Invalid, "That page has only %d characters.", len(letters))
	}
	if letters = letters[in.Offset:]; len(letters) > partLength {
		letters, out.NextOffset = letters[:partLength], in.Offset+partLength
	}
	out.Content = string(letters)
	return out, nil
}

func (s *Service) readWeather(ctx context.Context, who access.Actor, in weatherRequest) (Forecast, error) {
	place := strings.TrimSpace(in.Place)
	if place == "" {
		return Forecast{}, fault.New(fault.Invalid, "Name a town.")
	}
	if err := s.Lookups.Take(who.Person); err != nil {
		return Forecast{}, err
	}
	return s.ReadWeather(ctx, place)
}
