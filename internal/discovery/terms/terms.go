// Package terms reads where, for how much and when out of English free text.
// A false reading blocks a good introduction, so doubtful wording reads as nothing.
package terms

import "parley/internal/discovery/place"

// Terms are the practical conditions that a text sets.
type Terms struct {
	// Places is where the other person or the work must be.
	Places   []place.Place `json:"places,omitempty"`
	InPerson bool          `json:"inPerson,omitempty"`
	// Remote means that distance does not matter. With InPerson, either will do.
	Remote bool     `json:"remote,omitempty"`
	Money  Money    `json:"money,omitzero"`
	Time   Schedule `json:"time,omitzero"`
}

// Span is a range of bytes in a text.
type Span struct{ Start, End int }

// Read returns a text's terms, and the phrases that do nothing but state them.
// The spans are in order and do not overlap.
func Read(text string) (Terms, []Span) {
	var (
		terms Terms
		spans []Span
		times timetable
	)
	for s := range sentences(text) {
		if s.isReport() {
			continue
		}
		s.readMoney(&terms.Money)
		s.readDates(&times)
		s.readWeek(&times)
		s.readPresence(&terms)
		s.readPlaces(&terms)
		spans = s.appendSpans(spans)
	}
	terms.Time = times.schedule()
	return terms, spans
}

// Or fills what t leaves unstated from fallback. It never lets the fallback
// loosen a named place, or tie down remote work.
func (t Terms) Or(fallback Terms) Terms {
	if !t.InPerson && !t.Remote {
		t.InPerson = fallback.InPerson
		t.Remote = fallback.Remote && len(t.Places) == 0
	}
	if len(t.Places) == 0 && (t.InPerson || !t.Remote || fallback.Remote) {
		t.Places = fallback.Places
	}
	if t.Money == (Money{}) {
		t.Money = fallback.Money
	}
	if t.Time == (Schedule{}) {
		t.Time = fallback.Time
	}
	return t
}

// addQuote adds a phrase to a quotation, until it is long enough for a reason.
func addQuote(quote, phrase string) string {
	const longEnough = 100
	switch {
	case quote == "":
		return phrase
	case len(quote) >= longEnough:
		return quote
	}
	return quote + ", " + phrase
}
