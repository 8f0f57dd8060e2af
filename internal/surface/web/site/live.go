package site

import (
	"encoding/json"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/surface/wire"
)

// Draft is all that there is so far of a text that is being written.
type Draft struct {
	HTML string `json:"html"`
	// Over means that the text is stored or given up, and so is for the page to show.
	Over bool `json:"over"`
}

// stream tells a page that something has changed for its viewer, and not what.
// It says so on connecting too, so a page that was cut off catches up.
// It also tells of the object that a page watches, and carries the drafts of a thread that it names.
func (s *Site) stream(v *Visit) error {
	const (
		change = "event: change\ndata: {}"
		// settle lets a burst of events cost one redraw.
		settle = 50 * time.Millisecond
	)
	events, stop := s.Live.Listen(v.Who.Person)
	defer stop()
	object := acl.Object(v.Query("watch"))
	readable := func() bool {
		allowed, err := acl.Allowed(v, s.Gate.DB.Read(), v.Who, acl.Read, object)
		return err == nil && allowed
	}
	var watched <-chan bus.Event
	if object.ID() != "" && readable() {
		var stop func()
		watched, stop = s.Live.Listen(string(object))
		defer stop()
	}
	var drafts <-chan Draft
	if id := v.Query("drafts"); id != "" && s.Drafts != nil {
		var err error
		// A thread that has just been deleted must not cut its page off.
		if drafts, err = s.Drafts(v, id); err != nil && !fault.Is(err, fault.NotFound) {
			return err
		}
	}
	send, beats := wire.Stream(v.W), time.Tick(wire.Heartbeat)
	var due <-chan time.Time
	soon := func() {
		if due == nil {
			due = time.After(settle)
		}
	}
	for line := change; line == "" || send(line); {
		line = ""
		select {
		case <-v.Done():
			return nil
		case _, open := <-events:
			if !open {
				return nil
			}
			soon()
		case event, open := <-watched:
			if !open {
				return nil
			}
			if !readable() { // one last redraw says so
				watched = nil
				soon()
			} else if hears, err := acl.Hears(v, s.Gate.DB.Read(), v.Who, object, event); err == nil && hears {
				soon()
			}
		case draft := <-drafts:
			encoded, _ := json.Marshal(draft) // a string and a boolean
			line = "event: draft\ndata: " + string(encoded)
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
