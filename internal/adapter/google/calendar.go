package google

import (
	"context"
	"net/url"
	"time"

	"parley/internal/people/calendar"
	"parley/internal/people/grant"
)

// eventFields leaves out attendees and organisers, so that Google never sends them.
const eventFields = "nextPageToken,items(id,status,visibility,summary,description,location,start,end)"

type (
	event struct {
		ID, Status, Visibility, Summary, Description, Location string
		Start, End                                             eventTime
	}
	eventTime struct{ Date, DateTime string }
)

func (t eventTime) in(zone *time.Location) (time.Time, error) {
	if t.Date == "" {
		return time.Parse(time.RFC3339, t.DateTime)
	}
	date, err := time.Parse(time.DateOnly, t.Date)
	return calendar.Midnight(date, zone), err
}

// Schedule returns a calendar's sessions within a span. It reads them whole each time:
// a sync token cannot be bounded by dates, and would bring the rest of the person's calendar.
func (c Client) Schedule(ctx context.Context, token grant.Token, calendarID string, within calendar.Span) (schedule calendar.Schedule, err error) {
	type page struct {
		Items         []event
		NextPageToken string
	}
	// Google bounds a whole day by the calendar's own zone, which may be more than a day from the event's.
	query := url.Values{
		"timeMin": {within.From.AddDate(0, 0, -2).UTC().Format(time.RFC3339)}, "timeMax": {within.To.AddDate(0, 0, 2).UTC().Format(time.RFC3339)},
		"singleEvents": {"true"}, "eventTypes": {"default"}, "maxResults": {"2500"}, "fields": {eventFields},
	}
	address := c.at("www.googleapis.com", "/calendar/v3/calendars/"+url.PathEscape(calendarID)+"/events")
	err = pages(ctx, token, address, query, func(p page) (string, error) {
		for _, e := range p.Items {
			start, startErr := e.Start.in(within.From.Location())
			end, endErr := e.End.in(within.From.Location())
			switch {
			case e.Status == "cancelled":
			case startErr != nil || endErr != nil:
				schedule.LeaveOut(calendar.Unreadable)
			case !within.Holds(start, end):
			case e.Visibility == "private" || e.Visibility == "confidential":
				schedule.LeaveOut(calendar.Private)
			default:
				session := calendar.Session{ID: e.ID, Title: e.Summary, Description: e.Description, Location: e.Location, Start: start, End: end, AllDay: e.Start.Date != ""}
				if err := schedule.Add(session); err != nil {
					return "", err
				}
			}
		}
		return p.NextPageToken, nil
	})
	return schedule, err
}
