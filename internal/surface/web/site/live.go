package site

import (
	"time"

	"parley/internal/core/access"
	"parley/internal/surface/wire"
)

// stream tells a page that something has changed for its viewer, and not what.
// It says so on connecting too, so a page that was cut off catches up.
func (s *Site) stream(v *Visit) error {
	const (
		change = "event: change\ndata: {}"
		// settle lets a burst of events cost one redraw.
		settle = 50 * time.Millisecond
	)
	events, stop := s.Live.Listen(v.Who.Person)
	defer stop()
	send, beats := wire.Stream(v.W), time.Tick(wire.Heartbeat)
	var due <-chan time.Time
	for line := change; line == "" || send(line); {
		select {
		case <-v.Done():
			return nil
		case _, open := <-events:
			if !open {
				return nil
			}
			if line = ""; due == nil {
				due = time.After(settle)
			}
		case <-due:
			line, due = change, nil
		case <-beats:
			if who, _ := v.session(); who.Via != access.Browser {
				return nil
			}
			line = ": keep-alive"
		}
	}
	return nil
}
