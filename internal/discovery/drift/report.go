package drift

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/fault"
	"parley/internal/core/skill"
	"parley/internal/discovery/drift/internal/query"
)

type (
	// Report is what was measured of one day. Its Day is empty until one has been.
	Report struct {
		On        bool       `json:"enabled"`
		Day       string     `json:"day"`
		Centroids []Centroid `json:"centroids"`
		Yields    []Yield    `json:"yields"`
	}
	// Network names one.
	Network struct {
		ID    string `json:"id"`
		Title string `json:"title"`
	}
	// Centroid says how far one corpus of a network has moved.
	Centroid struct {
		Network Network  `json:"network"`
		Corpus  string   `json:"corpus" enum:"premises,intents,contexts"`
		Model   string   `json:"model"`
		People  int      `json:"people"`
		Drift   *float64 `json:"drift"`
	}
	// Yield is how many opportunities linked two networks, for each pair of intents that could have.
	Yield struct {
		Networks      [2]Network `json:"networks"`
		Opportunities int        `json:"opportunities"`
		Yield         float64    `json:"yield"`
		Change        *float64   `json:"change"`
	}
	// Day chooses a report.
	Day struct {
		Day string `json:"day,omitempty" maxLength:"10" doc:"Such as 2026-03-31. The latest by default."`
	}
)

// Read returns a day's report to an admin, the largest figures first.
func (s *Service) Read(ctx context.Context, who access.Actor, in Day) (report Report, err error) {
	if admin, err := acl.IsAdmin(ctx, s.db.Read(), who); err != nil {
		return report, err
	} else if !admin {
		return report, fault.New(fault.Forbidden, "Only an admin can read how networks drift.")
	}
	queries := query.New(s.db.Read())
	report = Report{s.On, in.Day, []Centroid{}, []Yield{}}
	if in.Day == "" {
		report.Day, err = queries.LastDay(ctx)
	} else if _, err := time.Parse(time.DateOnly, in.Day); err != nil {
		return report, fault.New(fault.Invalid, "Give the day as year-month-day, such as 2026-03-31.")
	}
	centroids, centroidsErr := queries.ListCentroids(ctx, report.Day)
	for _, row := range centroids {
		report.Centroids = append(report.Centroids, Centroid{Network{row.NetworkID, row.Title}, row.Corpus, row.Model, int(row.People), optional(row.Drift)})
	}
	yields, yieldsErr := queries.ListYields(ctx, report.Day)
	for _, row := range yields {
		networks := [2]Network{{row.FirstID, row.FirstTitle}, {row.SecondID, row.SecondTitle}}
		report.Yields = append(report.Yields, Yield{networks, int(row.Opportunities), row.Yield, optional(row.Change)})
	}
	return report, errors.Join(err, centroidsErr, yieldsErr)
}

func optional(value sql.NullFloat64) *float64 {
	if !value.Valid {
		return nil
	}
	return &value.Float64
}

// Skills returns the reading of a report.
func (s *Service) Skills() []*skill.Skill {
	return []*skill.Skill{skill.Define(skill.Definition{
		Name: "read_frame_drift", Needs: access.Human,
		Description: "For an admin: read how far each network's topics moved on a day, and how many opportunities linked each two networks.",
	}, s.Read)}
}
