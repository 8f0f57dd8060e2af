package organiser

import (
	"fmt"
	"slices"

	"parley/internal/discovery/dashboard"
	"parley/internal/discovery/enrolment"
	"parley/internal/discovery/roster"
	"parley/internal/people/network"
	"parley/internal/surface/web/site"
	"parley/internal/surface/web/ui"
)

type rosterView struct {
	network.View
	upload enrolment.Upload
	// unclaimed is a page of the members who have never signed in.
	unclaimed      []dashboard.Person
	unclaimedTotal int
	links, notes   ui.Paging
}

func showRoster(v *site.Visit) (err error) {
	page := rosterView{links: v.Paging("links", pageSize), notes: v.Paging("rows", pageSize)}
	if page.View, err = v.Site.Networks.Organised(v, v.Who, v.Path("id")); err != nil {
		return err
	}
	if page.upload, err = v.Site.Uploads.Latest(v, v.Who, page.ID); err != nil {
		return err
	}
	if stage := page.upload.Stage; stage != enrolment.Checking && !stage.Running() {
		board, err := v.Site.Dashboards.Of(v, v.Who, page.ID)
		if err != nil {
			return err
		}
		if page.unclaimed, err = board.People(v, ui.Cut(board.Unclaimed, page.links)); err != nil {
			return err
		}
		page.unclaimedTotal = len(board.Unclaimed)
	}
	return v.Show("Roster · "+page.Title, rosterPage(page))
}

func upload(v *site.Visit) error {
	id := v.Path("id")
	if _, err := v.Site.Networks.Organised(v, v.Who, id); err != nil {
		return err
	}
	name, content, err := v.File("sheet")
	if err == nil {
		const longest = 120
		letters := []rune(name)
		err = v.Site.Uploads.Begin(v, v.Who, id, roster.File{Name: string(letters[:min(longest, len(letters))]), Data: content})
	}
	if err != nil {
		return err
	}
	return v.Go(pathOf(id, "roster"), "")
}

func correct(v *site.Visit) error {
	id := v.Path("id")
	shown, err := v.Site.Uploads.Latest(v, v.Who, id)
	if err != nil {
		return err
	}
	corrections := enrolment.Corrections{Chosen: v.All("sheets"), Absent: enrolment.Absent(v.On("remove"))}
	for i, reading := range shown.Readings {
		for _, column := range reading.Columns {
			if field := v.Text(fieldName(i, column)); field != "" {
				corrections.Choices = append(corrections.Choices, roster.Choice{Sheet: reading.Sheet, Number: column.Number, Field: roster.Field(field)})
			}
		}
	}
	if err := v.Site.Uploads.Correct(v, v.Who, id, v.Path("upload"), corrections, v.On("confirm")); err != nil {
		return err
	}
	return v.Go(pathOf(id, "roster"), "")
}

func discard(v *site.Visit) error {
	if err := v.Site.Uploads.Discard(v, v.Who, v.Path("id")); err != nil {
		return err
	}
	return v.Go(pathOf(v.Path("id"), "roster"), "The sheet is erased.")
}

func fieldName(reading int, column roster.Column) string {
	return fmt.Sprintf("column-%d-%s", reading+1, column.Letter())
}

var fields = []ui.Option{
	{Value: string(roster.Name), Label: "Name"},
	{Value: string(roster.FirstName), Label: "First name"},
	{Value: string(roster.LastName), Label: "Last name"},
	{Value: string(roster.Email), Label: "Email"},
	{Value: string(roster.Bio), Label: "About them"},
	{Value: string(roster.Location), Label: "Location"},
	{Value: string(roster.Organisation), Label: "Organisation"},
	{Value: string(roster.LookingFor), Label: "What they seek"},
	{Value: string(roster.Offering), Label: "What they offer"},
	{Value: string(roster.Intent), Label: "Seek or offer"},
	{Value: string(roster.Status), Label: "Attendance or consent"},
	{Value: string(roster.Ignore), Label: "Leave out"},
}

// remarks returns what an organiser should know of a reading, beside its columns.
func remarks(r roster.Reading) (lines []string) {
	const mostWarnings = 8
	for _, skip := range r.Skipped {
		lines = append(lines, "Skipped "+skip.String())
	}
	if r.Merged > 0 {
		lines = append(lines, "Merged "+ui.Count(r.Merged, "row", "rows")+" into people already listed")
	}
	lines = append(lines, r.Warnings[:min(mostWarnings, len(r.Warnings))]...)
	if more := len(r.Warnings) - mostWarnings; more > 0 {
		lines = append(lines, "And "+ui.Count(more, "more warning", "more warnings"))
	}
	return lines
}

// note is a row that was not enrolled.
type note struct {
	enrolment.Note
	held bool
}

func notesOf(o enrolment.Outcome) (notes []note) {
	for i, n := range slices.Concat(o.HeldBack, o.Invited) {
		notes = append(notes, note{n, i < len(o.HeldBack)})
	}
	return notes
}

// step is one line of an upload's progress.
type step struct {
	title, detail string
	done, current bool
}

func stepsOf(u enrolment.Upload) []step {
	steps := []step{
		{title: "Read", detail: ui.Count(u.People, "person", "people")},
		{title: "Matched", detail: "Finding who completes what each person seeks"},
		{title: "Negotiated", detail: "Their agents agree on who should meet"},
	}
	at := 0
	if p := u.Progress; u.Stage == enrolment.Matching {
		steps[1].detail = ui.Number(p.Searched) + " of " + ui.Count(p.Members, "member", "members")
		if at = 1; p.Negotiating {
			at = 2
		}
	}
	for i := range steps {
		steps[i].done, steps[i].current = i < at, i == at
	}
	return steps
}
