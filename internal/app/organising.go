package app

import (
	"cmp"

	"parley/internal/discovery/dashboard"
	"parley/internal/discovery/enrolment"
	"parley/internal/discovery/roster"
)

// organising is the part of an App that serves a network's owners.
type organising struct {
	Uploads    *enrolment.Uploads
	Dashboards *dashboard.Service
}

func (a *App) wireOrganising() {
	a.Uploads, a.Dashboards = enrolment.NewUploads(a.Enrolment, a.Jobs), dashboard.New(a.db)
	a.Uploads.RowsPerDay, a.Uploads.Reading = a.Limits.RosterRowsPerDay, roster.Options{
		MaxFileBytes: a.Limits.UploadBytes, MaxRows: a.ImportLimits.RosterRows, MaxCellBytes: a.ImportLimits.RosterCellBytes,
		MaxUnpackedBytes: cmp.Or(int64(a.ImportLimits.ArchiveBytes), roster.DefaultMaxUnpackedBytes),
	}
	if a.Encoder != nil {
		a.Uploads.Embed = a.Encoder.Embed
	}
	a.sweeps.Add(a.Uploads.Sweep)
	a.Accounts.AddExport("rosterUploads", a.Uploads.Export)
}
