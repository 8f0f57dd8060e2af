package calendar

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"

	"parley/internal/core/access"
	"parley/internal/core/linalg"
	"parley/internal/core/outline"
	"parley/internal/people/calendar/internal/query"
)

// Encoder gives a unit vector for each text.
type Encoder interface {
	Name() string
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

func textOf(row query.EventSession) string { return row.Title + "\n" + row.Description }

// embed gives each session a vector of this server's encoder. It encodes only text that is new.
func (s *Service) embed(ctx context.Context, next map[string]query.EventSession, stored []query.EventSession) error {
	const gist = 500
	if s.Encoder == nil {
		return nil
	}
	packed, missing := map[string][]byte{}, map[string]bool{}
	for _, old := range stored {
		if old.Model == s.Encoder.Name() {
			packed[outline.Clip(textOf(old), gist)] = old.Vector
		}
	}
	for _, session := range next {
		if text := outline.Clip(textOf(session), gist); packed[text] == nil {
			missing[text] = true
		}
	}
	for texts := range slices.Chunk(slices.Sorted(maps.Keys(missing)), 64) {
		vectors, err := s.Encoder.Embed(ctx, texts)
		if err != nil {
			return fmt.Errorf("encode sessions: %w", err)
		}
		for i, text := range texts {
			packed[text], _ = binary.Append(nil, binary.LittleEndian, vectors[i]) // floats have a fixed size
		}
	}
	for id, session := range next {
		session.Model, session.Vector = s.Encoder.Name(), packed[outline.Clip(textOf(session), gist)]
		next[id] = session
	}
	return nil
}

// Near is Read with the sessions to come that are nearest to a topic, the nearest first, and each title once.
func (s *Service) Near(ctx context.Context, who access.Actor, networkID, topic string, most int) (Programme, error) {
	p, err := s.Read(ctx, who, networkID, Window{})
	if err != nil || p.Total == 0 {
		return p, err
	}
	rows, err := query.New(s.DB.Read()).ListUpcoming(ctx, query.ListUpcomingParams{NetworkID: networkID, Now: s.DB.Now()})
	if err != nil {
		return p, fmt.Errorf("read schedule: %w", err)
	}
	scores := s.nearness(ctx, topic, rows)
	slices.SortStableFunc(rows, func(a, b query.EventSession) int { return cmp.Compare(scores[b.ID], scores[a.ID]) })
	for _, row := range rows {
		if len(p.Sessions) < most && scores[row.ID] > 0 && !slices.ContainsFunc(p.Sessions, func(taken Session) bool { return taken.Title == row.Title }) {
			p.add(query.ListSessionsRow{
				ID: row.ID, Title: row.Title, Description: row.Description, Location: row.Location, StartsAt: row.StartsAt, EndsAt: row.EndsAt, AllDay: row.AllDay,
			})
		}
	}
	return p, nil
}

// nearness scores by meaning, or by words while the encoder fails or any vector is another's.
func (s *Service) nearness(ctx context.Context, topic string, rows []query.EventSession) map[string]float64 {
	if s.Encoder == nil || slices.ContainsFunc(rows, func(row query.EventSession) bool { return row.Model != s.Encoder.Name() }) {
		return byWords(topic, rows)
	}
	sought, err := s.Encoder.Embed(ctx, []string{topic})
	if err != nil {
		return byWords(topic, rows)
	}
	scores, vector := map[string]float64{}, make([]float32, len(sought[0]))
	for _, row := range rows {
		if _, err := binary.Decode(row.Vector, binary.LittleEndian, vector); err != nil {
			return byWords(topic, rows)
		}
		scores[row.ID] = float64(linalg.Dot(sought[0], vector))
	}
	return scores
}

// byWords counts the stems that a session shares with the topic, the rarer for more.
func byWords(topic string, rows []query.EventSession) map[string]float64 {
	sought, holders := stems(topic), map[string][]string{}
	for _, row := range rows {
		for stem := range stems(textOf(row)) {
			if sought[stem] {
				holders[stem] = append(holders[stem], row.ID)
			}
		}
	}
	scores := map[string]float64{}
	for _, stem := range slices.Sorted(maps.Keys(holders)) { // so that equal sums are equal
		for _, id := range holders[stem] {
			scores[id] += math.Log(1 + float64(len(rows))/float64(len(holders[stem])))
		}
	}
	return scores
}

func stems(text string) map[string]bool {
	found := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if !english.IsStopWord(word) {
			found[english.Stem(word, false)] = true
		}
	}
	return found
}
