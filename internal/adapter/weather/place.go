package weather

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"parley/internal/core/fault"
)

type place struct {
	Name, Country       string
	Region              string `json:"admin1"`
	CountryCode         string `json:"country_code"`
	Latitude, Longitude float64
}

func (p place) String() string {
	parts := slices.Compact([]string{p.Name, p.Region, cmp.Or(p.Country, p.CountryCode)})
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// find returns the place that a name means, with a note if it had to guess.
func (s Service) find(ctx context.Context, name string) (found place, note string, err error) {
	places, err := s.search(ctx, name)
	if err != nil {
		return found, "", err
	} else if len(places) > 0 {
		return places[0], "", nil
	}
	// The service knows "Paris, France", but nothing by "London, UK".
	town, rest, qualified := strings.Cut(name, ",")
	if qualified {
		if places, err = s.search(ctx, strings.TrimSpace(town)); err != nil {
			return found, "", err
		}
	}
	if len(places) == 0 {
		return found, "", fault.New(fault.NotFound, "The weather service knows no place called %q. Try a town nearby.", name)
	}
	for qualifier := range strings.SplitSeq(rest, ",") {
		if i := slices.IndexFunc(places, func(p place) bool { return p.liesIn(qualifier) }); i >= 0 {
			return places[i], "", nil
		}
	}
	return places[0], fmt.Sprintf("Nothing matched %q exactly. If this is the wrong place, spell out its region or country.", name), nil
}

func (p place) liesIn(qualifier string) bool {
	qualifier = strings.TrimSpace(strings.ReplaceAll(qualifier, ".", ""))
	names := []string{p.Region, p.Country, p.CountryCode, initials(p.Region), initials(p.Country)}
	return len(qualifier) > 1 && slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, qualifier) })
}

func initials(name string) string {
	var letters []rune
	for word := range strings.FieldsSeq(name) {
		letters = append(letters, []rune(word)[0])
	}
	return string(letters)
}

func (s Service) search(ctx context.Context, name string) ([]place, error) {
	var reply struct{ Results []place }
	err := get(ctx, s.GeocodingURL, url.Values{"name": {name}, "count": {"20"}, "language": {"en"}}, &reply)
	return reply.Results, err
}
