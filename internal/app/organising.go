package app

import (
	"parley/internal/discovery/dashboard"
	"parley/internal/discovery/enrolment"
)

// organising is the part of an App that serves a network's owners.
type organising struct {
	Uploads    *enrolment.Uploads
	Dashboards *dashboard.Service
}

func (a *App) wireOrganising() {
	a.Uploads, a.Dashboards = enrolment.NewUploads(a.Enrolment, a.Jobs), dashboard.New(a.db)
	a.Uploads.Reading.MaxFileBytes, a.Uploads.RowsPerDay = a.Limits.UploadBytes, a.Limits.RosterRowsPerDay
	if a.Encoder != nil {
		a.Uploads.Embed = a.Encoder.Embed
	}
	a.sweeps = append(a.sweeps, a.Uploads.Sweep)
	a.Accounts.AddExport("rosterUploads", a.Uploads.Export)
}
