package store

import (
	"context"
	"maps"
	"slices"
	"sync"
)

// Listener is woken when something may have changed under one of its topics, on any node.
// It is not told what: listen first, then read the store, and read it again at each wake.
type Listener struct {
	// C holds at most one wake, so a slow reader costs nothing and misses nothing.
	C <-chan struct{}

	woken  chan struct{}
	all    *listeners
	topics []string
}

// listeners are those of this node, by topic.
type listeners struct {
	mutex sync.Mutex
	of    map[string]map[*Listener]bool
}

// everyone is a topic of every Listener.
const everyone = ""

// Listen returns a Listener. Close it.
func (db *DB) Listen(topics ...string) *Listener {
	woken := make(chan struct{}, 1)
	l := &Listener{C: woken, woken: woken, all: &db.listeners}
	l.Add(everyone)
	l.Add(topics...)
	return l
}

// Add listens to more topics.
func (l *Listener) Add(topics ...string) {
	l.all.mutex.Lock()
	defer l.all.mutex.Unlock()
	if l.all.of == nil {
		l.all.of = map[string]map[*Listener]bool{}
	}
	for _, topic := range topics {
		if l.all.of[topic] == nil {
			l.all.of[topic] = map[*Listener]bool{}
		}
		if !l.all.of[topic][l] {
			l.all.of[topic][l], l.topics = true, append(l.topics, topic)
		}
	}
}

// Woken takes the wake that waits, if there is one.
func (l *Listener) Woken() bool {
	select {
	case <-l.C:
		return true
	default:
		return false
	}
}

// Close ends the listening.
func (l *Listener) Close() {
	l.all.mutex.Lock()
	defer l.all.mutex.Unlock()
	for _, topic := range l.topics {
		if delete(l.all.of[topic], l); len(l.all.of[topic]) == 0 {
			delete(l.all.of, topic)
		}
	}
}

// WakeHere wakes the listeners of this node alone.
func (db *DB) WakeHere(topics ...string) {
	db.listeners.mutex.Lock()
	defer db.listeners.mutex.Unlock()
	for _, topic := range topics {
		for l := range db.listeners.of[topic] {
			select {
			case l.woken <- struct{}{}:
			default: // it has yet to take the last one
			}
		}
	}
}

// Wake is Tx.Wake for what comes with time, and not with a change.
func (db *DB) Wake(ctx context.Context, topics ...string) error {
	db.WakeHere(topics...)
	return db.notify(ctx, db.writer, topics)
}

type wakeKey struct{}

// Wake wakes the topics' listeners on every node, if tx commits. A topic is an id or a name,
// never people's text. An empty one is passed over.
func (tx *Tx) Wake(topics ...string) {
	Gather(tx, wakeKey{}, topics, func(ctx context.Context, tx *Tx, lists [][]string) error {
		set := map[string]bool{}
		for _, topic := range slices.Concat(lists...) {
			set[topic] = true
		}
		delete(set, everyone)
		distinct := slices.Collect(maps.Keys(set))
		tx.woken = append(tx.woken, distinct...)
		tx.AfterCommit(func() { tx.db.WakeHere(distinct...) })
		return tx.db.notify(ctx, tx, distinct)
	})
}
