package calendar

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"html"
	"math"
	"regexp"
	"strings"
	"time"
	"unicode"

	"parley/internal/core/access"
	"parley/internal/core/outline"
	"parley/internal/core/store"
	"parley/internal/people/calendar/internal/query"
	"parley/internal/people/network"
)

// Session is one entry of a schedule. Its text is whatever the calendar's editors wrote.
type Session struct {
	// ID is the same in every sync.
	ID          string `json:"id"`
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	Location    string `json:"location,omitempty"`
	// End is not part of it. An all-day session runs from midnight to midnight in the event's time zone.
	Start  time.Time `json:"start"`
	End    time.Time `json:"end"`
	AllDay bool      `json:"allDay"`
}

// row hides a calendar's own id, which can be long and can hold an address.
func (s Session) row(networkID string) query.EventSession {
	const short, long = 300, 2000
	return query.EventSession{
		NetworkID: networkID, ID: store.HashSecret(s.ID)[:32], StartsAt: s.Start.UnixMilli(), EndsAt: s.End.UnixMilli(), AllDay: s.AllDay,
		Title: cmp.Or(oneLine(outline.Clip(s.Title, short)), "Untitled"), Location: oneLine(outline.Clip(s.Location, short)),
		Description: outline.Clip(plain(outline.Clip(s.Description, 4*long)), long),
	}
}

// printable drops what cannot be stored, or would turn the text around it.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, text)
}

func oneLine(text string) string { return strings.Join(strings.Fields(printable(text)), " ") }

var (
	breaks = regexp.MustCompile(`(?i)<br\s*/?>|</(p|div|li|h\d)>`)
	tags   = regexp.MustCompile(`(?i)</?(a|b|i|u|p|em|strong|span|div|ul|ol|li|h\d|font|html-blob|wbr)(\s[^<>]*)?/?>`)
	gaps   = regexp.MustCompile(`\n\s*\n\s*`)
)

// plain takes out the formatting that Google's editor puts into a description. Any other markup stays, as text.
func plain(text string) string {
	if bare := tags.ReplaceAllString(breaks.ReplaceAllString(text, "\n"), ""); bare != text {
		text = html.UnescapeString(bare)
	}
	return strings.TrimSpace(gaps.ReplaceAllString(printable(text), "\n\n"))
}

// Programme is an event as one caller may see it.
type Programme struct {
	NetworkID string `json:"networkId"`
	Event
	Phase Phase `json:"phase" enum:"upcoming,running,over"`
	// Sessions are for members. Their times are in the event's zone.
	Sessions []Session `json:"sessions"`
	Total    int       `json:"totalSessions"`
	// Source is for owners.
	Source *Source `json:"calendar,omitempty"`
	Span   Span    `json:"-"`
}

// Window is a part of a schedule, which begins with what has not ended unless Past is set.
type Window struct {
	Past       bool
	Skip, Most int
}

// Read returns a network's event to whoever can see the network, or ErrNoEvent.
func (s *Service) Read(ctx context.Context, who access.Actor, networkID string, w Window) (Programme, error) {
	from, p := s.DB.Read(), Programme{NetworkID: networkID, Sessions: []Session{}}
	view, err := network.Get(ctx, from, who, networkID)
	if err != nil {
		return p, err
	}
	if p.Event, p.Span, err = eventOf(ctx, from, networkID); err != nil {
		return p, err
	}
	if p.Phase = p.Span.At(store.Time(s.DB.Now())); view.Role == "" {
		return p, nil
	}
	after := s.DB.Now()
	if w.Past {
		after = math.MinInt64
	}
	rows, listErr := query.New(from).ListSessions(ctx, query.ListSessionsParams{NetworkID: networkID, EndingAfter: after, Most: int64(w.Most), Skipped: int64(w.Skip)})
	total, countErr := query.New(from).CountSessions(ctx, query.CountSessionsParams{NetworkID: networkID, EndingAfter: after})
	if err := errors.Join(listErr, countErr); err != nil {
		return p, fmt.Errorf("read schedule: %w", err)
	}
	for _, row := range rows {
		p.add(row)
	}
	if p.Total = int(total); view.Role != network.RoleOwner {
		return p, nil
	}
	row, err := query.New(from).GetCalendar(ctx, networkID)
	if errors.Is(err, sql.ErrNoRows) {
		return p, nil
	}
	p.Source = new(s.sourceOf(row))
	return p, err
}

func (p *Programme) add(row query.ListSessionsRow) {
	zone := p.Span.From.Location()
	p.Sessions = append(p.Sessions, Session{
		ID: row.ID, Title: row.Title, Description: row.Description, Location: row.Location,
		Start: store.Time(row.StartsAt).In(zone), End: store.Time(row.EndsAt).In(zone), AllDay: row.AllDay,
	})
}
