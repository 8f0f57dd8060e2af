package bus

import (
	"sync"

	"parley/internal/core/store"
)

// Live tells the people who are listening on this node of events that concern them.
type Live struct {
	mutex     sync.Mutex
	listeners map[string]map[chan Event]bool
	closed    bool
}

// Listen returns a person's events from now on, until stop. The channel closes
// if its reader falls far behind, who then has to catch up by reading anew.
func (l *Live) Listen(personID string) (events <-chan Event, stop func()) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	channel := make(chan Event, 256)
	if l.closed {
		close(channel)
		return channel, func() {}
	}
	if l.listeners == nil {
		l.listeners = map[string]map[chan Event]bool{}
	}
	if l.listeners[personID] == nil {
		l.listeners[personID] = map[chan Event]bool{}
	}
	l.listeners[personID][channel] = true
	return channel, func() {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.drop(personID, channel)
	}
}

func (l *Live) drop(personID string, channel chan Event) {
	if l.listeners[personID][channel] {
		close(channel)
		if delete(l.listeners[personID], channel); len(l.listeners[personID]) == 0 {
			delete(l.listeners, personID)
		}
	}
}

// Tell passes an event on once tx has committed. Listeners check what they may see of it.
func (l *Live) Tell(tx *store.Tx, event Event, people ...string) {
	tx.AfterCommit(func() {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		for _, id := range people {
			for channel := range l.listeners[id] {
				select {
				case channel <- event:
				default:
					l.drop(id, channel)
				}
			}
		}
	})
}

// Close ends all listening.
func (l *Live) Close() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.closed = true
	for id, channels := range l.listeners {
		for channel := range channels {
			l.drop(id, channel)
		}
	}
}
