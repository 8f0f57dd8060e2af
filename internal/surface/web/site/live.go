package site

import (
	"encoding/json"
	"slices"
	"time"

	"parley/internal/core/access"
	"parley/internal/core/acl"
	"parley/internal/core/bus"
	"parley/internal/core/fault"
	"parley/internal/core/store"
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
	release, err := s.Live.Reserve(v.Who)
	if err != nil {
		return err
	}
	defer release()
	own, rights, watched := s.Gate.DB.Listen(v.Who.Person), s.Gate.DB.Listen(bus.RightsOf(v.Who.Person)), s.Gate.DB.Listen()
	defer own.Close()
	defer rights.Close()
	defer watched.Close()
	watch, err := v.watch(watched, acl.Object(v.Query("watch")))
	if err != nil {
		return err
	}
	var drafts <-chan Draft
	if id := v.Query("drafts"); id != "" && s.Drafts != nil {
		// A thread that has just been deleted must not cut its page off.
		if drafts, err = s.Drafts(v, id); err != nil && !fault.Is(err, fault.NotFound) {
			return err
		}
	}
	send, beats, rechecks := wire.Stream(v.W), time.Tick(wire.Heartbeat), wire.Rechecks()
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
		case <-s.Live.Closed():
			return nil
		case <-own.C:
			soon()
		case <-watched.C:
			if watch.changed(v) {
				soon()
			}
		case <-rights.C:
			if v.signedOut() {
				return nil
			}
		case draft := <-drafts:
			encoded, _ := json.Marshal(draft) // a string and a boolean
			line = "event: draft\ndata: " + string(encoded)
		case <-due:
			line, due = change, nil
		case <-rechecks:
			if v.signedOut() {
				return nil
			}
		case <-beats:
			line = ": keep-alive"
		}
	}
	return nil
}

// signedOut is false while the database is away.
func (v *Visit) signedOut() bool {
	who, err := v.session()
	return err == nil && who.Via != access.Browser
}

// watch is how far a page has followed its object. With no topic, it follows none.
type watch struct{ bus.Cursor }

func (v *Visit) watch(listener *store.Listener, object acl.Object) (*watch, error) {
	if object.ID() == "" {
		return &watch{}, nil
	}
	if allowed, err := acl.Allowed(v, v.Site.Gate.DB.Read(), v.Who, acl.Read, object); err != nil || !allowed {
		return &watch{}, err
	}
	listener.Add(string(object))
	cursor, err := v.Site.Bus.Now(v, string(object))
	return &watch{cursor}, err
}

// changed reports whether anything that the viewer may know of has happened since it was last asked. In doubt it has.
func (w *watch) changed(v *Visit) (changed bool) {
	from, object := v.Site.Gate.DB.Read(), acl.Object(w.Topic)
	if object == "" {
		return false
	}
	if allowed, err := acl.Allowed(v, from, v.Who, acl.Read, object); err != nil {
		return true
	} else if !allowed { // one last redraw says so
		w.Topic = ""
		return true
	}
	for more := true; more; {
		var (
			events []bus.Event
			err    error
		)
		if events, w.Cursor, more, err = v.Site.Bus.Next(v, w.Cursor); err != nil {
			return true
		}
		changed = changed || slices.ContainsFunc(events, func(event bus.Event) bool {
			hears, err := acl.Hears(v, from, v.Who, object, event)
			return hears || err != nil
		})
	}
	return changed
}
