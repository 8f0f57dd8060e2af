package introductions

import (
	"cmp"

	"parley/internal/core/fault"
	"parley/internal/people/calendar"
	"parley/internal/surface/web/site"
)

// eventOf returns the event of an introduction's network while it is not over, with
// the session nearest to the viewer's intent. Its Phase is empty otherwise.
func eventOf(v *site.Visit, in introduction) (calendar.Programme, error) {
	if in.networkName() == "" {
		return calendar.Programme{}, nil
	}
	event, err := v.Site.Calendars.Near(v, v.Who, in.Network, cmp.Or(in.Wish.Text, in.Reason), 1)
	if fault.Is(err, fault.NotFound) || event.Phase == calendar.Over {
		return calendar.Programme{}, nil
	}
	return event, err
}
